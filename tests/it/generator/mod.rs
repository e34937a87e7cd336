//! Invented invoices whose truth is known, for the samples and the property tests.
//!
//! Nothing here uses the library, so that the two cannot share a mistake.

mod bill;
mod canvas;
mod draw;
mod head;
mod random;
mod style;
mod table;
mod totals;
mod words;

pub use bill::Bill;
pub use draw::draw;
pub use random::invent;

/// What it takes to describe one particular invoice.
pub mod parts {
    pub use super::bill::{Company, Item, Scheme, iban};
    pub use super::canvas::Family;
    pub use super::style::{Column, Head, Ruling, Style, Totals};
    pub use super::words::Words;
}
