//! Types a document's pages, with the captions of those languages only that it shows signs of.

use std::ops::Range;

use super::lexicon::{self, ENGLISH, LANGUAGES, LEXICON, Meaning};
use super::rows::{join_level_rows, mark_rules};
use super::{COLUMNS, Caption, Cell, FIELDS, PARTIES, Row, SUMS, TITLES, Tag, Tags, token};
use crate::domain::{Rect, Word};
use crate::layout::PageLayout;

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
    let languages =
        std::array::from_fn(|language| language <= ENGLISH || total(language) >= (most / 8).clamp(most.clamp(1, 2), 3));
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
