//! Stamps and sentences that call a finished reading into question. They hold it for review, and change no value.

use rust_decimal::Decimal;

use super::text::{Cell, Row, Tag, Token};
use crate::domain::{DocumentType, Finding, FindingCode, Invoice};
use crate::validate::show;

const LONGEST_STAMP: usize = 7;

/// `table_row` is where the lines start.
pub fn of(rows: &[Row], table_row: Option<usize>, invoice: &Invoice) -> Vec<Finding> {
    if invoice.document_type == DocumentType::Other {
        return Vec::new();
    }
    let head = rows.iter().take(table_row.unwrap_or(rows.len())).take_while(|row| row.page == rows[0].page);
    let stamp = head
        .flat_map(|row| &row.cells)
        .find(|cell| is_stamp(cell))
        .map(|cell| format!("\"{}\" suggests a draft, a cancelled invoice or a reminder.", cell.text()));
    let credit = credits_its_total(rows, invoice)
        .then(|| "The document is titled as an invoice, but calls its total a credit.".to_owned());
    let not_payable =
        stamp.or(credit).map(|message| Finding::review(FindingCode::NotPayable, message).on("document_type"));
    not_payable.into_iter().chain(other_sum_asked_for(rows, invoice)).collect()
}

/// "Pro forma no. 12" only refers to another document.
fn is_stamp(cell: &Cell) -> bool {
    let refers = |end: usize| {
        cell.tokens[end..].iter().any(Token::has_digit) || cell.mentions(Tag::BareNumber) || cell.text().ends_with(':')
    };
    cell.words() <= LONGEST_STAMP && cell.captions(Tag::Caution.into()).any(|caution| !refers(caution.tokens.end))
}

fn credits_its_total(rows: &[Row], invoice: &Invoice) -> bool {
    let is_total = |token: &Token| {
        token.number().is_some_and(|number| Some(number.value) == invoice.total && number.value > Decimal::ZERO)
    };
    invoice.document_type == DocumentType::Invoice
        && invoice.prepaid.is_none()
        && rows.iter().any(|row| row.mentions(Tag::CreditTotal) && row.tokens().any(is_total))
}

/// A sentence that asks for a sum which is of the invoice's size, but not what the figures leave to pay.
fn other_sum_asked_for(rows: &[Row], invoice: &Invoice) -> Option<Finding> {
    let total = invoice.total?.abs();
    let known =
        [Some(total), invoice.amount_due, invoice.previous_balance, invoice.prepaid.map(|paid| total - paid.abs())];
    let is_known = |value: Decimal| known.into_iter().flatten().any(|known| known.abs() == value);
    let is_rival = |value: &Decimal| (total / Decimal::from(5)..total * Decimal::TWO).contains(value);
    rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell))).find_map(|(row, cell)| {
        let mentions = |tags: &[Tag]| tags.iter().any(|tag| cell.mentions(*tag));
        let asks = cell.words() > 2
            && row.cells.len() == 1
            && mentions(&[Tag::Due, Tag::Transfer, Tag::DirectDebit])
            && !mentions(&[Tag::Discount, Tag::Aside, Tag::Charge, Tag::Previous, Tag::Tax]);
        let amounts = cell
            .tokens
            .iter()
            .filter_map(Token::number)
            .filter(|number| asks && number.is_money() && number.value.scale() == 2);
        let amounts: Vec<Decimal> = amounts.map(|number| number.value.abs()).collect();
        let rival = amounts.iter().copied().rfind(is_rival).filter(|_| !amounts.iter().copied().any(is_known))?;
        let message = format!(
            "A sentence on page {} asks for {}, which does not follow from the total of {}.",
            row.page,
            show(rival),
            show(total)
        );
        Some(Finding::review(FindingCode::ConflictingValues, message).on("amount_due"))
    })
}
