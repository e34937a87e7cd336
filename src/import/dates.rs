//! Dates as spreadsheets and ERPs write them. A time of day is dropped.

use jiff::Span;
use jiff::civil::{Date, date};

use crate::domain::{DateOrder, words};

const MONTHS: [&str; 12] = [
    "jan january januar",
    "feb february februar",
    "mar march marz mrz",
    "apr april",
    "may mai",
    "jun june juni",
    "jul july juli",
    "aug august",
    "sep sept september",
    "oct october okt oktober",
    "nov november",
    "dec december dez dezember",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun";

pub enum Unreadable {
    NoDate,
    /// With the day first, and with the month first.
    Ambiguous(Date, Date),
}

pub fn read(text: &str, habit: Option<DateOrder>) -> Result<Date, Unreadable> {
    match (readings(text), habit) {
        ((Some(day_first), Some(month_first)), None) if day_first != month_first => {
            Err(Unreadable::Ambiguous(day_first, month_first))
        }
        ((_, Some(month_first)), Some(DateOrder::MonthFirst)) => Ok(month_first),
        ((day_first, month_first), _) => day_first.or(month_first).ok_or(Unreadable::NoDate),
    }
}

pub fn order_shown(text: &str) -> Option<DateOrder> {
    match readings(text) {
        (Some(_), None) => Some(DateOrder::DayFirst),
        (None, Some(_)) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// What it says with the day first, and with the month first. A form that leaves no doubt gives the same twice.
fn readings(text: &str) -> (Option<Date>, Option<Date>) {
    let untimed = match text.split_once(':') {
        Some((before, _)) => before.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('T'),
        None => text,
    };
    let mut parts = words(untimed);
    parts.retain(|part| !WEEKDAYS.split(' ').any(|weekday| weekday == part));
    let month = |part: &str| MONTHS.iter().position(|names| names.split(' ').any(|name| name == part));
    let named = |year: &str, name: &str, day: &str| {
        of(year, &(month(name)? + 1).to_string(), day.trim_end_matches(char::is_alphabetic))
    };
    let certain = match parts.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [digits] if digits.len() == 8 && digits.is_ascii() => of(&digits[..4], &digits[4..6], &digits[6..]),
        // The days since 1899, which is what a spreadsheet keeps.
        [days] | [days, _] if days.len() == 5 => (days.parse::<i32>().ok())
            .and_then(|days| date(1899, 12, 30).checked_add(Span::new().days(days)).ok())
            .filter(|date| is_plausible(*date)),
        [name, day, year] if month(name).is_some() => named(year, name, day),
        [year, name, day] if year.len() == 4 && month(name).is_some() => named(year, name, day),
        [day, name, year] if month(name).is_some() => named(year, name, day),
        [year, month, day] if year.len() == 4 => of(year, month, day),
        // Where dates are written with points, the day comes first.
        [day, month, year] if untimed.contains('.') => of(year, month, day),
        [first, second, year] => return (of(year, second, first), of(year, first, second)),
        _ => None,
    };
    (certain, certain)
}

fn of(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = year.parse::<i16>().ok()?.checked_add(if year.len() == 2 { 2000 } else { 0 })?;
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok().filter(|date| is_plausible(*date))
}

/// ERPs write the year 9999 for "no end".
fn is_plausible(date: Date) -> bool {
    (1970..2100).contains(&date.year()) || date.year() == 9999
}
