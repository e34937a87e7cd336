//! From a reading to money, judged by what the database holds and by what the bank received.

mod bill;
mod company;
mod interfaces;
mod invariants;
mod model;
mod workflow;
