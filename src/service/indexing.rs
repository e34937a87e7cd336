//! Keeps the indexes level with the store.
//!
//! An ingest does no index work. Whoever searches catches up first, in one commit for all that has changed, so a
//! document is findable in every process from the moment it is stored.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;

use crate::domain::Collection;
use crate::error::{Error, Result};
use crate::search::{Hit, Index, Position, Query, Writer};
use crate::settings::Settings;
use crate::store::Store;

/// How often a long-lived process catches up unasked, so that the next search finds little to do.
const UPKEEP: Duration = Duration::from_secs(5);

pub(super) struct Indexes {
    store: Store,
    root: PathBuf,
    hnsw_from: u64,
    open: Mutex<HashMap<Collection, Arc<Index>>>,
    upkeep_due: Notify,
}

impl Indexes {
    pub fn new(store: Store, settings: &Settings) -> Self {
        let (root, hnsw_from) = (settings.index_dir(), settings.search.hnsw_from);
        Self { store, root, hnsw_from, open: Mutex::default(), upkeep_due: Notify::new() }
    }

    /// Searches at least all that was committed before the call.
    pub async fn search(&self, collection: &Collection, query: Query) -> Result<Vec<Hit>> {
        let query = Arc::new(query);
        while let Some((index, head)) = self.catch_up(collection).await? {
            let query = query.clone();
            let search = move || index.search(&query, head).map(|hits| (hits, index.wants_graph()));
            let (hits, wants_graph) = tokio::task::spawn_blocking(search).await.map_err(Error::internal)??;
            if wants_graph {
                self.upkeep_due.notify_one();
            }
            if let Some(hits) = hits {
                return Ok(hits);
            }
        }
        Ok(Vec::new())
    }

    /// The index, and the latest change, which it now holds; `None` for a collection that never was.
    pub async fn catch_up(&self, collection: &Collection) -> Result<Option<(Arc<Index>, Position)>> {
        'anew: while let Some(head) = self.store.head(collection).await? {
            let index = self.watch(collection);
            if index.is_at(head) {
                return Ok(Some((index, head)));
            }
            let writer = Arc::new(index.lock().await?);
            let mut position = match with(&writer, |writer| Ok(writer.load())).await? {
                Some(position) if self.store.has_passed(collection, position).await? => position,
                _ => with(&writer, Writer::reset).await?,
            };
            while position.seq < head.seq {
                let Some(batch) = self.store.changes_after(collection, position).await? else { continue 'anew };
                position = with(&writer, move |writer| writer.apply(&batch).map(|()| batch.end)).await?;
            }
            return Ok(Some((index, head)));
        }
        Ok(None)
    }

    /// Includes the collection in the upkeep.
    pub fn watch(&self, collection: &Collection) -> Arc<Index> {
        let new = || Arc::new(Index::new(&self.root, collection.as_str(), self.hnsw_from));
        self.open().entry(collection.clone()).or_insert_with(new).clone()
    }

    /// Runs for the life of a server. A short-lived process scans exactly, which is quicker than loading a graph.
    pub async fn keep_up(self: Arc<Self>) {
        for collection in self.store.indexed_collections().await.unwrap_or_default() {
            self.watch(&collection);
        }
        loop {
            let collections: Vec<Collection> = self.open().keys().cloned().collect();
            for collection in collections {
                // The cause is logged where it arises, and the next search reports it.
                if let Ok(Some((index, _))) = self.catch_up(&collection).await
                    && index.wants_graph()
                {
                    index.tend_graph().await.ok();
                }
            }
            tokio::time::timeout(UPKEEP, self.upkeep_due.notified()).await.ok();
        }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Collection, Arc<Index>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The work keeps the lock until it ends, even if the caller goes away.
async fn with<T: Send + 'static>(
    writer: &Arc<Writer>,
    work: impl FnOnce(&Writer) -> Result<T> + Send + 'static,
) -> Result<T> {
    let writer = writer.clone();
    tokio::task::spawn_blocking(move || work(&writer)).await.map_err(Error::internal)?
}
