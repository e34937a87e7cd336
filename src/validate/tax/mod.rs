//! Checks each tax against its rate and base, and the taxes against their total.

mod method;

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::Report;
use super::chain::{Taxed, tax_sum};
use super::money::{cash_rounds_to, decimals, included_in, percent_of, round, rounds_to, show, sums_of_some_lines};
use crate::domain::{Extractor, Finding, FindingCode, Invoice, LineItem, Tax};

/// Standard rates of VAT and GST, to recognise an included tax whose rate is not printed.
const USUAL_RATES: [u8; 17] = [5, 6, 7, 8, 9, 10, 12, 13, 15, 16, 18, 19, 20, 21, 22, 23, 25];

/// Whether the invoice's tax may be part of `gross`, rather than missing from it. Printed rates are checked later.
pub(super) fn could_be_included(invoice: &Invoice, gross: Decimal) -> bool {
    invoice.prices_include_tax || is_shown_to_be_included(invoice, gross)
}

fn is_shown_to_be_included(invoice: &Invoice, gross: Decimal) -> bool {
    let tax = tax_sum(invoice);
    let shares = |rate: Decimal| rounds_to(included_in(gross, rate), tax, decimals(invoice));
    let printed_rates = invoice.taxes.iter().filter_map(|tax| tax.rate).collect::<Vec<_>>();
    let line_taxes = invoice.lines.iter().map(|line| line.tax_amount).sum::<Option<Decimal>>();
    invoice.net_total.is_some_and(|net| net + tax == gross)
        || invoice.taxes.iter().map(|tax| tax.base).sum::<Option<Decimal>>().is_some_and(|net| net + tax == gross)
        || shares(printed_rates.iter().sum())
        || (!invoice.lines.is_empty() && line_taxes == Some(tax) && invoice.lines.iter().all(carries_its_tax))
        || (printed_rates.is_empty() && USUAL_RATES.into_iter().any(|rate| shares(rate.into())))
}

fn carries_its_tax(line: &LineItem) -> bool {
    let (Some(amount), Some(tax)) = (line.amount, line.tax_amount) else { return false };
    super::line::expected(line).is_some_and(|net| rounds_to(net + tax, amount, 2))
        || line.tax_rate.is_some_and(|rate| rounds_to(included_in(amount, rate), tax, 2))
}

pub(super) fn check(invoice: &Invoice, taxed: Option<Taxed>, extractor: Extractor, report: &mut Report) {
    let checker = Checker { invoice, taxed, decimals: decimals(invoice) };
    checker.check_sum(extractor, report);
    for (index, tax) in invoice.taxes.iter().enumerate().take(200) {
        let Some(rate) = tax.rate else { continue };
        let stated = tax.base.or_else(|| checker.marked_base(rate));
        let Some(base) = stated.or_else(|| checker.net()) else { continue };
        let exact = percent_of(base, rate);
        let method = checker.method(tax, rate).or_else(|| {
            (extractor == Extractor::Xml && (exact - tax.amount).abs() <= Decimal::ONE)
                .then_some("within one unit, as EN 16931 allows")
        });
        if let Some(method) = method {
            report.held("tax_amount", method);
            continue;
        }
        let (exact, amount) = (show(round(exact, checker.decimals)), show(tax.amount));
        let message = format!("{}% of {} is {exact} but the tax is {amount}.", rate.normalize(), show(base));
        let finding = if stated.is_none() && checker.fits_some_lines(tax, rate) {
            Finding::review(FindingCode::TaxAmount, format!("{message} That fits only if some lines are exempt."))
        } else {
            Finding::error(FindingCode::TaxAmount, message)
        };
        report.found(finding.on(format!("taxes[{index}].amount")));
    }
    if extractor != Extractor::Xml {
        checker.check_sense(report);
        checker.check_included(report);
        checker.check_bases(report);
        checker.check_against_lines(report);
    }
}

struct Checker<'a> {
    invoice: &'a Invoice,
    taxed: Option<Taxed>,
    decimals: u32,
}

