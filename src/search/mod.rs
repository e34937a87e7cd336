//! One collection's keywords and vectors on disk, and the ranking that fuses them.
//!
//! Everything here is derived from the store. Files change only under the collection's lock, and are read only while
//! they are exactly what the manifest describes; otherwise the index starts again from nothing.

mod batch;
mod graph;
mod keywords;
mod manifest;
pub mod names;
mod query;
mod rank;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use batch::{Batch, Entry, Facts, Key, Position};
pub use query::{Filter, Hit, Query};

use self::graph::Graph;
use self::keywords::Keywords;
use self::manifest::Manifest;
use self::vectors::Vectors;
use crate::error::{Code, Error, Result};

type Attempt<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct Index {
    folder: PathBuf,
    /// The number of chunks from which an unfiltered search walks a graph instead of scanning.
    hnsw_from: u64,
    /// A graph takes much memory, so a collection that nobody searches gets none.
    searched: AtomicBool,
    loaded: RwLock<Option<Loaded>>,
}

struct Loaded {
    manifest: Manifest,
    keywords: Keywords,
    vectors: Vectors,
    graph: Option<Graph>,
}

/// The right to change an index, which one task of one process holds at a time. Its calls block.
pub struct Writer {
    index: Arc<Index>,
    _lock: File,
}

impl Index {
    pub fn new(root: &Path, collection: &str, hnsw_from: u64) -> Self {
        Self { folder: root.join(collection), hnsw_from, searched: AtomicBool::new(false), loaded: RwLock::default() }
    }

    /// Whether this process can search everything up to `head` without taking the lock.
    pub fn is_at(&self, head: Position) -> bool {
        let current = |loaded: &Loaded| loaded.manifest.position == head && loaded.manifest.describes(&self.folder);
        self.read().as_ref().is_some_and(current)
    }

    pub async fn lock(self: &Arc<Self>) -> Result<Writer> {
        let lock = crate::lock::exclusive(&self.folder.with_extension("lock")).await.map_err(unwritable)?;
        Ok(Writer { index: self.clone(), _lock: lock })
    }

    /// Blocks. `None` if the index has not reached `head`, as when it has just been reset.
    pub fn search(&self, query: &Query, head: Position) -> Result<Option<Vec<Hit>>> {
        self.searched.store(true, Ordering::Relaxed);
        let loaded = self.read();
        let Some(loaded) = loaded.as_ref().filter(|loaded| loaded.manifest.position.seq >= head.seq) else {
            return Ok(None);
        };
        let meaning = match (&loaded.manifest.model, &query.meaning) {
            (Some(stored), Some((model, vector))) => stored.admit(model).map(|()| Some(vector.as_slice()))?,
            _ => None,
        };
        rank::hits(loaded, query, meaning).map(Some).map_err(Error::internal)
    }

    /// Whether the collection is large enough for a graph, and has none or has outgrown it.
    pub fn wants_graph(&self) -> bool {
        self.read().as_ref().is_some_and(|loaded| {
            let rows = loaded.vectors.matrix().rows();
            let serves = loaded.graph.as_ref().is_some_and(|graph| graph.serves(rows));
            loaded.keywords.chunks() >= self.hnsw_from && rows > 0 && !serves && self.searched.load(Ordering::Relaxed)
        })
    }

    /// Loads the graph, and builds or extends it if need be. This may take minutes, during which searches go on.
    pub async fn tend_graph(self: &Arc<Self>) -> Result<()> {
        let lock = crate::lock::exclusive(&self.folder.with_extension("graph.lock")).await.map_err(unwritable)?;
        let snapshot = |loaded: &Loaded| (loaded.manifest.generation, loaded.vectors.matrix().clone());
        let Some((generation, matrix)) = self.read().as_ref().map(snapshot) else { return Ok(()) };
        let (index, (reply, done)) = (self.clone(), tokio::sync::oneshot::channel());
        // A thread of its own, since the runtime waits for its blocking tasks before it lets the process exit.
        std::thread::spawn(move || {
            let (graph, saved) = Graph::covering(&matrix, &index.folder.join("graph"), generation);
            let outgrown = match &mut *index.write() {
                Some(loaded) if loaded.manifest.generation == generation => loaded.graph.replace(graph),
                _ => None,
            };
            drop((lock, outgrown));
            reply.send(saved).ok();
        });
        done.await.map_err(Error::internal)?.map_err(unwritable)
    }

    fn read(&self) -> RwLockReadGuard<'_, Option<Loaded>> {
        self.loaded.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Option<Loaded>> {
        self.loaded.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Brings memory up to `manifest`, reading only what was appended if the files are of the same generation.
    fn adopt(&self, manifest: Manifest) -> Attempt<()> {
        let keywords = Keywords::open(&self.folder)?;
        let mut slot = self.write();
        match &mut *slot {
            Some(loaded) if loaded.manifest.generation == manifest.generation => {
                loaded.vectors.follow(&self.folder, manifest.dimension())?;
                (loaded.manifest, loaded.keywords) = (manifest, keywords);
            }
            _ => {
                let mut vectors = Vectors::default();
                vectors.follow(&self.folder, manifest.dimension())?;
                *slot = Some(Loaded { manifest, keywords, vectors, graph: None });
            }
        }
        Ok(())
    }
}

impl Writer {
    /// Loads what is on disk and says how far it has come. `None` means that it must be `reset`.
    pub fn load(&self) -> Option<Position> {
        let manifest = Manifest::read(&self.index.folder)?;
        let position = manifest.position;
        if self.index.read().as_ref().is_none_or(|loaded| loaded.manifest != manifest) {
            self.index.adopt(manifest).inspect_err(|error| tracing::warn!("an index is damaged: {error}")).ok()?;
        }
        self.index.read().as_ref().filter(|loaded| !loaded.vectors.mostly_removed()).map(|_| position)
    }

    /// Empties the index, which then stands before the first change.
    pub fn reset(&self) -> Result<Position> {
        let folder = &self.index.folder;
        let reset = || -> Attempt<()> {
            match fs::remove_dir_all(folder) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => Keywords::create(folder)?,
            }
            Vectors::create(folder)?;
            self.index.adopt(Manifest::new()?.write(folder)?)
        };
        reset().map(|()| Position::default()).map_err(unwritable)
    }

    /// `batch` must start where `load`, `reset` or the previous batch ended.
    pub fn apply(&self, batch: &Batch) -> Result<()> {
        let folder = &self.index.folder;
        let slot = self.index.read();
        let loaded = slot.as_ref().ok_or_else(|| Error::internal("an index was changed before it was loaded"))?;
        let mut manifest = loaded.manifest.clone();
        if let Some(model) = &batch.model {
            manifest.model.get_or_insert_with(|| model.clone()).admit(model)?;
        }
        manifest.position = batch.end;
        loaded.vectors.append(folder, manifest.dimension(), &batch.vectors).map_err(unwritable)?;
        drop(slot);
        Keywords::replace(folder, &batch.documents, &batch.entries).map_err(unwritable)?;
        manifest.write(folder).and_then(|manifest| self.index.adopt(manifest)).map_err(unwritable)
    }
}

fn unwritable(cause: impl std::fmt::Display) -> Error {
    tracing::error!("cannot write the index: {cause}");
    Error::new(
        Code::Unavailable,
        "The search index cannot be written.",
        "Check that index/ in the home is writable and that the disk has room; the log on stderr has the cause.",
    )
}
