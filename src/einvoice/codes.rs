//! The code lists that decide whether and how an e-invoice is paid. An unknown code is never payable.

use crate::domain::{DocumentType, PaymentMethod};

/// Booking data that accompanies an invoice on the page, and is not itself one.
pub const BOOKING_AID: &str = "751";
/// An invoice that the buyer issues, which German pages title like a credit note.
pub const SELF_BILLED: &str = "389";

/// From UNTDID 1001.
pub fn document_type(code: &str) -> DocumentType {
    match code.parse() {
        Ok(
            71
            | 80
            | 82
            | 84
            | 102
            | 218
            | 219
            | 326
            | 331
            | 380
            | 382..=390
            | 393..=395
            | 456
            | 457
            | 527
            | 553
            | 575
            | 623
            | 780
            | 817
            | 870
            | 875..=877
            | 935u16,
        ) => DocumentType::Invoice,
        Ok(81 | 83 | 261 | 262 | 296 | 308 | 381 | 396 | 420 | 458 | 532) => DocumentType::CreditNote,
        _ => DocumentType::Other,
    }
}

/// From UNTDID 4461.
pub fn payment_method(code: &str) -> Option<PaymentMethod> {
    match code {
        "30" | "31" | "42" | "58" => Some(PaymentMethod::Transfer),
        "49" | "59" => Some(PaymentMethod::DirectDebit),
        "48" | "54" | "55" => Some(PaymentMethod::Card),
        _ => None,
    }
}

/// What senders write where a format demands a reference that they do not have.
pub fn is_filler(reference: &str) -> bool {
    let letters: String = reference.chars().filter(|sign| sign.is_alphanumeric()).collect();
    let fillers = ["", "na", "nv", "nvt", "none", "null", "unknown", "notapplicable", "notprovided", "keine", "ohne"];
    fillers.contains(&letters.trim_start_matches('0').to_lowercase().as_str())
}

/// Whether `account`, in capitals without spaces, has the form of an IBAN. Its check digits are the validator's job.
pub fn has_iban_form(account: &str) -> bool {
    let bytes = account.as_bytes();
    (15..=34).contains(&bytes.len())
        && bytes[..2].iter().all(u8::is_ascii_uppercase)
        && bytes[2..4].iter().all(u8::is_ascii_digit)
        && bytes.iter().all(u8::is_ascii_alphanumeric)
}

/// Only the letters and digits of `text`, in capitals.
pub fn compact(text: &str) -> String {
    text.chars().filter(|sign| sign.is_alphanumeric()).flat_map(char::to_uppercase).collect()
}
