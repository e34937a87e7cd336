//! From a file's bytes to words, regions and refusals.

mod bad_input;
pub mod builder;
mod hidden;
mod regions;
mod scans;
mod words;

use crossfoot::domain::{Limits, Page};
use crossfoot::pdf::PdfFile;
use serde_json::Value;

use crate::support::Home;

fn page(bytes: &[u8]) -> Page {
    PdfFile::open(bytes, &Limits::default()).unwrap().pages().remove(0).page
}

fn texts(page: &Page) -> Vec<&str> {
    page.words.iter().map(|word| word.text.as_str()).collect()
}

/// What `crossfoot extract --json` prints for `files`, all given in one call.
fn extract(files: &[&[u8]], settings: &[(&str, &str)]) -> Vec<Value> {
    let home =
        settings.iter().fold(Home::new().with("CROSSFOOT_OCR", "auto"), |home, (name, value)| home.with(name, value));
    let names: Vec<String> = (0..files.len()).map(|index| format!("{index}.pdf")).collect();
    let mut arguments = vec!["extract", "--json"];
    for (name, bytes) in names.iter().zip(files) {
        home.file(name, bytes);
        arguments.push(name);
    }
    let run = home.run(&arguments);
    let lines = run.lines().as_array().unwrap().clone();
    assert_eq!(lines.len(), files.len(), "{run:?}");
    lines
}

/// The severity and message of a reading's finding.
fn finding<'a>(reading: &'a Value, code: &str) -> Option<(&'a str, &'a str)> {
    let found = reading["findings"].as_array()?.iter().find(|finding| finding["code"] == code)?;
    found["severity"].as_str().zip(found["message"].as_str())
}
