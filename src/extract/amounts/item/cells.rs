//! Reads the numbers of an item's own row, each as its column says.

use rust_decimal::Decimal;

use super::{Columns, Item, Reader};
use crate::domain::LineItem;
use crate::extract::amounts::heading::Role;
use crate::extract::amounts::table::ItemRow;
use crate::extract::text::{Number, Token};

const MOST_ROWS_TO_COMPARE: usize = 12;

impl Reader<'_> {
    pub(super) fn figures(&self, row: &ItemRow, columns: Columns) -> Item {
        let read = |head: Option<usize>| self.at(row, head?).filter(|(number, _)| !number.is_percent());
        let (quantity, price) = (read(columns.quantity), read(columns.price));
        let amount_spot = read(Some(columns.amount)).map_or(row.amount, |(_, spot)| spot);
        let amount = amount_spot.token(self.rows).number().map(|number| number.value).unwrap_or_default();
        let mut spots: Vec<_> = [("quantity", quantity), ("unit_price", price)]
            .into_iter()
            .filter_map(|(field, found)| Some((field, found?.1)))
            .collect();
        spots.push(("amount", amount_spot));
        let (quantity, price) = (quantity.map(|(number, _)| number), price.map(|(number, _)| number));
        let mut line = LineItem {
            quantity: quantity.map(|number| number.value),
            unit_price: price.map(|number| number.value),
            amount: Some(amount),
            ..LineItem::default()
        };

        let chosen = [columns.quantity, columns.price, Some(columns.amount)];
        for &(head, spot) in row.values.iter().filter(|(head, _)| !chosen.contains(&Some(*head))) {
            let number = spot.token(self.rows).number();
            let Some(field) = number.and_then(|number| self.enter(&mut line, head, columns, number.value)) else {
                continue;
            };
            spots.push((field, spot));
            if self.table.heads[head].role == Role::Discount {
                stack_discounts(&self.rows[spot.row].cells[spot.cell].tokens[spot.token + 1..], &mut line);
            }
        }
        let line = self.with_other_separator(&line, quantity, price).unwrap_or(line);
        Item {
            line,
            amount,
            spots,
            row: row.row,
            notes: 0..0,
            table: 0,
            holds: true,
            is_headed_net: false,
            doubt: None,
        }
    }

    /// Enters the value under a further head into the line, and names the field that it went into.
    fn enter(&self, line: &mut LineItem, head: usize, columns: Columns, value: Decimal) -> Option<&'static str> {
        let amount = line.amount?;
        let (field, sum, value) = match (self.table.heads[head].role, self.in_percent[head]) {
            (Role::Tax, true) => ("tax_rate", &mut line.tax_rate, value),
            (Role::Tax, false) => ("tax_amount", &mut line.tax_amount, value),
            _ if value.is_zero() => return None,
            (Role::Discount, true) => {
                line.discount_percents.push(value.abs());
                return Some("discount_percents");
            }
            (Role::Discount, false) if amount.is_sign_negative() => ("discount", &mut line.discount, -value.abs()),
            (Role::Discount, false) => ("discount", &mut line.discount, value.abs()),
            (Role::Charge, false) => ("charge", &mut line.charge, value),
            (Role::Per, false) => {
                line.price_base_quantity = Some(value);
                return Some("price_base_quantity");
            }
            (Role::Amount, false)
                if head > columns.amount
                    && (value.abs() > amount.abs()
                        || line.tax_amount.is_some() && self.is_mostly_larger(head, columns.amount)) =>
            {
                line.gross_amount = Some(value);
                return Some("gross_amount");
            }
            _ => return None,
        };
        *sum.get_or_insert_default() += value;
        Some(field)
    }

    fn is_mostly_larger(&self, head: usize, other: usize) -> bool {
        let pairs =
            self.items().take(MOST_ROWS_TO_COMPARE).filter_map(|row| self.at(row, head).zip(self.at(row, other)));
        pairs.map(|((own, _), (other, _))| if own.value.abs() > other.value.abs() { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// The one separator in a quantity or price need not follow the amounts' style.
    fn with_other_separator(
        &self,
        line: &LineItem,
        quantity: Option<Number>,
        price: Option<Number>,
    ) -> Option<LineItem> {
        let other = |number: Option<Number>| number?.otherwise;
        let options =
            [(line.quantity, line.unit_price), (other(quantity), line.unit_price), (line.quantity, other(price))];
        let mut readings =
            options.into_iter().map(|(quantity, unit_price)| LineItem { quantity, unit_price, ..line.clone() });
        readings.find(|reading| self.method(reading).is_some())
    }
}

/// In "25+5", each is a percentage of what the one before leaves.
fn stack_discounts(later: &[Token], line: &mut LineItem) {
    for further in later.iter().take_while(|token| token.text.starts_with('+')).filter_map(Token::number) {
        line.discount_percents.extend(line.discount.take().map(|first| first.abs()));
        line.discount_percents.push(further.value);
    }
}
