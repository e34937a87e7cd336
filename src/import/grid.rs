//! A file's cells, with the row numbers that a spreadsheet shows. Empty cells and rows are left out.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use encoding_rs::{Encoding, UTF_8};
use jiff::civil::Date;
use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Error, Result};

const MAX_CELLS: usize = 5_000_000;
const MAX_UNPACKED_BYTES: u64 = 500 << 20;
/// What exports write for "nothing".
const PLACEHOLDERS: [&str; 7] = ["-", "–", "—", "n/a", "null", "nan", "\\n"];

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Number(Decimal),
    Date(Date),
    /// Such as `#REF!`.
    Broken(String),
}

#[derive(Debug)]
pub struct Line {
    pub row: usize,
    /// By column, from 0.
    pub cells: Vec<(usize, Cell)>,
}

pub struct Sheet {
    pub name: String,
    pub lines: Vec<Line>,
}

impl Cell {
    fn of_text(raw: &str) -> Option<Self> {
        let visible: String =
            raw.nfc().filter(|c| !matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')).collect();
        let text = visible.trim();
        // ="007" and '007 are how exports keep a spreadsheet from reading a number.
        let quoted = text.trim_start_matches('=').strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let marked = text.strip_prefix('\'').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let text = quoted.filter(|inner| !inner.contains('"')).or(marked).unwrap_or(text).trim();
        if ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"].contains(&text) || text.starts_with("####") {
            return Some(Self::Broken(text.into()));
        }
        let is_blank = text.is_empty() || PLACEHOLDERS.iter().any(|blank| text.eq_ignore_ascii_case(blank));
        (!is_blank).then(|| Self::Text(text.into()))
    }

    fn of_workbook(value: &DataRef) -> Option<Self> {
        let broken = || Self::Broken("a value out of range".into());
        Some(match value {
            DataRef::Empty => return None,
            DataRef::SharedString(text) => return Self::of_text(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                return Self::of_text(text);
            }
            DataRef::Bool(value) => Self::Text(value.to_string()),
            DataRef::Int(value) => Self::Number((*value).into()),
            // A spreadsheet keeps 15 digits; the rest is the noise of binary fractions.
            DataRef::Float(value) => Decimal::from_scientific(&format!("{value:.14e}"))
                .map_or_else(|_| broken(), |value| Self::Number(value.normalize())),
            DataRef::DateTime(value) if (1.0..2_958_466.0).contains(&value.as_f64()) => {
                let (year, month, day, ..) = value.to_ymd_hms_milli();
                Date::new(year as i16, month as i8, day as i8).map_or_else(|_| broken(), Self::Date)
            }
            DataRef::DateTime(_) => broken(),
            DataRef::Error(error) => Self::Broken(error.to_string()),
        })
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The visible sheets, or else the one that is named.
pub fn sheets(bytes: &[u8], only: Option<&str>) -> Result<Vec<Sheet>> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let all = workbook.sheets_metadata().to_vec();
    let wanted = all.iter().filter(|sheet| match only {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    });
    let (mut sheets, mut size) = (Vec::new(), Size::default());
    for sheet in wanted {
        // Cell by cell, since a range would be as large as its farthest cell is far.
        let mut reader = workbook.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        let mut lines: Vec<Line> = Vec::new();
        while let Some(found) = reader.next_cell().map_err(unreadable)? {
            let Some(cell) = Cell::of_workbook(found.get_value()) else { continue };
            size.add(&cell)?;
            let (row, column) = (found.get_position().0 as usize + 1, found.get_position().1 as usize);
            match lines.last_mut().filter(|line| line.row == row) {
                Some(line) => line.cells.push((column, cell)),
                None => lines.push(Line { row, cells: vec![(column, cell)] }),
            }
        }
        sheets.push(Sheet { name: sheet.name.clone(), lines });
    }
    if let Some(name) = only.filter(|_| sheets.is_empty()) {
        let names: Vec<&str> = all.iter().map(|sheet| sheet.name.as_str()).collect();
        let next = format!("Name one of: {}.", names.join(", "));
        return Err(Error::new(Code::InvalidArgument, format!("The workbook has no sheet {name:?}."), next));
    }
    Ok(sheets)
}

/// By unpacking it, since the sizes that an archive states may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut left = MAX_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let unpacked = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(unreadable)?;
        left = left.checked_sub(unpacked).ok_or_else(too_large)?;
    }
    Ok(())
}

/// With every line ending as `\n`.
pub fn text(bytes: &[u8], encoding: Option<&str>) -> Result<String> {
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        let message = "The file is an old .xls workbook, or one with a password.";
        return Err(Error::new(Code::UnsupportedFile, message, "Save it as .xlsx without a password, or as CSV."));
    }
    let encoding = encoding.map_or(Some(UTF_8), |label| Encoding::for_label(label.as_bytes())).ok_or_else(|| {
        Error::new(Code::InvalidArgument, "That encoding is not known.", "Name one such as windows-1252 or utf-16le.")
    })?;
    let (text, used, is_damaged) = encoding.decode(bytes);
    if is_damaged || text.contains('\0') {
        return Err(Error::new(
            Code::UnsupportedFile,
            format!("The file is neither XLSX nor text in {}.", used.name()),
            "Save it as XLSX or CSV UTF-8, or set encoding (--encoding); Excel's plain CSV is often windows-1252.",
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The first `most` lines of the text.
pub fn lines(text: &str, delimiter: u8, most: usize) -> Result<Vec<Line>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut lines, mut size, mut row) = (Vec::new(), Size::default(), 0);
    let mut record = csv::StringRecord::new();
    while lines.len() < most && reader.read_record(&mut record).map_err(|error| Error::damaged(error.to_string()))? {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let raw = &text.as_bytes()[start..reader.position().byte() as usize];
        // The reader passes over empty lines, which a spreadsheet counts.
        row += 1 + raw.iter().take_while(|byte| **byte == b'\n').count();
        let swallows_lines = record.iter().any(|field| field.contains('\n'));
        if most == usize::MAX && swallows_lines && raw.iter().filter(|byte| **byte == b'"').count() % 2 == 1 {
            let message = format!("Nothing was imported. Row {row}: A quotation mark opens and is never closed.");
            return Err(Error::new(Code::InvalidArgument, message, "Close or remove it."));
        }
        let cells: Vec<_> =
            record.iter().enumerate().filter_map(|(at, field)| Some((at, Cell::of_text(field)?))).collect();
        cells.iter().try_for_each(|(_, cell)| size.add(cell))?;
        lines.extend((!cells.is_empty()).then_some(Line { row, cells }));
    }
    Ok(lines)
}

/// What is held in memory. A workbook may use one long text in every cell.
#[derive(Default)]
struct Size {
    cells: usize,
    bytes: u64,
}

impl Size {
    fn add(&mut self, cell: &Cell) -> Result<()> {
        self.cells += 1;
        self.bytes += cell.text().map_or(0, str::len) as u64;
        if self.cells > MAX_CELLS || self.bytes > MAX_UNPACKED_BYTES { Err(too_large()) } else { Ok(()) }
    }
}

fn too_large() -> Error {
    let message = format!("The file has more than {MAX_CELLS} cells or {} MB unpacked.", MAX_UNPACKED_BYTES >> 20);
    Error::new(Code::LimitExceeded, message, "Split it.")
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::DamagedFile,
        format!("The file is no readable XLSX workbook: {cause}."),
        "Save it as .xlsx or CSV.",
    )
}
