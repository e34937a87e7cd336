//! Looks on a hybrid's pages for a value that its XML states. Only visible text counts, and no line item does.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::codes::{compact, has_iban_form};
use crate::domain::{Draft, Evidence, Rect, Word};
use crate::layout::{Line, PageLayout};

/// Each page's lines, less those that the page's reading took for items.
pub struct Printed<'a>(Vec<Vec<&'a Line>>);

struct Figure {
    value: Decimal,
    rect: Rect,
}

impl<'a> Printed<'a> {
    pub fn on(pages: impl Iterator<Item = &'a PageLayout>, reading: &Draft) -> Self {
        let mut item_rows: BTreeMap<u32, Vec<f32>> = BTreeMap::new();
        for (field, evidence) in &reading.evidence {
            if let Evidence::Page { page, rect, .. } = evidence
                && field.starts_with("lines[")
            {
                item_rows.entry(*page).or_default().push(rect.center_y());
            }
        }
        let pages = pages.map(|layout| {
            let mut rows = item_rows.remove(&layout.page.number).unwrap_or_default();
            rows.sort_by(f32::total_cmp);
            let is_item = |line: &Line| {
                rows.get(rows.partition_point(|row| *row < line.rect.top)).is_some_and(|row| *row <= line.rect.bottom)
            };
            layout.lines.iter().filter(|line| !is_item(line)).collect()
        });
        Self(pages.collect())
    }

    /// Whether `value` stands whole, however it is spaced, and not as part of a longer number.
    pub fn shows(&self, value: &str) -> bool {
        self.0.iter().flatten().any(|line| line_shows(line, value))
    }

    /// The lines on which `amount` can be a total: no larger amount follows in its row or column, as a sum would.
    pub fn totals_of(&self, amount: Decimal) -> Vec<&'a Line> {
        let mut found = Vec::new();
        for lines in &self.0 {
            let mut larger_below: Vec<Rect> = Vec::new();
            for line in lines.iter().rev() {
                let figures = figures(line, amount.normalize().scale() == 3);
                let is_larger = |figure: &&Figure| figure.value > amount.abs() && figure.value.scale() > 0;
                if let Some(last) = figures.iter().rfind(|figure| figure.value == amount.abs() || is_larger(figure))
                    && !is_larger(&last)
                    && larger_below.iter().all(|below| below.overlap_x(last.rect) <= 0.0)
                {
                    found.push(*line);
                }
                let larger = figures.iter().filter(is_larger);
                larger_below.extend(larger.map(|figure| figure.rect));
            }
        }
        found
    }

    /// The first account that follows the word IBAN, even one whose length or check digits are wrong.
    pub fn captioned_iban(&self) -> Option<String> {
        self.0.iter().flatten().find_map(|line| {
            let text = line.words().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            let groups = text.split_once("IBAN")?.1.split_whitespace().map(compact);
            let groups =
                groups.take_while(|group| group.len() <= 4 || group.contains(|sign: char| sign.is_ascii_digit()));
            let account: String = groups.collect::<String>().chars().take(34).collect();
            has_iban_form(&account).then_some(account)
        })
    }
}

pub fn line_shows(line: &Line, value: &str) -> bool {
    let wanted = squeezed(value);
    let mut text = String::new();
    let mut edges = vec![0];
    // A caption or a bracket may touch a value; a hyphen or slash makes it part of another.
    for piece in line.words().flat_map(|word| word.text.split([':', '#', '°', '(', ')', ',', ';'])) {
        text += &squeezed(piece);
        edges.extend([text.trim_end_matches('.').len(), text.len()]);
    }
    text.match_indices(&wanted).any(|(at, _)| {
        let after_abbreviation =
            text[..at].strip_suffix('.').is_some_and(|before| before.ends_with(char::is_alphabetic));
        (after_abbreviation || edges.contains(&at)) && edges.contains(&(at + wanted.len()))
    })
}

/// `text` in capitals, with one kind of hyphen and without spaces or the marks that can surround a value.
pub fn squeezed(text: &str) -> String {
    let kept = text.chars().filter(|sign| !sign.is_whitespace() && !":#°(),;".contains(*sign));
    kept.map(|sign| if ('\u{2010}'..='\u{2015}').contains(&sign) { '-' } else { sign })
        .flat_map(char::to_uppercase)
        .collect()
}

fn figures(line: &Line, three_decimals: bool) -> Vec<Figure> {
    let continues = |left: &Word, right: &Word| {
        let group = left.text.trim_start_matches(|sign: char| !sign.is_alphanumeric());
        (1..=3).contains(&group.len())
            && group.bytes().all(|byte| byte.is_ascii_digit())
            && right.text.bytes().take_while(u8::is_ascii_digit).count() == 3
    };
    let runs = line.phrases.iter().flat_map(|phrase| phrase.words.chunk_by(continues));
    let figures = runs.filter_map(|words| {
        let text: String = words.iter().map(|word| word.text.as_str()).collect();
        Some(Figure {
            value: magnitude(&text, three_decimals)?,
            rect: Rect::around(words.iter().map(|word| word.rect)),
        })
    });
    figures.collect()
}

/// The size of an amount in any country's punctuation.
fn magnitude(text: &str, three_decimals: bool) -> Option<Decimal> {
    let digits = text.trim_matches(|sign: char| !sign.is_ascii_digit());
    let (whole, fraction) = match digits.rsplit_once(['.', ',']) {
        Some((whole, fraction)) if fraction.len() != 3 || three_decimals => (whole, fraction),
        _ => (digits, ""),
    };
    let groups: Vec<&str> = whole.split(['.', ',', '\'', '’']).collect();
    if groups.len() > 1 && groups[groups.len() - 1].len() != 3 {
        return None;
    }
    format!("{}.{fraction}", groups.concat()).trim_end_matches('.').parse().ok()
}
