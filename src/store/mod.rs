//! The truth, in SQLite or PostgreSQL. Each query is written once, for both.
//!
//! Every change is made in a [`Write`], and only one `Write` exists at a time across all processes. So what a
//! transaction has read stays true until it commits, ids rise in commit order, and the audit chain never forks.

mod approvals;
mod attested;
mod audit;
mod changes;
mod checkpoints;
mod columns;
mod dialect;
mod documents;
mod files;
mod invoices;
mod keys;
mod ledger;
mod payables;
mod payments;
mod reservations;
mod runs;
mod schema;
mod vectors;
mod verify;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::{Any, AnyPool, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard};

pub use audit::Event;
pub use columns::{folded, scaled};
pub use documents::{NewDocument, Original};
pub use files::random_hex;
pub use invoices::InvoiceFilter;
pub use ledger::Record;
pub use payments::PaymentFilter;
pub use vectors::Pending;
pub use verify::Export;

use crate::error::{Code, Error, Result};
use crate::settings::Settings;
use attested::Digests;
use audit::AuditKey;
use dialect::Dialect;

const LOGGED_CHECKPOINT_INTERVAL: i64 = 100;

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    dialect: Dialect,
    /// Writers of this process queue here, in order, instead of each holding a connection to wait on.
    turn: Arc<Mutex<()>>,
    audit_key: Arc<AuditKey>,
    checkpoint_file: Arc<Path>,
}

/// A write transaction. Dropping it rolls everything back.
pub struct Write {
    tx: Transaction<'static, Any>,
    now: Timestamp,
    audit_key: Arc<AuditKey>,
    checkpoint_file: Arc<Path>,
    /// The rows that the commit's event will vouch for, as they were before.
    attested: Digests,
    _turn: OwnedMutexGuard<()>,
}

/// Which part of a list to fetch, newest first.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    /// Only rows older than the one at this position.
    pub before: Option<i64>,
    pub limit: u32,
}

#[derive(Debug)]
pub struct Listed<T> {
    pub items: Vec<T>,
    /// `Window::before` for the next part, if there is one.
    pub next: Option<i64>,
}

impl Store {
    /// Creates or upgrades the store. Any number of processes may do so at once.
    pub async fn open(settings: &Settings) -> Result<Self> {
        let data = settings.data_dir();
        files::create_private_dir(&data)?;
        let lock = data.join("open.lock");
        let _opening = crate::lock::exclusive(&lock).await.map_err(|error| files::unusable(&lock, error))?;
        let (dialect, pool) = Dialect::connect(settings).await?;
        schema::migrate(&pool, dialect).await?;
        files::create_private_dir(&settings.index_dir())?;
        checkpoints::open(&settings.audit_checkpoints)?;
        let (audit_key, checkpoint_file) =
            (Arc::new(AuditKey::load(settings)?), settings.audit_checkpoints.as_path().into());
        Ok(Self { pool, dialect, turn: Arc::default(), audit_key, checkpoint_file })
    }

    pub async fn write(&self) -> Result<Write> {
        let turn = self.turn.clone().lock_owned().await;
        let tx = self.dialect.begin_exclusive(&self.pool).await?;
        // Cut to what a column holds, so that a time reads back as it was written.
        let now = columns::timestamp(Timestamp::now().as_millisecond())?;
        let (audit_key, checkpoint_file) = (self.audit_key.clone(), self.checkpoint_file.clone());
        Ok(Write { tx, now, audit_key, checkpoint_file, attested: Digests::new(), _turn: turn })
    }

    /// `sqlite` or `postgresql`.
    pub fn backend(&self) -> &'static str {
        self.dialect.name()
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1 FROM meta").execute(&self.pool).await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

impl Write {
    /// When the transaction began.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Commits the change together with its record in the audit log.
    pub async fn commit(mut self, event: Event) -> Result<()> {
        let concerns_money = !self.attested.is_empty();
        let checkpoint = self.append(event).await?;
        self.tx.commit().await?;
        let saved = checkpoint.append_to(&self.checkpoint_file);
        match saved {
            // The change stands, so the log has to hold what the file could not.
            Err(error) => tracing::error!("{} {checkpoint}", error.message),
            Ok(()) if concerns_money || checkpoint.seq % LOGGED_CHECKPOINT_INTERVAL == 0 => {
                tracing::info!("{checkpoint}")
            }
            Ok(()) => {}
        }
        Ok(())
    }

    /// Commits data that can be computed again, and so needs no record.
    pub async fn commit_derived(self) -> Result<()> {
        Ok(self.tx.commit().await?)
    }

    /// The first of `count` fresh, consecutive ids.
    async fn take_ids(&mut self, counter: &str, count: usize) -> Result<i64> {
        let count = count as i64;
        let sql = "INSERT INTO counters (name, value) VALUES ($1, $2)
                   ON CONFLICT (name) DO UPDATE SET value = counters.value + $2 RETURNING value";
        let last: i64 = sqlx::query_scalar(sql).bind(counter).bind(count).fetch_one(&mut *self.tx).await?;
        Ok(last - count + 1)
    }
}

impl Window {
    fn upper_bound(self) -> i64 {
        self.before.unwrap_or(i64::MAX)
    }

    /// One more than was asked for, to learn whether the list goes on.
    fn rows_to_fetch(self) -> i64 {
        i64::from(self.limit) + 1
    }

    fn cut<T>(self, mut rows: Vec<(i64, T)>) -> Listed<T> {
        let more = rows.len() > self.limit as usize;
        rows.truncate(self.limit as usize);
        let next = rows.last().filter(|_| more).map(|(position, _)| *position);
        Listed { items: rows.into_iter().map(|(_, item)| item).collect(), next }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        if !dialect::is_outage(&error) {
            return Self::internal(format_args!("database: {error}"));
        }
        tracing::error!("database: {error}");
        Self::new(
            Code::Unavailable,
            "The database is busy, full or out of reach.",
            "Try again shortly; the log on stderr has the cause.",
        )
    }
}
