//! What is bought, and whose money it is.

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Currency, LineKind};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub item_code: String,
    pub description: String,
    pub unit: Option<String>,
    pub kind: LineKind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CostCentre {
    pub cost_centre: String,
    pub name: String,
    /// By date. No two overlap.
    pub budgets: Vec<Budget>,
}

impl CostCentre {
    pub fn budget_on(&self, date: Date) -> Option<&Budget> {
        self.budgets.iter().find(|budget| (budget.start..=budget.end).contains(&date))
    }
}

/// What a cost centre may spend from `start` to `end`, both included, without tax.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub start: Date,
    pub end: Date,
    pub currency: Currency,
    pub amount: Decimal,
}
