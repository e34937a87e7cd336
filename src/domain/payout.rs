//! Payments that we make, the runs that carry them to a bank, and the accounts that they come from.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Collection, Currency};

/// The payment of one invoice, in full, on one approval.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payout {
    pub payment_id: String,
    pub invoice_id: String,
    pub collection: Collection,
    pub approval_id: String,
    pub status: PayoutStatus,
    pub method: PayoutMethod,
    pub amount: Decimal,
    pub currency: Currency,
    pub payee: String,
    /// The supplier's verified account. An external payment has none.
    pub account_id: Option<String>,
    pub invoice_number: String,
    pub due_date: Option<Date>,
    pub run_id: Option<String>,
    /// What the bank calls it: an end-to-end id, a trace number, a transfer's id, or an external payment's reference.
    pub bank_reference: Option<String>,
    /// How often it was sent to the bank's API, always with the same idempotency key.
    pub sends: u32,
    /// Why it has this status, or what holds it up.
    pub note: Option<String>,
    pub scheduled_by: String,
    pub scheduled_at: Timestamp,
    pub updated_at: Timestamp,
}

/// `exported` is in a bank file. `sending` has an unknown outcome. `stalled` was sent, is unknown to the bank and
/// cannot be sent again for now. `submitted` was accepted by the bank. `cancelled`, `failed` and `returned` paid nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PayoutStatus {
    Scheduled,
    Exported,
    Sending,
    Stalled,
    Submitted,
    Paid,
    Cancelled,
    Failed,
    Returned,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PayoutMethod {
    Sepa,
    Nacha,
    Increase,
    External,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileFormat {
    Sepa,
    Nacha,
}

/// A released bank file. Neither it nor its bytes ever change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PaymentRun {
    pub run_id: String,
    pub format: FileFormat,
    /// The day on which the bank is asked to pay.
    pub execution_date: Date,
    /// The number of payments, to compare with what the bank shows on upload.
    pub count: usize,
    /// Their sum, to compare with what the bank shows on upload.
    pub total: Decimal,
    pub currency: Currency,
    pub payment_ids: Vec<String>,
    pub filename: String,
    /// The file's SHA-256, in hexadecimal.
    pub sha256: String,
    pub released_by: String,
    pub released_at: Timestamp,
}

/// `[payments]` in `policy.toml`: our own accounts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Payers {
    pub sepa: Option<SepaPayer>,
    pub nacha: Option<NachaPayer>,
    /// With it, dollars go through Increase and not into a NACHA file.
    pub increase: Option<IncreasePayer>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SepaPayer {
    pub name: String,
    pub iban: String,
    pub bic: Option<String>,
    pub address: Option<PostalAddress>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PostalAddress {
    pub street: Option<String>,
    pub postcode: Option<String>,
    pub town: String,
    pub country: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NachaPayer {
    pub name: String,
    /// The ten characters by which the bank knows us, and so which account it debits.
    pub company_id: String,
    pub bank_name: String,
    pub routing_number: String,
    /// Where the bank wants another value than `company_id` in the file's header.
    pub immediate_origin: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IncreasePayer {
    pub name: String,
    pub account_id: String,
}

impl Payout {
    /// Whether a person ended it after it was sent. The bank may yet act on it, which `bank_reference` then shows.
    pub fn was_given_up(&self) -> bool {
        self.status == PayoutStatus::Cancelled && self.sends > 0
    }
}

impl PayoutStatus {
    /// Whether the money has gone or may still go. The index `one_live_payment` says the same.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Cancelled | Self::Failed | Self::Returned)
    }
}

impl From<FileFormat> for PayoutMethod {
    fn from(format: FileFormat) -> Self {
        match format {
            FileFormat::Sepa => Self::Sepa,
            FileFormat::Nacha => Self::Nacha,
        }
    }
}
