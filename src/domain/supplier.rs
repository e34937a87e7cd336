//! Suppliers. Their bank accounts are a type of their own, so that showing a supplier never shows one.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Supplier {
    pub supplier_id: String,
    pub name: String,
    /// Other names that its invoices carry.
    pub aliases: Vec<String>,
    pub tax_ids: Vec<String>,
    /// Where its invoices go that name no order.
    pub cost_centre: Option<String>,
    /// While there is one, nothing is paid to it.
    pub hold: Option<Hold>,
    /// The user who created it.
    pub set_up_by: String,
    pub set_up_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hold {
    pub reason: String,
    pub placed_by: String,
    pub placed_at: Timestamp,
}

impl Supplier {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }
}
