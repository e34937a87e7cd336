//! The fields that identify a document: its type, number, dates, currency and references.

pub mod currency;
pub mod dates;
pub mod kind;
pub mod numbers;
pub mod region;
