//! Rounding and printing of amounts.

use rust_decimal::{Decimal, RoundingStrategy, dec};

use crate::domain::{Finding, FindingCode, Invoice};

/// Below this, no sum or product in the checks can overflow.
pub(super) const LARGEST: Decimal = dec!(1_000_000_000_000_000);

pub(super) fn decimals(invoice: &Invoice) -> u32 {
    invoice.currency.map_or(2, |currency| currency.decimals())
}

pub(super) fn half_unit(decimals: u32) -> Decimal {
    Decimal::new(5, decimals.min(27) + 1)
}

pub(super) fn round(value: Decimal, decimals: u32) -> Decimal {
    value.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero)
}

/// Whether `printed` is `exact` rounded to the nearest unit, with a half going either way.
pub(crate) fn rounds_to(exact: Decimal, printed: Decimal, decimals: u32) -> bool {
    (exact - printed).abs() <= half_unit(decimals)
}

pub(crate) fn percent_of(base: Decimal, rate: Decimal) -> Decimal {
    base.saturating_mul(rate) / Decimal::ONE_HUNDRED
}

/// The sum of each choice among `values`: bit `n` of an index says whether value `n` is in it.
pub(crate) fn subset_sums(values: impl IntoIterator<Item = Decimal>) -> Vec<Decimal> {
    let mut sums = vec![Decimal::ZERO];
    for value in values {
        let half = sums.len();
        sums.extend_from_within(..);
        sums[half..].iter_mut().for_each(|sum| *sum += value);
    }
    sums
}

/// The tax within a sum that includes it.
pub(super) fn included_in(gross: Decimal, rate: Decimal) -> Decimal {
    gross * rate.abs() / (Decimal::ONE_HUNDRED + rate.abs())
}

/// Where small coins are out of use, sums are rounded to this step without a word.
pub(super) fn cash_step(invoice: &Invoice) -> Option<Decimal> {
    match invoice.currency?.code() {
        "CHF" | "MYR" => Some(dec!(0.05)),
        "INR" | "PKR" | "SEK" | "NOK" | "CZK" | "HUF" | "IDR" | "TWD" | "COP" => Some(Decimal::ONE),
        _ => None,
    }
}

pub(super) fn cash_rounds_to(invoice: &Invoice, exact: Decimal, printed: Decimal) -> bool {
    cash_step(invoice).is_some_and(|step| (printed % step).is_zero() && (exact - printed).abs() * Decimal::TWO <= step)
}

/// An amount as findings print it: `5,700.00`.
pub(crate) fn show(value: Decimal) -> String {
    let value = value.normalize();
    let plain = format!("{:.*}", value.scale().clamp(2, 6) as usize, value.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let mut text = String::from(if value.is_sign_negative() { "-" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    format!("{text}.{fraction}")
}

pub(super) fn out_of_range(invoice: &Invoice) -> Option<Finding> {
    let Invoice { subtotal, net_total, tax_total, rounding, total, prepaid, withholding, previous_balance, .. } =
        *invoice;
    let sums = [subtotal, net_total, tax_total, rounding, total, prepaid, withholding, previous_balance];
    let lines = invoice.lines.iter().flat_map(|line| {
        [line.quantity, line.unit_price, line.discount, line.charge, line.tax_amount, line.amount, line.gross_amount]
    });
    let adjustments = invoice.allowances.iter().chain(&invoice.charges).map(|adjustment| Some(adjustment.amount));
    let taxes = invoice.taxes.iter().flat_map(|tax| [tax.base, Some(tax.amount)]);
    let mut amounts =
        sums.into_iter().chain([invoice.amount_due]).chain(lines).chain(adjustments).chain(taxes).flatten();
    let mut rates = invoice.taxes.iter().map(|tax| tax.rate).chain(invoice.lines.iter().map(|line| line.tax_rate));
    let absurd = amounts
        .find(|amount| amount.abs() >= LARGEST)
        .or_else(|| rates.find_map(|rate| rate.filter(|rate| rate.abs() > Decimal::ONE_THOUSAND)))?;
    Some(Finding::review(FindingCode::TotalUnproven, format!("The figure {absurd} is too large to be checked.")))
}

/// What each choice of lines comes to. Nothing if there are so many that some choice would explain any figure.
pub(super) fn sums_of_some_lines(invoice: &Invoice) -> Vec<Decimal> {
    const MOST_LINES: usize = 10;
    if invoice.lines.is_empty() || invoice.lines.len() > MOST_LINES {
        return Vec::new();
    }
    subset_sums(invoice.lines.iter().filter_map(|line| line.amount))
}
