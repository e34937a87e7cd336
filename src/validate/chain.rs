//! Follows the printed sums from the lines through subtotal and total to the amount due.

use rust_decimal::Decimal;

use super::Report;
use super::line::{expected, undiscounted};
use super::money::{cash_rounds_to, decimals, percent_of, round, rounds_to, show};
use super::tax::could_be_included;
use crate::domain::{Adjustment, Extractor, Finding, FindingCode, Invoice, LineItem, PaymentMethod};

/// The sum on which tax is charged.
#[derive(Debug, Clone, Copy)]
pub(super) struct Taxed {
    /// Lines or subtotal, with allowances and charges.
    pub sum: Decimal,
    pub includes_tax: bool,
}

struct Chain<'a> {
    invoice: &'a Invoice,
    decimals: u32,
    allowances: Decimal,
    charges: Decimal,
    tax: Decimal,
}

pub(super) fn check(invoice: &Invoice, extractor: Extractor, report: &mut Report) -> Option<Taxed> {
    let sum = |adjustments: &[Adjustment]| adjustments.iter().map(|adjustment| adjustment.amount).sum();
    let chain = Chain {
        invoice,
        decimals: decimals(invoice),
        allowances: sum(&invoice.allowances),
        charges: sum(&invoice.charges),
        tax: tax_sum(invoice),
    };
    let taxed = chain.check_total(chain.check_subtotal(report), report);
    chain.check_amount_due(taxed, extractor, report);
    taxed
}

pub(crate) fn tax_sum(invoice: &Invoice) -> Decimal {
    invoice.tax_total.unwrap_or_else(|| invoice.taxes.iter().map(|tax| tax.amount).sum())
}

