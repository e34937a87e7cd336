//! What an invoice says, as printed. `None` means "not printed", never zero.

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Currency;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Invoice {
    pub document_type: DocumentType,
    pub invoice_number: Option<String>,
    pub issue_date: Option<Date>,
    pub due_date: Option<Date>,
    pub currency: Option<Currency>,
    /// The buyer's purchase order.
    pub po_number: Option<String>,
    pub references: Vec<Reference>,
    pub service_period: Option<Period>,
    pub payment_terms: Option<String>,
    pub seller: Party,
    pub buyer: Party,
    pub payment: Payment,
    pub lines: Vec<LineItem>,
    /// Whether the document says that its prices include tax.
    pub prices_include_tax: bool,
    /// The printed sum before tax: of the lines or, where only that is printed, after allowances and charges.
    pub subtotal: Option<Decimal>,
    /// Discounts on the whole invoice. A positive amount lowers the total.
    pub allowances: Vec<Adjustment>,
    /// Freight, fees and the like on the whole invoice.
    pub charges: Vec<Adjustment>,
    /// The sum after allowances and charges and before tax, where it is printed as well as the subtotal.
    pub net_total: Option<Decimal>,
    /// One entry for each tax and rate.
    pub taxes: Vec<Tax>,
    pub tax_total: Option<Decimal>,
    /// Added to the sum of the figures above, before the total or between it and the amount due.
    pub rounding: Option<Decimal>,
    /// What this invoice charges, tax included, before any payment or earlier balance.
    pub total: Option<Decimal>,
    /// Already paid towards this invoice.
    pub prepaid: Option<Decimal>,
    /// Tax or retention that the buyer keeps back.
    pub withholding: Option<Decimal>,
    /// Owed from earlier invoices, after the payments made on them.
    pub previous_balance: Option<Decimal>,
    pub amount_due: Option<Decimal>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DocumentType {
    Invoice,
    CreditNote,
    /// A quote, order, pro forma, statement, reminder, delivery note or anything else.
    #[default]
    Other,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Party {
    pub name: Option<String>,
    /// The VAT or GST number, or else the national tax number.
    pub tax_id: Option<String>,
    pub address: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Payment {
    /// The seller's IBAN, without spaces.
    pub iban: Option<String>,
    pub bic: Option<String>,
    pub account_number: Option<String>,
    /// A routing number, sort code, BSB or IFSC.
    pub bank_code: Option<String>,
    /// What the seller wants quoted on the transfer.
    pub reference: Option<String>,
    pub method: Option<PaymentMethod>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentMethod {
    Transfer,
    DirectDebit,
    Card,
    AlreadyPaid,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reference {
    pub kind: ReferenceKind,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReferenceKind {
    CustomerNumber,
    BuyerReference,
    Contract,
    DeliveryNote,
    /// The invoice that this document corrects or credits.
    PrecedingInvoice,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Period {
    pub start: Date,
    pub end: Date,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LineItem {
    pub description: Option<String>,
    pub item_code: Option<String>,
    pub quantity: Option<Decimal>,
    pub unit: Option<String>,
    pub unit_price: Option<Decimal>,
    /// How many units the price is for, where that is not one.
    pub price_base_quantity: Option<Decimal>,
    /// Discounts in percent, applied one after another.
    pub discount_percents: Vec<Decimal>,
    /// A discount on this line as an amount.
    pub discount: Option<Decimal>,
    /// A surcharge on this line as an amount.
    pub charge: Option<Decimal>,
    /// In percent.
    pub tax_rate: Option<Decimal>,
    pub tax_amount: Option<Decimal>,
    pub amount: Option<Decimal>,
    /// The amount with tax, where it is printed as well.
    pub gross_amount: Option<Decimal>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Adjustment {
    pub description: Option<String>,
    pub percent: Option<Decimal>,
    pub amount: Decimal,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tax {
    pub name: Option<String>,
    /// In percent.
    pub rate: Option<Decimal>,
    /// The sum that the rate applies to.
    pub base: Option<Decimal>,
    pub amount: Decimal,
}
