//! How values are kept in columns, which are only TEXT, BIGINT and BYTEA.

use std::collections::BTreeSet;

use jiff::Timestamp;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::domain::named;
use crate::error::{Error, Result};
use crate::search::names;

/// An amount in ten-thousandths, for comparing in SQL. No currency has finer units.
pub fn scaled(amount: Decimal) -> i64 {
    let beyond = if amount.is_sign_negative() { i64::MIN } else { i64::MAX };
    amount.checked_mul(Decimal::from(10_000)).and_then(|scaled| scaled.round().to_i64()).unwrap_or(beyond)
}

/// The words that a name answers to, as `<alder><ltd>`. They are sorted, so one pattern finds any set of them.
pub fn folded(name: &str) -> String {
    bracketed(names::answered_by(name), "")
}

/// A LIKE pattern for a `folded` name. Only letters and digits get into it, so the text stays text.
pub fn answering_to(filter: &str) -> String {
    // Longer than any name, and shorter than the longest pattern that SQLite takes.
    const MAX_CHARS: usize = 500;
    format!("%{}%", bracketed(names::typed(&filter.chars().take(MAX_CHARS).collect::<String>()), "%"))
}

fn bracketed(words: BTreeSet<String>, between: &str) -> String {
    format!("<{}>", Vec::from_iter(words).join(&format!(">{between}<")))
}

/// PostgreSQL's TEXT cannot hold U+0000, which a document can.
pub fn storable(text: &str) -> String {
    text.replace('\0', "\u{FFFD}")
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub fn timestamp(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(Error::internal)
}

pub trait Columns {
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T>;
    /// A value that is a string in JSON, such as an enum, a date or an amount, kept without the quotes.
    fn optional<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>>;
    fn number<T: TryFrom<i64>>(&self, column: &str) -> Result<T>;

    fn required<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        self.optional(column)?.ok_or_else(|| unreadable(column, "it is NULL"))
    }
}

impl Columns for AnyRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        serde_json::from_str(self.try_get(column)?).map_err(|error| unreadable(column, error))
    }

    fn optional<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        let text: Option<&str> = self.try_get(column)?;
        text.map(named).transpose().map_err(|error| unreadable(column, error))
    }

    fn number<T: TryFrom<i64>>(&self, column: &str) -> Result<T> {
        T::try_from(self.try_get(column)?).map_err(|_| unreadable(column, "it is out of range"))
    }
}

fn unreadable(column: &str, cause: impl std::fmt::Display) -> Error {
    Error::internal(format_args!("the column {column} cannot be read: {cause}"))
}
