//! Accounts for every amount that a reading leaves out. This is what stops arithmetic from repairing a page: a figure
//! may be left out only if it repeats or sums up what the reading holds.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::Sheet;
use super::build::Built;
use super::figure::Figure;
use super::label::Class;
use super::placing::aligned;
use super::plan::{CONTRADICTION, Plan};
use crate::domain::{Finding, FindingCode, Invoice};
use crate::extract::text::Tag;
use crate::validate::{show, undiscounted};

const DOUBT: f32 = 4.0;
const MOST_DOUBTS: usize = 60;
const MOST_FINDINGS: usize = 5;
const LONGEST_GROUP: usize = 60;

/// The values, without sign, that a left-out figure of each kind may repeat.
#[derive(Default)]
struct Known {
    sums: HashSet<Decimal>,
    taxes: HashSet<Decimal>,
    adjustments: HashSet<Decimal>,
    settlements: HashSet<Decimal>,
    lines: HashSet<Decimal>,
}

fn unsigned(values: impl IntoIterator<Item = Decimal>) -> HashSet<Decimal> {
    values.into_iter().map(|value| value.abs()).collect()
}

pub fn running(start: Decimal, values: impl IntoIterator<Item = Decimal>) -> impl Iterator<Item = Decimal> {
    values.into_iter().scan(start, |sum, value| {
        *sum += value;
        Some(*sum)
    })
}

impl Known {
    fn of(invoice: &Invoice, plan: &Plan) -> Self {
        let total = invoice.total.unwrap_or_default();
        let allowed: Decimal = invoice.allowances.iter().map(|allowance| allowance.amount).sum();
        let charged: Decimal = invoice.charges.iter().map(|charge| charge.amount).sum();
        let rounding = invoice.rounding.unwrap_or_default();
        let amounts = || plan.lines.items.iter().map(|item| item.amount);
        let listed: Decimal = invoice
            .lines
            .iter()
            .filter_map(|line| undiscounted(line).map(|value| value.round_dp(2)).or(line.amount))
            .sum();
        let start = if invoice.lines.is_empty() { invoice.subtotal.unwrap_or_default() } else { plan.lines.sum };
        let steps: Vec<Decimal> = running(start, plan.addends.iter().map(|(_, value)| *value))
            .chain([start, start - allowed, start + charged])
            .collect();
        let bases = || invoice.taxes.iter().filter_map(|tax| Some((tax.base?, tax.amount)));

        let mut sums = vec![total, total - rounding, total - plan.tax, total - plan.tax - rounding, listed];
        sums.extend(
            [invoice.subtotal, invoice.amount_due, invoice.prepaid.map(|paid| total - paid)].into_iter().flatten(),
        );
        sums.extend(steps.iter().flat_map(|step| [*step, step + plan.tax, step - plan.tax]));
        sums.extend(bases().flat_map(|(base, tax)| [base, base + tax, base + tax * Decimal::TWO]));
        sums.extend(invoice.taxes.iter().filter_map(|tax| tax.rate).map(|rate| {
            invoice
                .lines
                .iter()
                .filter(|line| line.tax_rate == Some(rate))
                .filter_map(|line| line.amount)
                .sum::<Decimal>()
        }));
        sums.extend(running(Decimal::ZERO, amounts()));
        sums.extend(invoice.lines.iter().map(|line| line.gross_amount).sum::<Option<Decimal>>());

        let parts = || invoice.taxes.iter().map(|tax| tax.amount);
        let halves: Vec<Decimal> = invoice
            .taxes
            .windows(2)
            .filter(|pair| pair[0].amount == pair[1].amount)
            .map(|pair| pair[0].amount)
            .collect();
        let taxes = parts().chain(halves.iter().map(|half| half * Decimal::TWO)).chain([plan.tax]).chain(
            (!halves.is_empty()
                || invoice.taxes.len() < 2 && invoice.lines.iter().any(|line| line.tax_amount.is_some()))
            .then(|| plan.tax / Decimal::TWO),
        );
        let on_lines = invoice.lines.iter().filter_map(|line| line.discount);
        let in_lines = [listed - start, listed - start + allowed, on_lines.clone().sum()];
        let adjustments = [allowed, charged, charged - allowed, rounding].into_iter().chain(in_lines).chain(on_lines);
        let settlements = [invoice.prepaid, invoice.withholding, invoice.previous_balance, invoice.total];
        Self {
            sums: unsigned(sums),
            taxes: unsigned(taxes.chain(invoice.lines.iter().filter_map(|line| line.tax_amount))),
            adjustments: unsigned(adjustments),
            settlements: unsigned(settlements.into_iter().flatten()),
            lines: unsigned(amounts()),
        }
    }

