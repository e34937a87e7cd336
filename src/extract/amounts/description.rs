//! The text of a line item: its description, wrapped above or below its figures, its code and its unit.

use std::ops::Range;

use super::Sheet;
use super::heading::{Head, Role};
use super::item::Item;
use super::table::{Table, TableKind};
use crate::extract::beside;
use crate::extract::text::{Cell, Found, Row, SUMS, Spot, Tag, Token, text_of};

/// Text further than this under the row above, in line heights, belongs to something else.
const WIDEST_GAP: f32 = 1.1;
const MOST_ROWS: usize = 8;

#[derive(Default)]
pub struct Texts {
    pub description: Option<Found<String>>,
    pub code: Option<Found<String>>,
    pub unit: Option<Found<String>>,
}

pub fn of(sheet: &Sheet, items: &[&Item]) -> Vec<Texts> {
    let (rows, tables) = (sheet.rows, &sheet.tables);
    let mut starts = Vec::with_capacity(items.len());
    let is_boxed = items.len() > 1
        && items.windows(2).all(|pair| rows[pair[0].row + 1..=pair[1].row].iter().any(|row| row.ruled_above));
    for (index, item) in items.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| items[index].row + 1);
        let table = &tables[item.table];
        let floor = if table.is_headed() {
            previous.unwrap_or_default().max(table.body)
        } else {
            previous.unwrap_or(item.row.saturating_sub(1))
        };
        let is_sum = |row: usize| {
            row < item.row && rows[row].cells[0].share(SUMS) > 0.9 && rows[row].cells[1..].iter().any(Cell::has_amount)
        };
        let mut above = (floor..=item.row).rev().take(MOST_ROWS).take_while(|row| !is_sum(*row));
        let top_of_box = above.find(|row| rows[*row].ruled_above);
        if let Some(top) = top_of_box.filter(|_| is_boxed && table.is_headed()) {
            starts.push(top);
            continue;
        }
        // The only charge under a group's heading is best described by that.
        if item.row > floor
            && sheet.run_of_row.contains_key(&(item.row - 1))
            && rows[item.row].cells[0].share(SUMS) > 0.9
        {
            starts.push(item.row - 1);
            continue;
        }
        starts.push(first_row(
            rows,
            table,
            item,
            floor.min(item.row),
            previous.is_none_or(|previous| previous < table.body) && table.is_headed(),
        ));
    }
    let texts = items.iter().enumerate().map(|(index, item)| {
        if tables[item.table].kind == TableKind::Form {
            return of_form(rows, item, tables[item.table].body);
        }
        let column = item
            .spots
            .iter()
            .map(|(_, spot)| spot.token(rows).rect)
            .max_by(|a, b| a.right.total_cmp(&b.right))
            .unwrap_or_default();
        let has_amount = |row: usize| {
            rows[row].tokens().any(|token| {
                token.number().is_some_and(|number| number.is_money()) && token.rect.overlap_x(column) > 0.0
            })
        };
        let limit = starts.get(index + 1).copied().unwrap_or(usize::MAX).min(item.notes.end).min(item.row + MOST_ROWS);
        let end = (item.row + 1..limit)
            .find(|row| {
                rows[row - 1].gap_to(&rows[*row]) > WIDEST_GAP || has_amount(*row) || is_boxed && rows[*row].ruled_above
            })
            .unwrap_or(limit)
            .max(item.row + 1);
        read(rows, &tables[item.table].heads, item, starts[index]..end)
    });
    texts.collect()
}

/// Figures may be centred on their text or set at its foot, so text above the row may be the item's.
fn first_row(rows: &[Row], table: &Table, item: &Item, floor: usize, is_first: bool) -> usize {
    let gap_above = |row: usize| rows[row - 1].gap_to(&rows[row]);
    let has_own_text = read(rows, &table.heads, item, item.row..item.row + 1).description.is_some();
    let lowest = floor.max(item.row.saturating_sub(MOST_ROWS / 2)).max(1);
    let candidates = (lowest..=item.row).rev().take_while(|row| *row == item.row || gap_above(row + 1) <= WIDEST_GAP);
    let widest =
        candidates.clone().fold(item.row, |best, row| if gap_above(row) > gap_above(best) + 0.15 { row } else { best });
    match (has_own_text, is_first) {
        (true, _) if !table.is_headed() && floor + 1 == item.row => item.row,
        (true, true) if gap_above(item.row.max(1)) > 0.3 => item.row,
        (false, _) if widest == item.row => candidates.take(2).last().unwrap_or(item.row),
        _ => widest,
    }
}

