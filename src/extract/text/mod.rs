//! A document as rows of cells, with each token typed and each caption found.

mod date;
mod lexicon;
mod number;
mod token;

use std::ops::Range;

pub use date::PrintedDate;
use lexicon::{ENGLISH, LANGUAGES, LEXICON, Meaning};
pub use lexicon::{Tag, Tags, fold};
pub use number::{Number, Sign, Suffix};
pub use token::{Kind, Token, text_of};

use crate::domain::{Evidence, Rect, Word};
use crate::layout::PageLayout;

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

/// A cell whose phrases are known in every language, before the document's languages are.
struct Unsettled {
    cell: Cell,
    phrases: Vec<(Range<usize>, Meaning)>,
}

impl Unsettled {
    fn of(words: &[Word]) -> Self {
        let tokens = token::tokens(words);
        let (mut key, mut offsets, mut phrases) = (String::new(), vec![0], Vec::new());
        let mut breaks = vec![0];
        let mut search = |key: &str, breaks: &mut Vec<usize>| {
            breaks.dedup();
            LEXICON.find(key, breaks, |letters, meaning| phrases.push((letters, meaning)));
            *breaks = vec![key.len()];
        };
        for token in &tokens {
            // A phrase never runs across a value, but may across a currency: "Total € incl. VAT".
            if token.has_digit() || token.text.contains('@') && token.text.len() > 1 {
                search(&key, &mut breaks);
            } else if token.currency().is_none() || token.text.eq_ignore_ascii_case("rupees") {
                lexicon::fold_into(&mut key, &token.text, |at| breaks.push(at));
            }
            offsets.push(key.len());
        }
        search(&key, &mut breaks);
        phrases.sort_by_key(|(letters, _)| (letters.start, std::cmp::Reverse(letters.end)));
        let rect = Rect::around(tokens.iter().map(|token| token.rect));
        Self { cell: Cell { rect, tokens, captions: Vec::new(), offsets }, phrases }
    }

    fn same_letters(&self) -> impl Iterator<Item = &[(Range<usize>, Meaning)]> {
        self.phrases.chunk_by(|a, b| a.0 == b.0)
    }

    fn settle(mut self, languages: [bool; LANGUAGES]) -> Cell {
        let offsets = &self.cell.offsets;
        let captions = self.same_letters().filter_map(|same| {
            let spoken = same.iter().filter(|(_, meaning)| languages[meaning.language] || meaning.tag == Tag::Tax);
            let tags = spoken.map(|(_, meaning)| Tags::from(meaning.tag)).reduce(Tags::and)?;
            let letters = same[0].0.clone();
            let first = offsets.partition_point(|offset| *offset <= letters.start) - 1;
            Some(Caption { tags, tokens: first..offsets.partition_point(|offset| *offset < letters.end), letters })
        });
        self.cell.captions = captions.collect();
        self.cell
    }
}

/// The rows of one page.
pub struct PageText {
    pub rows: Vec<Row>,
    /// How many of its captions are English, and how many are not.
    pub english: usize,
    pub foreign: usize,
}

pub fn read(pages: &[PageLayout]) -> Vec<PageText> {
    let unsettled: Vec<Vec<Vec<Unsettled>>> = pages
        .iter()
        .map(|page| {
            page.lines
                .iter()
                .map(|line| line.phrases.iter().map(|phrase| Unsettled::of(&phrase.words)).collect())
                .collect()
        })
        .collect();
    let counts: Vec<_> = unsettled.iter().map(|page| count_languages(page.iter().flatten())).collect();
    let total = |language: usize| counts.iter().map(|count| count[language]).sum::<usize>();
    let most = (ENGLISH..LANGUAGES).map(total).max().unwrap_or_default();
    let languages = std::array::from_fn(|language| language <= ENGLISH || total(language) >= (most / 8).clamp(1, 3));
    let page_text = |((page, lines), count): ((&PageLayout, Vec<Vec<Unsettled>>), &[usize; LANGUAGES])| {
        let rows = lines.into_iter().filter_map(|cells| {
            let cells: Vec<Cell> =
                cells.into_iter().map(|cell| cell.settle(languages)).filter(|cell| !cell.tokens.is_empty()).collect();
            let rect = Rect::around(cells.iter().map(|cell| cell.rect));
            (!cells.is_empty()).then_some(Row { page: page.page.number, rect, cells, ruled_above: false })
        });
        let foreign = count[ENGLISH + 1..].iter().copied().max().unwrap_or_default();
        let mut rows = join_level_rows(rows.collect());
        mark_rules(&mut rows, &page.page.rules);
        PageText { rows, english: count[ENGLISH], foreign }
    };
    pages.iter().zip(unsettled).zip(&counts).map(page_text).collect()
}

