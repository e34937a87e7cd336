//! Dates as invoices print them. `03/04/2026` keeps both readings until the document has been weighed.

use jiff::civil::Date;

use super::lexicon::LEXICON;
use crate::domain::DateOrder;

/// Ordinal endings and the small words between a date's parts.
const FILLERS: [&str; 11] = ["st", "nd", "rd", "th", "er", "o", "º", "de", "del", "of", "day"];
/// "25 de marzo de 2026"
pub const MOST_WORDS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PrintedDate {
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
    /// The separator of a date whose day and month are both digits and come before the year.
    pub separator: Option<char>,
}

#[derive(Clone, Copy)]
enum Part {
    Digits(i16, usize),
    Month(i8),
}

impl PrintedDate {
    fn certain(date: Option<Date>) -> Self {
        Self { day_first: date, month_first: date, separator: None }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(|symbol: char| !symbol.is_alphanumeric());
        let text = text.split_once('T').filter(|(_, time)| time.contains(':')).map_or(text, |(date, _)| date);
        let (parts, separators) = split(text)?;
        let day = |year: i16, digits: usize, month: i16, day: i16| {
            let year = if digits == 4 {
                year
            } else if year < 70 {
                2000 + year
            } else {
                1900 + year
            };
            Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        let one_separator = match separators[..] {
            [first, second] if first == second && "./-–".contains(first) => Some(first),
            ['年', '月', ..] => Some('-'),
            _ => None,
        };
        let date = match parts[..] {
            [Part::Digits(number, 1 | 2), Part::Month(month), Part::Digits(year, digits @ (2 | 4))]
            | [Part::Month(month), Part::Digits(number, 1 | 2), Part::Digits(year, digits @ (2 | 4))]
            | [Part::Digits(year @ 1900..=2200, digits @ 4), Part::Month(month), Part::Digits(number, 1 | 2)] => {
                // "May 1 - 31" is a span of days, not a date in 2031.
                if digits == 2
                    && matches!(parts[0], Part::Month(_))
                    && one_separator.is_none()
                    && !separators.contains(&',')
                {
                    return None;
                }
                Self::certain(day(year, digits, month.into(), number))
            }
            [Part::Digits(year @ 1900..=2200, 4), Part::Digits(month, 1 | 2), Part::Digits(number, 1 | 2)] => {
                one_separator.map(|_| Self::certain(day(year, 4, month, number)))?
            }
            [Part::Digits(first, 1 | 2), Part::Digits(second, 1 | 2), Part::Digits(year, digits @ (2 | 4))] => Self {
                day_first: day(year, digits, second, first),
                month_first: day(year, digits, first, second),
                separator: Some(one_separator?),
            },
            _ => return None,
        };
        // An impossible day is worth reporting only where the rest is clearly a date.
        let clearly_a_date = parts
            .iter()
            .all(|part| matches!(part, Part::Month(_) | Part::Digits(0..=31, _) | Part::Digits(1900..=2200, 4)));
        let year_is_plausible = parts.iter().all(|part| !matches!(part, Part::Digits(..1900 | 2201.., 4)));
        (year_is_plausible && (date.reading(DateOrder::DayFirst).is_some() || clearly_a_date)).then_some(date)
    }

    /// `20260321`, which is a date only where a caption says so.
    pub fn parse_compact(text: &str) -> Option<Self> {
        Date::strptime("%Y%m%d", text)
            .ok()
            .filter(|date| text.len() == 8 && (1990..2100).contains(&date.year()))
            .map(|date| Self::certain(Some(date)))
    }

    /// The date in the given order, or in the only one that is possible.
    pub fn reading(self, order: DateOrder) -> Option<Date> {
        match order {
            DateOrder::DayFirst => self.day_first.or(self.month_first),
            DateOrder::MonthFirst => self.month_first.or(self.day_first),
        }
    }

    pub fn is_ambiguous(self) -> bool {
        self.reading(DateOrder::DayFirst) != self.reading(DateOrder::MonthFirst)
    }

    /// The order that this date can only be in.
    pub fn proves(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

/// The numbers and month names in `text` and the marks between them; `None` if it holds anything else.
fn split(text: &str) -> Option<(Vec<Part>, Vec<char>)> {
    let is_letter = |symbol: char| symbol.is_alphabetic() && !"年月日".contains(symbol);
    let (mut parts, mut separators, mut rest) = (Vec::new(), Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = |same: &dyn Fn(char) -> bool| rest.find(|symbol| !same(symbol)).unwrap_or(rest.len());
        let length = if first.is_ascii_digit() {
            let length = run(&|symbol| symbol.is_ascii_digit());
            parts.push(Part::Digits(rest[..length].parse().ok()?, length));
            length
        } else if is_letter(first) {
            let length = run(&is_letter);
            if parts.is_empty()
                || length == rest.len()
                || !FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(&rest[..length]))
            {
                parts.push(Part::Month(LEXICON.month(&rest[..length])?));
            }
            length
        } else {
            separators.extend((first != ' ').then_some(first));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    Some((parts, separators))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn reads_one_day_in_many_spellings() {
        let spellings = [
            "21.03.2026",
            "21. 3. 2026",
            "03/21/26",
            "2026-03-21",
            "2026/3/21",
            "21-Mar-26",
            "21MAR2026",
            "March 21st, 2026",
            "21st of March 2026",
            "21. März 2026",
            "21 de marzo de 2026",
            "Mar 21 , 2026",
            "2026年3月21日",
            "2026-03-21T10:00:00Z",
        ];
        for text in spellings {
            let printed = PrintedDate::parse(text).unwrap_or_else(|| panic!("{text}"));
            assert_eq!(
                (printed.reading(DateOrder::DayFirst), printed.is_ambiguous()),
                (Some(date(2026, 3, 21)), false),
                "{text}"
            );
        }
    }

    #[test]
    fn keeps_both_readings_and_notices_impossible_days() {
        assert!(PrintedDate::parse("03/04/2026").unwrap().is_ambiguous());
        assert_eq!(PrintedDate::parse("31.02.2026").unwrap().reading(DateOrder::DayFirst), None);
    }

    #[test]
    fn leaves_other_numbers_alone() {
        for text in ["12-34-56", "1 2 2026", "May 1 - 31", "1,250.00", "10/20/3000"] {
            assert_eq!(PrintedDate::parse(text), None, "{text}");
        }
    }
}
