//! From a file's bytes to words, regions and refusals.

mod bad_input;
mod builder;
mod hidden;
mod regions;
mod scans;
mod words;

use std::process::Command;

use crossfoot::domain::{Limits, Page};
use crossfoot::pdf::PdfFile;
use serde_json::Value;

fn page(bytes: &[u8]) -> Page {
    PdfFile::open(bytes, &Limits::default()).unwrap().pages().remove(0).page
}

fn texts(page: &Page) -> Vec<&str> {
    page.words.iter().map(|word| word.text.as_str()).collect()
}

/// What `crossfoot extract --json` prints for `files`, all given in one call.
fn extract(files: &[&[u8]], settings: &[(&str, &str)]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_crossfoot"));
    command.env_clear().envs(std::env::var("PATH").map(|path| ("PATH", path)));
    command.env("CROSSFOOT_HOME", folder.path()).envs(settings.iter().copied()).args(["extract", "--json"]);
    for (index, bytes) in files.iter().enumerate() {
        let path = folder.path().join(format!("{index}.pdf"));
        std::fs::write(&path, bytes).unwrap();
        command.arg(path);
    }
    let output = command.output().unwrap();
    let lines: Vec<Value> =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), files.len(), "{}", String::from_utf8_lossy(&output.stderr));
    lines
}

/// The severity and message of a reading's finding.
fn finding<'a>(reading: &'a Value, code: &str) -> Option<(&'a str, &'a str)> {
    let found = reading["findings"].as_array()?.iter().find(|finding| finding["code"] == code)?;
    found["severity"].as_str().zip(found["message"].as_str())
}
