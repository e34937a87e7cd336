//! Chunks for an XML invoice, which has no page: its reading, set out as a printed invoice would be.

use std::fmt::Display;

use super::{Piece, table, windows};
use crate::domain::{Adjustment, Chunk, ChunkKind, DocumentType, Invoice, LineItem, Party, Reading};

pub fn of_reading(reading: &Reading) -> Vec<Chunk> {
    let invoice = &reading.invoice;
    let chunk = |kind, text, descriptions: &[&str]| {
        Piece { kind, rect: None, section: None, text }.into_chunk(1, 0, descriptions)
    };
    let windowed =
        |kind, text: String| windows::pack(&[&text]).into_iter().map(move |(_, text)| chunk(kind, text, &[]));
    let heading = ["Code", "Description", "Quantity", "Unit", "Unit price", "Tax %", "Amount"].map(str::to_owned);
    let rows: Vec<Vec<String>> = invoice.lines.iter().map(row).collect();
    let tables = table::markdown((!rows.is_empty()).then_some(&heading), &rows).into_iter().map(|(span, text)| {
        let descriptions: Vec<&str> =
            invoice.lines[span].iter().filter_map(|line| line.description.as_deref()).collect();
        chunk(ChunkKind::Table, text, &descriptions)
    });
    windowed(ChunkKind::Header, header(invoice))
        .chain(tables)
        .chain(windowed(ChunkKind::Totals, totals(invoice)))
        .chain(windowed(ChunkKind::Text, payment(invoice)))
        .collect()
}

/// Lines of "caption: value", for the values that are there.
#[derive(Default)]
struct Lines(Vec<String>);

impl Lines {
    fn add(&mut self, caption: &str, value: Option<impl Display>) -> &mut Self {
        self.0.extend(value.map(|value| format!("{caption}: {value}")));
        self
    }

    fn party(&mut self, role: &str, party: &Party) -> &mut Self {
        self.add(role, party.name.as_ref()).add("Address", party.address.as_ref()).add("Tax ID", party.tax_id.as_ref())
    }

    fn adjustments(&mut self, kind: &str, adjustments: &[Adjustment]) -> &mut Self {
        for adjustment in adjustments {
            self.add(adjustment.description.as_deref().unwrap_or(kind), Some(adjustment.amount));
        }
        self
    }

    fn text(&self) -> String {
        self.0.join("\n")
    }
}

fn header(invoice: &Invoice) -> String {
    let title = match invoice.document_type {
        DocumentType::Invoice => "Invoice",
        DocumentType::CreditNote => "Credit note",
        DocumentType::Other => "Document",
    };
    let mut lines = Lines::default();
    lines
        .add(title, invoice.invoice_number.as_ref())
        .add("Date", invoice.issue_date)
        .add("Due", invoice.due_date)
        .add("Period", invoice.service_period.map(|period| format!("{} to {}", period.start, period.end)))
        .add("Order", invoice.po_number.as_ref());
    for reference in &invoice.references {
        lines.add("Reference", Some(&reference.value));
    }
    lines.party("Seller", &invoice.seller).party("Bill to", &invoice.buyer).text()
}

fn row(line: &LineItem) -> Vec<String> {
    let [quantity, price, rate, amount] = [line.quantity, line.unit_price, line.tax_rate, line.amount]
        .map(|figure| figure.map(|figure| figure.to_string()));
    let cells = [line.item_code.clone(), line.description.clone(), quantity, line.unit.clone(), price, rate, amount];
    cells.into_iter().map(Option::unwrap_or_default).collect()
}

fn totals(invoice: &Invoice) -> String {
    let mut lines = Lines::default();
    lines
        .add("Subtotal", invoice.subtotal)
        .adjustments("Allowance", &invoice.allowances)
        .adjustments("Charge", &invoice.charges)
        .add("Net total", invoice.net_total);
    for tax in &invoice.taxes {
        let rate = tax.rate.map(|rate| format!(" {rate}%")).unwrap_or_default();
        lines.add(&format!("{}{rate}", tax.name.as_deref().unwrap_or("Tax")), Some(tax.amount));
    }
    lines
        .add("Total tax", invoice.tax_total)
        .add("Rounding", invoice.rounding)
        .add("Total", invoice.total)
        .add("Prepaid", invoice.prepaid)
        .add("Withheld", invoice.withholding)
        .add("Previous balance", invoice.previous_balance)
        .add("Amount due", invoice.amount_due)
        .add("Currency", invoice.currency.map(|currency| currency.code().to_owned()))
        .text()
}

fn payment(invoice: &Invoice) -> String {
    let terms = Lines::default().add("Payment terms", invoice.payment_terms.as_ref()).text();
    let account = Lines::default()
        .add("IBAN", invoice.payment.iban.as_ref())
        .add("BIC", invoice.payment.bic.as_ref())
        .add("Account", invoice.payment.account_number.as_ref())
        .add("Bank code", invoice.payment.bank_code.as_ref())
        .add("Payment reference", invoice.payment.reference.as_ref())
        .text();
    [terms, account].join(windows::PARAGRAPH_BREAK).trim().to_owned()
}
