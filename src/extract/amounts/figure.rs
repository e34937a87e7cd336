//! Every captioned amount on the page, with its caption to the left or above.

use std::ops::Range;

use rust_decimal::{Decimal, dec};

use super::heading::Head;
use super::label::{Class, Label};
use super::table::place;
use crate::domain::Rect;
use crate::extract::text::{COLUMNS, Cell, FIELDS, Number, Row, SUMS, Sign, Spot, Tag, Tags};
use crate::validate::{percent_of, rounds_to};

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
    pub fn class(&self) -> Class {
        self.label.class
    }
}

/// A caption and the numbers that follow it in its row.
#[derive(Default)]
struct Group<'a> {
    label: Vec<(&'a Cell, Range<usize>)>,
    numbers: Vec<(Spot, Number)>,
    rates: Vec<Decimal>,
    in_sentence: bool,
}

#[derive(Default)]
pub struct Figures {
    pub all: Vec<Figure>,
    /// A tax rate printed on a row of its own.
    pub lone_rate: Option<Decimal>,
}

impl Figures {
    /// Adds the figures of the next row, and returns them. `heads` is the heading in force.
    pub fn read_row(&mut self, rows: &[Row], row: usize, heads: &[Head]) -> &mut [Figure] {
        let start = self.all.len();
        groups(rows, row).into_iter().for_each(|group| read_group(rows, row, heads, group, self));
        self.all[start..].sort_by_key(|figure| figure.spot);
        &mut self.all[start..]
    }

    /// "Including VAT" captions either the total or the tax in it. Its size tells which.
    pub fn find_included_taxes(&mut self) {
        let largest = self.all.iter().filter(|figure| figure.class().is_sum()).map(|figure| figure.value.abs()).max();
        for figure in
            self.all.iter_mut().filter(|figure| figure.class() == Class::GrandTotal && !figure.label.says_total())
        {
            let mentions_tax = figure.label.tags.has(Tag::Tax)
                && figure.label.tags.has(Tag::Gross)
                && (!figure.in_column || figure.rate.is_some());
            if mentions_tax && Some(figure.value.abs() * dec!(4)) <= largest {
                (figure.label.class, figure.label.tags) = (Class::Tax, Tags::of(&[Tag::Tax, Tag::Included]));
            }
        }
    }
}

/// Two things that only the whole page shows about its taxes.
pub fn settle_taxes(figures: &mut [Figure]) {
    // With no known tax on the page, a usual rate of the subtotal is one under a name that we do not know.
    if figures.iter().all(|figure| figure.class() != Class::Tax) {
        for index in 1..figures.len() {
            let (sum, figure) = (&figures[index - 1], &figures[index]);
            let is_share = figure.rate.is_some_and(|rate| {
                rate > dec!(15) && rate <= HIGHEST_TAX_RATE && rounds_to(percent_of(sum.value, rate), figure.value, 2)
            });
            if sum.class().is_sum() && figure.class() == Class::Unknown && is_share {
                figures[index].label.class = Class::Tax;
            }
        }
    }
    // Some credit notes leave the sign off the tax alone.
    let sums = || figures.iter().filter(|figure| figure.class().is_sum() && !figure.loose && !figure.value.is_zero());
    if sums().count() > 1 && sums().all(|sum| sum.value.is_sign_negative()) {
        figures
            .iter_mut()
            .filter(|figure| figure.class() == Class::Tax && !figure.value.is_zero())
            .for_each(|tax| tax.value = -tax.value.abs());
    }
}

