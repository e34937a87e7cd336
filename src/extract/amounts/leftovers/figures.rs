//! What it costs a reading to leave out a captioned amount that nothing explains.

use super::{Auditor, DOUBT};
use crate::domain::{Finding, FindingCode};
use crate::extract::amounts::figure::Figure;
use crate::extract::amounts::label::Class;
use crate::extract::amounts::placing::aligned;
use crate::extract::amounts::plan::CONTRADICTION;
use crate::validate::show;

/// Where a figure stands in a reading.
#[derive(Clone, Copy)]
struct Standing {
    among_lines: bool,
    /// Between the lines and the end of the total's block.
    in_chain: bool,
    /// In line with the total.
    is_aligned: bool,
    exceeds_total: bool,
}

impl Auditor<'_> {
    pub(super) fn doubt(&self, index: usize) -> Option<(f32, Finding)> {
        let (plan, figure) = (self.plan, &self.sheet.figures[index]);
        let lines = plan.lines.first_row().zip(plan.lines.last_row());
        let standing = Standing {
            among_lines: lines.is_some_and(|(first, last)| (first..=last).contains(&figure.spot.row)),
            in_chain: plan.window.contains(&index) || (plan.total..plan.block.end).contains(&index),
            is_aligned: aligned(figure.rect, self.sheet.figures[plan.total].rect),
            exceeds_total: figure.value.abs() > self.total.abs(),
        };
        let cost = self.cost(index, standing).filter(|_| !self.is_harmless(index, standing))?;
        let may_sum_up = !standing.exceeds_total && figure.class() != Class::Due;
        let is_explained =
            self.repeats(index) || self.is_part_of_known(index) || may_sum_up && self.sums_up_neighbours(index);
        (!is_explained).then(|| (cost, self.finding(figure).on("total")))
    }

    fn is_harmless(&self, index: usize, Standing { in_chain, is_aligned, .. }: Standing) -> bool {
        let (sheet, figure) = (self.sheet, &self.sheet.figures[index]);
        // An earlier bill and its payment do not concern this one, once the amount due is accounted for.
        let is_history = || {
            index < self.plan.total
                && self.built.invoice.amount_due.is_some()
                && sheet.figures[..=index].iter().any(|other| other.class() == Class::Previous)
        };
        figure.class() == Class::Aside
            || figure.value.is_zero() && figure.class() != Class::Due
            || figure.loose && !(in_chain && is_aligned && figure.label.is_pure())
            || sheet.is_headed_row(figure.spot.row) && !in_chain
            || matches!(figure.class(), Class::Previous | Class::Paid) && (is_history() || self.is_settled_bill(index))
    }

    fn cost(
        &self,
        index: usize,
        Standing { among_lines, in_chain, is_aligned, exceeds_total }: Standing,
    ) -> Option<f32> {
        let (figures, plan) = (&self.sheet.figures, self.plan);
        let figure = &figures[index];
        let (label, class, is_pure) = (&figure.label, figure.class(), figure.label.is_pure());
        let is_step =
            (plan.window.contains(&index) || in_chain && !figure.in_column) && (is_aligned || class == Class::Tax);
        let has_used_caption =
            || label.words > 0 && self.built.used.iter().any(|used| figures[*used].label.text == label.text);
        let comes_first = self.page_of(figure) <= self.page_of(&figures[plan.total]);
        Some(match class {
            Class::GrandTotal if figure.in_column && !in_chain => DOUBT,
            Class::GrandTotal | Class::Due if is_pure && label.opens && (!among_lines || is_aligned) => {
                1.5 * CONTRADICTION
            }
            Class::Total if is_pure && label.opens && exceeds_total => 1.5 * CONTRADICTION,
            Class::Total | Class::Subtotal | Class::Net | Class::Tax | Class::Discount | Class::Charge
                if is_pure && is_step =>
            {
                1.1 * CONTRADICTION
            }
            Class::Carried => DOUBT,
            Class::Discount | Class::Charge if in_chain && figure.in_column => DOUBT,
            Class::Tax if in_chain && (figure.rate.is_some() || figure.in_column) => DOUBT,
            Class::Due | Class::Paid if is_pure => DOUBT,
            Class::Total | Class::Subtotal | Class::Net | Class::Tax if is_pure && !among_lines && comes_first => DOUBT,
            _ if (in_chain || among_lines) && is_aligned => DOUBT,
            _ if in_chain && is_pure && (class.is_sum() || class.is_settlement()) => DOUBT,
            _ if !among_lines && has_used_caption() => DOUBT,
            _ => return None,
        })
    }

    fn finding(&self, figure: &Figure) -> Finding {
        let label = &figure.label;
        let caption = if label.text.is_empty() { "An amount".to_owned() } else { format!("\"{}\"", label.text) };
        let (value, page, total) = (show(figure.value), self.page_of(figure), show(self.total));
        if figure.class().is_sum() && label.is_pure() {
            let message = format!(
                "{caption} on page {page} is {value}, which does not follow from the figures that give a total of {total}."
            );
            Finding::review(FindingCode::ConflictingValues, message)
        } else {
            let message = format!("{caption} of {value} on page {page} is not part of the total of {total}.");
            Finding::review(FindingCode::UnexplainedAmount, message)
        }
    }

    /// Whether the figure is an earlier bill or the payment under it, and the two are equal.
    fn is_settled_bill(&self, index: usize) -> bool {
        let figures = &self.sheet.figures;
        let own = &figures[index];
        let mut near = figures[index.saturating_sub(4)..figures.len().min(index + 5)].iter();
        near.any(|other| {
            let (bill, payment) = if other.spot < own.spot { (other, own) } else { (own, other) };
            bill.class() == Class::Previous && payment.class() == Class::Paid && bill.value == payment.value.abs()
        })
    }
}
