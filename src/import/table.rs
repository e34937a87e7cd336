//! Finds the table in a file: its sheet or delimiter, its headings, and the rows that hold data.

use std::collections::HashMap;

use super::columns::heading;
use super::grid::{self, Line};
use super::{DecimalMark, Fault, Kind, Options, dates, numbers};
use crate::domain::{Currency, DateOrder, name_of, words};
use crate::error::{Code, Error, Result};

/// How many filled rows may stand above the headings.
const MAX_TITLE_ROWS: usize = 30;
const TOTALS: [&str; 8] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "gesamtsumme"];
const NUMBERS: [&str; 5] = ["quantity", "unit_price", "price_base_quantity", "discount", "amount"];
const DATES: [&str; 4] = ["date", "order_date", "start", "end"];

pub struct Table {
    pub(super) header: Header,
    pub(super) lines: Vec<Line>,
    pub(super) is_workbook: bool,
    pub(super) decimal_mark: Option<DecimalMark>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) currency: Option<Currency>,
}

#[derive(Default)]
pub(super) struct Header {
    row: usize,
    titles: Vec<(usize, String)>,
    pub columns: HashMap<&'static str, usize>,
    /// The currency that a heading names, by column.
    pub currencies: HashMap<usize, Currency>,
    /// A field that two columns have an equal claim to.
    doubled: Option<(usize, usize)>,
}

impl Table {
    pub(super) fn read(bytes: &[u8], kind: Kind, options: &Options) -> Result<Self> {
        let is_workbook = grid::is_workbook(bytes);
        let mut lines = if is_workbook { sheet(bytes, kind, options)? } else { delimited(bytes, kind, options)? };
        if lines.is_empty() {
            return Err(Error::new(Code::EmptyFile, "The file is empty.", "Export it again."));
        }
        let header = Header::find(&lines, kind);
        header.check(kind)?;
        lines.retain(|line| {
            line.row > header.row && !is_remark(line) && !header.is_repeated_in(line) && !header.is_total(line, kind)
        });
        let mut table =
            Self { header, lines, is_workbook, decimal_mark: None, date_order: None, currency: options.currency };
        table.decimal_mark = table.habit(&NUMBERS, numbers::mark_shown, options.decimal_mark);
        table.date_order = table.habit(&DATES, dates::order_shown, options.date_order);
        Ok(table)
    }

    /// What the values that can be read in only one way agree on or, if there are none, what the caller said.
    fn habit<T: PartialEq + Copy>(&self, fields: &[&str], shown: fn(&str) -> Option<T>, said: Option<T>) -> Option<T> {
        let columns: Vec<usize> = fields.iter().filter_map(|field| self.header.columns.get(field).copied()).collect();
        let cells = self.lines.iter().flat_map(|line| &line.cells).filter(|(at, _)| columns.contains(at));
        let mut shown = cells.filter_map(|(_, cell)| shown(cell.text()?));
        shown.next().filter(|first| shown.all(|other| other == *first)).or(said)
    }

    pub fn row_count(&self) -> usize {
        self.lines.len()
    }

    /// The headings that name no field.
    pub fn ignored_columns(&self) -> Vec<String> {
        let unused = self.header.titles.iter().filter(|(at, _)| !self.header.columns.values().any(|used| used == at));
        unused.map(|(_, title)| title.clone()).collect()
    }

    pub fn fault(&self, row: usize, field: Option<&str>, message: impl Into<String>) -> Fault {
        let column = field.and_then(|field| self.header.columns.get(field)).map(|&at| self.header.label(at));
        Fault { row, column, message: message.into() }
    }

    /// In delimited text, a cell beyond the last heading means that the row's cells have shifted.
    pub(super) fn overflows(&self, line: &Line) -> bool {
        !self.is_workbook && line.cells.last().map(|(at, _)| at) > self.header.titles.last().map(|(at, _)| at)
    }
}

impl Header {
    /// The row that names the most fields, required ones first.
    fn find(lines: &[Line], kind: Kind) -> Self {
        let headings = kind.headings();
        let candidates = lines.iter().take(MAX_TITLE_ROWS).rev().map(|line| Self::of(line, &headings));
        candidates.max_by_key(|header| header.score(kind)).unwrap_or_default()
    }

