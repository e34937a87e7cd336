//! E-invoices as files, and inside PDFs whose page agrees with them or does not.

use crossfoot::domain::{DocumentType, Evidence, Extractor, FindingCode, PaymentMethod, Reading, Verdict};
use crossfoot::error::{Code, Result};
use crossfoot::reader::{self, ReadOptions};
use rust_decimal::dec;

use crate::generator::{Bill, draw, samples, xml};

fn try_read(bytes: &[u8]) -> Result<Reading> {
    Ok(reader::read(bytes, &ReadOptions::default())?.readings.remove(0))
}

fn read(text: &str) -> Reading {
    try_read(text.as_bytes()).unwrap()
}

fn sample(name: &str) -> Bill {
    samples::all().into_iter().find(|(file, _)| *file == name).unwrap().1
}

/// Lines of 399.00 and 187.00, tax of 123.06, and a total of 709.06.
fn ubl() -> String {
    xml::ubl(&sample("peppol-ubl.xml"))
}

/// Lines of 1512.00 and 405.00, tax of 383.40, and a total of 2300.40.
fn cii() -> String {
    xml::cii(&sample("factur-x.pdf"))
}

fn edited(text: String, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text, |text, (from, to)| {
        assert!(text.contains(from), "{from} is not in the XML");
        text.replace(from, to)
    })
}

fn fields_with(reading: &Reading, code: FindingCode) -> Vec<&str> {
    reading
        .findings
        .iter()
        .filter(|finding| finding.code == code)
        .filter_map(|finding| finding.field.as_deref())
        .collect()
}

#[test]
fn both_syntaxes_give_the_same_invoice_with_paths_as_evidence() {
    let bill = sample("peppol-ubl.xml");
    let (from_ubl, from_cii) = (read(&xml::ubl(&bill)), read(&xml::cii(&bill)));
    assert_eq!(from_ubl.invoice, from_cii.invoice);
    assert_eq!((from_ubl.verdict, from_ubl.extractor), (Verdict::Valid, Extractor::Xml));
    assert_eq!(from_ubl.invoice.seller.address.as_deref(), Some("Havenweg 91, 3089 JH Rotterdam, NL"));
    let evidence = Evidence::Xml { path: "/Invoice/InvoiceLine[2]/LineExtensionAmount".into(), text: "187.00".into() };
    assert_eq!(from_ubl.evidence["lines[1].amount"], evidence);
}

#[test]
fn zugferd_1_reads_like_its_successor() {
    let renames = [
        ("CrossIndustryInvoice", "CrossIndustryDocument"),
        (":ExchangedDocument>", ":HeaderExchangedDocument>"),
        ("ApplicableHeaderTrade", "ApplicableSupplyChainTrade"),
        ("SpecifiedLineTrade", "SpecifiedSupplyChainTrade"),
        ("HeaderMonetarySummation", "MonetarySummation"),
        ("LineMonetarySummation", "MonetarySummation"),
        ("RateApplicablePercent", "ApplicablePercent"),
        ("IssuerAssignedID", "ID"),
    ];
    assert_eq!(read(&edited(cii(), &renames)).invoice, read(&cii()).invoice);
}

