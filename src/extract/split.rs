//! Cuts a file into its invoices, and drops the copies of each.

use std::ops::Range;

use super::header::kind::{self, PROMINENT};
use super::header::numbers::{CERTAIN, invoice_numbers, same_number};
use super::text::{PageText, Row, Tag};

/// Indexes into the file's pages.
pub struct Part {
    /// All its pages, copies included.
    pub pages: Range<usize>,
    /// The pages to read.
    pub originals: Vec<usize>,
    /// Whether a copy has another amount than its original.
    pub copies_differ: bool,
}

pub fn parts(pages: &[PageText]) -> Vec<Part> {
    if pages.len() == 1 {
        return vec![Part { pages: 0..1, originals: vec![0], copies_differ: false }];
    }
    let figures: Vec<Vec<&str>> = pages.iter().map(|page| figures(&page.rows)).collect();
    let mut parts: Vec<Part> = Vec::new();
    let (mut number, mut has_total) = (None::<String>, false);
    // How many pages of a copy have gone by.
    let mut copied = 0;
    for (index, page) in pages.iter().enumerate() {
        let own = invoice_numbers(&page.rows)
            .into_iter()
            .next()
            .filter(|best| best.score >= CERTAIN)
            .map(|best| best.found.value);
        let closes = page.rows.iter().any(is_total);
        let is_titled = || kind::titles(&page.rows).first().is_some_and(|title| title.score >= PROMINENT - 1.0);
        let is_another = own.as_ref().zip(number.as_ref()).is_some_and(|(own, number)| !same_number(own, number))
            && has_total
            && is_titled();
        let Some(part) = parts.last_mut().filter(|_| !is_another) else {
            parts.push(Part { pages: index..index + 1, originals: vec![index], copies_differ: false });
            (number, has_total, copied) = (own, closes, 0);
            continue;
        };
        part.pages.end = index + 1;
        let repeats = |original: usize| {
            !figures[index].is_empty()
                && part.originals.get(original).is_some_and(|original| figures[*original] == figures[index])
        };
        let misprints = |original: usize| {
            part.originals
                .get(original)
                .is_some_and(|original| differ_in_one_amount(&figures[*original], &figures[index]))
        };
        part.copies_differ |= has_total && (misprints(copied) || misprints(0));
        if has_total && (repeats(copied) || repeats(0)) {
            copied = if repeats(copied) { copied + 1 } else { 1 };
        } else {
            part.originals.push(index);
            (number, has_total, copied) = (number.or(own), has_total || closes, 0);
        }
    }
    parts
}

fn differ_in_one_amount(first: &[&str], second: &[&str]) -> bool {
    const FEWEST_FIGURES: usize = 10;
    let missing = |from: &[&str], among: &[&str]| {
        let count = |all: &[&str], figure: &str| {
            all.partition_point(|other| *other <= figure) - all.partition_point(|other| *other < figure)
        };
        let surplus = from.chunk_by(|a, b| a == b).filter(|same| same.len() > count(among, same[0]));
        matches!(surplus.take(2).collect::<Vec<_>>()[..], [only] if only[0].contains(['.', ',']) && !only[0].contains(':'))
    };
    first.len() == second.len() && first.len() >= FEWEST_FIGURES && missing(first, second)
}

fn is_total(row: &Row) -> bool {
    [Tag::Total, Tag::GrandTotal, Tag::Gross, Tag::Due].into_iter().any(|tag| row.mentions(tag))
}

/// Every token with a digit, but for page and copy counts. Copies differ in words such as "Duplicate" only.
fn figures(rows: &[Row]) -> Vec<&str> {
    let cells = rows
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| cell.opening(Tag::Courtesy.into()).is_none() || cell.words() > 3);
    let mut figures: Vec<&str> = cells
        .flat_map(|cell| &cell.tokens)
        .filter(|token| token.has_digit())
        .map(|token| token.text.as_str())
        .collect();
    figures.sort_unstable();
    figures
}
