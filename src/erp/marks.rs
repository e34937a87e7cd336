//! What a supplier is recognised by.

use crate::domain::{Supplier, code_key, name_key};

pub fn name(name: &str) -> String {
    format!("name:{}", name_key(name))
}

pub fn tax_id(tax_id: &str) -> String {
    format!("tax:{}", code_key(tax_id))
}

pub fn account(key: &str) -> String {
    format!("account:{key}")
}

/// Whether the supplier has this tax id, with or without its country's letters, or has none on record.
pub fn may_have(supplier: &Supplier, tax_id: &str) -> bool {
    let printed = code_key(tax_id);
    let is_prefixed = |long: &str, short: &str| {
        long.strip_suffix(short).is_some_and(|prefix| prefix.len() <= 3 && prefix.chars().all(char::is_alphabetic))
    };
    let mut known = supplier.tax_ids.iter().map(|id| code_key(id));
    supplier.tax_ids.is_empty() || known.any(|known| is_prefixed(&known, &printed) || is_prefixed(&printed, &known))
}
