//! The ways in which the page may be meant to add up: a total, a set of lines, a tax, and the amounts between them.

use std::ops::Range;

use rust_decimal::Decimal;

use super::Sheet;
use super::figure::Figure;
use super::label::Class;
use super::lines::Lines;
use super::placing::aligned;
use super::taxes;
use crate::extract::text::Tag;
use crate::validate::subset_sums;

/// What a contradiction costs a reading. All other costs are set against this.
pub const CONTRADICTION: f32 = 10.0;
/// Puts off plans whose figures do not seem to add up until those that do have been tried.
const UNFIT: f32 = 3.0;
const MOST_TAXES: usize = 20;
const MOST_ADDENDS: usize = 9;
/// Figures up to this many rows apart stand in one block.
const BLOCK_GAP: usize = 4;
const LARGEST_BLOCK: usize = 60;

/// Indexes are into the sheet's figures.
#[derive(Clone)]
pub struct Plan<'a> {
    pub total: usize,
    pub lines: &'a Lines<'a>,
    /// The figures that lead up to the total.
    pub window: Range<usize>,
    /// The figures that stand together with the total.
    pub block: Range<usize>,
    pub tax: Decimal,
    /// Each with what it adds to the total.
    pub addends: Vec<(usize, Decimal)>,
    /// The cost before anything is checked.
    pub cost: f32,
    /// The least that it can cost in the end.
    pub bound: f32,
}

/// The figures on neighbouring rows round the total.
fn block(sheet: &Sheet, total: usize, lines: &Lines) -> Range<usize> {
    let figures = &sheet.figures;
    let adjoin = |upper: usize| {
        let (upper, lower) = (figures[upper].spot.row, figures[upper + 1].spot.row);
        lower - upper <= BLOCK_GAP && sheet.rows[upper].page == sheet.rows[lower].page
    };
    let before = (0..total).rev().take(LARGEST_BLOCK).take_while(|index| adjoin(*index)).count();
    let later = (total + 1..figures.len()).take(LARGEST_BLOCK);
    let after = later.take_while(|index| adjoin(index - 1) && sheet.is_free(*index, lines)).count();
    total - before..total + after + 1
}

impl<'a> Plan<'a> {
    /// The plan with no tax and nothing between the lines and the total.
    fn bare(sheet: &Sheet, (total, total_cost): (usize, f32), lines: &'a Lines<'a>) -> Self {
        let block = block(sheet, total, lines);
        let total_row = sheet.figures[total].spot.row;
        let lines_lead_up = lines.last_row().filter(|last| *last < total_row);
        let start =
            lines_lead_up.map_or(block.start, |last| sheet.figures.partition_point(|figure| figure.spot.row <= last));
        let straddles = lines.first_row().is_some_and(|first| first <= total_row) && lines_lead_up.is_none();
        let cost = total_cost + lines.cost + if straddles { 2.0 } else { 0.0 };
        Self { total, lines, window: start..total, block, tax: Decimal::ZERO, addends: Vec::new(), cost, bound: cost }
    }

    /// The tax figures in the window, and on the whole page.
    pub fn tax_figures(&self, sheet: &Sheet) -> (Vec<usize>, Vec<usize>) {
        let is_tax = |index: &usize| sheet.figures[*index].class() == Class::Tax && sheet.is_free(*index, self.lines);
        let near_the_total = self.total.saturating_sub(200)..sheet.figures.len().min(self.total + 200);
        let counts = |index: &usize| !sheet.figures[*index].loose || self.block.contains(index);
        let all: Vec<usize> = near_the_total.filter(is_tax).filter(counts).collect();
        (all.iter().copied().filter(|index| self.window.contains(index)).collect(), all)
    }

    /// The last few figures before the total that can add to `start`, each with what it adds.
    fn possible_addends(&self, sheet: &Sheet, start: Decimal) -> Vec<(usize, Decimal)> {
        let (figures, total) = (&sheet.figures, &sheet.figures[self.total]);
        let first_row = self.lines.first_row().filter(|_| self.lines.last_row() < Some(total.spot.row));
        let reach =
            first_row.map_or(self.window.start, |first| figures.partition_point(|figure| figure.spot.row < first));
        let stands_in_line = |figure: &Figure| {
            figure.class() != Class::Unknown || figure.spot.row == total.spot.row || aligned(figure.rect, total.rect)
        };
        let near = (reach..self.total)
            .rev()
            .take(200)
            .filter(|index| sheet.is_free(*index, self.lines) && stands_in_line(&figures[*index]));
        let mut possible: Vec<_> =
            near.filter_map(|index| Some((index, addend(&figures[index], start)?))).take(MOST_ADDENDS).collect();
        possible.reverse();
        possible
    }
}

