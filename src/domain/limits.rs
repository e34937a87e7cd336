//! What an operator may set about reading: how much one file may cost, and local habits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Currency;
use crate::error::{Code, Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub file_bytes: u64,
    pub pages: u32,
    pub memory_bytes: u64,
    pub read_time: Duration,
    pub ocr_time_per_page: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        const MB: u64 = 1024 * 1024;
        Self {
            file_bytes: 50 * MB,
            pages: 2_000,
            memory_bytes: 1024 * MB,
            read_time: Duration::from_secs(60),
            ocr_time_per_page: Duration::from_secs(60),
        }
    }
}

impl Limits {
    pub fn file_too_large(&self) -> Error {
        Error::new(
            Code::LimitExceeded,
            format!("The file is larger than {} MB, which is the limit.", self.file_bytes >> 20),
            "Split or compress the file, or raise CROSSFOOT_MAX_FILE_MB.",
        )
    }

    pub fn memory_exceeded(&self) -> Error {
        Error::new(
            Code::LimitExceeded,
            format!("Reading the file needs more than {} MB of memory, which is the limit.", self.memory_bytes >> 20),
            "It may be a decompression bomb. If you trust it, raise CROSSFOOT_MAX_MEMORY_MB.",
        )
    }

    pub fn check_pages(&self, pages: usize) -> Result<()> {
        if pages <= self.pages as usize {
            return Ok(());
        }
        Err(Error::new(
            Code::LimitExceeded,
            format!("The file has more than {} pages, which is the limit.", self.pages),
            "Split the file, or raise CROSSFOOT_MAX_PAGES.",
        ))
    }
}

/// Settles what a document leaves open. It never overrides what the document says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locale {
    pub currency: Option<Currency>,
    pub date_order: Option<DateOrder>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}