/// Cells that are centred, or set in other sizes, miss each other's baseline and still make one row.
fn join_level_rows(rows: Vec<Row>) -> Vec<Row> {
    const LEAST_SHARED_HEIGHT: f32 = 0.25;
    let shared_height = |upper: &Row, lower: &Row| {
        let collide = |cell: &Cell| {
            let from = upper.cells.partition_point(|other| other.rect.right <= cell.rect.left);
            upper.cells.get(from).is_some_and(|other| other.rect.left < cell.rect.right)
        };
        let lowest_top = upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.top).fold(f32::MIN, f32::max);
        let highest_bottom =
            upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.bottom).fold(f32::MAX, f32::min);
        let smallest = upper.cells.iter().chain(&lower.cells).map(|cell| cell.rect.height()).fold(f32::MAX, f32::min);
        if lower.cells.iter().any(collide) { 0.0 } else { (highest_bottom - lowest_top) / smallest.max(1.0) }
    };
    let mut joined: Vec<Row> = Vec::with_capacity(rows.len());
    let mut rows = rows.into_iter().peekable();
    while let Some(row) = rows.next() {
        let with_next = rows.peek().map_or(0.0, |next| shared_height(&row, next));
        match joined.last_mut().filter(|last| shared_height(last, &row) >= LEAST_SHARED_HEIGHT.max(with_next - 0.2)) {
            Some(last) => {
                last.rect = last.rect.union(row.rect);
                last.cells.extend(row.cells);
                last.cells.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
            }
            None => joined.push(row),
        }
    }
    joined
}

fn mark_rules(rows: &mut [Row], rules: &[Rect]) {
    const LEAST_SHARE: f32 = 0.7;
    let least = LEAST_SHARE * Rect::around(rows.iter().map(|row| row.rect)).width();
    let mut level: Vec<Rect> = rules.iter().copied().filter(|rule| rule.width() > rule.height()).collect();
    level.sort_by(|a, b| a.center_y().total_cmp(&b.center_y()));
    let above = |row: &Row| level.partition_point(|rule| rule.center_y() < row.rect.center_y());
    for index in 1..rows.len() {
        let mut pieces = level.get(above(&rows[index - 1])..above(&rows[index])).unwrap_or_default().to_vec();
        pieces.sort_by(|a, b| a.left.total_cmp(&b.left));
        let (covered, _) = pieces.iter().fold((0.0, f32::MIN), |(covered, end), piece| {
            (covered + (piece.right - piece.left.max(end)).max(0.0), piece.right.max(end))
        });
        rows[index].ruled_above = covered >= least;
    }
}

/// Counts, for each language, the longer captions that it does not share with English.
fn count_languages<'a>(cells: impl Iterator<Item = &'a Unsettled>) -> [usize; LANGUAGES] {
    const TELLING: Tags = TITLES.and(FIELDS).and(PARTIES).and(COLUMNS).and(SUMS);
    let mut counts = [0; LANGUAGES];
    for same in cells.flat_map(Unsettled::same_letters).filter(|same| same[0].0.len() >= 5) {
        let has = |language| same.iter().any(|(_, meaning)| meaning.language == language && TELLING.has(meaning.tag));
        let foreign = (ENGLISH + 1..LANGUAGES).filter(|language| has(*language));
        if !has(ENGLISH) {
            foreign.for_each(|language| counts[language] += 1);
        } else if foreign.count() == 0 {
            counts[ENGLISH] += 1;
        }
    }
    counts
}

/// Types text that has no layout, with the captions of every language.
pub fn loose_cell(text: &str) -> Cell {
    let word = |text: &str| Word {
        text: text.into(),
        rect: Rect::default(),
        size: 1.0,
        bold: false,
        upright: true,
        doubtful: false,
    };
    Unsettled::of(&text.split_whitespace().map(word).collect::<Vec<_>>()).settle([true; LANGUAGES])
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