fn groups(rows: &[Row], row: usize) -> Vec<Group<'_>> {
    let mut groups = vec![Group::default()];
    let mut lone_currency = None;
    for (cell_index, cell) in rows[row].cells.iter().enumerate() {
        let mut from = 0;
        for end in 0..=cell.tokens.len() {
            let number =
                cell.tokens.get(end).and_then(|token| token.number()).filter(|number| is_value(cell, end, *number));
            if number.is_none() && end < cell.tokens.len() {
                continue;
            }
            let span = &cell.tokens[from..end];
            let words = span.iter().filter(|token| token.is_word()).count();
            let captioned = cell.captions(SUMS).any(|caption| (from..end).contains(&caption.tokens.start));
            let group = groups.last_mut().expect("never empty");
            let is_unit = words == 1 && (from > 0 || span[0].number().is_some()) && cell.mentions(Tag::Measure);
            let is_code =
                is_unit || words == 1 && span.iter().all(|token| token.text.len() <= 3 || token.number().is_some());
            // In the row of a discount or charge, a cell such as "19% VAT" only says how that is taxed.
            let is_tax_note = number.is_none()
                && from == 0
                && cell.share(Tags::of(&[Tag::Tax, Tag::Percent])) > 0.7
                && cell.mentions(Tag::Tax)
                && span.iter().any(|token| token.number().is_some_and(Number::is_percent))
                && matches!(Label::of(&group.label), Label { class: Class::Discount | Class::Charge, opens: true, .. });
            if is_tax_note {
                continue;
            }
            if words > 0
                && !group.numbers.is_empty()
                && (captioned && number.is_some() || from == 0 && (captioned || !is_code))
            {
                groups.push(Group::default());
            } else if words > 1 && !group.numbers.is_empty() && number.is_none() && !span[0].text.starts_with('(') {
                group.in_sentence = true;
            }
            let group = groups.last_mut().expect("never empty");
            if words > 0 && group.numbers.is_empty() && (!is_unit || group.label.is_empty()) {
                group.label.push((cell, from..end));
            }
            group.rates.extend(
                span.iter()
                    .filter_map(|token| token.number())
                    .filter(|number| number.is_percent())
                    .map(|number| number.value),
            );
            lone_currency = span.last().map_or(lone_currency, |token| token.currency());
            if let Some(number) = number.filter(|_| group.numbers.len() < MOST_NUMBERS) {
                let number = Number { currency: number.currency.or(lone_currency.take()), ..number };
                group.numbers.push((Spot { row, cell: cell_index, token: end }, number));
            }
            from = end + 1;
        }
    }
    groups
}

/// Whether this number is a value, rather than part of a caption such as "Section 12 levy".
fn is_value(cell: &Cell, index: usize, number: Number) -> bool {
    let ends_cell = cell.tokens[index + 1..].iter().all(|token| !token.is_word());
    let after_caption = || {
        let before = &cell.tokens[..index];
        before.iter().all(|token| !token.is_word()) || before[index - 1].text.ends_with(':')
    };
    let is_measure =
        number.currency.is_none() && cell.captions(Tag::Measure.into()).any(|unit| unit.tokens.start == index + 1);
    !is_measure && number.is_money()
        || number.may_be_money() && number.value.abs() < dec!(1_000_000_000) && ends_cell && after_caption()
}

