//! The proof that matching asks for. It does not survive storage: each use judges the reading again.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::{judge, money};
use crate::domain::{Currency, DocumentType, Draft, Finding, FindingCode, Invoice, Reading, Severity};

/// An invoice or credit note whose figures hold, and whose every doubt a person has confirmed.
/// Its fields are private and it has no `Deserialize`, so only [`Validated::prove`] makes one.
#[derive(Debug, Clone)]
pub struct Validated {
    invoice: Invoice,
    number: String,
    issue_date: Date,
    currency: Currency,
    total: Decimal,
}

impl Validated {
    /// Ignores the stored verdict. The error is every finding that stands in the way.
    pub fn prove(reading: &Reading) -> Result<Self, Vec<Finding>> {
        let Reading { invoice, findings, .. } = judge(draft_of(reading));
        let confirmed = reading.confirmation.as_ref().map_or(&[][..], |confirmation| &confirmation.findings);
        let cleared = |finding: &Finding| is_confirmable(finding, &invoice) && confirmed.contains(finding);
        let open: Vec<Finding> =
            findings.into_iter().filter(|finding| finding.severity > Severity::Warning && !cleared(finding)).collect();
        match (invoice.invoice_number.clone(), invoice.issue_date, invoice.currency, invoice.total) {
            (Some(number), Some(issue_date), Some(currency), Some(total)) if open.is_empty() => {
                Ok(Self { invoice, number, issue_date, currency, total })
            }
            _ => Err(open),
        }
    }

    pub fn invoice(&self) -> &Invoice {
        &self.invoice
    }

    pub fn number(&self) -> &str {
        &self.number
    }

    pub fn issue_date(&self) -> Date {
        self.issue_date
    }

    pub fn currency(&self) -> Currency {
        self.currency
    }

    /// As printed: a credit note's may have either sign.
    pub fn total(&self) -> Decimal {
        self.total
    }

    pub fn is_credit(&self) -> bool {
        self.invoice.document_type == DocumentType::CreditNote || self.total < Decimal::ZERO
    }
}

/// Whether a person's word can clear it. A missing value and a contradiction need a correction.
pub fn is_confirmable(finding: &Finding, invoice: &Invoice) -> bool {
    finding.severity == Severity::Review
        && !matches!(finding.code, FindingCode::MissingField | FindingCode::AmountDue)
        && invoice.document_type != DocumentType::Other
        && money::out_of_range(invoice).is_none()
}

/// What the reading was judged from: its values, and the findings that the checks do not make themselves.
pub fn draft_of(reading: &Reading) -> Draft {
    let Reading { extractor, pages, invoice, findings, evidence, .. } = reading.clone();
    let bare = Draft { extractor, pages, invoice, findings: Vec::new(), evidence };
    let checked = judge(bare.clone()).findings;
    Draft { findings: findings.into_iter().filter(|finding| !checked.contains(finding)).collect(), ..bare }
}
