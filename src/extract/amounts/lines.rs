//! The sets of candidate rows that may be the invoice's lines.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::Sheet;
use super::item::Item;
use super::label::Class;
use crate::extract::text::{Cell, Row, SUMS, Tag};

/// With more runs than this, only sets that start where a table does are tried.
const MOST_RUNS_TO_COMBINE: usize = 8;
const MOST_ROWS_BETWEEN: usize = 6;
const LARGEST_GROUP: usize = 200;

#[derive(Clone, Default)]
pub struct Lines<'a> {
    /// Indexes into the sheet's runs.
    pub runs: Vec<usize>,
    /// The runs' items, less any that only sum up or break down others.
    pub items: Vec<&'a Item>,
    pub sum: Decimal,
    /// How much less natural this set is than the plainest.
    pub cost: f32,
}

impl Lines<'_> {
    pub fn first_row(&self) -> Option<usize> {
        self.items.first().map(|item| item.row)
    }

    pub fn last_row(&self) -> Option<usize> {
        self.items.last().map(|item| item.row)
    }
}

pub fn candidates<'a>(sheet: &'a Sheet) -> Vec<Lines<'a>> {
    let all: Vec<usize> = (0..sheet.runs.len()).collect();
    let headed: Vec<usize> = all.iter().copied().filter(|run| sheet.is_headed(*run)).collect();
    let printed: HashSet<Decimal> = sheet
        .figures
        .iter()
        .filter(|figure| figure.class().is_sum() || figure.label.says_total())
        .map(|figure| figure.value)
        .collect();
    let sums: Vec<Decimal> = sheet.runs.iter().map(|run| run.iter().map(|item| item.amount).sum()).collect();

    let mut sets: Vec<&[usize]> = Vec::new();
    for runs in [&headed, &all] {
        let few = runs.len() <= MOST_RUNS_TO_COMBINE;
        let starts_table = |index: &usize| *index == 0 || !sheet.same_heading(runs[index - 1], runs[*index]);
        for start in (0..runs.len()).filter(|index| few || starts_table(index)).take(MOST_RUNS_TO_COMBINE) {
            let mut sum = Decimal::ZERO;
            let ends = (start + 1..=runs.len()).rev().collect::<Vec<_>>();
            let fitting: Vec<usize> = ends
                .into_iter()
                .rev()
                .filter(|end| {
                    sum += sums[runs[end - 1]];
                    few || *end == runs.len() || printed.contains(&sum) || starts_table(end)
                })
                .collect();
            let kept = fitting.iter().enumerate().filter(|(index, _)| *index < 4 || index + 4 >= fitting.len());
            sets.extend(kept.map(|(_, end)| &runs[start..*end]));
        }
    }
    let mut seen = HashSet::new();
    // Stray amounts far below a table do not continue it.
    let strays = |pair: &[usize]| {
        let (last, next) = (&sheet.runs[pair[0]], &sheet.runs[pair[1]]);
        sheet.is_headed(pair[0])
            && !sheet.is_headed(pair[1])
            && next.iter().all(|item| item.line.unit_price.is_none())
            && next[0].row > last[last.len() - 1].row + MOST_ROWS_BETWEEN
    };
    sets.retain(|set| seen.insert(*set) && !set.windows(2).any(strays));

    let mut candidates = Vec::new();
    for set in sets {
        let items: Vec<&Item> = set.iter().flat_map(|run| &sheet.runs[*run]).collect();
        let unheaded = set.iter().filter(|run| !sheet.is_headed(**run)).count();
        let is_priced = |run: &usize| sheet.runs[*run].iter().any(|item| item.line.unit_price.is_some());
        let odd_ones = set
            .iter()
            .filter(|run| {
                is_priced(&set[0]) && !is_priced(run) && (!sheet.is_headed(**run) || sheet.same_heading(set[0], **run))
            })
            .count();
        let cost = 0.3 * unheaded.min(4) as f32
            + 0.5 * odd_ones.min(2) as f32
            + 0.1 / items.iter().filter(|item| !item.amount.is_zero()).count().max(1) as f32
            - 0.0001 * set[0].min(20) as f32;
        let lines = |items: Vec<&'a Item>, extra: f32| Lines {
            runs: set.to_vec(),
            sum: items.iter().map(|item| item.amount).sum(),
            items,
            cost: cost + extra,
        };
        let groups = groups(sheet, &items);
        if !groups.is_empty() && items.iter().all(|item| item.holds) {
            let without = |dropped: HashSet<usize>| {
                items.iter().enumerate().filter(|(index, _)| !dropped.contains(index)).map(|(_, item)| *item).collect()
            };
            let mere_breakdown = groups.iter().all(|(_, members)| {
                members.iter().all(|member| items[*member].line.quantity.is_none()) && members.len() == 1
            });
            candidates.push(lines(without(groups.iter().map(|(sum, _)| *sum).collect()), 0.2));
            candidates.push(lines(
                without(groups.iter().flat_map(|(_, members)| members.clone()).collect()),
                if mere_breakdown { 0.1 } else { 0.3 },
            ));
        }
        if items.iter().any(|item| is_included(sheet.rows, item)) {
            candidates.push(lines(items.iter().copied().filter(|item| !is_included(sheet.rows, item)).collect(), 0.1));
        }
        candidates.push(lines(items, 0.0));
    }
    candidates
}

