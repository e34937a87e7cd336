//! An invoice in an order's terms: without tax, after discounts, and negative where it credits.
//!
//! The figures are worked back from the total, so nothing that would be paid escapes the comparison.

use rust_decimal::Decimal;

use super::figures::{rounded, scaled, shares};
use super::pair::Paired;
use crate::domain::{Adjustment, Invoice, LineItem};
use crate::validate::{Validated, undiscounted};

#[derive(Default)]
pub struct Billed<'a> {
    /// From 1. `None` for a charge on the whole invoice.
    pub number: Option<u32>,
    pub item_code: Option<&'a str>,
    pub description: Option<&'a str>,
    pub unit: Option<&'a str>,
    /// It has the sign of the amount, and is never zero.
    pub quantity: Option<Decimal>,
    pub amount: Decimal,
    /// Whether it runs against the document, as a discount on an invoice does.
    pub is_reversed: bool,
    /// Whether it stands for an invoice that prints no lines.
    pub is_whole: bool,
}

pub struct Net<'a> {
    pub lines: Vec<Billed<'a>>,
    pub tax: Decimal,
    /// The total less the tax.
    pub total: Decimal,
    allowances: Decimal,
    decimals: u32,
}

impl<'a> Net<'a> {
    pub fn of(validated: &'a Validated) -> Self {
        let (invoice, decimals) = (validated.invoice(), validated.currency().decimals());
        let tax = tax_of(invoice);
        let total = validated.total() - tax;
        let amounts = without_tax(invoice, validated.total(), tax, decimals);
        let (line_amounts, adjustments) = amounts.split_at(invoice.lines.len());
        let (charge_amounts, allowances) = adjustments.split_at(invoice.charges.len());

        let mut lines: Vec<Billed> = (1..).zip(&invoice.lines).zip(line_amounts).map(billed_line).collect();
        let mut allowances = -allowances.iter().sum::<Decimal>();
        let mut rest = total - amounts.iter().sum::<Decimal>();
        if lines.is_empty() {
            lines.push(Billed {
                number: Some(1),
                amount: std::mem::take(&mut rest),
                is_whole: true,
                ..Billed::default()
            });
        }
        lines.extend(invoice.charges.iter().zip(charge_amounts).map(|(charge, &amount)| Billed {
            description: charge.description.as_deref(),
            amount,
            ..Billed::default()
        }));
        // Some invoices add their lines' discounts up again below the table.
        if rest.is_sign_negative() == allowances.is_sign_negative() {
            let repeated = if rest.abs() < allowances.abs() { rest } else { allowances };
            (allowances, rest) = (allowances - repeated, rest - repeated);
        }
        // Cash rounding moves a total by less than one unit of the currency.
        if rest.abs() >= Decimal::ONE {
            lines.push(Billed { description: Some("Rounding and other amounts"), amount: rest, ..Billed::default() });
        }

        let is_printed_positive = validated.is_credit() && validated.total() > Decimal::ZERO;
        let signed = |value: Decimal| rounded(if is_printed_positive { -value } else { value }, decimals);
        for line in &mut lines {
            line.amount = signed(line.amount);
            let lowers = line.amount < Decimal::ZERO;
            line.quantity = line.quantity.map(|quantity| if lowers { -quantity } else { quantity });
            line.is_reversed = !line.amount.is_zero() && lowers != validated.is_credit();
        }
        Self { lines, tax: signed(tax), total: signed(total), allowances: signed(allowances), decimals }
    }

    /// Takes the allowances, and the lines that are discounts, off the other lines in proportion to their amounts.
    pub fn spread_discounts(&mut self, pairs: &[Paired]) {
        let discounts = self.lines.iter().zip(pairs).filter(|(_, paired)| matches!(paired, Paired::Discount));
        let discount = self.allowances - discounts.map(|(line, _)| line.amount).sum::<Decimal>();
        let weights = |with_charges: bool| -> Vec<Decimal> {
            let takes = |line: &Billed, paired: &Paired| !line.is_reversed && (with_charges || !paired.is_charge());
            let lines = self.lines.iter().zip(pairs);
            lines.map(|(line, paired)| if takes(line, paired) { line.amount } else { Decimal::ZERO }).collect()
        };
        let mut bearing = weights(false);
        if bearing.iter().sum::<Decimal>().abs() < discount.abs() {
            bearing = weights(true);
        }
        for (line, share) in self.lines.iter_mut().zip(shares(discount, &bearing, self.decimals)) {
            line.amount = rounded(line.amount - share, self.decimals);
        }
    }
}

fn billed_line<'a>(((number, line), &amount): ((u32, &'a LineItem), &Decimal)) -> Billed<'a> {
    Billed {
        number: Some(number),
        item_code: line.item_code.as_deref(),
        description: line.description.as_deref(),
        unit: line.unit.as_deref(),
        quantity: line.quantity.filter(|quantity| !quantity.is_zero()).map(|quantity| quantity.abs().normalize()),
        amount,
        ..Billed::default()
    }
}

fn tax_of(invoice: &Invoice) -> Decimal {
    let of_line = |line: &LineItem| line.tax_amount.or_else(|| Some(line.gross_amount? - line.amount?));
    match (invoice.tax_total, invoice.taxes.as_slice()) {
        (Some(total), _) => total,
        (None, []) => invoice.lines.iter().filter_map(of_line).sum(),
        (None, taxes) => taxes.iter().map(|tax| tax.amount).sum(),
    }
}

/// The amounts of the lines, the charges and the allowances (negated), in that order.
fn without_tax(invoice: &Invoice, total: Decimal, tax: Decimal, decimals: u32) -> Vec<Decimal> {
    let amount_of = |adjustment: &Adjustment| adjustment.amount;
    let lines = invoice.lines.iter().map(|line| line.amount.or_else(|| undiscounted(line)).unwrap_or_default());
    let allowances = invoice.allowances.iter().map(|allowance| -allowance.amount);
    let printed: Vec<Decimal> = lines.chain(invoice.charges.iter().map(amount_of)).chain(allowances).collect();
    let (sum, total) = (printed.iter().sum::<Decimal>(), total - invoice.rounding.unwrap_or_default());
    if invoice.lines.is_empty() || (sum + tax - total).abs() <= (sum - total).abs() {
        return printed;
    }
    // The amounts include tax. A line that states its own gives that up, and the others share what is left.
    let stated = |(line, &amount): (&LineItem, &Decimal)| {
        let by_rate = line.tax_rate.map(|rate| scaled(amount, rate.abs(), Decimal::ONE_HUNDRED + rate.abs()));
        line.tax_amount.or(by_rate).map(|tax| rounded(tax, decimals))
    };
    let mut own: Vec<Option<Decimal>> = invoice.lines.iter().zip(&printed).map(stated).collect();
    own.resize(printed.len(), None);
    let left = tax - own.iter().flatten().sum::<Decimal>();
    let unstated = |(own, &amount): (&Option<Decimal>, &Decimal)| if own.is_none() { amount } else { Decimal::ZERO };
    let shared = shares(left, &own.iter().zip(&printed).map(unstated).collect::<Vec<_>>(), decimals);
    printed.iter().zip(own).zip(shared).map(|((amount, own), share)| amount - own.unwrap_or(share)).collect()
}
