//! Packs paragraphs into windows of at most `MAX_TOKENS`, each starting with up to `OVERLAP_TOKENS` of the last.
//!
//! Windows end and start between sentences. Only a sentence too long for that is cut between its words.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{MAX_TOKENS, OVERLAP_TOKENS, obviously_fits, tokens};

pub(super) const PARAGRAPH_BREAK: &str = "\n\n";
/// A longer run without a space is cut, so that any atom fits in a window after the overlap.
const LONGEST_WORD: usize = 256;

/// A word with the space before it.
struct Atom {
    bytes: Range<usize>,
    starts_sentence: bool,
}

/// Each window with the paragraphs that it draws on.
pub(super) fn pack(paragraphs: &[&str]) -> Vec<(Range<usize>, String)> {
    let text = paragraphs.join(PARAGRAPH_BREAK);
    if obviously_fits(text.len()) || tokens(&text) <= MAX_TOKENS {
        return if text.trim().is_empty() { Vec::new() } else { vec![(0..paragraphs.len(), text)] };
    }
    let mut ends = vec![0];
    paragraphs.iter().for_each(|text| ends.push(ends[ends.len() - 1] + text.len() + PARAGRAPH_BREAK.len()));
    let paragraph_at = |byte: usize| ends.partition_point(|&end| end <= byte) - 1;
    // Where no space parts two words, their tokens may come out differently once they are joined.
    let cost = |word: &str| tokens(word) + usize::from(!word.starts_with(' '));
    let window = |bytes: Range<usize>| {
        let window = text[bytes.clone()].trim_start();
        (paragraph_at(bytes.end - window.len())..paragraph_at(bytes.end - 1) + 1, window.to_owned())
    };
    cut(&text, cost, MAX_TOKENS, OVERLAP_TOKENS).into_iter().map(window).collect()
}

/// Byte ranges that cover all words of `text`, each costing at most `budget`.
pub(super) fn cut(text: &str, cost: impl Fn(&str) -> usize, budget: usize, overlap: usize) -> Vec<Range<usize>> {
    let atoms = atoms(text);
    let mut before = vec![0];
    for atom in &atoms {
        before.push(before[before.len() - 1] + cost(&text[atom.bytes.clone()]));
    }
    let between_sentences = |at: &usize| atoms.get(*at).is_none_or(|atom| atom.starts_sentence);
    let (mut ranges, mut start, mut covered) = (Vec::new(), 0, 0);
    while covered < atoms.len() {
        let furthest = (before.partition_point(|&sum| sum <= before[start] + budget) - 1).max(covered + 1);
        let end = (covered + 1..=furthest).rev().find(between_sentences).unwrap_or(furthest);
        ranges.push(atoms[start].bytes.start..atoms[end - 1].bytes.end);
        let earliest = before.partition_point(|&sum| sum + overlap < before[end]).max(start + 1);
        (start, covered) = ((earliest..end).find(between_sentences).unwrap_or(earliest), end);
    }
    ranges
}

fn atoms(text: &str) -> Vec<Atom> {
    // A line break inside a paragraph ends no sentence. Both replacements keep every byte's place.
    let unwrapped = text.split(PARAGRAPH_BREAK).map(|text| text.replace('\n', " ")).collect::<Vec<_>>();
    let unwrapped = unwrapped.join(PARAGRAPH_BREAK);
    let (mut atoms, mut from) = (Vec::new(), 0);
    for (offset, sentence) in unwrapped.split_sentence_bound_indices() {
        let (mut at, mut starts_sentence) = (offset, true);
        for spaced in sentence.split_inclusive(char::is_whitespace) {
            let end = at + spaced.trim_end().len();
            let mut taken = at;
            while taken < end {
                taken = end.min(text.floor_char_boundary(taken + LONGEST_WORD));
                atoms.push(Atom { bytes: from..taken, starts_sentence });
                (from, starts_sentence) = (taken, false);
            }
            at += spaced.len();
        }
    }
    atoms
}
