//! Tests through the interfaces that users call, with a module for each topic.

mod access;
mod cli;
mod clients;
mod documents;
mod einvoice;
mod embedders;
mod generated;
mod generator;
mod layers;
mod layouts;
mod ledger;
mod lifecycle;
mod mcp;
mod payables;
mod payments;
mod rest;
mod schemas;
mod search;
mod settings;
mod store;
mod support;
