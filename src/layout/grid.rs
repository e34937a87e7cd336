//! The columns of a table, and the sorting of phrases into them.

use std::cmp::Reverse;
use std::ops::Range;

use super::tables::is_figure;
use super::{Cell, Phrase, Row};
use crate::domain::Rect;

/// Left to right, and never overlapping.
pub(super) struct Columns(Vec<Rect>);

impl Columns {
    /// The fullest rows speak first, so a phrase that spills over a gutter cannot close it.
    pub fn of(rows: &[&[Phrase]]) -> Self {
        let mut rows = rows.to_vec();
        rows.sort_by_key(|row| Reverse(row.len()));
        let mut columns = Self(Vec::new());
        for phrase in rows.into_iter().flatten() {
            columns.include(phrase.rect);
        }
        columns
    }

    fn include(&mut self, rect: Rect) {
        let under = self.under(rect);
        match under.len() {
            0 => self.0.insert(under.start, rect),
            1 => self.0[under.start] = self.0[under.start].union(rect),
            _ => {}
        }
    }

    /// The columns that `rect` overlaps, or an empty range where it would stand.
    fn under(&self, rect: Rect) -> Range<usize> {
        let start = self.0.partition_point(|column| column.right <= rect.left);
        start..self.0.partition_point(|column| column.left < rect.right).max(start)
    }

    fn nearest(&self, rect: Rect) -> usize {
        let under = self.under(rect);
        (under.start.saturating_sub(1)..(under.end + 1).min(self.0.len()))
            .max_by(|&a, &b| self.0[a].overlap_x(rect).total_cmp(&self.0[b].overlap_x(rect)))
            .unwrap_or(0)
    }

    /// Whether `rect` is within the table's width at all.
    pub fn span(&self, rect: Rect) -> bool {
        self.0.first().zip(self.0.last()).is_some_and(|(first, last)| first.union(*last).overlap_x(rect) > 0.0)
    }

    /// Whether no phrase spills over more than two columns.
    pub fn hold(&self, phrases: &[Phrase]) -> bool {
        phrases.iter().all(|phrase| self.under(phrase.rect).len() <= 2)
    }

    pub fn are_headed_by(&self, phrases: &[Phrase]) -> bool {
        let mut headed: Vec<usize> =
            phrases.iter().flat_map(|phrase| &phrase.words).map(|word| self.nearest(word.rect)).collect();
        headed.dedup();
        let captions =
            phrases.iter().filter(|phrase| phrase.words.last().is_some_and(|word| word.text.ends_with(':'))).count();
        let has_values = captions > 0 && 2 * captions <= phrases.len() + 1;
        phrases.len() >= 2 && 3 * headed.len() >= 2 * self.0.len() && !has_values
    }

    /// A heading that stands over no figures belongs to the nearest column if that has none, or else to an empty one.
    pub fn widen_to<'a>(&mut self, heading: impl Iterator<Item = &'a Phrase> + Clone) {
        for phrase in heading.clone() {
            let column = self.0[self.nearest(phrase.rect)];
            let adopted =
                self.under(phrase.rect).is_empty() && !heading.clone().any(|other| other.rect.overlap_x(column) > 0.0);
            self.include(if adopted { phrase.rect.union(column) } else { phrase.rect });
        }
    }

    /// An address or a note often stands to the left of captions and their values, and is no part of their table.
    pub fn drop_text_beside_pairs(&mut self, rows: &[&[Phrase]]) {
        let [beside, captions, _] = self.0[..] else { return };
        let within =
            |column: Rect| rows.iter().flat_map(|row| *row).filter(move |phrase| phrase.rect.overlap_x(column) > 0.0);
        if !within(captions).any(is_figure) && within(captions).count() >= rows.len() && !within(beside).all(is_figure)
        {
            self.0.remove(0);
        }
    }

    /// `None` if there are no phrases.
    pub fn row(&self, phrases: &[&Phrase], is_heading: bool) -> Option<Row> {
        let rect = phrases.iter().map(|phrase| phrase.rect).reduce(Rect::union)?;
        let mut cells = vec![Cell::default(); self.0.len()];
        for phrase in phrases {
            let under = self.under(phrase.rect);
            let home = if under.is_empty() { self.nearest(phrase.rect) } else { under.start };
            // Prose that spills over stays whole; headings and figures that merely touch go to their own columns.
            let parts = under.len() > 1 && (is_heading || is_figure(phrase));
            for word in &phrase.words {
                let cell = &mut cells[if parts { self.nearest(word.rect) } else { home }];
                if !cell.text.is_empty() {
                    cell.text.push(' ');
                }
                cell.text.push_str(&word.text);
                cell.rect = Some(cell.rect.map_or(word.rect, |rect| rect.union(word.rect)));
            }
        }
        Some(Row { rect, cells })
    }
}
