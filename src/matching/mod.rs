//! The three-way match: an invoice against its orders and their receipts, cumulative over all invoices.
//!
//! All of the invoice's total is accounted for, as tax, on an order line, or in an exception. A line is paired only on
//! evidence, which the result names; where the evidence fits unlike order lines, a person decides.

mod checks;
mod figures;
mod net;
mod pair;
mod slot;
mod terms;

use rust_decimal::Decimal;

use crate::domain::{
    Allocation, Exception, ExceptionType, Match, MatchedLine, NamedOrders, OrderStatus, PairedBy, Pairing, Purchase,
    Tolerances, name_of,
};
use crate::validate::{Validated, show};
use net::{Billed, Net};
use pair::{Finder, Paired};
use slot::Slot;

/// All that a match depends on.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub invoice: &'a Validated,
    /// The supplier that the invoice is linked to.
    pub supplier_id: &'a str,
    pub orders: &'a NamedOrders,
    /// What other invoices and credit notes have billed of those orders.
    pub billed: &'a [Allocation],
    pub pairings: &'a [Pairing],
}

pub fn three_way(case: &Case, tolerances: &Tolerances) -> Match {
    let (purchases, mut exceptions) = usable_orders(case);
    let (is_credit, decimals) = (case.invoice.is_credit(), case.invoice.currency().decimals());
    let mut net = Net::of(case.invoice);
    let mut slots = Slot::all(&purchases, case.billed, decimals);
    let mut lines = Vec::new();
    if purchases.is_empty() {
        lines.extend(net.lines.iter().map(unpaired));
    } else {
        let finder = Finder::new(&slots, case.pairings, tolerances);
        let pairs: Vec<Paired> = net.lines.iter().map(|line| finder.pair(line)).collect();
        net.spread_discounts(&pairs);
        let mut uncovered = Decimal::ZERO;
        for (line, paired) in net.lines.iter().zip(pairs) {
            match paired {
                Paired::With(by, candidates) => {
                    exceptions.extend(checks::unit(line, &slots[candidates[0]], tolerances));
                    lines.extend(slot::place(line, by, &candidates, &mut slots, tolerances));
                    continue;
                }
                // What lowers the debt needs no order line. It releases nothing.
                _ if line.amount <= Decimal::ZERO => {}
                Paired::Charge => uncovered += line.amount,
                Paired::Not(exception) => exceptions.push(exception),
                Paired::Discount => {}
            }
            lines.push(unpaired(line));
        }
        exceptions.extend(checks::order_lines(&slots, tolerances));
        exceptions.extend(checks::charges(uncovered, tolerances));
        exceptions.extend(checks::tax(&net, tolerances).filter(|_| !is_credit));
    }
    let orders: Vec<String> = case.orders.found.iter().map(|found| found.order.order_number.clone()).collect();
    let allocations: Vec<Allocation> = slots.iter().filter_map(Slot::allocation).collect();
    let explanation = agreement(is_credit, &orders, &lines, &allocations);
    Match { matched: true, exception_type: None, explanation, exceptions: Vec::new(), orders, lines, allocations }
        .with(exceptions)
}

/// The orders whose prices can be compared with the invoice's, and what is wrong with any of those named.
fn usable_orders<'a>(case: &Case<'a>) -> (Vec<&'a Purchase>, Vec<Exception>) {
    let missing = case.orders.missing.iter().map(|number| {
        let message = format!("There is no order {number:?}; record it, or correct the invoice's order number.");
        Exception::hold(ExceptionType::MissingOrder, message)
    });
    let (mut usable, mut exceptions) = (Vec::new(), missing.collect::<Vec<_>>());
    for purchase in &case.orders.found {
        let (order, currency) = (&purchase.order, case.invoice.currency());
        let mut hold = |kind, fault: String| {
            exceptions.push(Exception::hold(kind, format!("Order {} {fault}.", order.order_number)));
        };
        if order.supplier_id != case.supplier_id {
            let fault = format!("was placed with supplier {}, not {}", order.supplier_id, case.supplier_id);
            hold(ExceptionType::WrongSupplier, fault);
        } else if order.currency != currency {
            hold(ExceptionType::WrongCurrency, format!("is in {} but the invoice is in {currency}", order.currency));
        } else {
            if order.status != OrderStatus::Open && !case.invoice.is_credit() {
                hold(ExceptionType::ClosedOrder, format!("is {}", name_of(&order.status)));
            }
            usable.push(purchase);
        }
    }
    (usable, exceptions)
}

fn unpaired(line: &Billed) -> MatchedLine {
    let Billed { number, quantity, amount, .. } = *line;
    MatchedLine {
        invoice_line: number,
        description: line.description.map(str::to_owned),
        quantity,
        amount,
        order: None,
    }
}

/// The explanation of a match without exceptions.
fn agreement(is_credit: bool, orders: &[String], lines: &[MatchedLine], allocations: &[Allocation]) -> String {
    if orders.is_empty() {
        return "It names no order, so there is nothing to compare its lines with.".into();
    }
    let named = format!("{} {}", if orders.len() == 1 { "order" } else { "orders" }, orders.join(", "));
    if is_credit {
        let released = allocations.iter().filter(|allocation| allocation.quantity < Decimal::ZERO).count();
        return format!("It credits {named} and releases billed quantity on {released} of the lines there.");
    }
    let compared = || lines.iter().filter_map(|line| line.order.as_ref());
    let mut text = format!("Its quantities and prices are within {named} and what was received.");
    let above: Decimal = compared().map(|compared| compared.price_variance).sum();
    if !above.is_zero() {
        let side = if above > Decimal::ZERO { "more" } else { "less" };
        text += &format!(" It bills {} {side} than the ordered prices come to.", show(above.abs()));
    }
    if compared().any(|compared| compared.paired_by == PairedBy::SimilarDescription) {
        text += " Some lines were paired by a similar description and their price.";
    }
    text
}

#[cfg(test)]
mod tests;
