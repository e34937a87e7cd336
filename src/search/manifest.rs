//! `manifest.json`: what an index was made with, how far it has come, and the files that it consists of.
//!
//! It is written last, so after a crash in the middle of a change it no longer describes the files.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Attempt, Position};
use crate::embed::ModelId;

const NAME: &str = "manifest.json";
/// Raise it when the schema, the terms or a file's layout change.
const FORMAT: u32 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    chunker_version: u32,
    /// `None` until the first vector is stored.
    pub model: Option<ModelId>,
    /// Random, and new whenever the index starts again from nothing. Within one, vector files only grow.
    pub generation: u32,
    pub position: Position,
    files: BTreeMap<PathBuf, Fingerprint>,
}

/// Cheap enough to check before every search, and changed by any write.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: u64,
    modified_ns: u128,
}

impl Fingerprint {
    fn of(file: &Metadata) -> Self {
        let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { bytes: file.len(), modified_ns: modified.unwrap_or_default().as_nanos() }
    }
}

impl Manifest {
    pub fn new() -> Attempt<Self> {
        Ok(Self {
            format: FORMAT,
            chunker_version: crate::chunk::VERSION,
            model: None,
            generation: getrandom::u32().map_err(|error| error.to_string())?,
            position: Position::default(),
            files: BTreeMap::new(),
        })
    }

    /// `None` unless it is of this version and true to the files.
    pub fn read(folder: &Path) -> Option<Self> {
        let manifest: Self = serde_json::from_slice(&fs::read(folder.join(NAME)).ok()?).ok()?;
        let current = manifest.format == FORMAT && manifest.chunker_version == crate::chunk::VERSION;
        (current && manifest.describes(folder)).then_some(manifest)
    }

    /// Records the files as they are now.
    pub fn write(mut self, folder: &Path) -> Attempt<Self> {
        self.files.clear();
        // The graph has checksums and a lock of its own.
        for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != "graph") {
            let entry = entry?;
            let is_lock = entry.path().extension().is_some_and(|extension| extension == "lock");
            if entry.file_type().is_file() && entry.file_name() != NAME && !is_lock {
                self.files.insert(
                    entry.path().strip_prefix(folder)?.to_owned(),
                    Fingerprint::of(&fs::metadata(entry.path())?),
                );
            }
        }
        fs::write(folder.join(NAME), serde_json::to_vec_pretty(&self)?)?;
        Ok(self)
    }

    pub fn describes(&self, folder: &Path) -> bool {
        let unchanged = |(name, recorded): (&PathBuf, &Fingerprint)| {
            fs::metadata(folder.join(name)).is_ok_and(|file| Fingerprint::of(&file) == *recorded)
        };
        self.files.iter().all(unchanged)
    }

    pub fn dimension(&self) -> usize {
        self.model.as_ref().map_or(0, |model| model.dimension)
    }
}
