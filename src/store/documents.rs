//! Documents. One is stored whole, with its bytes, invoices and chunks, or not at all, and belongs to one collection.

use std::collections::BTreeMap;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use super::columns::{Columns, storable, timestamp, to_json};
use super::{Listed, Store, Window, Write, invoices};
use crate::domain::{Chunk, ChunkCounts, Collection, CollectionSummary, Contents, Document, name_of};
use crate::error::{Code, Error, Result};

pub struct NewDocument<'a> {
    pub collection: &'a Collection,
    pub doc_id: &'a str,
    pub filename: &'a str,
    pub bytes: Vec<u8>,
    pub contents: &'a Contents,
}

/// A file as it was stored.
pub struct Original {
    pub filename: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Store {
    pub async fn document(&self, collection: &Collection, doc_id: &str) -> Result<Option<Document>> {
        document(&mut *self.pool.acquire().await?, collection, doc_id).await
    }

    pub async fn documents(&self, collection: &Collection, window: Window) -> Result<Listed<Document>> {
        let mut connection = self.pool.acquire().await?;
        let rows = sqlx::query("SELECT * FROM documents WHERE collection = $1 AND id < $2 ORDER BY id DESC LIMIT $3")
            .bind(collection.as_str())
            .bind(window.upper_bound())
            .bind(window.rows_to_fetch())
            .fetch_all(&mut *connection)
            .await?;
        Ok(window.cut(with_invoices(&mut connection, collection, &rows).await?))
    }

    pub async fn original(&self, collection: &Collection, doc_id: &str) -> Result<Option<Original>> {
        let sql = "SELECT d.filename, d.media_type, o.bytes FROM documents d JOIN originals o ON o.document = d.id
                   WHERE d.collection = $1 AND d.doc_id = $2";
        let row = sqlx::query(sql).bind(collection.as_str()).bind(doc_id).fetch_optional(&self.pool).await?;
        row.map(|row| {
            Ok(Original {
                filename: row.try_get("filename")?,
                media_type: row.required("media_type")?,
                bytes: row.try_get("bytes")?,
            })
        })
        .transpose()
    }

    /// Every collection that holds a document, by name.
    pub async fn collections(&self) -> Result<Vec<CollectionSummary>> {
        let sql = "SELECT collection, COUNT(*) AS documents FROM documents GROUP BY collection";
        let rows = sqlx::query(sql).fetch_all(&self.pool).await?;
        let summary = |row: &AnyRow| {
            Ok(CollectionSummary { name: row.required("collection")?, documents: row.number("documents")? })
        };
        let mut collections = rows.iter().map(summary).collect::<Result<Vec<_>>>()?;
        // The two databases collate differently.
        collections.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(collections)
    }
}

impl Write {
    pub async fn document(&mut self, collection: &Collection, doc_id: &str) -> Result<Option<Document>> {
        document(&mut self.tx, collection, doc_id).await
    }

    pub async fn add_document(&mut self, new: NewDocument<'_>) -> Result<Document> {
        let NewDocument { collection, doc_id, filename, bytes, contents } = new;
        let id = self.log_change(collection, Some(doc_id), contents.chunks.len()).await?;
        let sql =
            "INSERT INTO documents (id, collection, doc_id, filename, media_type, size_bytes, pages, chunk_counts,
                   findings, ingested_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        sqlx::query(sql)
            .bind(id)
            .bind(collection.as_str())
            .bind(doc_id)
            .bind(filename)
            .bind(name_of(&contents.media_type))
            .bind(bytes.len() as i64)
            .bind(i64::from(contents.pages))
            .bind(to_json(&ChunkCounts::of(&contents.chunks))?)
            .bind(to_json(&contents.findings)?)
            .bind(self.now.as_millisecond())
            .execute(&mut *self.tx)
            .await?;
        sqlx::query("INSERT INTO originals (document, bytes) VALUES ($1, $2)")
            .bind(id)
            .bind(bytes)
            .execute(&mut *self.tx)
            .await?;
        let first_invoice = self.add_invoices(id, collection, doc_id, &contents.readings).await?;
        self.add_chunks(id, collection, first_invoice, &contents.chunks).await?;
        self.document(collection, doc_id).await?.ok_or_else(|| Error::internal("a new document cannot be read back"))
    }

