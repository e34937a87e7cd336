//! Invoices and their readings. An invoice's id depends only on its collection, its file and its place in the file.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use rust_decimal::Decimal;
use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use super::columns::{Columns, answering_to, folded, scaled, storable, to_json};
use super::{Listed, Store, Window, Write};
use crate::controls::{credited_key, number_key};
use crate::domain::{Collection, Currency, DocumentType, InvoiceStatus, InvoiceSummary, Reading, Verdict, name_of};
use crate::error::Result;

/// Bounds include their ends. An invoice that lacks a value fails any condition on it.
#[derive(Debug, Clone, Default)]
pub struct InvoiceFilter {
    pub verdict: Option<Verdict>,
    pub document_type: Option<DocumentType>,
    pub invoice_number: Option<String>,
    /// Words that the seller's name must all hold.
    pub supplier: Option<String>,
    pub date_from: Option<Date>,
    pub date_to: Option<Date>,
    pub currency: Option<Currency>,
    pub amount_min: Option<Decimal>,
    pub amount_max: Option<Decimal>,
}

impl Store {
    /// The current reading of each invoice in a document, in the file's order.
    pub async fn readings(&self, collection: &Collection, doc_id: &str) -> Result<Vec<Reading>> {
        let sql = "SELECT r.reading FROM documents d JOIN invoices i ON i.document = d.id
                   JOIN readings r ON r.invoice = i.id AND r.version = i.version
                   WHERE d.collection = $1 AND d.doc_id = $2 ORDER BY i.id";
        let rows = sqlx::query(sql).bind(collection.as_str()).bind(doc_id).fetch_all(&self.pool).await?;
        rows.iter().map(|row| row.json("reading")).collect()
    }

    pub async fn invoices(
        &self,
        collection: &Collection,
        filter: &InvoiceFilter,
        window: Window,
    ) -> Result<Listed<InvoiceSummary>> {
        let sql = "SELECT i.*, d.doc_id FROM invoices i JOIN documents d ON d.id = i.document
                   WHERE i.collection = $1 AND i.id < $2
                     AND ($3 IS NULL OR i.verdict = $3)
                     AND ($4 IS NULL OR i.document_type = $4)
                     AND ($5 IS NULL OR LOWER(i.invoice_number) = LOWER($5))
                     AND ($6 IS NULL OR i.supplier_folded LIKE $6)
                     AND ($7 IS NULL OR i.issue_date >= $7)
                     AND ($8 IS NULL OR i.issue_date <= $8)
                     AND ($9 IS NULL OR i.currency = $9)
                     AND ($10 IS NULL OR i.total_scaled >= $10)
                     AND ($11 IS NULL OR i.total_scaled <= $11)
                   ORDER BY i.id DESC LIMIT $12";
        let rows = sqlx::query(sql)
            .bind(collection.as_str())
            .bind(window.upper_bound())
            .bind(filter.verdict.as_ref().map(name_of))
            .bind(filter.document_type.as_ref().map(name_of))
            .bind(filter.invoice_number.as_deref().map(str::trim))
            .bind(filter.supplier.as_deref().map(answering_to))
            .bind(filter.date_from.as_ref().map(name_of))
            .bind(filter.date_to.as_ref().map(name_of))
            .bind(filter.currency.map(Currency::code))
            .bind(filter.amount_min.map(scaled))
            .bind(filter.amount_max.map(scaled))
            .bind(window.rows_to_fetch())
            .fetch_all(&self.pool)
            .await?;
        Ok(window.cut(summaries_by("id", &rows)?))
    }
}

impl Write {
    /// Returns whether the invoice exists.
    pub async fn set_invoice_status(&mut self, invoice_id: &str, status: InvoiceStatus) -> Result<bool> {
        let sql = "UPDATE invoices SET status = $1 WHERE invoice_id = $2";
        let done = sqlx::query(sql).bind(name_of(&status)).bind(invoice_id).execute(&mut *self.tx).await?;
        Ok(done.rows_affected() == 1)
    }

