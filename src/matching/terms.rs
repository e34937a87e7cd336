//! The words of a line: what it describes, whether it is freight, and its unit.

use std::collections::BTreeSet;

use crate::domain::words;

const FILLERS: &str = "an and con de der des di die en et for fur met mit of para per pour the und van voor with";
const FREIGHT: &str = "carriage courier delivery emballage envio fracht frachtkosten freight frete handling lieferkosten \
    lieferung livraison packaging packing port portes porto postage shipping spedizione transport transporte \
    transportkosten trasporto verpackung versand versandkosten verzendkosten vracht";
/// Each entry holds the spellings of one unit, with its UN/ECE code.
const UNITS: &[&str] = &[
    "c62 h87 ea each pc pce pcs piece pieces st stk stuck unit units nos",
    "box boxes bx xbx carton cartons ctn ct xct karton case cases pack packs pk xpk",
    "pallet pallets palette xpx",
    "dozen doz dzn",
    "kg kgm",
    "g grm",
    "t tne tonne tonnes",
    "lb lbs lbr",
    "m mtr metre metres meter meters",
    "l ltr litre litres liter liters",
    "h hr hrs hur hour hours std stunde stunden",
    "day days tag tage",
    "mon month months monat monate",
];

pub type Terms = BTreeSet<String>;

/// The words that tell one description from another, in the singular.
pub fn terms(description: &str) -> Terms {
    let singular = |word: String| match word.strip_suffix('s') {
        Some(stem) if stem.len() >= 3 && !stem.ends_with('s') => stem.to_owned(),
        _ => word,
    };
    // A size such as 1.5 must not equal 5.1, so a number's marks stay inside its word.
    let chars: Vec<char> = description.chars().collect();
    let is_digit = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(char::is_ascii_digit);
    let joined = chars.iter().enumerate().map(|(at, &c)| match c {
        '.' | ',' | '/' if is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)) => 'p',
        _ => c,
    });
    let all = words(&joined.collect::<String>());
    all.into_iter().filter(|word| !lists(FILLERS, word)).map(singular).collect()
}

/// Whether a short description names freight or packing.
pub fn is_freight(description: &str) -> bool {
    let words = words(description);
    words.len() <= 6 && words.iter().any(|word| lists(FREIGHT, word))
}

/// Whether both units are known and are not the same.
pub fn units_differ(a: &str, b: &str) -> bool {
    let known = |unit: &str| {
        let unit = words(unit).concat();
        UNITS.iter().position(|spellings| lists(spellings, &unit))
    };
    known(a).zip(known(b)).is_some_and(|(a, b)| a != b)
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