    pub async fn holds_credit_note(&mut self, collection: &Collection, doc_id: &str) -> Result<bool> {
        let sql = "SELECT i.invoice_id FROM documents d JOIN invoices i ON i.document = d.id
                   WHERE d.collection = $1 AND d.doc_id = $2 AND (i.document_type = 'credit_note' OR i.total_scaled < 0)";
        let credit = sqlx::query_scalar::<_, String>(sql).bind(collection.as_str()).bind(doc_id);
        Ok(credit.fetch_optional(&mut *self.tx).await?.is_some())
    }

    /// Returns what was deleted. Refuses once one of its invoices has entered approval or is rejected.
    pub async fn delete_document(&mut self, collection: &Collection, doc_id: &str) -> Result<Option<Document>> {
        let Some(document) = self.document(collection, doc_id).await? else { return Ok(None) };
        let sql = "SELECT i.invoice_id FROM documents d JOIN invoices i ON i.document = d.id
                   WHERE d.collection = $1 AND d.doc_id = $2 AND (i.status NOT IN ('received', 'held', 'matched')
                     OR EXISTS (SELECT 1 FROM approvals a WHERE a.invoice_id = i.invoice_id))";
        let decided = sqlx::query_scalar::<_, String>(sql).bind(collection.as_str()).bind(doc_id);
        if let Some(invoice_id) = decided.fetch_optional(&mut *self.tx).await? {
            return Err(Error::new(
                Code::Conflict,
                format!("Invoice {invoice_id} in this document has entered approval, or was rejected."),
                "Leave the document in place: it is the evidence for that decision.",
            ));
        }
        let seq = self.log_change(collection, Some(doc_id), 0).await?;
        self.release_passages(collection, doc_id, seq).await?;
        sqlx::query("DELETE FROM documents WHERE collection = $1 AND doc_id = $2")
            .bind(collection.as_str())
            .bind(doc_id)
            .execute(&mut *self.tx)
            .await?;
        Ok(Some(document))
    }

    async fn add_chunks(
        &mut self,
        document: i64,
        collection: &Collection,
        first_invoice: i64,
        chunks: &[Chunk],
    ) -> Result<()> {
        let first = self.take_ids("chunks", chunks.len()).await?;
        let sql = "INSERT INTO chunks (id, document, invoice, collection, kind, page, rect, section, text, passages)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";
        for (id, chunk) in (first..).zip(chunks) {
            sqlx::query(sql)
                .bind(id)
                .bind(document)
                .bind(first_invoice + chunk.reading as i64)
                .bind(collection.as_str())
                .bind(name_of(&chunk.kind))
                .bind(i64::from(chunk.page))
                .bind(chunk.rect.as_ref().map(to_json).transpose()?)
                .bind(chunk.section.as_deref().map(storable))
                .bind(storable(&chunk.text))
                .bind(to_json(&chunk.passages)?)
                .execute(&mut *self.tx)
                .await?;
        }
        self.hold_passages(collection, chunks).await
    }
}

async fn document(connection: &mut AnyConnection, collection: &Collection, doc_id: &str) -> Result<Option<Document>> {
    let rows = sqlx::query("SELECT * FROM documents WHERE collection = $1 AND doc_id = $2")
        .bind(collection.as_str())
        .bind(doc_id)
        .fetch_all(&mut *connection)
        .await?;
    Ok(with_invoices(connection, collection, &rows).await?.pop().map(|(_, document)| document))
}

/// `rows` are neighbours in one collection, newest first.
async fn with_invoices(
    connection: &mut AnyConnection,
    collection: &Collection,
    rows: &[AnyRow],
) -> Result<Vec<(i64, Document)>> {
    let (Some(newest), Some(oldest)) = (rows.first(), rows.last()) else { return Ok(Vec::new()) };
    let ids = oldest.try_get("id")?..=newest.try_get("id")?;
    let mut invoices: BTreeMap<i64, Vec<_>> = BTreeMap::new();
    for (document, invoice) in invoices::of_documents(connection, collection, ids).await? {
        invoices.entry(document).or_default().push(invoice);
    }
    rows.iter()
        .map(|row| {
            let id = row.try_get("id")?;
            let document = Document {
                doc_id: row.try_get("doc_id")?,
                collection: collection.clone(),
                filename: row.try_get("filename")?,
                media_type: row.required("media_type")?,
                size_bytes: row.number("size_bytes")?,
                pages: row.number("pages")?,
                chunks: row.json("chunk_counts")?,
                invoices: invoices.remove(&id).unwrap_or_default(),
                findings: row.json("findings")?,
                ingested_at: timestamp(row.try_get("ingested_at")?)?,
            };
            Ok((id, document))
        })
        .collect()
}
