//! The result of a three-way match. `docs/matching.md` explains each exception.

use rust_decimal::{Decimal, dec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Allocation;

/// The `[matching]` table of the policy. Amounts are in the invoice's currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerances {
    /// A price up to and including this much above the order's passes.
    pub price_percent: Decimal,
    /// The most that such prices may add to one invoice.
    pub price_cap: Decimal,
    /// A quantity this much or more over the order cannot be accepted.
    pub quantity_percent: Decimal,
    /// Charges that no order line covers pass up to this sum on one invoice.
    pub unordered_charges: Decimal,
    /// Tax above this share of the amount without tax is a price variance.
    pub tax_percent: Decimal,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self {
            price_percent: dec!(2),
            price_cap: dec!(250),
            quantity_percent: dec!(20),
            unordered_charges: dec!(0),
            tax_percent: dec!(30),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    /// Whether there is no exception.
    pub matched: bool,
    /// The type of the gravest exception.
    pub exception_type: Option<ExceptionType>,
    pub explanation: String,
    /// The gravest first.
    pub exceptions: Vec<Exception>,
    /// The orders that it was matched against. Empty for an invoice that names none.
    pub orders: Vec<String>,
    pub lines: Vec<MatchedLine>,
    /// What it bills of each order line.
    pub allocations: Vec<Allocation>,
}

/// From the gravest down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExceptionType {
    UnknownSupplier,
    Duplicate,
    ChangedBankAccount,
    PossibleDuplicate,
    SupplierHold,
    WrongBuyer,
    WrongSupplier,
    MissingOrder,
    ClosedOrder,
    WrongCurrency,
    UnorderedLine,
    AmbiguousLine,
    QuantityVariance,
    MissingReceipt,
    UnverifiedAccount,
    AmountDue,
    CreditPending,
    Budget,
    PriceVariance,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exception {
    #[serde(rename = "type")]
    pub kind: ExceptionType,
    /// The name by which an approver may accept it, such as `price:PO-1001:2`. Null if nobody may.
    pub variance: Option<String>,
    pub message: String,
}

/// An invoice line beside its order line. A line that is spread over several order lines has an entry for each.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MatchedLine {
    /// From 1. Null for a charge on the whole invoice.
    pub invoice_line: Option<u32>,
    pub description: Option<String>,
    pub quantity: Option<Decimal>,
    /// Without tax, after discounts.
    pub amount: Decimal,
    /// Null if it is paired with no order line.
    pub order: Option<Comparison>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub order_number: String,
    pub line: u32,
    pub paired_by: PairedBy,
    pub ordered: Decimal,
    /// Less returns. Null where no receipt is needed.
    pub received: Option<Decimal>,
    /// By other invoices, less credit notes.
    pub billed_before: Decimal,
    /// How far all invoices together, this one included, go over the ordered quantity.
    pub quantity_variance: Decimal,
    /// What the line comes to at the order's price.
    pub expected_amount: Decimal,
    /// The amount less the expected amount.
    pub price_variance: Decimal,
    pub price_variance_percent: Option<Decimal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PairedBy {
    Person,
    ItemCode,
    Description,
    /// One description holds all the words of the other, and the price does not speak against it.
    SimilarDescription,
    /// The invoice prints no lines, and the order is for one service.
    OnlyLine,
    /// A charge, set against the order's freight line.
    Freight,
}

/// A person's word that an invoice line bills this order line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pairing {
    /// From 1. An invoice without lines counts as one line.
    pub invoice_line: u32,
    pub order_number: String,
    pub order_line: u32,
}

impl Exception {
    /// One that no approver may accept.
    pub fn hold(kind: ExceptionType, message: impl Into<String>) -> Self {
        Self { kind, variance: None, message: message.into() }
    }
}

impl Match {
    /// The same match with further exceptions, such as those that only the store can find.
    pub fn with(mut self, exceptions: impl IntoIterator<Item = Exception>) -> Self {
        self.exceptions.extend(exceptions);
        self.exceptions.sort_by_key(|exception| (exception.variance.is_some(), exception.kind));
        if let Some(gravest) = self.exceptions.first() {
            let messages: Vec<&str> = self.exceptions.iter().map(|exception| exception.message.as_str()).collect();
            (self.matched, self.exception_type, self.explanation) = (false, Some(gravest.kind), messages.join(" "));
        }
        self
    }

    /// Whether it has an exception that no approver may accept.
    pub fn is_held(&self) -> bool {
        self.exceptions.iter().any(|exception| exception.variance.is_none())
    }
}
