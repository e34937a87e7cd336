//! The three-way match of an invoice against its orders and their receipts.

use crate::domain::{
    AccountNumber, Allocation, BankAccount, Currency, Exception, ExceptionType, Invoice, Match, NamedOrders, Pairing,
    Party, Supplier, Tolerances,
};

/// All that a match depends on.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub invoice: &'a Invoice,
    /// The supplier that the invoice is linked to, and its accounts.
    pub supplier: &'a Supplier,
    pub accounts: &'a [BankAccount],
    pub orders: &'a NamedOrders,
    /// What other invoices and credit notes have billed of those orders.
    pub billed: &'a [Allocation],
    pub pairings: &'a [Pairing],
    /// The names and tax ids under which we buy. If there are none, the buyer is not checked.
    pub company: &'a [Party],
}

pub fn three_way(_case: &Case, _tolerances: &Tolerances) -> Match {
    let unmatched = Match {
        matched: true,
        exception_type: None,
        explanation: String::new(),
        exceptions: Vec::new(),
        orders: Vec::new(),
        lines: Vec::new(),
        allocations: Vec::new(),
    };
    unmatched.with([Exception::hold(ExceptionType::UnorderedLine, "Lines cannot be paired yet.")])
}

/// The account that a transfer goes to: the oldest verified one that takes the currency. No document has a say.
pub fn payee_account(accounts: &[BankAccount], currency: Currency) -> Option<&BankAccount> {
    accounts.iter().filter(|account| account.is_verified()).find(|account| match account.number {
        AccountNumber::Iban { .. } => currency.code() == "EUR",
        AccountNumber::Ach { .. } => currency.code() == "USD",
        AccountNumber::Domestic { .. } => false,
    })
}
