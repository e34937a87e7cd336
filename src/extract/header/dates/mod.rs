//! The issue date, due date and service period, with day and month in the one order that the document keeps to.

mod issued;
mod order;

use issued::{Candidate, issue_dates};
use jiff::civil::Date;
use order::order;

use super::region::Region;
use crate::domain::{DateOrder, Draft, Finding, FindingCode, Period};
use crate::extract::beside::{self, Captioned, HEADER, Place};
use crate::extract::record;
use crate::extract::text::{Cell, Found, PrintedDate, Row, Tag, Tags, Token};

const ORDERS: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];
const LEAST_SCORE: f32 = 3.2;

/// What, beyond the dates themselves, hints at their order.
pub struct Habits<'a> {
    pub regions: &'a [Region],
    pub in_english: bool,
    pub default: Option<DateOrder>,
}

pub fn read(rows: &[Row], number_row: Option<usize>, habits: &Habits, draft: &mut Draft) {
    let mut candidates = issue_dates(rows, number_row).into_iter();
    let issued = candidates.next();
    let due = due_date_in_full(rows)
        .or_else(|| due_date(rows))
        .or_else(|| due_date_in_sentence(rows, issued.as_ref()?.found.value));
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

/// Under terms that offer a discount for paying early, the due date is the one for paying in full.
fn due_date_in_full(rows: &[Row]) -> Option<Found<PrintedDate>> {
    let cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.page, cell)));
    cells
        .filter(|(_, cell)| {
            cell.mentions(Tag::InFull)
                && !cell.tokens.iter().any(|token| token.number().is_some_and(|number| number.is_percent()))
        })
        .find_map(|(page, cell)| only_date(page, cell))
}

fn only_date(page: u32, cell: &Cell) -> Option<Found<PrintedDate>> {
    let mut dates = cell.tokens.iter().filter_map(|token| Some((token.date()?, token)));
    let (date, token) = dates.next().filter(|_| dates.next().is_none())?;
    Some(Found::new(date, page, std::slice::from_ref(token)))
}

/// The only date in a sentence that asks for payment or announces its collection.
fn due_date_in_sentence(rows: &[Row], issued: PrintedDate) -> Option<Found<PrintedDate>> {
    let mut cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.page, cell)));
    cells.find_map(|(page, cell)| {
        let mentions = |tags: &[Tag]| tags.iter().any(|tag| cell.mentions(*tag));
        let asks = cell.words() > 3
            && mentions(&[Tag::Instruction, Tag::Transfer, Tag::DirectDebit, Tag::BuyerAccount])
            && !mentions(&[Tag::Discount, Tag::Aside, Tag::AlreadyPaid, Tag::Previous, Tag::Period]);
        let is_later = |date: PrintedDate, order| {
            date.reading(order).zip(issued.reading(order)).is_some_and(|(due, issued)| due > issued)
        };
        only_date(page, cell).filter(|found| asks && ORDERS.into_iter().any(|order| is_later(found.value, order)))
    })
}

fn period(rows: &[Row], order: DateOrder) -> Option<Found<Period>> {
    beside::captions(rows, Tag::Period.into()).flat_map(|captioned| captioned.values()).find_map(|value| {
        let mut dates = value.tokens.iter().filter_map(|token| token.date()?.reading(order));
        let (start, end) = (dates.next()?, dates.next()?);
        (start <= end).then(|| Found::new(Period { start, end }, rows[value.row].page, value.tokens))
    })
}
