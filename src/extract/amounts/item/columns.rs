//! Which of a table's columns are the quantity, the price and the amount.

use rust_decimal::{Decimal, dec};

use super::{Columns, Reader};
use crate::extract::amounts::figure::Figure;
use crate::extract::amounts::heading::Role;
use crate::extract::amounts::table::ItemRow;
use crate::extract::text::{Number, Tag, loose_cell};
use crate::validate::PLAIN_PRODUCT;

const MOST_ROWS_TO_SCORE: usize = 12;
const MOST_COLUMNS: usize = 7;
/// What a row is worth to a choice of columns when it multiplies with no further ado.
const PLAIN_FIT: usize = 4;

impl Reader<'_> {
    pub(super) fn choose_columns(&self) -> Columns {
        let (mut amounts, mut prices) = (self.heads(Role::Amount), self.heads(Role::Price));
        if amounts.is_empty() {
            amounts.extend(prices.pop());
        }
        let quantities = [self.heads(Role::Quantity), self.heads(Role::OrderedQuantity)].concat();
        let usable = self.usable_amounts(&amounts);
        let amount = self.likeliest_amount(&usable, !quantities.is_empty(), !prices.is_empty());
        let amount = amount.or(amounts.last().copied()).unwrap_or_default();
        let named = Columns { quantity: quantities.first().copied(), price: prices.first().copied(), amount };

        // Other columns may stand in only for one that no heading names, or a wrong figure could be read around.
        let unknown: Vec<usize> = self.heads(Role::Unknown).into_iter().rev().collect();
        let or_else =
            |own: Vec<usize>, others: &[usize]| if own.is_empty() { [&unknown, others].concat() } else { own };
        let unheaded = unknown.iter().filter(|head| !self.table.is_headed() && self.is_full(**head));
        let by_role = self.best_of(
            named,
            &or_else(quantities, &self.heads(Role::Unit)),
            &or_else(prices, &amounts),
            &usable.iter().chain(unheaded).copied().collect::<Vec<_>>(),
        );
        if self.score(by_role) > 0 {
            return by_role;
        }
        self.by_product_alone(named, &usable).or_else(|| self.by_looks(named, &unknown)).unwrap_or(named)
    }

    fn is_full(&self, head: usize) -> bool {
        self.column(head).count() * 2 >= self.items().count()
    }

    /// An amount after the tax never stands in for one before it, or a wrong net amount could be read around.
    fn usable_amounts(&self, amounts: &[usize]) -> Vec<usize> {
        let mut full: Vec<usize> = amounts.iter().copied().filter(|head| self.is_full(*head)).collect();
        let tax = self.heads(Role::Tax).into_iter().find(|tax| full.first().is_some_and(|first| first < tax));
        full.retain(|head| tax.is_none_or(|tax| *head < tax) || self.is_net(*head));
        full
    }

    fn is_net(&self, head: usize) -> bool {
        self.table.heads[head].tags.has_any(&[Tag::Net, Tag::Base])
    }

    fn likeliest_amount(&self, amounts: &[usize], has_quantity: bool, has_price: bool) -> Option<usize> {
        let amounts = || amounts.iter().copied();
        let is_taxed = |head: &usize| self.table.heads[*head..].iter().any(|head| head.role == Role::Tax);
        let net = amounts().find(|head| !has_price && self.is_net(*head));
        let by_heading = net.or_else(|| amounts().find(|head| has_quantity || is_taxed(head)));
        let by_sum = amounts().rfind(|head| self.sums_to_printed(*head));
        by_heading.filter(|head| by_sum.is_none() || self.sums_to_printed(*head)).or(by_sum)
    }

    /// Headings may sit off their columns. Then any two that multiply in every row will do, but not by one.
    fn by_product_alone(&self, named: Columns, amounts: &[usize]) -> Option<Columns> {
        let counts = |head: &usize| self.column(*head).any(|number| number.value.abs() != Decimal::ONE);
        let any: Vec<usize> =
            (0..self.table.heads.len()).rev().filter(|head| self.is_full(*head)).filter(counts).collect();
        let best = self.best_of(named, &any, &any, amounts);
        (self.score(best) >= PLAIN_FIT * self.items().take(MOST_ROWS_TO_SCORE).count()).then_some(best)
    }

    /// Where nothing multiplies, columns that look the part are still named, so that the validator can say so.
    fn by_looks(&self, named: Columns, unknown: &[usize]) -> Option<Columns> {
        let before_amount = || unknown.iter().copied().filter(|head| *head < named.amount);
        let is_count = |head: &usize| self.column(*head).all(|number| !number.is_money() && number.value < dec!(1000));
        let is_price = |head: &usize| {
            self.column(*head).all(Number::is_money)
                || loose_cell(&self.table.heads[*head].text).tokens.iter().any(|token| token.currency().is_some())
        };
        let quantity = named.quantity.or_else(|| before_amount().find(is_count))?;
        let price = named.price.or_else(|| before_amount().find(is_price))?;
        let is_no_position =
            quantity > 0 || named.quantity.is_some() || unknown.len() == 2 && !self.is_numbering(quantity);
        is_no_position.then_some(Columns { quantity: Some(quantity), price: Some(price), ..named })
    }

    fn sums_to_printed(&self, head: usize) -> bool {
        self.printed_sums.contains(&self.column(head).map(|number| number.value).sum())
    }

    /// Whether a column just counts the rows.
    fn is_numbering(&self, head: usize) -> bool {
        self.column(head).zip(1..).all(|(number, row)| number.value == Decimal::from(row))
    }

    fn best_of(&self, first: Columns, quantities: &[usize], prices: &[usize], amounts: &[usize]) -> Columns {
        let mut best = (self.score(first), first);
        for &amount in amounts.iter().take(MOST_COLUMNS) {
            for &quantity in quantities.iter().take(MOST_COLUMNS).filter(|quantity| **quantity != amount) {
                for &price in prices.iter().take(MOST_COLUMNS).filter(|price| ![quantity, amount].contains(price)) {
                    let columns = Columns { quantity: Some(quantity), price: Some(price), amount };
                    let is_named = |head: usize| self.table.heads[head].role != Role::Unknown;
                    let score = if is_named(amount) || amount > quantity.max(price) { self.score(columns) } else { 0 };
                    best = if score > best.0 { (score, columns) } else { best };
                }
            }
        }
        best.1
    }

    /// How well the columns multiply and, where they are unnamed, look like a quantity and a price.
    fn score(&self, columns: Columns) -> usize {
        let (Some(quantity), Some(price)) = (columns.quantity, columns.price) else { return 0 };
        let is_open = self.table.heads[quantity].role != Role::Quantity || self.table.heads[price].role != Role::Price;
        let is_open = is_open && self.table.heads[price].role != Role::Amount;
        let fit = |item: &ItemRow| {
            let method = self.method(&self.figures(item, columns).line)?;
            let priciness = |head| {
                self.at(item, head).map(|(number, _)| {
                    (number.currency.is_some(), number.value.scale() >= 2, !number.value.is_integer(), head)
                })
            };
            let looks_right = !is_open || priciness(price) > priciness(quantity);
            Some(if method == PLAIN_PRODUCT { PLAIN_FIT } else { PLAIN_FIT / 2 } + usize::from(looks_right))
        };
        self.items().take(MOST_ROWS_TO_SCORE).filter_map(fit).sum()
    }

    /// A column headed only "VAT" or "Discount" may hold rates or amounts.
    pub(super) fn is_in_percent(&self, head: usize, taxes: &[&Figure]) -> bool {
        let own = &self.table.heads[head];
        if self.column(head).any(Number::is_percent) || own.tags.has_any(&[Tag::Percent, Tag::Rate]) {
            return self.column(head).all(|number| number.currency.is_none());
        }
        let has_rates_elsewhere = self.table.heads.iter().enumerate().any(|(other, own)| {
            own.role == Role::Tax
                && (own.tags.has_any(&[Tag::Percent, Tag::Rate]) || self.column(other).any(Number::is_percent))
        });
        if own.role != Role::Tax || has_rates_elsewhere || self.column(head).any(|number| number.currency.is_some()) {
            return false;
        }
        let sum: Decimal = self.column(head).map(|number| number.value).sum();
        let amounts = self.heads(Role::Amount);
        let bridges_amounts = |item: &ItemRow| {
            let value = |head: Option<&usize>| Some(self.at(item, *head?)?.0.value);
            let gap = value(amounts.last()).zip(value(amounts.first())).map(|(gross, net)| gross - net);
            gap == value(Some(&head))
        };
        let is_rate = |number: Number| {
            (Decimal::ZERO..=dec!(28)).contains(&number.value) && number.value.normalize().scale() <= 1
        };
        self.column(head).all(is_rate)
            && !taxes.iter().any(|tax| tax.value == sum && !tax.in_column)
            && !self.items().all(bridges_amounts)
    }
}
