//! The invoice's tax may be printed once, split up, summed again and tabled a second time. This counts it once.

use rust_decimal::Decimal;

use super::figure::Figure;
use super::item::Item;

const MOST_TAXES: usize = 40;

/// Indexes into the sheet's figures.
#[derive(Debug, Clone, Default)]
pub struct TaxReading {
    pub sum: Decimal,
    pub total: Option<usize>,
    pub parts: Vec<usize>,
}

/// What the tax may come to, the plainest reading first. `near` are the tax figures among the totals.
pub fn sums(figures: &[Figure], near: &[usize], all: &[usize], items: &[&Item]) -> Vec<Decimal> {
    let far: Vec<usize> = all.iter().copied().filter(|index| !near.contains(index)).collect();
    let mut sums = Vec::new();
    for set in [near, &far, all] {
        let values = |keep: &dyn Fn(&Figure) -> bool| -> Vec<Decimal> {
            set.iter().map(|index| &figures[*index]).filter(|figure| keep(figure)).map(|figure| figure.value).collect()
        };
        let is_their_total = |figure: &Figure| {
            says_total(figure)
                && set.iter().any(|other| !says_total(&figures[*other]) && !figures[*other].value.is_zero())
        };
        sums.extend(values(&is_their_total).into_iter().take(2));
        let (every, rated) = (values(&|figure| !is_their_total(figure)), values(&|figure| figure.rate.is_some()));
        let whole: Decimal = every.iter().sum();
        let names_differ = set.len() == 2
            && !figures[set[0]].label.says_total()
            && figures[set[0]].rate == figures[set[1]].rate
            && figures[set[0]].label.text != figures[set[1]].label.text;
        sums.extend(every.iter().find(|value| **value * Decimal::TWO == whole && !names_differ));
        for values in [
            every.clone(),
            rated,
            values(&|figure| figure.rate.is_none() && !is_their_total(figure)),
            values(&|figure| !figure.in_column && !is_their_total(figure)),
            values(&|figure| figure.base.is_some()),
        ] {
            sums.extend((!values.is_empty()).then(|| values.iter().sum::<Decimal>()));
        }
        sums.extend(every.into_iter().rev().take(4));
    }
    let of_lines = items.iter().filter_map(|item| item.line.tax_amount).reduce(|a, b| a + b);
    sums.extend(of_lines);
    sums.push(Decimal::ZERO);
    let mut seen = std::collections::HashSet::new();
    sums.retain(|sum| seen.insert(*sum));
    sums
}

fn says_total(figure: &Figure) -> bool {
    figure.label.says_total() && figure.rate.is_none() && !figure.in_column
}

/// The most telling figures that make up `sum`: those with rates and bases before those without.
pub fn reading(figures: &[Figure], near: &[usize], all: &[usize], sum: Decimal) -> TaxReading {
    let is_total = |index: &&usize| figures[**index].value == sum;
    let unrated = |index: &&usize| figures[**index].rate.is_none();
    let mut printed = near.iter().chain(all).filter(is_total);
    let total = printed.clone().find(unrated).or_else(|| printed.next()).copied();
    let lists: [&dyn Fn(usize) -> bool; 4] = [
        &|index| figures[index].base.is_some(),
        &|index| figures[index].rate.is_some(),
        &|index| Some(index) != total && near.contains(&index),
        &|index| Some(index) != total,
    ];
    let parts = lists.into_iter().find_map(|keep| {
        let list: Vec<usize> = all.iter().copied().filter(|index| keep(*index)).take(MOST_TAXES).collect();
        let mut spans = (0..list.len()).flat_map(|start| (start + 1..=list.len()).rev().map(move |end| start..end));
        let span =
            spans.find(|span| list[span.clone()].iter().map(|index| figures[*index].value).sum::<Decimal>() == sum)?;
        Some(list[span].to_vec())
    });
    let is_split = |parts: &Vec<usize>| {
        parts.iter().any(|part| figures[*part].rate.is_some()) || parts.iter().all(|part| figures[*part].value != sum)
    };
    TaxReading { sum, total, parts: parts.filter(is_split).unwrap_or_else(|| total.into_iter().collect()) }
}
