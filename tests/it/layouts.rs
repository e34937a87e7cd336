//! Each file in `tests/layouts` is a page typed in a fixed-width font and, under a line of dashes, what must be read
//! from it: `field = value`, or `lines = count`. A new case is a new file.

use std::fs;
use std::path::Path;

use crossfoot::domain::{Locale, Page, Rect, Word};
use crossfoot::layout::PageLayout;
use crossfoot::{extract, validate};
use serde_json::Value;

const SIZE: f32 = 10.0;
const ADVANCE: f32 = 6.0;
const LEADING: f32 = 13.0;

fn typeset(text: &str) -> Page {
    let mut words = Vec::new();
    for (row, line) in text.lines().enumerate() {
        let mut column = 0;
        for word in line.split(' ') {
            let (left, top, length) = (column as f32 * ADVANCE, row as f32 * LEADING, word.chars().count());
            let rect = Rect::new(left, top, left + length as f32 * ADVANCE, top + SIZE);
            let word = Word { text: word.into(), rect, size: SIZE, bold: false, upright: true, doubtful: false };
            words.extend((length > 0).then_some(word));
            column += length + 1;
        }
    }
    Page { number: 1, width: 595.0, height: 842.0, words, ..Page::default() }
}

fn value_at(reading: &Value, field: &str) -> String {
    let pointer = format!("/{}", field.replace(['.', '['], "/").replace(']', ""));
    match reading.pointer(&pointer).or_else(|| reading["invoice"].pointer(&pointer)) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(items)) => items.len().to_string(),
        Some(other) => other.to_string(),
        None => "no such field".into(),
    }
}

#[test]
fn typed_pages_read_as_printed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/layouts");
    let (mut checked, mut misses) = (0, Vec::new());
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let case = fs::read_to_string(&path).unwrap();
        let (page, expected) = case.split_once("\n-----\n").unwrap();
        let draft = extract::drafts(&[PageLayout::of(typeset(page))], Locale::default()).remove(0);
        let reading = serde_json::to_value(validate::judge(draft)).unwrap();
        for (field, wanted) in expected.lines().map(|line| line.split_once(" = ").unwrap()) {
            let read = value_at(&reading, field);
            checked += 1;
            if read != wanted {
                let why = if field == "verdict" { reading["findings"].to_string() } else { String::new() };
                misses.push(format!("{}: {field} is {read}, not {wanted} {why}", path.file_name().unwrap().display()));
            }
        }
    }
    assert!(checked > 0 && misses.is_empty(), "{}", misses.join("\n"));
}
