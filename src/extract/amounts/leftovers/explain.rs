//! The ways in which a left-out figure may follow from the reading: by repeating it, splitting it or summing it up.

use rust_decimal::Decimal;

use super::{Auditor, running};
use crate::extract::amounts::figure::Figure;
use crate::extract::amounts::label::Class;
use crate::extract::amounts::placing::aligned;
use crate::extract::text::Tag;

const LONGEST_GROUP: usize = 60;
/// A figure's group may start this many figures before it.
const MOST_BEFORE: usize = 12;

impl Auditor<'_> {
    pub(super) fn repeats(&self, index: usize) -> bool {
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

    /// Whether it and its neighbours of the same kind add up to a value that the reading holds.
    pub(super) fn is_part_of_known(&self, index: usize) -> bool {
        let (figures, plan) = (&self.sheet.figures, self.plan);
        let figure = &figures[index];
        let class = figure.class();
        let follows_total = !figure.in_column && (plan.total..plan.block.end).contains(&index);
        if class == Class::Due || class == Class::GrandTotal && follows_total {
            return false;
        }
        let leads_to_total = class.is_adjustment() && (plan.block.start..plan.total).contains(&index);
        let is_known = |sum: Decimal| {
            !sum.is_zero()
                && (class.is_adjustment() && self.is_used_total(sum) || !leads_to_total && self.known_for(figure, sum))
        };
        let same_column = |other: &Figure| {
            (other.class() == class || other.class().is_adjustment() && class.is_adjustment())
                && aligned(other.rect, figure.rect)
        };
        let kinds: [&dyn Fn(&Figure) -> bool; 3] =
            [&same_column, &|other| other.class() == class, &|other| other.label.text == figure.label.text];
        kinds.into_iter().any(|alike| {
            let near = index.saturating_sub(LONGEST_GROUP)..figures.len().min(index + LONGEST_GROUP);
            let is_left_out =
                |other: &usize| !self.built.used.contains(other) && self.sheet.is_free(*other, plan.lines);
            let group: Vec<usize> = near.filter(|other| alike(&figures[*other])).filter(is_left_out).collect();
            let own = group.partition_point(|other| *other < index);
            (own.saturating_sub(MOST_BEFORE)..=own).any(|start| {
                let sums = running(Decimal::ZERO, group[start..].iter().map(|other| figures[*other].value));
                sums.skip((own - start).max(1)).any(is_known)
            })
        })
    }

    fn is_used_total(&self, value: Decimal) -> bool {
        let mut used = self.built.used.iter().map(|used| &self.sheet.figures[*used]);
        used.any(|used| used.value.abs() == value.abs() && (used.label.says_total() || used.in_column))
    }

    /// Whether it is the total of the items, or of the figures of its kind, just above it.
    pub(super) fn sums_up_neighbours(&self, index: usize) -> bool {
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
}
