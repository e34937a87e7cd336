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
const MOST_TOTALS: usize = 8;
const MOST_TAXES: usize = 20;
const MOST_ADDENDS: usize = 9;
/// Figures up to this many rows apart stand in one block.
const BLOCK_GAP: usize = 4;

/// Indexes are into the sheet's figures.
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

impl Plan<'_> {
    /// The tax figures in the window, and on the whole page.
    pub fn tax_figures(&self, sheet: &Sheet) -> (Vec<usize>, Vec<usize>) {
        let is_tax = |index: &usize| sheet.figures[*index].class() == Class::Tax && sheet.is_free(*index, self.lines);
        let near_the_total = self.total.saturating_sub(200)..sheet.figures.len().min(self.total + 200);
        let counts = |index: &usize| !sheet.figures[*index].loose || self.block.contains(index);
        let all: Vec<usize> = near_the_total.filter(is_tax).filter(counts).collect();
        (all.iter().copied().filter(|index| self.window.contains(index)).collect(), all)
    }
}

/// The figures that may be the total, with what it costs to take each, cheapest first.
pub fn totals(sheet: &Sheet) -> Vec<(usize, f32)> {
    let has_decimals = sheet.figures.iter().any(|figure| figure.class().is_sum() && !figure.loose);
    let cost = |figure: &Figure| {
        let class = match figure.class() {
            Class::GrandTotal => 0.0,
            Class::Total => 0.1,
            Class::Due => 0.4,
            Class::Net | Class::Subtotal => 3.0,
            Class::Charge if figure.label.says_total() => 3.0,
            Class::Paid if figure.label.says_total() || figure.label.words > 1 && figure.label.is_pure() => 3.5,
            Class::Unknown if figure.label.words == 0 && sheet.closes_sums(figure) => 0.5,
            _ => return None,
        };
        let later = sheet.figures[sheet.figures.partition_point(|other| other.spot <= figure.spot)..].iter().take(8);
        let is_outranked = class >= 3.0
            && later.into_iter().any(|other| {
                matches!(other.class(), Class::Total | Class::GrandTotal)
                    && other.label.is_pure()
                    && !other.loose
                    && !other.in_column
            });
        let doubts = [
            (is_outranked, CONTRADICTION),
            (figure.loose && has_decimals, 2.0),
            (!figure.label.is_pure(), 0.5),
            (!figure.label.opens, 1.0),
            (figure.value.is_zero(), 3.0),
            (figure.in_column, 0.2),
        ];
        Some(class + doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum::<f32>())
    };
    let free = sheet.figures.iter().enumerate().filter(|(_, figure)| !sheet.is_priced_row(figure.spot.row));
    let mut totals: Vec<(usize, f32)> = free.filter_map(|(index, figure)| Some((index, cost(figure)?))).collect();
    totals
        .sort_by(|a, b| a.1.total_cmp(&b.1).then(sheet.figures[b.0].value.abs().cmp(&sheet.figures[a.0].value.abs())));
    // Among many page or section totals, keep the best of each class.
    let mut kept: Vec<(usize, f32)> = Vec::new();
    for (index, cost) in totals {
        let same_class = kept.iter().filter(|(other, _)| sheet.figures[*other].class() == sheet.figures[index].class());
        if same_class.count() < 3 && kept.len() < MOST_TOTALS {
            kept.push((index, cost));
        }
    }
    kept
}

