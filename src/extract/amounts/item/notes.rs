//! Figures that no column holds: a product within an item's text, and the discounts and price bases printed with it.

use rust_decimal::Decimal;

use super::{Columns, Item, Reader};
use crate::domain::LineItem;
use crate::extract::amounts::figure::MOST_NUMBERS;
use crate::extract::amounts::heading::Role;
use crate::extract::text::{Cell, Number, Spot, Suffix, Tag};
use crate::validate::PLAIN_PRODUCT;

/// Rows under an item that may still hold its discount or price base.
const MOST_NOTE_ROWS: usize = 8;
/// After a price, these make it one in hundredths of the currency or, as `/C`, one per hundred.
const HUNDREDTHS: [&str; 8] = ["p", "c", "ct", "cent", "cents", "pence", "¢", "c€"];

/// A number in or under an item's row that no column has claimed.
#[derive(Clone, Copy)]
struct Spare<'a> {
    number: Number,
    spot: Spot,
    /// The token before it in its row.
    before: &'a str,
}

impl<'a> Reader<'a> {
    fn spare_numbers(&self, item: &Item) -> Vec<Spare<'a>> {
        let mut spare = Vec::new();
        for row in [item.row].into_iter().chain(item.notes.clone().take(MOST_NOTE_ROWS)) {
            let mut before = "";
            for (spot, token) in self.rows[row].spots(row) {
                let number = token.number().filter(|_| item.spots.iter().all(|(_, used)| *used != spot));
                spare.extend(number.map(|number| Spare { number, spot, before }));
                before = &token.text;
            }
        }
        spare.truncate(MOST_NUMBERS);
        spare
    }

    fn cell(&self, spot: Spot) -> &Cell {
        &self.rows[spot.row].cells[spot.cell]
    }

    /// Whether the number is under a head with one of these roles, or misses it by less than `reach` ems.
    fn is_under(&self, spot: Spot, roles: &[Role], reach: f32) -> bool {
        let rect = spot.token(self.rows).rect;
        self.table
            .heads
            .iter()
            .any(|head| roles.contains(&head.role) && head.rect.overlap_x(rect) > -reach * rect.height())
    }

    /// "10 hours at $50.00" or "2 x 4.50" in the text of an item that has no such columns.
    pub(super) fn read_inline_product(&self, item: &mut Item) {
        let mut spare = self.spare_numbers(item);
        spare.retain(|spare| !spare.number.is_percent());
        let in_column = item
            .spot_of("unit_price")
            .and_then(|spot| Some(Spare { number: spot.token(self.rows).number()?, spot, before: "" }));
        let is_price = |number: Number| {
            number.value.scale() >= 2 || number.currency.is_some() || number.suffix == Suffix::MinorUnit
        };
        let prices: Vec<Spare> = in_column.map_or_else(|| spare.clone(), |price| vec![price]);
        let pairs = spare.iter().flat_map(|quantity| prices.iter().map(move |price| (quantity, price)));
        let pairs = pairs.filter(|(quantity, price)| {
            quantity.spot != price.spot
                && quantity.spot.row == price.spot.row
                && quantity.number.currency.is_none()
                && is_price(price.number)
                && !item.amount.is_zero()
        });
        let line = |(quantity, price): &(&Spare, &Spare)| LineItem {
            quantity: Some(quantity.number.value),
            unit_price: Some(price.number.value),
            price_base_quantity: (price.number.suffix == Suffix::MinorUnit).then_some(Decimal::ONE_HUNDRED),
            ..item.line.clone()
        };
        // "2 @ 4.50" claims to be the product, so it is read even if it is wrong.
        let claims = |(quantity, price): &(&Spare, &Spare)| {
            let says_times =
                price.before == "@" || ["x", "×"].contains(&price.before) && price.number.currency.is_some();
            let is_next = Spot { token: quantity.spot.token + 2, ..quantity.spot } == price.spot;
            says_times
                && is_next
                && price.spot.row == item.row
                && spare.iter().filter(|spare| spare.spot.row == item.row).count() == 2
        };
        let found = pairs
            .clone()
            .find(|pair| self.method(&line(pair)) == Some(PLAIN_PRODUCT))
            .or_else(|| pairs.clone().find(claims));
        if let Some(pair) = found {
            item.line = line(&pair);
            item.spots.extend([("quantity", pair.0.spot), ("unit_price", pair.1.spot)]);
        }
    }

    /// Takes the first reading with what is printed in or under the row that gives the amount. Says whether one does.
    pub(super) fn explain_by_notes(&self, item: &mut Item, columns: Columns) -> bool {
        let spare = self.spare_numbers(item);
        let line = &item.line;
        let per = |base: Decimal| LineItem { price_base_quantity: Some(base), ..line.clone() };
        let as_percent = line.discount.map(|discount| LineItem {
            discount: None,
            discount_percents: vec![discount.abs()],
            ..line.clone()
        });
        let mut readings = self
            .written_bases(item, columns)
            .into_iter()
            .map(per)
            .chain(self.with_other_prices(item, &spare))
            .chain(self.with_spare_numbers(item, &spare))
            .chain(as_percent);
        let Some(reading) = readings.find(|reading| self.method(reading).is_some()) else { return false };
        adopt(reading, item, &spare);
        true
    }

    /// The price bases that the heading or the price's own cell states, such as "per 100" or pence.
    fn written_bases(&self, item: &Item, columns: Columns) -> Vec<Decimal> {
        let price = item.spot_of("unit_price");
        let own_text = price.map(|spot| self.cell(spot).text()).unwrap_or_default().to_lowercase();
        let heading = columns.price.map_or("", |head| &self.table.heads[head].text).to_lowercase();
        let words = heading.split(|symbol: char| !symbol.is_alphanumeric()).chain(own_text.split(['/', ' ']).skip(1));
        let base = |word: &str| match word {
            "m" => Some(Decimal::ONE_THOUSAND),
            _ if HUNDREDTHS.contains(&word) => Some(Decimal::ONE_HUNDRED),
            _ => word.parse().ok(),
        };
        let in_minor_unit =
            price.and_then(|spot| spot.token(self.rows).number()).filter(|number| number.suffix == Suffix::MinorUnit);
        words.filter_map(base).chain(in_minor_unit.map(|_| Decimal::ONE_HUNDRED)).collect()
    }

    /// A captioned price may be one of a stack: list price, rebate, net price.
    fn with_other_prices(&self, item: &Item, spare: &[Spare]) -> Vec<LineItem> {
        let Some(own) = item.spot_of("unit_price").filter(|spot| self.cell(*spot).tokens[0].is_word()) else {
            return Vec::new();
        };
        let prices =
            spare.iter().filter(|spare| spare.number.is_money() && self.is_under(spare.spot, &[Role::Price], 0.0));
        let counts =
            spare.iter().filter(|spare| spare.spot.row == item.row && spare.spot > own && !spare.number.is_money());
        let bases = [item.line.price_base_quantity].into_iter().chain(counts.map(|count| Some(count.number.value)));
        let readings = prices.flat_map(|price| {
            bases.clone().map(|base| LineItem {
                unit_price: Some(price.number.value),
                price_base_quantity: base,
                ..item.line.clone()
            })
        });
        readings.collect()
    }

    /// The line as it would be with each spare number as a discount, a price base or a further factor.
    fn with_spare_numbers(&self, item: &Item, spare: &[Spare]) -> Vec<LineItem> {
        let line = &item.line;
        let mut readings = Vec::new();
        let mut stacked = line.clone();
        let (mut discounts, mut signed) = (Decimal::ZERO, Decimal::ZERO);
        for &Spare { number, spot, before } in spare {
            let value = number.value;
            if number.is_percent() {
                stacked.discount_percents.push(value.abs());
                readings.extend([stacked.clone(), LineItem { discount_percents: vec![value.abs()], ..line.clone() }]);
                continue;
            }
            let is_base = [10, 100, 1000].map(Decimal::from).contains(&value)
                || before.ends_with('/')
                || before.eq_ignore_ascii_case("per")
                || spot.token(self.rows).text.starts_with('(');
            if is_base && !number.is_money() {
                readings.push(LineItem { price_base_quantity: Some(value), ..line.clone() });
            }
            if spot.row == item.row && spot.cell > 0 && self.cell(spot).tokens[0].number().is_some() {
                readings.extend(self.with_unnamed_column(line, number, spot));
            }
            let row = &self.rows[spot.row];
            let is_adjustment = self.is_under(spot, &[Role::Discount, Role::Charge], 0.0)
                || row.mentions(Tag::Discount)
                || row.mentions(Tag::Charge);
            if number.is_money() && (value.is_sign_negative() || is_adjustment) {
                let is_per_unit =
                    self.is_under(spot, &[Role::Price], 1.0) && !self.is_under(spot, &[Role::Discount], 1.0);
                discounts -= value.min(Decimal::ZERO);
                signed -= value.saturating_mul(line.quantity.filter(|_| is_per_unit).unwrap_or(Decimal::ONE));
                let options = [value.abs(), -value, discounts, signed];
                readings.extend(options.map(|discount| LineItem { discount: Some(discount), ..line.clone() }));
            }
        }
        readings
    }

    /// A number in a column of its own may be a second factor, such as the days of a hire, or a discount.
    fn with_unnamed_column(&self, line: &LineItem, number: Number, spot: Spot) -> Vec<LineItem> {
        let value = number.value;
        let mut readings = Vec::new();
        if self.is_under(spot, &[Role::Unknown, Role::Quantity, Role::Unit], 1.0) {
            readings.push(LineItem {
                quantity: line.quantity.and_then(|quantity| quantity.checked_mul(value)),
                ..line.clone()
            });
        }
        if self.is_under(spot, &[Role::Unknown, Role::Discount], 1.0) && value > Decimal::ONE {
            let percents = line.discount_percents.iter().copied().chain(line.discount).chain([value]).collect();
            readings.push(LineItem { discount: None, discount_percents: percents, ..line.clone() });
            readings.extend(number.is_money().then(|| LineItem { discount: Some(value), ..line.clone() }));
        }
        readings
    }
}

/// Takes another reading of the line, and finds where each figure that it changes is printed.
fn adopt(line: LineItem, item: &mut Item, spare: &[Spare]) {
    let figures = |line: &LineItem| {
        [
            ("quantity", line.quantity),
            ("unit_price", line.unit_price),
            ("discount", line.discount),
            ("discount_percents", line.discount_percents.last().copied()),
            ("price_base_quantity", line.price_base_quantity),
        ]
    };
    for ((field, new), _) in figures(&line).into_iter().zip(figures(&item.line)).filter(|(new, old)| new != old) {
        let printed = spare.iter().find(|spare| new.is_some_and(|new| new.abs() == spare.number.value.abs()));
        item.spots.retain(|(own, _)| *own != field);
        item.spots.extend(printed.map(|spare| (field, spare.spot)));
    }
    item.line = line;
}
