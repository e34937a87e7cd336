//! Which order lines an invoice line bills. The evidence, strongest first: a person's word, the item code, the same
//! description, a similar description with a fitting price. A price alone never pairs; it only chooses or suggests.

use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;

use super::net::Billed;
use super::slot::Slot;
use super::terms::{Terms, is_freight, terms};
use crate::domain::{Exception, ExceptionType, LineKind, PairedBy, Pairing, Tolerances, code_key, order_key};

/// A shorter code is too likely to stand in a description by chance.
const MIN_CODE_IN_DESCRIPTION: usize = 4;
const MAX_SUGGESTIONS: usize = 5;

pub enum Paired {
    /// With one slot, or with several that stand for the same thing.
    With(PairedBy, Vec<usize>),
    /// A charge, on orders that have no freight line.
    Charge,
    /// It runs against the document and names no order line.
    Discount,
    Not(Exception),
}

pub struct Finder<'a> {
    slots: &'a [Slot<'a>],
    pairings: HashMap<u32, &'a Pairing>,
    tolerances: &'a Tolerances,
    terms: Vec<Terms>,
    by_code: HashMap<String, Vec<usize>>,
    by_terms: HashMap<Terms, Vec<usize>>,
    by_term: HashMap<String, Vec<usize>>,
    freight: Vec<usize>,
}

impl Paired {
    pub fn is_charge(&self) -> bool {
        matches!(self, Self::Charge | Self::With(PairedBy::Freight, _))
    }
}

