//! Works off the store's pending vectors in the background.
//!
//! The queue is in the store, so it survives a restart and any process may serve it. They take turns by batch, so
//! no text is embedded twice.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::domain::Collection;
use crate::embed::{self, Embedder};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::store::{Pending, Store};

/// How often to look for work that another process left undone.
const IDLE_POLL: Duration = Duration::from_secs(5);
/// How often someone who waits looks for another process's progress.
const WAITING_POLL: Duration = Duration::from_millis(50);

pub(super) struct Embedding {
    pub embedder: Embedder,
    store: Store,
    turn: PathBuf,
    work_arrived: Notify,
    /// Sent after every batch: why it failed, if it did.
    outcome: watch::Sender<Option<Error>>,
}

impl Embedding {
    pub fn new(store: Store, settings: &Settings) -> Self {
        Self {
            embedder: Embedder::new(settings.search.embedder.clone()),
            store,
            turn: settings.index_dir().join("embedding.turn.lock"),
            work_arrived: Notify::new(),
            outcome: watch::Sender::new(None),
        }
    }

    pub fn nudge(&self) {
        self.work_arrived.notify_one();
    }

    pub async fn work(self: Arc<Self>) {
        let mut last = None;
        loop {
            let outcome = self.embed_batch(last.as_ref()).await;
            self.outcome.send_replace(outcome.as_ref().err().cloned());
            match outcome {
                Ok(served @ Some(_)) => last = served,
                Ok(None) => drop(timeout(IDLE_POLL, self.work_arrived.notified()).await),
                Err(_) => sleep(embed::RETRY_AFTER).await,
            }
        }
    }

    /// Returns once no vector of the collection, or of any, is pending, or with the reason why some will stay so.
    /// `work` must be running.
    pub async fn drained(&self, collection: Option<&Collection>, progress: impl Fn(u64, u64)) -> Result<()> {
        let (mut outcome, mut total) = (self.outcome.subscribe(), 0);
        loop {
            let failure = outcome.borrow_and_update().clone();
            let pending = self.store.count_pending(collection).await?;
            total = pending.max(total);
            progress(total - pending, total);
            if pending == 0 {
                return Ok(());
            }
            failure.map_or(Ok(()), Err)?;
            self.nudge();
            timeout(WAITING_POLL, outcome.changed()).await.ok();
        }
    }

    /// The collection that was served, if there was anything to do.
    async fn embed_batch(&self, last: Option<&Collection>) -> Result<Option<Collection>> {
        if self.store.next_pending(last, 1).await?.is_none() {
            return Ok(None);
        }
        self.embedder.ready().await?;
        if let Some(stored) = self.store.embedding_model().await? {
            self.embedder.check(&stored)?;
        }
        let _turn = crate::lock::exclusive(&self.turn).await.map_err(Error::internal)?;
        let Some(Pending { collection, keys, texts }) =
            self.store.next_pending(last, self.embedder.batch_size()).await?
        else {
            return Ok(None);
        };
        let embedded = self.embedder.embed(texts).await?;
        let mut write = self.store.write().await?;
        write.store_vectors(&collection, &keys, &embedded).await?;
        write.commit_derived().await?;
        Ok(Some(collection))
    }
}
