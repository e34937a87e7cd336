//! Captions that stand above their amounts.

use std::ops::Range;

use super::group::Group;
use super::{Context, LONGEST_CAPTION};
use crate::domain::Rect;
use crate::extract::amounts::label::{Class, Label, percent_in};
use crate::extract::text::{Cell, Row, SUMS, Spot, Tag};

/// How far, in ems, a number may stand from the end of a heading that is set at the left of its box.
const WIDEST_BOX: f32 = 14.0;

/// The caption of a lone amount that has none of its own.
pub fn inherited(context: Context, group: &Group, spot: Spot) -> Option<Label> {
    let Context { rows, row, .. } = context;
    let rect = spot.token(rows).rect;
    let is_clear = |label: &Label| label.class != Class::Unknown && label.opens;
    let Some((first, _)) = group.texts.first() else {
        return wrapped_round(rows, row, rect)
            .filter(is_clear)
            .or_else(|| heading(rows, row, rect, 3).filter(is_clear));
    };
    let is_dated = rows[row].tokens().any(|token| token.date().is_some());
    let in_list_of_payments =
        |label: &Label| is_dated && label.class == Class::Paid && label.is_pure() && label.words == 1;
    // The text at the left may be another panel's, with the amount's own caption right over it.
    let is_plain_sum = |label: &Label| label.class.is_sum() && label.purity > 0.9 && label.words > 1;
    let is_item_heading =
        |label: &Label| context.lists_items && context.heads.iter().any(|head| head.text.contains(&label.text));
    let over = || {
        heading(rows, row, rect, 1)
            .filter(|label| rows[row].cells[spot.cell].words() == 0 && is_plain_sum(label) && !is_item_heading(label))
    };
    heading(rows, row, first.rect, 4).filter(in_list_of_payments).or_else(over)
}

/// Whether the numbers stand in boxes headed as totals. Text to their left is then small print, and no caption.
pub fn has_totals_over(context: Context, group: &Group) -> bool {
    let Context { rows, row, lists_items, .. } = context;
    let headings = group.numbers.iter().filter_map(|(spot, _)| heading(rows, row, spot.token(rows).rect, 3));
    !lists_items
        && group.numbers.len() > 1
        && headings.filter(|label| label.is_pure() && label.says_total()).count() > 1
}

/// A caption of two lines with the amount centred beside them.
fn wrapped_round(rows: &[Row], row: usize, rect: Rect) -> Option<Label> {
    let neighbours = [row.checked_sub(1), Some(row + 1)].into_iter().flatten().filter_map(|near| rows.get(near));
    let level = neighbours.filter(|near| near.page == rows[row].page && near.rect.overlap_y(rect) > 0.0);
    let cells = level.filter_map(|near| near.cells.iter().rfind(|cell| cell.rect.left < rect.right));
    let mut captions = cells
        .filter(|cell| cell.rect.right < rect.left && !cell.has_amount())
        .map(|cell| Label::of(&[(cell, 0..cell.tokens.len())]));
    captions.find(|label| label.class != Class::Unknown)
}

/// The heading over `rect`, looking past other numbers through at most `reach` rows.
pub fn heading(rows: &[Row], row: usize, rect: Rect, reach: usize) -> Option<Label> {
    let mut parts: Vec<(&Cell, Range<usize>)> = Vec::new();
    let mut lowest = rect;
    let same_page =
        rows[row.saturating_sub(reach + 2)..row].iter().rev().take_while(|above| above.page == rows[row].page);
    for above in same_page {
        let gap = (lowest.top - above.rect.bottom) / rect.height().max(1.0);
        if gap > if parts.is_empty() { reach.max(3) as f32 } else { 0.7 } {
            break;
        }
        let Some(cell) = cell_over(above, if parts.is_empty() { rect } else { lowest }, parts.is_empty()) else {
            continue;
        };
        if is_text(cell) {
            // A caption with its own amount beside it is not the first line of this one.
            let has_own_amount = above
                .cells
                .iter()
                .find(|next| next.rect.left > cell.rect.left)
                .is_some_and(|next| next.words() == 0 && next.has_amount());
            if has_own_amount && !parts.is_empty() {
                break;
            }
            parts.insert(0, (cell, within(cell, rect)));
        } else if !parts.is_empty() || reach <= 3 {
            break;
        }
        lowest = cell.rect;
    }
    Some(Label::of(&parts)).filter(|label| (1..=LONGEST_CAPTION).contains(&label.words) || label.tags.has(Tag::Percent))
}

/// The cell of `above` that overlaps `rect` most. In a row of headings, one that ends short of it will do.
fn cell_over(above: &Row, rect: Rect, may_miss: bool) -> Option<&Cell> {
    let overlap = |cell: &&Cell| cell.rect.overlap_x(rect);
    let overlapping =
        above.cells.iter().filter(|cell| overlap(cell) > 0.0).max_by(|a, b| overlap(a).total_cmp(&overlap(b)));
    let is_heading_row = || {
        above.cells.iter().filter(|cell| is_text(cell) && cell.share(SUMS) > 0.5).count() >= 2
            && above.cells.iter().all(is_text)
    };
    let to_the_left = || {
        above
            .cells
            .iter()
            .rfind(|cell| cell.rect.left < rect.left)
            .filter(|cell| -overlap(cell) < WIDEST_BOX * rect.height())
    };
    let near = || above.cells.iter().find(|cell| -overlap(cell) < 2.0 * rect.height());
    overlapping.or_else(|| {
        may_miss.then(|| {
            if is_heading_row() { to_the_left().or_else(near) } else { near().filter(|_| above.cells.len() > 2) }
        })?
    })
}

fn is_text(cell: &Cell) -> bool {
    let names_its_base = cell.mentions(Tag::ChargedOn) && cell.mentions(Tag::Tax) && percent_in(&cell.tokens).is_some();
    let has_number = cell.tokens.iter().any(|token| token.number().is_some_and(|number| !number.is_percent()));
    cell.letters(0..cell.tokens.len()) > 0 && (names_its_base || !has_number)
}

/// Of headings that touch each other, the tokens over `rect`.
fn within(cell: &Cell, rect: Rect) -> Range<usize> {
    let is_wide = cell.rect.width() > 2.5 * rect.width().max(4.0 * rect.height());
    let overlap = |tokens: &Range<usize>| cell.rect_of(tokens.clone()).overlap_x(rect);
    let over = cell.captions(SUMS).max_by(|a, b| overlap(&a.tokens).total_cmp(&overlap(&b.tokens)));
    over.filter(|_| is_wide && cell.share(SUMS) > 0.7).map_or(0..cell.tokens.len(), |caption| caption.tokens.clone())
}