fn read_group(rows: &[Row], row: usize, heads: &[Head], group: Group, figures: &mut Figures) {
    let mut label = nearest_label(&group.label);
    let Some(&(last_spot, last)) = group.numbers.last() else {
        if label.class == Class::Tax && label.is_pure() && group.rates.len() == 1 {
            figures.lone_rate = figures.lone_rate.or(group.rates.first().copied());
        }
        return;
    };
    let stands_free = rows[row].cells[last_spot.cell].words() == 0;
    let loose =
        !stands_free && group.in_sentence || label.words > LONGEST_CAPTION && (!stands_free || label.class.is_sum());
    let figure = |label: Label, (spot, number): (Spot, Number), in_column: bool| Figure {
        value: number.value,
        spot,
        rect: spot.token(rows).rect,
        currency: number.currency,
        rate: if in_column { label.rate } else { label.rate.or(group.rates.last().copied()) },
        base: None,
        loose: loose || !number.is_money(),
        in_column,
        label,
    };
    if label.purity < 0.5
        && last.currency.is_none()
        && group.label.iter().rev().take(if label.words <= 1 { 2 } else { 1 }).any(|(cell, _)| cell.share(FIELDS) > 0.7)
    {
        return;
    }

    if matches!(label.class, Class::Unknown | Class::Net | Class::GrandTotal)
        && group.label.last().is_some_and(|(cell, _)| {
            cell.opening(COLUMNS).is_some_and(|caption| caption.tags.has(Tag::Price))
                && cell.share(COLUMNS.and(SUMS)) > 0.9
                && !cell.mentions(Tag::Amount)
        })
    {
        label.class = Class::Aside;
    }
    if group.numbers.len() == 1 {
        // In "VAT 20% on 50.00" with the tax beneath, the amount is the base.
        if rows[row].cells[last_spot.cell].captions(Tag::ChargedOn.into()).any(|on| on.tokens.end == last_spot.token)
            && label.class == Class::Tax
            && label.rate.is_some()
        {
            return;
        }
        if label.class == Class::Unknown && last.is_money() {
            label = inherited_label(rows, row, &group, last_spot).unwrap_or(label);
        }
        if label.class == Class::Tax
            && label.tags.has(Tag::Rate)
            && group.rates.is_empty()
            && last.value <= HIGHEST_TAX_RATE
        {
            figures.lone_rate = figures.lone_rate.or(Some(last.value));
        } else if label.class != Class::Unknown || last.is_money() {
            figures.all.push(figure(label, (last_spot, last), false));
        }
        return;
    }

    if label.class == Class::Net && label.tags.has(Tag::Tax) && label.rate.is_some() {
        label.class = Class::Tax;
    }
    let is_total_row = label.class.is_sum() && label.opens;
    let lists_items = heads
        .iter()
        .any(|head| matches!(head.role, super::heading::Role::Description | super::heading::Role::Quantity));
    let placed = if is_total_row || !lists_items { place(rows, row, heads) } else { Vec::new() };
    let has_money = group.numbers.iter().any(|(_, number)| number.is_money());
    let column = |spot: Spot| {
        if rows[row].cells[spot.cell].words() > 1 {
            return None;
        }
        let previous_row = figures
            .all
            .iter()
            .rev()
            .skip_while(|figure| figure.spot.row == row)
            .take_while(|figure| figure.spot.row + 1 == row);
        let mut over = previous_row.filter(|figure| {
            figure.in_column && label.words == 0 && (figure.rect.right - spot.token(rows).rect.right).abs() < 2.0
        });
        if let Some(figure) = over.next() {
            return Some(Label { rate: None, ..figure.label.clone() });
        }
        let above = label_above(rows, row, spot.token(rows).rect, 8).filter(|label| has_money && label.purity >= 0.5);
        let headed = placed.iter().find(|(_, own)| *own == spot).map(|(head, _)| Label::of_head(&heads[*head]));
        if lists_items && !is_total_row {
            above
        } else {
            headed.filter(|label| lists_items || label.class != Class::Unknown).or(above)
        }
    };
    let mut columns: Vec<Label> = group.numbers.iter().map(|(spot, _)| column(*spot).unwrap_or_default()).collect();
    let says = |column: &Label, tags: &[Tag]| column.tags.has_any(tags);
    let about_tax = label.class == Class::Tax
        || (label.class == Class::Unknown && (!lists_items || label.words <= 1) || is_total_row)
            && columns.iter().any(|column| column.class == Class::Tax);
    if !about_tax && !is_total_row && label.words > 0 {
        let last_amount = group.numbers.iter().rfind(|(_, number)| number.is_money());
        figures.all.extend(last_amount.map(|amount| figure(label, *amount, false)));
        return;
    }

    let mut taken = vec![false; group.numbers.len()];
    if about_tax {
        let mut taxes = taxes_by_arithmetic(&group, &columns);
        if taxes.is_empty() && !is_total_row && columns.iter().all(|column| column.rate.is_none()) {
            taxes.extend(tax_by_captions(&group, &columns, label.class == Class::Tax));
        }
        for TaxCells { rate, base, amount, rate_cell } in taxes {
            let name = if label.class == Class::Tax { label.clone() } else { columns[amount].clone() };
            let base_cell = base.map(|base| (group.numbers[base].1.value, group.numbers[base].0));
            let tax = figure(Label { class: Class::Tax, ..name }, group.numbers[amount], true);
            figures.all.push(Figure { rate, base: base_cell, loose, ..tax });
            [Some(amount), rate_cell].into_iter().flatten().for_each(|index| taken[index] = true);
            if let Some(base) = base.filter(|base| columns[*base].class != Class::Unknown) {
                columns[base].class = Class::Net;
            }
            let gross = base_cell.map(|(base, _)| base + group.numbers[amount].1.value).filter(|_| !is_total_row);
            if let Some(gross) = (amount + 1..columns.len())
                .find(|index| Some(group.numbers[*index].1.value) == gross && !columns[*index].class.is_sum())
            {
                columns[gross] = Label { class: Class::Total, purity: 1.0, opens: true, ..Label::default() };
            }
        }
    }
    let own = is_total_row.then(|| {
        let is_own = |column: &Label| {
            !matches!(column.class, Class::Tax | Class::Paid) && !says(column, &[Tag::CreditColumn, Tag::Quantity])
        };
        (0..columns.len()).rfind(|index| !taken[*index] && is_own(&columns[*index]))
    });
    for (index, mut column) in columns.into_iter().enumerate().filter(|(index, _)| !taken[*index]) {
        let number = group.numbers[index];
        if own == Some(Some(index)) {
            figures.all.push(Figure { rate: None, ..figure(label.clone(), number, false) });
        } else if column.class != Class::Unknown && !says(&column, &[Tag::Percent, Tag::Rate]) {
            if says(&column, &[Tag::CreditColumn]) {
                column.class = Class::Paid;
            }
            let uncertain = is_total_row && !matches!(column.class, Class::Net | Class::Tax);
            let in_column = figure(column, number, true);
            figures.all.push(Figure { loose: in_column.loose || uncertain, ..in_column });
        }
    }
}

