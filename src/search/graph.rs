//! An HNSW graph over the first rows of a matrix. It only proposes rows: it cannot delete, so the caller drops retired
//! ones, and scans those that came later.
//!
//! hnsw_rs panics or exits on a damaged dump, so no dump is loaded unless its checksum holds.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use hnsw_rs::prelude::{AnnT, DistL2, Hnsw, HnswIo};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Attempt;
use super::vectors::Matrix;

const LINKS: usize = 24;
/// hnsw_rs dumps no graph with fewer.
const LAYERS: usize = 16;
const BUILD_WIDTH: usize = 200;
const SEARCH_WIDTH: usize = 256;
/// The graph is extended once the rows beyond it are more than this fraction of those within.
const TAIL_FRACTION: usize = 10;
const SEAL: &str = "seal.json";

pub(super) struct Graph {
    /// On unit vectors L2 orders like the cosine, and `DistDot` panics when rounding takes a product past 1.
    hnsw: Hnsw<'static, f32, DistL2>,
}

/// Written after the dump that it vouches for.
#[derive(Serialize, Deserialize)]
struct Seal {
    generation: u32,
    rows: usize,
    dump: String,
    sha256: String,
}

impl Graph {
    /// A graph that serves `matrix`, made from the dump in `folder` where there is one; and whether it could be saved.
    pub fn covering(matrix: &Matrix, folder: &Path, generation: u32) -> (Self, Attempt<()>) {
        let new = || Hnsw::new(LINKS, matrix.rows(), LAYERS, BUILD_WIDTH, DistL2);
        let graph = Self { hnsw: load(folder, generation, matrix.rows()).unwrap_or_else(new) };
        if graph.serves(matrix.rows()) {
            return (graph, Ok(()));
        }
        (graph.rows()..matrix.rows()).for_each(|row| graph.hnsw.insert_slice((matrix.row(row), row)));
        let saved = graph.save(folder, generation);
        (graph, saved)
    }

    pub fn rows(&self) -> usize {
        self.hnsw.get_nb_point()
    }

    pub fn serves(&self, rows: usize) -> bool {
        rows <= self.rows() + self.rows() / TAIL_FRACTION
    }

    /// At least `count` rows near the query, if the graph has as many.
    pub fn near(&self, query: &[f32], count: usize) -> impl Iterator<Item = usize> + use<> {
        let width = SEARCH_WIDTH.max(2 * count);
        self.hnsw.search(query, width, width).into_iter().map(|neighbour| neighbour.d_id)
    }

    fn save(&self, folder: &Path, generation: u32) -> Attempt<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        // hnsw_rs prints to stdout and panics where it cannot create a file; this fails first.
        fs::create_dir(folder)?;
        File::create(folder.join(SEAL))?;
        let dump = self.hnsw.file_dump(folder, "vectors")?;
        let seal = Seal { generation, rows: self.rows(), sha256: checksum(folder, &dump)?, dump };
        Ok(fs::write(folder.join(SEAL), serde_json::to_vec(&seal)?)?)
    }
}

fn load(folder: &Path, generation: u32, most_rows: usize) -> Option<Hnsw<'static, f32, DistL2>> {
    let seal: Seal = serde_json::from_slice(&fs::read(folder.join(SEAL)).ok()?).ok()?;
    if seal.generation != generation || seal.rows > most_rows || checksum(folder, &seal.dump).ok()? != seal.sha256 {
        return None;
    }
    // The graph borrows its loader for life. The loader holds two paths, and is leaked once a load.
    let mut hnsw = Box::leak(Box::new(HnswIo::new(folder, &seal.dump))).load_hnsw().ok()?;
    // Loading turns this on, and a new graph has it off.
    hnsw.set_extend_candidates(false);
    Some(hnsw)
}

fn checksum(folder: &Path, dump: &str) -> Attempt<String> {
    let mut hash = Sha256::new();
    for part in ["graph", "data"] {
        let mut file = BufReader::with_capacity(1 << 20, File::open(folder.join(format!("{dump}.hnsw.{part}")))?);
        while let bytes @ [_, ..] = file.fill_buf()? {
            hash.update(bytes);
            let read = bytes.len();
            file.consume(read);
        }
    }
    Ok(hex::encode(hash.finalize()))
}
