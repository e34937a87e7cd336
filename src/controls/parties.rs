//! What an invoice says of the buyer and of the seller's account, against our own records. It never changes them.

use crate::domain::{
    AccountNumber, BankAccount, Company, Exception, ExceptionType, Party, Payment, code_key, name_key,
};

/// A tax id decides where both sides have one, and otherwise the name. A buyer that cannot be checked is not ours.
pub fn wrong_buyer(buyer: &Party, company: &Company) -> Option<Exception> {
    let without_country = |id: &str| code_key(id).trim_start_matches(|c: char| c.is_ascii_alphabetic()).to_owned();
    let is_same_id = |a: &str, b: &str| {
        code_key(a) == code_key(b) || code_key(a) == without_country(b) || without_country(a) == code_key(b)
    };
    let mut names = company.name.iter().chain(&company.aliases);
    let message = match (buyer.tax_id.as_ref().filter(|_| !company.tax_ids.is_empty()), &buyer.name) {
        _ if company.name.is_none() => {
            "The buyer cannot be checked until policy.toml gives a name under [company].".into()
        }
        (Some(id), _) if company.tax_ids.iter().any(|ours| is_same_id(ours, id)) => return None,
        (Some(id), _) => format!("It is addressed to the tax id {id:?}, which policy.toml does not list as ours."),
        (None, Some(name)) if names.any(|ours| name_key(ours) == name_key(name)) => return None,
        (None, Some(name)) => {
            format!("It is addressed to {name:?}, which policy.toml does not list as a name of ours.")
        }
        (None, None) => "No buyer was read from it. A person must add the name.".into(),
    };
    Some(Exception::hold(ExceptionType::WrongBuyer, message))
}

/// Every account that the invoice shows must be a verified one of the supplier.
pub fn changed_account(shown: &Payment, accounts: &[BankAccount]) -> Option<Exception> {
    let verified = || accounts.iter().filter(|account| account.is_verified()).map(|account| &account.number);
    verified().next()?;
    let other_iban = shown.iban.as_ref().filter(|iban| !verified().any(|ours| ours.key() == code_key(iban)));
    let other_number = (shown.account_number.as_ref())
        .filter(|number| !verified().any(|ours| has_number(ours, number, shown.bank_code.as_deref())));
    let other = other_iban.or(other_number)?;
    let message = format!("It shows the account {other:?}, which is not a verified account of the supplier.");
    Some(Exception::hold(ExceptionType::ChangedBankAccount, message))
}

/// Invoices print a national account beside its IBAN, or instead of it, and pad it with zeros or not.
fn has_number(ours: &AccountNumber, number: &str, bank_code: Option<&str>) -> bool {
    let unpadded = |code: &str| code_key(code).trim_start_matches('0').to_owned();
    match ours {
        AccountNumber::Iban { iban, .. } => {
            [number].into_iter().chain(bank_code).all(|part| code_key(iban).contains(&unpadded(part)))
        }
        AccountNumber::Ach { routing_number: bank, account_number, .. }
        | AccountNumber::Domestic { bank_code: bank, account_number } => {
            unpadded(account_number) == unpadded(number)
                && bank_code.is_none_or(|code| code_key(code) == code_key(bank))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tax_id_outranks_a_name_and_no_buyer_is_not_us() {
        let company = Company {
            name: Some("Lakeside Works Ltd".into()),
            aliases: vec![],
            tax_ids: vec!["GB 123 4567 89".into()],
        };
        let is_ours = |name: Option<&str>, tax_id: Option<&str>, company: &Company| {
            let buyer = Party { name: name.map(Into::into), tax_id: tax_id.map(Into::into), address: None };
            wrong_buyer(&buyer, company).is_none()
        };
        assert!(is_ours(Some("LAKESIDE WORKS LIMITED"), None, &company));
        assert!(is_ours(Some("Accounts payable"), Some("123456789"), &company));
        assert!(!is_ours(Some("Lakeside Works Ltd"), Some("DE123456789"), &company));
        assert!(!is_ours(Some("Lakeside Holdings Ltd"), None, &company));
        assert!(!is_ours(None, None, &company));
        assert!(!is_ours(Some("Lakeside Works Ltd"), None, &Company::default()));
    }

    #[test]
    fn a_national_number_is_recognised_within_its_iban_and_not_at_another_bank() {
        let iban = AccountNumber::Iban { iban: "DE89370400440532013000".into(), bic: None };
        assert!(has_number(&iban, "532 013 000", Some("370 400 44")));
        assert!(!has_number(&iban, "532013000", Some("10010010")));
        let ach =
            AccountNumber::Ach { routing_number: "011000015".into(), account_number: "0044556".into(), savings: false };
        assert!(has_number(&ach, "44556", None));
        assert!(!has_number(&ach, "44556", Some("021000021")));
    }
}
