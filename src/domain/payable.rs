//! An invoice on its way to payment: what people decided about it, and the approvals that bind it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AccountNumber, Allocation, Caller, Collection, Currency, ExceptionType, InvoiceStatus, InvoiceSummary, Match,
    Pairing, StoredInvoice,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Payable {
    /// Rises in the order in which invoices were stored.
    pub position: i64,
    pub stored: StoredInvoice,
    pub handling: Handling,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Handling {
    /// Null while the seller is unknown or ambiguous.
    pub supplier_id: Option<String>,
    pub assigned: Assignment,
    /// The users who entered, corrected, confirmed or assigned it, or cleared it as a duplicate.
    pub edited_by: BTreeSet<String>,
    /// Invoices that a person found this version not to repeat, each with the version that was compared.
    pub not_duplicate_of: BTreeMap<String, u32>,
    pub last_match: Option<Match>,
    /// Its approval, unless that is void.
    pub approval_id: Option<String>,
    pub rejection: Option<Decision>,
}

/// What a person chose where the document does not say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    pub supplier_id: Option<String>,
    pub cost_centre: Option<String>,
    pub pairings: Vec<Pairing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub user: String,
    pub at: Timestamp,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct OpenInvoice {
    #[serde(flatten)]
    pub summary: InvoiceSummary,
    pub supplier_id: Option<String>,
    /// Of the last match.
    pub exception_type: Option<ExceptionType>,
    pub approval_id: Option<String>,
}

/// Its terms never change. If the invoice's do, it becomes void.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub approval_id: String,
    pub invoice_id: String,
    pub collection: Collection,
    pub status: ApprovalStatus,
    /// The SHA-256 of the terms.
    pub digest: String,
    pub terms: Terms,
    /// The users who asked for it, themselves or through an agent.
    pub requested_by: BTreeSet<String>,
    pub requested_at: Timestamp,
    pub approvers_needed: usize,
    /// Each of them accepted every variance in the terms.
    pub approved_by: Vec<Decision>,
    pub rejection: Option<Decision>,
    pub void_because: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    Void,
}

/// What an approver is shown, and all that their approval allows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Terms {
    pub invoice_id: String,
    pub version: u32,
    pub invoice_number: String,
    pub issue_date: Date,
    pub kind: TermsKind,
    pub supplier_id: String,
    pub payee: String,
    /// A verified account from the supplier's record. Null if we transfer nothing.
    pub account: Option<PayeeAccount>,
    pub payment_reference: Option<String>,
    pub currency: Currency,
    /// With tax. Approval limits apply to it.
    pub total: Decimal,
    pub tax: Decimal,
    pub credits: Vec<AppliedCredit>,
    /// The total less what was prepaid or withheld, and less the credits.
    pub amount: Decimal,
    pub allocations: Vec<Allocation>,
    /// For an invoice with no order.
    pub cost_centre: Option<String>,
    /// The invoice that a credit note names.
    pub credited_invoice_id: Option<String>,
    /// The names of the variances that an approver must accept.
    pub variances: Vec<String>,
}

/// We pay a `transfer`. The supplier takes a `collected` bill itself. A `credit` is netted against invoices.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TermsKind {
    Transfer,
    Collected,
    Credit,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PayeeAccount {
    pub account_id: String,
    pub holder: String,
    /// Null for an agent.
    pub number: Option<AccountNumber>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedCredit {
    /// The credit note's invoice_id.
    pub credit_id: String,
    pub amount: Decimal,
}

/// An approved credit note, as one invoice sees it.
#[derive(Debug, Clone, PartialEq)]
pub struct OpenCredit {
    pub credit_id: String,
    /// What other invoices have not taken of it.
    pub available: Decimal,
    /// What this invoice's approval has taken.
    pub reserved: Decimal,
    /// The invoice that it names, if that is stored.
    pub credited: Option<(String, InvoiceStatus)>,
}

/// An allocation as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub invoice_id: String,
    pub allocation: Allocation,
    /// False while its invoice is held, or its credit note is not approved.
    pub counted: bool,
    /// The invoice that its credit note names.
    pub offsets: Option<String>,
}

impl Approval {
    /// Only people see a supplier's account numbers.
    pub fn shown_to(mut self, caller: &Caller) -> Self {
        if let Some(account) = self.terms.account.as_mut().filter(|_| caller.is_agent()) {
            account.number = None;
        }
        self
    }
}

impl InvoiceStatus {
    /// Whether money has moved or been netted, or is about to move, so that nothing about the invoice may change.
    pub fn is_committed(self) -> bool {
        matches!(self, Self::Scheduled | Self::Paid | Self::Settled)
    }
}

impl Claim {
    /// The claims on one order that count against `invoice_id`. A credit note releases only what its invoice took.
    pub fn counted_for<'a>(claims: &'a [Self], invoice_id: Option<&'a str>) -> impl Iterator<Item = &'a Self> {
        let counted = || claims.iter().filter(|claim| claim.counted);
        let billing: BTreeSet<&str> = counted().map(|claim| claim.invoice_id.as_str()).chain(invoice_id).collect();
        counted()
            .filter(move |claim| Some(claim.invoice_id.as_str()) != invoice_id)
            .filter(move |claim| claim.offsets.as_deref().is_none_or(|credited| billing.contains(credited)))
    }
}
