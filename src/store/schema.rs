//! Numbered migrations. A released one never changes, and a store from a newer version is left untouched.

use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Executor};

use super::dialect::Dialect;
use crate::error::{Code, Error, Result};

struct Migration {
    sql: &'static str,
    /// Tables whose rows can never change afterwards.
    append_only: &'static [&'static str],
}

/// A migration's number is its place here, from 1.
const MIGRATIONS: &[Migration] = &[
    Migration { sql: include_str!("migrations/0001_documents.sql"), append_only: &["audit_log"] },
    Migration { sql: include_str!("migrations/0002_ledger.sql"), append_only: &["receipts"] },
    Migration { sql: include_str!("migrations/0003_payables.sql"), append_only: &["credits"] },
    Migration { sql: include_str!("migrations/0004_payments.sql"), append_only: &["payment_runs", "payment_answers"] },
];

pub async fn migrate(pool: &AnyPool, dialect: Dialect) -> Result<()> {
    if applied(&mut *pool.acquire().await?, dialect).await? == MIGRATIONS.len() {
        return Ok(());
    }
    dialect.prepare_database(pool).await?;
    let mut tx = dialect.begin_exclusive(pool).await?;
    // Another process may have been quicker.
    let applied = applied(&mut tx, dialect).await?;
    tx.execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)").await?;
    for (version, migration) in (1_i64..).zip(MIGRATIONS).skip(applied) {
        tx.execute(migration.sql).await?;
        for table in migration.append_only {
            tx.execute(AssertSqlSafe(dialect.append_only(table))).await?;
        }
        sqlx::query("INSERT INTO migrations (version) VALUES ($1)").bind(version).execute(&mut *tx).await?;
    }
    Ok(tx.commit().await?)
}

async fn applied(connection: &mut AnyConnection, dialect: Dialect) -> Result<usize> {
    let tables: i64 = sqlx::query_scalar(dialect.count_tables()).bind("migrations").fetch_one(&mut *connection).await?;
    if tables == 0 {
        return Ok(0);
    }
    let version: i64 =
        sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM migrations").fetch_one(connection).await?;
    let known = MIGRATIONS.len();
    usize::try_from(version).ok().filter(|version| *version <= known).ok_or_else(|| {
        Error::new(
            Code::Conflict,
            format!("This store has format {version}, from a newer Crossfoot; this one knows formats up to {known}."),
            "Upgrade Crossfoot. Nothing was changed.",
        )
    })
}
