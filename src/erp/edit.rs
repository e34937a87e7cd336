//! Changes to the built-in ERP, inside the caller's transaction. Every rule about the ledger is checked here, so a
//! file can do nothing that a call cannot.

use std::collections::HashMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rust_decimal::{Decimal, dec};
use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::code_key;
use crate::error::{Code, Error};
use crate::store::{Record, Store, Write};

const MAX_CODE_CHARS: usize = 64;
const MAX_TEXT_CHARS: usize = 500;
const MAX_DECIMALS: u32 = 8;
/// Sums of such figures fit the database's ten-thousandths.
pub(super) const MAX_FIGURE: Decimal = dec!(1_000_000_000_000);

pub struct Edit<'a> {
    pub(super) write: &'a mut Write,
    /// For what invoices have taken, which no edit changes.
    pub(super) store: &'a Store,
    pub(super) user: &'a str,
    /// What is taken of each budget met so far, by cost centre and start, with this transaction's orders.
    pub(super) taken: HashMap<(String, Date), Decimal>,
    changes: Vec<Value>,
}

/// An error, and where in the entry its cause lies.
#[derive(Debug)]
pub struct Refusal {
    pub error: Error,
    pub field: Option<&'static str>,
    /// An index into the entry's lines or budgets.
    pub line: Option<usize>,
}

pub(super) type Edited<T> = Result<T, Refusal>;

impl<'a> Edit<'a> {
    pub(super) fn new(write: &'a mut Write, store: &'a Store, user: &'a str) -> Self {
        Self { write, store, user, taken: HashMap::new(), changes: Vec::new() }
    }

    /// What was changed, for the audit log. It holds no bank details, since agents may read that.
    pub fn into_changes(self) -> Vec<Value> {
        self.changes
    }

    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    pub(super) fn note(&mut self, kind: &str, record: &impl Serialize) {
        self.changes.push(json!({kind: record}));
    }

    pub(super) fn today(&self) -> Date {
        self.write.now().to_zoned(TimeZone::UTC).date()
    }

    pub(super) async fn existing<R: Record>(&mut self, field: &'static str, id: &str) -> Edited<R> {
        self.write.find(id).await?.ok_or_else(|| Refusal {
            error: super::unknown::<R>(id),
            field: Some(field),
            line: None,
        })
    }
}

impl Refusal {
    pub(super) fn invalid(field: &'static str, message: impl Into<String>, next: &str) -> Self {
        Self { error: Error::new(Code::InvalidArgument, message, next), field: Some(field), line: None }
    }

    pub(super) fn conflict(field: &'static str, message: impl Into<String>, next: &str) -> Self {
        Self { error: Error::new(Code::Conflict, message, next), field: Some(field), line: None }
    }

    pub(super) fn on_line(self, index: usize) -> Self {
        Self { line: Some(index), ..self }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, field: None, line: None }
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { error, line, .. }: Refusal) -> Self {
        match line {
            Some(index) => Self { message: format!("Entry {} of the list: {}", index + 1, error.message), ..error },
            None => error,
        }
    }
}

/// A name or description, on one line.
pub(super) fn text(field: &'static str, value: &str) -> Edited<String> {
    tidied(field, value, MAX_TEXT_CHARS)
}

/// An id or number.
pub(super) fn code(field: &'static str, value: &str) -> Edited<String> {
    tidied(field, value, MAX_CODE_CHARS)
}

pub(super) fn optional(
    check: fn(&'static str, &str) -> Edited<String>,
    field: &'static str,
    value: Option<&str>,
) -> Edited<Option<String>> {
    value.filter(|value| !value.trim().is_empty()).map(|value| check(field, value)).transpose()
}

fn tidied(field: &'static str, value: &str, most: usize) -> Edited<String> {
    let words: Vec<&str> =
        value.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty()).collect();
    let tidy = words.join(" ");
    if tidy.chars().count() > most {
        return Err(Refusal::invalid(field, format!("The {field} is longer than {most} characters."), "Shorten it."));
    }
    if code_key(&tidy).is_empty() {
        return Err(Refusal::invalid(field, format!("The {field} has no letter or digit."), "Fill it in."));
    }
    Ok(tidy)
}

pub(super) fn figure(field: &'static str, value: Decimal) -> Edited<Decimal> {
    let fault = if value < Decimal::ZERO {
        "is below zero".into()
    } else if value >= MAX_FIGURE {
        "is too large".into()
    } else if value.normalize().scale() > MAX_DECIMALS {
        format!("has more than {MAX_DECIMALS} decimals")
    } else {
        return Ok(value.normalize());
    };
    Err(Refusal::invalid(field, format!("The {field} {value} {fault}."), "Correct it."))
}

pub(super) fn positive(field: &'static str, value: Decimal) -> Edited<Decimal> {
    if value.is_zero() {
        return Err(Refusal::invalid(field, format!("The {field} is zero."), "Give one above zero."));
    }
    figure(field, value)
}

/// Written with at least the currency's decimals, however it was typed.
pub(super) fn money(field: &'static str, value: Decimal, decimals: u32) -> Edited<Decimal> {
    let mut value = figure(field, value)?;
    value.rescale(value.scale().max(decimals));
    Ok(value)
}
