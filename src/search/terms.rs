//! Cuts text into terms, the same way for documents and queries.
//!
//! `Nº FA-2017/09` is two words. The second has the runs `fa`, `2017` and `09`, and is also indexed joined, as
//! `fa201709`, so an identifier or an amount is found however it is punctuated.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words that frame an English question without saying what it is about. They are indexed, but not searched for.
const FRAMING: &str = "a about all an and any are as at be by did do does find for from has have how i in is it me my of \
    on or our show that the this to us was we were what when where which who with";

/// Runs of letters and runs of digits, in lower case and without accents.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Word(pub Vec<String>);

impl Word {
    pub fn joined(&self) -> String {
        self.0.concat()
    }
}

pub(super) fn words(text: &str) -> Vec<Word> {
    let mut spaced = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_combining_mark(c) && c != '\u{ad}').flat_map(char::to_lowercase) {
        if written_without_spaces(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    spaced.split_whitespace().map(runs).filter(|word| !word.0.is_empty()).collect()
}

/// The distinct words of a query that say what it is about.
pub(super) fn sought(query: &str) -> Vec<Word> {
    let mut seen = std::collections::HashSet::new();
    let (framing, telling): (Vec<Word>, Vec<Word>) = words(query)
        .into_iter()
        .filter(|word| seen.insert(word.clone()))
        .partition(|word| FRAMING.split(' ').any(|framing| word.0 == [framing]));
    if telling.is_empty() { framing } else { telling }
}

/// All runs in their order, for phrases to match, and then the joined words and amounts; with spaces between.
pub(super) fn indexed(text: &str) -> String {
    // A word that is hyphenated at the end of a line is one word.
    let cells: Vec<Vec<Word>> = text.replace("-\n", "-").split(['|', '\n']).map(words).collect();
    let runs = cells.iter().flatten().flat_map(|word| word.0.iter().cloned());
    let joined = cells.iter().flatten().filter(|word| word.0.len() > 1).map(Word::joined);
    runs.chain(joined).chain(cells.iter().flat_map(|cell| amounts(cell))).collect::<Vec<_>>().join(" ")
}

/// How people type an amount that is printed in thousands: `7 080,00` as `7080,00`, and that or `7,080.00` as `7080`.
fn amounts(words: &[Word]) -> Vec<String> {
    let is_digits = |run: &str| run.bytes().all(|byte| byte.is_ascii_digit());
    let grouped = |before: &Word, after: &Word| {
        matches!(&before.0[..], [run] if run.len() <= 3 && is_digits(run))
            && after.0[0].len() == 3
            && is_digits(&after.0[0])
    };
    let mut terms = Vec::new();
    for figure in words.chunk_by(grouped) {
        let runs: Vec<&str> =
            figure.iter().flat_map(|word| &word.0).map(String::as_str).filter(|run| is_digits(run)).collect();
        let has_decimals =
            matches!(runs[..], [_, .., hundreds, decimals] if hundreds.len() == 3 && decimals.len() <= 2);
        if has_decimals {
            terms.push(runs[..runs.len() - 1].concat());
        }
        // A word of digits alone is indexed joined anyway.
        if figure.len() > 1 || (has_decimals && runs.len() < figure[0].0.len()) {
            terms.push(runs.concat());
        }
    }
    terms
}

/// The text as one term.
pub(super) fn compact(text: &str) -> String {
    words(text).iter().map(Word::joined).collect()
}

fn runs(word: &str) -> Word {
    let chars: Vec<char> = word.chars().collect();
    let runs = chars.chunk_by(|a, b| (a.is_alphanumeric(), a.is_numeric()) == (b.is_alphanumeric(), b.is_numeric()));
    Word(runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect())
}

/// Thai, Lao, kana and Chinese characters.
fn written_without_spaces(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_indexed_as_people_type_it() {
        let holds = |text: &str, typed: &str| indexed(text).split(' ').any(|term| term == compact(typed));
        for printed in ["£7,080.00", "7.080,00EUR", "7 080,00 €", "7\u{202f}080,00", "CHF 7'080.00", "7080.00"] {
            assert!(holds(printed, "7080") && holds(printed, "7080.00"), "{printed}");
        }
        assert!(holds("1,23,456.00", "123456") && holds("1 234 567", "1234567"));
        assert!(!holds("| 7 | 080.00 |", "7080") && !holds("12.03.26", "1203"));
    }
}
