//! The issue date, due date and service period, with day and month in the one order that the document keeps to.

use jiff::ToSpan;
use jiff::civil::Date;

use super::region::Region;
use crate::domain::{DateOrder, Draft, Finding, FindingCode, Period};
use crate::extract::beside::{self, Captioned, HEADER, Place};
use crate::extract::record;
use crate::extract::text::{Found, PrintedDate, Row, Spot, TITLES, Tag, Tags, Token};

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];
const LEAST_SCORE: f32 = 3.2;
const USUAL_TERMS: [i32; 11] = [7, 8, 10, 14, 15, 20, 21, 28, 30, 45, 60];

/// What, beyond the dates themselves, hints at their order.
pub struct Habits<'a> {
    pub regions: &'a [Region],
    pub in_english: bool,
    pub default: Option<DateOrder>,
}

struct Candidate {
    found: Found<PrintedDate>,
    score: f32,
}

pub fn read(rows: &[Row], number_row: Option<usize>, habits: &Habits, draft: &mut Draft) {
    let mut candidates = issue_dates(rows, number_row).into_iter();
    let issued = candidates.next();
    let due = due_date(rows).or_else(|| due_date_in_sentence(rows, issued.as_ref()?.found.value));
    let (order, is_settled) =
        order(rows, issued.as_ref().map(|issued| issued.found.value), due.as_ref().map(|due| due.value), habits, draft);

    if let Some(Candidate { found, score }) = &issued {
        let [day_first, month_first] = ORDERS.map(|order| found.value.reading(order));
        let own = found.value.reading(order);
        let rival = candidates
            .filter(|other| other.score > score - 0.3)
            .find_map(|other| other.found.value.reading(order).filter(|date| Some(*date) != own));
        let finding = match (day_first.zip(month_first), own.zip(rival)) {
            (Some((first, second)), _) if first != second && !is_settled => {
                let message = format!(
                    "The issue date may be {first} or {second}, and nothing on the page settles it. Set CROSSFOOT_DATE_ORDER if it is always the same."
                );
                Some(Finding::review(FindingCode::AmbiguousDate, message))
            }
            (_, Some((own, rival))) => Some(Finding::review(
                FindingCode::ConflictingValues,
                format!("Both {own} and {rival} may be the issue date."),
            )),
            _ if *score < LEAST_SCORE => own.map(|own| {
                Finding::review(
                    FindingCode::ConflictingValues,
                    format!("{own} is not clearly captioned as the issue date."),
                )
            }),
            _ => None,
        };
        draft.findings.extend(finding.map(|finding| finding.on("issue_date")));
    }
    draft.invoice.issue_date = settle(draft, "issue_date", issued.map(|issued| issued.found), order);
    let due_is_open = !is_settled && due.as_ref().is_some_and(|due| due.value.is_ambiguous());
    draft.invoice.due_date = settle(draft, "due_date", due, order);
    if let Some(due) = draft
        .invoice
        .due_date
        .filter(|_| due_is_open && draft.findings.iter().all(|finding| finding.code != FindingCode::AmbiguousDate))
    {
        let message = format!("The due date was read as {due}, but its day and month may be the other way round.");
        draft.findings.push(Finding::warning(FindingCode::AmbiguousDate, message).on("due_date"));
    }
    draft.invoice.service_period = record(draft, "service_period", period(rows, order));
}

fn settle(draft: &mut Draft, field: &str, printed: Option<Found<PrintedDate>>, order: DateOrder) -> Option<Date> {
    let Found { value, evidence, doubtful } = printed?;
    let Some(value) = value.reading(order) else {
        draft.findings.push(
            Finding::review(FindingCode::InvalidDate, format!("{} is not a day of the calendar.", evidence.text()))
                .on(field),
        );
        return None;
    };
    record(draft, field, Some(Found { value, evidence, doubtful }))
}

fn date_of(token: &Token) -> Option<PrintedDate> {
    token.date().or_else(|| PrintedDate::parse_compact(&token.text))
}

