//! A PDF with an e-invoice inside. The XML is the reading, but people approve the page: where the two
//! differ on what is paid, or to whom, the invoice is held.
//!
//! Reading a page can go wrong, so a difference is forgiven when the page does print the XML's value and
//! what was read instead has an innocent explanation.

use std::fmt::Display;

use rust_decimal::Decimal;

use super::codes::{BOOKING_AID, SELF_BILLED};
use super::printed::{Printed, line_shows, squeezed};
use crate::domain::{DocumentType, Draft, Evidence, Finding, FindingCode, Invoice, PageRange, PaymentMethod, Verdict};
use crate::layout::PageLayout;
use crate::validate;

/// Doubts about the page that concern the file, whichever way its values are read.
const CARRIED_OVER: [FindingCode; 4] =
    [FindingCode::HiddenText, FindingCode::UnreadableText, FindingCode::PageWithoutText, FindingCode::OcrUnavailable];
/// A shorter invoice number turns up on most pages by chance.
const SHORTEST_TELLING_NUMBER: usize = 4;
/// Signs that leave a page's currency open between these.
const SHARED_SIGNS: [(&str, &str); 3] =
    [("$", "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP"), ("kr", "DKK NOK SEK ISK"), ("¥", "JPY CNY")];

/// The XML's reading, checked against its pages, and any other invoices in the file, in page order.
pub fn merge(mut xml: Draft, page_drafts: Vec<Draft>, pages: &[PageLayout]) -> Vec<Draft> {
    let number = |draft: &Draft| draft.invoice.invoice_number.as_deref().map(squeezed);
    let own_number = page_drafts.iter().map(number).find(|shown| *shown == number(&xml));
    let own_number = own_number.or_else(|| page_drafts.first().map(number));
    // A cover sheet or an annex can repeat the number, and so be read as an invoice of its own.
    let (mut parts, mut drafts): (Vec<_>, Vec<_>) =
        page_drafts.into_iter().partition(|draft| Some(number(draft)) == own_number);
    let ranges = parts.iter().filter_map(|part| part.pages);
    let range = ranges.reduce(|a, b| PageRange { first: a.first.min(b.first), last: a.last.max(b.last) });
    let range = range.unwrap_or(PageRange { first: 1, last: pages.len().max(1) as u32 });
    let doubts = parts.iter().flat_map(|part| &part.findings).filter(|finding| CARRIED_OVER.contains(&finding.code));
    xml.findings.extend(doubts.cloned());

    if parts.iter().any(|part| part.invoice.total.is_some()) {
        parts.retain(|part| part.invoice.total.is_some());
    } else {
        parts.resize_with(1, Draft::default);
    }
    for page in &parts {
        let PageRange { first, last } = page.pages.filter(|_| page.invoice.total.is_some()).unwrap_or(range);
        let printed = Printed::on(pages.iter().skip(first as usize - 1).take((last + 1 - first) as usize), page);
        let page_is_proven = validate::judge(page.clone()).verdict == Verdict::Valid;
        let mismatches = Comparison { xml: &xml, page, printed, page_is_proven }.mismatches();
        xml.findings.extend(mismatches);
    }
    complete(&mut xml, &parts[0]);
    xml.pages = Some(range);
    drafts.push(xml);
    drafts.sort_by_key(|draft| draft.pages.map(|pages| pages.first));
    drafts
}

/// Takes from the page what the smallest profiles have no element for.
fn complete(xml: &mut Draft, page: &Draft) {
    let mut taken = Vec::new();
    if type_code(xml) == BOOKING_AID {
        xml.invoice.document_type = page.invoice.document_type;
        taken.push("document_type");
    }
    let Invoice { prepaid, total, amount_due, .. } = &mut xml.invoice;
    if prepaid.is_none() && amount_due.is_some() && amount_due != total {
        *prepaid = page.invoice.prepaid;
        taken.push("prepaid");
    }
    let (stated, shown) = (&mut xml.invoice.payment, &page.invoice.payment);
    if stated.method.is_none() && stated.iban.is_none() && stated.account_number.is_none() {
        (stated.iban, stated.method) = (shown.iban.clone(), shown.method);
        taken.extend(["payment.iban", "payment.method"]);
    }
    xml.evidence.extend(taken.into_iter().filter_map(|field| Some((field.into(), page.evidence.get(field)?.clone()))));
}

fn type_code(xml: &Draft) -> &str {
    match xml.evidence.get("document_type") {
        Some(Evidence::Xml { text, .. }) => text,
        _ => "",
    }
}

struct Comparison<'a> {
    xml: &'a Draft,
    page: &'a Draft,
    printed: Printed<'a>,
    /// The page's own arithmetic bears out what was read from it, so that is no misreading.
    page_is_proven: bool,
}

