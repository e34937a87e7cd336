//! Draws invented invoices whose truth is known, for `crossfoot seed`, the samples and the tests.
//!
//! Nothing here uses the rest of the library, so that the two cannot share a mistake. It is never given a user's
//! input, and panics on a bill that it cannot draw.

pub mod bill;
pub mod canvas;
mod draw;
mod head;
pub mod style;
mod table;
mod totals;
pub mod words;

pub use bill::Bill;
pub use draw::draw;
