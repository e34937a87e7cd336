//! Every captioned amount on the page, with its caption to the left or above.

mod above;
mod columns;
mod group;
mod settle;

use group::Group;
use rust_decimal::{Decimal, dec};
pub use settle::settle_taxes;

use super::heading::Head;
use super::label::{Class, Label};
use crate::domain::Rect;
use crate::extract::text::{Number, Row, SUMS, Sign, Spot, Tag};

/// A caption of more words is a sentence that mentions an amount.
const LONGEST_CAPTION: usize = 9;
const HIGHEST_TAX_RATE: Decimal = dec!(30);
/// A row with more numbers than this is no row of an invoice, and pairing them all would be slow.
pub const MOST_NUMBERS: usize = 24;

#[derive(Debug, Clone)]
pub struct Figure {
    pub label: Label,
    pub value: Decimal,
    pub spot: Spot,
    pub rect: Rect,
    pub currency: Option<Sign>,
    /// The percentage in its caption or row.
    pub rate: Option<Decimal>,
    /// The sum that a tax is printed to be charged on.
    pub base: Option<(Decimal, Spot)>,
    /// In a sentence, or a bare whole number: it may serve, but need not be accounted for.
    pub loose: bool,
    /// Captioned by a heading above it, as one of several in its row.
    pub in_column: bool,
}

impl Figure {
    fn new(rows: &[Row], label: Label, (spot, number): (Spot, Number)) -> Self {
        Self {
            value: number.value,
            spot,
            rect: spot.token(rows).rect,
            currency: number.currency,
            rate: label.rate,
            base: None,
            loose: !number.is_money(),
            in_column: false,
            label,
        }
    }

    pub fn class(&self) -> Class {
        self.label.class
    }
}

#[derive(Default)]
pub struct Figures {
    /// In reading order.
    pub all: Vec<Figure>,
    /// A tax rate printed on a row of its own.
    pub lone_rate: Option<Decimal>,
}

/// A row that is being read, and what stands above it.
#[derive(Clone, Copy)]
struct Context<'a> {
    rows: &'a [Row],
    row: usize,
    /// The heading in force, if any.
    heads: &'a [Head],
    /// Whether that heading is the line items'.
    lists_items: bool,
    earlier: &'a [Figure],
}

impl Figures {
    /// Adds the figures of the next row, and returns them.
    pub fn read_row(&mut self, rows: &[Row], row: usize, heads: &[Head], lists_items: bool) -> &mut [Figure] {
        let context = Context { rows, row, heads, lists_items, earlier: &self.all };
        let mut own = captioned_after(rows, row);
        let groups = if own.is_empty() { group::split(rows, row) } else { Vec::new() };
        for group in groups {
            let label = group.label();
            match lone_rate(&group, &label) {
                Some(rate) => self.lone_rate = self.lone_rate.or(Some(rate)),
                None => own.extend(read_group(context, &group, label)),
            }
        }
        own.sort_by_key(|figure| figure.spot);
        let start = self.all.len();
        self.all.append(&mut own);
        &mut self.all[start..]
    }
}

/// The figures of a row such as "24.99 net | 5.00 VAT | 29.99 gross", where each caption follows its amount.
fn captioned_after(rows: &[Row], row: usize) -> Vec<Figure> {
    let figures = rows[row].cells.iter().enumerate().filter_map(|(index, cell)| {
        let number = cell.tokens[0].number().filter(|number| number.is_money() && cell.words() > 0)?;
        let label = Label::of(&[(cell, 1..cell.tokens.len())]);
        let names_sum = label.is_pure() && matches!(label.class, Class::Net | Class::Tax | Class::GrandTotal);
        names_sum.then(|| Figure::new(rows, label, (Spot { row, cell: index, token: 0 }, number)))
    });
    let figures: Vec<Figure> = figures.collect();
    let is_whole_row =
        figures.len() > 1 && figures.len() == rows[row].tokens().filter(|token| token.is_money()).count();
    let opens_with_sum = rows[row].cells[0].has_amount() || rows[row].cells[0].opening(SUMS).is_some();
    if is_whole_row && opens_with_sum { figures } else { Vec::new() }
}

/// "Tax rate 7%", with the tax on another row.
fn lone_rate(group: &Group, label: &Label) -> Option<Decimal> {
    match (&group.rates[..], &group.numbers[..]) {
        _ if label.class != Class::Tax => None,
        (&[rate], []) if label.is_pure() => Some(rate),
        ([], &[(_, number)]) if label.tags.has(Tag::Rate) && number.value <= HIGHEST_TAX_RATE => Some(number.value),
        _ => None,
    }
}

fn read_group(context: Context, group: &Group, mut label: Label) -> Vec<Figure> {
    let rows = context.rows;
    let Some(&(spot, number)) = group.numbers.last().filter(|_| !group.is_header_field(&label)) else {
        return Vec::new();
    };
    if above::has_totals_over(context, group) && !(label.class.is_sum() && label.opens) && label.class != Class::Tax {
        label = Label::default();
    }
    let cell = &rows[context.row].cells[spot.cell];
    let stands_free = cell.words() == 0;
    let in_sentence = !stands_free && group.runs_on && (!label.is_pure() || spot.token > 0);
    let loose = in_sentence || label.words > LONGEST_CAPTION && (!stands_free || label.class.is_sum());

    // "You saved 20.00" informs, where "Bundle savings -20.00" takes off.
    if label.class == Class::Aside && !label.opens && label.words <= 4 && number.value.is_sign_negative() {
        label.class = Class::Unknown;
    }
    let figures = if group.numbers.len() > 1 {
        columns::read(context, group, &label)
    } else if label.class == Class::Tax
        && label.rate.is_some()
        && cell.captions(Tag::ChargedOn.into()).any(|on| on.tokens.end == spot.token)
    {
        // In "VAT 20% on 50.00" with the tax beneath, the amount is the base.
        Some(Vec::new())
    } else {
        if label.class == Class::Unknown && number.is_money() {
            label = above::inherited(context, group, spot).unwrap_or(label);
        }
        None
    };
    let last_amount = || {
        let amount = group.numbers.iter().rfind(|(_, number)| number.is_money());
        let amount =
            amount.or(group.numbers.first().filter(|_| group.numbers.len() == 1 && label.class != Class::Unknown))?;
        Some(Figure { rate: label.rate.or(group.rates.last().copied()), ..Figure::new(rows, label.clone(), *amount) })
    };
    let mut figures = figures.unwrap_or_else(|| last_amount().into_iter().collect());
    figures.iter_mut().for_each(|figure| figure.loose |= loose);
    figures
}
