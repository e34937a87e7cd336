//! Invoices as payables: their handling, their versions, and the look-ups by which duplicates are found.

use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::columns::{Columns, scaled, to_json};
use super::invoices::summaries_by;
use super::{Listed, Store, Window, Write};
use crate::controls::{credited_key, number_key};
use crate::domain::{Collection, Handling, InvoiceStatus, OpenInvoice, Payable, StoredInvoice, name_of};
use crate::error::Result;
use crate::validate::Validated;

fn payables_where(condition: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!(
        "SELECT i.id, i.invoice_id, d.doc_id, d.collection, d.filename, i.status, i.version, i.handling, r.reading
         FROM invoices i JOIN documents d ON d.id = i.document
         JOIN readings r ON r.invoice = i.id AND r.version = i.version WHERE {condition} ORDER BY i.id"
    ))
}

impl Store {
    pub async fn payable(&self, invoice_id: &str) -> Result<Option<Payable>> {
        let row = sqlx::query(payables_where("i.invoice_id = $1")).bind(invoice_id).fetch_optional(&self.pool).await?;
        row.as_ref().map(payable).transpose()
    }

    /// Every document that may repeat this invoice, or that names it or is named by it as a credit note.
    /// They are this supplier's, or not linked yet, or bear the same number and total.
    pub async fn related(&self, proof: &Validated, supplier_id: &str) -> Result<Vec<Payable>> {
        let condition = "i.id IN (
            SELECT id FROM invoices WHERE number_key IN ($2, $3) AND supplier_id = $1
            UNION SELECT id FROM invoices WHERE number_key IN ($2, $3) AND supplier_id IS NULL
            UNION SELECT id FROM invoices WHERE number_key = $2 AND total_scaled = $5
            UNION SELECT id FROM invoices WHERE credited_key = $2 AND (supplier_id = $1 OR supplier_id IS NULL)
            UNION SELECT id FROM invoices WHERE issue_date = $4 AND total_scaled IN ($5, $6)
                                            AND (supplier_id = $1 OR supplier_id IS NULL))";
        let (number, invoice) = (number_key(proof.number()), proof.invoice());
        let rows = sqlx::query(payables_where(condition))
            .bind(supplier_id)
            .bind(&number)
            .bind(credited_key(invoice).unwrap_or_else(|| number.clone()))
            .bind(name_of(&proof.issue_date()))
            .bind(scaled(proof.total()))
            .bind(scaled(-proof.total()))
            .fetch_all(&self.pool)
            .await?;
        rows.iter().map(payable).collect()
    }

    /// With no status: those that are not yet paid, settled or rejected.
    pub async fn open_invoices(
        &self,
        collections: &[Collection],
        status: Option<InvoiceStatus>,
        window: Window,
    ) -> Result<Listed<OpenInvoice>> {
        let sql = "SELECT i.*, d.doc_id FROM invoices i JOIN documents d ON d.id = i.document
                   WHERE i.collection = $1 AND i.id < $2 AND i.document_type <> 'other'
                     AND (i.status = $3 OR $3 IS NULL AND i.status NOT IN ('paid', 'settled', 'rejected'))
                   ORDER BY i.id DESC LIMIT $4";
        let rows = self.newest_in(sql, collections, status.as_ref().map(name_of), window).await?;
        let open = summaries_by("id", &rows)?.into_iter().zip(&rows).map(|((position, summary), row)| {
            let Handling { supplier_id, last_match, approval_id, .. } = row.json("handling")?;
            let exception_type = last_match.and_then(|last| last.exception_type);
            Ok((position, OpenInvoice { summary, supplier_id, exception_type, approval_id }))
        });
        Ok(window.cut(open.collect::<Result<_>>()?))
    }

    /// Runs `sql`, which takes a collection, a bound, a status and a limit, for each collection, and merges by `id`.
    pub(super) async fn newest_in(
        &self,
        sql: &'static str,
        collections: &[Collection],
        status: Option<String>,
        window: Window,
    ) -> Result<Vec<AnyRow>> {
        let mut rows = Vec::new();
        for collection in collections {
            let query = sqlx::query(sql).bind(collection.as_str()).bind(window.upper_bound()).bind(status.clone());
            rows.extend(query.bind(window.rows_to_fetch()).fetch_all(&self.pool).await?);
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.try_get::<i64, _>("id").ok()));
        Ok(rows)
    }
}

impl Write {
    /// Stores its status and handling.
    pub async fn save_payable(&mut self, payable: &Payable) -> Result<()> {
        self.set_invoice_status(&payable.stored.invoice_id, payable.stored.status).await?;
        self.set_handling(&payable.stored.invoice_id, &payable.handling).await
    }

    pub async fn set_handling(&mut self, invoice_id: &str, handling: &Handling) -> Result<()> {
        sqlx::query("UPDATE invoices SET handling = $1, supplier_id = $2 WHERE invoice_id = $3")
            .bind(to_json(handling)?)
            .bind(handling.supplier_id.as_deref())
            .bind(invoice_id)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }

    /// Makes its reading the current version, for lists and search too. Earlier versions stay.
    pub async fn save_version(&mut self, Payable { position, stored, .. }: &Payable) -> Result<()> {
        self.put_reading(*position, stored.version, &stored.reading).await?;
        self.log_change(&stored.collection, Some(&stored.doc_id), 0).await.map(drop)
    }
}

fn payable(row: &AnyRow) -> Result<Payable> {
    let stored = StoredInvoice {
        invoice_id: row.try_get("invoice_id")?,
        doc_id: row.try_get("doc_id")?,
        collection: row.required("collection")?,
        filename: row.try_get("filename")?,
        status: row.required("status")?,
        version: row.number("version")?,
        reading: row.json("reading")?,
    };
    Ok(Payable { position: row.try_get("id")?, stored, handling: row.json("handling")? })
}
