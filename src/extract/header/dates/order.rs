//! Whether the day or the month comes first: from a date that fits one order only, or else from hints that agree.

use jiff::ToSpan;

use super::{Habits, ORDERS};
use crate::domain::{DateOrder, Draft};
use crate::extract::text::{PrintedDate, Row, Token};

const USUAL_TERMS: [i32; 11] = [7, 8, 10, 14, 15, 20, 21, 28, 30, 45, 60];

/// The order of day and month, and whether anything settles it.
pub fn order(
    rows: &[Row],
    issued: Option<PrintedDate>,
    due: Option<PrintedDate>,
    habits: &Habits,
    draft: &Draft,
) -> (DateOrder, bool) {
    let only = |holds: &dyn Fn(DateOrder) -> bool| match ORDERS.map(holds) {
        [true, false] => Some(DateOrder::DayFirst),
        [false, true] => Some(DateOrder::MonthFirst),
        _ => None,
    };
    let dates: Vec<PrintedDate> = rows.iter().flat_map(Row::tokens).filter_map(Token::date).collect();
    let open = [issued, due].into_iter().flatten().find(|date| date.is_ambiguous());
    let separator = open.and_then(|date| date.separator);
    let alike =
        || dates.iter().filter(|date| date.separator.is_some() && (separator.is_none() || date.separator == separator));
    let proven = only(&|order| alike().any(|date| date.proves() == Some(order)));
    let spelled_out = || {
        only(&|order| {
            issued.is_some_and(|issued| {
                dates.iter().any(|date| !date.is_ambiguous() && date.reading(order) == issued.reading(order))
            })
        })
    };
    let span = |order: DateOrder| issued?.reading(order).zip(due?.reading(order));
    let days = |order: DateOrder| span(order).map(|(issued, due)| (due - issued).get_days());
    let by_terms = || {
        only(&|order| {
            days(order).is_some_and(|days| USUAL_TERMS.contains(&days))
                || span(order).is_some_and(|(issued, due)| issued.checked_add(1.month()).ok() == Some(due))
        })
    };
    let by_sense = || only(&|order| days(order).is_some_and(|days| (0..=120).contains(&days)));

    let of_currency = draft.invoice.currency.and_then(|currency| match currency.code() {
        "USD" | "EUR" | "CAD" | "JPY" | "CNY" | "PHP" | "KRW" | "TWD" | "ZAR" => None,
        _ => Some(DateOrder::DayFirst),
    });
    let is_dollars = draft.invoice.currency.is_none_or(|currency| currency.code() == "USD");
    let by_place = || {
        let mut orders = habits.regions.iter().map(|region| region.date_order).chain(of_currency.map(Some));
        let first = orders.next().flatten().filter(|first| orders.all(|other| other == Some(*first)));
        // English invoices in euros or dollars come from programs set to either order, wherever the parties are.
        first.filter(|first| match first {
            DateOrder::MonthFirst => is_dollars,
            DateOrder::DayFirst => {
                of_currency.is_some() || draft.invoice.currency.is_none() || !is_dollars && separator != Some('/')
            }
        })
    };
    let by_language = (!habits.in_english || separator == Some('.')).then_some(DateOrder::DayFirst);

    let hints = [by_terms().or_else(by_sense), by_language.or_else(by_place)];
    let agreed = match hints {
        [Some(by_dates), Some(by_habit)] if by_dates != by_habit => by_sense().or(by_language),
        [first, second] => first.or(second),
    };
    let settled = proven.or_else(spelled_out).or(agreed).or(habits.default);
    let likeliest = hints[0].or(habits.regions.first().and_then(|region| region.date_order)).unwrap_or(if is_dollars {
        DateOrder::MonthFirst
    } else {
        DateOrder::DayFirst
    });
    (settled.unwrap_or(likeliest), settled.is_some())
}
