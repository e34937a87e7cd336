//! Rows of several amounts under headings: tax summaries, totals set side by side, and a table's row of totals.

use rust_decimal::{Decimal, dec};

use super::group::Group;
use super::{Context, Figure, HIGHEST_TAX_RATE, MOST_NUMBERS, above};
use crate::extract::amounts::label::{Class, Label};
use crate::extract::amounts::placing::place;
use crate::extract::text::{Spot, Tag};
use crate::validate::percent_of;

/// Indexes into a group's numbers.
struct TaxCells {
    rate: Option<Decimal>,
    rate_cell: Option<usize>,
    base: Option<usize>,
    amount: usize,
}

struct Columns<'a> {
    context: Context<'a>,
    group: &'a Group<'a>,
    label: &'a Label,
    /// One for each number; `None` once the number is spoken for.
    headings: Vec<Option<Label>>,
}

/// The row's figures, or `None` if its headings say nothing about sums, as an item's do not.
pub fn read(context: Context, group: &Group, label: &Label) -> Option<Vec<Figure>> {
    // "VAT base 20% | 100.00 | 20.00" is a row of tax.
    let names_tax =
        label.class == Class::Tax || label.class == Class::Net && label.tags.has(Tag::Tax) && label.rate.is_some();
    let is_total_row = !names_tax && label.class.is_sum() && label.opens;
    let mut columns = Columns { context, group, label, headings: headings(context, group, label, is_total_row) };

    let classes: Vec<Class> = columns.headings.iter().flatten().map(|heading| heading.class).collect();
    let is_summary = !context.lists_items || label.words <= 1 || is_total_row;
    let has_rate = !group.rates.is_empty() || (0..classes.len()).any(|index| columns.is_rate(index));
    let is_under_tax =
        classes.contains(&Class::Tax) || has_rate && classes.contains(&Class::Net) || columns.has_rate_under_tax();
    let may_be_tax = label.class == Class::Unknown && is_summary || is_total_row;

    let mut taxes = Vec::new();
    if names_tax || is_under_tax && (may_be_tax || label.class == Class::Charge && classes.last() == Some(&Class::Tax))
    {
        taxes = columns.taxes_by_arithmetic();
    }
    let rates_in_headings = columns.headings.iter().flatten().any(|heading| heading.rate.is_some());
    if taxes.is_empty()
        && !is_total_row
        && !rates_in_headings
        && (names_tax || may_be_tax && classes.contains(&Class::Tax))
    {
        taxes.extend(columns.tax_by_captions(names_tax));
    }
    let sums_in_headings = may_be_tax
        && classes.iter().filter(|class| **class != Class::Unknown).count() >= 2
        && label.words <= 1
        && !context.lists_items;
    let is_about_sums = names_tax || is_total_row || sums_in_headings || may_be_tax && classes.contains(&Class::Tax);
    if taxes.is_empty() && label.words > 0 && !is_about_sums {
        return None;
    }
    let mut figures: Vec<Figure> =
        taxes.into_iter().map(|cells| columns.take_tax(&cells, names_tax, is_total_row)).collect();
    figures.extend(columns.the_rest(is_total_row));
    Some(figures)
}

