//! Bank accounts. The only way to `verified` is a second person, and no message here repeats an account's number.

use serde_json::json;

use super::edit::{Edit, Edited, Refusal, optional, text};
use crate::domain::{AccountNumber, AccountStatus, BankAccount, NewAccount, Supplier, code_key};
use crate::error::{Code, Error};
use crate::store::{Record, random_hex};
use crate::validate::{iban_checksum_holds, routing_checksum_holds};

const CHECK_IT: &str = "Check it against what the supplier confirmed.";

impl Edit<'_> {
    /// Proposing what is already proposed or verified changes nothing.
    pub async fn propose_account(&mut self, new: NewAccount) -> Edited<BankAccount> {
        self.propose(new, |known| known.status != AccountStatus::Retired).await
    }

    /// As a proposal, but an old file does not bring back an account that was retired.
    pub async fn merge_account(&mut self, new: NewAccount) -> Edited<BankAccount> {
        self.propose(new, |_| true).await
    }

    async fn propose(&mut self, new: NewAccount, stands: fn(&BankAccount) -> bool) -> Edited<BankAccount> {
        let supplier: Supplier = self.existing("supplier_id", &new.supplier_id).await?;
        let number = number(&new)?;
        let known: Vec<BankAccount> = self.write.children(supplier.code()).await?;
        if let Some(known) = known.into_iter().rfind(|known| known.number == number && stands(known)) {
            return Ok(known);
        }
        let account = BankAccount {
            account_id: format!("acc_{}", random_hex::<8>()?),
            supplier_id: supplier.supplier_id,
            holder: optional(text, "holder", new.holder.as_deref())?.unwrap_or(supplier.name),
            number,
            status: AccountStatus::Proposed,
            additional: new.additional,
            proposed_by: self.user.into(),
            proposed_at: self.write.now(),
            verified_by: None,
            verified_at: None,
        };
        self.put_account(account).await
    }

    pub async fn verify_account(&mut self, account_id: &str) -> Edited<BankAccount> {
        let account: BankAccount = self.existing("account_id", account_id).await?;
        match account.status {
            AccountStatus::Verified => return Ok(account),
            AccountStatus::Retired => {
                return Err(Refusal::conflict("account_id", "The account was retired.", "Propose it again."));
            }
            AccountStatus::Proposed if account.proposed_by == self.user => {
                let message = "You proposed this account, so you cannot verify it.";
                return Err(Error::new(Code::SeparationOfDuties, message, "Ask another person to verify it.").into());
            }
            AccountStatus::Proposed => {}
        }
        let supplier: Supplier = self.existing("supplier_id", &account.supplier_id).await?;
        for other in self.write.children::<BankAccount>(supplier.code()).await? {
            let came_with_it = other.additional && other.proposed_at >= account.proposed_at;
            if !account.additional
                && other.is_verified()
                && other.number.has_scheme_of(&account.number)
                && !came_with_it
            {
                self.put_account(BankAccount { status: AccountStatus::Retired, ..other }).await?;
            }
        }
        let (verified_by, verified_at) = (Some(self.user.to_owned()), Some(self.write.now()));
        let verified = BankAccount { status: AccountStatus::Verified, verified_by, verified_at, ..account };
        let verified = self.put_account(verified).await?;
        self.mark(&supplier).await?;
        Ok(verified)
    }

    /// Turns down a proposal, or takes a verified account out of use.
    pub async fn retire_account(&mut self, account_id: &str) -> Edited<BankAccount> {
        let account: BankAccount = self.existing("account_id", account_id).await?;
        let supplier: Supplier = self.existing("supplier_id", &account.supplier_id).await?;
        let retired = self.put_account(BankAccount { status: AccountStatus::Retired, ..account }).await?;
        self.mark(&supplier).await?;
        Ok(retired)
    }

    async fn put_account(&mut self, account: BankAccount) -> Edited<BankAccount> {
        self.write.put_account(&account).await?;
        let BankAccount { account_id, supplier_id, status, .. } = &account;
        self.note("bank_account", &json!({"account_id": account_id, "supplier_id": supplier_id, "status": status}));
        Ok(account)
    }
}

fn number(new: &NewAccount) -> Edited<AccountNumber> {
    let given = |value: &Option<String>| value.as_deref().map(code_key).filter(|key| !key.is_empty());
    let shaped = |field: &'static str, value: String, fits: &dyn Fn(&str) -> bool, fault: &str| {
        if value.is_ascii() && fits(&value) {
            return Ok(value);
        }
        Err(Refusal::invalid(field, format!("The {field} {fault}."), CHECK_IT))
    };
    let account_number = |value: String, most: usize| {
        // Exports often mask all but the last digits.
        let is_masked =
            value.contains("XXX") || new.account_number.as_ref().is_some_and(|raw| raw.contains(['*', '•']));
        let fits = |value: &str| (4..=most).contains(&value.len()) && !is_masked;
        shaped("account_number", value, &fits, &format!("is masked, or does not have 4 to {most} characters"))
    };
    match (given(&new.iban), given(&new.routing_number), given(&new.bank_code), given(&new.account_number)) {
        (Some(iban), None, None, None) => {
            let iban = iban.trim_start_matches("IBAN").to_owned();
            let is_iban = |iban: &str| {
                iban_checksum_holds(iban)
                    && iban.len() <= 34
                    && iban.bytes().take(2).all(|byte| byte.is_ascii_uppercase())
            };
            let is_bic =
                |bic: &str| [8, 11].contains(&bic.len()) && bic[4..6].bytes().all(|byte| byte.is_ascii_uppercase());
            Ok(AccountNumber::Iban {
                iban: shaped("iban", iban, &is_iban, "fails its checksum, so it is mistyped")?,
                bic: given(&new.bic)
                    .map(|bic| shaped("bic", bic, &is_bic, "is not a BIC of 8 or 11 characters"))
                    .transpose()?,
            })
        }
        (None, Some(routing), None, Some(account)) => {
            let fault = "is not nine digits that pass their checksum; a spreadsheet may have dropped a leading zero";
            Ok(AccountNumber::Ach {
                routing_number: shaped("routing_number", routing, &routing_checksum_holds, fault)?,
                account_number: account_number(account, 17)?,
                savings: new.savings,
            })
        }
        (None, None, Some(bank), Some(account)) => Ok(AccountNumber::Domestic {
            bank_code: shaped("bank_code", bank, &|bank| bank.len() <= 34, "is too long")?,
            account_number: account_number(account, 34)?,
        }),
        _ => {
            let next = "Give an iban alone, or an account_number with either a routing_number or a bank_code.";
            Err(Refusal::invalid("account_number", "These fields do not make one account.", next))
        }
    }
}