fn read(rows: &[Row], heads: &[Head], item: &Item, span: Range<usize>) -> Texts {
    let figures_start = item.spots.iter().map(|(_, spot)| spot.token(rows).rect.left).fold(f32::MAX, f32::min);
    let has_description = heads.iter().any(|head| head.role == Role::Description);
    let quantity = item.spot_of("quantity");
    let (mut description, mut code, mut unit) = (Vec::new(), None, Vec::new());
    for row in span {
        for (cell_index, cell) in rows[row].cells.iter().enumerate() {
            let is_figure =
                |token: usize| item.spots.iter().any(|(_, spot)| *spot == Spot { row, cell: cell_index, token });
            let in_text = cell.words() > 2 && !is_figure(0) || cell.words() > 0 && cell.tokens[0].is_word();
            let kept = (0..cell.tokens.len())
                .filter(|token| !is_figure(*token) || in_text && cell.tokens[*token..].iter().any(Token::is_word));
            let tokens: Vec<Token> = kept.map(|token| cell.tokens[token].clone()).collect();
            let follows_quantity =
                quantity.is_some_and(|spot| spot.row == row && spot.cell == cell_index && spot.token == 0);
            match role_of(cell, heads) {
                _ if tokens.is_empty() => {}
                _ if follows_quantity
                    && tokens.len() == 1
                    && tokens[0].text.len() <= 8
                    && tokens[0].is_word()
                    && role_of(cell, heads) != Some(Role::Description) =>
                {
                    unit = tokens
                }
                Some(Role::Description) if !(cell.words() == 0 && cell_index == 0 && rows[row].cells.len() > 2) => {
                    description.extend(tokens)
                }
                Some(Role::Unit) if row == item.row && cell.words() == 1 => unit = tokens,
                Some(Role::Code) if has_description && cell.words() <= 2 => code = code.or(Some(tokens)),
                role if cell.words() > 0
                    && (!has_description
                        && cell.rect.left < figures_start.max(heads[heads.len() - 1].rect.left - 1.0)
                        && role != Some(Role::Tax)
                        || spills_over(cell, heads)) =>
                {
                    description.extend(tokens);
                }
                _ => {}
            }
        }
    }
    let found = |tokens: Vec<Token>| {
        let text = text_of(&tokens).trim_matches([':', ' ', '•', '·', '-', '–']).to_owned();
        (!text.is_empty()).then(|| Found::new(text, rows[item.row].page, &tokens))
    };
    if quantity.is_some() && description.first().is_some_and(|first| ["x", "×"].contains(&first.text.as_str())) {
        description.remove(0);
    }
    let code = code.unwrap_or_default();
    if description.is_empty() {
        description = code.clone();
    }
    Texts { description: found(description), code: found(code), unit: found(unit) }
}

/// The column in which a cell starts. Text is set from the left, so it belongs to the head that it overlaps first.
fn role_of(cell: &Cell, heads: &[Head]) -> Option<Role> {
    let overlapping = heads.iter().filter(|head| head.rect.overlap_x(cell.rect) > 0.0);
    let description = overlapping.clone().find(|head| head.role == Role::Description);
    let nearest = || {
        let distance = |head: &&Head| {
            -head.rect.overlap_x(cell.rect)
                / if head.role == Role::Description && cell.words() > 0 { 20.0 } else { 1.0 }
        };
        heads.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    description.or(overlapping.into_iter().next()).or_else(nearest).map(|head| head.role)
}

/// Text that starts under a position or an unknown heading and is long enough to be the description.
fn spills_over(cell: &Cell, heads: &[Head]) -> bool {
    cell.words() >= 2
        && matches!(
            role_of(cell, heads),
            Some(Role::Position | Role::Code | Role::Date | Role::Quantity | Role::Unknown)
        )
        && heads.iter().any(|head| head.role == Role::Description && head.rect.right > cell.rect.left)
}

/// In a form, the description has a caption of its own near the figures.
fn of_form(rows: &[Row], item: &Item, first_row: usize) -> Texts {
    let beside = first_row..item.row;
    let near =
        [beside, item.row..rows.len().min(item.row + 2 * MOST_ROWS), item.row.saturating_sub(MOST_ROWS)..item.row];
    let captions = near.into_iter().flat_map(|span| beside::captions(&rows[span], Tag::Description.into()));
    let value = captions
        .filter(|captioned| captioned.own_cell().share(Tag::Description.into()) > 0.9)
        .find_map(|captioned| captioned.right());
    Texts {
        description: value.map(|value| Found::new(text_of(value.tokens), rows[item.row].page, value.tokens)),
        ..Texts::default()
    }
}
