//! Rows that the audit log vouches for. The event of each change holds the row's digest before and after it, so a
//! row that was changed around Crossfoot shows, even if Crossfoot has changed it again since.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Column, Row};

use super::Write;
use super::columns::to_json;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attested {
    Approval,
    BankAccount,
    Payment,
    PaymentRun,
}

/// A digest is `None` where there is no row.
#[derive(Serialize, Deserialize)]
pub(super) struct RowChange {
    pub kind: Attested,
    pub id: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

pub(super) type Digests = BTreeMap<(Attested, String), Option<String>>;

impl Attested {
    fn table_and_key(self) -> (&'static str, &'static str) {
        match self {
            Self::Approval => ("approvals", "approval_id"),
            Self::BankAccount => ("bank_accounts", "code"),
            Self::Payment => ("payments", "payment_id"),
            Self::PaymentRun => ("payment_runs", "run_id"),
        }
    }
}

impl Write {
    /// To be called before the row is inserted or changed. The commit's event then vouches for it.
    pub(super) async fn attest(&mut self, kind: Attested, id: &str) -> Result<()> {
        let before = self.digest_of(kind, id).await?;
        self.attested.entry((kind, id.to_owned())).or_insert(before);
        Ok(())
    }

    pub(super) async fn take_row_changes(&mut self) -> Result<Vec<RowChange>> {
        let mut changes = Vec::new();
        for ((kind, id), before) in std::mem::take(&mut self.attested) {
            changes.push(RowChange { after: self.digest_of(kind, &id).await?, kind, id, before });
        }
        Ok(changes)
    }

    pub(super) async fn stored_digests(&mut self) -> Result<Digests> {
        let mut digests = Digests::new();
        for kind in [Attested::Approval, Attested::BankAccount, Attested::Payment, Attested::PaymentRun] {
            let (table, key) = kind.table_and_key();
            let mut rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut *self.tx);
            while let Some(row) = rows.try_next().await? {
                digests.insert((kind, row.try_get(key)?), Some(digest(&row)?));
            }
        }
        Ok(digests)
    }

    async fn digest_of(&mut self, kind: Attested, id: &str) -> Result<Option<String>> {
        let (table, key) = kind.table_and_key();
        let sql = AssertSqlSafe(format!("SELECT * FROM {table} WHERE {key} = $1"));
        sqlx::query(sql).bind(id).fetch_optional(&mut *self.tx).await?.as_ref().map(digest).transpose()
    }
}

/// NULLs are left out, so that a later migration can add a column.
fn digest(row: &AnyRow) -> Result<String> {
    let mut values = BTreeMap::new();
    for column in row.columns() {
        let at = column.ordinal();
        let value: Value = (row.try_get::<Option<i64>, _>(at).map(|number| json!(number)))
            .or_else(|_| row.try_get::<Option<String>, _>(at).map(|text| json!(text)))
            .or_else(|_| row.try_get::<Vec<u8>, _>(at).map(|bytes| json!([hex::encode(Sha256::digest(bytes))])))?;
        if !value.is_null() {
            values.insert(column.name(), value);
        }
    }
    Ok(hex::encode(Sha256::digest(to_json(&values)?)))
}
