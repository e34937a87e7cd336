//! Pages become the passages that search returns.

use crate::domain::{Chunk, Reading};
use crate::layout::PageLayout;

pub fn of_pages(_pages: &[PageLayout], _readings: &[Reading]) -> Vec<Chunk> {
    Vec::new()
}

pub fn of_reading(_reading: &Reading) -> Vec<Chunk> {
    Vec::new()
}
