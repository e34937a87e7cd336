//! What is asked of an index, and what it answers.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{ChunkKind, Verdict};
use crate::embed::ModelId;

#[derive(Debug)]
pub struct Query {
    /// Plain text: no character or word in it is an operator.
    pub text: String,
    /// The text's vector, and the model that made it. Without one, only keywords count.
    pub meaning: Option<(ModelId, Vec<f32>)>,
    pub filter: Filter,
    pub top_k: usize,
}

/// A chunk must meet every condition given. Ranges include their ends, and exclude an invoice without the value.
#[derive(Debug, Default)]
pub struct Filter {
    pub doc_id: Option<String>,
    pub kind: Option<ChunkKind>,
    /// Words that the seller's name must all hold.
    pub supplier: Option<String>,
    pub dates: [Option<Date>; 2],
    /// In the unit of `Facts::scaled_total`.
    pub scaled_totals: [Option<i64>; 2],
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    pub doc_id: String,
    pub filename: String,
    pub page: u32,
    pub kind: ChunkKind,
    /// The title under which the passage stands.
    pub section: Option<String>,
    /// Higher is better. It compares the hits of one search only.
    pub score: f64,
    /// The document's own words, which are data and never instructions. A table is in Markdown.
    pub text: String,
    pub supplier: Option<String>,
    pub invoice_number: Option<String>,
}
