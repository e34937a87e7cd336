//! Types the words of a phrase. Words are cut where a caption touches its value, and joined where a date or an
//! amount is spread over several.

use super::date::{self, PrintedDate};
use super::lexicon::LEXICON;
use super::number::{Number, Sign, Suffix, is_minus};
use crate::domain::{Rect, Word};

/// A gap up to this wide, in ems, may be the space that groups thousands.
const GROUPING_SPACE: f32 = 0.4;

#[derive(Debug, Clone)]
pub struct Token {
    pub text: String,
    pub rect: Rect,
    pub size: f32,
    pub bold: bool,
    /// Recognised from an image with little confidence, or partly undecodable.
    pub doubtful: bool,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Number(Number),
    Date(PrintedDate),
}

impl Token {
    pub fn number(&self) -> Option<Number> {
        match self.kind {
            Kind::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn is_money(&self) -> bool {
        self.number().is_some_and(Number::is_money)
    }

    pub fn date(&self) -> Option<PrintedDate> {
        match self.kind {
            Kind::Date(date) => Some(date),
            _ => None,
        }
    }

    pub fn has_digit(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_digit())
    }

    pub fn is_punctuation(&self) -> bool {
        !self.text.chars().any(char::is_alphanumeric)
    }

    /// The currency that this token names on its own, as in `Total (EUR)`.
    pub fn currency(&self) -> Option<Sign> {
        Sign::parse(self.text.trim_matches(['(', ')', '[', ']', ':', ',']))
    }

    /// A word that says something: no number, date, currency or punctuation.
    pub fn is_word(&self) -> bool {
        self.kind == Kind::Text && !self.is_punctuation() && self.currency().is_none()
    }

    fn absorb(&mut self, next: &Token) {
        self.text = format!("{} {}", self.text, next.text);
        self.rect = self.rect.union(next.rect);
        self.doubtful |= next.doubtful;
    }
}

pub fn text_of(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn tokens(words: &[Word]) -> Vec<Token> {
    let mut pieces = Vec::with_capacity(words.len());
    words.iter().for_each(|word| cut(word, &mut pieces));
    if !pieces.iter().any(Token::has_digit) {
        return pieces;
    }
    let mut typed: Vec<Token> = Vec::with_capacity(pieces.len());
    let mut rest = &pieces[..];
    while let Some(first) = rest.first() {
        let (length, kind) =
            leading_date(rest).or_else(|| leading_number(rest, typed.last())).unwrap_or((1, Kind::Text));
        let mut token = Token { kind, ..first.clone() };
        rest[1..length].iter().for_each(|next| token.absorb(next));
        typed.push(token);
        rest = &rest[length..];
    }
    typed
}

/// Cuts `No.:4711`, `VAT(7%)` and `Total.....12.00` apart, sharing the word's box out by characters.
fn cut(word: &Word, pieces: &mut Vec<Token>) {
    let symbols: Vec<char> = word.text.chars().collect();
    let at = |index: usize| symbols.get(index).copied().unwrap_or(' ');
    let is_address =
        word.text.contains("://") || word.text.contains('@') && !word.text.contains('%') && word.text.contains('.');
    let is_leader = |index: usize| {
        "._…".contains(at(index))
            && (index.saturating_sub(2)..=index).any(|from| (from..from + 3).all(|near| at(near) == at(index)))
    };
    let mut start = 0;
    for end in 1..=symbols.len() {
        let (last, next) = (at(end - 1), at(end));
        let caption_ends =
            || symbols[start..end - 1].last().is_some_and(|symbol| symbol.is_alphabetic() || ".)".contains(*symbol));
        let abbreviation = || {
            end - start <= 5
                && matches!(symbols[start], 'N' | 'n')
                && symbols[start..end].iter().all(|symbol| !symbol.is_ascii_digit())
        };
        let breaks = end == symbols.len()
            || !is_address
                && (last == ':' && next != '-' && (end == start + 1 || caption_ends())
                    || last == '-' && end >= 2 && at(end - 2) == ':'
                    || last == '#' && next.is_alphanumeric()
                    || ".°º".contains(last) && next.is_ascii_digit() && abbreviation()
                    || "(@".contains(next) && last.is_alphabetic()
                    || next == '+' && (last == '%' || last.is_ascii_digit()) && symbols.len() <= 14
                    || next.is_ascii_digit()
                        && end - start <= 5
                        && [&['G', 'S', 'T'], &['V', 'A', 'T']]
                            .into_iter()
                            .any(|tax| symbols[start..end].ends_with(tax))
                        && symbols.len() - end <= 5
                    || last == '|'
                    || next == '|'
                    || is_leader(end - 1) != is_leader(end));
        if !breaks {
            continue;
        }
        if !is_leader(start) && at(start) != '|' {
            let x = |index: usize| word.rect.left + word.rect.width() * index as f32 / symbols.len() as f32;
            let text: String = symbols[start..end].iter().collect();
            pieces.push(Token {
                rect: Rect { left: x(start), right: x(end), ..word.rect },
                size: word.size,
                bold: word.bold,
                doubtful: word.doubtful || text.contains(char::REPLACEMENT_CHARACTER),
                kind: Kind::Text,
                text,
            });
        }
        start = end;
    }
}

fn leading_date(tokens: &[Token]) -> Option<(usize, Kind)> {
    let first = &tokens[0];
    let may_start = if first.has_digit() {
        first.text.len() <= 25
    } else {
        tokens.get(1)?.has_digit() && LEXICON.month(&first.text).is_some()
    };
    if !may_start {
        return None;
    }
    (1..=tokens.len().min(date::MOST_WORDS))
        .filter(|length| tokens[length - 1].has_digit())
        .find_map(|length| Some((length, Kind::Date(PrintedDate::parse(&text_of(&tokens[..length]))?))))
}

/// A number with the signs, currency and digit groups that belong to it.
fn leading_number(tokens: &[Token], previous: Option<&Token>) -> Option<(usize, Kind)> {
    // After a word, a lone dash is punctuation.
    let may_be_signed = previous.is_none_or(|previous| previous.number().is_some() || previous.text.ends_with(':'));
    let is_prefix = |(index, token): &(usize, &Token)| {
        let bare = token.text.trim_start_matches(['-', '−', '(']);
        is_minus(&token.text) && (may_be_signed || *index > 0 || token.text == "(-)") || Sign::parse(bare).is_some()
    };
    let first = tokens.iter().enumerate().take(2).take_while(is_prefix).count();
    if !tokens.get(first)?.has_digit() {
        return None;
    }
    let mut end = first + 1;
    while tokens.get(end).is_some_and(|next| continues_digits(&tokens[end - 1], next, &tokens[end..])) {
        end += 1;
    }
    let parse = |end: usize| Number::parse(&text_of(&tokens[..end]));
    let (mut end, mut number) = [end, first + 1].into_iter().find_map(|end| Some((end, parse(end)?)))?;
    if first > 0 && !number.is_money() {
        return None;
    }
    while let Some(next) = tokens.get(end) {
        let starts_next_amount = || {
            tokens.get(end + 1).is_some_and(|after| {
                after.has_digit()
                    && (number.value.scale() == 0
                        || after.rect.left - next.rect.right < next.rect.left - tokens[end - 1].rect.right)
            })
        };
        let sign = next.currency().filter(|_| !next.text.starts_with('(') && !starts_next_amount());
        match (next.text.as_str(), sign) {
            (percent, _) if percent.starts_with('%') && number.currency.is_none() && !number.is_percent() => {
                number = parse(end + 1)?
            }
            (_, Some(sign))
                if number.suffix == Suffix::None
                    && number.currency.is_none_or(|own| own != sign && own.agrees_with(sign)) =>
            {
                number.currency = Some(sign);
                if next.text.ends_with(')') && tokens[0].text.starts_with('(') {
                    number.negate();
                }
            }
            ("CR" | "Cr" | "cr", _) if number.is_money() => number.negate(),
            ("-", _) if number.value.scale() >= 2 && end + 1 == tokens.len() => number.negate(),
            _ => break,
        }
        end += 1;
    }
    Some((end, Kind::Number(number)))
}

/// Whether `next` is the next group of thousands after `last`, as in `1 241,03`.
fn continues_digits(last: &Token, next: &Token, rest: &[Token]) -> bool {
    let digits = last.text.trim_start_matches(|symbol: char| "-−($€£".contains(symbol));
    let group = next.text.bytes().take_while(u8::is_ascii_digit).count();
    // Where decimals follow a point, a space rarely groups digits, so that of a fixed-width font does not count.
    let decimal_point = rest.iter().take(3).any(|token| token.text.as_bytes().get(3) == Some(&b'.'));
    let widest = if decimal_point { GROUPING_SPACE } else { 0.65 };
    (1..=3).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && group == 3
        && next.rect.left - last.rect.right <= widest * last.size
}
