//! Checks that need no arithmetic: a payable type, required fields, dates and the IBAN.

use super::Report;
use crate::domain::{DocumentType, Finding, FindingCode, Invoice};

const PLAUSIBLE_YEARS: std::ops::RangeInclusive<i16> = 1950..=2099;

pub(super) fn check(invoice: &Invoice, report: &mut Report) {
    if invoice.document_type == DocumentType::Other {
        // Sums that were looked for in a letter or a price list contradict nothing.
        *report = Report::default();
        let message = "This is neither an invoice nor a credit note.";
        return report.found(Finding::review(FindingCode::NotPayable, message).on("document_type"));
    }
    let required = [
        ("invoice_number", "invoice number", invoice.invoice_number.is_some()),
        ("issue_date", "issue date", invoice.issue_date.is_some()),
        ("currency", "currency", invoice.currency.is_some()),
        ("total", "printed total", invoice.total.is_some()),
    ];
    for (field, name, _) in required.into_iter().filter(|(_, _, present)| !present) {
        report.found(Finding::review(FindingCode::MissingField, format!("No {name} was found.")).on(field));
    }
    if let Some(index) = invoice.lines.iter().position(|line| line.amount.is_none()) {
        let message = format!("Line {} has no amount.", index + 1);
        report.found(Finding::review(FindingCode::MissingField, message).on(format!("lines[{index}].amount")));
    }

    for (field, date) in [("issue_date", invoice.issue_date), ("due_date", invoice.due_date)] {
        if let Some(date) = date.filter(|date| !PLAUSIBLE_YEARS.contains(&date.year())) {
            report
                .found(Finding::review(FindingCode::InvalidDate, format!("{date} is not a plausible date.")).on(field));
        }
    }
    if let (Some(issued), Some(due)) = (invoice.issue_date, invoice.due_date) {
        if due < issued {
            let message = format!("The due date {due} is before the issue date {issued}.");
            report.found(Finding::review(FindingCode::DueBeforeIssue, message).on("due_date"));
        } else {
            report.held("dates", "due on or after issue");
        }
    }

    if let Some(iban) = invoice.payment.iban.as_deref().filter(|iban| !iban_checksum_holds(iban)) {
        let message = format!("The IBAN {iban} fails its checksum.");
        report.found(Finding::warning(FindingCode::IbanChecksum, message).on("payment.iban"));
    }
}

/// A US routing number's digits, weighted 3, 7, 1, add up to a multiple of ten.
pub fn routing_checksum_holds(number: &str) -> bool {
    let weighted =
        number.chars().zip([3, 7, 1].iter().cycle()).map(|(digit, weight)| Some(digit.to_digit(10)? * weight));
    number.len() == 9 && weighted.sum::<Option<u32>>().is_some_and(|sum| sum.is_multiple_of(10))
}

/// ISO 7064 mod 97-10, over an IBAN without spaces.
pub fn iban_checksum_holds(iban: &str) -> bool {
    let rotated = iban.chars().skip(4).chain(iban.chars().take(4));
    let remainder = rotated.map(|symbol| symbol.to_digit(36)).try_fold(0, |remainder, value| {
        value.map(|value| (remainder * if value < 10 { 10 } else { 100 } + value) % 97)
    });
    iban.len() >= 15 && remainder == Some(1)
}
