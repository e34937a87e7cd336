//! What the store hands to an index: the state that a run of changes left behind.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{ChunkKind, DocumentType, Verdict};
use crate::embed::ModelId;

/// A place in the store's sequence of changes. The stamp is random, so no other database, and no restored copy that
/// has since gone its own way, has the same position.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub seq: i64,
    pub stamp: i64,
}

/// Names a text by 63 bits of its hash, so that the same text has one vector however many chunks hold it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub i64);

impl Key {
    pub fn of(text: &str) -> Self {
        let hash = Sha256::digest(text);
        Self(i64::from_le_bytes(std::array::from_fn(|index| hash[index])) & i64::MAX)
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    pub end: Position,
    /// The documents that changed. One without entries is gone.
    pub documents: Vec<String>,
    pub entries: Vec<Entry>,
    /// `None` for a text that no chunk holds any more.
    pub vectors: Vec<(Key, Option<Vec<f32>>)>,
    pub model: Option<ModelId>,
}

/// A chunk with the context in which it is found.
#[derive(Debug)]
pub struct Entry {
    pub doc_id: String,
    pub filename: String,
    /// Rises through the document's chunks.
    pub ordinal: i64,
    pub kind: ChunkKind,
    pub page: u32,
    pub section: Option<String>,
    pub text: String,
    pub passages: Vec<String>,
    pub facts: Facts,
}

/// What search knows of the invoice that a chunk belongs to.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub document_type: DocumentType,
    pub supplier: Option<String>,
    pub invoice_number: Option<String>,
    /// Other things that people quote, with or without their spaces.
    pub identifiers: Vec<String>,
    pub issue_date: Option<Date>,
    /// The total as the store keeps it for comparing.
    pub scaled_total: Option<i64>,
    pub verdict: Option<Verdict>,
}