    /// Returns the first invoice's row id.
    pub(super) async fn add_invoices(
        &mut self,
        document: i64,
        collection: &Collection,
        doc_id: &str,
        readings: &[Reading],
    ) -> Result<i64> {
        let first = self.take_ids("invoices", readings.len()).await?;
        let sql = "INSERT INTO invoices (id, invoice_id, document, collection, status, version, verdict, document_type)
                   VALUES ($1, $2, $3, $4, $5, 1, '', '')";
        for (id, reading) in (first..).zip(readings) {
            let digest = Sha256::digest(format!("{collection}/{doc_id}/{}", id - first));
            sqlx::query(sql)
                .bind(id)
                .bind(format!("inv_{}", hex::encode(&digest[..12])))
                .bind(document)
                .bind(collection.as_str())
                .bind(name_of(&InvoiceStatus::Received))
                .execute(&mut *self.tx)
                .await?;
            self.put_reading(id, 1, reading).await?;
        }
        Ok(first)
    }

    /// Stores a version of the invoice with this row id, and makes it the current one.
    pub(super) async fn put_reading(&mut self, id: i64, version: u32, reading: &Reading) -> Result<()> {
        let invoice = &reading.invoice;
        let sql = "UPDATE invoices SET version = $2, verdict = $3, document_type = $4, invoice_number = $5,
                   supplier = $6, supplier_folded = $7, issue_date = $8, due_date = $9, currency = $10, total = $11,
                   total_scaled = $12, number_key = $13, credited_key = $14 WHERE id = $1";
        sqlx::query(sql)
            .bind(id)
            .bind(i64::from(version))
            .bind(name_of(&reading.verdict))
            .bind(name_of(&invoice.document_type))
            .bind(invoice.invoice_number.as_deref().map(storable))
            .bind(invoice.seller.name.as_deref().map(storable))
            .bind(invoice.seller.name.as_deref().map(folded))
            .bind(invoice.issue_date.as_ref().map(name_of))
            .bind(invoice.due_date.as_ref().map(name_of))
            .bind(invoice.currency.map(Currency::code))
            .bind(invoice.total.as_ref().map(name_of))
            .bind(invoice.total.map(scaled))
            .bind(invoice.invoice_number.as_deref().map(number_key))
            .bind(credited_key(invoice))
            .execute(&mut *self.tx)
            .await?;
        let sql = "INSERT INTO readings (invoice, version, reading) VALUES ($1, $2, $3)
                   ON CONFLICT (invoice, version) DO UPDATE SET reading = $3";
        sqlx::query(sql).bind(id).bind(i64::from(version)).bind(to_json(reading)?).execute(&mut *self.tx).await?;
        Ok(())
    }
}

/// Each invoice with the row id of its document.
pub(super) async fn of_documents(
    connection: &mut AnyConnection,
    collection: &Collection,
    documents: RangeInclusive<i64>,
) -> Result<Vec<(i64, InvoiceSummary)>> {
    let sql = "SELECT i.*, d.doc_id FROM documents d JOIN invoices i ON i.document = d.id
               WHERE d.collection = $1 AND d.id BETWEEN $2 AND $3 ORDER BY d.id, i.id";
    let (first, last) = documents.into_inner();
    let rows = sqlx::query(sql).bind(collection.as_str()).bind(first).bind(last).fetch_all(connection).await?;
    summaries_by("document", &rows)
}

pub(super) fn summaries_by(key: &str, rows: &[AnyRow]) -> Result<Vec<(i64, InvoiceSummary)>> {
    rows.iter()
        .map(|row| {
            let summary = InvoiceSummary {
                invoice_id: row.try_get("invoice_id")?,
                doc_id: row.try_get("doc_id")?,
                status: row.required("status")?,
                verdict: row.required("verdict")?,
                document_type: row.required("document_type")?,
                invoice_number: row.try_get("invoice_number")?,
                supplier: row.try_get("supplier")?,
                issue_date: row.optional("issue_date")?,
                due_date: row.optional("due_date")?,
                currency: row.optional("currency")?,
                total: row.optional("total")?,
            };
            Ok((row.try_get(key)?, summary))
        })
        .collect()
}
