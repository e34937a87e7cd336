//! The policy's limits, applied to what an invoice takes of each order line and to the invoice as a whole.

use rust_decimal::Decimal;

use super::figures::{in_percent, plus_percent, scaled};
use super::net::{Billed, Net};
use super::slot::Slot;
use super::terms::units_differ;
use crate::domain::ExceptionType::{MissingReceipt, PriceVariance, QuantityVariance};
use crate::domain::{Exception, ExceptionType, LineKind, Tolerances};
use crate::validate::show;

pub fn order_lines(slots: &[Slot], tolerances: &Tolerances) -> Vec<Exception> {
    let mut exceptions = Vec::new();
    let mut passed = Decimal::ZERO;
    for slot in slots {
        exceptions.extend(quantity(slot, tolerances));
        exceptions.extend(receipt(slot));
        let above = slot.taken.amount - slot.expected;
        if slot.taken.amount <= Decimal::ZERO || above <= Decimal::ZERO {
            continue;
        }
        if slot.taken.amount > slot.tolerated {
            exceptions.push(price(slot, above, tolerances));
        } else {
            passed += above;
        }
    }
    if passed > tolerances.price_cap {
        let (percent, passed, cap) = (tolerances.price_percent.normalize(), show(passed), show(tolerances.price_cap));
        let message = format!("Prices within {percent}% of the order add {passed}, more than the cap of {cap}.");
        exceptions.push(variance(PriceVariance, "price:cap".into(), message));
    }
    exceptions
}

fn price(slot: &Slot, above: Decimal, tolerances: &Tolerances) -> Exception {
    let (billed, agreed) = match slot.is_lump_sum() {
        true => (slot.billed().amount, slot.ordered_amount()),
        false => (slot.taken.amount, slot.expected),
    };
    let message = format!(
        "{slot} is billed at {} where the order's price gives {}: {} more{}, and {}% passes.",
        show(billed),
        show(agreed),
        show(if slot.is_lump_sum() { billed - agreed } else { above }),
        bracketed(billed - agreed, agreed),
        tolerances.price_percent.normalize(),
    );
    variance(PriceVariance, name("price", slot), message)
}

fn quantity(slot: &Slot, tolerances: &Tolerances) -> Option<Exception> {
    let (taken, billed, ordered) = match (slot.line.kind, slot.is_lump_sum()) {
        (LineKind::Freight, _) => return None,
        (_, true) => (slot.taken.amount, slot.billed().amount, slot.ordered_amount()),
        (_, false) => (slot.taken.quantity, slot.billed().quantity, slot.line.quantity),
    };
    if taken <= Decimal::ZERO || billed <= ordered {
        return None;
    }
    let over = bracketed(billed - ordered, ordered);
    let fact = format!("{slot} would be billed {} in all, of {} ordered", billed.normalize(), ordered.normalize());
    if billed >= plus_percent(ordered, tolerances.quantity_percent) {
        let limit = tolerances.quantity_percent.normalize();
        let message = format!("{fact}{over}; nobody may accept {limit}% or more over the order.");
        return Some(Exception::hold(QuantityVariance, message));
    }
    // A lump sum that is a little over is a price variance.
    (!slot.is_lump_sum()).then(|| variance(QuantityVariance, name("quantity", slot), format!("{fact}{over}.")))
}

fn receipt(slot: &Slot) -> Option<Exception> {
    let (received, billed) = (slot.received?.normalize(), slot.billed().quantity.normalize());
    let message = if slot.taken.quantity <= Decimal::ZERO && slot.taken.amount <= Decimal::ZERO {
        return None;
    } else if received <= Decimal::ZERO {
        format!("Nothing of {slot} has been received and kept; someone must record a receipt.")
    } else if billed > received {
        format!(
            "{slot} would be billed {billed} in all, of {received} received; it needs a further receipt or a credit note."
        )
    } else {
        return None;
    };
    Some(Exception::hold(MissingReceipt, message))
}

/// Ten boxes must not pass for ten pieces. If the price fits, the units are two names for the same thing.
pub fn unit(line: &Billed, slot: &Slot, tolerances: &Tolerances) -> Option<Exception> {
    let (billed, ordered, number) = (line.unit?, slot.line.unit.as_deref()?, line.number?);
    let is_counted = line.amount > Decimal::ZERO && line.quantity.is_some() && !slot.is_lump_sum();
    (is_counted && units_differ(billed, ordered) && !slot.price_fits(line, tolerances)).then(|| {
        let message = format!(
            "Invoice line {number} counts in {billed:?} and {slot} in {ordered:?}; correct it to the order's unit."
        );
        Exception::hold(QuantityVariance, message)
    })
}

pub fn charges(uncovered: Decimal, tolerances: &Tolerances) -> Option<Exception> {
    (uncovered > tolerances.unordered_charges.max(Decimal::ZERO)).then(|| {
        let message = format!("Freight and other charges of {} are on no order line.", show(uncovered));
        variance(PriceVariance, "price:charges".into(), message)
    })
}

/// Orders state no tax, so without this any amount could be billed by calling it tax.
pub fn tax(net: &Net, tolerances: &Tolerances) -> Option<Exception> {
    let most = scaled(net.total, tolerances.tax_percent, Decimal::ONE_HUNDRED).ceil().max(Decimal::ZERO);
    (net.tax > most).then(|| {
        let (tax, total, limit) = (show(net.tax), show(net.total), tolerances.tax_percent.normalize());
        let message = format!("Tax of {tax} is more than {limit}% of the {total} that it is charged on.");
        variance(PriceVariance, "price:tax".into(), message)
    })
}

fn variance(kind: ExceptionType, name: String, message: String) -> Exception {
    Exception { kind, variance: Some(name), message }
}

fn name(of: &str, slot: &Slot) -> String {
    format!("{of}:{}:{}", slot.order_number, slot.line.line)
}

fn bracketed(part: Decimal, whole: Decimal) -> String {
    in_percent(part, whole).map(|percent| format!(" (+{percent}%)")).unwrap_or_default()
}