    fn of(line: &Line, headings: &[(&'static str, Vec<String>)]) -> Self {
        let titles = line.cells.iter().filter_map(|(at, cell)| Some((*at, cell.text()?.to_owned()))).collect();
        let mut header = Self { row: line.row, titles, ..Self::default() };
        let mut claims = Vec::new();
        for (at, title) in &header.titles {
            let (key, currency) = heading(title);
            header.currencies.extend(currency.map(|currency| (*at, currency)));
            for (field, keys) in headings {
                claims.extend(keys.iter().position(|known| *known == key).map(|rank| (rank, *field, *at)));
            }
        }
        claims.sort_unstable();
        let mut ranks = HashMap::new();
        for (rank, field, at) in claims {
            match header.columns.get(field) {
                Some(&first) if ranks.get(field) == Some(&rank) => header.doubled = Some((first, at)),
                None if !header.columns.values().any(|used| *used == at) => {
                    header.columns.insert(field, at);
                    ranks.insert(field, rank);
                }
                _ => {}
            }
        }
        header
    }

    fn missing(&self, kind: Kind) -> Vec<&'static str> {
        kind.required().iter().copied().filter(|field| !self.columns.contains_key(field)).collect()
    }

    fn score(&self, kind: Kind) -> (bool, usize) {
        (self.missing(kind).is_empty(), self.columns.len())
    }

    fn check(&self, kind: Kind) -> Result<()> {
        let refuse = |fault: String, next: String| {
            Err(Error::new(Code::InvalidArgument, format!("Nothing was imported. {fault}"), next))
        };
        if let Some((first, second)) = self.doubled {
            let fault = format!(
                "Row {}: Columns {} and {} name the same field.",
                self.row,
                self.label(first),
                self.label(second)
            );
            return refuse(fault, "Rename or remove one.".into());
        }
        let missing = self.missing(kind).join(", ");
        let next = format!("A file of {} needs the headings {}.", name_of(&kind), kind.required().join(", "));
        match (missing.is_empty(), self.columns.is_empty()) {
            (true, _) => Ok(()),
            (false, true) => refuse("No row holds headings that are known.".into(), next),
            (false, false) => refuse(format!("Row {}: There is no column for {missing}.", self.row), next),
        }
    }

    /// Such as `D (Quantity)`.
    fn label(&self, at: usize) -> String {
        let places = std::iter::successors(Some(at), |at| (at / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
        let title = self.titles.iter().find(|(column, _)| *column == at).map_or("", |(_, title)| title);
        format!("{} ({})", letters.iter().rev().collect::<String>(), title.replace('\n', " "))
    }

    /// Reports repeat their headings on each page.
    fn is_repeated_in(&self, line: &Line) -> bool {
        let texts = line.cells.iter().map(|(at, cell)| (*at, cell.text()));
        texts.eq(self.titles.iter().map(|(at, title)| (*at, Some(title.as_str()))))
    }

    /// A caption such as `Total`, and nothing else but figures. A supplier called Total has more than that.
    fn is_total(&self, line: &Line, kind: Kind) -> bool {
        let mut worded = line.cells.iter().filter(|(_, cell)| {
            cell.text()
                .is_some_and(|text| text.contains(char::is_alphabetic) && numbers::currency_shown(text).is_none())
        });
        let caption = worded.next().filter(|_| worded.next().is_none());
        let has_all = |field: &&str| line.cells.iter().any(|(at, _)| self.columns.get(field) == Some(at));
        let is_whole_record = kind != Kind::CostCentres && line.cells.len() > 1 && kind.required().iter().all(has_all);
        caption.is_some_and(|caption| {
            TOTALS.contains(&words(caption.1.text().unwrap_or_default()).join(" ").as_str())
                && !(is_whole_record && line.cells.first() != Some(caption))
        })
    }
}

/// A `# comment`, or a row without a letter or digit, such as a rule.
fn is_remark(line: &Line) -> bool {
    let texts = || line.cells.iter().map(|(_, cell)| cell.text());
    texts().all(|text| text.is_some_and(|text| !text.contains(char::is_alphanumeric)))
        || line.cells.len() == 1 && texts().flatten().all(|text| text.starts_with("# "))
}

fn delimited(bytes: &[u8], kind: Kind, options: &Options) -> Result<Vec<Line>> {
    let text = grid::text(bytes, options.encoding.as_deref())?;
    let mut best = (b',', (false, 0));
    for delimiter in *b",;\t|" {
        let score = Header::find(&grid::lines(&text, delimiter, MAX_TITLE_ROWS)?, kind).score(kind);
        if score > best.1 {
            best = (delimiter, score);
        }
    }
    grid::lines(&text, best.0, usize::MAX)
}

/// The one sheet that has the headings or, of several, the one that is named after the kind.
fn sheet(bytes: &[u8], kind: Kind, options: &Options) -> Result<Vec<Line>> {
    let sheets = grid::sheets(bytes, options.sheet.as_deref())?;
    let (mut fitting, others): (Vec<_>, Vec<_>) =
        sheets.into_iter().partition(|sheet| Header::find(&sheet.lines, kind).missing(kind).is_empty());
    let is_named = |sheet: &grid::Sheet| heading(&sheet.name).0 == heading(&name_of(&kind)).0;
    if fitting.iter().any(is_named) {
        fitting.retain(is_named);
    }
    if fitting.len() > 1 {
        let names: Vec<&str> = fitting.iter().map(|sheet| sheet.name.as_str()).collect();
        let message = format!("Nothing was imported. The sheets {} could each be meant.", names.join(", "));
        return Err(Error::new(Code::InvalidArgument, message, "Set sheet (--sheet) to one of them."));
    }
    // The nearest miss, so that the error names what it lacks.
    let nearest =
        || others.into_iter().max_by_key(|sheet| (Header::find(&sheet.lines, kind).columns.len(), sheet.lines.len()));
    Ok(fitting.pop().or_else(nearest).map(|sheet| sheet.lines).unwrap_or_default())
}