/// Whether the row says that it is part of the item above, as "incl. recycling fee" does.
fn is_included(rows: &[Row], item: &Item) -> bool {
    text_cell(rows, item).and_then(|cell| cell.opening(SUMS)).is_some_and(|caption| caption.tags.has(Tag::Included))
}

fn text_cell<'a>(rows: &'a [Row], item: &Item) -> Option<&'a Cell> {
    rows[item.row].cells.iter().find(|cell| cell.words() > 0)
}

/// Rows that are the sum of their neighbours, each with those neighbours. Equal sums happen by chance too, so the row
/// must also be set differently from them.
fn groups(sheet: &Sheet, items: &[&Item]) -> Vec<(usize, Vec<usize>)> {
    let rows = sheet.rows;
    let is_bold = |item: &Item| rows[item.row].tokens().last().is_some_and(|token| token.bold);
    let outranks = |sum: &Item, member: &Item| {
        let (own, other) = (text_cell(rows, sum), text_cell(rows, member));
        let indented =
            own.zip(other).is_some_and(|(own, other)| other.rect.left - own.rect.left > 0.4 * own.rect.height());
        let says_so =
            |item: &Item| [Tag::Subtotal, Tag::Total, Tag::Net].into_iter().any(|tag| rows[item.row].mentions(tag));
        indented
            || is_bold(sum) && !is_bold(member)
            || says_so(sum) && !says_so(member)
            || sum.line.unit_price.is_none() && member.line.unit_price.is_some()
    };
    let tax_between = |first: usize, last: usize| -> Decimal {
        let from = sheet.figures.partition_point(|figure| figure.spot.row <= items[first].row);
        let next = items.get(last + 1).map_or(items[last].notes.end, |item| item.row);
        sheet.figures[from..]
            .iter()
            .take_while(|figure| figure.spot.row < next)
            .filter(|figure| figure.class() == Class::Tax)
            .map(|figure| figure.value)
            .sum()
    };
    let mut groups = Vec::new();
    for (index, sum) in items.iter().enumerate() {
        let below: Vec<usize> =
            (index + 1..items.len()).take(LARGEST_GROUP).take_while(|member| outranks(sum, items[*member])).collect();
        let above: Vec<usize> =
            (0..index).rev().take(LARGEST_GROUP).take_while(|member| outranks(sum, items[*member])).collect();
        let total = |members: &[usize]| members.iter().map(|member| items[*member].amount).sum::<Decimal>();
        if below
            .last()
            .is_some_and(|last| [Decimal::ZERO, tax_between(index, *last)].contains(&(sum.amount - total(&below))))
        {
            groups.push((index, below));
        } else if !above.is_empty() && total(&above) == sum.amount {
            groups.push((index, above));
        }
    }
    groups
}
