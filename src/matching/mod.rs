//! The three-way match of an invoice against its orders and their receipts.

use crate::domain::{Allocation, Exception, ExceptionType, Invoice, Match, NamedOrders, Pairing, Tolerances};

/// All that a match depends on.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub invoice: &'a Invoice,
    /// The supplier that the invoice is linked to.
    pub supplier_id: &'a str,
    pub orders: &'a NamedOrders,
    /// What other invoices and credit notes have billed of those orders.
    pub billed: &'a [Allocation],
    pub pairings: &'a [Pairing],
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
