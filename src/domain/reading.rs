//! An invoice with the evidence for each value: a `Draft` from an extractor, a `Reading` once it is judged.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Invoice, Rect};

/// What an extractor found, before the validator has seen it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draft {
    pub extractor: Extractor,
    pub pages: Option<PageRange>,
    pub invoice: Invoice,
    /// Doubts about how the document was read. Arithmetic is the validator's business.
    pub findings: Vec<Finding>,
    pub evidence: BTreeMap<String, Evidence>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    pub verdict: Verdict,
    pub extractor: Extractor,
    /// The pages that this invoice stands on; null for an XML file.
    pub pages: Option<PageRange>,
    pub invoice: Invoice,
    pub findings: Vec<Finding>,
    /// The checks that ran and held.
    pub checks: Vec<Check>,
    /// Where each value came from, by field: `total`, `seller.name`, `lines[0].amount`.
    pub evidence: BTreeMap<String, Evidence>,
    /// Present once a person has confirmed this version's doubts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
}

/// A person's word that a reading is right in spite of these findings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Confirmation {
    pub confirmed_by: String,
    pub at: Timestamp,
    pub reason: String,
    pub findings: Vec<Finding>,
}

/// `valid`: other printed figures prove the total. `invalid`: printed figures contradict each other.
/// `needs_review`: anything else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Valid,
    NeedsReview,
    Invalid,
}

/// `layout` reads a PDF's own text, `ocr` recognised text, and `xml` an e-invoice. A person typed a `manual` one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Extractor {
    #[default]
    Layout,
    Ocr,
    Xml,
    Manual,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageRange {
    pub first: u32,
    pub last: u32,
}

/// A check that held, and by which named method.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub check: String,
    pub method: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Evidence {
    Page {
        page: u32,
        #[serde(rename = "box")]
        rect: Rect,
        text: String,
    },
    Xml {
        path: String,
        text: String,
    },
    /// Worked out from other values, so it proves nothing.
    Derived {
        derived: String,
    },
    Edit {
        edited_by: String,
        at: Timestamp,
        /// The value that the person gave; empty if they removed it.
        text: String,
        /// What was read from the document before anyone edited it.
        // Not recursive in the schema, since MCP clients take no references.
        #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
        printed: Option<Box<Evidence>>,
    },
}

impl Evidence {
    /// The value as printed, or what it was derived from.
    pub fn text(&self) -> &str {
        match self {
            Self::Page { text, .. }
            | Self::Xml { text, .. }
            | Self::Edit { text, .. }
            | Self::Derived { derived: text } => text,
        }
    }

    pub fn derived(from: impl Into<String>) -> Self {
        Self::Derived { derived: from.into() }
    }
}