impl<'a> Finder<'a> {
    pub fn new(slots: &'a [Slot<'a>], pairings: &'a [Pairing], tolerances: &'a Tolerances) -> Self {
        let mut finder = Self {
            slots,
            pairings: pairings.iter().map(|pairing| (pairing.invoice_line, pairing)).collect(),
            tolerances,
            terms: slots.iter().map(|slot| terms(&slot.line.description)).collect(),
            by_code: HashMap::new(),
            by_terms: HashMap::new(),
            by_term: HashMap::new(),
            freight: (0..slots.len()).filter(|&index| slots[index].line.kind == LineKind::Freight).collect(),
        };
        for (index, (slot, terms)) in slots.iter().zip(&finder.terms).enumerate() {
            for code in slot.codes().map(code_key).filter(|code| !code.is_empty()) {
                finder.by_code.entry(code).or_default().push(index);
            }
            for term in terms {
                finder.by_term.entry(term.clone()).or_default().push(index);
            }
            finder.by_terms.entry(terms.clone()).or_default().push(index);
        }
        finder
    }

    pub fn pair(&self, line: &Billed) -> Paired {
        let Some(number) = line.number else { return self.as_charge(line) };
        // Something free, or only text, takes up none of the order.
        if line.amount.is_zero() {
            return Paired::Discount;
        }
        if let Some(pairing) = self.pairings.get(&number) {
            return self.by_person(line, pairing);
        }
        let own = terms(line.description.unwrap_or_default());
        let overlaps = || self.overlaps(&own);
        let evidence: [(PairedBy, &dyn Fn() -> Vec<usize>); 4] = [
            (PairedBy::ItemCode, &|| self.with_code(line)),
            (PairedBy::Description, &|| self.with_description(line, &own)),
            (PairedBy::SimilarDescription, &|| self.with_similar_description(line, &own, &overlaps())),
            (PairedBy::OnlyLine, &|| self.only_service(line)),
        ];
        let found = evidence.into_iter().map(|(by, find)| (by, find())).find(|(_, found)| !found.is_empty());
        match found.map(|(by, found)| (by, self.narrowed(line, &own, found))) {
            Some((by, found)) if found.iter().all(|&index| self.is_same(found[0], index)) => Paired::With(by, found),
            _ if line.is_reversed => Paired::Discount,
            Some((_, found)) => self.undecided(line, &found),
            None if line.description.is_some_and(is_freight) => self.as_charge(line),
            None => self.undecided(line, &self.suggestions(line, &own, &overlaps())),
        }
    }

    fn as_charge(&self, line: &Billed) -> Paired {
        match self.freight.as_slice() {
            _ if line.is_reversed || line.amount.is_zero() => Paired::Discount,
            [] => Paired::Charge,
            freight => Paired::With(PairedBy::Freight, freight.to_vec()),
        }
    }

    fn by_person(&self, line: &Billed, pairing: &Pairing) -> Paired {
        let order = order_key(&pairing.order_number);
        let is_named = |slot: &Slot| slot.line.line == pairing.order_line && order_key(slot.order_number) == order;
        match self.slots.iter().position(is_named) {
            Some(index) => Paired::With(PairedBy::Person, vec![index]),
            None => {
                let Pairing { order_number, order_line, .. } = pairing;
                let message = format!(
                    "{} was paired with {order_number} line {order_line}, which is on none of the invoice's orders.",
                    label(line)
                );
                Paired::Not(Exception::hold(ExceptionType::UnorderedLine, message))
            }
        }
    }

    fn with_code(&self, line: &Billed) -> Vec<usize> {
        let having = |code: &str| self.by_code.get(&code_key(code)).into_iter().flatten().copied();
        let mut found: Vec<usize> = match line.item_code {
            Some(code) => having(code).collect(),
            // Further in, a code may be that of another item, as in "Cable for DL-200".
            None => {
                let words = line.description.unwrap_or_default().split_whitespace().enumerate();
                let codes = words.filter(|(at, word)| *at == 0 || word.starts_with(['(', '['])).map(|(_, word)| word);
                let is_telling =
                    |word: &&str| word.len() >= MIN_CODE_IN_DESCRIPTION && word.contains(|c: char| c.is_ascii_digit());
                codes.filter(is_telling).flat_map(having).collect()
            }
        };
        found.sort_unstable();
        found.dedup();
        // M8-1.5 and M8-15 have one key.
        let printed = line.item_code.unwrap_or_default();
        preferring(found, |index| self.slots[index].codes().any(|code| code.eq_ignore_ascii_case(printed)))
    }

    /// An invoice's code may be the supplier's own, so it rules a line out only if the order states that one.
    fn code_allows(&self, line: &Billed, index: usize) -> bool {
        line.item_code.is_none() || self.slots[index].line.supplier_item_code.is_none()
    }

    fn with_description(&self, line: &Billed, own: &Terms) -> Vec<usize> {
        let same = self.by_terms.get(own).filter(|_| !own.is_empty()).into_iter().flatten();
        same.copied().filter(|&index| self.code_allows(line, index)).collect()
    }

    /// How many terms each slot shares with the line.
    fn overlaps(&self, own: &Terms) -> BTreeMap<usize, usize> {
        let mut shared = BTreeMap::new();
        for &index in own.iter().filter_map(|term| self.by_term.get(term)).flatten() {
            *shared.entry(index).or_default() += 1;
        }
        shared
    }

    /// One description holds all the words of the other. A cheaper line may be an accessory, so it does not pair; a
    /// dearer one does, since its price variance comes before a person anyway.
    fn with_similar_description(&self, line: &Billed, own: &Terms, overlaps: &BTreeMap<usize, usize>) -> Vec<usize> {
        let names_freight = line.description.is_some_and(is_freight);
        let fits = |index: usize, shared: usize| {
            let slot = &self.slots[index];
            // "Delivery of the desk lamps" is no desk lamp.
            let is_its_freight =
                names_freight && slot.line.kind != LineKind::Freight && !is_freight(&slot.line.description);
            shared == own.len().min(self.terms[index].len())
                && self.code_allows(line, index)
                && if slot.is_lump_sum() {
                    !is_its_freight && !line.is_reversed
                } else {
                    slot.price_fits(line, self.tolerances)
                        || !is_its_freight && !line.is_reversed && slot.is_dearer(line)
                }
        };
        let fitting: Vec<(usize, usize)> = overlaps
            .iter()
            .map(|(&index, &shared)| (index, shared))
            .filter(|&(index, shared)| fits(index, shared))
            .collect();
        let most = fitting.iter().map(|(_, shared)| *shared).max();
        fitting.into_iter().filter(|(_, shared)| Some(*shared) == most).map(|(index, _)| index).collect()
    }

    fn only_service(&self, line: &Billed) -> Vec<usize> {
        if !line.is_whole || self.slots.len() != self.freight.len() + 1 {
            return Vec::new();
        }
        Vec::from_iter(self.slots.iter().position(|slot| slot.line.kind == LineKind::Service))
    }

    fn narrowed(&self, line: &Billed, own: &Terms, found: Vec<usize>) -> Vec<usize> {
        if found.iter().all(|&index| self.is_same(found[0], index)) {
            return found;
        }
        let found = preferring(found, |index| self.terms[index] == *own);
        let found = preferring(found, |index| self.slots[index].price_fits(line, self.tolerances));
        preferring(found, |index| self.slots[index].has_price_of(line))
    }

    /// Whether two slots are one item at one price, so that it makes no difference which is billed.
    fn is_same(&self, a: usize, b: usize) -> bool {
        let (one, other) = (&self.slots[a], &self.slots[b]);
        let is_same_item = one.line.item_code == other.line.item_code
            && (self.terms[a] == self.terms[b] || one.line.item_code.is_some() && one.line.kind == LineKind::Goods);
        is_same_item
            && (one.line.kind, one.is_lump_sum()) == (other.line.kind, other.is_lump_sum())
            && one.line.cost_of(Decimal::ONE) == other.line.cost_of(Decimal::ONE)
    }

    /// Order lines that a person should look at: those with most of the words, or else with this very price.
    fn suggestions(&self, line: &Billed, own: &Terms, overlaps: &BTreeMap<usize, usize>) -> Vec<usize> {
        let alike = overlaps.iter().filter(|&(&index, &shared)| 2 * shared > own.len().min(self.terms[index].len()));
        let alike: Vec<usize> = alike.map(|(&index, _)| index).collect();
        if !alike.is_empty() {
            return alike;
        }
        let may_be = |&index: &usize| line.is_whole || self.slots[index].has_price_of(line);
        (0..self.slots.len()).filter(may_be).take(MAX_SUGGESTIONS + 1).collect()
    }

    fn undecided(&self, line: &Billed, candidates: &[usize]) -> Paired {
        if candidates.is_empty() {
            let message = format!("{} is on none of the invoice's orders.", label(line));
            return Paired::Not(Exception::hold(ExceptionType::UnorderedLine, message));
        }
        let mut names: Vec<String> =
            candidates.iter().take(MAX_SUGGESTIONS).map(|&index| self.slots[index].to_string()).collect();
        names.extend((candidates.len() > MAX_SUGGESTIONS).then(|| "another".into()));
        let message = format!("{} may be {}; a person must pair it.", label(line), names.join(" or "));
        Paired::Not(Exception::hold(ExceptionType::AmbiguousLine, message))
    }
}

/// Those that pass the test or, if none does, all.
fn preferring(all: Vec<usize>, test: impl Fn(usize) -> bool) -> Vec<usize> {
    let passing: Vec<usize> = all.iter().copied().filter(|&index| test(index)).collect();
    if passing.is_empty() { all } else { passing }
}

/// By number alone: an explanation must not carry the supplier's words to an agent.
fn label(line: &Billed) -> String {
    match line.number.filter(|_| !line.is_whole) {
        Some(number) => format!("Invoice line {number}"),
        None => "The invoice prints no lines, and its amount".into(),
    }
}
