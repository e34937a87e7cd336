//! How an invented invoice looks.

use super::canvas::{Colour, Family};

#[derive(Clone)]
pub struct Style {
    pub family: Family,
    pub size: f32,
    pub accent: Colour,
    pub head: Head,
    pub ruling: Ruling,
    pub columns: Vec<Column>,
    pub totals: Totals,
    /// The currency stands beside every amount, and not only the total.
    pub currency_everywhere: bool,
    /// A page break repeats the running sum.
    pub carries_forward: bool,
    /// A credit note prints its quantities and amounts below zero.
    pub negative_credit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    /// Seller on the left; title and captioned facts on the right.
    Classic,
    /// A coloured band, and the facts in a row of cells below their captions.
    Band,
    /// A business letter: no captions on the parties, and the seller's details in the footer.
    Letter,
    /// Facts stacked under the title, then the parties side by side.
    Stacked,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ruling {
    Bare,
    Rows,
    Grid,
    Striped,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Position,
    Code,
    Description,
    Quantity,
    Unit,
    Price,
    Discount,
    Rate,
    Tax,
    Amount,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Totals {
    /// Captions and amounts, one below another.
    Stack,
    /// The same with one tax figure, and a table of the rates below it.
    TaxTable,
    /// One row of amounts below their captions.
    Strip,
}

/// Four columns, and totals in a stack.
pub fn look(head: Head, ruling: Ruling, accent: [f32; 3]) -> Style {
    Style {
        family: Family::Helvetica,
        size: 9.5,
        accent,
        head,
        ruling,
        columns: vec![Column::Description, Column::Quantity, Column::Price, Column::Amount],
        totals: Totals::Stack,
        currency_everywhere: false,
        carries_forward: true,
        negative_credit: false,
    }
}
