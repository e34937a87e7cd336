//! The sequence of changes from which every process brings an index up to date.
//!
//! A change only points at a document or at vectors. What an index receives is their present state, so replaying
//! the sequence from any point gives the same index.

use std::collections::HashMap;

use sqlx::Row;
use sqlx::any::AnyRow;

use super::columns::{Columns, scaled};
use super::{Store, Write};
use crate::domain::{Collection, Reading};
use crate::error::{Error, Result};
use crate::search::{Batch, Entry, Facts, Position};

/// A batch ends after this many changes, or once it holds this many chunks and vectors.
const BATCH_CHANGES: i64 = 4_000;
const BATCH_ROWS: i64 = 16_000;

impl Store {
    /// The collection's latest change; `None` if it never held a document.
    pub async fn head(&self, collection: &Collection) -> Result<Option<Position>> {
        let sql = "SELECT seq, stamp FROM changes WHERE collection = $1 ORDER BY seq DESC LIMIT 1";
        let head = sqlx::query_as(sql).bind(collection.as_str()).fetch_optional(&self.pool).await?;
        Ok(head.map(|(seq, stamp)| Position { seq, stamp }))
    }

    /// Every collection that ever held a document.
    pub async fn indexed_collections(&self) -> Result<Vec<Collection>> {
        let rows = sqlx::query("SELECT DISTINCT collection FROM changes").fetch_all(&self.pool).await?;
        rows.iter().map(|row| row.required("collection")).collect()
    }

    /// Whether an index at this position was made from this collection of this store, as it is now.
    pub async fn has_passed(&self, collection: &Collection, position: Position) -> Result<bool> {
        let sql = "SELECT 1 FROM changes WHERE seq = $1 AND stamp = $2 AND collection = $3";
        let query = sqlx::query(sql).bind(position.seq).bind(position.stamp).bind(collection.as_str());
        Ok(position == Position::default() || query.fetch_optional(&self.pool).await?.is_some())
    }

    /// The next changes after `from`. `None` if there are none, or if `from` is no longer a position of this store.
    pub async fn changes_after(&self, collection: &Collection, from: Position) -> Result<Option<Batch>> {
        let sql = "SELECT seq, stamp, doc_id, row_count FROM changes WHERE collection = $1 AND seq > $2
                   ORDER BY seq LIMIT $3";
        let query = sqlx::query_as(sql).bind(collection.as_str()).bind(from.seq).bind(BATCH_CHANGES);
        let changes: Vec<(i64, i64, Option<String>, i64)> = query.fetch_all(&self.pool).await?;
        let (mut batch, mut rows) = (Batch { end: from, ..Batch::default() }, 0);
        for (seq, stamp, doc_id, row_count) in changes {
            batch.end = Position { seq, stamp };
            batch.documents.extend(doc_id);
            rows += row_count;
            if rows >= BATCH_ROWS {
                break;
            }
        }
        batch.entries = self.entries(collection, from.seq, batch.end.seq).await?;
        batch.vectors = self.vectors_between(collection, from.seq, batch.end.seq).await?;
        batch.model = self.embedding_model().await?;
        // A reindex stamps every change anew. If both ends still hold, none came between these reads.
        let sound = self.has_passed(collection, from).await? && self.has_passed(collection, batch.end).await?;
        Ok((sound && batch.end != from).then_some(batch))
    }

    /// The chunks of the documents that the changes in `after + 1 ..= last` name.
    async fn entries(&self, collection: &Collection, after: i64, last: i64) -> Result<Vec<Entry>> {
        let fetch =
            |sql: &'static str| sqlx::query(sql).bind(collection.as_str()).bind(after).bind(last).fetch_all(&self.pool);
        let invoices = "SELECT i.id, r.reading FROM documents d JOIN invoices i ON i.document = d.id
                        JOIN readings r ON r.invoice = i.id AND r.version = i.version
                        WHERE d.collection = $1
                        AND d.doc_id IN (SELECT doc_id FROM changes WHERE collection = $1 AND seq > $2 AND seq <= $3)";
        let invoice = |row: &AnyRow| Ok((row.try_get("id")?, facts(row.json("reading")?)));
        let facts: HashMap<i64, Facts> = fetch(invoices).await?.iter().map(invoice).collect::<Result<_>>()?;
        let chunks = "SELECT c.*, d.doc_id, d.filename FROM documents d JOIN chunks c ON c.document = d.id
                      WHERE d.collection = $1
                      AND d.doc_id IN (SELECT doc_id FROM changes WHERE collection = $1 AND seq > $2 AND seq <= $3)";
        let entry = |row: &AnyRow| {
            Ok(Entry {
                doc_id: row.try_get("doc_id")?,
                filename: row.try_get("filename")?,
                ordinal: row.try_get("id")?,
                kind: row.required("kind")?,
                page: row.number("page")?,
                section: row.try_get("section")?,
                text: row.try_get("text")?,
                passages: row.json("passages")?,
                facts: facts.get(&row.try_get::<i64, _>("invoice")?).cloned().unwrap_or_default(),
            })
        };
        fetch(chunks).await?.iter().map(entry).collect()
    }
}

impl Write {
    /// Tells every index to read a document again, or with no `doc_id` to read vectors. Returns the change's number.
    pub(super) async fn log_change(
        &mut self,
        collection: &Collection,
        doc_id: Option<&str>,
        rows: usize,
    ) -> Result<i64> {
        let seq = self.take_ids("changes", 1).await?;
        sqlx::query("INSERT INTO changes (seq, stamp, collection, doc_id, row_count) VALUES ($1, $2, $3, $4, $5)")
            .bind(seq)
            .bind(new_stamp()?)
            .bind(collection.as_str())
            .bind(doc_id)
            .bind(rows as i64)
            .execute(&mut *self.tx)
            .await?;
        Ok(seq)
    }

    /// Makes every index start again from nothing.
    pub(super) async fn void_positions(&mut self) -> Result<()> {
        sqlx::query("UPDATE changes SET stamp = $1").bind(new_stamp()?).execute(&mut *self.tx).await?;
        Ok(())
    }
}

fn new_stamp() -> Result<i64> {
    getrandom::u64().map(u64::cast_signed).map_err(Error::internal)
}

fn facts(Reading { invoice, verdict, .. }: Reading) -> Facts {
    let identifiers = [invoice.po_number, invoice.seller.tax_id, invoice.payment.iban, invoice.payment.reference];
    Facts {
        document_type: invoice.document_type,
        supplier: invoice.seller.name,
        invoice_number: invoice.invoice_number,
        identifiers: identifiers.into_iter().flatten().collect(),
        issue_date: invoice.issue_date,
        scaled_total: invoice.total.map(scaled),
        verdict: Some(verdict),
    }
}
