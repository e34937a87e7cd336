//! One supplier's wording and habits, chosen from those that `markets.toml` lists for its country.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::LazyLock;

use jiff::civil::Date;
use rust_decimal::Decimal;

type Sections = BTreeMap<String, BTreeMap<String, String>>;

static SECTIONS: LazyLock<Sections> = LazyLock::new(|| toml::from_str(include_str!("markets.toml")).unwrap());

/// For each key its alternatives, the chosen one first.
#[derive(Clone)]
pub struct Words(BTreeMap<&'static str, Vec<&'static str>>);

impl Words {
    pub fn markets() -> Vec<&'static str> {
        SECTIONS.iter().filter(|(_, keys)| keys.contains_key("language")).map(|(name, _)| name.as_str()).collect()
    }

    /// `choose` is given the number of alternatives and picks one.
    pub fn of(market: &str, mut choose: impl FnMut(usize) -> usize) -> Self {
        let market = &SECTIONS[market];
        let entries = SECTIONS["any"].iter().chain(&SECTIONS[&market["language"]]).chain(market);
        let entries = entries.map(|(key, text)| {
            let mut alternatives: Vec<&str> = text.split('|').collect();
            let chosen = choose(alternatives.len());
            alternatives.rotate_left(chosen);
            (key.as_str(), alternatives)
        });
        Self(entries.collect())
    }

    pub fn with(mut self, key: &'static str, word: &'static str) -> Self {
        self.0.insert(key, vec![word]);
        self
    }

    pub fn all(&self, key: &str) -> &[&'static str] {
        &self.0[key]
    }

    pub fn date(&self, date: Date) -> String {
        let month = self["months"].split(' ').nth(date.month() as usize - 1).unwrap();
        let short: String = month.chars().take(3).collect();
        date.strftime(&self["dates"].replace("%B", month).replace("%b", &short)).to_string()
    }

    /// `value` with its own decimals, punctuated like the example in `numbers`.
    pub fn number(&self, value: Decimal) -> String {
        let marks: Vec<char> = self["numbers"].chars().filter(|mark| !mark.is_ascii_digit()).collect();
        let (point, groups) = marks.split_last().unwrap();
        let in_lakhs = groups.len() > 1;
        let digits = value.abs().to_string();
        let whole = digits.find('.').unwrap_or(digits.len());
        let mut text = String::from(if value < Decimal::ZERO { "-" } else { "" });
        for (at, digit) in digits.char_indices() {
            let left = whole.saturating_sub(at);
            if at > 0 && left >= 3 && (if in_lakhs { left % 2 == 1 } else { left % 3 == 0 }) {
                text.extend(groups.first());
            }
            text.push(if digit == '.' { *point } else { digit });
        }
        text
    }

    pub fn percent(&self, rate: Decimal) -> String {
        self["percent"].replace("{}", &self.number(rate.normalize()))
    }
}

impl Index<&str> for Words {
    type Output = str;

    fn index(&self, key: &str) -> &str {
        self.all(key)[0]
    }
}
