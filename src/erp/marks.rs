//! What a supplier is recognised by.

use crate::domain::{code_key, name_key};

pub fn name(name: &str) -> String {
    format!("name:{}", name_key(name))
}

pub fn tax_id(tax_id: &str) -> String {
    format!("tax:{}", code_key(tax_id))
}

pub fn account(key: &str) -> String {
    format!("account:{key}")
}