fn headings(context: Context, group: &Group, label: &Label, is_total_row: bool) -> Vec<Option<Label>> {
    let Context { rows, row, heads, lists_items, earlier } = context;
    let placed = if is_total_row || !lists_items { place(rows, row, heads) } else { Vec::new() };
    let has_money = group.numbers.iter().any(|(_, number)| number.is_money());
    let heading = |spot: Spot| {
        let rect = spot.token(rows).rect;
        let of_figure_above = || {
            let just_above = earlier.iter().rev().take_while(|figure| figure.spot.row + 2 >= row);
            let mut same_column =
                just_above.filter(|figure| figure.in_column && (figure.rect.right - rect.right).abs() < 2.0);
            same_column
                .next()
                .filter(|_| label.words == 0 || is_total_row && !lists_items)
                .map(|figure| Label { rate: None, ..figure.label.clone() })
        };
        let of_head = || placed.iter().find(|(_, own)| *own == spot).map(|(head, _)| Label::of_head(&heads[*head]));
        let written_above = || above::heading(rows, row, rect, 8).filter(|label| has_money && label.purity >= 0.5);
        let in_text = rows[row].cells[spot.cell].words() > 1;
        if in_text {
            None
        } else {
            // A row of captions that shares its line with small print was not seen as a heading.
            let is_later_heading = |own: &Label| {
                !lists_items
                    && own.is_pure()
                    && own.says_total()
                    && heads.iter().all(|head| !head.text.contains(&own.text))
            };
            of_figure_above()
                .or_else(|| written_above().filter(is_later_heading))
                .or_else(|| of_head().filter(|head| lists_items || head.class != Class::Unknown))
                .or_else(written_above)
        }
    };
    group.numbers.iter().map(|(spot, _)| Some(heading(*spot).unwrap_or_default())).collect()
}