    fn has_any(&self, value: Decimal) -> bool {
        [&self.sums, &self.taxes, &self.adjustments, &self.settlements, &self.lines]
            .into_iter()
            .any(|known| known.contains(&value.abs()))
    }
}

struct Auditor<'a> {
    sheet: &'a Sheet<'a>,
    plan: &'a Plan<'a>,
    built: &'a Built,
    known: Known,
    total: Decimal,
}

/// What the left-out amounts cost the reading, and a finding for each that nothing explains.
pub fn audit(sheet: &Sheet, plan: &Plan, built: &Built) -> (f32, Vec<Finding>) {
    let total = built.invoice.total.unwrap_or_default();
    let auditor = Auditor { sheet, plan, built, known: Known::of(&built.invoice, plan), total };
    let mut doubts = auditor.left_out_runs();
    let left_out =
        (0..sheet.figures.len()).filter(|index| !built.used.contains(index) && sheet.is_free(*index, plan.lines));
    doubts.extend(left_out.filter_map(|index| auditor.doubt(index)).take(MOST_DOUBTS));
    doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
    doubts.truncate(MOST_FINDINGS);
    // Many small doubts, as from pages of usage details, must not outweigh a contradiction in the sums themselves.
    let (small, large): (Vec<f32>, Vec<f32>) = doubts.iter().map(|(cost, _)| *cost).partition(|cost| *cost <= DOUBT);
    let small = small.iter().enumerate().map(|(index, cost)| if index == 0 { *cost } else { 0.5 }).sum::<f32>();
    (small + large.iter().sum::<f32>(), doubts.into_iter().map(|(_, finding)| finding).take(MOST_FINDINGS).collect())
}

