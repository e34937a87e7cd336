//! Duplicates by business identity: number, total and date, among the documents of one supplier.

use rust_decimal::Decimal;

use crate::domain::{DocumentType, Invoice, InvoiceStatus, Payable, ReferenceKind, code_key};

/// What people and templates put before a number, or leave out. Longer ones first.
const CAPTIONS: [&str; 10] = ["INVOICE", "RECHNUNG", "FACTURE", "FACTURA", "NUMBER", "INV", "NO", "NR", "RE", "RG"];

/// Longer than any real number, and short enough for a database's index.
const MAX_KEY_CHARS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The same number and total. Nobody can clear it.
    Same,
    /// A person decides. The text completes "It has …".
    Suspect(&'static str),
}

/// An invoice number without case, punctuation, caption and leading zeros.
pub fn number_key(number: &str) -> String {
    let key = code_key(number);
    let mut bare = key.as_str();
    while let Some(rest) = CAPTIONS.iter().find_map(|caption| bare.strip_prefix(caption)) {
        bare = rest;
    }
    let mut plain = String::new();
    for symbol in bare.chars().take(MAX_KEY_CHARS) {
        if symbol != '0' || plain.ends_with(|last: char| last.is_ascii_digit()) {
            plain.push(symbol);
        }
    }
    plain
}

pub fn is_credit(invoice: &Invoice) -> bool {
    invoice.document_type == DocumentType::CreditNote || invoice.total.is_some_and(|total| total < Decimal::ZERO)
}

/// The key of the invoice number that a credit note names.
pub fn credited_key(invoice: &Invoice) -> Option<String> {
    let named = invoice.references.iter().find(|reference| reference.kind == ReferenceKind::PrecedingInvoice);
    named.filter(|_| is_credit(invoice)).map(|reference| number_key(&reference.value))
}

/// How `other`, from the same supplier, stands in the way of `payable`.
///
/// It does so only if it came first or has entered approval, so uploading a copy never holds up the original.
pub fn likeness(payable: &Payable, other: &Payable) -> Option<Likeness> {
    let (ours, theirs) = (&payable.stored.reading.invoice, &other.stored.reading.invoice);
    let precedes = other.position < payable.position || other.handling.approval_id.is_some();
    if !precedes || theirs.document_type == DocumentType::Other || is_credit(ours) != is_credit(theirs) {
        return None;
    }
    let number = |invoice: &Invoice| invoice.invoice_number.as_deref().map(number_key);
    let total = |invoice: &Invoice| invoice.total.map(|total| total.abs());
    let same_total = total(ours) == total(theirs) && theirs.currency.is_none_or(|code| Some(code) == ours.currency);
    let doubt = match (number(ours) == number(theirs), same_total) {
        (true, true) if other.stored.status != InvoiceStatus::Rejected => return Some(Likeness::Same),
        (true, true) => "the same number and total as the rejected",
        (true, false) => "another total but the same number as",
        (false, true) if ours.issue_date == theirs.issue_date => "the same date and total as",
        (false, _) => return None,
    };
    let clears =
        |a: &Payable, b: &Payable| a.handling.not_duplicate_of.get(&b.stored.invoice_id) == Some(&b.stored.version);
    (!clears(payable, other) && !clears(other, payable)).then_some(Likeness::Suspect(doubt))
}

#[cfg(test)]
mod tests {
    use super::number_key;

    #[test]
    fn spellings_of_a_number_share_a_key_and_neighbours_do_not() {
        for spelling in ["INV-0042", "inv 42", "Invoice No. 042", "#42", "４２", "4\u{200b}2"] {
            assert_eq!(number_key(spelling), "42", "{spelling}");
        }
        assert_eq!(number_key("AB/2026/007"), number_key("Invoice ab 2026007"));
        for (a, b) in [("420", "42"), ("A-42", "B-42"), ("RENT-01", "RENT-10"), ("2026-10", "2026-01")] {
            assert_ne!(number_key(a), number_key(b));
        }
    }
}
