use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use super::*;
use crate::domain::{Adjustment, DocumentType, FindingCode, LineItem, Tax};

fn line(quantity: Decimal, price: Decimal, amount: Decimal) -> LineItem {
    LineItem { quantity: Some(quantity), unit_price: Some(price), amount: Some(amount), ..LineItem::default() }
}

fn tax(rate: Decimal, amount: Decimal) -> Tax {
    Tax { rate: Some(rate), amount, ..Tax::default() }
}

fn sound() -> Invoice {
    Invoice {
        document_type: DocumentType::Invoice,
        invoice_number: Some("INV-7".into()),
        issue_date: Some(date(2026, 3, 21)),
        currency: "EUR".parse().ok(),
        lines: vec![line(dec!(2), dec!(2850.00), dec!(5700.00)), line(dec!(4), dec!(50.00), dec!(200.00))],
        subtotal: Some(dec!(5900.00)),
        taxes: vec![tax(dec!(20), dec!(1180.00))],
        total: Some(dec!(7080.00)),
        ..Invoice::default()
    }
}

fn judged(change: impl FnOnce(&mut Invoice)) -> Reading {
    let mut invoice = sound();
    change(&mut invoice);
    judge(Draft { invoice, ..Draft::default() })
}

#[track_caller]
fn assert_finds(reading: &Reading, verdict: Verdict, code: FindingCode) {
    let codes: Vec<_> = reading.findings.iter().map(|finding| finding.code).collect();
    assert_eq!((reading.verdict, codes), (verdict, vec![code]), "{:?}", reading.findings);
}

#[track_caller]
fn assert_holds_by(reading: &Reading, method: &str) {
    assert_eq!(reading.verdict, Verdict::Valid, "{:?}", reading.findings);
    assert!(reading.checks.iter().any(|check| check.method == method), "{:?}", reading.checks);
}

#[test]
fn a_sound_invoice_is_valid() {
    assert_holds_by(&judged(|_| ()), "net plus tax");
}

#[test]
fn a_missing_line_is_reported_with_its_figures() {
    let reading = judged(|invoice| invoice.lines.truncate(1));
    assert_finds(&reading, Verdict::Invalid, FindingCode::LinesSum);
    assert_eq!(reading.findings[0].message, "Line items sum to 5,700.00 but subtotal is 5,900.00.");
}

#[test]
fn one_cent_is_enough_to_fail() {
    assert_finds(&judged(|invoice| invoice.total = Some(dec!(7080.01))), Verdict::Invalid, FindingCode::TotalSum);
    let price = judged(|invoice| invoice.lines[1].unit_price = Some(dec!(50.01)));
    assert_finds(&price, Verdict::Invalid, FindingCode::LineAmount);
    let tax = judged(|invoice| (invoice.taxes[0].amount, invoice.total) = (dec!(1180.01), Some(dec!(7080.01))));
    assert_finds(&tax, Verdict::Invalid, FindingCode::TaxAmount);
}

#[test]
fn tax_that_is_printed_but_not_added_is_invalid() {
    assert_finds(&judged(|invoice| invoice.total = invoice.subtotal), Verdict::Invalid, FindingCode::TotalSum);
}

#[test]
fn gross_prices_hold_when_the_tax_is_their_share() {
    let reading = judged(|invoice| (invoice.taxes[0].amount, invoice.total) = (dec!(983.33), invoice.subtotal));
    assert_holds_by(&reading, "prices include tax");
}

#[test]
fn tax_may_be_rounded_per_line() {
    let reading = judged(|invoice| {
        invoice.lines = vec![line(dec!(1), dec!(10.03), dec!(10.03)); 6];
        (invoice.subtotal, invoice.taxes[0].amount, invoice.total) =
            (Some(dec!(60.18)), dec!(12.06), Some(dec!(72.24)));
    });
    assert_holds_by(&reading, "rounded per line");
}

#[test]
fn cash_rounding_needs_a_currency_that_has_it() {
    let rounded = |currency: &str| {
        judged(|invoice| {
            invoice.currency = currency.parse().ok();
            invoice.charges = vec![Adjustment { amount: dec!(0.02), ..Adjustment::default() }];
        })
    };
    assert_holds_by(&rounded("CHF"), "cash rounding");
    assert_finds(&rounded("EUR"), Verdict::Invalid, FindingCode::TotalSum);
}

#[test]
fn tax_on_unmarked_lines_goes_to_a_person() {
    let reading = judged(|invoice| (invoice.taxes[0].amount, invoice.total) = (dec!(40.00), Some(dec!(5940.00))));
    assert_finds(&reading, Verdict::NeedsReview, FindingCode::TaxAmount);
}

#[test]
fn the_amount_due_must_be_explained() {
    let due = |prepaid| judged(|invoice| (invoice.prepaid, invoice.amount_due) = (prepaid, Some(dec!(7000.00))));
    assert_eq!(due(Some(dec!(80.00))).verdict, Verdict::Valid);
    assert_finds(&due(Some(dec!(90.00))), Verdict::Invalid, FindingCode::AmountDue);
    assert_finds(&due(None), Verdict::NeedsReview, FindingCode::AmountDue);
}

#[test]
fn a_lone_total_proves_nothing() {
    let reading = judged(|invoice| (invoice.lines, invoice.subtotal, invoice.taxes) = (vec![], invoice.total, vec![]));
    assert_finds(&reading, Verdict::NeedsReview, FindingCode::TotalUnproven);
}

#[test]
fn a_derived_total_is_a_missing_one() {
    let evidence = [("total".to_owned(), Evidence::derived("subtotal plus tax"))].into();
    let reading = judge(Draft { invoice: sound(), evidence, ..Draft::default() });
    assert_finds(&reading, Verdict::NeedsReview, FindingCode::MissingField);
}

#[test]
fn an_e_invoice_gets_the_leeway_of_its_standard() {
    let mut invoice = sound();
    (invoice.taxes[0].amount, invoice.total) = (dec!(1180.50), Some(dec!(7080.50)));
    invoice.lines[0].quantity = Some(dec!(3));
    let reading = judge(Draft { invoice, extractor: Extractor::Xml, ..Draft::default() });
    assert_finds(&reading, Verdict::NeedsReview, FindingCode::LineAmount);
}

#[test]
fn dates_and_type_are_checked() {
    let early = judged(|invoice| invoice.due_date = Some(date(2026, 3, 20)));
    assert_finds(&early, Verdict::NeedsReview, FindingCode::DueBeforeIssue);
    let quote = judged(|invoice| invoice.document_type = DocumentType::Other);
    assert_finds(&quote, Verdict::NeedsReview, FindingCode::NotPayable);
}

#[test]
fn a_bad_iban_warns() {
    let with = |iban: &str| judged(|invoice| invoice.payment.iban = Some(iban.into()));
    assert_eq!(with("GB82WEST12345698765432").findings, []);
    assert_finds(&with("GB82WEST12345698765433"), Verdict::Valid, FindingCode::IbanChecksum);
}

#[test]
fn absurd_figures_do_not_overflow() {
    let reading = judged(|invoice| invoice.lines[0].quantity = Some(Decimal::MAX));
    assert_finds(&reading, Verdict::NeedsReview, FindingCode::TotalUnproven);
}
