//! Text becomes vectors of unit length, each labelled with the model that made it.
//!
//! A model loads on first use, off the caller's task. A failure is remembered for a while and then tried again.

mod config;
mod download;
mod hashing;
mod identity;
mod local;
mod remote;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::timeout;

pub use config::{Config, DEFAULT_HUB, DEFAULT_MODEL, OPENAI_URL, Remote, Service};
pub use identity::ModelId;

use crate::error::{Code, Error, Result};

/// How long a failure to load stands before the next attempt.
pub const RETRY_AFTER: Duration = Duration::from_secs(15);
/// How long a query waits for a model to be read from disk or for a remote service to answer.
const QUERY_PATIENCE: Duration = Duration::from_secs(10);

pub struct Embedder {
    config: Config,
    stage: watch::Sender<Stage>,
    /// Why the latest call to a loaded model failed.
    failure: Mutex<Option<Error>>,
}

pub struct Embedded {
    pub model: ModelId,
    /// In the order of the texts.
    pub vectors: Vec<Vec<f32>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Idle,
    Downloading,
    Loading,
    Ready,
    Unavailable,
}

#[derive(Clone)]
enum Stage {
    Idle,
    Downloading,
    Loading,
    Ready(Arc<Model>),
    Failed(Error, Instant),
}

enum Model {
    Local(local::Model),
    Remote(remote::Client),
    Hashing,
}

/// A query has its own lane, so that it never queues behind a bulk ingest.
#[derive(Clone, Copy)]
enum Lane {
    Bulk,
    Query,
}

impl Embedder {
    pub fn new(config: Config) -> Self {
        Self { config, stage: watch::Sender::new(Stage::Idle), failure: Mutex::default() }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How many texts are worth embedding between two writes to the store.
    pub fn batch_size(&self) -> usize {
        match self.config {
            Config::Local { .. } => 32 * local::bulk_threads(),
            Config::Remote(_) | Config::Hashing => 512,
        }
    }

    pub fn state(&self) -> (State, Option<Error>) {
        match &*self.stage.borrow() {
            Stage::Idle => (State::Idle, None),
            Stage::Downloading => (State::Downloading, None),
            Stage::Loading => (State::Loading, None),
            Stage::Failed(error, _) => (State::Unavailable, Some(error.clone())),
            Stage::Ready(_) => match self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone() {
                Some(error) => (State::Unavailable, Some(error)),
                None => (State::Ready, None),
            },
        }
    }

    /// Starts to load the model, unless it is loaded, on its way, or failed a moment ago.
    pub fn warm_up(&self) {
        let start = self.stage.send_if_modified(|stage| {
            let due = match stage {
                Stage::Idle => true,
                Stage::Failed(_, when) => when.elapsed() >= RETRY_AFTER,
                _ => false,
            };
            if due {
                *stage = Stage::Loading;
            }
            due
        });
        if start {
            let (config, stage) = (self.config.clone(), self.stage.clone());
            tokio::spawn(async move {
                let loaded = load(config, &stage).await.inspect_err(|error| tracing::warn!("{error}"));
                stage.send_replace(match loaded {
                    Ok(model) => Stage::Ready(Arc::new(model)),
                    Err(error) => Stage::Failed(error, Instant::now()),
                });
            });
        }
    }

    /// Refuses if the loaded model is known to differ from the one that made `stored`. It calls no service.
    pub fn check(&self, stored: &ModelId) -> Result<()> {
        match &*self.stage.borrow() {
            Stage::Ready(model) => stored.admit(&self.identify(model, stored.dimension)),
            _ => Ok(()),
        }
    }

    /// Waits for the model, however long its download takes.
    pub async fn ready(&self) -> Result<()> {
        self.model().await.map(drop)
    }

    /// `texts` must be neither empty nor blank.
    pub async fn embed(&self, texts: Vec<String>) -> Result<Embedded> {
        let model = self.model().await?;
        self.note(self.run(&model, texts, Lane::Bulk).await)
    }

    /// Gives up rather than wait for a download.
    pub async fn embed_query(&self, query: &str) -> Result<Embedded> {
        let attempt = async {
            let model = self.model_unless(|stage| matches!(stage, Stage::Downloading)).await?;
            self.note(self.run(&model, vec![query.to_owned()], Lane::Query).await)
        };
        timeout(QUERY_PATIENCE, attempt).await.unwrap_or_else(|_| {
            let message = format!("The embedding model gave no answer in {} s.", QUERY_PATIENCE.as_secs());
            let error = unavailable(message, "Try again later.");
            if matches!(self.config, Config::Remote(_)) {
                // The next queries are spared the same wait.
                self.stage.send_replace(Stage::Failed(error.clone(), Instant::now()));
            }
            Err(error)
        })
    }

    async fn model(&self) -> Result<Arc<Model>> {
        self.model_unless(|_| false).await
    }

    async fn model_unless(&self, give_up: impl Fn(&Stage) -> bool) -> Result<Arc<Model>> {
        self.warm_up();
        let settled = |stage: &Stage| matches!(stage, Stage::Ready(_) | Stage::Failed(..)) || give_up(stage);
        match &*self.stage.subscribe().wait_for(settled).await.map_err(Error::internal)? {
            Stage::Ready(model) => Ok(model.clone()),
            Stage::Failed(error, _) => Err(error.clone()),
            _ => Err(unavailable("The embedding model is still being downloaded.", "Try again in a moment.")),
        }
    }

    async fn run(&self, model: &Model, texts: Vec<String>, lane: Lane) -> Result<Embedded> {
        let mut vectors = match model {
            Model::Local(model) => model.embed(texts, lane).await?,
            Model::Remote(client) => client.embed(&texts).await?,
            Model::Hashing => texts.iter().map(|text| hashing::embed(text)).collect(),
        };
        let dimension = vectors.first().map_or(0, Vec::len);
        let sound = |vector: &Vec<f32>| vector.len() == dimension && vector.iter().all(|value| value.is_finite());
        if dimension == 0 || !vectors.iter().all(sound) {
            let message = "The embedding model returned vectors that are empty, of different lengths or not numbers.";
            return Err(unavailable(message, "Check that CROSSFOOT_EMBEDDING_MODEL names an embedding model."));
        }
        vectors.iter_mut().for_each(|vector| normalise(vector));
        Ok(Embedded { model: self.identify(model, dimension), vectors })
    }

    fn note(&self, outcome: Result<Embedded>) -> Result<Embedded> {
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = outcome.as_ref().err().cloned();
        outcome
    }

    fn identify(&self, model: &Model, dimension: usize) -> ModelId {
        let weights_sha256 = match model {
            Model::Local(model) => Some(model.weights_sha256.clone()),
            Model::Remote(_) | Model::Hashing => None,
        };
        ModelId { name: self.config.model().to_owned(), weights_sha256, dimension }
    }
}

async fn load(config: Config, stage: &watch::Sender<Stage>) -> Result<Model> {
    match config {
        Config::Local { model, cache, hub } => {
            let files = download::locate(&model, &cache, &hub, || drop(stage.send_replace(Stage::Downloading))).await?;
            stage.send_replace(Stage::Loading);
            local::Model::load(files).await.map(Model::Local)
        }
        Config::Remote(remote) => remote::Client::new(remote).map(Model::Remote),
        Config::Hashing => Ok(Model::Hashing),
    }
}

fn normalise(vector: &mut [f32]) {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

fn unavailable(message: impl Into<String>, next: impl Into<String>) -> Error {
    Error::new(Code::Unavailable, message, next)
}

/// The innermost cause of a failed request, such as "Connection refused". It names no address, which may hold a secret.
fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
