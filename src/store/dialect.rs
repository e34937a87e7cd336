//! All that differs between SQLite and PostgreSQL. No other file may ask which one it is talking to.

use std::path::Path;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Executor, Transaction};

use super::files;
use crate::error::{Code, Error, Result};
use crate::settings::Settings;

const MAX_CONNECTIONS: u32 = 8;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    pub async fn connect(settings: &Settings) -> Result<(Self, AnyPool)> {
        sqlx::any::install_default_drivers();
        let (dialect, url) = match &settings.database_url {
            Some(url) => (Self::Postgres, url.expose().to_owned()),
            None => (Self::Sqlite, sqlite_url(&settings.data_dir())?),
        };
        let unreachable = |error: sqlx::Error| {
            let next = match dialect {
                Self::Sqlite => "Check data/crossfoot.db in the home, or restore it from a backup.",
                Self::Postgres => "Check that PostgreSQL is running and that CROSSFOOT_DATABASE_URL is right.",
            };
            Error::new(Code::Unavailable, format!("The database cannot be opened: {error}."), next)
        };
        // A pool retries until it times out and then hides the cause, so the first attempt is made without one.
        let mut first = AnyConnection::connect(&url).await.map_err(unreachable)?;
        first.execute(dialect.session_setup()).await.map_err(unreachable)?;
        let pool = AnyPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(CONNECT_TIMEOUT)
            .test_before_acquire(dialect == Self::Postgres)
            .after_connect(move |connection, _| {
                Box::pin(async move { connection.execute(dialect.session_setup()).await.map(drop) })
            })
            .connect(&url)
            .await
            .map_err(unreachable)?;
        first.close().await?;
        Ok((dialect, pool))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sqlite => "sqlite",
            Self::Postgres => "postgresql",
        }
    }

    fn session_setup(self) -> &'static str {
        match self {
            Self::Sqlite => {
                "PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
                 PRAGMA secure_delete = ON"
            }
            Self::Postgres => "SET lock_timeout = '30s'; SET client_min_messages = warning",
        }
    }

    /// Run before migrating, outside any transaction.
    pub async fn prepare_database(self, pool: &AnyPool) -> Result<()> {
        if self == Self::Sqlite {
            pool.execute("PRAGMA journal_mode = WAL").await?;
        }
        Ok(())
    }

    /// A transaction that no other writer, in any process, can overlap.
    pub async fn begin_exclusive(self, pool: &AnyPool) -> Result<Transaction<'static, Any>> {
        match self {
            Self::Sqlite => Ok(pool.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres => {
                // At this level each statement sees what the lock's last holder committed.
                let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
                tx.execute("SELECT 1 FROM pg_advisory_xact_lock(hashtext('crossfoot'))").await?;
                Ok(tx)
            }
        }
    }

    /// Counts the tables named `$1`.
    pub fn count_tables(self) -> &'static str {
        match self {
            Self::Sqlite => "SELECT COUNT(*) FROM sqlite_schema WHERE type = 'table' AND name = $1",
            Self::Postgres => "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = $1",
        }
    }

    /// Makes the database refuse to change or remove the table's rows.
    pub fn append_only(self, table: &'static str) -> String {
        match self {
            Self::Sqlite => ["UPDATE", "DELETE"]
                .map(|change| {
                    format!(
                        "CREATE TRIGGER {table}_refuses_{change} BEFORE {change} ON {table}
                         BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;"
                    )
                })
                .concat(),
            Self::Postgres => format!(
                "CREATE FUNCTION {table}_refuses() RETURNS trigger LANGUAGE plpgsql
                 AS 'BEGIN RAISE EXCEPTION ''{table} is append-only''; END';
                 CREATE TRIGGER {table}_refuses BEFORE UPDATE OR DELETE ON {table}
                 FOR EACH ROW EXECUTE FUNCTION {table}_refuses();
                 CREATE TRIGGER {table}_refuses_truncate BEFORE TRUNCATE ON {table} EXECUTE FUNCTION {table}_refuses()"
            ),
        }
    }
}

/// Whether the fault lies in the database's circumstances and not in our SQL.
pub fn is_outage(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY_IOERR_FULL: [i32; 3] = [5, 10, 13];
    const POSTGRES_CONNECTION_RESOURCES_LOCK_SHUTDOWN: [&str; 4] = ["08", "53", "55P03", "57"];
    match error {
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => true,
        sqlx::Error::Database(error) => error.code().is_some_and(|code| {
            if error.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
                code.parse::<i32>().is_ok_and(|extended| SQLITE_BUSY_IOERR_FULL.contains(&(extended & 0xff)))
            } else {
                POSTGRES_CONNECTION_RESOURCES_LOCK_SHUTDOWN.iter().any(|class| code.starts_with(class))
            }
        }),
        _ => false,
    }
}

/// Creates the file first, because SQLite gives its journal the permissions of the database.
fn sqlite_url(data: &Path) -> Result<String> {
    let path = files::ensure_private_file(data, "crossfoot.db", b"")?;
    let url = url::Url::from_file_path(&path).map_err(|()| Error::internal("the database's path is not absolute"))?;
    Ok(format!("sqlite://{}", url.path()))
}
