//! Everything that reading one file yields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Reading, Rect};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub media_type: MediaType,
    /// An XML file counts as one page.
    pub pages: u32,
    /// At least one: a document that is no invoice gives a reading of type `other`.
    pub readings: Vec<Reading>,
    /// Empty unless chunks were asked for.
    pub chunks: Vec<Chunk>,
    /// About the file rather than one invoice, such as a page without text.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MediaType {
    #[serde(rename = "application/pdf")]
    Pdf,
    #[serde(rename = "application/xml")]
    Xml,
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/tiff")]
    Tiff,
    #[serde(rename = "application/json")]
    Json,
}

/// A passage that search can return.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub kind: ChunkKind,
    pub page: u32,
    /// Where it stands on that page; `None` in an XML file.
    pub rect: Option<Rect>,
    pub section: Option<String>,
    pub text: String,
    /// What is embedded for it, one vector each.
    pub passages: Vec<String>,
    /// The index in `Contents::readings` of the invoice that it belongs to.
    pub reading: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChunkKind {
    Header,
    Table,
    Totals,
    Text,
}
