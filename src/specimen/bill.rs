//! What an invented invoice says, its arithmetic, and its label.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::{Value, json};

use super::style::Style;
use super::words::Words;

#[derive(Clone)]
pub struct Bill {
    pub words: Words,
    pub style: Style,
    pub credit_note: bool,
    pub number: String,
    pub issued: Date,
    pub due: Option<Date>,
    pub order: Option<String>,
    pub seller: Company,
    pub buyer: Company,
    pub iban: Option<String>,
    pub items: Vec<Item>,
    pub scheme: Scheme,
    /// This and `freight` need every item to have the same rate.
    pub discount_percent: Option<Decimal>,
    pub freight: Option<Decimal>,
    pub prepaid: Option<Decimal>,
    /// How far the subtotal, and all that follows from it, overstates the lines.
    pub overstated: Decimal,
    /// Titles and paragraphs for a last page.
    pub terms: &'static [(&'static str, &'static str)],
    pub embedded_xml: Option<String>,
}

#[derive(Clone)]
pub struct Company {
    pub name: String,
    pub address: Vec<String>,
    pub tax_id: Option<String>,
}

#[derive(Clone)]
pub struct Item {
    pub code: String,
    pub description: String,
    pub quantity: Decimal,
    pub price: Decimal,
    pub discount_percent: Decimal,
    pub rate: Decimal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    Untaxed,
    PerRate,
    /// Tax is rounded on each line and then summed.
    PerLine,
    /// Prices include tax.
    Gross,
    /// Two taxes at half the rate each, as CGST and SGST.
    Halves,
    /// A second tax at this rate on the same base, as GST and PST.
    Stacked(Decimal),
    /// Freight is added after tax.
    SalesTax,
}

pub struct Sums {
    pub subtotal: Decimal,
    pub discount: Option<Decimal>,
    /// After the discount and any taxed freight.
    pub net: Decimal,
    pub taxes: Vec<TaxRow>,
    pub tax: Decimal,
    pub total: Decimal,
    pub due: Decimal,
}

pub struct TaxRow {
    /// The key of its name in `Words`.
    pub name: &'static str,
    pub rate: Decimal,
    pub base: Decimal,
    pub amount: Decimal,
}

pub fn company(name: &str, address: [&str; 2], tax_id: Option<&str>) -> Company {
    Company { name: name.into(), address: address.map(Into::into).into(), tax_id: tax_id.map(Into::into) }
}

pub fn cents(value: Decimal) -> Decimal {
    let mut rounded = value.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(2);
    rounded
}

fn percent_of(base: Decimal, percent: Decimal) -> Decimal {
    cents(base * percent / Decimal::ONE_HUNDRED)
}

/// The IBAN, with its check digits, of a country's own account number.
pub fn iban(country: &str, account: &str) -> String {
    let values = account.chars().chain(country.chars()).chain(['0', '0']).map(|sign| sign.to_digit(36).unwrap());
    let rest = values.fold(0, |rest, value| (rest * if value > 9 { 100 } else { 10 } + value) % 97);
    format!("{country}{:02}{account}", 98 - rest)
}

impl Item {
    pub fn amount(&self) -> Decimal {
        percent_of(self.quantity * self.price, Decimal::ONE_HUNDRED - self.discount_percent)
    }

    pub fn tax(&self) -> Decimal {
        percent_of(self.amount(), self.rate)
    }
}

impl Bill {
    pub fn sums(&self) -> Sums {
        let lines: Decimal = self.items.iter().map(Item::amount).sum();
        let subtotal = lines + self.overstated;
        let discount = self.discount_percent.map(|percent| percent_of(subtotal, percent));
        let before_freight = subtotal - discount.unwrap_or_default();
        let before_tax = before_freight + self.freight.unwrap_or_default();
        let net = if self.scheme == Scheme::SalesTax { before_freight } else { before_tax };

        let mut bases = BTreeMap::from([(self.items[0].rate, net - lines)]);
        for item in &self.items {
            *bases.entry(item.rate).or_default() += item.amount();
        }
        let taxes: Vec<TaxRow> = bases.into_iter().flat_map(|(rate, base)| self.taxes_on(base, rate)).collect();
        let tax: Decimal = taxes.iter().map(|row| row.amount).sum();
        let total = if self.scheme == Scheme::Gross { before_tax } else { before_tax + tax };
        Sums { subtotal, discount, net, taxes, tax, total, due: total - self.prepaid.unwrap_or_default() }
    }

    fn taxes_on(&self, base: Decimal, rate: Decimal) -> Vec<TaxRow> {
        let row = |name, rate| TaxRow { name, rate, base, amount: percent_of(base, rate) };
        match self.scheme {
            Scheme::Untaxed => Vec::new(),
            Scheme::PerRate | Scheme::SalesTax => vec![row("tax", rate)],
            Scheme::PerLine => {
                let amount = self.items.iter().filter(|item| item.rate == rate).map(Item::tax).sum();
                vec![TaxRow { amount, ..row("tax", rate) }]
            }
            Scheme::Gross => {
                let amount = cents(base * rate / (Decimal::ONE_HUNDRED + rate));
                vec![TaxRow { amount, base: base - amount, ..row("tax", rate) }]
            }
            Scheme::Halves => vec![row("first_tax", rate / Decimal::TWO), row("second_tax", rate / Decimal::TWO)],
            Scheme::Stacked(second) => vec![row("tax", rate), row("second_tax", second)],
        }
    }

    /// The truth. A list holds every acceptable answer.
    pub fn label(&self) -> Value {
        let sums = self.sums();
        let adds_up = self.overstated.is_zero();
        let mut label = json!({
            "labels": "generated",
            "language": &self.words["language"],
            "adds_up": adds_up,
            "verdict": if adds_up { "valid" } else { "invalid" },
            "fields": {
                "document_type": if self.credit_note { "credit_note" } else { "invoice" },
                "invoice_number": self.number,
                "issue_date": self.issued,
                "due_date": self.due,
                "currency": &self.words["currency"],
                "po_number": self.order,
                "seller_name": self.seller.name,
                "seller_tax_id": self.seller.tax_id,
                "buyer_name": self.buyer.name,
                "iban": self.iban,
                "tax_total": sums.tax,
                "total": sums.total,
                "amount_due": sums.due,
            },
        });
        if self.scheme != Scheme::Gross {
            let adjusted = sums.net != sums.subtotal;
            label["fields"]["subtotal"] =
                if adjusted { json!([sums.subtotal, sums.net]) } else { json!(sums.subtotal) };
        }
        let lines = self.items.iter().map(|item| {
            json!({"description": item.description, "quantity": item.quantity, "unit_price": item.price, "amount": item.amount()})
        });
        label["lines"] = lines.collect();
        label
    }
}
