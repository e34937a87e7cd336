//! Turns a table's rows into line items. Headings propose each column's part, and quantity × price chooses among them.

use std::collections::HashSet;
use std::ops::Range;

use rust_decimal::{Decimal, dec};

use super::figure::Figure;
use super::heading::Role;
use super::label::Class;
use super::table::{ItemRow, Table};
use crate::domain::LineItem;
use crate::extract::text::{Number, Row, Spot, Suffix, Tag, Token};
use crate::validate::{AMOUNT_WITH_TAX, PLAIN_PRODUCT, line_method};

/// Rows under an item that may still hold its discount or price base.
const MOST_NOTE_ROWS: usize = 8;
const MOST_ROWS_TO_SCORE: usize = 12;
const MOST_COLUMNS: usize = 7;
/// What a row is worth to a choice of columns when it multiplies with no further ado.
const PLAIN_FIT: usize = 4;

#[derive(Debug, Clone)]
pub struct Item {
    /// The figures only; `description` adds the text once the lines are chosen.
    pub line: LineItem,
    pub amount: Decimal,
    /// Where each figure is printed, by field name.
    pub spots: Vec<(&'static str, Spot)>,
    pub row: usize,
    /// The rows under it, up to the next item or sum.
    pub notes: Range<usize>,
    pub table: usize,
    /// False if quantity × price contradicts the amount.
    pub holds: bool,
    /// Whether its amount fits only with tax, under a heading that says net.
    pub belies_heading: bool,
}

/// Indexes of heads.
#[derive(Debug, Clone, Copy)]
struct Columns {
    quantity: Option<usize>,
    price: Option<usize>,
    amount: usize,
}

struct Reader<'a> {
    rows: &'a [Row],
    table: &'a Table,
    decimals: u32,
    /// For each head, whether its numbers are percentages.
    in_percent: Vec<bool>,
    invoice_rate: Option<Decimal>,
    printed_sums: &'a HashSet<Decimal>,
}

pub fn runs(rows: &[Row], tables: &[Table], figures: &[Figure], decimals: u32) -> Vec<Vec<Item>> {
    let mut stops: Vec<usize> = tables
        .iter()
        .flat_map(|table| table.runs.iter().flatten().map(|item| item.row).chain([table.body.saturating_sub(1)]))
        .collect();
    stops.extend(
        figures
            .iter()
            .filter(|figure| {
                figure.label.is_pure()
                    && (figure.class().is_sum() || figure.class() == Class::Carried)
                    && !figure.loose
                    && figure.label.says_total()
            })
            .map(|figure| figure.spot.row),
    );
    stops.sort_unstable();
    let taxes: Vec<&Figure> = figures.iter().filter(|figure| figure.class() == Class::Tax).collect();

    let invoice_rate = match taxes.iter().rev().filter(|tax| tax.rate.is_some()).take(2).collect::<Vec<_>>()[..] {
        [half, other] if half.value == other.value && half.label.text != other.label.text => {
            half.rate.zip(other.rate).map(|(a, b)| a + b)
        }
        [last, ..] => last.rate,
        [] => None,
    };
    let printed_sums =
        figures.iter().filter(|figure| figure.class().is_sum() && !figure.loose).map(|figure| figure.value).collect();

    let mut runs = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let mut reader =
            Reader { rows, table, decimals, in_percent: Vec::new(), invoice_rate, printed_sums: &printed_sums };
        reader.in_percent = (0..table.heads.len()).map(|head| reader.is_in_percent(head, &taxes)).collect();
        let columns = reader.choose_columns();
        for run in &table.runs {
            let items = run.iter().map(|item| {
                let next = stops.get(stops.partition_point(|stop| *stop <= item.row)).copied().unwrap_or(rows.len());
                reader.item(item, columns, item.row + 1..next, index)
            });
            runs.push(items.collect::<Vec<_>>());
        }
    }
    for run in &mut runs {
        mark_untaxed(rows, run);
    }
    runs.sort_by_key(|run| run[0].row);
    runs
}

