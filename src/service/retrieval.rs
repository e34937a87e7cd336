//! What the service does to keep search ready: background work, waiting for it, reindexing and health.

use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio::task::JoinHandle;

use super::Service;
use super::embedding::Embedding;
use super::indexing::Indexes;
use crate::domain::{Caller, Collection};
use crate::embed::State;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::store::{Event, Store};

pub(super) struct Retrieval {
    pub indexes: Arc<Indexes>,
    pub embedding: Arc<Embedding>,
    embedding_task: OnceLock<JoinHandle<()>>,
    upkeep_task: OnceLock<JoinHandle<()>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchHealth {
    /// `local`, `openai`, `azure` or `hashing`.
    pub provider: &'static str,
    pub model: String,
    pub state: State,
    /// Why search by meaning does not work.
    pub problem: Option<Error>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reindexed {
    pub model: String,
    pub dimension: usize,
    pub collections: usize,
    pub vectors: u64,
}

impl Retrieval {
    pub fn new(store: &Store, settings: &Settings) -> Self {
        Self {
            indexes: Arc::new(Indexes::new(store.clone(), settings)),
            embedding: Arc::new(Embedding::new(store.clone(), settings)),
            embedding_task: OnceLock::new(),
            upkeep_task: OnceLock::new(),
        }
    }

    /// The embedding queue, with its worker running.
    pub fn working(&self) -> &Embedding {
        self.embedding_task.get_or_init(|| tokio::spawn(self.embedding.clone().work()));
        &self.embedding
    }

    /// Whether this process will live on to finish what a request starts.
    pub fn is_resident(&self) -> bool {
        self.upkeep_task.get().is_some()
    }

    /// What is cut short stays pending in the store.
    pub fn stop(&self) {
        [&self.embedding_task, &self.upkeep_task].into_iter().filter_map(OnceLock::get).for_each(JoinHandle::abort);
    }
}

impl Service {
    /// For a process that lives long: loads the model, and keeps vectors and indexes up to date. It does not wait.
    pub fn embed_in_background(&self) {
        let retrieval = &self.retrieval;
        retrieval.working().embedder.warm_up();
        retrieval.upkeep_task.get_or_init(|| tokio::spawn(retrieval.indexes.clone().keep_up()));
    }

    /// To be called when an ingest or a deletion has been committed.
    pub fn after_change(&self, collection: &Collection) {
        self.retrieval.indexes.watch(collection);
        self.retrieval.working().nudge();
    }

    /// Returns when all of the collection's vectors are stored and indexed. `progress` gets how many are done, and of
    /// how many. After an error the documents can still be found by keyword.
    pub async fn embed_pending(
        &self,
        collection: &Collection,
        progress: impl Fn(u64, u64) + Send + Sync,
    ) -> Result<()> {
        let Retrieval { indexes, .. } = &self.retrieval;
        let (embedded, _) =
            tokio::join!(self.retrieval.working().drained(Some(collection), progress), indexes.catch_up(collection));
        indexes.catch_up(collection).await?;
        embedded
    }

    /// Embeds every passage again with the model now chosen, and rebuilds every index. If it is interrupted, any
    /// process with the same settings finishes the work.
    pub async fn reindex(&self, progress: impl Fn(u64, u64) + Send + Sync) -> Result<Reindexed> {
        // The old vectors stay unless the new model has been seen to work.
        let model = self.retrieval.embedding.embedder.embed(vec!["invoice".to_owned()]).await?.model;
        let mut write = self.store.write().await?;
        let vectors = write.start_over_with(&model).await?;
        write.commit(Event::new(&Caller::administrator(), "reindex", json!({"model": model}))).await?;
        self.retrieval.working().drained(None, progress).await?;
        let collections = self.store.indexed_collections().await?;
        for collection in &collections {
            self.retrieval.indexes.catch_up(collection).await?;
        }
        Ok(Reindexed { model: model.name, dimension: model.dimension, collections: collections.len(), vectors })
    }

    /// Loads nothing and calls no service.
    pub async fn search_health(&self) -> SearchHealth {
        let embedder = &self.retrieval.embedding.embedder;
        let stored = self.store.embedding_model().await.unwrap_or_default();
        let (state, problem) = match stored.and_then(|stored| embedder.check(&stored).err()) {
            Some(mismatch) => (State::Unavailable, Some(mismatch)),
            None => embedder.state(),
        };
        SearchHealth { provider: embedder.config().provider(), model: embedder.config().model().into(), state, problem }
    }
}
