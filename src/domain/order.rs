//! Purchase orders, what was received on them, and what invoices have claimed of them. Prices are without tax.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Currency;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    pub order_number: String,
    pub supplier_id: String,
    pub currency: Currency,
    pub cost_centre: Option<String>,
    pub order_date: Date,
    pub status: OrderStatus,
    pub lines: Vec<OrderLine>,
    pub created_by: String,
}

/// Only an `open` order can be received or billed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderStatus {
    Open,
    Closed,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OrderLine {
    /// Its number on the order.
    pub line: u32,
    pub kind: LineKind,
    pub item_code: Option<String>,
    /// The supplier's own code for the item.
    pub supplier_item_code: Option<String>,
    pub description: String,
    pub quantity: Decimal,
    pub unit: Option<String>,
    pub unit_price: Decimal,
    /// How many units the price is for.
    pub price_base_quantity: Decimal,
}

/// `goods` are billed up to what was received. A `service` needs no receipt. `freight` covers an invoice's charges
/// up to its amount.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    #[default]
    Goods,
    Service,
    Freight,
}

/// Goods that came in or went back. It never changes: a mistake is undone by the opposite kind.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// The delivery note's or the ERP's number, once for each order and kind.
    pub reference: String,
    pub order_number: String,
    pub kind: ReceiptKind,
    pub date: Date,
    pub lines: Vec<ReceiptLine>,
    /// Who took the goods, where that is not the user who recorded it.
    pub received_by: Option<String>,
    pub recorded_by: String,
    pub recorded_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReceiptKind {
    Receipt,
    Return,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReceiptLine {
    /// The number of the order's line.
    pub line: u32,
    /// Above zero, in a return too.
    pub quantity: Decimal,
}

/// An order with all of its receipts and returns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Purchase {
    pub order: Order,
    pub receipts: Vec<Receipt>,
}

/// The orders that an invoice names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NamedOrders {
    pub found: Vec<Purchase>,
    /// The numbers, as printed, that no order has.
    pub missing: Vec<String>,
}

/// What one invoice bills of one order line, without tax. A credit note's are negative.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Allocation {
    pub order_number: String,
    pub line: u32,
    pub quantity: Decimal,
    pub amount: Decimal,
}

impl Order {
    pub fn total(&self) -> Decimal {
        self.lines
            .iter()
            .map(|line| line.amount().round_dp(self.currency.decimals()))
            .fold(Decimal::ZERO, Decimal::saturating_add)
    }
}

impl OrderLine {
    /// What so many units cost at the agreed price, unrounded.
    pub fn cost_of(&self, quantity: Decimal) -> Decimal {
        quantity.saturating_mul(self.unit_price).checked_div(self.price_base_quantity).unwrap_or(Decimal::MAX)
    }

    pub fn amount(&self) -> Decimal {
        self.cost_of(self.quantity)
    }
}

impl Purchase {
    /// Whether this user recorded a receipt on the order, or is named on one as having taken the goods.
    pub fn was_received_by(&self, user: &str) -> bool {
        let receipts = self.receipts.iter().filter(|receipt| receipt.kind == ReceiptKind::Receipt);
        receipts
            .flat_map(|receipt| receipt.received_by.iter().chain([&receipt.recorded_by]))
            .any(|name| name.eq_ignore_ascii_case(user))
    }

    /// Received less returned, by line number. A line with no receipt is absent.
    pub fn received(&self) -> HashMap<u32, Decimal> {
        let mut received = HashMap::new();
        for receipt in &self.receipts {
            for &ReceiptLine { line, quantity } in &receipt.lines {
                *received.entry(line).or_default() +=
                    if receipt.kind == ReceiptKind::Return { -quantity } else { quantity };
            }
        }
        received
    }
}
