//! The caption files, and finding their phrases in text. Only letters, `#` and `%` count, so spelling with other
//! spaces, accents or punctuation matches too.

use std::collections::{BTreeMap, HashMap};
use std::ops::{BitOr, Range};
use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::char::decompose_compatible;

/// The first two apply to every document; the others only to a document that shows signs of the language.
const FILES: [&str; 11] = [
    include_str!("../captions/any.toml"),
    include_str!("../captions/en.toml"),
    include_str!("../captions/de.toml"),
    include_str!("../captions/fr.toml"),
    include_str!("../captions/nl.toml"),
    include_str!("../captions/es.toml"),
    include_str!("../captions/it.toml"),
    include_str!("../captions/pt.toml"),
    include_str!("../captions/pl.toml"),
    include_str!("../captions/cs.toml"),
    include_str!("../captions/sv.toml"),
];
pub const LANGUAGES: usize = FILES.len();
pub const ENGLISH: usize = 1;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::load);

/// What a phrase means. The names are the keys of the caption files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub enum Tag {
    InvoiceTitle, CreditTitle, CorrectionTitle, OtherTitle, StatementTitle, ReceiptTitle, SelfBilled, NotAnInvoice,

    InvoiceNumber, DocumentNumber, BareNumber, OurReference, OtherNumber, IssueDate, Date, On, DueDate, OtherDate,
    Period, PoNumber, OrderNumber, YourReference, CustomerNumber, Contract, DeliveryNote, PrecedingInvoice, Terms,
    Currency, VatId, TaxNumber, BuyerTaxId, Iban, Bic, Account, BankCode, PaymentReference,

    Buyer, Addressee, Seller, ShipTo, Your, Payee, SignedFor, Name, Salutation, Contact, Street, Courtesy, LegalForm,

    DirectDebit, BuyerAccount, Card, AlreadyPaid, Transfer, PricesIncludeTax, Instruction, Caution, CreditTotal,
    Redirection, InFull,

    Measure,

    Description, Code, Position, Quantity, OrderedQuantity, Unit, Price, Per, Amount, CreditColumn, BalanceColumn,
    Percent,

    Total, GrandTotal, Subtotal, Net, Gross, Due, Tax, Included, Base, Rate, Discount, Charge, Rounding, Paid,
    Withholding, Previous, Carried, Aside, ChargedOn, Filler,

    UnitedStates, Canada, Australia, NewZealand, Singapore, HongKong, Mexico, Argentina, Chile, Colombia, India,
    Britain, Sweden, Norway, Denmark, China, DayFirstCountry,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tags(u128);

impl Tags {
    pub const fn of(tags: &[Tag]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < tags.len() {
            bits |= 1 << tags[index] as u32;
            index += 1;
        }
        Self(bits)
    }

    /// The tags from `first` to `last`, in the order of their declaration.
    pub const fn span(first: Tag, last: Tag) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has(self, tag: Tag) -> bool {
        self.meets(tag.into())
    }

