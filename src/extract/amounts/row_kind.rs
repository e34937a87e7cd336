//! Tells a row of sums or taxes from an item that merely sounds like one, such as "Total care plan".

use rust_decimal::Decimal;

use super::figure::{Figure, MOST_NUMBERS};
use super::heading::{Head, Role};
use super::label::{Class, Label};
use super::table::ItemRow;
use crate::extract::text::{Number, Row};
use crate::validate::rounds_to;

/// What a row's shape says, before its captions are heard.
pub struct Shape<'a> {
    row: &'a Row,
    /// Whether it has an amount under the heading of a table of items.
    is_placed: bool,
    /// Whether a sum has been printed since the last item.
    after_sum: bool,
    pub multiplies: bool,
    /// Whether it has both a quantity and a price.
    is_fully_priced: bool,
    /// Whether it has either.
    pub is_priced: bool,
}

impl<'a> Shape<'a> {
    pub fn of(row: &'a Row, placed: Option<&ItemRow>, heads: &[Head], after_sum: bool) -> Self {
        let has = |role: Role| {
            !after_sum
                && placed.is_some_and(|item| {
                    item.values.iter().any(|(head, spot)| heads[*head].role == role && *spot != item.amount)
                })
        };
        let (quantity, price, multiplies) = (has(Role::Quantity), has(Role::Price), has_product(row));
        Self {
            row,
            is_placed: placed.is_some(),
            after_sum,
            multiplies,
            is_fully_priced: multiplies || quantity && price,
            is_priced: multiplies || quantity || price,
        }
    }

    pub fn has_words(&self) -> bool {
        self.row.cells.iter().any(|cell| cell.words() > 0)
    }

    /// An unused row of a spreadsheet template.
    pub fn is_blank(&self) -> bool {
        !self.has_words() && self.row.tokens().filter_map(|token| token.number()).all(|number| number.value.is_zero())
    }

    fn opens_with(&self, label: &Label) -> bool {
        label.words > 0 && self.row.cells[0].text().starts_with(label.text.as_str())
    }

    /// Whether the figure's caption is only the heading of an item's column.
    fn borrows_caption(&self, figure: &Figure) -> bool {
        figure.in_column && self.is_placed && self.has_words() && !self.after_sum && !self.opens_with(&figure.label)
    }

    pub fn is_sum(&self, figure: &Figure) -> bool {
        let label = &figure.label;
        let stands_beside_another_block =
            !self.multiplies && !figure.in_column && (label.words > 1 || label.says_total() && figure.spot.cell > 1);
        let is_own = !self.is_priced && !self.borrows_caption(figure)
            || self.opens_with(label)
            || stands_beside_another_block
            || figure.in_column && !self.is_placed && label.says_total();
        label.class.is_sum() && is_own && (label.is_pure() || label.opens && !self.is_priced && !figure.loose)
    }

    /// Whether the figure is plainly a tax, payment or the like, and so no item.
    pub fn is_set_apart(&self, figure: &Figure) -> bool {
        let label = &figure.label;
        let is_plain = label.purity >= 0.5 || self.after_sum;
        match label.class {
            class if class.is_sum() || class.is_adjustment() => false,
            Class::Tax | Class::Carried if self.is_priced => {
                (!self.is_fully_priced || label.rate.is_some()) && label.is_pure() && self.opens_with(label)
            }
            _ if self.is_priced || self.borrows_caption(figure) => false,
            Class::Aside if figure.loose && self.is_placed => false,
            Class::Paid => is_plain || figure.value.is_sign_negative(),
            Class::Previous | Class::Withholding => is_plain || label.opens,
            Class::Tax => is_plain || figure.rate.is_some() && label.opens || figure.in_column && !self.is_placed,
            _ => is_plain,
        }
    }

    /// Whether the figure is captioned as a discount or charge, which may be a line or stand among the sums.
    pub fn is_adjustment(&self, figure: &Figure) -> bool {
        !self.is_priced && figure.class() != Class::Unknown && (figure.label.is_pure() || self.after_sum)
    }
}

/// Whether two of the row's numbers multiply to a later amount.
pub fn has_product(row: &Row) -> bool {
    let numbers = row
        .tokens()
        .filter_map(|token| token.number())
        .filter(|number| !number.is_percent() && !number.value.is_zero());
    let numbers: Vec<Number> = numbers.take(MOST_NUMBERS).collect();
    let is_amount = |index: &usize| {
        let (number, earlier) = (numbers[*index], &numbers[..*index]);
        let ends_full_row = index + 1 == numbers.len() && row.cells.len() > 3;
        number.is_money()
            || ends_full_row && number.value > Decimal::TEN && earlier.iter().all(|other| other.value != number.value)
    };
    let gives = |first: usize, second: usize, amount: usize| {
        let product = numbers[first].value.checked_mul(numbers[second].value);
        product.is_some_and(|product| rounds_to(product.abs(), numbers[amount].value.abs(), 2))
    };
    (2..numbers.len())
        .filter(is_amount)
        .any(|amount| (1..amount).any(|second| (0..second).any(|first| gives(first, second, amount))))
}
