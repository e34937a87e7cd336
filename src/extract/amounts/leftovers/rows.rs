//! Rows that look like items and are not among the lines must be a summary or a breakdown of them.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::{Auditor, DOUBT, MOST_FINDINGS, running};
use crate::domain::{Finding, FindingCode};
use crate::extract::amounts::item::Item;
use crate::extract::amounts::placing::aligned;
use crate::extract::amounts::plan::CONTRADICTION;
use crate::validate::show;

impl Auditor<'_> {
    pub(super) fn left_out_runs(&self) -> Vec<(f32, Finding)> {
        let (sheet, plan) = (self.sheet, self.plan);
        let used_rows: HashSet<usize> = self.built.used.iter().map(|used| sheet.figures[*used].spot.row).collect();
        let unused = |run: usize| sheet.runs[run].iter().filter(|item| !used_rows.contains(&item.row));
        let left_out: Vec<usize> =
            (0..sheet.runs.len()).filter(|run| plan.lines.runs.binary_search(run).is_err()).collect();
        let tables = left_out.chunk_by(|a, b| sheet.same_heading(*a, *b));
        let doubts = tables.flat_map(|table| {
            let whole_is_known =
                self.known.has_any(table.iter().flat_map(|run| unused(*run)).map(|item| item.amount).sum());
            table.iter().filter_map(move |run| self.doubt_run(*run, &unused(*run).collect::<Vec<_>>(), whole_is_known))
        });
        doubts.take(MOST_FINDINGS).collect()
    }

    fn doubt_run(&self, run: usize, items: &[&Item], table_is_known: bool) -> Option<(f32, Finding)> {
        let (sheet, plan, first) = (self.sheet, self.plan, items.first()?);
        let total = &sheet.figures[plan.total];
        let (has_no_lines, comes_first) = (plan.lines.items.is_empty(), first.row < total.spot.row);
        let is_aligned = first.spot_of("amount").is_some_and(|spot| aligned(spot.token(sheet.rows).rect, total.rect));
        let in_chain =
            sheet.figures[plan.window.start..plan.block.end].iter().any(|figure| figure.spot.row == first.row);
        let is_priced = items.iter().any(|item| item.line.unit_price.is_some());
        let matters = (sheet.is_headed(run) || is_aligned || comes_first && has_no_lines)
            && (is_priced || !in_chain || has_no_lines);

        let sum: Decimal = items.iter().map(|item| item.amount).sum();
        let is_known = |value: Decimal| value.is_zero() || self.known.has_any(value);
        let is_explained = || {
            table_is_known
                || is_known(sum)
                || self.known.has_any(first.amount) && self.known.has_any(sum - first.amount)
                || items.iter().all(|item| is_known(item.amount))
                || first.row > total.spot.row && self.has_own_total(run)
        };
        if !matters || items.iter().all(|item| item.holds) && is_explained() {
            return None;
        }
        let (page, sum, total) = (sheet.rows[first.row].page, show(sum), show(self.total));
        let message = format!("Rows on page {page} that come to {sum} are not part of the total of {total}.");
        let cost = if sheet.is_headed(run) && comes_first { 1.1 * CONTRADICTION } else { DOUBT };
        Some((cost, Finding::review(FindingCode::UnexplainedAmount, message).on("lines")))
    }

    /// Whether a run, alone or with those before it, adds up to a figure printed by it, as a page of details does.
    fn has_own_total(&self, run: usize) -> bool {
        let (runs, figures) = (&self.sheet.runs, &self.sheet.figures);
        (run..runs.len().min(run + 4)).any(|last| {
            let end = runs[last][runs[last].len() - 1].row;
            let after = figures[figures.partition_point(|figure| figure.spot.row <= end)..].iter().take(4);
            let before = figures[..figures.partition_point(|figure| figure.spot.row < runs[run][0].row)].last();
            let sums: Vec<Decimal> = running(
                Decimal::ZERO,
                runs[..=last].iter().rev().take(8).map(|run| run.iter().map(|item| item.amount).sum()),
            )
            .skip(last - run)
            .collect();
            let mut stated = after.chain(before).filter(|figure| figure.class().is_sum() || figure.label.says_total());
            stated.any(|figure| sums.contains(&figure.value))
        })
    }
}
