//! Checks each line on its own: quantity × price, and its tax.

use rust_decimal::Decimal;

use super::Report;
use super::money::{LARGEST, decimals, half_unit, included_in, percent_of, rounds_to, show};
use crate::domain::{Extractor, Finding, FindingCode, Invoice, LineItem, Severity};

pub(crate) const PLAIN_PRODUCT: &str = "quantity × price";
pub(crate) const AMOUNT_WITH_TAX: &str = "net price, amount with tax";
const PRICE_WITH_TAX: &str = "gross price, amount without tax";
const ALREADY_DISCOUNTED: &str = "price already discounted";
const CHANGE_OF_BASIS: [&str; 2] = [AMOUNT_WITH_TAX, PRICE_WITH_TAX];

pub(super) fn check(invoice: &Invoice, extractor: Extractor, report: &mut Report) {
    let decimals = decimals(invoice);
    // EN 16931 does not demand quantity × price, so an e-invoice that fails it is doubtful rather than wrong.
    let severity = if extractor == Extractor::Xml { Severity::Review } else { Severity::Error };
    let invoice_rate = invoice.taxes.iter().map(|tax| tax.rate).sum::<Option<Decimal>>();
    // Prices and amounts differ by the tax on every taxed line or on none.
    let has_plain_taxed_line = invoice.lines.iter().any(|line| {
        let is_taxed = line.tax_rate.or(line.tax_amount).is_none_or(|tax| !tax.is_zero())
            && line.amount.is_some_and(|amount| !amount.is_zero());
        is_taxed && line.tax_rate.is_some() && line_method(line, invoice_rate, decimals) == Some(PLAIN_PRODUCT)
    });
    // So are discounts already in every price or in none.
    let applies_discounts = invoice.lines.iter().any(|line| {
        !line.discount_percents.is_empty()
            && expected(line) != undiscounted(line)
            && line_method(line, invoice_rate, decimals) == Some(PLAIN_PRODUCT)
    });
    for (index, line) in invoice.lines.iter().enumerate() {
        let Some(amount) = line.amount else { continue };
        let mut fault = |code, field: &str, message: String| {
            let message = format!("Line {}: {message}", index + 1);
            report.found(Finding::new(code, severity, message).on(format!("lines[{index}].{field}")));
        };
        if let Some(message) = tax_fault(line, amount, decimals) {
            fault(FindingCode::TaxAmount, "tax_amount", message);
        }
        let (Some(quantity), Some(price)) = (line.quantity, line.unit_price) else { continue };
        match line_method(line, invoice_rate, decimals)
            .filter(|method| !(has_plain_taxed_line && CHANGE_OF_BASIS.contains(method)))
            .filter(|method| !(applies_discounts && *method == ALREADY_DISCOUNTED && line.discount.is_none()))
        {
            Some(method) => report.held("line_amount", method),
            None => {
                let expected = expected(line).map_or("out of range".into(), |value| show(value.round_dp(decimals)));
                let (quantity, price, amount) = (quantity.normalize(), show(price), show(amount));
                fault(
                    FindingCode::LineAmount,
                    "amount",
                    format!("{quantity} × {price} comes to {expected} but the amount is {amount}."),
                );
            }
        }
    }
}

/// Quantity × price, before the line's discounts.
pub(crate) fn undiscounted(line: &LineItem) -> Option<Decimal> {
    priced_units(line)?.checked_mul(line.unit_price?).filter(|product| product.abs() < LARGEST)
}

fn priced_units(line: &LineItem) -> Option<Decimal> {
    let base = line.price_base_quantity.filter(|base| !base.is_zero());
    base.map_or(line.quantity, |base| line.quantity?.checked_div(base)).filter(|units| units.abs() < LARGEST)
}

/// What the line comes to, unrounded.
pub(super) fn expected(line: &LineItem) -> Option<Decimal> {
    let discounted = less_percents(undiscounted(line)?, line);
    Some(discounted - line.discount.unwrap_or_default() + line.charge.unwrap_or_default())
}

