//! Invented invoices whose truth is known, for the samples and the property tests.
//!
//! Nothing here uses the library, so that the two cannot share a mistake.

mod bill;
mod canvas;
mod draw;
mod head;
mod random;
pub mod samples;
mod style;
mod table;
mod totals;
mod words;
pub mod xml;

pub use bill::Bill;
pub use draw::draw;
pub use random::invent;
