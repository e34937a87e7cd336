//! Accounts for every amount that a reading leaves out. This is what stops arithmetic from repairing a page: a figure
//! may be left out only if it repeats or sums up what the reading holds.

mod explain;
mod figures;
mod known;
mod rows;

use known::Known;
use rust_decimal::Decimal;

use super::Sheet;
use super::build::Built;
use super::figure::Figure;
use super::plan::Plan;
use crate::domain::Finding;

/// What an amount costs that may or may not belong to the sums.
const DOUBT: f32 = 4.0;
const MOST_DOUBTS: usize = 60;
const MOST_FINDINGS: usize = 5;

pub fn running(start: Decimal, values: impl IntoIterator<Item = Decimal>) -> impl Iterator<Item = Decimal> {
    values.into_iter().scan(start, |sum, value| {
        *sum += value;
        Some(*sum)
    })
}

struct Auditor<'a> {
    sheet: &'a Sheet<'a>,
    plan: &'a Plan<'a>,
    built: &'a Built,
    known: Known,
    total: Decimal,
}

/// What the left-out amounts cost the reading, and a finding for each that nothing explains.
pub fn audit(sheet: &Sheet, plan: &Plan, built: &Built) -> (f32, Vec<Finding>) {
    let total = built.invoice.total.unwrap_or_default();
    let auditor = Auditor { sheet, plan, built, known: Known::of(&built.invoice, plan), total };
    let mut doubts = auditor.left_out_runs();
    let left_out =
        (0..sheet.figures.len()).filter(|index| !built.used.contains(index) && sheet.is_free(*index, plan.lines));
    doubts.extend(left_out.filter_map(|index| auditor.doubt(index)).take(MOST_DOUBTS));
    doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
    doubts.truncate(MOST_FINDINGS);
    // Many small doubts, as from pages of usage details, must not outweigh a contradiction in the sums themselves.
    let (small, large): (Vec<f32>, Vec<f32>) = doubts.iter().map(|(cost, _)| *cost).partition(|cost| *cost <= DOUBT);
    let small = small.iter().enumerate().map(|(index, cost)| if index == 0 { *cost } else { 0.5 }).sum::<f32>();
    (small + large.iter().sum::<f32>(), doubts.into_iter().map(|(_, finding)| finding).collect())
}

impl Auditor<'_> {
    fn page_of(&self, figure: &Figure) -> u32 {
        self.sheet.rows[figure.spot.row].page
    }
}