impl Auditor<'_> {
    fn page_of(&self, figure: &Figure) -> u32 {
        self.sheet.rows[figure.spot.row].page
    }

    fn doubt(&self, index: usize) -> Option<(f32, Finding)> {
        let (sheet, plan) = (self.sheet, self.plan);
        let (figure, total) = (&sheet.figures[index], &sheet.figures[plan.total]);
        let (label, class) = (&figure.label, figure.class());
        let among_lines = plan
            .lines
            .first_row()
            .zip(plan.lines.last_row())
            .is_some_and(|(first, last)| (first..=last).contains(&figure.spot.row));
        let in_chain = plan.window.contains(&index) || (plan.total..plan.block.end).contains(&index);
        let in_column = aligned(figure.rect, total.rect);
        let is_larger = figure.value.abs() > self.total.abs();
        let cost = match class {
            _ if figure.value.is_zero() && class != Class::Due
                || figure.loose && !(in_chain && in_column && label.is_pure()) =>
            {
                return None;
            }
            _ if sheet.is_headed_row(figure.spot.row) && !in_chain || sheet.is_priced_row(figure.spot.row) => {
                return None;
            }
            Class::Aside => return None,
            // An earlier bill and its payment do not concern this one, once the amount due is accounted for.
            Class::Previous | Class::Paid
                if index < plan.total
                    && self.built.invoice.amount_due.is_some()
                    && sheet.figures[..=index].iter().any(|other| other.class() == Class::Previous) =>
            {
                return None;
            }
            Class::Previous | Class::Paid if self.is_settled_bill(index) => return None,
            _ if figure.in_column && !in_chain && class == Class::GrandTotal => DOUBT,
            Class::GrandTotal | Class::Due if label.is_pure() && label.opens && (!among_lines || in_column) => {
                1.5 * CONTRADICTION
            }
            Class::Total if label.is_pure() && is_larger && label.opens => 1.5 * CONTRADICTION,
            Class::Total | Class::Subtotal | Class::Net | Class::Tax | Class::Discount | Class::Charge
                if (plan.window.contains(&index) || in_chain && !figure.in_column)
                    && label.is_pure()
                    && (in_column || class == Class::Tax) =>
            {
                1.1 * CONTRADICTION
            }
            Class::Carried => DOUBT,
            _ if (in_chain || among_lines) && in_column => DOUBT,
            _ if in_chain && label.is_pure() && (class.is_sum() || class.is_settlement()) => DOUBT,
            Class::Discount | Class::Charge if in_chain && figure.in_column => DOUBT,
            Class::Tax if in_chain && (figure.rate.is_some() || figure.in_column) => DOUBT,
            _ if self.built.used.iter().any(|used| sheet.figures[*used].label.text == label.text)
                && label.words > 0
                && !among_lines =>
            {
                DOUBT
            }
            Class::Due | Class::Paid if label.is_pure() => DOUBT,
            Class::Total | Class::Subtotal | Class::Net | Class::Tax
                if label.is_pure() && !among_lines && self.page_of(figure) <= self.page_of(total) =>
            {
                DOUBT
            }
            _ => return None,
        };
        if self.repeats(index)
            || self.is_part_of_known(index)
            || !is_larger && class != Class::Due && self.sums_up_neighbours(index)
        {
            return None;
        }
        let caption = if label.text.is_empty() { "An amount".to_owned() } else { format!("\"{}\"", label.text) };
        let (value, page) = (show(figure.value), self.page_of(figure));
        let finding = if class.is_sum() && label.is_pure() {
            let message = format!(
                "{caption} on page {page} is {value}, which does not follow from the figures that give a total of {}.",
                show(self.total)
            );
            Finding::review(FindingCode::ConflictingValues, message)
        } else {
            Finding::review(
                FindingCode::UnexplainedAmount,
                format!("{caption} of {value} on page {page} is not part of the total of {}.", show(self.total)),
            )
        };
        Some((cost, finding.on("total")))
    }

    /// Whether the figure is an earlier bill or the payment under it, and the two are equal.
    fn is_settled_bill(&self, index: usize) -> bool {
        let figures = &self.sheet.figures;
        let own = &figures[index];
        let mut near = figures[index.saturating_sub(4)..figures.len().min(index + 5)].iter();
        near.any(|other| {
            let (bill, payment) = if other.spot < own.spot { (other, own) } else { (own, other) };
            bill.class() == Class::Previous && payment.class() == Class::Paid && bill.value == payment.value.abs()
        })
    }

    fn known_for(&self, figure: &Figure, value: Decimal) -> bool {
        let (known, value) = (&self.known, value.abs());
        let invoice = &self.built.invoice;
        match figure.class() {
            Class::Due => {
                [
                    invoice.total,
                    invoice.amount_due,
                    invoice.previous_balance,
                    invoice.prepaid.filter(|_| invoice.previous_balance.is_some()).map(|paid| self.total - paid),
                ]
                .into_iter()
                .flatten()
                .any(|known| known.abs() == value)
                    || value.is_zero()
                        && invoice.amount_due.is_some()
                        && figure.spot < self.sheet.figures[self.plan.total].spot
            }
            Class::GrandTotal if figure.label.tags.has(Tag::GrandTotal) && value > self.total.abs() => {
                [invoice.amount_due, invoice.rounding.map(|rounding| self.total - rounding), invoice.subtotal]
                    .into_iter()
                    .flatten()
                    .any(|known| known.abs() == value)
                    || (value - self.total.abs()) < Decimal::ONE && known.sums.contains(&value)
            }
            _ if figure.loose => known.has_any(value),
            Class::Tax => known.taxes.contains(&value),
            Class::Discount | Class::Rounding => known.adjustments.contains(&value),
            Class::Charge => {
                known.adjustments.contains(&value)
                    || (figure.label.says_total() || figure.label.tags.has(Tag::Included) || !figure.label.is_pure())
                        && known.has_any(value)
            }
            Class::Paid if self.sheet.is_change(value - self.total.abs()) => true,
            Class::Net | Class::Subtotal
                if value == self.total.abs() && !self.plan.tax.is_zero() && figure.label.is_pure() =>
            {
                self.built.used.iter().any(|used| {
                    self.sheet.figures[*used].class() == Class::Tax && self.sheet.figures[*used].spot < figure.spot
                }) || self.plan.lines.sum.abs() == value
            }
            Class::Paid | Class::Withholding | Class::Previous => known.settlements.contains(&value),
            Class::Carried => known.sums.contains(&value),
            _ => known.has_any(value),
        }
    }

    fn repeats(&self, index: usize) -> bool {
        let (figures, plan) = (&self.sheet.figures, self.plan);
        let figure = &figures[index];
        let twin = self.built.used.iter().find(|used| {
            figures[**used].value.abs() == figure.value.abs() && figures[**used].class() == figure.class()
        });
        // Two fees of one amount, one under the other, are two fees.
        let is_another = |twin: &usize| {
            let other = &figures[*twin].label;
            figure.class().is_adjustment()
                && twin.abs_diff(index) == 1
                && plan.window.contains(&index)
                && other.text != figure.label.text
                && !other.says_total()
                && !figure.label.says_total()
        };
        twin.map_or_else(
            || self.known_for(figure, figure.value),
            |twin| !is_another(twin) && (figure.class() != Class::Due || self.known_for(figure, figure.value)),
        )
    }

    /// Whether it and its neighbours of the same kind add up to a value that the reading holds.
    fn is_part_of_known(&self, index: usize) -> bool {
        let figures = &self.sheet.figures;
        let figure = &figures[index];
        let near = index.saturating_sub(LONGEST_GROUP)..figures.len().min(index + LONGEST_GROUP);
        let same_class = |other: &Figure| {
            other.class() == figure.class() || other.class().is_adjustment() && figure.class().is_adjustment()
        };
        let same_column = |other: &Figure| same_class(other) && aligned(other.rect, figure.rect);
        let kinds: [&dyn Fn(&Figure) -> bool; 3] =
            [&same_column, &|other| other.class() == figure.class(), &|other| other.label.text == figure.label.text];
        (figure.in_column
            || !matches!(figure.class(), Class::Due | Class::GrandTotal)
            || !self.plan.block.contains(&index)
            || index < self.plan.total)
            && figure.class() != Class::Due
            && kinds.into_iter().any(|alike| {
                let group: Vec<usize> = near
                    .clone()
                    .filter(|other| {
                        alike(&figures[*other])
                            && !self.built.used.contains(other)
                            && self.sheet.is_free(*other, self.plan.lines)
                    })
                    .collect();
                let own = group.partition_point(|other| *other < index);
                (own.saturating_sub(12)..=own).any(|start| {
                    let sums = running(Decimal::ZERO, group[start..].iter().map(|other| figures[*other].value));
                    let is_known = |sum: Decimal| {
                        !sum.is_zero()
                            && if figure.class().is_adjustment()
                                && (self.plan.block.start..self.plan.total).contains(&index)
                            {
                                self.is_used_total(sum)
                            } else {
                                self.known_for(figure, sum) || figure.class().is_adjustment() && self.is_used_total(sum)
                            }
                    };
                    sums.enumerate().skip((own - start).max(1)).any(|(_, sum)| is_known(sum))
                })
            })
    }

    fn is_used_total(&self, value: Decimal) -> bool {
        let mut used = self.built.used.iter().map(|used| &self.sheet.figures[*used]);
        used.any(|used| used.value.abs() == value.abs() && (used.label.says_total() || used.in_column))
    }

    /// Whether it is the total of the items, or of the figures of its kind, just above it.
    fn sums_up_neighbours(&self, index: usize) -> bool {
        let figures = &self.sheet.figures;
        let figure = &figures[index];
        if !figure.class().is_sum() && !figure.label.says_total() && figure.class() != Class::Carried {
            return false;
        }
        if figure.class() == Class::Tax {
            let taxes = figures[..index].iter().rev().take(LONGEST_GROUP).filter(|other| other.class() == Class::Tax);
            return running(Decimal::ZERO, taxes.map(|tax| tax.value)).skip(1).any(|sum| sum == figure.value);
        }
        let earlier = &self.sheet.runs[..self.sheet.runs.partition_point(|run| run[0].row < figure.spot.row)];
        let run_sums =
            earlier.iter().rev().take(LONGEST_GROUP).map(|run| {
                run.iter().filter(|item| item.row < figure.spot.row).map(|item| item.amount).sum::<Decimal>()
            });
        let above =
            || figures[..index].iter().rev().take(LONGEST_GROUP).filter(|other| aligned(other.rect, figure.rect));
        let signed = |other: &Figure| {
            if matches!(other.class(), Class::Discount | Class::Paid) { -other.value.abs() } else { other.value }
        };
        let is_value = |sum: Decimal| sum.abs() == figure.value.abs();
        running(Decimal::ZERO, run_sums).any(is_value)
            || running(Decimal::ZERO, above().map(signed)).any(is_value)
            || running(Decimal::ZERO, above().filter(|other| other.class().is_sum()).map(signed)).any(is_value)
    }

    /// Whether a run, alone or with those before it, adds up to a figure printed by it, as a page of details does.
    fn has_own_total(&self, run: usize) -> bool {
        let (runs, figures) = (&self.sheet.runs, &self.sheet.figures);
        (run..runs.len().min(run + 4)).any(|last| {
            let end = runs[last][runs[last].len() - 1].row;
            let after = figures[figures.partition_point(|figure| figure.spot.row <= end)..].iter().take(4);
            let before = figures[..figures.partition_point(|figure| figure.spot.row < runs[run][0].row)].last();
            let sums: Vec<Decimal> = running(
                Decimal::ZERO,
                runs[..=last].iter().rev().take(8).map(|run| run.iter().map(|item| item.amount).sum()),
            )
            .skip(last - run)
            .collect();
            let mut stated = after.chain(before).filter(|figure| figure.class().is_sum() || figure.label.says_total());
            stated.any(|figure| sums.contains(&figure.value))
        })
    }

    /// Rows that look like items and are not among the lines must be a summary or a breakdown of them.
    fn left_out_runs(&self) -> Vec<(f32, Finding)> {
        let (sheet, plan) = (self.sheet, self.plan);
        let total = &sheet.figures[plan.total];
        let used_rows: HashSet<usize> = self.built.used.iter().map(|used| sheet.figures[*used].spot.row).collect();
        let unused = |run: usize| sheet.runs[run].iter().filter(|item| !used_rows.contains(&item.row));
        let sum = |run: usize| unused(run).map(|item| item.amount).sum::<Decimal>();
        let left_out: Vec<usize> =
            (0..sheet.runs.len()).filter(|run| plan.lines.runs.binary_search(run).is_err()).collect();
        let mut doubts = Vec::new();
        for table in left_out.chunk_by(|a, b| sheet.same_heading(*a, *b)) {
            let whole_is_known = self.known.has_any(table.iter().map(|run| sum(*run)).sum());
            for &run in table {
                let Some(first) = unused(run).next() else { continue };
                let column = first
                    .spots
                    .iter()
                    .find(|(field, _)| *field == "amount")
                    .map(|(_, spot)| spot.token(sheet.rows).rect);
                let in_chain =
                    sheet.figures[plan.window.start..plan.block.end].iter().any(|figure| figure.spot.row == first.row);
                let is_priced = unused(run).any(|item| item.line.unit_price.is_some());
                let leads_up = first.row < total.spot.row && plan.lines.items.is_empty()
                    || column.is_some_and(|column| aligned(column, total.rect));
                let matters =
                    (sheet.is_headed(run) || leads_up) && (is_priced || !in_chain || plan.lines.items.is_empty());
                let rest = sum(run) - first.amount;
                let breaks_down = self.known.has_any(first.amount) && self.known.has_any(rest);
                let is_known = whole_is_known
                    || breaks_down
                    || first.row > total.spot.row && self.has_own_total(run)
                    || sum(run).is_zero()
                    || self.known.has_any(sum(run))
                    || unused(run).all(|item| item.amount.is_zero() || self.known.has_any(item.amount));
                if matters && (!is_known || unused(run).any(|item| !item.holds)) {
                    let message = format!(
                        "Rows on page {} that come to {} are not part of the total of {}.",
                        sheet.rows[first.row].page,
                        show(sum(run)),
                        show(self.total)
                    );
                    let cost =
                        if sheet.is_headed(run) && first.row < total.spot.row { 1.1 * CONTRADICTION } else { DOUBT };
                    doubts.push((cost, Finding::review(FindingCode::UnexplainedAmount, message).on("lines")));
                }
            }
        }
        doubts.truncate(MOST_FINDINGS);
        doubts
    }
}