impl Chain<'_> {
    fn same(&self, exact: Decimal, printed: Decimal) -> bool {
        rounds_to(exact, printed, self.decimals)
    }

    /// The ways in which the lines may have been added up, the plain one first.
    fn line_sums(&self) -> Vec<(Decimal, &'static str)> {
        let lines = &self.invoice.lines;
        let sum = |part: &dyn Fn(&LineItem) -> Option<Decimal>| lines.iter().map(part).sum::<Option<Decimal>>();
        let Some(plain) = sum(&|line| line.amount).filter(|_| !lines.is_empty()) else { return Vec::new() };
        let unrounded = |line: &LineItem| {
            expected(line).filter(|exact| line.amount.is_some_and(|amount| self.same(*exact, amount))).or(line.amount)
        };
        let mut sums = vec![(plain, "sum of lines")];
        sums.extend(sum(&unrounded).map(|sum| (round(sum, self.decimals), "sum of unrounded lines")));
        if !self.allowances.is_zero() {
            let before = sum(&|line| undiscounted(line).map(|value| round(value, self.decimals)).or(line.amount));
            sums.extend(
                before
                    .filter(|sum| sum - plain <= self.allowances)
                    .map(|sum| (sum, "sum of lines before their discounts")),
            );
        }
        sums.extend(sum(&|line| line.gross_amount).map(|sum| (sum, "sum of lines with tax")));
        sums
    }

    /// Checks the subtotal, and returns what the document may come to before tax is added, best first.
    fn check_subtotal(&self, report: &mut Report) -> Vec<Decimal> {
        let adjustment = self.charges - self.allowances;
        let line_sums = self.line_sums();
        let Some(subtotal) = self.invoice.subtotal else {
            let net = line_sums.is_empty().then_some(self.invoice.net_total).flatten();
            return line_sums.iter().map(|(sum, _)| sum + adjustment).chain(net).collect();
        };
        if line_sums.is_empty() {
            return vec![subtotal + adjustment, subtotal];
        }
        // A subtotal may stand after any number of the allowances and charges.
        let running = |all: &[Adjustment]| {
            let sums = all.iter().take(8).scan(Decimal::ZERO, |sum, next| {
                *sum += next.amount;
                Some(*sum)
            });
            [Decimal::ZERO].into_iter().chain(sums).collect::<Vec<_>>()
        };
        for &(sum, method) in &line_sums {
            for allowed in running(&self.invoice.allowances) {
                for charged in running(&self.invoice.charges) {
                    let so_far = sum - allowed + charged;
                    let method = if self.same(so_far, subtotal) {
                        method
                    } else if self.same(so_far - self.tax, subtotal) {
                        "sum of lines less the tax in them"
                    } else {
                        continue;
                    };
                    report.held("lines_sum", method);
                    return vec![subtotal + adjustment + allowed - charged];
                }
            }
        }
        let message = format!("Line items sum to {} but subtotal is {}.", show(line_sums[0].0), show(subtotal));
        report.found(Finding::error(FindingCode::LinesSum, message).on("subtotal"));
        vec![subtotal + adjustment, subtotal]
    }

    fn check_total(&self, sums: Vec<Decimal>, report: &mut Report) -> Option<Taxed> {
        let invoice = self.invoice;
        let plain = sums.first().map(|&sum| Taxed { sum, includes_tax: false });
        let Some(total) = invoice.total else { return plain };
        let has_addends = invoice.tax_total.is_some() || !invoice.taxes.is_empty() || self.charges != self.allowances;
        if plain.is_none() || (invoice.lines.is_empty() && !has_addends) {
            let message = format!("No other printed figures add up to the total of {}.", show(total));
            report.found(Finding::review(FindingCode::TotalUnproven, message).on("total"));
        }
        let plain = plain?;
        let Some((taxed, method)) = sums.iter().find_map(|&sum| self.total_method(sum, total)) else {
            let rounding = invoice.rounding.unwrap_or_default();
            let (sum, tax, expected) =
                (show(plain.sum + rounding), show(self.tax), show(plain.sum + self.tax + rounding));
            let message = format!("{sum} plus tax of {tax} is {expected} but total is {}.", show(total));
            let no_subtotal = invoice.subtotal.is_none() && !has_addends;
            report.found(if no_subtotal {
                Finding::error(FindingCode::LinesSum, format!("Line items sum to {sum} but total is {}.", show(total)))
                    .on("total")
            } else {
                Finding::error(FindingCode::TotalSum, message).on("total")
            });
            return Some(plain);
        };
        report.held("total_sum", method);
        let with_tax = invoice
            .lines
            .iter()
            .map(|line| line.gross_amount)
            .sum::<Option<Decimal>>()
            .filter(|_| !invoice.lines.is_empty() && self.charges == self.allowances);
        let hidden = Decimal::new(invoice.lines.len() as i64, self.decimals) + Decimal::ONE;
        if let Some(with_tax) = with_tax.filter(|with_tax| (with_tax - total).abs() > hidden) {
            let message = format!("Line items with their tax sum to {} but total is {}.", show(with_tax), show(total));
            report.found(Finding::error(FindingCode::LinesSum, message).on("total"));
        }
        let net = if taxed.includes_tax { taxed.sum - self.tax } else { taxed.sum };
        if let Some(printed) = invoice.net_total.filter(|printed| !self.same(net, *printed)) {
            let message =
                format!("The figures before tax come to {} but the net total is {}.", show(net), show(printed));
            report.found(Finding::error(FindingCode::TotalSum, message).on("net_total"));
        }
        Some(taxed)
    }

    fn total_method(&self, sum: Decimal, total: Decimal) -> Option<(Taxed, &'static str)> {
        let invoice = self.invoice;
        let (net, gross) = (Taxed { sum, includes_tax: false }, Taxed { sum, includes_tax: true });
        let with_tax = sum + self.tax;
        let reaches = |exact| {
            self.same(exact, total) || invoice.rounding.is_some_and(|rounding| self.same(exact + rounding, total))
        };
        let unrounded_tax = invoice
            .taxes
            .iter()
            .map(|tax| Some(percent_of(tax.base.unwrap_or(sum), tax.rate?)))
            .sum::<Option<Decimal>>();
        let close = (with_tax - total).abs() <= Decimal::new(1, self.decimals);
        if reaches(with_tax) {
            Some((net, "net plus tax"))
        } else if reaches(sum) && could_be_included(invoice, sum) {
            Some((gross, "prices include tax"))
        } else if invoice.rounding.is_none() && cash_rounds_to(invoice, with_tax, total) {
            Some((net, "cash rounding"))
        } else if close && !invoice.taxes.is_empty() && unrounded_tax.is_some_and(|tax| self.same(sum + tax, total)) {
            Some((net, "net plus unrounded tax"))
        } else {
            None
        }
    }

    fn check_amount_due(&self, taxed: Option<Taxed>, extractor: Extractor, report: &mut Report) {
        let invoice = self.invoice;
        let (Some(total), Some(due)) = (invoice.total, invoice.amount_due) else { return };
        let settlements = [invoice.prepaid, invoice.withholding, invoice.previous_balance];
        let [prepaid, withholding, previous] = settlements.map(Option::unwrap_or_default);
        let before_rounding = taxed.map(|taxed| if taxed.includes_tax { taxed.sum } else { taxed.sum + self.tax });
        let rounding_left = invoice.rounding.filter(|_| before_rounding.is_none_or(|sum| self.same(sum, total)));
        let expected = total - prepaid - withholding + previous + rounding_left.unwrap_or_default();
        if self.same(expected, due) {
            report.held("amount_due", "total less payments and withholding, plus earlier balance");
        } else if extractor != Extractor::Xml && cash_rounds_to(invoice, expected, due) {
            report.held("amount_due", "cash rounding");
        } else if due.is_zero()
            && invoice.prepaid.is_none()
            && invoice.payment.method == Some(PaymentMethod::AlreadyPaid)
        {
            report.held("amount_due", "marked as paid");
        } else if settlements.iter().all(Option::is_none) {
            let message = format!(
                "Total is {} but {} is due, and nothing printed explains the difference.",
                show(total),
                show(due)
            );
            report.found(Finding::review(FindingCode::AmountDue, message).on("amount_due"));
        } else {
            let message = format!(
                "Total of {} leaves {} to pay but the amount due is {}.",
                show(total),
                show(expected),
                show(due)
            );
            report.found(Finding::error(FindingCode::AmountDue, message).on("amount_due"));
        }
    }
}
