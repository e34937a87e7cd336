//! Line items printed as a form, one captioned figure under another, as e-invoice viewers do.

use super::heading::{Head, Role};
use super::table::{ItemRow, Table, TableKind};
use crate::extract::text::{COLUMNS, Row, SUMS, Spot, Tag};

const MOST_ROWS: usize = 7;

/// The item whose quantity is on row `start`, as a table of one row, and the row after its figures.
pub fn at(rows: &[Row], start: usize) -> Option<(Table, usize)> {
    let quantity = value(rows, start, Tag::Quantity)?;
    let find = |from: usize, tag| (from + 1..rows.len().min(start + MOST_ROWS)).find_map(|row| value(rows, row, tag));
    let price = find(start, Tag::Price)?;
    let amount = find(price.row, Tag::Amount)?;
    let cells = [(Role::Quantity, quantity), (Role::Price, price), (Role::Amount, amount)];
    let heads = cells.map(|(role, spot)| Head::unwritten(spot.token(rows).rect, role));
    let item = ItemRow { row: amount.row, values: cells.iter().map(|(_, spot)| *spot).enumerate().collect(), amount };
    Some((Table { heads: heads.into(), kind: TableKind::Form, body: start, runs: vec![vec![item]] }, amount.row + 1))
}

/// The number in the row's second cell, if the first is a caption with this tag.
fn value(rows: &[Row], row: usize, tag: Tag) -> Option<Spot> {
    let [caption, value, ..] = &rows[row].cells[..] else { return None };
    let is_captioned =
        caption.opening(COLUMNS).is_some_and(|caption| caption.tags.has(tag)) && caption.share(COLUMNS.and(SUMS)) > 0.9;
    (is_captioned && value.tokens[0].number().is_some()).then_some(Spot { row, cell: 1, token: 0 })
}
