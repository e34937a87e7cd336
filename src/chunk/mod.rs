//! Pages become the chunks that search returns. Every visible word is in the text or the section of a chunk.
//!
//! A chunk stays on one page and within `MAX_TOKENS`, unless it is a single table row that is longer.

mod landmarks;
mod page;
mod passages;
mod roles;
mod structured;
mod table;
#[cfg(test)]
mod tests;
mod windows;

use self::landmarks::Landmarks;
use crate::domain::{Chunk, ChunkKind, Reading, Rect};
use crate::layout::PageLayout;

pub use structured::of_reading;

/// Raise it when the same document would give other chunks.
pub const VERSION: u32 = 1;
const MAX_TOKENS: usize = 512;
const OVERLAP_TOKENS: usize = 64;

pub fn of_pages(pages: &[PageLayout], readings: &[Reading]) -> Vec<Chunk> {
    let mut landmarks = Landmarks::by_page(readings);
    let mut starts: Vec<(u32, usize)> =
        readings.iter().enumerate().filter_map(|(index, reading)| Some((reading.pages?.first, index))).collect();
    starts.sort_unstable();
    let (mut chunks, mut section, mut previous) = (Vec::new(), None, 0);
    for layout in pages {
        let number = layout.page.number;
        // A page outside every invoice, such as terms or a copy, goes with the one before it.
        let reading = starts[..starts.partition_point(|&(first, _)| first <= number)].last().map_or(0, |start| start.1);
        if std::mem::replace(&mut previous, reading) != reading {
            section = None;
        }
        let landmarks = landmarks.remove(&number).unwrap_or_default();
        let pieces = page::pieces(roles::assign(layout, &landmarks), &mut section);
        let descriptions = landmarks.descriptions_of(&pieces);
        chunks.extend(
            pieces.into_iter().zip(descriptions).map(|(piece, lines)| piece.into_chunk(number, reading, &lines)),
        );
    }
    chunks
}

/// A chunk that does not yet know its page.
struct Piece {
    kind: ChunkKind,
    rect: Option<Rect>,
    section: Option<String>,
    text: String,
}

impl Piece {
    /// `descriptions` are those of the invoice lines that stand in it.
    fn into_chunk(self, page: u32, reading: usize, descriptions: &[&str]) -> Chunk {
        let passages = passages::of(&self, descriptions);
        Chunk { kind: self.kind, page, rect: self.rect, section: self.section, text: self.text, passages, reading }
    }
}

/// Tokens in OpenAI's `cl100k_base`. Its vocabulary takes a tenth of a second to load; see `obviously_fits`.
fn tokens(text: &str) -> usize {
    tiktoken_rs::cl100k_base_singleton().count_ordinary(text)
}

/// A token is at least one byte.
fn obviously_fits(bytes: usize) -> bool {
    bytes <= MAX_TOKENS
}
