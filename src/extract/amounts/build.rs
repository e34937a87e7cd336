//! Fills in an invoice's figures as one plan reads them, and what happens between the total and the amount due.

use rust_decimal::Decimal;

use super::Sheet;
use super::label::Class;
use super::plan::{Plan, fit};
use super::taxes;
use crate::domain::{Adjustment, Invoice, PaymentMethod, Tax};
use crate::extract::text::{Spot, Tag};

const MOST_SETTLEMENTS: usize = 8;

/// Where a value came from.
#[derive(Debug, Clone, Copy)]
pub enum Source {
    Printed(Spot),
    Derived(&'static str),
}

#[derive(Clone)]
pub struct Built {
    pub invoice: Invoice,
    pub sources: Vec<(String, Source)>,
    /// The figures that the invoice holds.
    pub used: Vec<usize>,
    pub cost: f32,
}

impl Built {
    fn take(&mut self, sheet: &Sheet, field: impl Into<String>, figure: usize) -> Decimal {
        self.used.push(figure);
        self.sources.push((field.into(), Source::Printed(sheet.figures[figure].spot)));
        sheet.figures[figure].value
    }

    pub fn set_subtotal(&mut self, sheet: &Sheet, plan: &Plan, subtotal: Option<usize>) {
        self.invoice.subtotal = subtotal.map(|figure| self.take(sheet, "subtotal", figure));
        let net = self.invoice.total.map(|total| total - plan.tax - self.invoice.rounding.unwrap_or_default());
        let is_net =
            |index: &usize| sheet.figures[*index].class() == Class::Net && Some(sheet.figures[*index].value) == net;
        let printed =
            plan.window.clone().chain(plan.block.clone()).find(is_net).filter(|_| net != self.invoice.subtotal);
        self.invoice.net_total = printed.map(|figure| self.take(sheet, "net_total", figure));
    }
}

/// Everything but the subtotal, of which there may be several to try.
pub fn build(sheet: &Sheet, plan: &Plan) -> Built {
    let invoice =
        Invoice { lines: plan.lines.items.iter().map(|item| item.line.clone()).collect(), ..sheet.header.clone() };
    let mut built = Built { invoice, sources: Vec::new(), used: Vec::new(), cost: plan.cost };
    add_taxes(&mut built, sheet, plan);

    // A payment or an earlier balance above a sum makes that sum the amount due, not the total.
    let figures = &sheet.figures;
    let last_tax = built.used.iter().copied().filter(|index| plan.window.contains(index)).max().unwrap_or_default();
    let is_due = figures[plan.total].class() == Class::Due
        || plan.addends.iter().any(|(index, _)| figures[*index].class() == Class::Previous);
    let (settlements, adjustments): (Vec<_>, Vec<_>) = plan.addends.iter().partition(|(index, _)| {
        let class = figures[*index].class();
        is_due
            && class.is_settlement()
            && (*index >= last_tax
                || class == Class::Previous
                || plan.addends.iter().any(|(other, _)| figures[*other].class() == Class::Previous))
    });
    adjustments.into_iter().for_each(|addend| add_adjustment(&mut built, sheet, addend));
    if settlements.is_empty() {
        built.invoice.total = Some(built.take(sheet, "total", plan.total));
        settle(&mut built, sheet, plan);
        return built;
    }
    let total = figures[plan.total].value - settlements.iter().map(|(_, value)| value).sum::<Decimal>();
    let could_be_total = |index: &usize| {
        figures[*index].value == total
            && sheet.is_free(*index, plan.lines)
            && !built.used.contains(index)
            && !figures[*index].class().is_settlement()
    };
    match plan.window.clone().rev().find(could_be_total) {
        Some(printed) => drop(built.take(sheet, "total", printed)),
        None => {
            built.sources.push(("total".into(), Source::Derived("the amount due before payments and earlier balances")))
        }
    }
    built.cost += 2.0;
    built.invoice.total = Some(total);
    built.invoice.amount_due = Some(built.take(sheet, "amount_due", plan.total));
    add_settlements(&mut built, sheet, &settlements);
    built
}

fn add_taxes(built: &mut Built, sheet: &Sheet, plan: &Plan) {
    let (near, all) = plan.tax_figures(sheet);
    let reading = taxes::reading(&sheet.figures, &near, &all, plan.tax);
    for (index, &part) in reading.parts.iter().enumerate() {
        let figure = &sheet.figures[part];
        let amount = built.take(sheet, format!("taxes[{index}].amount"), part);
        built.sources.extend(figure.base.map(|(_, spot)| (format!("taxes[{index}].base"), Source::Printed(spot))));
        built.invoice.taxes.push(Tax {
            name: Some(figure.label.text.clone()).filter(|name| !name.is_empty()),
            rate: figure.rate.or(sheet.lone_rate.filter(|_| reading.parts.len() == 1)),
            base: figure.base.map(|(base, _)| base),
            amount,
        });
    }
    built.invoice.prices_include_tax |=
        built.used.iter().chain(&reading.total).any(|index| sheet.figures[*index].label.tags.has(Tag::Included));
    if let Some(total) = reading.total {
        built.invoice.tax_total = Some(built.take(sheet, "tax_total", total));
    } else if !reading.parts.is_empty() || !reading.sum.is_zero() {
        built.invoice.tax_total = Some(reading.sum);
        built.sources.push(("tax_total".into(), Source::Derived("the sum of the printed taxes")));
        if reading.parts.is_empty() {
            built.invoice.taxes.push(Tax { amount: reading.sum, ..Tax::default() });
            built.sources.push(("taxes[0].amount".into(), Source::Derived("the sum of the printed taxes")));
        }
    }
}

fn add_adjustment(built: &mut Built, sheet: &Sheet, (index, value): (usize, Decimal)) {
    let figure = &sheet.figures[index];
    if figure.class() == Class::Rounding {
        built.take(sheet, "rounding", index);
        *built.invoice.rounding.get_or_insert_default() += value;
        return;
    }
    let is_credit_note = built.invoice.lines.iter().filter_map(|line| line.amount).sum::<Decimal>().is_sign_negative();
    let lowers = value.is_sign_negative() != is_credit_note;
    let field = if lowers {
        format!("allowances[{}]", built.invoice.allowances.len())
    } else {
        format!("charges[{}]", built.invoice.charges.len())
    };
    built.take(sheet, field + ".amount", index);
    built.cost += if figure.class() == Class::Unknown { 0.2 } else { 0.0 };
    let list = if lowers { &mut built.invoice.allowances } else { &mut built.invoice.charges };
    list.push(Adjustment {
        description: Some(figure.label.text.clone()).filter(|text| !text.is_empty()),
        percent: figure.rate.filter(|_| !figure.label.tags.has(Tag::Tax)),
        amount: if lowers { -value } else { value },
    });
}

/// Finds the amount due, and the payments, withholding and earlier balance that lead to it from the total.
fn settle(built: &mut Built, sheet: &Sheet, plan: &Plan) {
    let figures = &sheet.figures;
    let total = figures[plan.total].value;
    let free = |index: &usize| !built.used.contains(index) && sheet.is_free(*index, plan.lines);
    let after = plan.total + 1..plan.block.end;
    let signed = |index: usize| {
        let figure = &figures[index];
        let lowers = if total.is_sign_negative() { figure.value.abs() } else { -figure.value.abs() };
        let value = match figure.class() {
            _ if figure.value.is_zero() || figure.loose && !after.contains(&index) => return None,
            Class::Paid | Class::Withholding => lowers,
            Class::Previous => figure.value,
            Class::Rounding if after.contains(&index) => figure.value,
            Class::Discount if after.contains(&index) && !figure.label.tags.has(Tag::Included) => lowers,
            Class::Unknown if after.contains(&index) => lowers,
            Class::Charge if after.contains(&index) && figure.value.is_sign_negative() => figure.value,
            _ => return None,
        };
        Some((index, value))
    };
    let nearest_first = || after.clone().chain((0..figures.len()).filter(|index| !after.contains(index))).filter(free);
    let mut possible: Vec<(usize, Decimal)> = nearest_first().filter_map(signed).take(MOST_SETTLEMENTS).collect();
    possible.sort_by_key(|(index, _)| *index);

    let follows_settlement =
        |index: usize| after.contains(&index) && possible.iter().any(|(other, _)| (plan.total..index).contains(other));
    let is_due = |index: &usize| match figures[*index].class() {
        Class::Due => {
            figures[*index].label.purity >= 0.5
                && (!figures[*index].loose
                    || after.contains(index) && figures[*index].label.is_pure() && !figures[*index].in_column)
        }
        Class::Total | Class::GrandTotal | Class::Net => {
            follows_settlement(*index)
                && !figures[*index].in_column
                && figures[*index].value != total
                && fit(figures, &possible, figures[*index].value - total).is_some()
        }
        Class::Unknown => {
            possible.iter().any(|(other, _)| {
                after.contains(other)
                    && other < index
                    && figures[*other].label.words > 0
                    && figures[*other].class() != Class::Unknown
            }) && *index + 1 == after.end
                && figures[*index].label.words == 0
        }
        _ => false,
    };
    let mut dues: Vec<usize> = nearest_first().filter(is_due).take(6).collect();
    dues.sort_by_key(|due| figures[*due].value == total);
    let fitting = dues.iter().find_map(|due| {
        let others: Vec<_> = possible.iter().copied().filter(|(index, _)| index != due).collect();
        Some((*due, fit(figures, &others, figures[*due].value - total)?))
    });
    let printed_here = || {
        let mut here: Vec<_> = possible
            .iter()
            .copied()
            .filter(|(index, _)| {
                after.contains(index)
                    && (figures[*index].class().is_settlement()
                        || !dues.is_empty() && figures[*index].class() != Class::Unknown)
            })
            .collect();
        here.dedup_by_key(|(_, value)| *value);
        // Cash handed over beyond the total came back as change.
        here.retain(|(_, value)| !dues.is_empty() || value.abs() <= total.abs());
        here
    };
    let (due, settlements) = match fitting {
        Some((due, settlements)) => (Some(due), settlements),
        None if figures[plan.total].class() == Class::Due && dues.is_empty() => (Some(plan.total), Vec::new()),
        None => (dues.iter().copied().find(|due| figures[*due].class() != Class::Unknown), printed_here()),
    };
    built.invoice.amount_due = due.map(|due| built.take(sheet, "amount_due", due));
    add_settlements(built, sheet, &settlements);

    let is_paid = |index: usize| {
        figures[index].class() == Class::Paid
            && (figures[index].value.abs() == total.abs() || sheet.is_change(figures[index].value.abs() - total.abs()))
            && !total.is_zero()
    };
    if plan.block.clone().any(is_paid) && figures.iter().all(|figure| figure.class() != Class::Previous) {
        built.invoice.payment.method = Some(PaymentMethod::AlreadyPaid);
    }
}

fn add_settlements(built: &mut Built, sheet: &Sheet, settlements: &[(usize, Decimal)]) {
    let previous =
        settlements.iter().map(|(index, _)| *index).find(|index| sheet.figures[*index].class() == Class::Previous);
    for &(index, value) in settlements {
        let invoice = &mut built.invoice;
        let (field, sum, value) = match sheet.figures[index].class() {
            Class::Rounding => ("rounding", &mut invoice.rounding, value),
            Class::Withholding => ("withholding", &mut invoice.withholding, -value),
            // Payments listed after an earlier balance are on that.
            _ if previous.is_some_and(|previous| previous <= index) => {
                ("previous_balance", &mut invoice.previous_balance, value)
            }
            _ => ("prepaid", &mut invoice.prepaid, -value),
        };
        built.cost += if matches!(sheet.figures[index].class(), Class::Discount | Class::Charge) { 1.5 } else { 0.0 };
        let is_first = sum.is_none();
        *sum = Some(sum.unwrap_or_default() + value);
        built.take(sheet, field, index);
        if !is_first {
            built.sources.push((field.into(), Source::Derived("the sum of several printed amounts")));
        }
    }
}
