//! Decides the document's one currency from its captions, the signs on its amounts, and where the parties are.

use super::region::Region;
use crate::domain::{Currency, Draft, Evidence, Finding, FindingCode};
use crate::extract::beside;
use crate::extract::record;
use crate::extract::text::{Cell, Found, Number, Row, Sign, Tag, Token, fold};

/// Currency codes that are also words or abbreviations, and count only on an amount.
const ALSO_WORDS: [&str; 29] = [
    "SHP", "STN", "ERN", "SDG", "SRD", "WST", "BHD", "ALL", "AMD", "ANG", "BAM", "BOB", "BSD", "COP", "CRC", "CUP",
    "CVE", "DOP", "GEL", "KGS", "MAD", "MOP", "PEN", "PHP", "RON", "SOS", "SVC", "TOP", "TRY",
];
const DOLLARS: [(&str, &str); 7] = [
    ("us", "USD"),
    ("states", "USD"),
    ("canadian", "CAD"),
    ("australian", "AUD"),
    ("zealand", "NZD"),
    ("singapore", "SGD"),
    ("kong", "HKD"),
];

struct Vote {
    sign: Sign,
    weight: usize,
    first: Found<()>,
}

pub fn read(rows: &[Row], regions: &[Region], default: Option<Currency>, draft: &mut Draft) {
    let votes = votes(rows);
    let doubt = |message: String| {
        Finding::review(
            FindingCode::AmbiguousCurrency,
            format!("{message} Set CROSSFOOT_DEFAULT_CURRENCY if it is always the same."),
        )
        .on("currency")
    };
    let Some(best) = votes.first() else {
        // India's GST is only ever charged in rupees; elsewhere an address proves no currency.
        let home = regions.first().filter(|region| region.currency.is_some());
        let is_domestic = home.is_some_and(|region| region.tag == Tag::India && region.signs > 1 && regions.len() == 1);
        let currency = home.and_then(|region| region.currency).filter(|_| is_domestic || default.is_none()).or(default);
        if let Some(currency) = currency {
            let assumed = default == Some(currency) && !is_domestic;
            draft.evidence.insert(
                "currency".into(),
                Evidence::derived(if assumed { "the default currency" } else { "where the parties are" }),
            );
            draft.findings.extend(
                (!is_domestic && !assumed)
                    .then(|| doubt(format!("No currency is printed; the addresses suggest {currency}."))),
            );
        }
        draft.invoice.currency = currency;
        return;
    };

    let exact = |vote: &Vote| match vote.sign {
        Sign::Exactly(currency) if vote.sign.agrees_with(best.sign) => Some(currency),
        _ => None,
    };
    let named: Vec<(&Vote, Currency)> = votes.iter().filter_map(|vote| Some((vote, exact(vote)?))).collect();
    let local: Vec<Currency> = regions
        .iter()
        .filter_map(|region| region.currency)
        .filter(|currency| best.sign.agrees_with(Sign::Exactly(*currency)))
        .collect();
    let usual = match best.sign {
        Sign::Crown => "SEK",
        Sign::Yen => "JPY",
        _ => "USD",
    };
    let default = default.filter(|currency| best.sign.agrees_with(Sign::Exactly(*currency)));
    let (vote, currency, is_certain) = match (&named[..], &local[..]) {
        ([(vote, currency), rest @ ..], _) => {
            (*vote, Some(*currency), rest.first().is_none_or(|(other, _)| other.weight * 2 <= vote.weight))
        }
        // A customer abroad is often billed in US dollars; a local tax or bank shows that the dollars are local.
        ([], [only]) => (
            best,
            Some(*only),
            best.sign != Sign::Dollar || only.code() == usual || default == Some(*only) || has_local_details(rows),
        ),
        ([], _) if default.is_some() => (best, default, true),
        ([], _) => {
            (best, local.first().copied().or(Currency::from_code(usual)), best.sign == Sign::Yen && local.is_empty())
        }
    };
    let rival = votes.iter().find(|other| !other.sign.agrees_with(best.sign) && other.weight * 3 > best.weight * 2);
    if let Some(currency) = currency.filter(|_| !is_certain || rival.is_some()) {
        let cause = if rival.is_some() {
            "Amounts are printed in more than one currency"
        } else {
            "The currency sign serves several currencies, and the page does not settle which"
        };
        draft.findings.push(doubt(format!("{cause}; it was read as {currency}.")));
    }
    let found = currency.map(|value| Found { value, evidence: vote.first.evidence.clone(), doubtful: false });
    draft.invoice.currency = record(draft, "currency", found);
}

