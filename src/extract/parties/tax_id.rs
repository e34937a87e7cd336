//! VAT and tax numbers, and whose they are.

use super::block::{Block, Owner};
use crate::extract::beside::{self, Beside, Captioned, Place};
use crate::extract::text::{Found, Row, Tag, Tags, Token};

const VAT_COUNTRIES: &str =
    "AT BE BG CH CY CZ DE DK EE EL ES EU FI FR GB HR HU IE IT LT LU LV MT NL NO PL PT RO SE SI SK XI";

struct Candidate {
    found: Found<String>,
    owner: Option<Owner>,
    /// Lower is better: a VAT number before a national tax number.
    rank: u8,
}

/// The seller's and the buyer's.
pub fn read(rows: &[Row], blocks: &[Block]) -> (Option<Found<String>>, Option<Found<String>>) {
    let owner_at = |page, rect| {
        blocks
            .iter()
            .filter(|block| block.holds(page, rect))
            .min_by_key(|block| block.name.is_none())
            .map(|block| block.owner)
    };
    let mut candidates = Vec::new();
    for captioned in
        beside::captions(rows, Tags::of(&[Tag::VatId, Tag::TaxNumber, Tag::BuyerTaxId, Tag::Tax])).take(200)
    {
        let is_bare = !captioned.caption.tags.has_any(&[Tag::VatId, Tag::TaxNumber, Tag::BuyerTaxId]);
        let mut values = captioned.values().into_iter().filter(|value| !is_bare || value.place == Place::SameCell);
        let Some(found) = values
            .find_map(|value| tax_id(rows, value))
            .filter(|found| !is_bare || is_vat_number(&found.value) || found.value.len() >= 9)
        else {
            continue;
        };
        let owner = if captioned.has(Tag::BuyerTaxId) || is_called_yours(&captioned) {
            Some(Owner::Buyer)
        } else {
            owner_at(captioned.page(), captioned.rect())
        };
        candidates.push(Candidate {
            rank: u8::from(captioned.has(Tag::TaxNumber) && !is_vat_number(&found.value)),
            found,
            owner,
        });
    }
    for row in rows {
        for token in row.tokens().filter(|token| {
            is_vat_number(&token.text)
                || is_gstin(&token.text)
                || token.text.starts_with("CHE-") && token.text.len() == 15
        }) {
            let found = Found::new(token.text.clone(), row.page, std::slice::from_ref(token));
            candidates.push(Candidate { found, owner: owner_at(row.page, token.rect), rank: 2 });
        }
    }
    let best = |wanted: &dyn Fn(&Candidate) -> bool| {
        candidates
            .iter()
            .filter(|candidate| wanted(candidate))
            .min_by_key(|candidate| (candidate.rank, candidate.owner.is_none()))
            .map(|candidate| candidate.found.clone())
    };
    let is_elsewhere = |candidate: &Candidate| {
        candidates.iter().any(|other| {
            other.found.value == candidate.found.value && matches!(other.owner, Some(Owner::Buyer | Owner::Other))
        })
    };
    let seller = best(&|candidate| {
        candidate.owner == Some(Owner::Seller) || candidate.owner.is_none() && !is_elsewhere(candidate)
    });
    (seller, best(&|candidate| candidate.owner == Some(Owner::Buyer)))
}

fn is_called_yours(captioned: &Captioned) -> bool {
    captioned.own_cell().captions(Tag::Your.into()).any(|your| your.tokens.end == captioned.caption.tokens.start)
}

/// The tax number with which a value starts, without its spaces.
fn tax_id(rows: &[Row], value: Beside) -> Option<Found<String>> {
    let is_letters = |token: &Token, most: usize| {
        token.text.len() <= most
            && token.text.trim_end_matches(['-', '.']).chars().all(|symbol| symbol.is_ascii_uppercase())
    };
    let is_part = |(index, token): &(usize, &Token)| {
        let is_amount = token
            .number()
            .is_some_and(|number| number.is_percent() || number.currency.is_some() || number.value.scale() == 2);
        let follows_closely = *index == 0 || !value.tokens[index - 1].text.ends_with([',', ';']);
        follows_closely
            && (token.has_digit() && !is_amount
                || *index == 0 && is_letters(token, 3)
                || *index > 0 && ["RT", "MVA", "B"].contains(&token.text.as_str()))
    };
    let tokens = &value.tokens[..value.tokens.iter().enumerate().take(6).take_while(is_part).count()];
    let text: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let text = text.trim_matches(|symbol: char| !symbol.is_alphanumeric());
    let digits = text.chars().filter(char::is_ascii_digit).count();
    (digits >= 4 && (6..=24).contains(&text.len()) && tokens[0].date().is_none())
        .then(|| Found::new(text.to_owned(), rows[value.row].page, tokens))
}

fn is_vat_number(text: &str) -> bool {
    let Some((country, number)) = text.split_at_checked(2).filter(|_| (10..=14).contains(&text.len())) else {
        return false;
    };
    let digits = number.chars().filter(char::is_ascii_digit).count();
    number.chars().all(|symbol| symbol.is_ascii_alphanumeric())
        && digits + 2 >= number.len()
        && VAT_COUNTRIES.split(' ').any(|own| own == country)
}

fn is_gstin(text: &str) -> bool {
    let fits = |(symbol, shape): (u8, u8)| match shape {
        b'9' => symbol.is_ascii_digit(),
        b'A' => symbol.is_ascii_uppercase(),
        b'Z' => symbol == b'Z',
        _ => symbol.is_ascii_alphanumeric(),
    };
    text.len() == 15 && text.bytes().zip(*b"99AAAAA9999A?Z?").all(fits)
}