impl Comparison<'_> {
    fn mismatches(&self) -> Vec<Finding> {
        let checks = [Self::kind, Self::number, Self::total, Self::amount_due, Self::currency, Self::iban, Self::lines];
        checks.iter().filter_map(|check| check(self)).collect()
    }

    fn kind(&self) -> Option<Finding> {
        let differs = self.xml.invoice.document_type == DocumentType::Invoice
            && self.page.invoice.document_type == DocumentType::CreditNote
            && type_code(self.xml) != SELF_BILLED;
        differs.then(|| mismatch("document_type", "type", "an invoice", Some("a credit note")))
    }

    fn number(&self) -> Option<Finding> {
        let page = &self.page.invoice;
        let stated = self.xml.invoice.invoice_number.as_deref()?;
        let is_stated = |other: &String| squeezed(other) == squeezed(stated);
        let mut other_references = page.references.iter().map(|reference| &reference.value).chain(&page.po_number);
        let agrees = match &page.invoice_number {
            Some(shown) if is_stated(shown) => true,
            Some(_) if stated.len() < SHORTEST_TELLING_NUMBER || other_references.any(is_stated) => false,
            _ => self.printed.shows(stated),
        };
        (!agrees).then(|| mismatch("invoice_number", "invoice number", stated, page.invoice_number.as_ref()))
    }

    fn total(&self) -> Option<Finding> {
        let (stated, shown) = (self.xml.invoice.total?, self.page.invoice.total);
        (!self.amount_agrees(stated, shown)).then(|| mismatch("total", "total", stated, shown))
    }

    fn amount_due(&self) -> Option<Finding> {
        let (xml, shown) = (&self.xml.invoice, self.page.invoice.amount_due);
        let stated = xml.amount_due.or(xml.total)?;
        // With nothing to pay, or nothing but the total, a page need not print an amount due.
        let implied = shown.is_none() && (stated.is_zero() || Some(stated) == xml.total);
        (!implied && !self.amount_agrees(stated, shown)).then(|| mismatch("amount_due", "amount due", stated, shown))
    }

    /// Signs are left aside, since pages and XML differ in how they sign a credit note.
    fn amount_agrees(&self, stated: Decimal, shown: Option<Decimal>) -> bool {
        let xml = &self.xml.invoice;
        let could_be_misread = match shown.map(|shown| shown.abs()) {
            Some(shown) if shown == stated.abs() => return true,
            Some(shown) if xml.amount_due.is_some_and(|due| due.abs() == shown) => true,
            Some(shown) => !self.page_is_proven && !shown.is_zero() && figures(xml).any(|other| other.abs() == shown),
            None => true,
        };
        could_be_misread && !self.printed.totals_of(stated).is_empty()
    }

    fn currency(&self) -> Option<Finding> {
        let (stated, shown) = (self.xml.invoice.currency?, self.page.invoice.currency?);
        let Evidence::Page { text, .. } = self.page.evidence.get("currency")? else { return None };
        let sign = text.trim_matches(|sign: char| sign.is_ascii_digit() || " .,-".contains(sign));
        let agrees = stated == shown
            || SHARED_SIGNS
                .iter()
                .any(|(shared, codes)| sign.eq_ignore_ascii_case(shared) && codes.contains(stated.code()))
            || self.printed.totals_of(self.xml.invoice.total?).iter().any(|line| line_shows(line, stated.code()));
        (!agrees).then(|| mismatch("currency", "currency", stated, Some(shown)))
    }

    /// A page may list several accounts, or none.
    fn iban(&self) -> Option<Finding> {
        let payment = &self.xml.invoice.payment;
        let stated = payment.iban.as_ref().or(payment.account_number.as_ref())?;
        let shown = self.page.invoice.payment.iban.clone().or_else(|| self.printed.captioned_iban())?;
        // The account on the page of a direct debit is usually the buyer's.
        let agrees =
            shown.contains(stated) || self.printed.shows(stated) || payment.method == Some(PaymentMethod::DirectDebit);
        (!agrees).then(|| mismatch("payment.iban", "account", stated, Some(shown)))
    }

    /// Where the XML lists items without amounts, only the page's rows can contradict its subtotal.
    fn lines(&self) -> Option<Finding> {
        let (xml, rows) = (&self.xml.invoice, &self.page.invoice.lines);
        if rows.is_empty() || rows.len() != xml.lines.len() || xml.lines.iter().any(|line| line.amount.is_some()) {
            return None;
        }
        let stated = xml.subtotal?;
        let shown = rows.iter().try_fold(Decimal::ZERO, |sum, row| sum.checked_add(row.amount?))?;
        let agrees =
            shown.abs() == stated.abs() || (self.page_is_proven && rows.iter().all(|row| row.gross_amount.is_none()));
        (!agrees).then(|| mismatch("subtotal", "sum of the lines", stated, Some(shown)))
    }
}

fn figures(invoice: &Invoice) -> impl Iterator<Item = Decimal> {
    let sums = [invoice.subtotal, invoice.net_total, invoice.tax_total, invoice.total, invoice.prepaid];
    let taxes = invoice.taxes.iter().flat_map(|tax| [tax.base, Some(tax.amount)]);
    sums.into_iter().chain(taxes).chain(invoice.lines.iter().map(|line| line.amount)).flatten()
}

fn mismatch(field: &str, name: &str, stated: impl Display, shown: Option<impl Display>) -> Finding {
    let message = match shown {
        Some(shown) => format!("The embedded XML gives the {name} as {stated} but the page shows {shown}."),
        None => format!("The embedded XML gives the {name} as {stated}, which the page does not show as such."),
    };
    Finding::review(FindingCode::XmlMismatch, message).on(field)
}