/// The share capital or a fixed fee is stated in the seller's currency, whatever the invoice's.
fn is_legal_notice(cell: &Cell) -> bool {
    let is_round_sum =
        |number: Number| number.currency.is_some() && number.value.is_integer() && !number.value.is_zero();
    cell.mentions(Tag::Aside) && cell.words() > 1 && cell.tokens.iter().filter_map(Token::number).any(is_round_sum)
}

fn has_local_details(rows: &[Row]) -> bool {
    rows.iter()
        .any(|row| [Tag::Tax, Tag::VatId, Tag::TaxNumber, Tag::BankCode].into_iter().any(|tag| row.mentions(tag)))
}

/// Each sign with the weight of its mentions, heaviest first.
fn votes(rows: &[Row]) -> Vec<Vote> {
    let mut votes: Vec<Vote> = Vec::new();
    let mut vote =
        |sign: Sign, weight: usize, page: u32, token: &Token| match votes.iter_mut().find(|vote| vote.sign == sign) {
            Some(vote) => vote.weight += weight,
            None => votes.push(Vote { sign, weight, first: Found::new((), page, std::slice::from_ref(token)) }),
        };
    for captioned in beside::captions(rows, Tag::Currency.into()).take(1) {
        let stated =
            captioned.values().into_iter().find_map(|value| Some((value.tokens[0].currency()?, &value.tokens[0])));
        stated.into_iter().for_each(|(sign, token)| vote(sign, 50, captioned.page(), token));
    }
    for row in rows {
        let is_total = [Tag::Total, Tag::GrandTotal, Tag::Due].into_iter().any(|tag| row.mentions(tag));
        for cell in row.cells.iter().filter(|cell| !is_legal_notice(cell)) {
            let weight = if cell.words() > 8 {
                1
            } else if is_total {
                6
            } else {
                2
            };
            for (index, token) in cell.tokens.iter().enumerate() {
                let code = token.text.trim_matches(|symbol: char| !symbol.is_alphabetic());
                let on_amount = token.number().and_then(|number| {
                    number.currency.filter(|_| {
                        number.value.scale() == 2 || !ALSO_WORDS.iter().any(|word| token.text.contains(word))
                    })
                });
                let alone = || {
                    let within = token
                        .text
                        .split(['(', '/', ')'])
                        .find_map(|part| Sign::parse(part.trim_end_matches([':', ',', '.'])));
                    within.filter(|_| {
                        is_total && token.text.starts_with('(')
                            || !ALSO_WORDS.contains(&code) && !["Fr", "RM", "RS", "Rp", "Kr", "lei"].contains(&code)
                    })
                };
                let in_words = || {
                    let qualifier = fold(
                        &cell.tokens[index.checked_sub(1).filter(|_| {
                            ["dollar", "dollars", "funds"].iter().any(|word| code.eq_ignore_ascii_case(word))
                        })?]
                        .text,
                    );
                    Sign::parse(DOLLARS.iter().find(|(word, _)| *word == qualifier)?.1)
                };
                if let Some(sign) = on_amount.or_else(alone).or_else(in_words) {
                    vote(sign, weight, row.page, token);
                }
            }
        }
    }
    votes.sort_by_key(|vote| std::cmp::Reverse(vote.weight));
    votes
}
