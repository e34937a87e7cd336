//! Checks each allowance and charge that prints a percentage against the sums that it may be a share of.

use rust_decimal::Decimal;

use super::Report;
use super::chain::tax_sum;
use super::line::undiscounted;
use super::money::{cash_rounds_to, decimals, percent_of, show, subset_sums, sums_of_some_lines};
use crate::domain::{Finding, FindingCode, Invoice};

const MOST_ADJUSTMENTS: usize = 8;

pub(super) fn check(invoice: &Invoice, report: &mut Report) {
    let allowances = invoice.allowances.iter().enumerate().map(|(index, own)| ("allowances", index, own));
    let charges = invoice.charges.iter().enumerate().map(|(index, own)| ("charges", index, own));
    for (list, index, adjustment) in allowances.chain(charges).take(MOST_ADJUSTMENTS) {
        // The percentage in its row may be the rate at which it is taxed.
        let is_tax_rate = |percent: &Decimal| {
            invoice
                .taxes
                .iter()
                .map(|tax| tax.rate)
                .chain(invoice.lines.iter().map(|line| line.tax_rate))
                .any(|rate| rate == Some(*percent))
        };
        let Some(percent) = adjustment.percent.filter(|percent| !percent.is_zero() && !is_tax_rate(percent)) else {
            continue;
        };
        let amount = adjustment.amount.abs();
        // Rounded line by line, it may be half a unit out for each.
        let hidden = Decimal::new(invoice.lines.len() as i64 / 2 + 1, decimals(invoice));
        let gives = |base: Decimal| {
            let exact = percent_of(base, percent).abs();
            (exact - amount).abs() <= hidden || cash_rounds_to(invoice, exact, amount)
        };
        if bases(invoice).into_iter().any(gives) {
            report.held("adjustment", "share of a sum");
        } else {
            let message = format!("{} is not {}% of any sum on the invoice.", show(amount), percent.abs().normalize());
            report.found(Finding::review(FindingCode::TotalSum, message).on(format!("{list}[{index}].amount")));
        }
    }
}

/// Some of the lines, or all of them with some of the other allowances and charges, with or without the tax.
fn bases(invoice: &Invoice) -> Vec<Decimal> {
    let listed = invoice.lines.iter().filter_map(|line| undiscounted(line).or(line.amount)).sum();
    let goods = [invoice.lines.iter().filter_map(|line| line.amount).sum(), listed].into_iter().chain(invoice.subtotal);
    let signed = invoice.allowances.iter().map(|own| -own.amount).chain(invoice.charges.iter().map(|own| own.amount));
    let steps = subset_sums(signed.take(MOST_ADJUSTMENTS));
    let sums = goods.flat_map(|goods| steps.iter().map(move |step| goods + step));
    let with_tax = sums.flat_map(|sum| [sum, sum + tax_sum(invoice), sum - tax_sum(invoice)]);
    with_tax.chain(sums_of_some_lines(invoice)).chain(invoice.taxes.iter().filter_map(|tax| tax.base)).collect()
}
