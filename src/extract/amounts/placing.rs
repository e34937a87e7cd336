//! The geometry of columns: which head each number of a row stands under.

use super::figure::MOST_NUMBERS;
use super::heading::{Head, Role};
use crate::domain::Rect;
use crate::extract::text::{Cell, Number, Row, Spot, Token};

/// Amounts of one column share an edge or a centre to within this many ems.
const ALIGNMENT: f32 = 1.6;
/// How far, in ems, a number may be from its head if no other head is in between.
const REACH: f32 = 12.0;
/// Placing one more number is worth more than any distance.
const WORTH: f32 = 200.0;
/// What standing right under a head adds.
const FULL_OVERLAP: f32 = 20.0;

pub fn aligned(a: Rect, b: Rect) -> bool {
    let near = |a_edge: f32, b_edge: f32| (a_edge - b_edge).abs() <= ALIGNMENT * a.height().min(b.height());
    near(a.right, b.right) || near(a.left, b.left) || near(a.center_x(), b.center_x())
}

fn words(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| token.is_word()).count()
}

/// Whether a number stands by itself, perhaps with a unit, rather than in a text.
pub fn is_free(cell: &Cell, token: usize) -> bool {
    words(&cell.tokens[..token]) == 0 && words(&cell.tokens[token..]) <= 2
}

/// The `100` of "4.20 / 100" and the `+5` of "25+5" belong to the number before them.
fn is_appendage(cell: &Cell, token: usize) -> bool {
    match &cell.tokens[..=token] {
        [.., price, per, _] if per.text == "/" || per.text.eq_ignore_ascii_case("per") => price.number().is_some(),
        [.., first, own] => first.number().is_some() && own.text.starts_with('+'),
        _ => false,
    }
}

/// Assigns the row's numbers to heads, one to each and in order, so that all lie as near their heads as they can.
pub fn place(rows: &[Row], row: usize, heads: &[Head]) -> Vec<(usize, Spot)> {
    let cell = |spot: Spot| &rows[row].cells[spot.cell];
    let numbers =
        rows[row].spots(row).filter(|(spot, token)| token.number().is_some() && !is_appendage(cell(*spot), spot.token));
    let numbers: Vec<Spot> = numbers.map(|(spot, _)| spot).take(MOST_NUMBERS).collect();

    // best[number * width + head]: the most that the numbers and heads from there on can be worth.
    let width = heads.len() + 1;
    let mut best = vec![0.0_f32; (numbers.len() + 1) * width];
    for (number, spot) in numbers.iter().enumerate().rev() {
        for head in (0..heads.len()).rev() {
            let here = number * width + head;
            let paired = nearness(cell(*spot), spot.token, heads, head)
                .map_or(0.0, |near| WORTH + near + best[here + width + 1]);
            best[here] = paired.max(best[here + 1]).max(best[here + width]);
        }
    }
    let (mut number, mut head, mut placed) = (0, 0, Vec::new());
    while number < numbers.len() && head < heads.len() {
        let here = number * width + head;
        if best[here] == best[here + 1] {
            head += 1;
        } else if best[here] == best[here + width] {
            number += 1;
        } else {
            placed.push((head, numbers[number]));
            (number, head) = (number + 1, head + 1);
        }
    }
    placed
}

/// How well a number sits under a head; `None` if it cannot belong there.
fn nearness(cell: &Cell, index: usize, heads: &[Head], head: usize) -> Option<f32> {
    let (token, own, free) = (&cell.tokens[index], &heads[head], is_free(cell, index));
    let fills_cell = free && cell.tokens.iter().filter(|token| token.number().is_some()).count() == 1;
    let rect = if fills_cell { cell.rect } else { token.rect };
    let overlap = own.rect.overlap_x(rect);
    if token.number().is_some_and(Number::is_percent) && matches!(own.role, Role::Amount | Role::Quantity) {
        return None;
    }
    if own.role == Role::Quantity && !free && token.number().is_some_and(|number| number.currency.is_some()) {
        return None;
    }
    let reluctance = if own.role == Role::Unit { FULL_OVERLAP } else { 0.0 };
    if overlap > 0.0 {
        let at_edge = index == 0 || words(&cell.tokens[index..]) <= 1;
        return (free || at_edge).then_some(FULL_OVERLAP * overlap / rect.width().max(1.0) - reluctance);
    }
    let is_nearest = head.checked_sub(1).is_none_or(|left| rect.right > heads[left].rect.right)
        && heads.get(head + 1).is_none_or(|right| rect.left < right.rect.left);
    let reach = if own.role.holds_text() { 1.0 } else { REACH } * token.size / if is_nearest { 1.0 } else { 4.0 };
    // Numbers are set to the right, so one that is under no heading likelier belongs to the one on its left.
    let is_to_the_right = rect.left > own.rect.left && !own.role.holds_text();
    (free && -overlap < reach).then_some(if is_to_the_right { overlap / 4.0 } else { overlap } - reluctance)
}
