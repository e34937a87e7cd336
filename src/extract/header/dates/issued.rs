//! Everything that may be the issue date, scored by its caption and by how near it stands to the invoice number.

use super::date_beside;
use crate::extract::beside::{self, HEADER};
use crate::extract::header::numbers::has_credit_title;
use crate::extract::text::{Cell, Found, PrintedDate, Row, Spot, TITLES, Tag, Tags, Token};

const OTHER_DOCUMENTS: Tags =
    Tags::of(&[Tag::PoNumber, Tag::OrderNumber, Tag::DeliveryNote, Tag::OurReference, Tag::OtherNumber]);

pub struct Candidate {
    pub found: Found<PrintedDate>,
    pub score: f32,
}

/// Best first.
pub fn issue_dates(rows: &[Row], number_row: Option<usize>) -> Vec<Candidate> {
    let first_page = rows.first().map_or(0, |row| row.page);
    let nearness = |row: usize| {
        number_row.map_or(0.0, |number| 1.0 / (1.0 + 0.3 * number.abs_diff(row) as f32)) - 0.02 * row.min(50) as f32
    };
    let mut candidates = Vec::new();
    let has_credit_title = has_credit_title(rows);
    let mut claimed = Vec::new();
    let dated = Tags::of(&[Tag::IssueDate, Tag::Date, Tag::DueDate, Tag::OtherDate, Tag::Period]);
    for captioned in beside::captions(rows, dated).take(400) {
        let Some((found, closeness)) = date_beside(&captioned) else { continue };
        claimed.push(found.evidence.clone());
        let row = &rows[captioned.row];
        let in_table = row.cells.iter().any(|cell| cell.share(Tags::of(&[Tag::Description, Tag::Quantity])) > 0.8)
            && captioned.rest().is_empty()
            && !row.mentions(Tag::InvoiceNumber);
        let names_invoice = || {
            let cites = |row: &Row| {
                (row.mentions(Tag::InvoiceNumber) || row.mentions(Tag::PrecedingInvoice))
                    && !row.mentions(Tag::CreditTitle)
            };
            let cell = captioned.own_cell();
            has_credit_title
                && !cell.mentions(Tag::CreditTitle)
                && (cell.mentions(Tag::InvoiceTitle) || rows[..captioned.row].last().is_some_and(cites))
        };
        let worth: f32 = match captioned.words_before() {
            // On a credit note, "Invoice date" may be that of the invoice which it credits.
            _ if captioned.has(Tag::IssueDate) && names_invoice() => 5.0,
            _ if captioned.has(Tag::IssueDate) && captioned.words_before() <= 2 => 10.0,
            _ if captioned.has(Tag::IssueDate) => 6.0,
            0 if captioned.has(Tag::Date) && in_table => 2.0,
            0 if captioned.has(Tag::Date) => 7.0,
            _ if captioned.has(Tag::Date) => 3.0,
            _ => continue,
        };
        // Beside another number, as in "Order no. | Dated", a bare "Date" is that document's.
        let names_another =
            |cell: &Cell| cell.opening(HEADER).is_some_and(|caption| caption.tags.meets(OTHER_DOCUMENTS));
        let before = row.cells[..captioned.cell].last();
        let runs_into = |before: &Cell| {
            before.tokens.iter().any(Token::has_digit)
                && captioned.rect().left - before.rect.right < 2.5 * before.rect.height()
        };
        let worth = match () {
            () if captioned.has(Tag::IssueDate) => worth,
            () if names_another(captioned.own_cell())
                || before.is_some_and(|before| names_another(before) && runs_into(before)) =>
            {
                worth.min(2.5)
            }
            () if before.is_some_and(names_another) => worth - 1.5,
            () => worth,
        };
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
