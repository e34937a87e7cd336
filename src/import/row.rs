//! One row's cells as values. `None` is an empty cell, or a column that the file does not have.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::grid::{Cell, Line};
use super::{Fault, Table, dates, numbers};
use crate::domain::{Currency, words};

/// A spreadsheet keeps no more digits of a number than this.
const MAX_EXACT_DIGITS: usize = 15;
const MAX_QUOTED_CHARS: usize = 60;

pub type Read<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub table: &'a Table,
    pub line: &'a Line,
}

impl<'a> Row<'a> {
    pub fn fault(self, field: &str, message: impl Into<String>) -> Fault {
        self.table.fault(self.line.row, Some(field), message)
    }

    pub fn has_column(self, field: &str) -> bool {
        self.table.header.columns.contains_key(field)
    }

    pub fn cell(self, field: &str) -> Read<Option<&'a Cell>> {
        let column = self.table.header.columns.get(field);
        match self.line.cells.iter().find(|(at, _)| Some(at) == column) {
            Some((_, Cell::Broken(error))) => Err(self.fault(field, format!("The cell holds {}.", quoted(error)))),
            found => Ok(found.map(|(_, cell)| cell)),
        }
    }

    pub fn required<T>(self, field: &str, read: fn(Self, &str) -> Read<Option<T>>) -> Read<T> {
        let lack =
            if self.has_column(field) { "The cell is empty.".into() } else { format!("It needs a column {field}.") };
        read(self, field)?.ok_or_else(|| self.fault(field, lack))
    }

    pub fn text(self, field: &str) -> Read<Option<String>> {
        Ok(self.cell(field)?.map(|cell| match cell {
            Cell::Text(text) | Cell::Broken(text) => text.clone(),
            Cell::Number(number) => number.to_string(),
            Cell::Date(date) => date.to_string(),
        }))
    }

    /// A code, unless a spreadsheet has taken it for a number or a date and so changed it.
    pub fn code(self, field: &str) -> Read<Option<String>> {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_mangled = match self.cell(field)? {
            Some(Cell::Date(_)) => true,
            Some(Cell::Number(number)) => number.trunc().to_string().len() > MAX_EXACT_DIGITS,
            Some(Cell::Text(text)) => text
                .to_uppercase()
                .split_once("E+")
                .is_some_and(|(digits, power)| is_digits(&digits.replace(['.', ','], "")) && is_digits(power)),
            _ => false,
        };
        if is_mangled {
            return Err(
                self.fault(field, "A spreadsheet has changed this code. Format the column as text and enter it again.")
            );
        }
        let whole =
            |code: String| code.strip_suffix(".0").filter(|digits| is_digits(digits)).map_or(code.clone(), Into::into);
        Ok(self.text(field)?.map(whole))
    }

    /// Several values in one cell.
    pub fn list(self, field: &str, marks: &[char]) -> Read<Vec<String>> {
        let text = self.code(field)?.unwrap_or_default();
        Ok(text.split(marks).map(str::trim).filter(|part| !part.is_empty()).map(Into::into).collect())
    }

    pub fn number(self, field: &str) -> Read<Option<Decimal>> {
        let text = match self.cell(field)? {
            None => return Ok(None),
            Some(Cell::Number(number)) => return Ok(Some(*number)),
            Some(Cell::Text(text)) => text,
            Some(_) => return Err(self.fault(field, "The cell holds a date, not a number.")),
        };
        let bare = if field == "discount" { text.trim_end_matches('%') } else { text };
        numbers::read(bare, self.table.decimal_mark).map(Some).map_err(|unreadable| {
            let problem = match unreadable {
                numbers::Unreadable::NoNumber => "is not a number".into(),
                numbers::Unreadable::Ambiguous(point, comma) => {
                    format!("may be {point} or {comma}. Set decimal_mark (--decimal-mark) to point or comma")
                }
            };
            self.fault(field, format!("{} {problem}.", quoted(text)))
        })
    }

    pub fn line_number(self, field: &str) -> Read<Option<u32>> {
        let whole = |number: Decimal| u32::try_from(number).ok().filter(|_| number.is_integer());
        let checked =
            |number| whole(number).ok_or_else(|| self.fault(field, format!("{number} is not a whole number.")));
        self.number(field)?.map(checked).transpose()
    }

    pub fn date(self, field: &str) -> Read<Option<Date>> {
        let Some(text) = self.text(field)? else { return Ok(None) };
        dates::read(&text, self.table.date_order).map(Some).map_err(|unreadable| {
            let problem = match unreadable {
                dates::Unreadable::NoDate => "is not a date such as 2026-03-21".into(),
                dates::Unreadable::Ambiguous(day_first, month_first) => {
                    format!("may be {day_first} or {month_first}. Set date_order (--date-order) to dmy or mdy")
                }
            };
            self.fault(field, format!("{} {problem}.", quoted(&text)))
        })
    }

    /// The currency of the amount in `field`: of the currency column, the heading, the amount, or else the caller.
    pub fn currency_of(self, field: &str, above: Option<Currency>) -> Read<Currency> {
        let stated = self.text("currency")?.map(|text| {
            (text.parse().ok().or_else(|| Currency::from_code(numbers::currency_shown(&text)?)))
                .ok_or_else(|| self.fault("currency", format!("{} is not a currency code such as EUR.", quoted(&text))))
        });
        let header = &self.table.header;
        let headed = header.columns.get(field).and_then(|at| header.currencies.get(at)).copied();
        let shown = self.cell(field)?.and_then(Cell::text).and_then(numbers::currency_shown);
        let found =
            stated.transpose()?.or(above).or(headed).or(shown.and_then(Currency::from_code)).or(self.table.currency);
        let currency = found.ok_or_else(|| {
            self.fault("currency", "There is no currency. Give it in a column, or set currency (--currency).")
        })?;
        if headed.is_some_and(|headed| headed != currency)
            || shown.is_some_and(|codes| !codes.contains(currency.code()))
        {
            return Err(self.fault(field, format!("The amount is not in {currency}, as the row is.")));
        }
        Ok(currency)
    }

    /// The value whose words, divided by `|`, include the cell's.
    pub fn choice<T: Copy>(self, field: &str, choices: &[(T, &str)]) -> Read<Option<T>> {
        let Some(text) = self.text(field)? else { return Ok(None) };
        let key = words(&text).join(" ");
        let found = choices.iter().find(|(_, names)| names.split('|').any(|name| name == key));
        found.map(|(value, _)| Some(*value)).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().filter_map(|(_, names)| names.split('|').next()).collect();
            self.fault(field, format!("{} is not one of {}.", quoted(&text), names.join(", ")))
        })
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(MAX_QUOTED_CHARS).collect::<String>())
}
