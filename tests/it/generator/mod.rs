//! The bills of the samples and the property tests, which `crossfoot::specimen` draws.

mod random;
pub mod samples;
pub mod xml;

pub use crossfoot::specimen::{Bill, draw};
use crossfoot::specimen::{bill, canvas, style, words};
pub use random::invent;