impl Columns<'_> {
    fn value(&self, index: usize) -> Decimal {
        self.group.numbers[index].1.value
    }

    fn class(&self, index: usize) -> Option<Class> {
        self.headings[index].as_ref().map(|heading| heading.class)
    }

    fn is_rate(&self, index: usize) -> bool {
        let says_so =
            self.headings[index].as_ref().is_some_and(|heading| heading.tags.has_any(&[Tag::Percent, Tag::Rate]));
        says_so && self.value(index) <= HIGHEST_TAX_RATE
    }

    fn has_rate_under_tax(&self) -> bool {
        let Context { rows, row, .. } = self.context;
        let mut rates = rows[row].cells.iter().filter(
            |cell| matches!(&cell.tokens[..], [token] if token.number().is_some_and(|number| number.is_percent())),
        );
        rates.any(|cell| above::heading(rows, row, cell.rect, 8).is_some_and(|heading| heading.class == Class::Tax))
    }

    /// Each rate in the row with the base and the tax that it links.
    fn taxes_by_arithmetic(&self) -> Vec<TaxCells> {
        let all = 0..self.group.numbers.len();
        let could_be_rate = |index: &usize| {
            let least = if self.is_rate(*index) { dec!(0.1) } else { Decimal::ONE };
            self.group.rates.is_empty()
                && self.group.numbers[*index].1.currency.is_none()
                && (least..=HIGHEST_TAX_RATE).contains(&self.value(*index))
        };
        // 7% of 16.90 is also 16.90% of 7.
        let mut bare: Vec<usize> = all.clone().filter(could_be_rate).collect();
        bare.sort_by_key(|index| (!self.is_rate(*index), self.value(*index).normalize().scale()));
        let rates = self
            .group
            .rates
            .iter()
            .map(|rate| (None, *rate))
            .chain(bare.into_iter().map(|index| (Some(index), self.value(index))));

        let mut taxes: Vec<TaxCells> = Vec::new();
        for (rate_cell, rate) in rates.take(MOST_NUMBERS) {
            if taxes.iter().any(|tax| rate_cell.is_some() && [Some(tax.amount), tax.base].contains(&rate_cell)) {
                continue;
            }
            let is_free = |index: &usize| {
                Some(*index) != rate_cell
                    && taxes.iter().all(|tax| tax.amount != *index && tax.rate_cell != Some(*index))
            };
            let pairs = all
                .clone()
                .filter(is_free)
                .flat_map(|amount| all.clone().filter(is_free).map(move |base| (base, amount)));
            let miss =
                |&(base, amount): &(usize, usize)| (percent_of(self.value(base), rate) - self.value(amount)).abs();
            let fits = |pair: &(usize, usize)| {
                pair.0 != pair.1 && miss(pair) < dec!(0.031).min(self.value(pair.1).abs() / dec!(20))
            };
            let best = pairs.filter(fits).min_by_key(|pair| (miss(pair), usize::MAX - pair.0));
            taxes.extend(best.map(|(base, amount)| TaxCells { rate: Some(rate), rate_cell, base: Some(base), amount }));
        }
        taxes
    }

    /// A tax whose figures do not agree, or are zero, is read by its headings so that the validator can judge it.
    fn tax_by_captions(&self, names_tax: bool) -> Option<TaxCells> {
        let all = 0..self.group.numbers.len();
        let rate_cell = all.clone().find(|index| self.is_rate(*index)).filter(|_| self.group.rates.is_empty());
        let rate = self.group.rates.first().copied().or(rate_cell.map(|index| self.value(index)));
        if rate.is_none() && !names_tax {
            return None;
        }
        let others = || all.clone().filter(|index| Some(*index) != rate_cell);
        let smallest = || {
            others()
                .rev()
                .filter(|index| self.group.numbers[*index].1.is_money())
                .min_by_key(|index| self.value(*index).abs())
        };
        let amount = others().rfind(|index| self.class(*index) == Some(Class::Tax)).or_else(smallest)?;
        let larger = || others().filter(|index| self.value(*index).abs() > self.value(amount).abs());
        let base = larger().find(|index| self.class(*index) == Some(Class::Net)).or_else(|| larger().next());
        Some(TaxCells { rate, rate_cell, base: base.filter(|_| rate.is_some()), amount })
    }

    /// Makes the tax's figure, and tells the numbers round it what they must be.
    fn take_tax(&mut self, cells: &TaxCells, names_tax: bool, is_total_row: bool) -> Figure {
        let heading = self.headings[cells.amount].take().unwrap_or_default();
        let label = Label { class: Class::Tax, ..if names_tax { self.label.clone() } else { heading } };
        if let Some(rate_cell) = cells.rate_cell {
            self.headings[rate_cell] = None;
        }
        if let Some(base) = cells.base {
            let gross = self.value(base) + self.value(cells.amount);
            let is_gross =
                |index: &usize| self.value(*index) == gross && self.class(*index).is_some_and(|class| !class.is_sum());
            let gross = (cells.amount + 1..self.headings.len()).find(is_gross).filter(|_| !is_total_row);
            let base = Some(base).filter(|base| self.class(*base) != Some(Class::Unknown) || !names_tax);
            for (index, class) in [(base, Class::Net), (gross, Class::Total)] {
                if let Some(heading) = index.and_then(|index| self.headings[index].as_mut()) {
                    *heading = Label { class, purity: 1.0, opens: true, ..heading.clone() };
                }
            }
        }
        let base = cells.base.map(|base| (self.value(base), self.group.numbers[base].0));
        let figure = Figure::new(self.context.rows, label, self.group.numbers[cells.amount]);
        Figure { rate: cells.rate, base, loose: false, in_column: true, ..figure }
    }

    /// The other numbers, each as its heading says. In a row of totals, the last sum takes the row's own caption.
    fn the_rest(self, is_total_row: bool) -> Vec<Figure> {
        let is_sum = |heading: &Label| {
            !matches!(heading.class, Class::Tax | Class::Paid)
                && !heading.tags.has_any(&[Tag::CreditColumn, Tag::Quantity])
        };
        let own =
            self.headings.iter().rposition(|heading| heading.as_ref().is_some_and(is_sum)).filter(|_| is_total_row);
        let mut figures = Vec::new();
        for (index, heading) in self.headings.iter().enumerate() {
            let Some(heading) = heading else { continue };
            let figure = |label: Label| Figure::new(self.context.rows, label, self.group.numbers[index]);
            if own == Some(index) {
                figures.push(Figure { rate: None, ..figure(self.label.clone()) });
            } else if heading.class != Class::Unknown && !heading.tags.has_any(&[Tag::Percent, Tag::Rate]) {
                let class = if heading.tags.has(Tag::CreditColumn) { Class::Paid } else { heading.class };
                let figure = figure(Label { class, ..heading.clone() });
                let is_uncertain = is_total_row && !matches!(class, Class::Net | Class::Tax);
                figures.push(Figure { loose: figure.loose || is_uncertain, in_column: true, ..figure });
            }
        }
        figures
    }
}
