//! Finds a caption's value: after it in its cell, in the next cell, or under it.

use super::text::{Caption, Cell, FIELDS, PARTIES, Row, TITLES, Tag, Tags, Token};
use crate::domain::Rect;

/// Every kind of caption that a header value may follow. The longest wins, so "Due date" is never "Date".
pub const HEADER: Tags = FIELDS.and(TITLES).and(PARTIES).and(Tags::of(&[Tag::Contact, Tag::Payee]));

/// A caption and where it stands.
#[derive(Clone, Copy)]
pub struct Captioned<'a> {
    pub rows: &'a [Row],
    pub row: usize,
    pub cell: usize,
    pub caption: &'a Caption,
}

/// Tokens that may start with a caption's value.
#[derive(Clone, Copy)]
pub struct Beside<'a> {
    pub tokens: &'a [Token],
    pub cell: &'a Cell,
    pub row: usize,
    pub place: Place,
    /// 1 for a value that touches its caption, less with distance.
    pub closeness: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    SameCell,
    Right,
    Below,
}

/// Every header caption with one of `wanted`, in reading order.
pub fn captions(rows: &[Row], wanted: Tags) -> impl Iterator<Item = Captioned<'_>> {
    rows.iter().enumerate().flat_map(move |(row, of)| {
        of.cells.iter().enumerate().flat_map(move |(cell, at)| {
            let own = at.captions(HEADER.and(wanted)).filter(move |caption| caption.tags.meets(wanted));
            own.map(move |caption| Captioned { rows, row, cell, caption })
        })
    })
}

fn past_punctuation(tokens: &[Token]) -> &[Token] {
    &tokens[tokens.iter().take_while(|token| token.is_punctuation() && token.currency().is_none()).count()..]
}

/// Whether a cell is itself a caption rather than a value.
pub fn is_caption(cell: &Cell) -> bool {
    cell.opening(HEADER).is_some_and(|caption| {
        caption.tokens.end == cell.tokens.len() && cell.share(HEADER) > 0.9 && !cell.tokens[0].has_digit()
            || cell.tokens[caption.tokens.end - 1].text.ends_with(':')
    })
}

