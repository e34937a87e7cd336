//! Cuts one row of a heading into its heads, which may touch.

use std::ops::Range;

use super::{HEADING, Head, Role, role};
use crate::domain::Rect;
use crate::extract::amounts::label::percent_in;
use crate::extract::text::{Cell, Row, Tag, Tags, text_of};

/// Headings further apart than this, in ems, are separate even within one phrase.
const WIDEST_SPACE: f32 = 0.42;

/// The headings in one row. A phrase is cut where headings touch, as the gaps or the first row of the `body` show.
pub fn pieces(row: &Row, body: Option<&Row>) -> Vec<Head> {
    let mut heads = Vec::new();
    for cell in &row.cells {
        let mut start = 0;
        let mut family_so_far = None;
        for caption in cell.captions(HEADING) {
            let (at, family) = (caption.tokens.start, family(caption.tags));
            let follows_rate = at > 0
                && cell.tokens[at - 1].text.ends_with('%')
                && cell.tokens[at - 1].number().is_none()
                && family == Some(Family::Money);
            let changes_family =
                family.is_some() && family_so_far.is_some() && family != family_so_far && family != Some(Family::Text);
            let is_joined = at > 0
                && (cell.tokens[at].text.starts_with(['(', '/'])
                    || cell.tokens[at - 1].text.ends_with(['/', '('])
                    || cell.tokens[at - 1].text.eq_ignore_ascii_case("per"));
            let starts_token = cell.captions(HEADING).all(|other| other.tokens.end <= at || other.tokens.start >= at);
            if at > start
                && starts_token
                && (body.is_some_and(|body| has_numbers_either_side(cell, start, at, body))
                    || !is_joined
                        && (stands_apart(cell, at) || follows_rate || changes_family && cell.share(HEADING) > 0.7))
            {
                heads.push(head(cell, start..at));
                (start, family_so_far) = (at, None);
            }
            family_so_far = family_so_far.or(family);
        }
        heads.push(head(cell, start..cell.tokens.len()));
    }
    heads
}

#[derive(PartialEq, Clone, Copy)]
enum Family {
    Text,
    Count,
    Money,
}

fn family(tags: Tags) -> Option<Family> {
    match role(tags) {
        Role::Quantity | Role::OrderedQuantity => Some(Family::Count),
        Role::Price | Role::Amount => Some(Family::Money).filter(|_| !tags.has(Tag::Description)),
        role => role.holds_text().then_some(Family::Text),
    }
}

fn has_numbers_either_side(cell: &Cell, start: usize, at: usize, body: &Row) -> bool {
    let numbers = || {
        body.cells
            .iter()
            .filter(|cell| cell.words() <= 1)
            .flat_map(|cell| &cell.tokens)
            .filter(|token| token.number().is_some())
    };
    let (left, right) = (cell.rect_of(start..at), cell.rect_of(at..cell.tokens.len()));
    let closes_left = |rect: Rect| rect.overlap_x(left) > 0.0 && rect.right < right.left + 0.3 * right.height();
    let is_aligned = numbers().any(|token| closes_left(token.rect) && token.rect.right > cell.tokens[at - 1].rect.left);
    is_aligned && numbers().any(|token| token.rect.overlap_x(right) > 0.0 && token.rect.left > left.right)
}

fn stands_apart(cell: &Cell, token: usize) -> bool {
    let (left, right) = (&cell.tokens[token - 1], &cell.tokens[token]);
    let gap = right.rect.left - left.rect.right;
    let letter = left.rect.width() / left.text.chars().count() as f32;
    let is_fixed_width_space = (gap - letter).abs() < 0.03 * left.size;
    gap > WIDEST_SPACE * left.size && !is_fixed_width_space
}

fn head(cell: &Cell, tokens: Range<usize>) -> Head {
    let within = || cell.captions(HEADING).filter(|caption| tokens.contains(&caption.tokens.start));
    let known: usize = within().map(|caption| caption.letters()).sum();
    let tags = within()
        .map(|caption| caption.tags)
        .reduce(Tags::and)
        .filter(|_| known * 4 >= cell.letters(tokens.clone()))
        .unwrap_or_default();
    let text = text_of(&cell.tokens[tokens.clone()]);
    Head { rate: percent_in(&cell.tokens[tokens.clone()]), rect: cell.rect_of(tokens), role: role(tags), tags, text }
}
