//! What a `supplier` filter means, in a search and in a list alike: the name answers to every word that is typed.
//!
//! A word is never matched inside another, so ABB is not Abbott, and neighbours may be written apart or together.

use std::collections::BTreeSet;

use tantivy::tokenizer::{AsciiFoldingFilter, RawTokenizer, TextAnalyzer};

use super::terms::{Word, words};

/// How many neighbouring runs may be typed as one word, as in `S.à.r.l.`.
const MOST_RUNS: usize = 6;

pub fn answered_by(name: &str) -> BTreeSet<String> {
    let words = words(name);
    let runs: Vec<&str> = words.iter().flat_map(|word| &word.0).map(String::as_str).collect();
    let together = (1..=MOST_RUNS).flat_map(|count| runs.windows(count)).map(<[&str]>::concat);
    plain(together.chain(words.iter().map(Word::joined)))
}

pub fn typed(filter: &str) -> BTreeSet<String> {
    plain(words(filter).iter().map(Word::joined))
}

/// Letters such as ß and ø have no accent to drop.
fn plain(words: impl Iterator<Item = String>) -> BTreeSet<String> {
    let mut folding = TextAnalyzer::builder(RawTokenizer::default()).filter(AsciiFoldingFilter).build();
    words.filter_map(|word| Some(folding.token_stream(&word).next()?.text.clone())).collect()
}
