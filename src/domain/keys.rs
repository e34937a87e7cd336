//! When two spellings name the same thing. Equal keys mean the same; nothing here measures likeness.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const LEGAL_FORMS: &str = "ab ag aps as bv co company corp corporation eg ek gbr gmbh inc incorporated kg kgaa lda \
    limited llc llp lp ltd ltda mbh nv ohg oy plc pte pty pvt sa sarl sas se sl spa srl ug";

/// The runs of letters and digits, in lower case and without accents.
pub fn words(text: &str) -> Vec<String> {
    let plain: String = text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect();
    plain
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| word.replace('ß', "ss"))
        .collect()
}

/// A tax id, item code or account number without case, spaces and punctuation.
pub fn code_key(code: &str) -> String {
    words(code).concat().to_uppercase()
}

/// As [`code_key`], and without a leading `PO`, which suppliers add and drop freely.
pub fn order_key(number: &str) -> String {
    let key = code_key(number);
    let bare = key.trim_start_matches("PO");
    if bare.starts_with(|c: char| c.is_ascii_digit()) { bare.to_owned() } else { key }
}

/// A company's name without case, accents, punctuation, spacing and closing legal form.
pub fn name_key(name: &str) -> String {
    let mut words = words(&name.replace('.', ""));
    words.retain(|word| !["and", "und"].contains(&word.as_str()));
    while words.len() > 1 && words.last().is_some_and(|last| LEGAL_FORMS.split(' ').any(|form| form == last)) {
        words.pop();
    }
    words.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_thing_share_a_key_and_others_do_not() {
        assert_eq!(name_key("Müller & Söhne GmbH & Co. KG"), name_key("MULLER und SOHNE"));
        assert_eq!(name_key("Alder Supply B.V."), name_key("Alder-Supply BV"));
        assert_ne!(name_key("Alder Supply Ltd"), name_key("Alder Supplies Ltd"));
        assert_eq!(name_key("Limited"), "limited");
        assert_eq!(code_key("de 123.456-789"), "DE123456789");
        assert_eq!(order_key("P.O. #1001"), order_key("1001"));
        assert_eq!(order_key("PORT-7"), "PORT7");
    }
}
