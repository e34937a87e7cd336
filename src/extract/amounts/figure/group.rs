//! Cuts a row into captions and the numbers that follow each, since blocks may stand side by side.

use std::ops::Range;

use rust_decimal::{Decimal, dec};

use super::MOST_NUMBERS;
use crate::extract::amounts::label::{Class, Label, percent_in};
use crate::extract::text::{COLUMNS, Cell, FIELDS, Number, Row, SUMS, Spot, Tag, Tags};

type Text<'a> = (&'a Cell, Range<usize>);

#[derive(Default)]
pub struct Group<'a> {
    pub texts: Vec<Text<'a>>,
    pub numbers: Vec<(Spot, Number)>,
    pub rates: Vec<Decimal>,
    /// Whether a sentence goes on after its numbers.
    pub runs_on: bool,
}

pub fn split(rows: &[Row], row: usize) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    let mut group = Group::default();
    let mut lone_currency = None;
    for (cell_index, cell) in rows[row].cells.iter().enumerate() {
        let values = (0..cell.tokens.len()).filter_map(|index| Some((index, Some(value(cell, index)?))));
        let mut from = 0;
        for (end, number) in values.chain([(cell.tokens.len(), None)]) {
            let text = (cell, from..end);
            if number.is_none() && from == 0 && group.takes_as_tax_note(cell) {
                continue;
            }

            if group.is_ended_by(&text, number.is_some()) {
                groups.push(std::mem::take(&mut group));
            }
            group.add_text(text, number.is_some());
            lone_currency = cell.tokens[from..end].last().map_or(lone_currency, |token| token.currency());
            if let Some(number) = number.filter(|_| group.numbers.len() < MOST_NUMBERS) {
                let number = Number { currency: number.currency.or(lone_currency.take()), ..number };
                group.numbers.push((Spot { row, cell: cell_index, token: end }, number));
            }
            from = end + 1;
        }
    }
    groups.push(group);
    groups
}

/// The token as a value; `None` for a number that is part of a caption, such as "Section 12 levy", or a measure.
fn value(cell: &Cell, index: usize) -> Option<Number> {
    let number = cell.tokens[index].number()?;
    let (before, after) = (&cell.tokens[..index], &cell.tokens[index + 1..]);
    let is_measure =
        number.currency.is_none() && cell.captions(Tag::Measure.into()).any(|unit| unit.tokens.start == index + 1);
    let stands_alone = after.iter().all(|token| !token.is_word())
        && (before.iter().all(|token| !token.is_word()) || before[index - 1].text.ends_with(':'));
    let is_whole_amount = number.may_be_money() && number.value.abs() < dec!(1_000_000_000) && stands_alone;
    let is_numbered = number.currency.is_none()
        && cell.captions(Tag::BareNumber.into()).any(|no| no.tokens.end == index)
        && number.value.scale() != 2;
    (!is_numbered && (number.is_money() && !is_measure || is_whole_amount)).then_some(number)
}

fn words((cell, tokens): &Text) -> usize {
    cell.tokens[tokens.clone()].iter().filter(|token| token.is_word()).count()
}

fn is_unit(text: &Text) -> bool {
    let (cell, tokens) = text;
    words(text) == 1 && (tokens.start > 0 || cell.tokens[0].number().is_some()) && cell.mentions(Tag::Measure)
}

impl<'a> Group<'a> {
    /// In the row of a discount or charge, a cell such as "19% VAT" only says how that is taxed.
    fn takes_as_tax_note(&self, cell: &Cell) -> bool {
        cell.mentions(Tag::Tax)
            && cell.share(Tags::of(&[Tag::Tax, Tag::Percent])) > 0.7
            && percent_in(&cell.tokens).is_some()
            && matches!(Label::of(&self.texts), Label { class: Class::Discount | Class::Charge, opens: true, .. })
    }

