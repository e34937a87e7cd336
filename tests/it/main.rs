//! Tests through the interfaces that users call, with a module for each topic.

mod einvoice;
mod generated;
mod generator;