#[test]
fn encodings_and_the_peppol_envelope_change_nothing() {
    let text = ubl().replace("Duinroos", "Düinroos");
    let latin = encoding_rs::WINDOWS_1252.encode(&text.replace("UTF-8", "ISO-8859-1")).0.into_owned();
    let utf16 =
        format!("\u{feff}{}", text.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let body = text.split_once("?>").unwrap().1;
    let enveloped =
        format!("<StandardBusinessDocument><StandardBusinessDocumentHeader/>{body}</StandardBusinessDocument>");
    let decomposed = text.replace('ü', "u\u{308}").into();
    for bytes in
        [latin, utf16, decomposed, format!("\u{feff}{text}").into(), format!("\r\n{text}").into(), enveloped.into()]
    {
        assert_eq!(try_read(&bytes).unwrap().invoice, read(&text).invoice);
    }
}

#[test]
fn what_is_no_e_invoice_is_refused_with_its_cause() {
    let refusal = |text: &str| try_read(text.as_bytes()).unwrap_err();
    let with_entity = refusal(&edited(ubl(), &[("?>", r#"?><!DOCTYPE Invoice [<!ENTITY name SYSTEM "name.txt">]>"#)]));
    assert!(with_entity.message.contains("DOCTYPE"), "{with_entity}");
    assert_eq!(refusal(&ubl()[..900]).code, Code::DamagedFile);
    assert_eq!(refusal(r#"<?xml version="1.0"?><Invoice><ID>1</ID></Invoice>"#).code, Code::UnsupportedFile);
}

#[test]
fn the_type_code_decides_what_is_payable() {
    let cases = [("381", DocumentType::CreditNote), ("877", DocumentType::Invoice), ("325", DocumentType::Other)];
    for (code, kind) in cases {
        let reading = read(&edited(cii(), &[(">380<", &format!(">{code}<"))]));
        assert_eq!((reading.invoice.document_type, reading.verdict == Verdict::Valid), (kind, code != "325"));
    }
    let renames = [("InvoicedQuantity", "CreditedQuantity"), ("Invoice", "CreditNote"), (">380<", ">381<")];
    let credit = read(&edited(ubl(), &renames)).invoice;
    assert_eq!((credit.document_type, credit.lines[1].quantity), (DocumentType::CreditNote, Some(dec!(220))));
}

#[test]
fn a_debited_account_is_not_the_payees_and_a_filler_is_no_order() {
    let edits = [
        (">58<", ">59<"),
        ("<cac:PayeeFinancialAccount>", "<cac:PaymentMandate><cac:PayerFinancialAccount>"),
        ("</cac:PayeeFinancialAccount>", "</cac:PayerFinancialAccount></cac:PaymentMandate>"),
        ("PO-8014", "N/A"),
    ];
    let invoice = read(&edited(ubl(), &edits)).invoice;
    assert_eq!(
        (invoice.payment.method, invoice.payment.iban, invoice.po_number),
        (Some(PaymentMethod::DirectDebit), None, None)
    );
}

#[test]
fn group_lines_and_tax_in_a_second_currency_are_not_counted() {
    let group = "<ram:IncludedSupplyChainTradeLineItem><ram:AssociatedDocumentLineDocument>
        <ram:LineStatusReasonCode>GROUP</ram:LineStatusReasonCode></ram:AssociatedDocumentLineDocument>
        <ram:SpecifiedLineTradeSettlement><ram:SpecifiedTradeSettlementLineMonetarySummation>
        <ram:LineTotalAmount>1917.00</ram:LineTotalAmount></ram:SpecifiedTradeSettlementLineMonetarySummation>
        </ram:SpecifiedLineTradeSettlement></ram:IncludedSupplyChainTradeLineItem><ram:ApplicableHeaderTradeAgreement>";
    let in_francs = r#"</ram:TaxBasisTotalAmount><ram:TaxTotalAmount currencyID="CHF">360.40</ram:TaxTotalAmount>"#;
    let reading = read(&edited(
        cii(),
        &[("<ram:ApplicableHeaderTradeAgreement>", group), ("</ram:TaxBasisTotalAmount>", in_francs)],
    ));
    assert_eq!((reading.verdict, reading.invoice), (Verdict::Valid, read(&cii()).invoice));
}

#[test]
fn allowances_and_charges_must_match_their_stated_sums() {
    let adjustment = |is_charge| {
        format!(
            "<cac:AllowanceCharge><cbc:ChargeIndicator>{is_charge}</cbc:ChargeIndicator><cbc:Amount>9.00</cbc:Amount></cac:AllowanceCharge>"
        )
    };
    let pair = adjustment(false) + &adjustment(true);
    let with_sum = |sum| {
        let stated = format!("<cbc:ChargeTotalAmount>{sum}</cbc:ChargeTotalAmount><cbc:PayableAmount ");
        let (header, line) = (format!("{pair}<cac:TaxTotal>"), format!("{pair}<cac:Item>"));
        read(&edited(ubl(), &[("<cac:TaxTotal>", &header), ("<cac:Item>", &line), ("<cbc:PayableAmount ", &stated)]))
    };
    let Reading { verdict, invoice, .. } = with_sum("9.00");
    assert_eq!((verdict, invoice.allowances[0].amount, invoice.charges[0].amount), (Verdict::Valid, dec!(9), dec!(9)));
    assert_eq!((invoice.lines[0].discount, invoice.lines[0].charge), (Some(dec!(9)), Some(dec!(9))));
    assert_eq!(with_sum("19.00").verdict, Verdict::Invalid);
}

#[test]
fn wrong_sums_are_invalid_and_a_wrong_price_needs_review() {
    assert_eq!(read(&edited(ubl(), &[(">709.06<", ">709.07<")])).verdict, Verdict::Invalid);
    assert_eq!(read(&edited(ubl(), &[(">11.40<", ">12.40<")])).verdict, Verdict::NeedsReview);
}

#[test]
fn a_doubtful_amount_due_holds_the_invoice() {
    let stated = r#"<cbc:PayableAmount currencyID="EUR">709.06</cbc:PayableAmount>"#;
    let cases = [
        (stated.replace("709.06", "709,06"), FindingCode::XmlUnreadable),
        (stated.replace("709.06", &"9".repeat(28)), FindingCode::XmlUnreadable),
        (stated.replace("EUR", "USD"), FindingCode::ConflictingValues),
        (stated.to_owned() + &stated.replace("709", "909"), FindingCode::ConflictingValues),
    ];
    for (doubtful, code) in cases {
        let reading = read(&edited(ubl(), &[(stated, &doubtful)]));
        assert_eq!((reading.verdict, fields_with(&reading, code)), (Verdict::NeedsReview, vec!["amount_due"]));
    }
}

fn hybrid(page: Bill, embedded: String) -> Reading {
    try_read(&draw(&Bill { embedded_xml: Some(embedded), ..page }, |_, amount| amount)).unwrap()
}

#[test]
fn a_hybrid_is_held_for_each_value_on_which_its_page_differs() {
    let page = sample("factur-x.pdf");
    let honest = hybrid(page.clone(), cii());
    assert_eq!((honest.verdict, honest.extractor), (Verdict::Valid, Extractor::Xml));
    let cases = [
        ("invoice_number", edited(cii(), &[("F-2026-0291", "F-2026-0292")])),
        ("invoice_number", edited(cii(), &[("F-2026-0291", "2026-0291")])),
        ("invoice_number", edited(cii(), &[("F-2026-0291", "PO-7958")])),
        ("currency", edited(cii(), &[("EUR", "CHF")])),
        ("payment.iban", edited(cii(), &[(page.iban.as_ref().unwrap(), &sample("german.pdf").iban.unwrap())])),
        ("total", xml::cii(&Bill { items: page.items[..1].to_vec(), ..page.clone() })),
    ];
    for (field, embedded) in cases {
        let reading = hybrid(page.clone(), embedded);
        assert_eq!(reading.verdict, Verdict::NeedsReview, "{field}");
        assert!(fields_with(&reading, FindingCode::XmlMismatch).contains(&field), "{field}: {:?}", reading.findings);
    }
}

#[test]
fn a_total_that_the_page_shows_only_as_a_line_amount_is_held() {
    let embedded = sample("factur-x.pdf");
    let mut page = embedded.clone();
    (page.items[0].quantity, page.items[0].price) = (dec!(1), embedded.sums().total);
    let reading = hybrid(page, cii());
    let message = "The embedded XML gives the total as 2300.40 but the page shows 3246.48.";
    assert!(reading.findings.iter().any(|finding| finding.message == message), "{:?}", reading.findings);
}

#[test]
fn a_deposit_that_only_the_page_deducts_is_held() {
    let reading = hybrid(Bill { prepaid: Some(dec!(500.00)), ..sample("factur-x.pdf") }, cii());
    assert_eq!(fields_with(&reading, FindingCode::XmlMismatch), ["amount_due"]);
}

#[test]
fn a_deposit_that_the_xml_implies_is_taken_from_the_page() {
    let embedded = edited(cii(), &[("<ram:DuePayableAmount>2300.40", "<ram:DuePayableAmount>1800.40")]);
    let reading = hybrid(Bill { prepaid: Some(dec!(500.00)), ..sample("factur-x.pdf") }, embedded);
    assert_eq!((reading.verdict, reading.invoice.prepaid), (Verdict::Valid, Some(dec!(500))));
}

#[test]
fn a_page_from_which_nothing_was_read_must_still_print_the_number_and_total() {
    let page = sample("factur-x.pdf");
    let layouts = crate::generated::layouts(&draw(&page, |_, amount| amount));
    let held_for = |embedded: String| -> Vec<String> {
        let merged =
            crossfoot::einvoice::merge(crossfoot::einvoice::parse(embedded.as_bytes()).unwrap(), vec![], &layouts);
        merged.into_iter().flat_map(|draft| draft.findings).filter_map(|finding| finding.field).collect()
    };
    assert_eq!(held_for(cii()), [""; 0]);
    assert_eq!(held_for(edited(cii(), &[("F-2026-0291", "F-2026-029")])), ["invoice_number"]);
    assert_eq!(held_for(edited(cii(), &[("2300.40", "300.40")])), ["total"]);
    assert_eq!(held_for(edited(cii(), &[("2300.40", "1512.00")])), ["total"]);
    assert_eq!(held_for(edited(cii(), &[("2300.40", "54.00")])), ["total"]);
}
