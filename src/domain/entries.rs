//! What a caller enters into the ledger, by hand or from a file. The ERP checks each before it becomes a record.

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Budget, Currency, LineKind, OrderStatus};

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSupplier {
    /// Your own number for it. Leave it out to have one made.
    pub supplier_id: Option<String>,
    /// Its legal name.
    pub name: String,
    /// Other names that its invoices carry.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Its VAT, GST or other tax numbers.
    #[serde(default)]
    pub tax_ids: Vec<String>,
    /// Where its invoices go that name no order.
    pub cost_centre: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SupplierChange {
    /// The supplier's id.
    pub supplier_id: String,
    /// Its legal name.
    pub name: Option<String>,
    /// Replaces all of its aliases.
    pub aliases: Option<Vec<String>>,
    /// Replaces all of its tax ids.
    pub tax_ids: Option<Vec<String>>,
    /// Where its invoices go that name no order.
    pub cost_centre: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAccount {
    /// The supplier's id.
    pub supplier_id: String,
    /// The name on the account, if it is not the supplier's.
    pub holder: Option<String>,
    /// Give this, or else account_number with routing_number or bank_code.
    pub iban: Option<String>,
    /// May accompany iban.
    pub bic: Option<String>,
    /// The nine digits of a bank in the United States.
    pub routing_number: Option<String>,
    /// A sort code, BSB, IFSC or the like.
    pub bank_code: Option<String>,
    /// The number at that bank.
    pub account_number: Option<String>,
    /// Whether an account in the United States is a savings account.
    #[serde(default)]
    pub savings: bool,
    /// True keeps the supplier's present account in use. Otherwise this one replaces it once it is verified.
    #[serde(default)]
    pub additional: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewItem {
    /// Your own code for it.
    pub item_code: String,
    /// What it is.
    pub description: String,
    /// What it is counted in, such as pcs or kg.
    pub unit: Option<String>,
    /// `goods` (the default) need a receipt; `service` and `freight` do not.
    pub kind: Option<LineKind>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCostCentre {
    /// Your own code for it.
    pub cost_centre: String,
    /// What it is called.
    pub name: Option<String>,
    /// Each is added, or replaces the one with the same start.
    #[serde(default)]
    pub budgets: Vec<Budget>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrder {
    /// The number that the supplier will print on its invoice.
    pub order_number: String,
    /// The supplier's id, or else its name.
    pub supplier_id: String,
    /// An ISO 4217 code such as EUR.
    pub currency: Currency,
    /// Whose budget it takes.
    pub cost_centre: Option<String>,
    /// As YYYY-MM-DD. Leave it out for today.
    pub order_date: Option<Date>,
    /// What is ordered, at prices without tax.
    pub lines: Vec<NewOrderLine>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrderLine {
    /// Its number on the order. Leave it out for the next one.
    pub line: Option<u32>,
    /// `goods` need a receipt; `service` and `freight` do not. The default is the item's, or else `goods`.
    pub kind: Option<LineKind>,
    pub item_code: Option<String>,
    /// The supplier's own code for the item.
    pub supplier_item_code: Option<String>,
    /// The default is the item's.
    pub description: Option<String>,
    pub quantity: Decimal,
    /// The default is the item's.
    pub unit: Option<String>,
    pub unit_price: Decimal,
    /// How many units the price is for, where that is not one.
    pub price_base_quantity: Option<Decimal>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderChange {
    /// The order's number.
    pub order_number: String,
    /// `closed` ends billing; `cancelled` also frees the budget; `open` undoes either.
    pub status: Option<OrderStatus>,
    /// Whose budget it takes.
    pub cost_centre: Option<String>,
    /// Each replaces the line with its number, or is added. A quantity of 0 withdraws a line.
    #[serde(default)]
    pub lines: Vec<NewOrderLine>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReceipt {
    /// The order's number.
    pub order_number: String,
    /// The delivery note's or your own number. Sending the same one again records nothing more.
    pub reference: String,
    /// As YYYY-MM-DD. Leave it out for today.
    pub date: Option<Date>,
    /// Who took the goods, if it was not you.
    pub received_by: Option<String>,
    /// The quantities, in the order's units.
    pub lines: Vec<NewReceiptLine>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReceiptLine {
    /// The number of the order's line. It may be left out if the item code, or an order of one line, settles it.
    pub line: Option<u32>,
    pub item_code: Option<String>,
    /// Above zero, in a return too.
    pub quantity: Decimal,
}
