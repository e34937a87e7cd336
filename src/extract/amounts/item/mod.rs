//! Turns a table's rows into line items. Headings propose each column's part, and quantity × price chooses among them.

mod cells;
mod columns;
mod notes;

use std::collections::HashSet;
use std::ops::Range;

use rust_decimal::Decimal;

use super::figure::Figure;
use super::heading::Role;
use super::label::Class;
use super::table::{ItemRow, Table};
use crate::domain::LineItem;
use crate::extract::text::{Number, Row, Spot, Suffix, Tag};
use crate::validate::{AMOUNT_WITH_TAX, line_method};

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
    /// Whether the heading of its amount says that it is without tax.
    pub is_headed_net: bool,
    /// Why a person should look at it, though its figures do not contradict each other.
    pub doubt: Option<&'static str>,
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
    let stops = rows_that_end_notes(tables, figures);
    let taxes: Vec<&Figure> = figures.iter().filter(|figure| figure.class() == Class::Tax).collect();
    let sums = figures.iter().filter(|figure| figure.class().is_sum() && !figure.loose);
    let printed_sums = &sums.map(|figure| figure.value).collect();
    let invoice_rate = invoice_rate(&taxes);

    let mut runs: Vec<Vec<Item>> = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        let mut reader = Reader { rows, table, decimals, in_percent: Vec::new(), invoice_rate, printed_sums };
        reader.in_percent = (0..table.heads.len()).map(|head| reader.is_in_percent(head, &taxes)).collect();
        let columns = reader.choose_columns();
        let read = |item: &ItemRow| {
            let next = stops.get(stops.partition_point(|stop| *stop <= item.row)).copied().unwrap_or(rows.len());
            reader.item(item, columns, item.row + 1..next, index)
        };
        runs.extend(table.runs.iter().map(|run| run.iter().map(read).collect()));
    }
    runs.iter_mut().for_each(|run| mark_untaxed(rows, run));
    runs.sort_by_key(|run| run[0].row);
    runs
}

/// The rows of items, headings and totals, in order.
fn rows_that_end_notes(tables: &[Table], figures: &[Figure]) -> Vec<usize> {
    let is_total = |figure: &&Figure| {
        let is_sum = figure.class().is_sum() || figure.class() == Class::Carried;
        is_sum && figure.label.is_pure() && figure.label.says_total() && !figure.loose
    };
    let items = tables.iter().flat_map(|table| table.runs.iter().flatten()).map(|item| item.row);
    let headings = tables.iter().map(|table| table.body.saturating_sub(1));
    let mut stops: Vec<usize> =
        figures.iter().filter(is_total).map(|figure| figure.spot.row).chain(items).chain(headings).collect();
    stops.sort_unstable();
    stops
}

/// The last rate printed, or both halves of a split tax.
fn invoice_rate(taxes: &[&Figure]) -> Option<Decimal> {
    let mut rated = taxes.iter().rev().filter(|tax| tax.rate.is_some());
    let last = rated.next()?;
    let other_half = rated.next().filter(|other| other.value == last.value && other.label.text != last.label.text);
    Some(last.rate? + other_half.and_then(|half| half.rate).unwrap_or_default())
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

    fn method(&self, line: &LineItem) -> Option<&'static str> {
        line_method(line, self.invoice_rate, self.decimals)
    }

    fn item(&self, row: &ItemRow, columns: Columns, notes: Range<usize>, table: usize) -> Item {
        let mut item = Item { notes, table, ..self.figures(row, columns) };
        if item.line.quantity.is_none() {
            self.read_inline_product(&mut item);
        }
        if item.line.quantity.is_some() && item.line.unit_price.is_some() && self.method(&item.line).is_none() {
            item.holds = self.explain_by_notes(&mut item, columns);
        }
        item.is_headed_net = self.table.heads[columns.amount].tags.has(Tag::Net);
        if item.is_headed_net && self.method(&item.line) == Some(AMOUNT_WITH_TAX) {
            item.doubt = Some("the amount fits quantity × price only with tax, but is headed as net");
        } else if columns.quantity.is_some() && item.line.quantity.is_none() && !self.could_have_quantity(&item.line) {
            item.doubt = Some("it has no quantity, and its amount is no multiple of its price");
        }
        item
    }

    fn could_have_quantity(&self, line: &LineItem) -> bool {
        let Some(times) = line.amount.zip(line.unit_price).and_then(|(amount, price)| amount.checked_div(price)) else {
            return true;
        };
        let fits = |quantity: Decimal| self.method(&LineItem { quantity: Some(quantity), ..line.clone() }).is_some();
        times.is_zero() || fits(Decimal::ONE) || fits(times.round())
    }
}

impl Item {
    pub fn spot_of(&self, field: &str) -> Option<Spot> {
        self.spots.iter().find(|(own, _)| *own == field).map(|(_, spot)| *spot)
    }
}
