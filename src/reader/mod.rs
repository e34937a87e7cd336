//! The whole way from a file's bytes to its readings and chunks. A `Pool` runs it in child processes, so that a crash,
//! a hang or a bomb costs one document.

mod drawing;
mod pages;
mod pipeline;
mod pool;
mod sniff;
mod worker;

use serde::{Deserialize, Serialize};

pub use crate::ocr::languages as ocr_languages;
pub use pool::Pool;
pub use sniff::check_size;
pub use worker::{WORKER_ARGUMENT, serve_worker};

use crate::domain::{Contents, Limits, Locale};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    pub limits: Limits,
    pub locale: Locale,
    /// Whether to read scans with tesseract, if it is installed.
    pub ocr: bool,
    pub chunks: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { limits: Limits::default(), locale: Locale::default(), ocr: true, chunks: false }
    }
}

/// Reads a file in this process, where only the limits on size, pages and OCR time apply.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Contents> {
    pipeline::read(bytes, options, &mut |_| {}).map(|(contents, _)| contents)
}

/// Told when OCR of a page starts and ends, since that time has its own budget.
type OnOcr<'a> = &'a mut dyn FnMut(Ocr);

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum Ocr {
    Started,
    Ended,
}
