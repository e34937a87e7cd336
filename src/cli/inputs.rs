//! From the paths on a command line to files, in order. A path that fails takes nothing else with it.

use std::path::{Path, PathBuf};

use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use super::Exit;
use super::output::{self, Format};
use crate::domain::Limits;
use crate::error::{Code, Error, Result};
use crate::service::File;

const EXTENSIONS: [&str; 7] = ["pdf", "xml", "png", "jpg", "jpeg", "tif", "tiff"];

/// How many files are in hand for each reader, so that one slow file does not leave the other readers idle.
pub const FILES_PER_WORKER: usize = 4;

pub struct Input {
    path: PathBuf,
    problem: Option<Error>,
}

/// A named file is taken whatever its name. A folder gives its documents by name, subfolders included.
pub fn expand(paths: Vec<PathBuf>) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        if path.is_dir() {
            inputs.extend(documents_in(&path));
        } else {
            inputs.push(Input { path, problem: None });
        }
    }
    inputs
}

fn documents_in(folder: &Path) -> Vec<Input> {
    // Hidden files include the `._name.pdf` that macOS leaves on shared drives.
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let (mut inputs, mut others) = (Vec::new(), 0);
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if is_document(entry.path()) => inputs.push(Input { path: entry.into_path(), problem: None }),
            Ok(_) => others += 1,
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                inputs.push(Input { problem: Some(File::unreadable(error.into())), path });
            }
        }
    }
    let extensions = EXTENSIONS.join(", ");
    if inputs.is_empty() {
        let next = format!("In a folder, files must end in one of {extensions}. Name any other file by itself.");
        let problem = Error::new(Code::NotFound, "The folder holds no documents.", next);
        inputs.push(Input { path: folder.to_owned(), problem: Some(problem) });
    } else if others > 0 {
        output::note(&format!("{}: skipped {others} files that end in none of {extensions}.", folder.display()));
    }
    inputs
}

fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl Input {
    pub fn label(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    pub async fn load(self, limits: Limits) -> Result<File> {
        match self.problem {
            Some(problem) => Err(problem),
            None => File::load(self.path, limits).await,
        }
    }
}

pub fn report_failure(format: Format, file: &str, error: &Error) -> Exit {
    match format {
        Format::Json => output::print_json(&json!({"file": file, "error": error})),
        Format::Text => {
            output::note(&format!("error: {file}: {error}"));
            Ok(())
        }
    }
}
