//! The ways in which money leaves: SEPA and NACHA files, and Increase's API. Nothing here decides whether to pay.
//!
//! A name or a remittance text is transliterated and cut to fit. An amount, account or identifier that does not fit
//! is refused, never adjusted.

pub mod increase;
pub mod nacha;
pub mod sepa;
#[cfg(test)]
mod tests;

use jiff::civil::{Date, DateTime};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::domain::{AccountNumber, Currency, Payers, PayoutMethod};
use crate::error::{Code, Error, Result};

const PAY_ANOTHER_WAY: &str = "Pay it at the bank, and have a person call record_external_payment.";

/// One credit to a supplier.
#[derive(Debug, Clone)]
pub struct Transfer {
    pub payment_id: String,
    /// The name on the account.
    pub holder: String,
    pub account: AccountNumber,
    pub amount: Decimal,
    pub currency: Currency,
    pub invoice_number: String,
    /// What the supplier asks to have quoted.
    pub reference: Option<String>,
}

/// What a file's header says about its run.
pub struct Heading<'a> {
    pub run_id: &'a str,
    pub created: DateTime,
    pub execution_date: Date,
}

pub struct BankFile {
    pub bytes: Vec<u8>,
    /// What the bank will call each transfer, in their order.
    pub references: Vec<String>,
}

impl Transfer {
    /// The way that it will go, once it is known to fit that way's rules.
    pub fn method(&self, payers: &Payers) -> Result<PayoutMethod> {
        match (self.currency.code(), &payers.increase) {
            ("EUR", _) => sepa::Credit::of(self).map(|_| PayoutMethod::Sepa),
            ("USD", None) => nacha::Entry::of(self).map(|_| PayoutMethod::Nacha),
            ("USD", Some(_)) => nacha::Entry::of(self).map(|_| PayoutMethod::Increase),
            (other, _) => Err(self.unfit(&format!("Crossfoot transfers EUR and USD, and this is {other}"))),
        }
    }

    fn cents(&self, currency: &str, most: u64) -> Result<u64> {
        let cents = self.amount.checked_mul(Decimal::ONE_HUNDRED).filter(|cents| cents.fract().is_zero());
        let fits = |cents: &u64| self.currency.code() == currency && (1..=most).contains(cents);
        cents.and_then(|cents| cents.to_u64()).filter(fits).ok_or_else(|| {
            let (amount, own, most) = (self.amount, self.currency, decimal(most));
            self.unfit(&format!("{amount} {own} is not an amount in whole cents from 0.01 to {most} {currency}"))
        })
    }

    fn holder(&self, width: usize) -> Result<String> {
        name(&self.holder, width).ok_or_else(|| self.unfit("the account holder's name has no letter or digit"))
    }

    fn unfit(&self, cause: &str) -> Error {
        let message = format!("Invoice {} cannot be paid by transfer: {cause}.", self.invoice_number);
        Error::new(Code::NotPayable, message, PAY_ANOTHER_WAY)
    }
}

/// Refuses, at start, an account of ours that no bank would take.
pub fn check_payers(payers: &Payers) -> Result<()> {
    payers.sepa.as_ref().map(sepa::Debtor::of).transpose()?;
    payers.nacha.as_ref().map(nacha::Originator::of).transpose()?;
    payers.increase.as_ref().map(increase::company_name).transpose()?;
    Ok(())
}

fn bad_payer(key: &str, expected: &str) -> Error {
    let message = format!("In policy.toml, payments.{key} is not {expected}.");
    Error::new(Code::InvalidSetting, message, "Correct it, and start Crossfoot again.")
}

fn decimal(cents: u64) -> Decimal {
    Decimal::from_i128_with_scale(cents.into(), 2)
}

/// The Latin set of SEPA, which holds no markup, line break or ACH delimiter.
fn is_permitted(c: char) -> bool {
    c.is_ascii_alphanumeric() || "/-?:().,'+ ".contains(c)
}

fn plain(text: &str, width: usize) -> String {
    let latin = deunicode::deunicode_with_tofu(text, " ").replace('&', "+").replace(|c| !is_permitted(c), " ");
    let spaced = latin.split_whitespace().collect::<Vec<_>>().join(" ");
    spaced[..width.min(spaced.len())].trim_end().to_owned()
}

fn name(text: &str, width: usize) -> Option<String> {
    Some(plain(text, width)).filter(|name| name.contains(|c: char| c.is_ascii_alphanumeric()))
}