impl Checker<'_> {
    fn net(&self) -> Option<Decimal> {
        self.taxed.map(|taxed| if taxed.includes_tax { taxed.sum - tax_sum(self.invoice) } else { taxed.sum })
    }

    fn check_sum(&self, extractor: Extractor, report: &mut Report) {
        let (Some(total), false) = (self.invoice.tax_total, self.invoice.taxes.is_empty()) else { return };
        let sum = self.invoice.taxes.iter().map(|tax| tax.amount).sum();
        if !rounds_to(sum, total, self.decimals) {
            let message = format!("Taxes sum to {} but the tax total is {}.", show(sum), show(total));
            report.found(Finding::error(FindingCode::TaxSum, message).on("tax_total"));
        } else if self.invoice.taxes.len() > 1 || extractor == Extractor::Xml {
            report.held("tax_sum", "sum of taxes");
        }
    }

    fn fits_some_lines(&self, tax: &Tax, rate: Decimal) -> bool {
        match &sums_of_some_lines(self.invoice)[..] {
            [] => self.net().is_some_and(|net| tax.amount.abs() < percent_of(net, rate).abs()),
            sums => sums.iter().any(|sum| rounds_to(percent_of(*sum, rate), tax.amount, self.decimals)),
        }
    }

    /// A tax can add up and still make no sense: against the total's sign, or twice on the whole invoice.
    fn check_sense(&self, report: &mut Report) {
        let (invoice, tax) = (self.invoice, tax_sum(self.invoice));
        let is_on_whole = |tax: &Tax| {
            self.net().zip(tax.rate).is_some_and(|(net, rate)| {
                !tax.amount.is_zero() && rounds_to(percent_of(net, rate), tax.amount, self.decimals)
            })
        };
        let is_doubled =
            invoice.taxes.windows(2).any(|pair| pair[0] == pair[1] && pair[0].base.is_none() && is_on_whole(&pair[0]));
        let message = if invoice.total.is_some_and(|total| total > Decimal::ZERO) && tax < Decimal::ZERO {
            format!("The tax of {} is negative, but the total is not.", show(tax))
        } else if is_doubled {
            "The same tax is added twice.".to_owned()
        } else {
            return;
        };
        report.found(Finding::review(FindingCode::TaxSum, message).on("taxes"));
    }

    /// The total does not depend on an included tax, so something else has to bear that out.
    fn check_included(&self, report: &mut Report) {
        let invoice = self.invoice;
        let Some(gross) = self.taxed.filter(|taxed| taxed.includes_tax).map(|taxed| taxed.sum) else { return };
        let all_rated = !invoice.taxes.is_empty() && invoice.taxes.iter().all(|tax| tax.rate.is_some());
        let lines_rated = invoice.taxes.iter().all(|tax| tax.rate.is_none())
            && !invoice.lines.is_empty()
            && invoice.lines.iter().all(|line| line.tax_rate.is_some());
        if !all_rated && !lines_rated && !is_shown_to_be_included(invoice, gross) {
            let message = format!(
                "No rate bears out the tax of {} that is said to be part of {}.",
                show(tax_sum(invoice)),
                show(gross)
            );
            report.found(Finding::review(FindingCode::TaxAmount, message).on("tax_total"));
        }
    }

    /// A base can be a few cents wrong and still give its tax, so the bases must also be sums of the invoice.
    fn check_bases(&self, report: &mut Report) {
        let bases: Vec<_> = self.invoice.taxes.iter().take(200).filter_map(|tax| Some((tax.base?, tax))).collect();
        let (Some(net), false) = (self.net(), bases.is_empty()) else { return };
        let sum: Decimal = bases.iter().map(|(base, _)| base).sum();
        let gross = net + tax_sum(self.invoice);
        // Two taxes on the same goods repeat their base.
        let once: Decimal = bases.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0).sum();
        let is_known = |(base, tax): &(Decimal, &Tax)| {
            let known = self.possible_bases(tax.rate.unwrap_or_default());
            base.is_zero()
                || known.iter().any(|known| {
                    [*base, base + tax.amount].into_iter().any(|base| rounds_to(*known, base, self.decimals))
                })
        };
        if [net, gross].into_iter().any(|whole| rounds_to(whole, sum, self.decimals))
            || bases.len() > 1 && rounds_to(net * Decimal::TWO, sum, self.decimals)
            || rounds_to(net, once, self.decimals)
            || bases.iter().all(is_known)
            || sums_of_some_lines(self.invoice).contains(&(net - sum))
        {
            report.held("tax_base", "sum of bases");
        } else {
            let message =
                format!("The sums on which tax is charged come to {} but the net sum is {}.", show(sum), show(net));
            report.found(Finding::review(FindingCode::TaxSum, message).on("taxes"));
        }
    }

    /// Where the lines carry the taxes or their rates, they must give the invoice's tax.
    fn check_against_lines(&self, report: &mut Report) {
        let invoice = self.invoice;
        let tax = tax_sum(invoice);
        if invoice.lines.is_empty()
            || !invoice.allowances.is_empty()
            || !invoice.charges.is_empty()
            || self.taxed.is_none()
        {
            return;
        }
        // Each printed line tax hides up to half a unit, or a whole one where it is split in two.
        let hidden = Decimal::new(invoice.lines.len() as i64, self.decimals);
        let mut sums = Vec::new();
        if invoice.lines.iter().any(|line| line.tax_amount.is_some()) {
            sums.push(invoice.lines.iter().filter_map(|line| line.tax_amount).sum());
        } else if invoice.taxes.iter().all(|tax| tax.rate.is_none()) && !tax.is_zero() {
            let mut by_rate = BTreeMap::<Decimal, Decimal>::new();
            for line in &invoice.lines {
                let (Some(rate), Some(amount)) = (line.tax_rate, line.amount) else { return };
                *by_rate.entry(rate).or_default() += amount;
            }
            for tax_on in [percent_of, included_in] {
                sums.push(by_rate.iter().map(|(rate, sum)| tax_on(*sum, *rate)).sum::<Decimal>());
            }
            sums.push(sums[0] * Decimal::TWO);
        }
        let Some(&first) = sums.first() else { return };
        if sums.iter().any(|sum| (sum - tax).abs() <= hidden || cash_rounds_to(invoice, *sum, tax)) {
            report.held("tax_sum", "taxes of the lines");
        } else if !(tax.is_zero() && invoice.lines.iter().all(carries_its_tax)) {
            let message = format!(
                "The lines' taxes come to {} but the tax total is {}.",
                show(round(first, self.decimals)),
                show(tax)
            );
            report.found(Finding::review(FindingCode::TaxSum, message).on("tax_total"));
        }
    }
}