impl<'a> Captioned<'a> {
    pub fn own_cell(&self) -> &'a Cell {
        &self.rows[self.row].cells[self.cell]
    }

    pub fn page(&self) -> u32 {
        self.rows[self.row].page
    }

    pub fn rect(&self) -> Rect {
        self.own_cell().rect_of(self.caption.tokens.clone())
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.caption.tags.has(tag)
    }

    /// How many words stand before the caption in its cell, back to the last value or separator.
    pub fn words_before(&self) -> usize {
        self.own_cell().tokens[..self.caption.tokens.start]
            .iter()
            .rev()
            .take_while(|token| (token.is_word() || token.text == ":") && !token.has_digit())
            .count()
    }

    /// The tokens after the caption in its cell, past any bracketed remark or translation of the caption.
    pub fn rest(&self) -> &'a [Token] {
        let cell = self.own_cell();
        let mut end = self.caption.tokens.end;
        let is_translation = |other: &&Caption| {
            other.tokens.start >= end
                && other.tokens.start <= end + 1
                && (cell.tokens[end - 1].text.ends_with('/')
                    || cell.tokens[end].text.starts_with('/')
                    || cell.tokens[end].text.starts_with('(') && other.tags.meets(self.caption.tags))
        };
        end = cell.captions(HEADER).find(is_translation).map_or(end, |other| other.tokens.end);
        let rest = &cell.tokens[end..];
        let remark = rest
            .iter()
            .take(4)
            .position(|token| token.text.trim_end_matches(':').ends_with(')'))
            .filter(|last| rest[0].text.starts_with('(') && !rest[..=*last].iter().any(Token::has_digit));
        past_punctuation(&rest[remark.map_or(0, |last| last + 1)..])
    }

    /// The places where the value may be, likeliest first.
    pub fn values(&self) -> Vec<Beside<'a>> {
        let (cell, rest) = (self.own_cell(), self.rest());
        let mut values = Vec::new();
        // In "Invoice date of the original:" the caption is only the start of a longer one.
        let runs_on = !cell.tokens[self.caption.tokens.end - 1].text.ends_with(':')
            && rest.as_ptr() == cell.tokens[self.caption.tokens.end..].as_ptr()
            && rest.iter().take_while(|token| !token.has_digit()).any(|token| token.text.ends_with(':'));
        if !rest.is_empty() && !runs_on {
            values.push(Beside { tokens: rest, cell, row: self.row, place: Place::SameCell, closeness: 1.0 });
        }
        let is_row_of_captions = cell.share(HEADER) > 0.9 && !cell.tokens.iter().any(Token::has_digit);
        if rest.is_empty() {
            values.extend(self.right());
        }
        if rest.is_empty() || is_row_of_captions {
            values.extend(self.below());
        }
        values.sort_by(|a, b| b.closeness.total_cmp(&a.closeness));
        values
    }

    pub fn right(&self) -> Option<Beside<'a>> {
        let own = self.own_cell().rect;
        let near = self.row.saturating_sub(1)..self.rows.len().min(self.row + 2);
        let level = near
            .filter(|row| self.rows[*row].page == self.page())
            .flat_map(|row| self.rows[row].cells.iter().map(move |cell| (row, cell)));
        let (row, cell) = level
            .filter(|(row, cell)| {
                cell.rect.left > own.center_x()
                    && cell.rect.right > own.right
                    && (*row == self.row || cell.rect.overlap_y(own) > 0.35 * own.height().min(cell.rect.height()))
            })
            .filter(|(_, cell)| !past_punctuation(&cell.tokens).is_empty())
            .min_by(|a, b| a.1.rect.left.total_cmp(&b.1.rect.left))?;
        let distance = (cell.rect.left - own.right) / own.height().max(1.0);
        let closeness = 0.95 - (distance / 100.0).clamp(0.0, 0.3);
        (!is_caption(cell)).then_some(Beside {
            tokens: past_punctuation(&cell.tokens),
            cell,
            row,
            place: Place::Right,
            closeness,
        })
    }

    pub fn below(&self) -> Option<Beside<'a>> {
        let own = if self.own_cell().captions(HEADER).count() > 1 { self.rect() } else { self.own_cell().rect };
        let reach = own.bottom + 4.0 * own.height();
        let under = self
            .rows
            .iter()
            .enumerate()
            .skip(self.row + 1)
            .take_while(|(_, row)| row.page == self.page() && row.rect.top < reach);
        let (row, cell) = under
            .flat_map(|(row, of)| of.cells.iter().map(move |cell| (row, cell)))
            .find(|(_, cell)| cell.rect.overlap_x(own) > 0.0 && cell.rect.top > own.center_y())?;
        let first = cell
            .tokens
            .iter()
            .position(|token| token.rect.right > own.left)
            .filter(|_| cell.rect.left < own.left - own.height() && cell.words() == 0)
            .unwrap_or_default();
        let is_aligned = (cell.rect.left - own.left)
            .abs()
            .min((cell.rect.right - own.right).abs())
            .min((cell.rect.center_x() - own.center_x()).abs())
            < own.height();
        let gap = (cell.rect.top - own.bottom) / own.height().max(1.0);
        // Set tight under a caption that has no colon, a value outranks whatever stands in the next column.
        let is_stacked = is_aligned
            && gap < 0.6
            && cell.words() <= 1
            && !self.own_cell().text().ends_with(':')
            && !self.caption.tags.meets(TITLES);
        let closeness = if is_stacked {
            0.97
        } else if is_aligned {
            0.85
        } else {
            0.7
        } - 0.04 * gap.max(0.0).powi(2).min(8.0);
        let is_another_field =
            cell.opening(HEADER).is_some_and(|caption| caption.tags.meets(FIELDS) && caption.letters() > 3);
        (!is_caption(cell) && !is_another_field)
            .then_some(Beside {
                tokens: past_punctuation(&cell.tokens[first..]),
                cell,
                row,
                place: Place::Below,
                closeness,
            })
            .filter(|value| !value.tokens.is_empty())
    }
}

/// The cell that continues `cell` on a following row, as the next line of a wrapped value or an address does.
pub fn next_line(rows: &[Row], row: usize, rect: Rect, widest_gap: f32) -> Option<(usize, &Cell)> {
    let reach = rect.bottom + widest_gap * rect.height();
    let under = rows
        .iter()
        .enumerate()
        .skip(row + 1)
        .take_while(|(_, below)| below.page == rows[row].page && below.rect.top <= reach);
    under
        .flat_map(|(row, of)| of.cells.iter().map(move |cell| (row, cell)))
        .find(|(_, cell)| cell.rect.overlap_x(rect) > 0.0 && cell.rect.top > rect.center_y() && cell.rect.top <= reach)
}
