//! Chooses the texts that are embedded for a chunk. Keyword search always has the whole chunk.
//!
//! Prose is embedded whole. Elsewhere figures and repeated words are left out: they cost most of a model's time and
//! tell it nothing. What an invoice is about stands in its line descriptions, so each gets a vector, as does
//! their list: one item is lost in the average of a whole table.

use std::collections::HashSet;

use super::Piece;
use super::windows::{PARAGRAPH_BREAK, cut};
use crate::domain::ChunkKind;

/// About 120 tokens of English, and within any model's limit in any script.
const PASSAGE_BYTES: usize = 500;
const PROSE_WORDS: usize = 12;

pub(super) fn of(piece: &Piece, descriptions: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut texts: Vec<String> =
        descriptions.iter().map(|&line| gist([line].into_iter(), &mut HashSet::new())).collect();
    texts.push(gist(descriptions.iter().copied(), &mut seen));
    let paragraphs = piece.text.split(PARAGRAPH_BREAK);
    let (prose, rest): (Vec<&str>, Vec<&str>) =
        paragraphs.partition(|text| piece.kind == ChunkKind::Text && is_prose(text));
    texts.push(prose.join(PARAGRAPH_BREAK));
    texts.push(gist(piece.section.as_deref().into_iter().chain(rest), &mut seen));
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let bounded = |text: &String| {
        cut(text, str::len, PASSAGE_BYTES, 0).into_iter().map(|bytes| one_line(&text[bytes])).collect::<Vec<_>>()
    };
    let mut distinct = HashSet::new();
    texts.iter().flat_map(bounded).filter(|passage| distinct.insert(passage.clone())).collect()
}

/// Running text, as opposed to an address, a list of account details or a row of figures.
pub(super) fn is_prose(text: &str) -> bool {
    let words = text.split_whitespace().count();
    let plain = text.split_whitespace().filter(|word| is_plain(word)).count();
    words >= PROSE_WORDS && words >= 6 * text.lines().count() && 4 * plain >= 3 * words
}

/// The words that hold no digit, each once.
fn gist<'a>(texts: impl Iterator<Item = &'a str>, seen: &mut HashSet<String>) -> String {
    let words = texts.flat_map(str::split_whitespace).filter(|word| is_plain(word));
    let bare = words.map(|word| word.trim_matches(|c: char| !c.is_alphabetic()));
    bare.filter(|word| seen.insert(word.to_lowercase())).collect::<Vec<_>>().join(" ")
}

fn is_plain(word: &str) -> bool {
    word.contains(char::is_alphabetic) && !word.contains(char::is_numeric)
}
