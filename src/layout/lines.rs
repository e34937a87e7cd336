//! Groups words that share a baseline into lines, and cuts each line into phrases at wide gaps and rules.

use crate::domain::{Rect, Word};

/// Baselines this close, in ems of the smaller text, are one line.
const BASELINE_TOLERANCE: f32 = 0.42;
/// A gap wider than this, in ems, is more than the space between two words.
const WIDEST_SPACE: f32 = 0.72;

/// A row of text across the page, left to right.
#[derive(Debug, Clone)]
pub struct Line {
    pub rect: Rect,
    pub phrases: Vec<Phrase>,
}

/// Words that are set together, such as a caption or the text of a cell.
#[derive(Debug, Clone)]
pub struct Phrase {
    pub rect: Rect,
    pub words: Vec<Word>,
}

impl Line {
    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.phrases.iter().flat_map(|phrase| &phrase.words)
    }
}

impl Phrase {
    pub fn text(&self) -> String {
        self.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    pub fn size(&self) -> f32 {
        self.words.iter().map(|word| word.size).fold(0.0, f32::max)
    }
}

fn baseline(word: &Word) -> f32 {
    word.rect.bottom - 0.2 * word.size
}

pub(super) fn group(mut words: Vec<Word>, rules: &[Rect]) -> Vec<Line> {
    let mut upright_rules: Vec<Rect> = rules.iter().copied().filter(|rule| rule.height() > rule.width()).collect();
    upright_rules.sort_by(|a, b| a.center_x().total_cmp(&b.center_x()));
    words.sort_by(|a, b| baseline(a).total_cmp(&baseline(b)));
    let mut rows: Vec<Vec<Word>> = Vec::new();
    for word in words {
        match rows.last_mut() {
            Some(row) if baseline(&word) - baseline(&row[0]) <= BASELINE_TOLERANCE * word.size.min(row[0].size) => {
                row.push(word);
            }
            _ => rows.push(vec![word]),
        }
    }
    rows.into_iter().map(|row| line(row, &upright_rules)).collect()
}

fn line(mut words: Vec<Word>, upright_rules: &[Rect]) -> Line {
    words.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
    let mut phrases: Vec<Phrase> = Vec::new();
    for word in words {
        match phrases.last_mut() {
            Some(phrase) if phrase.words.last().is_some_and(|last| set_together(last, &word, upright_rules)) => {
                phrase.rect = phrase.rect.union(word.rect);
                phrase.words.push(word);
            }
            _ => phrases.push(Phrase { rect: word.rect, words: vec![word] }),
        }
    }
    Line { rect: Rect::around(phrases.iter().map(|phrase| phrase.rect)), phrases }
}

fn set_together(left: &Word, right: &Word, upright_rules: &[Rect]) -> bool {
    let from = upright_rules.partition_point(|rule| rule.center_x() < left.rect.right - 0.5);
    let ruled_apart = upright_rules[from..]
        .iter()
        .take_while(|rule| rule.center_x() <= right.rect.left + 0.5)
        .any(|rule| (rule.top..=rule.bottom).contains(&right.rect.center_y()));
    right.rect.left - left.rect.right <= WIDEST_SPACE * left.size.min(right.size) && !ruled_apart
}
