//! Documents and invoices once they are stored.

use jiff::Timestamp;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Chunk, ChunkKind, Collection, Currency, DocumentType, Finding, MediaType, Reading, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    /// The SHA-256 of the file, in hexadecimal.
    pub doc_id: String,
    pub collection: Collection,
    pub filename: String,
    pub media_type: MediaType,
    pub size_bytes: u64,
    pub pages: u32,
    pub chunks: ChunkCounts,
    /// One for each invoice in the file. A file that is no invoice has one of type `other`.
    pub invoices: Vec<InvoiceSummary>,
    /// About the file rather than one invoice, such as a page without text.
    pub findings: Vec<Finding>,
    pub ingested_at: Timestamp,
}

/// How many searchable passages of each kind a document has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChunkCounts {
    pub header: u32,
    pub table: u32,
    pub totals: u32,
    pub text: u32,
}

impl ChunkCounts {
    pub fn of(chunks: &[Chunk]) -> Self {
        let mut counts = Self::default();
        for chunk in chunks {
            *match chunk.kind {
                ChunkKind::Header => &mut counts.header,
                ChunkKind::Table => &mut counts.table,
                ChunkKind::Totals => &mut counts.totals,
                ChunkKind::Text => &mut counts.text,
            } += 1;
        }
        counts
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InvoiceSummary {
    pub invoice_id: String,
    pub doc_id: String,
    pub status: InvoiceStatus,
    pub verdict: Verdict,
    pub document_type: DocumentType,
    pub invoice_number: Option<String>,
    /// The seller's name as printed.
    pub supplier: Option<String>,
    pub issue_date: Option<Date>,
    pub due_date: Option<Date>,
    pub currency: Option<Currency>,
    pub total: Option<Decimal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredInvoice {
    pub invoice_id: String,
    pub doc_id: String,
    pub collection: Collection,
    pub filename: String,
    pub status: InvoiceStatus,
    /// The version of the reading, from 1.
    pub version: u32,
    pub reading: Reading,
}

/// How far an invoice has come. `settled` is an approved credit note, or an invoice that leaves nothing to pay.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InvoiceStatus {
    Received,
    Held,
    Matched,
    InApproval,
    Approved,
    Scheduled,
    Paid,
    Settled,
    Rejected,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CollectionSummary {
    pub name: Collection,
    pub documents: u64,
}