/// The date beside a caption. A weekday or a place may come first.
fn date_beside(captioned: &Captioned) -> Option<(Found<PrintedDate>, f32)> {
    captioned.values().into_iter().find_map(|value| {
        let index = value.tokens.iter().take(3).position(Token::has_digit)?;
        let token = &value.tokens[index];
        let other_caption = value.cell.captions(HEADER).any(|caption| {
            let rect = value.cell.rect_of(caption.tokens.clone());
            rect.left >= value.tokens[0].rect.left && rect.right <= token.rect.left && !caption.tags.has(Tag::Date)
        });
        let found = Found::new(
            date_of(token).filter(|_| !other_caption)?,
            captioned.rows[value.row].page,
            std::slice::from_ref(token),
        );
        Some((
            found,
            value.closeness
                - 0.05 * index as f32
                - if value.place == Place::Below && value.cell.words() > 2 { 0.2 } else { 0.0 },
        ))
    })
}

/// Everything that may be the issue date, best first.
fn issue_dates(rows: &[Row], number_row: Option<usize>) -> Vec<Candidate> {
    let first_page = rows.first().map_or(0, |row| row.page);
    let nearness = |row: usize| {
        number_row.map_or(0.0, |number| 1.0 / (1.0 + 0.3 * number.abs_diff(row) as f32)) - 0.02 * row.min(50) as f32
    };
    let mut candidates = Vec::new();
    let mut claimed = Vec::new();
    let dated = Tags::of(&[Tag::IssueDate, Tag::Date, Tag::DueDate, Tag::OtherDate, Tag::Period]);
    for captioned in beside::captions(rows, dated).take(400) {
        let Some((found, closeness)) = date_beside(&captioned) else { continue };
        claimed.push(found.evidence.clone());
        let row = &rows[captioned.row];
        let in_table = row.cells.iter().any(|cell| cell.share(Tags::of(&[Tag::Description, Tag::Quantity])) > 0.8)
            && captioned.rest().is_empty()
            && !row.mentions(Tag::InvoiceNumber);
        let worth = match captioned.words_before() {
            _ if captioned.has(Tag::IssueDate) && captioned.words_before() <= 2 => 10.0,
            _ if captioned.has(Tag::IssueDate) => 6.0,
            0 if captioned.has(Tag::Date) && in_table => 2.0,
            0 if captioned.has(Tag::Date) => 7.0,
            _ if captioned.has(Tag::Date) => 3.0,
            _ => continue,
        };
        // Beside another number, as in "Order no. | Dated", a bare "Date" is that document's.
        let of_another =
            captioned.cell.checked_sub(1).and_then(|before| row.cells[before].opening(HEADER)).is_some_and(|before| {
                before.tags.has_any(&[
                    Tag::PoNumber,
                    Tag::OrderNumber,
                    Tag::DeliveryNote,
                    Tag::OurReference,
                    Tag::OtherNumber,
                ])
            });
        let worth = if of_another && !captioned.has(Tag::IssueDate) { worth - 1.5 } else { worth };
        let later = if row.page == first_page { 0.0 } else { 2.0 };
        candidates.push(Candidate { found, score: worth * (0.5 + closeness / 2.0) + nearness(captioned.row) - later });
    }

    // With no caption: after the number, as in "Invoice 12 of 1 May", or alone at the head of a letter.
    for (index, row) in rows.iter().enumerate().take_while(|(_, row)| row.page == first_page) {
        for (spot, token) in row.spots(index).filter(|(_, token)| token.date().is_some()) {
            let found = spot.found(token.date().expect("filtered above"), rows);
            if let Some(worth) =
                uncaptioned_worth(rows, spot, number_row).filter(|_| !claimed.contains(&found.evidence))
            {
                candidates.push(Candidate { found, score: worth + nearness(index) });
            }
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    candidates
}

fn uncaptioned_worth(rows: &[Row], spot: Spot, number_row: Option<usize>) -> Option<f32> {
    let row = &rows[spot.row];
    let cell = &row.cells[spot.cell];
    let names_document = |row: &Row| {
        row.cells.iter().any(|cell| {
            cell.opening(HEADER).is_some_and(|caption| caption.tags.meets(TITLES.and(Tag::InvoiceNumber.into())))
        })
    };
    let is_one_of_two = cell.tokens.iter().filter(|token| token.date().is_some()).count() > 1;
    let by_number = number_row.is_some_and(|number| {
        spot.row == number || spot.row == number + 1 && spot.token == 0 && rows[number].mentions(Tag::On)
    });
    let after_on = cell.captions(Tag::On.into()).any(|on| on.tokens.end == spot.token) || spot.token == 0;
    let is_captioned_otherwise = cell.words() <= 1 && spot.cell > 0 && {
        let before = &row.cells[spot.cell - 1];
        before.words() > 0
            && before.text().ends_with(':')
            && before.opening(HEADER).is_none_or(|caption| !caption.tags.has(Tag::InvoiceNumber))
    };
    let in_table = row.tokens().any(|token| token.number().is_some_and(|number| number.is_money()));
    match () {
        () if by_number
            && after_on
            && !is_captioned_otherwise
            && (names_document(row) || number_row.is_some_and(|number| names_document(&rows[number])))
            && cell.words() + spot.token > 0 =>
        {
            Some(7.5)
        }
        () if after_on
            && spot.token > 2
            && !is_one_of_two
            && cell
                .opening(HEADER)
                .is_some_and(|caption| caption.tags.has_any(&[Tag::InvoiceTitle, Tag::CreditTitle])) =>
        {
            Some(7.0)
        }
        () if is_one_of_two
            || in_table
            || is_captioned_otherwise
            || cell.tokens[..spot.token].iter().any(|token| token.text.ends_with(':')) =>
        {
            None
        }
        () if spot.token == 0 && (by_number || spot.cell > 0 && row.cells[spot.cell - 1].share(TITLES) > 0.9) => {
            Some(6.0)
        }
        () if cell.tokens[spot.token + 1..].iter().all(|token| token.text.contains(':') || token.text.len() <= 3)
            && cell.words() <= 4
            && cell.captions(HEADER).all(|caption| caption.tags.meets(TITLES)) =>
        {
            Some(4.0)
        }
        () => None,
    }
}

fn due_date(rows: &[Row]) -> Option<Found<PrintedDate>> {
    let candidates = beside::captions(rows, Tags::of(&[Tag::DueDate, Tag::Terms])).take(100).filter_map(|captioned| {
        let (found, closeness) = date_beside(&captioned)?;
        let closeness = closeness - if captioned.has(Tag::DueDate) { 0.0 } else { 0.4 };
        let cell = captioned.own_cell();
        let for_discount = cell
            .captions(Tags::of(&[Tag::Aside, Tag::Discount]))
            .any(|caption| caption.tokens.start < captioned.caption.tokens.end + 8);
        // Terms that offer a discount for paying early name the real due date last.
        let latest = cell
            .tokens
            .iter()
            .filter_map(|token| Some((token.date()?, token)))
            .max_by_key(|(date, _)| date.reading(DateOrder::DayFirst));
        let found = latest
            .filter(|_| for_discount)
            .map_or(found, |(date, token)| Found::new(date, captioned.page(), std::slice::from_ref(token)));
        Some((found, closeness - 0.1 * captioned.words_before().min(3) as f32 - if for_discount { 0.5 } else { 0.0 }))
    });
    candidates.reduce(|best, next| if next.1 > best.1 + 0.2 { next } else { best }).map(|(found, _)| found)
}

/// The only date in a sentence that asks for payment or announces its collection.
fn due_date_in_sentence(rows: &[Row], issued: PrintedDate) -> Option<Found<PrintedDate>> {
    let mut cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.page, cell)));
    cells.find_map(|(page, cell)| {
        let mentions = |tags: &[Tag]| tags.iter().any(|tag| cell.mentions(*tag));
        let asks = cell.words() > 3
            && mentions(&[Tag::Instruction, Tag::Transfer, Tag::DirectDebit, Tag::BuyerAccount])
            && !mentions(&[Tag::Discount, Tag::Aside, Tag::AlreadyPaid, Tag::Previous, Tag::Period]);
        let mut dates = cell.tokens.iter().filter_map(|token| Some((token.date()?, token)));
        let (date, token) = dates.next().filter(|_| asks && dates.next().is_none())?;
        let is_later = ORDERS
            .into_iter()
            .any(|order| date.reading(order).zip(issued.reading(order)).is_some_and(|(due, issued)| due > issued));
        is_later.then(|| Found::new(date, page, std::slice::from_ref(token)))
    })
}

fn period(rows: &[Row], order: DateOrder) -> Option<Found<Period>> {
    beside::captions(rows, Tag::Period.into()).flat_map(|captioned| captioned.values()).find_map(|value| {
        let mut dates = value.tokens.iter().filter_map(|token| token.date()?.reading(order));
        let (start, end) = (dates.next()?, dates.next()?);
        (start <= end).then(|| Found::new(Period { start, end }, rows[value.row].page, value.tokens))
    })
}

/// The order of day and month, and whether anything settles it.
fn order(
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