pub fn plans<'a>(sheet: &Sheet, (total, total_cost): (usize, f32), lines: &'a Lines<'a>) -> Vec<Plan<'a>> {
    let figures = &sheet.figures;
    let adjoin = |upper: usize| {
        let (upper, lower) = (figures[upper].spot.row, figures[upper + 1].spot.row);
        lower - upper <= BLOCK_GAP && sheet.rows[upper].page == sheet.rows[lower].page
    };
    let block = (0..total).rev().take(60).take_while(|index| adjoin(*index)).last().unwrap_or(total)
        ..(total + 1..figures.len())
            .take(60)
            .take_while(|index| adjoin(index - 1) && sheet.is_free(*index, lines))
            .last()
            .unwrap_or(total)
            + 1;
    let total_row = figures[total].spot.row;
    let lines_lead_up = lines.last_row().filter(|last| *last < total_row);
    let window =
        lines_lead_up.map_or(block.start, |last| figures.partition_point(|figure| figure.spot.row <= last))..total;
    let straddles = lines.first_row().is_some_and(|first| first <= total_row) && lines_lead_up.is_none();
    let cost = total_cost + lines.cost + if straddles { 2.0 } else { 0.0 };
    let blank = || Plan {
        total,
        lines,
        window: window.clone(),
        block: block.clone(),
        tax: Decimal::ZERO,
        addends: Vec::new(),
        cost,
        bound: cost,
    };

    let subtotal = window.clone().rfind(|index| {
        figures[*index].class().is_sum() && figures[*index].value == lines.sum && !lines.items.is_empty()
    });
    let first_sum =
        subtotal.or(window.clone().find(|index| figures[*index].class().is_sum() && !figures[*index].loose));
    let start =
        if lines.items.is_empty() { first_sum.map_or(Decimal::ZERO, |index| figures[index].value) } else { lines.sum };
    let reach = lines
        .first_row()
        .filter(|_| lines_lead_up.is_some())
        .map_or(window.start, |first| figures.partition_point(|figure| figure.spot.row < first));
    let stands_in_line = |figure: &Figure| {
        figure.class() != Class::Unknown || figure.spot.row == total_row || aligned(figure.rect, figures[total].rect)
    };
    let signed = |index: usize| {
        addend(&figures[index], start)
            .filter(|_| sheet.is_free(index, lines) && stands_in_line(&figures[index]))
            .map(|value| (index, value))
    };
    let mut possible: Vec<(usize, Decimal)> =
        (reach..total).rev().take(200).filter_map(signed).take(MOST_ADDENDS).collect();
    possible.reverse();
    let after_subtotal = first_sum.filter(|_| subtotal.is_some() || lines.items.is_empty()).unwrap_or(window.start);
    let is_natural = |(index, _): &(usize, Decimal)| {
        let figure = &figures[*index];
        *index >= after_subtotal
            && figure.class() != Class::Unknown
            && !figure.label.tags.has(Tag::Included)
            && (!figure.loose || figure.label.is_pure())
    };
    let natural: Vec<(usize, Decimal)> = possible.iter().copied().filter(is_natural).collect();

    let nearest = &possible[possible.partition_point(|(index, _)| *index < after_subtotal)..];

    let (near, all) = blank().tax_figures(sheet);
    let target = figures[total].value - start;
    let mut plans = Vec::new();
    for (rank, tax) in taxes::sums(figures, &near, &all, &lines.items).into_iter().take(MOST_TAXES).enumerate() {
        let cost = cost + 0.01 * rank as f32;
        let fitting = [target - tax, target].into_iter().take(if tax.is_zero() { 1 } else { 2 }).flat_map(|gap| {
            let mut choices: Vec<_> =
                [nearest, &possible].into_iter().filter_map(|among| fit(figures, among, gap)).collect();
            choices.dedup();
            choices
        });
        // Where the lines miss the subtotal, the sums from there on may still agree.
        if let Some(printed) = first_sum.filter(|_| subtotal.is_none() && !lines.items.is_empty()) {
            let later = &possible[possible.partition_point(|(index, _)| *index < printed)..];
            let addends = fit(figures, later, figures[total].value - figures[printed].value - tax);
            plans.extend(addends.map(|addends| Plan { tax, addends, cost, bound: cost + UNFIT - 0.1, ..blank() }));
        }
        let count = plans.len();
        plans.extend(fitting.map(|addends| Plan { tax, addends, cost, bound: cost, ..blank() }));
        // The validator knows more ways to add up than these, and must also see a page that does not.
        let miss = target - natural.iter().map(|(_, value)| value).sum::<Decimal>();
        let is_near = [miss - tax, miss].into_iter().any(|miss| miss.abs() <= Decimal::ONE);
        if (rank == 0 || is_near) && plans[count..].iter().all(|plan| plan.addends != natural) {
            plans.push(Plan {
                tax,
                addends: natural.clone(),
                cost,
                bound: cost + if is_near { 0.0 } else { UNFIT },
                ..blank()
            });
        }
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
