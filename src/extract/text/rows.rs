//! Tidies rows: which lines make one, which a rule parts, and which cells only repeat others.

use super::{COLUMNS, Cell, Row, SUMS, Sign, Token};
use crate::domain::{Currency, Rect};

/// Cells that are centred, or set in other sizes, miss each other's baseline and still make one row.
pub fn join_level_rows(rows: Vec<Row>) -> Vec<Row> {
    const LEAST_SHARED_HEIGHT: f32 = 0.25;
    let shared_height = |upper: &Row, lower: &Row| {
        let collide = |cell: &Cell| {
            let from = upper.cells.partition_point(|other| other.rect.right <= cell.rect.left);
            upper.cells.get(from).is_some_and(|other| other.rect.left < cell.rect.right)
        };
        let lowest_top = upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.top).fold(f32::MIN, f32::max);
        let highest_bottom =
            upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.bottom).fold(f32::MAX, f32::min);
        let smallest = upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.height()).fold(f32::MAX, f32::min);
        if lower.cells.iter().any(collide) { 0.0 } else { (highest_bottom - lowest_top) / smallest.max(1.0) }
    };
    let mut joined: Vec<Row> = Vec::with_capacity(rows.len());
    let mut rows = rows.into_iter().peekable();
    while let Some(row) = rows.next() {
        let with_next = rows.peek().map_or(0.0, |next| shared_height(&row, next));
        match joined.last_mut().filter(|last| shared_height(last, &row) >= LEAST_SHARED_HEIGHT.max(with_next - 0.2)) {
            Some(last) => {
                last.rect = last.rect.union(row.rect);
                last.cells.extend(row.cells);
                last.cells.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
            }
            None => joined.push(row),
        }
    }
    joined
}

pub fn mark_rules(rows: &mut [Row], rules: &[Rect]) {
    const LEAST_SHARE: f32 = 0.7;
    let least = LEAST_SHARE * Rect::around(rows.iter().map(|row| row.rect)).width();
    let mut level: Vec<Rect> = rules.iter().copied().filter(|rule| rule.width() > rule.height()).collect();
    level.sort_by(|a, b| a.center_y().total_cmp(&b.center_y()));
    let above = |row: &Row| level.partition_point(|rule| rule.center_y() < row.rect.center_y());
    for index in 1..rows.len() {
        let mut pieces = level.get(above(&rows[index - 1])..above(&rows[index])).unwrap_or_default().to_vec();
        pieces.sort_by(|a, b| a.left.total_cmp(&b.left));
        let (covered, _) = pieces.iter().fold((0.0, f32::MIN), |(covered, end), piece| {
            (covered + (piece.right - piece.left.max(end)).max(0.0), piece.right.max(end))
        });
        rows[index].ruled_above = covered >= least;
    }
}

/// Drops a column that repeats the amounts in another currency, as "Amount (SGD)" does beside "Amount (USD)".
pub fn drop_converted_columns(rows: &mut [Row], own: Currency) {
    let currency = |cell: &Cell| {
        let sign = cell.tokens.iter().find_map(Token::currency);
        sign.filter(|_| cell.share(COLUMNS.and(SUMS)) > 0.9 && !cell.has_amount())
    };
    let mut converted: Vec<(u32, Rect)> = Vec::new();
    for row in rows {
        let headings = row.cells.iter().filter_map(|cell| Some((currency(cell)?, cell.rect)));
        let (ours, others): (Vec<_>, Vec<_>) = headings.partition(|(sign, _)| sign.agrees_with(Sign::Exactly(own)));
        if !ours.is_empty() {
            converted = others.into_iter().map(|(_, rect)| (row.page, rect)).collect();
        }
        let is_converted = |cell: &Cell| {
            cell.words() == 0
                && converted.iter().any(|(page, rect)| *page == row.page && rect.overlap_x(cell.rect) > 0.0)
        };
        if row.cells.iter().any(|cell| cell.has_amount() && !is_converted(cell)) {
            row.cells = row.cells.iter().filter(|cell| !is_converted(cell)).cloned().collect();
        }
    }
}