/// The nearest text to the left, with as much before it as it needs to mean something: "Total | net".
fn nearest_label(parts: &[(&Cell, Range<usize>)]) -> Label {
    let last = |count: usize| Label::of(&parts[parts.len().saturating_sub(count)..]);
    let nearest = last(1);
    let only_qualifies = nearest.words == 1 && nearest.tags.has_any(&[Tag::Net, Tag::Gross]);
    if parts.len() > 1 && (nearest.class == Class::Unknown && nearest.words <= 2 || only_qualifies) {
        let wider = last(2);
        if wider.opens && wider.purity >= 0.5 || nearest.words <= 1 && nearest.class == Class::Unknown {
            return wider;
        }
    }
    nearest
}

/// The caption of an amount that has none of its own: above it, or wrapped round its row.
fn inherited_label(rows: &[Row], row: usize, group: &Group, spot: Spot) -> Option<Label> {
    let rect = spot.token(rows).rect;
    let is_clear = |label: &Label| label.class != Class::Unknown && label.opens;
    if let Some((cell, _)) = group.label.first() {
        let heading = label_above(rows, row, cell.rect, 4)
            .filter(|label| label.class == Class::Paid && label.is_pure() && label.words == 1);
        let dated = rows[row].tokens().any(|token| token.date().is_some());
        let beside_text = group.label.last().is_some_and(|(last, _)| last.rect.right < rect.left);
        let above = || {
            label_above(rows, row, rect, 1)
                .filter(|label| beside_text && label.class.is_sum() && label.purity > 0.9 && label.words > 1)
        };
        return heading.filter(|_| dated).or_else(above);
    }
    let beside =
        [row.checked_sub(1), Some(row + 1)].into_iter().flatten().filter_map(|near| rows.get(near)).filter_map(
            |near| {
                let gap = -near.rect.overlap_y(rect);
                let cell = near.cells.iter().rfind(|cell| cell.rect.left < rect.right)?;
                let free = near.page == rows[row].page
                    && cell.tokens.iter().all(|token| token.number().is_none_or(|number| !number.is_money()));
                (free && cell.rect.right < rect.left && gap < 0.0).then(|| Label::of(&[(cell, 0..cell.tokens.len())]))
            },
        );
    beside.into_iter().find(is_clear).or_else(|| label_above(rows, row, rect, 3).filter(is_clear))
}

/// The heading over `rect`, looking past other numbers through at most `reach` rows.
fn label_above(rows: &[Row], row: usize, rect: Rect, reach: usize) -> Option<Label> {
    let mut parts: Vec<(&Cell, Range<usize>)> = Vec::new();
    let mut lowest = rect;
    for above in rows[row.saturating_sub(reach + 2)..row].iter().rev().take_while(|above| above.page == rows[row].page)
    {
        let gap = (lowest.top - above.rect.bottom) / rect.height().max(1.0);
        if gap > if parts.is_empty() { reach.max(3) as f32 } else { 0.7 } {
            break;
        }
        let nearness = |cell: &&Cell| cell.rect.overlap_x(if parts.is_empty() { rect } else { lowest });
        let Some(cell) = above.cells.iter().max_by(|a, b| nearness(a).total_cmp(&nearness(b))) else { continue };
        if nearness(&cell) < -rect.height() * if above.cells.len() > 2 && parts.is_empty() { 2.0 } else { 0.0 } {
            continue;
        }
        let names_its_base = cell.mentions(Tag::ChargedOn)
            && cell.mentions(Tag::Tax)
            && cell.tokens.iter().any(|token| token.number().is_some_and(Number::is_percent));
        if !names_its_base && cell.tokens.iter().any(|token| token.number().is_some_and(|number| !number.is_percent()))
            || cell.letters(0..cell.tokens.len()) == 0
        {
            if !parts.is_empty() || reach <= 3 {
                break;
            }
        } else {
            parts.insert(0, (cell, heading_within(cell, rect)));
        }
        lowest = cell.rect;
    }
    Some(Label::of(&parts)).filter(|label| (1..=LONGEST_CAPTION).contains(&label.words) || label.tags.has(Tag::Percent))
}