    fn is_ended_by(&self, text: &Text, number_follows: bool) -> bool {
        let (cell, tokens) = text;
        let is_captioned = cell.captions(SUMS).any(|caption| tokens.contains(&caption.tokens.start));
        let is_short =
            cell.tokens[tokens.clone()].iter().all(|token| token.text.len() <= 3 || token.number().is_some());
        let is_code = is_unit(text) || words(text) == 1 && is_short;
        words(text) > 0
            && !self.numbers.is_empty()
            && (is_captioned && number_follows || tokens.start == 0 && (is_captioned || !is_code))
    }

    fn add_text(&mut self, text: Text<'a>, number_follows: bool) {
        let (cell, span) = (text.0, &text.0.tokens[text.1.clone()]);
        self.rates.extend(
            span.iter()
                .filter_map(|token| token.number())
                .filter(|number| number.is_percent())
                .map(|number| number.value),
        );
        if words(&text) == 0 {
            return;
        }
        // In "includes 11.76 VAT" the caption comes after its amount.
        let names_tax = cell.captions(Tag::Tax.into()).any(|tax| text.1.contains(&tax.tokens.start));
        let is_postscript = names_tax
            && words(&text) <= 2
            && self.numbers.len() == 1
            && Label::of(&self.texts).class == Class::Unknown
            && self.texts.iter().map(words).sum::<usize>() <= 1;
        if self.numbers.is_empty() && (!is_unit(&text) || self.texts.is_empty()) || is_postscript {
            self.texts.push(text);
        } else if !self.numbers.is_empty() && words(&text) > 1 && !number_follows && !span[0].text.starts_with('(') {
            self.runs_on = true;
        }
    }

    /// The nearest text to the left, with as much before it as it needs to mean something: "Total | net".
    pub fn label(&self) -> Label {
        let last = |count: usize| Label::of(&self.texts[self.texts.len().saturating_sub(count)..]);
        let mut label = last(1);
        let is_vague = label.class == Class::Unknown && label.words <= 2
            || label.words == 1 && label.tags.has_any(&[Tag::Net, Tag::Gross, Tag::Tax]) && self.is_postscripted();
        let only_qualifies = label.words == 1 && label.tags.has_any(&[Tag::Net, Tag::Gross]);
        if self.texts.len() > 1 && (is_vague || only_qualifies) {
            let wider = last(2);
            if wider.opens && wider.purity >= 0.5 || label.words <= 1 && label.class == Class::Unknown {
                label = wider;
            }
        }
        if matches!(label.class, Class::Unknown | Class::Net | Class::GrandTotal)
            && self.texts.last().is_some_and(|(cell, _)| names_a_price(cell))
        {
            label.class = Class::Aside;
        }
        let names_tax_number = |(cell, _): &Text| {
            cell.opening(FIELDS).is_some_and(|caption| {
                caption.tags.has_any(&[Tag::VatId, Tag::TaxNumber])
                    && cell.tokens.get(caption.tokens.end).is_some_and(|next| next.has_digit() && !next.is_money())
            })
        };
        if label.class == Class::Tax && self.texts.last().is_some_and(names_tax_number) {
            label.class = Class::Unknown;
        }
        label
    }

    fn is_postscripted(&self) -> bool {
        self.texts.last().is_some_and(|(_, tokens)| tokens.start > 0)
    }

    /// Whether the number is an account number or the like, that only looks like an amount.
    pub fn is_header_field(&self, label: &Label) -> bool {
        let mut captions = self.texts.iter().rev().take(if label.words <= 1 { 2 } else { 1 });
        label.purity < 0.5
            && self.numbers.iter().all(|(_, number)| number.currency.is_none())
            && captions.any(|(cell, _)| cell.share(FIELDS) > 0.7)
    }
}

/// "List price" and "Unit price (net)" caption no sum.
fn names_a_price(cell: &Cell) -> bool {
    cell.opening(COLUMNS).is_some_and(|caption| caption.tags.has(Tag::Price))
        && cell.share(COLUMNS.and(SUMS)) > 0.9
        && !cell.mentions(Tag::Amount)
}
