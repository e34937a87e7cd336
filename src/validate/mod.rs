//! Judges a draft. A check that could not run is not a pass, and a derived value proves nothing.
//!
//! There is no general tolerance: figures agree by a named method, which the reading records, or they do not.

mod adjustment;
mod chain;
mod fields;
mod line;
mod money;
mod proof;
mod tax;

pub(crate) use chain::tax_sum;
pub use fields::{iban_checksum_holds, routing_checksum_holds};
pub(crate) use line::{AMOUNT_WITH_TAX, PLAIN_PRODUCT, line_method, undiscounted};
pub(crate) use money::{percent_of, rounds_to, show, subset_sums};
pub use proof::{Validated, draft_of, is_confirmable};

use crate::domain::{Check, Draft, Evidence, Extractor, Finding, Invoice, Reading, Severity, Verdict};

/// What the checks found, and which of them held by which method.
#[derive(Debug, Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    checks: Vec<(&'static str, &'static str)>,
}

impl Report {
    fn held(&mut self, check: &'static str, method: &'static str) {
        if !self.checks.contains(&(check, method)) {
            self.checks.push((check, method));
        }
    }

    fn found(&mut self, finding: Finding) {
        self.findings.push(finding);
    }
}

pub fn judge(draft: Draft) -> Reading {
    let Draft { extractor, pages, invoice, mut findings, evidence } = draft;
    let printed = |field: &str| !matches!(evidence.get(field), Some(Evidence::Derived { .. }));
    let as_printed = Invoice {
        subtotal: invoice.subtotal.filter(|_| printed("subtotal")),
        tax_total: invoice.tax_total.filter(|_| printed("tax_total")),
        total: invoice.total.filter(|_| printed("total")),
        amount_due: invoice.amount_due.filter(|_| printed("amount_due")),
        ..invoice.clone()
    };
    let mut report = arithmetic(&as_printed, extractor);
    fields::check(&as_printed, &mut report);

    findings.append(&mut report.findings);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let verdict = match findings.first().map(|finding| finding.severity) {
        Some(Severity::Error) => Verdict::Invalid,
        Some(Severity::Review) => Verdict::NeedsReview,
        Some(Severity::Warning) | None => Verdict::Valid,
    };
    let checks =
        report.checks.into_iter().map(|(check, method)| Check { check: check.into(), method: method.into() }).collect();
    Reading { verdict, extractor, pages, invoice, findings, checks, evidence, confirmation: None }
}

/// The checks on figures alone. The layout extractor also uses them to compare readings of a page.
pub(crate) fn arithmetic(invoice: &Invoice, extractor: Extractor) -> Report {
    let mut report = Report::default();
    if let Some(finding) = money::out_of_range(invoice) {
        report.found(finding);
        return report;
    }
    line::check(invoice, extractor, &mut report);
    let taxed = chain::check(invoice, extractor, &mut report);
    tax::check(invoice, taxed, extractor, &mut report);
    if extractor != Extractor::Xml {
        adjustment::check(invoice, &mut report);
    }
    report
}

#[cfg(test)]
mod tests;
