//! The ways in which invoicing programs get from a rate to a tax.

use rust_decimal::{Decimal, dec};

use super::Checker;
use crate::domain::{LineItem, Tax};
use crate::validate::chain::tax_sum;
use crate::validate::money::{cash_rounds_to, half_unit, included_in, percent_of, round, rounds_to};

impl Checker<'_> {
    /// The amounts of the lines that `rate` applies to. A split tax is half of the line's rate.
    fn lines_at(&self, rate: Decimal) -> Vec<Decimal> {
        let lines = &self.invoice.lines;
        let pick = |keep: &dyn Fn(Option<Decimal>) -> bool| -> Vec<Decimal> {
            lines.iter().filter(|line| keep(line.tax_rate)).filter_map(|line| line.amount).collect()
        };
        let named = pick(&|own| own == Some(rate) || own == Some(rate * Decimal::TWO) && self.is_split(rate));
        if named.is_empty() { pick(&|own| own.is_none_or(|own| !own.is_zero())) } else { named }
    }

    /// The sum of the lines that are marked with `rate`, if others are marked as exempt.
    pub(super) fn marked_base(&self, rate: Decimal) -> Option<Decimal> {
        let marked = |rate: Decimal| {
            self.invoice
                .lines
                .iter()
                .filter(|line| line.tax_rate == Some(rate))
                .filter_map(|line| line.amount)
                .sum::<Decimal>()
        };
        Some(marked(rate)).filter(|base| !base.is_zero() && !marked(Decimal::ZERO).is_zero())
    }

    fn is_split(&self, rate: Decimal) -> bool {
        self.invoice.taxes.iter().filter(|tax| tax.rate == Some(rate)).count() > 1
    }

    /// The sums that a tax with no printed base may be charged on: allowances and charges are taxed or not.
    pub(super) fn possible_bases(&self, rate: Decimal) -> Vec<Decimal> {
        let invoice = self.invoice;
        let allowances: Decimal = invoice.allowances.iter().map(|allowance| allowance.amount).sum();
        let charges: Decimal = invoice.charges.iter().map(|charge| charge.amount).sum();
        let goods = self.taxed.map(|taxed| taxed.sum + allowances - charges);
        let at_rate: Decimal = self.lines_at(rate).into_iter().sum();
        let mut taxed_charges = vec![charges, Decimal::ZERO];
        taxed_charges
            .extend(invoice.charges.iter().take(8).flat_map(|charge| [charge.amount, charges - charge.amount]));
        let mut bases = Vec::new();

        for start in goods.filter(|_| self.marked_base(rate).is_none()).into_iter().chain([at_rate]) {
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

    pub(super) fn method(&self, tax: &Tax, rate: Decimal) -> Option<&'static str> {
        let gives = |exact: Decimal| rounds_to(exact, tax.amount, self.decimals);
        if tax.amount.is_zero() && (tax.base.is_none() || rate.is_zero()) {
            return Some("nothing taxed at this rate");
        }
        let bases = tax.base.map_or_else(|| self.possible_bases(rate), |base| vec![base]);
        let any_base = |test: &dyn Fn(Decimal) -> bool| bases.iter().any(|base| test(*base));
        let includes_tax = self.taxed.is_some_and(|taxed| taxed.includes_tax);
        let line_sum: Decimal = self.invoice.lines.iter().filter_map(|line| line.amount).sum();
        let lines_are_gross = includes_tax || self.invoice.subtotal.is_some_and(|subtotal| subtotal != line_sum);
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
            let mut taxed = self.invoice.lines.iter().filter(|line| line.tax_rate.is_none_or(|own| !own.is_zero()));
            let sum = taxed.try_fold(Decimal::ZERO, |sum, line| sum.checked_add(tax_of(line)?));
            sum == Some(tax.amount)
        };

        if (!includes_tax || tax.base.is_some()) && any_base(&|base| gives(percent_of(base, rate))) {
            Some("per rate")
        } else if per_line(percent_of) {
            Some("rounded per line")
        } else if lines_are_gross && per_line(included_in)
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
}
