//! A document as rows of cells, with each token typed and each caption found.

mod date;
mod lexicon;
mod number;
mod page;
mod rows;
mod token;

use std::ops::Range;

pub use date::PrintedDate;
pub use lexicon::{Tag, Tags, fold};
pub use number::{Number, Sign, Suffix};
pub use page::{PageText, loose_cell, read};
pub use rows::drop_converted_columns;
pub use token::{Kind, Token, text_of};

use crate::domain::{Evidence, Rect};

pub const TITLES: Tags = Tags::span(Tag::InvoiceTitle, Tag::ReceiptTitle);
pub const FIELDS: Tags = Tags::span(Tag::InvoiceNumber, Tag::PaymentReference).without(Tags::of(&[Tag::On]));
pub const PARTIES: Tags = Tags::span(Tag::Buyer, Tag::ShipTo);
pub const COLUMNS: Tags = Tags::span(Tag::Description, Tag::Percent);
pub const SUMS: Tags = Tags::span(Tag::Total, Tag::Aside);

#[derive(Debug, Clone)]
pub struct Row {
    pub page: u32,
    pub rect: Rect,
    pub cells: Vec<Cell>,
    /// Whether a line is drawn across the page between this row and the one before.
    pub ruled_above: bool,
}

#[derive(Debug, Clone)]
pub struct Cell {
    pub rect: Rect,
    pub tokens: Vec<Token>,
    /// Every known phrase in the cell, by start and then longest first. They may overlap.
    captions: Vec<Caption>,
    /// Where each token's letters start in the cell's folded text, and last where they end.
    offsets: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Caption {
    pub tags: Tags,
    pub tokens: Range<usize>,
    letters: Range<usize>,
}

/// The place of a token. Spots sort in reading order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Spot {
    pub row: usize,
    pub cell: usize,
    pub token: usize,
}

/// A value and where it is printed.
#[derive(Debug, Clone)]
pub struct Found<T> {
    pub value: T,
    pub evidence: Evidence,
    pub doubtful: bool,
}

impl<T> Found<T> {
    pub fn new(value: T, page: u32, tokens: &[Token]) -> Self {
        let rect = Rect::around(tokens.iter().map(|token| token.rect));
        let doubtful = tokens.iter().any(|token| token.doubtful);
        Self { value, evidence: Evidence::Page { page, rect, text: text_of(tokens) }, doubtful }
    }
}

impl Spot {
    pub fn token(self, rows: &[Row]) -> &Token {
        &rows[self.row].cells[self.cell].tokens[self.token]
    }

    pub fn found<T>(self, value: T, rows: &[Row]) -> Found<T> {
        Found::new(value, rows[self.row].page, std::slice::from_ref(self.token(rows)))
    }
}

impl Row {
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.cells.iter().flat_map(|cell| &cell.tokens)
    }

    /// Each token with its place, given that this is row number `row`.
    pub fn spots(&self, row: usize) -> impl DoubleEndedIterator<Item = (Spot, &Token)> {
        self.cells.iter().enumerate().flat_map(move |(cell, of)| {
            of.tokens.iter().enumerate().map(move |(token, at)| (Spot { row, cell, token }, at))
        })
    }

    pub fn mentions(&self, tag: Tag) -> bool {
        self.cells.iter().any(|cell| cell.mentions(tag))
    }

    /// The space between this row and a later one on the same page, in heights of the smaller.
    pub fn gap_to(&self, below: &Row) -> f32 {
        let height = self.rect.height().min(below.rect.height()).max(1.0);
        if self.page == below.page { (below.rect.top - self.rect.bottom) / height } else { f32::INFINITY }
    }
}

impl Caption {
    pub fn letters(&self) -> usize {
        self.letters.len()
    }

    pub fn starts_cell(&self) -> bool {
        self.letters.start == 0
    }
}

impl Cell {
    pub fn text(&self) -> String {
        text_of(&self.tokens)
    }

    pub fn size(&self) -> f32 {
        self.tokens.iter().map(|token| token.size).fold(0.0, f32::max)
    }

    pub fn words(&self) -> usize {
        self.tokens.iter().filter(|token| token.is_word()).count()
    }

    pub fn has_amount(&self) -> bool {
        self.tokens.iter().any(Token::is_money)
    }

    /// How many letters stand in these tokens.
    pub fn letters(&self, tokens: Range<usize>) -> usize {
        self.offsets[tokens.end] - self.offsets[tokens.start]
    }

    /// Whether a phrase with this tag occurs, even within a longer one.
    pub fn mentions(&self, tag: Tag) -> bool {
        self.captions.iter().any(|caption| caption.tags.has(tag))
    }

    /// The captions with any of `among`, from the left, taking the longest wherever they overlap.
    pub fn captions(&self, among: Tags) -> impl Iterator<Item = &Caption> {
        let mut covered = 0;
        self.captions.iter().filter(move |caption| {
            let wanted = caption.tags.meets(among) && caption.letters.start >= covered;
            covered = if wanted { caption.letters.end } else { covered };
            wanted
        })
    }

    /// The caption with which the cell starts.
    pub fn opening(&self, among: Tags) -> Option<&Caption> {
        self.captions(among).next().filter(|caption| caption.starts_cell())
    }

    /// The share of the cell's letters that captions with any of `among` make up.
    pub fn share(&self, among: Tags) -> f32 {
        let letters = self.letters(0..self.tokens.len()).max(1);
        self.captions(among).map(Caption::letters).sum::<usize>() as f32 / letters as f32
    }

    pub fn rect_of(&self, tokens: Range<usize>) -> Rect {
        Rect::around(self.tokens[tokens].iter().map(|token| token.rect))
    }
}

/// Reads every `1,500` in the way that the document's other numbers are written. Returns whether any told.
pub fn settle_numbers(rows: &mut [Row], default_mark: Option<char>) -> bool {
    let told = rows.iter().flat_map(Row::tokens).filter_map(Token::number).filter(|number| number.otherwise.is_none());
    let lead: i64 = told
        .map(|number| match (number.decimal_mark, number.is_money()) {
            (Some(','), money) => -1 - 2 * i64::from(money),
            (Some(_), money) => 1 + 2 * i64::from(money),
            (None, _) => 0,
        })
        .sum();
    let mark = if lead == 0 { default_mark } else { Some(if lead > 0 { '.' } else { ',' }) };
    for token in rows.iter_mut().flat_map(|row| &mut row.cells).flat_map(|cell| &mut cell.tokens) {
        if let (Kind::Number(number), Some(mark)) = (&mut token.kind, mark) {
            number.settle(mark);
        }
    }
    lead != 0
}

/// Stops an identifier such as `R 2026.38` from being taken for an amount.
pub fn forget_number(rows: &mut [Row], identifier: &str) {
    for token in rows.iter_mut().flat_map(|row| &mut row.cells).flat_map(|cell| &mut cell.tokens) {
        if token.text.len() > 6 && token.number().is_some() && identifier.ends_with(&token.text) {
            token.kind = Kind::Text;
        }
    }
}
