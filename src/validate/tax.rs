//! Checks each tax against its rate and base, and the taxes against their total.

use std::collections::BTreeMap;

use rust_decimal::{Decimal, dec};

use super::Report;
use super::chain::{Taxed, tax_sum};
use super::money::{cash_rounds_to, decimals, half_unit, included_in, percent_of, round, rounds_to, show, subset_sums};
use crate::domain::{Extractor, Finding, FindingCode, Invoice, LineItem, Tax};

/// Standard rates of VAT and GST, to recognise an included tax whose rate is not printed.
const USUAL_RATES: [u8; 17] = [5, 6, 7, 8, 9, 10, 12, 13, 15, 16, 18, 19, 20, 21, 22, 23, 25];
/// With more lines than this, some choice of them would explain any tax by chance.
const MOST_LINES_TO_COMBINE: usize = 10;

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
        let Some(base) = tax.base.or_else(|| checker.net()) else { continue };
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
        let finding = if tax.base.is_none() && checker.fits_some_lines(tax, rate) {
            Finding::review(FindingCode::TaxAmount, format!("{message} That fits only if some lines are exempt."))
        } else {
            Finding::error(FindingCode::TaxAmount, message)
        };
        report.found(finding.on(format!("taxes[{index}].amount")));
    }
    if extractor != Extractor::Xml {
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

    /// The amounts of the lines that `rate` applies to. A split tax is half of the line's rate.
    fn lines_at(&self, rate: Decimal) -> Vec<Decimal> {
        let lines = &self.invoice.lines;
        let pick = |keep: &dyn Fn(Option<Decimal>) -> bool| -> Vec<Decimal> {
            lines.iter().filter(|line| keep(line.tax_rate)).filter_map(|line| line.amount).collect()
        };
        let named = pick(&|own| own == Some(rate) || own == Some(rate * Decimal::TWO) && self.is_split(rate));
        if named.is_empty() { pick(&|own| own.is_none_or(|own| !own.is_zero())) } else { named }
    }

    fn is_split(&self, rate: Decimal) -> bool {
        self.invoice.taxes.iter().filter(|tax| tax.rate == Some(rate)).count() > 1
    }

    /// The sums that a tax with no printed base may be charged on: allowances and charges are taxed or not.
    fn possible_bases(&self, rate: Decimal) -> Vec<Decimal> {
        let invoice = self.invoice;
        let allowances: Decimal = invoice.allowances.iter().map(|allowance| allowance.amount).sum();
        let charges: Decimal = invoice.charges.iter().map(|charge| charge.amount).sum();
        let goods = self.taxed.map(|taxed| taxed.sum + allowances - charges);
        let at_rate: Decimal = self.lines_at(rate).into_iter().sum();
        let mut taxed_charges = vec![charges, Decimal::ZERO];
        taxed_charges
            .extend(invoice.charges.iter().take(8).flat_map(|charge| [charge.amount, charges - charge.amount]));
        let mut bases = Vec::new();
        for start in goods.into_iter().chain([at_rate]) {
            let share = goods.and_then(|goods| allowances.checked_mul(start)?.checked_div(goods));
            for allowed in
                [allowances, Decimal::ZERO].into_iter().chain(share.filter(|share| share.abs() <= allowances.abs()))
            {
                bases.extend(taxed_charges.iter().map(|charged| start - allowed + charged));
            }
        }
        bases.extend(taxed_charges);
        // Hotels post the tax after each night.
        let is_posted_again = invoice.taxes.iter().filter(|tax| tax.rate == Some(rate)).count() > 1;
        bases.extend(invoice.lines.iter().take(200).filter(|_| is_posted_again).filter_map(|line| line.amount));
        bases.retain(|base| !base.is_zero());
        bases
    }

    fn method(&self, tax: &Tax, rate: Decimal) -> Option<&'static str> {
        let gives = |exact: Decimal| rounds_to(exact, tax.amount, self.decimals);
        if tax.amount.is_zero() && (tax.base.is_none() || rate.is_zero()) {
            return Some("nothing taxed at this rate");
        }
        let bases = tax.base.map_or_else(|| self.possible_bases(rate), |base| vec![base]);
        let any_base = |test: &dyn Fn(Decimal) -> bool| bases.iter().any(|base| test(*base));
        let includes_tax = self.taxed.is_some_and(|taxed| taxed.includes_tax);
        let all_rates: Decimal = self.invoice.taxes.iter().filter_map(|tax| tax.rate).map(|rate| rate.abs()).sum();
        let others = tax_sum(self.invoice) - tax.amount;
        let lines = self.lines_at(rate);
        let per_line = |tax_on: fn(Decimal, Decimal) -> Decimal| {
            let on = |amount: &Decimal| round(tax_on(*amount, rate), self.decimals);
            let sum: Decimal = lines.iter().map(on).sum();
            let charged: Decimal = self.invoice.charges.iter().map(|charge| on(&charge.amount)).sum();
            let allowed: Decimal = self.invoice.allowances.iter().map(|allowance| on(&allowance.amount)).sum();
            !lines.is_empty() && [sum, sum + charged - allowed].contains(&tax.amount)
        };
        let per_unit = || {
            let tax_of =
                |line: &LineItem| round(percent_of(line.unit_price?, rate), self.decimals).checked_mul(line.quantity?);
            let sum = self.invoice.lines.iter().try_fold(Decimal::ZERO, |sum, line| sum.checked_add(tax_of(line)?));
            sum == Some(tax.amount)
        };

        if (!includes_tax || tax.base.is_some()) && any_base(&|base| gives(percent_of(base, rate))) {
            Some("per rate")
        } else if per_line(percent_of) {
            Some("rounded per line")
        } else if per_line(included_in)
            || any_base(&|base| gives(included_in(base + tax.amount, rate)))
            || (includes_tax || tax.base.is_some()) && any_base(&|base| gives(included_in(base, rate)))
            || includes_tax && any_base(&|base| gives(base * rate / (Decimal::ONE_HUNDRED + all_rates)))
        {
            Some("share of gross prices")
        } else if per_unit() {
            Some("rounded per unit")
        } else if any_base(&|base| percent_of(base, rate).trunc_with_scale(self.decimals) == tax.amount) {
            Some("rounded down")
        } else if any_base(&|base| cash_rounds_to(self.invoice, percent_of(base, rate), tax.amount)) {
            Some("cash rounding")
        } else if tax.base.is_some() {
            None
        } else if !others.is_zero()
            && (gives(percent_of(others, rate)) || any_base(&|base| gives(percent_of(base + others, rate))))
        {
            Some("charged on another tax")
        } else if rate.normalize().scale() >= 2
            && any_base(&|base| {
                (percent_of(base, rate) - tax.amount).abs() <= percent_of(base, half_unit(rate.scale())).abs()
            })
        {
            Some("rate rounded for print")
        } else {
            self.rates_share_the_net().then_some("the rates share the net sum")
        }
    }

    /// Several rates and no bases: the bases that the taxes imply must make up the net sum.
    fn rates_share_the_net(&self) -> bool {
        let taxes = &self.invoice.taxes;
        let implied = |amount: Decimal, tax: &Tax| {
            (amount * Decimal::ONE_HUNDRED).checked_div(tax.rate.filter(|rate| *rate >= dec!(0.1))?)
        };
        let charged = || taxes.iter().filter(|tax| !tax.amount.is_zero());
        let bases = charged().map(|tax| implied(tax.amount, tax)).sum::<Option<Decimal>>();
        let hidden = charged().map(|tax| implied(Decimal::new(1, self.decimals), tax)).sum::<Option<Decimal>>();
        let (Some(bases), Some(hidden), Some(net)) = (bases, hidden, self.net()) else { return false };
        let is_split = charged().all(|tax| tax.rate.is_some_and(|rate| self.is_split(rate)));
        charged().count() > 1 && (bases - if is_split { net * Decimal::TWO } else { net }).abs() <= hidden
    }

    fn fits_some_lines(&self, tax: &Tax, rate: Decimal) -> bool {
        match &self.sums_of_some_lines()[..] {
            [] => self.net().is_some_and(|net| tax.amount.abs() < percent_of(net, rate).abs()),
            sums => sums.iter().any(|sum| rounds_to(percent_of(*sum, rate), tax.amount, self.decimals)),
        }
    }

    /// What each choice of lines comes to; nothing if there are too many.
    fn sums_of_some_lines(&self) -> Vec<Decimal> {
        let lines = &self.invoice.lines;
        if lines.is_empty() || lines.len() > MOST_LINES_TO_COMBINE {
            return Vec::new();
        }
        subset_sums(lines.iter().filter_map(|line| line.amount))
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
            || self.sums_of_some_lines().contains(&(net - sum))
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
