//! The values that follow from a reading, and that the page may therefore print again.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::running;
use crate::domain::{Adjustment, Invoice};
use crate::extract::amounts::plan::Plan;
use crate::validate::undiscounted;

/// By the kind of figure that may repeat them, and without sign.
pub struct Known {
    pub sums: HashSet<Decimal>,
    pub taxes: HashSet<Decimal>,
    pub adjustments: HashSet<Decimal>,
    pub settlements: HashSet<Decimal>,
    lines: HashSet<Decimal>,
}

impl Known {
    pub fn of(invoice: &Invoice, plan: &Plan) -> Self {
        let settlements = [invoice.prepaid, invoice.withholding, invoice.previous_balance, invoice.total];
        Self {
            sums: unsigned(sums(invoice, plan)),
            taxes: unsigned(taxes(invoice, plan.tax)),
            adjustments: unsigned(adjustments(invoice, plan)),
            settlements: unsigned(settlements.into_iter().flatten()),
            lines: unsigned(plan.lines.items.iter().map(|item| item.amount)),
        }
    }

    pub fn has_any(&self, value: Decimal) -> bool {
        let kinds = [&self.sums, &self.taxes, &self.adjustments, &self.settlements, &self.lines];
        kinds.into_iter().any(|known| known.contains(&value.abs()))
    }
}

fn unsigned(values: impl IntoIterator<Item = Decimal>) -> HashSet<Decimal> {
    values.into_iter().map(|value| value.abs()).collect()
}

fn sum_of(adjustments: &[Adjustment]) -> Decimal {
    adjustments.iter().map(|adjustment| adjustment.amount).sum()
}

/// Where the sums start from.
fn goods(invoice: &Invoice, plan: &Plan) -> Decimal {
    if invoice.lines.is_empty() { invoice.subtotal.unwrap_or_default() } else { plan.lines.sum }
}

fn before_line_discounts(invoice: &Invoice) -> Decimal {
    invoice.lines.iter().filter_map(|line| undiscounted(line).map(|value| value.round_dp(2)).or(line.amount)).sum()
}

fn sums(invoice: &Invoice, plan: &Plan) -> Vec<Decimal> {
    let (total, rounding) = (invoice.total.unwrap_or_default(), invoice.rounding.unwrap_or_default());
    let goods = goods(invoice, plan);
    let steps = running(goods, plan.addends.iter().map(|(_, value)| *value)).chain([
        goods,
        goods - sum_of(&invoice.allowances),
        goods + sum_of(&invoice.charges),
    ]);
    let bases = invoice.taxes.iter().filter_map(|tax| Some((tax.base?, tax.amount)));
    let at_rate = |rate: Decimal| {
        invoice.lines.iter().filter(|line| line.tax_rate == Some(rate)).filter_map(|line| line.amount).sum::<Decimal>()
    };

    let mut sums =
        vec![total, total - rounding, total - plan.tax, total - plan.tax - rounding, before_line_discounts(invoice)];
    sums.extend([invoice.subtotal, invoice.amount_due, invoice.prepaid.map(|paid| total - paid)].into_iter().flatten());
    sums.extend(steps.flat_map(|step| [step, step + plan.tax, step - plan.tax]));
    sums.extend(bases.flat_map(|(base, tax)| [base, base + tax, base + tax * Decimal::TWO]));
    sums.extend(invoice.taxes.iter().filter_map(|tax| tax.rate).map(at_rate));
    sums.extend(running(Decimal::ZERO, plan.lines.items.iter().map(|item| item.amount)));
    sums.extend(invoice.lines.iter().map(|line| line.gross_amount).sum::<Option<Decimal>>());
    sums
}

/// A split tax may be printed as its halves or as their sum.
fn taxes(invoice: &Invoice, whole: Decimal) -> Vec<Decimal> {
    let halves = invoice.taxes.windows(2).filter(|pair| pair[0].amount == pair[1].amount);
    let mut taxes: Vec<Decimal> = halves.map(|pair| pair[0].amount * Decimal::TWO).collect();
    let on_lines = invoice.lines.iter().filter_map(|line| line.tax_amount);
    if !taxes.is_empty() || invoice.taxes.len() < 2 && on_lines.clone().next().is_some() {
        taxes.push(whole / Decimal::TWO);
    }
    taxes.extend(invoice.taxes.iter().map(|tax| tax.amount).chain(on_lines).chain([whole]));
    taxes
}

fn adjustments(invoice: &Invoice, plan: &Plan) -> impl Iterator<Item = Decimal> {
    let (allowed, charged) = (sum_of(&invoice.allowances), sum_of(&invoice.charges));
    let on_lines = invoice.lines.iter().filter_map(|line| line.discount);
    let in_lines = before_line_discounts(invoice) - goods(invoice, plan);
    let rounding = invoice.rounding.unwrap_or_default();
    [allowed, charged, charged - allowed, rounding, in_lines, in_lines + allowed, on_lines.clone().sum()]
        .into_iter()
        .chain(on_lines)
}