    pub fn has_any(self, tags: &[Tag]) -> bool {
        self.meets(Self::of(tags))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl From<Tag> for Tags {
    fn from(tag: Tag) -> Self {
        Self::of(&[tag])
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}

/// Appends the letters and digits of `text` in lower case and without accents, and calls `word_ends` after each run.
pub fn fold_into(key: &mut String, text: &str, mut word_ends: impl FnMut(usize)) {
    let mut push = |symbol: char| match symbol {
        '\u{300}'..='\u{36f}' | '\'' | '’' => {}
        'ß' => key.push_str("ss"),
        '°' => key.push('o'),
        '#' | '%' => {
            word_ends(key.len());
            key.push(symbol);
            word_ends(key.len());
        }
        _ if symbol.is_alphanumeric() => key.extend(symbol.to_lowercase()),
        _ => word_ends(key.len()),
    };
    for symbol in text.chars() {
        if symbol.is_ascii() { push(symbol) } else { decompose_compatible(symbol, &mut push) }
    }
    word_ends(key.len());
}

pub fn fold(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    fold_into(&mut key, text, |_| ());
    key
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaptionFile {
    #[serde(default)]
    months: Vec<String>,
    #[serde(default)]
    choices: BTreeMap<String, String>,
    captions: BTreeMap<Tag, String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Meaning {
    pub tag: Tag,
    pub language: usize,
}

#[derive(Default)]
struct Node {
    byte: u8,
    first_child: u32,
    next_sibling: u32,
    meanings: Vec<Meaning>,
}

/// A trie of folded phrases. Node 0 is the root, so 0 also means "none".
pub struct Lexicon {
    nodes: Vec<Node>,
    endings: Vec<(String, Meaning)>,
    months: HashMap<String, i8>,
}

impl Lexicon {
    fn load() -> Self {
        let mut lexicon = Self { nodes: vec![Node::default()], endings: Vec::new(), months: HashMap::new() };
        for (language, source) in FILES.into_iter().enumerate() {
            let file: CaptionFile = toml::from_str(source).expect("the caption files are compiled in and tested");
            for (names, month) in file.months.iter().zip(1..) {
                lexicon.months.extend(names.split(' ').map(|name| (fold(name), month)));
            }
            for (tag, phrases) in file.captions {
                for phrase in phrases.split(',').map(str::trim) {
                    let meaning = Meaning { tag, language };
                    match phrase.strip_prefix('*') {
                        Some(ending) => lexicon.endings.push((fold(ending), meaning)),
                        None => lexicon.insert(phrase, &file.choices, meaning),
                    }
                }
            }
        }
        lexicon
    }

    fn insert(&mut self, phrase: &str, choices: &BTreeMap<String, String>, meaning: Meaning) {
        let mut ends = vec![0];
        for (index, piece) in phrase.split(['{', '}']).enumerate() {
            ends = if index % 2 == 1 {
                piece.split('|').flat_map(|option| self.extend(ends.clone(), option, choices)).collect()
            } else {
                self.extend(ends, piece, choices)
            };
        }
        for end in ends.into_iter().filter(|end| *end != 0) {
            self.nodes[end].meanings.push(meaning);
        }
    }

    /// Grows the trie by `words` from each of the nodes `ends`, and returns the new ends.
    fn extend(&mut self, mut ends: Vec<usize>, words: &str, choices: &BTreeMap<String, String>) -> Vec<usize> {
        for word in words.split_whitespace() {
            let options = word.strip_prefix('$').map_or(word, |name| &choices[name]);
            let mut grown = Vec::new();
            for key in options.split('|').map(fold) {
                grown.extend(ends.iter().map(|end| key.bytes().fold(*end, |node, byte| self.grow(node, byte))));
            }
            ends = grown;
        }
        ends
    }

    fn grow(&mut self, node: usize, byte: u8) -> usize {
        self.child(node, byte).unwrap_or_else(|| {
            let child = self.nodes.len();
            let next_sibling = std::mem::replace(&mut self.nodes[node].first_child, child as u32);
            self.nodes.push(Node { byte, next_sibling, ..Node::default() });
            child
        })
    }

    fn child(&self, node: usize, byte: u8) -> Option<usize> {
        let mut child = self.nodes[node].first_child as usize;
        while child != 0 && self.nodes[child].byte != byte {
            child = self.nodes[child].next_sibling as usize;
        }
        (child != 0).then_some(child)
    }

    pub fn month(&self, name: &str) -> Option<i8> {
        self.months.get(&fold(name)).copied()
    }

    /// Reports every phrase in `key` that starts and ends at one of `breaks`, the sorted offsets between its words.
    pub fn find(&self, key: &str, breaks: &[usize], mut found: impl FnMut(Range<usize>, Meaning)) {
        for (index, &start) in breaks.iter().enumerate() {
            let (mut node, mut from, mut word_is_known) = (Some(0), start, false);
            for &end in &breaks[index + 1..] {
                node = node.and_then(|node| key[from..end].bytes().try_fold(node, |node, byte| self.child(node, byte)));
                let Some(node) = node else { break };
                word_is_known |= from == start && !self.nodes[node].meanings.is_empty();
                self.nodes[node].meanings.iter().for_each(|meaning| found(start..end, *meaning));
                from = end;
            }
            if let Some(&end) = breaks.get(index + 1).filter(|end| !word_is_known && *end - start > 6) {
                let endings = self.endings.iter().filter(|(ending, _)| key[start..end].ends_with(ending));
                endings.for_each(|(_, meaning)| found(start..end, *meaning));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags_of(text: &str) -> Vec<Tag> {
        let (mut key, mut breaks, mut tags) = (String::new(), vec![0], Vec::new());
        fold_into(&mut key, text, |at| breaks.push(at));
        breaks.dedup();
        LEXICON.find(&key, &breaks, |range, meaning| tags.extend((range.len() == key.len()).then_some(meaning.tag)));
        tags
    }

    #[test]
    fn spelling_does_not_matter() {
        for caption in ["Invoice No.", "INVOICE #", "Rechnungs-Nr.", "N° de facture", "Nº factura", "Factuurnummer"] {
            assert!(tags_of(caption).contains(&Tag::InvoiceNumber), "{caption}");
        }
    }

    #[test]
    fn an_ending_matches_only_words_that_are_not_listed() {
        assert_eq!(tags_of("Wartungsrechnung"), [Tag::InvoiceTitle]);
        assert_eq!(tags_of("Stornorechnung"), [Tag::CreditTitle]);
    }

    #[test]
    fn every_language_names_twelve_months() {
        for source in &FILES[ENGLISH..] {
            assert_eq!(toml::from_str::<CaptionFile>(source).unwrap().months.len(), 12);
        }
    }
}
