//! Line items printed as a form, one captioned figure under another, as e-invoice viewers do.

use super::heading::{Head, Role};
use super::placing::aligned;
use super::row_kind::has_product;
use super::table::{ItemRow, Table, TableKind};
use crate::extract::text::{COLUMNS, Cell, Row, SUMS, Spot, Tag};

const MOST_ROWS: usize = 7;

/// The item whose quantity is on row `start`, as a table of one row, and the row after its figures.
pub fn at(rows: &[Row], start: usize) -> Option<(Table, usize)> {
    let quantity = value(rows, start, Tag::Quantity)?;
    let find = |from: usize, tag| (from + 1..rows.len().min(start + MOST_ROWS)).find_map(|row| value(rows, row, tag));
    let price = find(start, Tag::Price)?;
    let amount = find(price.row, Tag::Amount)?;
    // In a table's row, a unit such as "hours" stands before the price as a caption would.
    let caption = |spot: Spot| rows[spot.row].cells[spot.cell - 1].rect;
    if ![price, amount].into_iter().all(|spot| aligned(caption(quantity), caption(spot))) || has_product(&rows[start]) {
        return None;
    }
    let cells = [(Role::Quantity, quantity), (Role::Price, price), (Role::Amount, amount)];
    let heads = cells.map(|(role, spot)| Head::unwritten(spot.token(rows).rect, role));
    let item = ItemRow { row: amount.row, values: cells.iter().map(|(_, spot)| *spot).enumerate().collect(), amount };
    Some((Table { heads: heads.into(), kind: TableKind::Form, body: start, runs: vec![vec![item]] }, amount.row + 1))
}

/// The number that follows a caption with this tag in the row.
fn value(rows: &[Row], row: usize, tag: Tag) -> Option<Spot> {
    let is_captioned = |cell: &Cell| {
        cell.opening(COLUMNS).is_some_and(|caption| caption.tags.has(tag)) && cell.share(COLUMNS.and(SUMS)) > 0.9
    };
    let caption =
        rows[row].cells.windows(2).position(|pair| pair[1].tokens[0].number().is_some() && is_captioned(&pair[0]))?;
    Some(Spot { row, cell: caption + 1, token: 0 })
}
