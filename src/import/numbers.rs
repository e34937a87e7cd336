//! Numbers as spreadsheets write them: grouped, with either decimal mark, a currency, or the sign behind.

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use super::DecimalMark;
use crate::domain::Currency;

const SYMBOLS: [(char, &str); 5] = [
    ('€', "EUR"),
    ('£', "GBP"),
    ('₹', "INR"),
    ('¥', "JPY CNY"),
    ('$', "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD BRL"),
];

pub enum Unreadable {
    NoNumber,
    /// It is another number with each decimal mark.
    Ambiguous(Decimal, Decimal),
}

pub fn read(text: &str, habit: Option<DecimalMark>) -> Result<Decimal, Unreadable> {
    match (with_mark(text, '.'), with_mark(text, ','), habit) {
        (Some(point), Some(comma), None) if point != comma => Err(Unreadable::Ambiguous(point, comma)),
        (_, Some(comma), Some(DecimalMark::Comma)) => Ok(comma),
        (point, comma, _) => point.or(comma).ok_or(Unreadable::NoNumber),
    }
}

pub fn mark_shown(text: &str) -> Option<DecimalMark> {
    match (with_mark(text, '.'), with_mark(text, ',')) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// The codes of the currencies that a symbol or code beside the number may stand for.
pub fn currency_shown(text: &str) -> Option<&'static str> {
    let letters: String = text.chars().filter(|c| c.is_alphabetic()).collect();
    match letters.as_str() {
        "" => SYMBOLS.iter().find(|(symbol, _)| text.contains(*symbol)).map(|(_, codes)| *codes),
        code => Currency::from_code(code).map(Currency::code),
    }
}

fn with_mark(text: &str, mark: char) -> Option<Decimal> {
    // Only the full-width forms: normalising everything would make 102 of 10².
    let narrow = |c: char| if ('！'..='～').contains(&c) { c.nfkc().next().unwrap_or(c) } else { c };
    let text: String = text.chars().map(narrow).collect();
    let has_code = currency_shown(&text).is_some();
    let is_dress =
        |c: char| c.is_whitespace() || SYMBOLS.iter().any(|(symbol, _)| *symbol == c) || has_code && c.is_alphabetic();
    let text = text.trim_matches(is_dress).replace('−', "-");
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negative = bracketed.or_else(|| text.strip_prefix('-')).or_else(|| text.strip_suffix('-'));
    let bare = negative.or_else(|| text.strip_prefix('+')).unwrap_or(&text).trim_matches(is_dress);

    let (bare, exponent) = bare.split_once(['E', 'e']).map_or((bare, None), |(bare, power)| (bare, Some(power)));
    let (whole, fraction) = bare.split_once(mark).unwrap_or((bare, ""));
    let groups: Vec<&str> = whole.split(|c: char| c.is_whitespace() || ".,'’".contains(c)).collect();
    let is_grouped = match groups.as_slice() {
        [only] => !only.is_empty() || !fraction.is_empty(),
        // India groups by two above the thousands.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
                && exponent.is_none()
        }
        [] => false,
    };
    let whole = groups.concat();
    if !is_grouped || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let plain = format!("0{whole}.{fraction}0");
    let value = match exponent {
        Some(power) => Decimal::from_scientific(&format!("{plain}e{}", power.parse::<i8>().ok()?)).ok()?,
        None => plain.parse().ok()?,
    };
    // A spreadsheet keeps 15 digits; more are the noise of binary fractions, as in 0.30000000000000004.
    let value = if fraction.len() > 10 { value.round_sf(15)? } else { value };
    Some(if negative.is_some() { -value } else { value }.normalize())
}