pub fn plans<'a>(sheet: &Sheet, total: (usize, f32), lines: &'a Lines<'a>) -> Vec<Plan<'a>> {
    let (figures, bare) = (&sheet.figures, Plan::bare(sheet, total, lines));
    let (total, has_lines) = (figures[bare.total].value, !lines.items.is_empty());
    let sums = || bare.window.clone().filter(|index| figures[*index].class().is_sum());
    let subtotal = sums().rfind(|index| has_lines && figures[*index].value == lines.sum);
    let first_sum = subtotal.or_else(|| sums().find(|index| !figures[*index].loose));
    let misses_subtotal = has_lines && subtotal.is_none();
    let start = if has_lines { lines.sum } else { first_sum.map_or(Decimal::ZERO, |index| figures[index].value) };

    let possible = bare.possible_addends(sheet, start);
    let from = |figure: usize| &possible[possible.partition_point(|(index, _)| *index < figure)..];
    let nearest = from(first_sum.filter(|_| !misses_subtotal).unwrap_or(bare.window.start));
    let is_captioned = |(index, _): &(usize, Decimal)| {
        let figure = &figures[*index];
        figure.class() != Class::Unknown
            && !figure.label.tags.has(Tag::Included)
            && (!figure.loose || figure.label.is_pure())
    };
    let captioned: Vec<(usize, Decimal)> = nearest.iter().copied().filter(is_captioned).collect();

    let (near, all) = bare.tax_figures(sheet);
    let mut plans = Vec::new();
    for (rank, tax) in taxes::sums(figures, &near, &all, &lines.items).into_iter().take(MOST_TAXES).enumerate() {
        let cost = bare.cost + 0.01 * rank as f32;
        let plan = |addends, delay: f32| Plan { tax, addends, cost, bound: cost + delay, ..bare.clone() };
        // Where the lines miss the subtotal, the sums from there on may still agree.
        if let Some(printed) = first_sum.filter(|_| misses_subtotal) {
            let addends = fit(figures, from(printed), total - figures[printed].value - tax);
            plans.extend(addends.map(|addends| plan(addends, UNFIT - 0.1)));
        }
        let gaps = [total - start - tax, total - start];
        let fitting = gaps.into_iter().flat_map(|gap| [nearest, &possible].map(|among| fit(figures, among, gap)));
        let mut fitting: Vec<_> = fitting.take(if tax.is_zero() { 2 } else { 4 }).flatten().collect();
        fitting.dedup();
        // The validator knows more ways to add up than these, and must also see a page that does not.
        let added: Decimal = captioned.iter().map(|(_, value)| value).sum();
        let is_near = gaps.into_iter().any(|gap| (gap - added).abs() <= Decimal::ONE);
        let as_captioned = ((rank == 0 || is_near) && !fitting.contains(&captioned))
            .then(|| plan(captioned.clone(), if is_near { 0.0 } else { UNFIT }));
        plans.extend(fitting.into_iter().map(|addends| plan(addends, 0.0)).chain(as_captioned));
    }
    plans
}

/// What a figure before the total adds to it, if it is of a kind that can.
fn addend(figure: &Figure, start: Decimal) -> Option<Decimal> {
    let lowers = if start.is_sign_negative() { figure.value.abs() } else { -figure.value.abs() };
    match figure.class() {
        _ if figure.value.is_zero() || figure.loose && figure.class() == Class::Unknown => None,
        Class::Discount if figure.label.tags.has(Tag::Charge) => Some(figure.value),
        Class::Discount | Class::Paid | Class::Withholding => Some(lowers),
        Class::Rounding if figure.label.tags.has(Tag::Discount) => Some(lowers),
        Class::Charge | Class::Unknown | Class::Rounding | Class::Previous => Some(figure.value),
        _ => None,
    }
}

/// The largest choice among `possible` that comes to `gap`. An amount whose caption gives no sign may take either.
pub fn fit(figures: &[Figure], possible: &[(usize, Decimal)], gap: Decimal) -> Option<Vec<(usize, Decimal)>> {
    let is_unsigned = |(index, value): (usize, Decimal)| {
        matches!(figures[index].class(), Class::Unknown | Class::Rounding) && value.is_sign_positive()
    };
    let flips = [None].into_iter().chain((0..possible.len()).filter(|at| is_unsigned(possible[*at])).map(Some));
    let sums = subset_sums(possible.iter().map(|(_, value)| *value));
    flips.into_iter().find_map(|flip| {
        let wanted = flip.map_or(gap, |at| gap + possible[at].1 * Decimal::TWO);
        let choices =
            (0..sums.len()).filter(|choice| sums[*choice] == wanted && flip.is_none_or(|at| choice >> at & 1 == 1));
        let choice = choices.max_by_key(|choice| choice.count_ones())?;
        let chosen = possible.iter().enumerate().filter(|(at, _)| choice >> at & 1 == 1);
        Some(chosen.map(|(at, (index, value))| (*index, if flip == Some(at) { -*value } else { *value })).collect())
    })
}