fn less_percents(value: Decimal, line: &LineItem) -> Decimal {
    let percents = line.discount_percents.iter().map(|percent| percent.abs().min(Decimal::ONE_HUNDRED));
    percents.fold(value, |value, percent| value - percent_of(value, percent))
}

/// The method by which quantity and price give the line's amount, if any does.
pub(crate) fn line_method(line: &LineItem, invoice_rate: Option<Decimal>, decimals: u32) -> Option<&'static str> {
    let (amount, price, units) = (line.amount?, line.unit_price?, priced_units(line)?);
    let (plain, expected) = (undiscounted(line)?, expected(line)?);
    // Credits are often printed with the sign on the amount alone.
    let amount = if amount.is_sign_negative() && expected.is_sign_positive() { -amount } else { amount };
    let gives = |exact: Decimal| rounds_to(exact, amount, decimals);
    // A figure that was rounded for print hides up to half of its last place, times the other factor.
    let within_print = |exact: Decimal, rounded: Decimal, factor: Decimal| {
        let hidden = factor.abs() * half_unit(rounded.scale().max(decimals));
        (exact - amount).abs() < hidden + half_unit(decimals)
    };
    let rate = line.tax_rate.or(invoice_rate).filter(|rate| !rate.is_zero());

    if gives(expected) {
        Some(PLAIN_PRODUCT)
    } else if line
        .discount
        .is_some_and(|each| each.checked_mul(units).is_some_and(|all| gives(plain - all.min(LARGEST))))
    {
        Some("discount per unit")
    } else if line.discount.is_some() && !line.discount_percents.is_empty() && gives(less_percents(plain, line)) {
        Some("discount printed as rate and amount")
    } else if gives(plain) || line.discount.is_some_and(|discount| gives(plain - discount)) {
        Some(ALREADY_DISCOUNTED)
    } else if line.tax_amount.is_some_and(|tax| gives(expected + tax))
        || rate.is_some_and(|rate| gives(expected + percent_of(expected, rate)))
    {
        Some(AMOUNT_WITH_TAX)
    } else if line.tax_amount.is_some_and(|tax| gives(expected - tax))
        || rate.is_some_and(|rate| gives(expected - included_in(expected, rate)))
    {
        Some(PRICE_WITH_TAX)
    } else if units.abs() > Decimal::ONE && !price.is_zero() && within_print(expected, price, units) {
        Some("unit price rounded for print")
    } else if line
        .quantity
        .is_some_and(|quantity| quantity.normalize().scale() >= 2 && within_print(expected, quantity, price))
    {
        Some("quantity rounded for print")
    } else {
        None
    }
}

fn tax_fault(line: &LineItem, amount: Decimal, decimals: u32) -> Option<String> {
    // Tax split in halves is rounded twice, so it may be a whole unit from the exact figure.
    let near = |exact: Decimal, printed: Decimal| (exact.abs() - printed.abs()).abs() <= Decimal::new(1, decimals);
    let discounted = expected(line).unwrap_or(amount);
    if let (Some(rate), Some(tax)) = (line.tax_rate, line.tax_amount)
        && ![percent_of(amount, rate), included_in(amount, rate), percent_of(discounted, rate)]
            .into_iter()
            .any(|exact| near(exact, tax))
    {
        return Some(format!("{}% of {} is not {}.", rate.normalize(), show(amount), show(tax)));
    }
    let gross = line.gross_amount?;
    let (tax, holds) = match (line.tax_amount, line.tax_rate) {
        (Some(tax), _) => (tax, amount + tax == gross),
        (None, Some(rate)) => (percent_of(amount, rate), near(amount + percent_of(amount, rate), gross)),
        (None, None) => return None,
    };
    (!holds).then(|| format!("{} with tax of {} is not {}.", show(amount), show(tax.round_dp(decimals)), show(gross)))
}
