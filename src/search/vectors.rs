//! A collection's vectors, in two files that only grow, and the exact scan over them.
//!
//! `vectors.f32` is a matrix, mapped into memory. `vectors.keys` is a journal: a key names the next row, and a key's
//! complement retires the row that it named. Both are in this machine's byte order.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use ndarray::ArrayView1;
use tantivy::directory::{Directory, MmapDirectory, OwnedBytes};

use super::{Attempt, Key};

const MATRIX: &str = "vectors.f32";
const JOURNAL: &str = "vectors.keys";
/// Fewer retired rows than this are never worth a rebuild.
const TOLERATED_WASTE: usize = 1_000;

#[derive(Clone)]
pub(super) struct Matrix {
    bytes: OwnedBytes,
    dimension: usize,
}

#[derive(Default)]
pub(super) struct Vectors {
    matrix: Matrix,
    /// By row; `None` once retired.
    keys: Vec<Option<Key>>,
    rows: HashMap<Key, usize>,
    journal_read: u64,
}

impl Default for Matrix {
    fn default() -> Self {
        Self { bytes: OwnedBytes::empty(), dimension: 0 }
    }
}

impl Matrix {
    pub fn rows(&self) -> usize {
        self.bytes.len().checked_div(self.dimension * size_of::<f32>()).unwrap_or(0)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        let width = self.dimension * size_of::<f32>();
        bytemuck::cast_slice(&self.bytes[row * width..][..width])
    }
}

impl Vectors {
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// Reads what was appended since the last call.
    pub fn follow(&mut self, folder: &Path, dimension: usize) -> Attempt<()> {
        let mut appended = Vec::new();
        let mut journal = File::open(folder.join(JOURNAL))?;
        journal.seek(SeekFrom::Start(self.journal_read))?;
        if journal.read_to_end(&mut appended)? == 0 {
            return Ok(());
        }
        let bytes = MmapDirectory::open(folder)?.open_read(Path::new(MATRIX))?.read_bytes()?;
        let matrix = Matrix { bytes, dimension };
        let entries = appended.as_chunks().0.iter().map(|entry| i64::from_ne_bytes(*entry));
        if self.keys.len() + entries.clone().filter(|&entry| entry >= 0).count() != matrix.rows() {
            return Err("the vector files disagree".into());
        }
        self.rows.reserve(entries.len());
        for entry in entries {
            let retired = if entry >= 0 {
                self.keys.push(Some(Key(entry)));
                self.rows.insert(Key(entry), self.keys.len() - 1)
            } else {
                self.rows.remove(&Key(!entry))
            };
            if let Some(row) = retired {
                self.keys[row] = None;
            }
        }
        self.matrix = matrix;
        self.journal_read += appended.len() as u64;
        Ok(())
    }

    pub fn create(folder: &Path) -> Attempt<()> {
        Ok([MATRIX, JOURNAL].into_iter().try_for_each(|name| File::create(folder.join(name)).map(drop))?)
    }

    /// Writes the changes to disk; they show after the next `follow`.
    pub fn append(&self, folder: &Path, dimension: usize, changes: &[(Key, Option<Vec<f32>>)]) -> Attempt<()> {
        let (mut matrix, mut journal) = (Vec::new(), Vec::new());
        for (key, vector) in changes {
            match vector {
                Some(vector) if vector.len() != dimension => return Err("a stored vector has the wrong length".into()),
                Some(vector) => {
                    matrix.extend_from_slice(bytemuck::cast_slice(vector));
                    journal.extend(key.0.to_ne_bytes());
                }
                None if self.rows.contains_key(key) => journal.extend((!key.0).to_ne_bytes()),
                None => {}
            }
        }
        for (name, bytes) in [(MATRIX, matrix), (JOURNAL, journal)].into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let mut file = File::options().append(true).open(folder.join(name))?;
            file.write_all(&bytes)?;
            file.sync_data()?;
        }
        Ok(())
    }

    pub fn mostly_removed(&self) -> bool {
        self.keys.len() - self.rows.len() > self.rows.len().max(TOLERATED_WASTE)
    }

    pub fn row_of(&self, key: Key) -> Option<usize> {
        self.rows.get(&key).copied()
    }

    /// `None` for a retired row.
    pub fn key_of(&self, row: usize) -> Option<Key> {
        self.keys[row]
    }

    /// The cosine, since all vectors have unit length.
    pub fn similarity(&self, row: usize, query: &[f32]) -> f32 {
        ArrayView1::from(self.matrix.row(row)).dot(&ArrayView1::from(query))
    }
}
