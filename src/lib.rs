//! Crossfoot reads supplier invoices, makes them searchable and proves their arithmetic.
//!
//! `docs/architecture.md` describes the layers; imports only ever point down them.

pub mod chunk;
pub mod cli;
pub mod controls;
pub mod domain;
pub mod einvoice;
pub mod embed;
pub mod erp;
pub mod error;
pub mod extract;
pub mod import;
pub mod layout;
pub mod lock;
pub mod matching;
pub mod mcp;
pub mod ocr;
pub mod ops;
pub mod payout;
pub mod pdf;
pub mod reader;
pub mod rest;
pub mod search;
pub mod service;
pub mod settings;
pub mod specimen;
pub mod store;
pub mod validate;
