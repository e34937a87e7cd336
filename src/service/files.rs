//! Files on their way in, and the reading of them. Nothing here touches the store.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sha2::{Digest, Sha256};

use crate::domain::{Contents, Limits};
use crate::error::{Code, Error, Result};
use crate::reader::{Pool, ReadOptions};
use crate::settings::Settings;

const MAX_NAME_CHARS: usize = 255;

/// A file within the size limit, under a name that is only a label: no folder and no control character.
pub struct File {
    name: String,
    bytes: Vec<u8>,
}

impl File {
    pub fn new(name: &str, bytes: Vec<u8>, limits: &Limits) -> Result<Self> {
        if bytes.len() as u64 > limits.file_bytes {
            return Err(limits.file_too_large());
        }
        let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name: String = last.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let name = if matches!(name.trim(), "" | "." | "..") { "document" } else { name.trim() };
        Ok(Self { name: name.to_owned(), bytes })
    }

    pub async fn load(path: PathBuf, limits: Limits) -> Result<Self> {
        tokio::task::spawn_blocking(move || Self::load_blocking(&path, &limits)).await.map_err(Error::internal)?
    }

    fn load_blocking(path: &Path, limits: &Limits) -> Result<Self> {
        let unreadable = Self::unreadable;
        let metadata = fs::metadata(path).map_err(unreadable)?;
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(unreadable(io::Error::other("it is not a regular file")));
        }
        if metadata.len() > limits.file_bytes {
            return Err(limits.file_too_large());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)
            .and_then(|file| file.take(limits.file_bytes + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        Self::new(&path.to_string_lossy(), bytes, limits)
    }

    pub fn unreadable(cause: io::Error) -> Error {
        let code = if cause.kind() == io::ErrorKind::NotFound { Code::NotFound } else { Code::InvalidArgument };
        Error::new(code, format!("The file cannot be read: {cause}."), "Check the path and its permissions.")
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn doc_id(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// Reads files in child processes, as the settings say.
pub struct Readers {
    pool: Pool,
    options: ReadOptions,
}

impl Readers {
    pub fn new(settings: &Settings) -> Self {
        let options =
            ReadOptions { limits: settings.limits, locale: settings.locale, ocr: settings.ocr, chunks: false };
        Self { pool: Pool::new(settings.workers.get()), options }
    }

    pub async fn extract(&self, file: &File) -> Result<Contents> {
        self.pool.read(&file.bytes, self.options).await
    }

    pub async fn extract_and_chunk(&self, file: &File) -> Result<Contents> {
        self.pool.read(&file.bytes, ReadOptions { chunks: true, ..self.options }).await
    }

    /// A PNG of one page with what the layout found drawn over it.
    pub async fn inspect(&self, file: &File, page: u32) -> Result<Vec<u8>> {
        self.pool.inspect(&file.bytes, page, self.options).await
    }
}