/// Of headings that touch each other, the tokens over `rect`.
fn heading_within(cell: &Cell, rect: Rect) -> Range<usize> {
    let is_wide = cell.rect.width() > 2.5 * rect.width().max(4.0 * rect.height());
    let over = cell.captions(SUMS).max_by(|a, b| {
        let overlap = |tokens: &Range<usize>| cell.rect_of(tokens.clone()).overlap_x(rect);
        overlap(&a.tokens).total_cmp(&overlap(&b.tokens))
    });
    over.filter(|_| is_wide && cell.share(SUMS) > 0.7).map_or(0..cell.tokens.len(), |caption| caption.tokens.clone())
}

/// Indexes into a group's numbers.
struct TaxCells {
    rate: Option<Decimal>,
    rate_cell: Option<usize>,
    base: Option<usize>,
    amount: usize,
}

fn taxes_by_arithmetic(group: &Group, columns: &[Label]) -> Vec<TaxCells> {
    let values: Vec<Decimal> = group.numbers.iter().map(|(_, number)| number.value).collect();
    let bare = values.iter().enumerate().filter(|(index, value)| {
        group.rates.is_empty()
            && group.numbers[*index].1.currency.is_none()
            && (Decimal::ONE..=HIGHEST_TAX_RATE).contains(*value)
    });
    // 7% of 16.90 is also 16.90% of 7.
    let mut bare: Vec<_> = bare.collect();
    bare.sort_by_key(|(index, rate)| {
        (!columns[*index].tags.has_any(&[Tag::Percent, Tag::Rate]), rate.normalize().scale())
    });
    let rates =
        group.rates.iter().map(|rate| (None, *rate)).chain(bare.into_iter().map(|(index, rate)| (Some(index), *rate)));
    let mut taxes: Vec<TaxCells> = Vec::new();
    for (rate_cell, rate) in rates.take(MOST_NUMBERS) {
        let free = |index: &usize| {
            Some(*index) != rate_cell && taxes.iter().all(|tax| tax.amount != *index && tax.rate_cell != Some(*index))
        };
        if rate_cell.is_some_and(|cell| taxes.iter().any(|tax| tax.amount == cell || tax.base == Some(cell))) {
            continue;
        }
        let pairs = (0..values.len())
            .filter(free)
            .flat_map(|amount| (0..values.len()).filter(free).map(move |base| (base, amount)));
        let miss = |(base, amount): &(usize, usize)| (percent_of(values[*base], rate) - values[*amount]).abs();
        let fitting = pairs.filter(|(base, amount)| base != amount && !values[*amount].is_zero());
        let best = fitting
            .filter(|pair| miss(pair) <= dec!(0.03).min(values[pair.1].abs() / dec!(20)))
            .min_by_key(|pair| (miss(pair), usize::MAX - pair.0));
        taxes.extend(best.map(|(base, amount)| TaxCells { rate: Some(rate), rate_cell, base: Some(base), amount }));
    }
    taxes
}

/// A tax row whose figures do not agree, or are zero, is read by its headings so that the validator can judge it.
fn tax_by_captions(group: &Group, columns: &[Label], captioned: bool) -> Option<TaxCells> {
    let value = |index: usize| group.numbers[index].1.value;
    let is_rate =
        |index: &usize| columns[*index].tags.has_any(&[Tag::Percent, Tag::Rate]) && value(*index) <= HIGHEST_TAX_RATE;
    let rate_cell = (0..columns.len()).find(is_rate).filter(|_| group.rates.is_empty());
    let rate = group.rates.first().copied().or(rate_cell.map(value));
    let others = || (0..columns.len()).filter(|index| Some(*index) != rate_cell);
    let headed = others().rfind(|index| columns[*index].class == Class::Tax);
    let smallest =
        || others().rev().filter(|index| group.numbers[*index].1.is_money()).min_by_key(|index| value(*index).abs());
    let amount = headed
        .filter(|_| rate.is_some() || captioned)
        .or_else(|| smallest().filter(|_| captioned || rate.is_some()))?;
    let rest = || others().filter(|index| *index != amount && value(*index).abs() > value(amount).abs());
    let base = rest().find(|index| columns[*index].class == Class::Net).or_else(|| rest().next());
    Some(TaxCells { rate, rate_cell, base: base.filter(|_| rate.is_some()), amount })
}
