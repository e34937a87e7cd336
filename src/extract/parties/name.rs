//! Tells names from addresses, captions and sentences.

use crate::extract::beside::HEADER;
use crate::extract::header::region::postal_region;
use crate::extract::text::{COLUMNS, Cell, Found, SUMS, TITLES, Tag, Tags, Token, fold, text_of};

const MOST_WORDS: usize = 9;
pub const PLACES: Tags = Tags::span(Tag::UnitedStates, Tag::DayFirstCountry);

#[derive(Debug, Clone)]
pub struct Name {
    pub found: Found<String>,
    pub has_legal_form: bool,
    /// Whether it follows "Mr", "Attn" or the like.
    pub is_personal: bool,
    /// Whether an address follows it on the same line, as above a letter's window.
    pub leads_address: bool,
    /// Without its legal form and spelling, for comparing.
    pub key: String,
}

fn is_separator(token: &Token) -> bool {
    token.is_punctuation() && !["&", "+", "."].contains(&token.text.as_str())
}

/// The name with which the cell starts at token `from`, if it does.
pub fn at(cell: &Cell, from: usize, page: u32) -> Option<Name> {
    let salutation = cell
        .captions(Tags::of(&[Tag::Salutation, Tag::SignedFor]))
        .find(|caption| caption.tokens.start == from && caption.tokens.end < cell.tokens.len());
    let salutation = salutation.filter(|caption| {
        !["et", "und", "and", "&", "y", "e", "en"].contains(&cell.tokens[caption.tokens.end].text.as_str())
    });
    let from = salutation.map_or(from, |caption| caption.tokens.end);
    let from = from
        + cell.tokens[from..]
            .iter()
            .take_while(|token| {
                token.is_punctuation()
                    || token.text.len() == 4 && token.number().is_some() && cell.tokens[0].text == "©"
            })
            .count();
    let tokens = &cell.tokens[from..];
    let next_caption = cell.captions(HEADER).find(|caption| {
        caption.tokens.start > from
            && (cell.tokens[caption.tokens.end - 1].text.ends_with(':') || caption.tags.meets(TITLES))
    });
    let mut end = next_caption.map_or(tokens.len(), |caption| caption.tokens.start - from);
    // A dash parts a name from an address, but may also be part of the name.
    let address_follows = tokens.iter().any(Token::has_digit) || end > MOST_WORDS;
    end = tokens[..end]
        .iter()
        .position(|token| is_separator(token) && (address_follows || token.text != "-"))
        .unwrap_or(end);
    let forms = cell
        .captions(Tag::LegalForm.into())
        .filter(|form| form.tokens.start > from && form.tokens.end <= from + end && is_form(cell, form.tokens.clone()));
    let form_end = forms.fold(None, |last: Option<usize>, form| match last {
        Some(last) if form.tokens.start > last + 1 => Some(last),
        _ => Some(form.tokens.end),
    });
    match form_end.map(|form_end| form_end - from) {
        Some(form_end)
            if address_follows
                || tokens[form_end - 1].text.ends_with(',')
                || tokens.get(form_end).is_some_and(|next| {
                    next.text.starts_with(|symbol: char| symbol.is_lowercase() || symbol == '(')
                }) =>
        {
            end = form_end
        }
        None if address_follows => {
            end = tokens[..end].iter().position(|token| token.text.ends_with(',')).map_or(end, |comma| comma + 1)
        }
        _ => {}
    }
    let own = &tokens[..end];
    let range = from..from + end;
    let letters = cell.letters(range.clone());
    let covered = |tags: Tags| {
        cell.captions(tags)
            .filter(|caption| range.contains(&caption.tokens.start))
            .map(|caption| caption.letters())
            .sum::<usize>()
    };
    let is_caption =
        covered(HEADER.and(COLUMNS).and(SUMS).and(PLACES).and(Tags::of(&[Tag::Courtesy, Tag::Salutation]))) * 10
            >= letters * 8;
    let opens_with = |tags: Tags| {
        cell.captions(tags)
            .any(|caption| caption.tokens.start == from && caption.letters() == cell.letters(caption.tokens.clone()))
    };
    let small_words =
        own.iter().filter(|token| token.text.starts_with(char::is_lowercase) && token.text.len() > 3).count();
    let digits = own.iter().filter(|token| token.has_digit() && !token.text.contains(char::is_alphabetic)).count();
    let names_a_number = form_end.is_none()
        && cell.captions(HEADER).any(|caption| {
            caption.tokens.end == from + end && caption.tags.has_any(&[Tag::OtherNumber, Tag::BareNumber])
        });
    let is_sentence = names_a_number
        || small_words > 2
        || cell.tokens.get(from + end).is_some_and(|next| next.text.starts_with(':'))
        || own.last().is_some_and(|last| last.text.ends_with([':', '!', '?']));
    let is_contact = own.iter().any(|token| {
        token.text.contains('@') || token.text.contains("www.") || token.text.contains("://") || token.date().is_some()
    });
    let is_street =
        cell.captions(Tag::Street.into()).any(|street| street.tokens.start == from || street.tokens.end == from + end);
    let is_plain = digits == 0
        && !opens_with(Tag::Courtesy.into())
        && !is_street
        && next_caption.is_none_or(|caption| caption.tags.meets(TITLES) || end > 1)
        && covered(TITLES) == 0
        && !own.iter().any(|token| token.text.ends_with(':'));
    if letters < 2
        || end > MOST_WORDS
        || is_caption
        || covered(Tag::LegalForm.into()) == letters
        || is_sentence
        || is_contact
        || form_end.is_none() && !is_plain
        || digits > 1
    {
        return None;
    }
    let text = text_of(own).trim_matches([',', '"', '“', '”', ' ', ';']).to_owned();
    let text = if form_end.is_none() { text.trim_end_matches('.').to_owned() } else { text };
    let stem = cell
        .captions(Tag::LegalForm.into())
        .find(|form| form_end.is_some() && form.tokens.start > from)
        .map_or(own, |form| &cell.tokens[from..form.tokens.start]);
    Some(Name {
        key: fold(&text_of(stem)),
        found: Found::new(text, page, own),
        has_legal_form: form_end.is_some(),
        is_personal: salutation.is_some_and(|caption| caption.tags.has(Tag::Salutation)),
        leads_address: tokens[end..].iter().any(Token::has_digit) && tokens.len() - end > 2,
    })
}

/// A legal form is a whole word, and not the state in "Denver, CO 80202".
fn is_form(cell: &Cell, tokens: std::ops::Range<usize>) -> bool {
    let last = &cell.tokens[tokens.end - 1];
    let is_state = cell.tokens.get(tokens.end).is_some_and(|next| postal_region(last, next).is_some());
    !is_state && (last.text.contains(char::is_uppercase) || last.text.len() > 2)
}

/// Whether the cell could be a line of an address.
pub fn is_address(cell: &Cell) -> bool {
    let has_number = cell.tokens.iter().any(|token| {
        token.has_digit() && token.date().is_none() && token.number().is_none_or(|number| !number.is_money())
    });
    let is_field = cell.text().ends_with(':') || cell.text().contains(':') && !cell.mentions(Tag::Street);
    !is_field
        && cell.words() <= 12
        && (has_number && cell.words() > 0 && !cell.text().contains('@')
            || cell.mentions(Tag::Street) && cell.words() <= 5
            || cell.share(PLACES) > 0.8)
}
