//! Approvals. The database allows one live approval for each invoice, and every change is attested in the audit log.

use sqlx::Row;

use super::attested::Attested;
use super::columns::{Columns, to_json};
use super::{Listed, Store, Window, Write};
use crate::domain::{Approval, ApprovalStatus, Collection, name_of};
use crate::error::Result;

impl Store {
    pub async fn approval(&self, approval_id: &str) -> Result<Option<Approval>> {
        let query = sqlx::query("SELECT record FROM approvals WHERE approval_id = $1").bind(approval_id);
        query.fetch_optional(&self.pool).await?.map(|row| row.json("record")).transpose()
    }

    pub async fn approvals(
        &self,
        collections: &[Collection],
        status: Option<ApprovalStatus>,
        window: Window,
    ) -> Result<Listed<Approval>> {
        let sql = "SELECT id, record FROM approvals WHERE collection = $1 AND id < $2 AND ($3 IS NULL OR status = $3)
                   ORDER BY id DESC LIMIT $4";
        let rows = self.newest_in(sql, collections, status.as_ref().map(name_of), window).await?;
        Ok(window.cut(rows.iter().map(|row| Ok((row.try_get("id")?, row.json("record")?))).collect::<Result<_>>()?))
    }
}

impl Write {
    pub async fn put_approval(&mut self, approval: &Approval) -> Result<()> {
        self.attest(Attested::Approval, &approval.approval_id).await?;
        let sql =
            "INSERT INTO approvals (id, approval_id, invoice_id, collection, amount, currency, digest, status, record)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
                   ON CONFLICT (approval_id) DO UPDATE SET status = $8, record = $9";
        sqlx::query(sql)
            .bind(self.take_ids("approvals", 1).await?)
            .bind(&approval.approval_id)
            .bind(&approval.invoice_id)
            .bind(approval.collection.as_str())
            .bind(name_of(&approval.terms.amount))
            .bind(approval.terms.currency.code())
            .bind(&approval.digest)
            .bind(name_of(&approval.status))
            .bind(to_json(approval)?)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }
}
