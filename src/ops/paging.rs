//! Paging by position, so that a list neither skips nor repeats an item while others are added or deleted.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::service::Window;

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 500;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
#[schemars(extend("minimum" = 1, "maximum" = MAX_LIMIT, "default" = DEFAULT_LIMIT))]
pub struct Limit(u32);

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct Cursor(pub i64);

pub fn window(limit: Option<Limit>, cursor: Option<Cursor>) -> Window {
    Window { before: cursor.map(|cursor| cursor.0), limit: limit.map_or(DEFAULT_LIMIT, |limit| limit.0) }
}

impl TryFrom<u32> for Limit {
    type Error = String;

    fn try_from(limit: u32) -> Result<Self, String> {
        (1..=MAX_LIMIT).contains(&limit).then_some(Self(limit)).ok_or(format!("it must be from 1 to {MAX_LIMIT}"))
    }
}

impl TryFrom<String> for Cursor {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let position = text.strip_prefix('c').and_then(|position| position.parse().ok());
        position.map(Self).ok_or("it must be a next_cursor from an earlier answer")
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        format!("c{}", cursor.0)
    }
}