/// In "25+5", each is a percentage of what the one before leaves.
fn stack_discounts(later: &[Token], line: &mut LineItem) {
    for further in later.iter().take_while(|token| token.text.starts_with('+')).filter_map(Token::number) {
        line.discount_percents.extend(line.discount.take().map(|first| first.abs()));
        line.discount_percents.push(further.value);
    }
}

/// Where some amounts carry a `T`, the others are not taxed.
fn mark_untaxed(rows: &[Row], run: &mut [Item]) {
    let marked = |item: &Item| {
        item.spots
            .iter()
            .any(|(_, spot)| spot.token(rows).number().is_some_and(|number| number.suffix == Suffix::Taxable))
    };
    if run.iter().any(marked) {
        run.iter_mut().filter(|item| !marked(item)).for_each(|item| item.line.tax_rate = Some(Decimal::ZERO));
    }
}

impl Reader<'_> {
    fn items(&self) -> impl Iterator<Item = &ItemRow> {
        self.table.runs.iter().flatten()
    }

    fn at(&self, item: &ItemRow, head: usize) -> Option<(Number, Spot)> {
        let (_, spot) = item.values.iter().find(|(own, _)| *own == head)?;
        Some((spot.token(self.rows).number()?, *spot))
    }

    fn column(&self, head: usize) -> impl Iterator<Item = Number> {
        self.items().filter_map(move |item| Some(self.at(item, head)?.0))
    }

    /// The heads with this role that have plain numbers under them, from the left.
    fn heads(&self, role: Role) -> Vec<usize> {
        let filled = |head: &usize| self.column(*head).any(|number| !number.is_percent());
        (0..self.table.heads.len()).filter(|head| self.table.heads[*head].role == role).filter(filled).collect()
    }

    /// A column headed only "VAT" or "Discount" may hold rates or amounts.
    fn is_in_percent(&self, head: usize, taxes: &[&Figure]) -> bool {
        let own = &self.table.heads[head];
        if self.column(head).any(Number::is_percent) || own.tags.has_any(&[Tag::Percent, Tag::Rate]) {
            return self.column(head).all(|number| number.currency.is_none());
        }
        let has_rates_elsewhere = self.table.heads.iter().enumerate().any(|(other, own)| {
            own.role == Role::Tax
                && (own.tags.has_any(&[Tag::Percent, Tag::Rate]) || self.column(other).any(Number::is_percent))
        });
        if own.role != Role::Tax || has_rates_elsewhere || self.column(head).any(|number| number.currency.is_some()) {
            return false;
        }
        let sum: Decimal = self.column(head).map(|number| number.value).sum();
        let amounts = self.heads(Role::Amount);
        let bridges_amounts = |item: &ItemRow| {
            let value = |head: Option<&usize>| Some(self.at(item, *head?)?.0.value);
            let gap = value(amounts.last()).zip(value(amounts.first())).map(|(gross, net)| gross - net);
            gap == value(Some(&head))
        };
        let is_rate = |number: Number| {
            (Decimal::ZERO..=dec!(28)).contains(&number.value) && number.value.normalize().scale() <= 1
        };
        self.column(head).all(is_rate)
            && !taxes.iter().any(|tax| tax.value == sum && !tax.in_column)
            && !self.items().all(bridges_amounts)
    }

    fn choose_columns(&self) -> Columns {
        let (mut amounts, mut prices) = (self.heads(Role::Amount), self.heads(Role::Price));
        if amounts.is_empty() {
            amounts.extend(prices.pop());
        }
        let quantities = [self.heads(Role::Quantity), self.heads(Role::OrderedQuantity)].concat();
        let is_full = |head: &usize| self.column(*head).count() * 2 >= self.items().count();
        let is_net = |head: &usize| prices.is_empty() && self.table.heads[*head].tags.has_any(&[Tag::Net, Tag::Base]);
        let is_taxed = |head: &usize| {
            !quantities.is_empty() || self.table.heads[*head..].iter().any(|head| head.role == Role::Tax)
        };
        let full: Vec<usize> = amounts.iter().copied().filter(is_full).collect();
        let amount = full
            .iter()
            .copied()
            .find(is_net)
            .or(full.iter().copied().find(is_taxed))
            .filter(|head| self.sums_to_printed(*head) || !full.iter().any(|other| self.sums_to_printed(*other)))
            .or(full.iter().copied().rfind(|head| self.sums_to_printed(*head)))
            .or(amounts.last().copied())
            .unwrap_or_default();
        let named = Columns { quantity: quantities.first().copied(), price: prices.first().copied(), amount };

        // Other columns may stand in only for one that no heading names, or a wrong figure could be read around.
        let unknown: Vec<usize> = self.heads(Role::Unknown).into_iter().rev().collect();
        let or_else = |own: &[usize], others: Vec<usize>| if own.is_empty() { others } else { own.to_vec() };
        let by_role = self.best_of(
            named,
            &or_else(&quantities, [unknown.clone(), self.heads(Role::Unit)].concat()),
            &or_else(&prices, [unknown.clone(), amounts].concat()),
            &[
                full.clone(),
                if self.table.is_headed() { Vec::new() } else { unknown.iter().copied().filter(is_full).collect() },
            ]
            .concat(),
        );
        if self.score(by_role) > 0 {
            return by_role;
        }
        // Headings may sit off their columns. Then any two will do, but not by multiplying by one.
        let any: Vec<usize> = (0..self.table.heads.len()).rev().filter(is_full).collect();
        let counting: Vec<usize> = any
            .iter()
            .copied()
            .filter(|head| self.column(*head).any(|number| number.value.abs() != Decimal::ONE))
            .collect();
        let by_chance = self.best_of(named, &counting, &counting, &full);
        if self.score(by_chance) >= PLAIN_FIT * self.items().take(MOST_ROWS_TO_SCORE).count() {
            return by_chance;
        }
        // Nothing multiplies. Columns that look the part are still named, so that the validator can say so.
        let is_count = |head: &usize| {
            *head < amount && self.column(*head).all(|number| !number.is_money() && number.value < dec!(1000))
        };
        let is_price = |head: &usize| *head < amount && self.column(*head).all(Number::is_money);
        match (
            named.quantity.or(unknown.iter().copied().find(is_count)),
            named.price.or(unknown.iter().copied().find(is_price)),
        ) {
            (Some(quantity), Some(price))
                if quantity > 0 || named.quantity.is_some() || unknown.len() == 2 && !self.is_numbering(quantity) =>
            {
                Columns { quantity: Some(quantity), price: Some(price), amount }
            }
            _ => named,
        }
    }

    fn sums_to_printed(&self, head: usize) -> bool {
        self.printed_sums.contains(&self.column(head).map(|number| number.value).sum())
    }

    /// Whether a column just counts the rows.
    fn is_numbering(&self, head: usize) -> bool {
        self.column(head).zip(1..).all(|(number, row)| number.value == Decimal::from(row))
    }

    fn best_of(&self, first: Columns, quantities: &[usize], prices: &[usize], amounts: &[usize]) -> Columns {
        let mut best = (self.score(first), first);
        for &amount in amounts.iter().take(MOST_COLUMNS) {
            for &quantity in quantities.iter().take(MOST_COLUMNS).filter(|quantity| **quantity != amount) {
                for &price in prices.iter().take(MOST_COLUMNS).filter(|price| ![quantity, amount].contains(price)) {
                    let columns = Columns { quantity: Some(quantity), price: Some(price), amount };
                    let is_named = |head: usize| self.table.heads[head].role != Role::Unknown;
                    let score = if is_named(amount) || amount > quantity.max(price) { self.score(columns) } else { 0 };
                    best = if score > best.0 { (score, columns) } else { best };
                }
            }
        }
        best.1
    }

    /// How well the columns multiply and, where they are unnamed, look like a quantity and a price.
    fn score(&self, columns: Columns) -> usize {
        let (Some(quantity), Some(price)) = (columns.quantity, columns.price) else { return 0 };
        let is_open = self.table.heads[quantity].role != Role::Quantity || self.table.heads[price].role != Role::Price;
        let is_open = is_open && self.table.heads[price].role != Role::Amount;
        let fit = |item: &ItemRow| {
            let method = self.method(&self.figures(item, columns).line)?;
            let priciness = |head| {
                self.at(item, head).map(|(number, _)| {
                    (number.currency.is_some(), number.value.scale() >= 2, !number.value.is_integer(), head)
                })
            };
            let looks_right = !is_open || priciness(price) > priciness(quantity);
            Some(if method == PLAIN_PRODUCT { PLAIN_FIT } else { PLAIN_FIT / 2 } + usize::from(looks_right))
        };
        self.items().take(MOST_ROWS_TO_SCORE).filter_map(fit).sum()
    }

    fn method(&self, line: &LineItem) -> Option<&'static str> {
        line_method(line, self.invoice_rate, self.decimals)
    }

    /// Reads the numbers of the item's own row.
    fn figures(&self, item: &ItemRow, columns: Columns) -> Item {
        let mut spots = Vec::new();
        let mut read = |field: &'static str, head: Option<usize>| {
            let (number, spot) = self.at(item, head?).filter(|(number, _)| !number.is_percent())?;
            spots.push((field, spot));
            Some(number)
        };
        let (quantity, price, amount) = (
            read("quantity", columns.quantity),
            read("unit_price", columns.price),
            read("amount", Some(columns.amount)),
        );
        let amount = amount.map(|number| number.value).unwrap_or_else(|| {
            spots.push(("amount", item.amount));
            item.amount.token(self.rows).number().map(|number| number.value).unwrap_or_default()
        });
        let mut line = LineItem {
            quantity: quantity.map(|number| number.value),
            unit_price: price.map(|number| number.value),
            amount: Some(amount),
            ..LineItem::default()
        };
        for &(head, spot) in item
            .values
            .iter()
            .filter(|(head, _)| ![columns.quantity, columns.price, Some(columns.amount)].contains(&Some(*head)))
        {
            let Some(value) = spot.token(self.rows).number().map(|number| number.value) else { continue };
            let add = |sum: &mut Option<Decimal>, value: Decimal| *sum = Some(sum.unwrap_or_default() + value);
            let field = match (self.table.heads[head].role, self.in_percent[head]) {
                (Role::Tax, true) => (add(&mut line.tax_rate, value), "tax_rate").1,
                (Role::Tax, false) => (add(&mut line.tax_amount, value), "tax_amount").1,
                _ if value.is_zero() => continue,
                (Role::Discount, true) => (line.discount_percents.push(value.abs()), "discount_percents").1,
                (Role::Discount, false) => {
                    (
                        add(&mut line.discount, if amount.is_sign_negative() { -value.abs() } else { value.abs() }),
                        "discount",
                    )
                        .1
                }
                (Role::Charge, false) => (add(&mut line.charge, value), "charge").1,
                (Role::Per, false) => (line.price_base_quantity = Some(value), "price_base_quantity").1,
                (Role::Amount, false) if head > columns.amount && value.abs() > amount.abs() => {
                    (line.gross_amount = Some(value), "gross_amount").1
                }
                _ => continue,
            };
            spots.push((field, spot));
            if self.table.heads[head].role == Role::Discount {
                stack_discounts(&self.rows[spot.row].cells[spot.cell].tokens[spot.token + 1..], &mut line);
            }
        }
        // The one separator in a quantity or price need not follow the amounts' style.
        if self.method(&line).is_none() {
            let others = [
                (quantity.and_then(|number| number.otherwise), line.unit_price),
                (line.quantity, price.and_then(|number| number.otherwise)),
            ];
            let mut readings =
                others.into_iter().map(|(quantity, unit_price)| LineItem { quantity, unit_price, ..line.clone() });
            line = readings.find(|other| self.method(other).is_some()).unwrap_or(line);
        }
        Item { line, amount, spots, row: item.row, notes: 0..0, table: 0, holds: true, belies_heading: false }
    }

    fn item(&self, row: &ItemRow, columns: Columns, notes: Range<usize>, table: usize) -> Item {
        let mut item = Item { notes, table, ..self.figures(row, columns) };
        if item.line.quantity.is_none() {
            self.read_inline_product(&mut item);
        }
        if item.line.quantity.is_some() && item.line.unit_price.is_some() && self.method(&item.line).is_none() {
            let explained =
                self.readings_with_notes(&item, columns).into_iter().find(|line| self.method(line).is_some());
            item.holds = explained.is_some();
            if let Some(line) = explained {
                self.adopt(line, &mut item);
            }
        }
        item.belies_heading =
            self.table.heads[columns.amount].tags.has(Tag::Net) && self.method(&item.line) == Some(AMOUNT_WITH_TAX);
        item
    }

    /// Takes another reading of the line, and finds where each figure that it changes is printed.
    fn adopt(&self, line: LineItem, item: &mut Item) {
        let figures = |line: &LineItem| {
            [
                ("quantity", line.quantity),
                ("discount", line.discount),
                ("discount_percents", line.discount_percents.last().copied()),
                ("price_base_quantity", line.price_base_quantity),
            ]
        };
        let spare: Vec<(Decimal, Spot)> =
            self.spare_numbers(item).into_iter().map(|(number, spot, _)| (number.value.abs(), spot)).collect();
        for ((field, new), _) in figures(&line).into_iter().zip(figures(&item.line)).filter(|(new, old)| new != old) {
            item.spots.retain(|(own, _)| *own != field);
            item.spots.extend(
                spare
                    .iter()
                    .find(|(value, _)| Some(*value) == new.map(|new| new.abs()))
                    .map(|(_, spot)| (field, *spot)),
            );
        }
        item.line = line;
    }

    /// The numbers in and under the item's row that no column has claimed, each with the text before it.
    fn spare_numbers(&self, item: &Item) -> Vec<(Number, Spot, &str)> {
        let mut spare = Vec::new();
        for row in [item.row].into_iter().chain(item.notes.clone().take(MOST_NOTE_ROWS)) {
            let mut before = "";
            for (spot, token) in self.rows[row].spots(row) {
                let number = token.number().filter(|_| item.spots.iter().all(|(_, used)| *used != spot));
                spare.extend(number.map(|number| (number, spot, before)));
                before = &token.text;
            }
        }
        spare.truncate(super::figure::MOST_NUMBERS);
        spare
    }

    /// "10 hours at $50.00" or "2 x 4.50" in the text of an item that has no such columns.
    fn read_inline_product(&self, item: &mut Item) {
        let spare = self.spare_numbers(item);
        let mut found = None;
        let priced = item
            .spots
            .iter()
            .find(|(field, _)| *field == "unit_price")
            .and_then(|(_, spot)| Some((spot.token(self.rows).number()?, *spot, "")));
        let prices = priced.map_or_else(|| spare.clone(), |price| vec![price]);
        let pairs = spare.iter().flat_map(|quantity| prices.iter().map(move |price| (quantity, price)));
        for (quantity, price) in
            pairs.filter(|(a, b)| a.1 != b.1 && a.1.row == b.1.row && !a.0.is_percent() && !b.0.is_percent())
        {
            let base = (price.0.suffix == Suffix::MinorUnit).then_some(Decimal::ONE_HUNDRED);
            let line = LineItem {
                quantity: Some(quantity.0.value),
                unit_price: Some(price.0.value),
                price_base_quantity: base,
                ..item.line.clone()
            };
            let is_price = price.0.value.scale() >= 2 || price.0.currency.is_some() || base.is_some();
            if is_price
                && quantity.0.currency.is_none()
                && !item.amount.is_zero()
                && self.method(&line) == Some(PLAIN_PRODUCT)
            {
                found = Some((line, [("quantity", quantity.1), ("unit_price", price.1)]));
                break;
            }
        }
        if let Some((line, spots)) = found {
            item.line = line;
            item.spots.extend(spots);
        }
    }

    /// The line as it would be with each discount, price base or further factor that is printed in or under its row.
    fn readings_with_notes(&self, item: &Item, columns: Columns) -> Vec<LineItem> {
        let line = &item.line;
        let per = |base: Decimal| LineItem { price_base_quantity: Some(base), ..line.clone() };
        let mut readings = Vec::new();
        let price = item.spots.iter().find(|(field, _)| *field == "unit_price").map(|(_, spot)| *spot);
        let price_text =
            price.map(|spot| self.rows[spot.row].cells[spot.cell].text()).unwrap_or_default().to_lowercase();
        let heading = columns.price.map_or("", |head| &self.table.heads[head].text).to_lowercase();
        for word in heading.split(|symbol: char| !symbol.is_alphanumeric()).chain(price_text.split(['/', ' ']).skip(1))
        {
            let minor =
                ["p", "c", "ct", "cent", "cents", "pence", "¢", "c€"].contains(&word).then_some(Decimal::ONE_HUNDRED);
            readings.extend(minor.or(word.parse().ok()).map(per));
        }
        if price
            .and_then(|spot| spot.token(self.rows).number())
            .is_some_and(|number| number.suffix == Suffix::MinorUnit)
        {
            readings.push(per(Decimal::ONE_HUNDRED));
        }

        let spare = self.spare_numbers(item);
        let in_adjustment = |spot: Spot| {
            let rect = spot.token(self.rows).rect;
            let under = self
                .table
                .heads
                .iter()
                .any(|head| matches!(head.role, Role::Discount | Role::Charge) && head.rect.overlap_x(rect) > 0.0);
            under || self.rows[spot.row].mentions(Tag::Discount) || self.rows[spot.row].mentions(Tag::Charge)
        };
        let mut stacked = line.clone();
        let (mut discounts, mut signed) = (Decimal::ZERO, Decimal::ZERO);
        for &(number, spot, before) in &spare {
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
            readings.extend((is_base && !number.is_money()).then(|| per(value)));
            let rect = spot.token(self.rows).rect;
            let under = |roles: &[Role]| {
                self.table
                    .heads
                    .iter()
                    .any(|head| roles.contains(&head.role) && head.rect.overlap_x(rect) > -rect.height())
            };
            if spot.row == item.row
                && spot.cell > 0
                && self.rows[spot.row].cells[spot.cell].tokens[0].number().is_some()
            {
                if under(&[Role::Unknown, Role::Quantity, Role::Unit]) {
                    readings.push(LineItem {
                        quantity: line.quantity.and_then(|quantity| quantity.checked_mul(value)),
                        ..line.clone()
                    });
                }
                if under(&[Role::Unknown, Role::Discount]) && value > Decimal::ONE {
                    let percents = line.discount_percents.iter().copied().chain(line.discount).chain([value]).collect();
                    readings.push(LineItem { discount: None, discount_percents: percents, ..line.clone() });
                    readings.extend(number.is_money().then(|| LineItem { discount: Some(value), ..line.clone() }));
                }
            }
            if number.is_money() && (value.is_sign_negative() || in_adjustment(spot)) {
                discounts += if value.is_sign_negative() { -value } else { Decimal::ZERO };
                signed -= value.saturating_mul(
                    line.quantity
                        .filter(|_| under(&[Role::Price]) && !under(&[Role::Discount]))
                        .unwrap_or(Decimal::ONE),
                );
                readings.extend(
                    [value.abs(), -value, discounts, signed]
                        .map(|discount| LineItem { discount: Some(discount), ..line.clone() }),
                );
            }
        }
        if let Some(discount) = line.discount {
            readings.push(LineItem { discount: None, discount_percents: vec![discount.abs()], ..line.clone() });
        }
        readings
    }
}
