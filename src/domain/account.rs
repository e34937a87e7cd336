//! Suppliers' bank accounts. One person proposes an account and another verifies it; its numbers never change.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::code_key;
use super::{Currency, Payment};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BankAccount {
    pub account_id: String,
    pub supplier_id: String,
    /// The name on the account.
    pub holder: String,
    pub number: AccountNumber,
    pub status: AccountStatus,
    /// Whether verifying it leaves the supplier's other accounts in use.
    pub additional: bool,
    pub proposed_by: String,
    pub proposed_at: Timestamp,
    pub verified_by: Option<String>,
    pub verified_at: Option<Timestamp>,
}

/// Only a `verified` account is paid, or recognised on an invoice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AccountStatus {
    Proposed,
    Verified,
    Retired,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "scheme", rename_all = "snake_case")]
pub enum AccountNumber {
    Iban {
        iban: String,
        bic: Option<String>,
    },
    /// An account in the United States.
    Ach {
        routing_number: String,
        account_number: String,
        savings: bool,
    },
    /// Any other national account, with its sort code, BSB, IFSC or the like.
    Domestic {
        bank_code: String,
        account_number: String,
    },
}

impl BankAccount {
    /// The account that a transfer goes to: the oldest verified one that takes the currency. No document has a say.
    pub fn payee(accounts: &[Self], currency: Currency) -> Option<&Self> {
        accounts.iter().filter(|account| account.is_verified()).find(|account| match account.number {
            AccountNumber::Iban { .. } => currency.code() == "EUR",
            AccountNumber::Ach { .. } => currency.code() == "USD",
            AccountNumber::Domestic { .. } => false,
        })
    }

    pub fn is_verified(&self) -> bool {
        self.status == AccountStatus::Verified
    }
}

impl AccountNumber {
    /// The same for two spellings of one account.
    pub fn key(&self) -> String {
        match self {
            Self::Iban { iban, .. } => code_key(iban),
            Self::Ach { routing_number: bank, account_number, .. }
            | Self::Domestic { bank_code: bank, account_number } => national_key(bank, account_number),
        }
    }

    /// The keys of the accounts that an invoice shows in full.
    pub fn keys_shown(payment: &Payment) -> Vec<String> {
        let national = payment.bank_code.as_deref().zip(payment.account_number.as_deref());
        let iban = payment.iban.as_deref().map(code_key);
        iban.into_iter().chain(national.map(|(bank, account)| national_key(bank, account))).collect()
    }

    pub fn has_scheme_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

fn national_key(bank: &str, account: &str) -> String {
    format!("{}/{}", code_key(bank), code_key(account))
}

impl fmt::Display for AccountNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Iban { iban, .. } => f.write_str(iban),
            Self::Ach { routing_number: bank, account_number, .. }
            | Self::Domestic { bank_code: bank, account_number } => write!(f, "{account_number} at {bank}"),
        }
    }
}
