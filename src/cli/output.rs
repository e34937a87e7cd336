//! All printing. Text from documents passes through here, so it can never steer the terminal.

use std::io::{self, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

use super::{Exit, Failure};
use crate::error::{Code, Error};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

/// A heading, and a JSON pointer to the value in each row. A heading that starts with `>` aligns to the right.
pub type Column = (&'static str, &'static str);

impl Format {
    /// Prints one line of JSON, or what `text` makes of the same value.
    pub fn show(self, value: &impl Serialize, text: impl FnOnce(&Value) -> String) -> Exit {
        match self {
            Self::Json => print_json(value),
            Self::Text => print(&text(&serde_json::to_value(value).map_err(Error::internal)?)),
        }
    }

    pub fn report(self, error: &Error) {
        if self == Self::Text || print_json(&error.to_json()).is_err() {
            note(&format!("error: {}\n{}", error.message, error.next));
        }
    }
}

pub fn print(text: &str) -> Exit {
    print_bytes(format!("{}\n", harmless(text)).as_bytes())
}

pub fn print_json(value: &impl Serialize) -> Exit {
    let json = serde_json::to_string(value).map_err(Error::internal)?;
    let mut line = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        // JSON's own escaping stops at U+001F. Such a character can only stand inside a string.
        if steers_terminal(c) { line.push_str(&format!("\\u{:04x}", u32::from(c))) } else { line.push(c) }
    }
    line.push('\n');
    print_bytes(line.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Exit {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => unwritable(Path::new("stdout"), &error).into(),
    })
}

/// A line for the person, on stderr.
pub fn note(text: &str) {
    writeln!(io::stderr(), "{}", harmless(text)).ok();
}

/// Writes to a path that the person chose or, failing that, to a default name that must not exist yet.
pub fn save<'a>(chosen: Option<&'a Path>, default: &'a Path, bytes: &[u8]) -> Result<&'a Path, Error> {
    let (path, file) = match chosen {
        Some(path) => (path, std::fs::File::create(path)),
        None => (default, std::fs::File::create_new(default)),
    };
    file.and_then(|mut file| file.write_all(bytes)).map(|()| path).map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    let (code, next) = match error.kind() {
        io::ErrorKind::AlreadyExists => (Code::Conflict, "Name the file to write with --output."),
        _ => (Code::Unavailable, "Check the folder, its permissions and the free space."),
    };
    Error::new(code, format!("{} cannot be written: {error}.", path.display()), next)
}

/// Drawn on stderr, and only if that is a terminal.
pub fn progress(task: &'static str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {eta}");
    ProgressBar::new(total)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear)
}

pub fn table<'a>(columns: &[Column], rows: impl IntoIterator<Item = &'a Value>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|(heading, _)| heading.trim_start_matches('>')));
    for row in rows {
        table.add_row(columns.iter().map(|(_, pointer)| row.pointer(pointer).map(cell).unwrap_or_default()));
    }
    for (column, (heading, _)) in table.column_iter_mut().zip(columns) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A line for each of `columns` that has a value.
pub fn fields(columns: &[Column], value: &Value) -> String {
    let width = columns.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let present = columns.iter().filter_map(|(name, pointer)| Some((name, cell(value.pointer(pointer)?))));
    let lines: Vec<_> =
        present.filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name:width$}  {text}")).collect();
    lines.join("\n")
}

/// A value on one line, so that it cannot pose as another row.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => harmless(&text.replace('\n', " ")),
        Value::Array(values) => values.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn harmless(text: &str) -> String {
    let replace = |c| match c {
        '\t' => ' ',
        '\n' => c,
        _ if steers_terminal(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(replace).collect()
}

/// Control characters, line separators, and the marks that reorder text.
fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
