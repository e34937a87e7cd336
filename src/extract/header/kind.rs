//! What the document calls itself: an invoice, a credit note, or something that only looks like one.

use crate::domain::{DocumentType, Draft, Finding, FindingCode};
use crate::extract::beside::{self, Captioned, HEADER};
use crate::extract::record;
use crate::extract::text::{Found, Row, TITLES, Tag, Token};

pub struct Title {
    pub tag: Tag,
    pub score: f32,
    page: u32,
    /// Counted within its page.
    row: usize,
    found: Found<()>,
}

/// A title this prominent starts a document.
pub const PROMINENT: f32 = 3.0;

/// The titles on the first of these rows' pages, the most prominent first.
pub fn titles(rows: &[Row]) -> Vec<Title> {
    let rows = &rows[..rows.partition_point(|row| row.page == rows[0].page)];
    let mut sizes: Vec<f32> = rows.iter().flat_map(Row::tokens).map(|token| token.size).collect();
    sizes.sort_by(f32::total_cmp);
    let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(1.0).max(1.0);
    let kinds = [
        Tag::OtherTitle,
        Tag::CreditTitle,
        Tag::CorrectionTitle,
        Tag::InvoiceTitle,
        Tag::StatementTitle,
        Tag::ReceiptTitle,
    ];

    let mut titles = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        for (cell_index, cell) in row.cells.iter().enumerate() {
            let Some(caption) = cell.captions(TITLES).next() else { continue };
            let captioned = Captioned { rows, row: index, cell: cell_index, caption };
            let field = cell
                .captions(HEADER)
                .find(|field| field.tokens.contains(&caption.tokens.start))
                .filter(|field| field.letters() > caption.letters());
            let is_own_field = field.is_none_or(|field| {
                field.tags.has_any(&[Tag::InvoiceNumber, Tag::DocumentNumber, Tag::IssueDate])
                    || field.tags.has(Tag::OtherNumber)
            });
            let Some(tag) = kinds.into_iter().find(|tag| caption.tags.has(*tag)).filter(|_| is_own_field) else {
                continue;
            };
            let size = cell.tokens[caption.tokens.start].size / usual;
            let other_words = cell.words().saturating_sub(field.unwrap_or(caption).tokens.len());
            let is_captioning = field.is_some()
                || cell.tokens[caption.tokens.end - 1].text.ends_with(':')
                || tag != Tag::InvoiceTitle
                    && row.cells.len() > 1
                    && size < 1.15
                    && captioned.right().is_some_and(|value| value.tokens.iter().any(Token::has_digit));
            let plainness = match other_words {
                0..=1 if is_captioning => 0.5,
                0 => 2.0,
                1 => 1.5,
                2..=4 if caption.starts_cell() || size > 1.15 => 0.5,
                _ if size > 1.15 || field.is_some() && caption.starts_cell() => 0.0,
                _ => continue,
            };
            let is_bold = cell.tokens[caption.tokens.start].bold;
            let score = plainness + 2.0 * size.min(2.5) + if is_bold { 0.3 } else { 0.0 }
                - 1.5 * index as f32 / rows.len() as f32
                - if field.is_some_and(|field| field.tags.has(Tag::OtherNumber)) { 1.0 } else { 0.0 };
            titles.push(Title {
                tag,
                score,
                page: row.page,
                row: index,
                found: Found::new((), row.page, &cell.tokens[caption.tokens.clone()]),
            });
        }
    }
    titles.sort_by(|a, b| b.score.total_cmp(&a.score));
    titles
}

/// A form titled "Invoice" may state its real type on the next rows.
fn credit_follows(rows: &[Row], title: &Title) -> bool {
    let mut next =
        rows.iter().filter(|row| row.page == title.page).skip(title.row + 1).take(2).flat_map(|row| &row.cells);
    next.any(|cell| {
        cell.words() <= 7 && cell.captions(Tag::CreditTitle.into()).any(|credit| credit.tokens.end == cell.tokens.len())
    })
}

/// Decides the type, once the number and the amounts are read.
pub fn read(rows: &[Row], draft: &mut Draft) {
    let mentions = |tag: Tag| rows.iter().any(|row| row.mentions(tag));
    let has_own_number = beside::captions(rows, Tag::InvoiceNumber.into())
        .any(|captioned| captioned.words_before() == 0 && !captioned.values().is_empty());
    let invoice = &draft.invoice;
    let is_negative = invoice.total.is_some_and(|total| total.is_sign_negative());
    let has_sums = invoice.total.is_some();
    // A cover page may come before the invoice.
    let titles = rows
        .chunk_by(|a, b| a.page == b.page)
        .take(2)
        .map(titles)
        .find(|titles| !titles.is_empty())
        .unwrap_or_default();
    let title = titles.first();
    let rival = |tag: Tag| {
        titles.iter().find(|other| other.tag == tag && title.is_some_and(|title| other.score > title.score - 0.4))
    };
    let bills_charges = invoice.due_date.is_some()
        && (invoice.previous_balance.is_some() || invoice.tax_total.is_some() || invoice.amount_due.is_some())
        && !has_own_number;

    let (kind, doubt) = match title.map(|title| title.tag) {
        _ if mentions(Tag::NotAnInvoice) => (DocumentType::Other, None),
        Some(Tag::OtherTitle) if rival(Tag::InvoiceTitle).is_some() && has_own_number => {
            (DocumentType::Invoice, Some("The document is also titled as something other than an invoice."))
        }
        Some(Tag::OtherTitle) => (DocumentType::Other, None),
        Some(Tag::CreditTitle) if mentions(Tag::SelfBilled) && !is_negative => (DocumentType::Invoice, None),
        Some(Tag::CreditTitle) => (DocumentType::CreditNote, None),
        Some(Tag::CorrectionTitle) if is_negative => (DocumentType::CreditNote, None),
        Some(Tag::CorrectionTitle) => (
            DocumentType::CreditNote,
            Some("The document corrects an earlier invoice with positive amounts, which may be credited or charged."),
        ),
        Some(Tag::StatementTitle)
            if rival(Tag::InvoiceTitle).is_some() || has_own_number && invoice.tax_total.is_some() =>
        {
            (DocumentType::Invoice, None)
        }
        Some(Tag::StatementTitle) if bills_charges && has_sums => {
            (DocumentType::Invoice, Some("The document is titled as a statement, though it seems to bill new charges."))
        }
        Some(Tag::StatementTitle) => (DocumentType::Other, None),
        Some(Tag::ReceiptTitle) if has_own_number || rival(Tag::InvoiceTitle).is_some() => {
            (DocumentType::Invoice, None)
        }
        Some(Tag::ReceiptTitle) if has_sums => {
            (DocumentType::Invoice, Some("The document is a receipt for something already paid."))
        }
        Some(Tag::InvoiceTitle)
            if rival(Tag::CreditTitle).is_some() || title.is_some_and(|title| credit_follows(rows, title)) =>
        {
            (DocumentType::CreditNote, Some("The document is titled both as an invoice and as a credit note."))
        }
        Some(Tag::InvoiceTitle) if title.is_some_and(|title| title.score >= PROMINENT) || has_sums => {
            (DocumentType::Invoice, None)
        }
        _ if has_sums && has_own_number => (DocumentType::Invoice, None),
        _ if has_sums
            && (invoice.amount_due.is_some() || invoice.tax_total.is_some() || invoice.invoice_number.is_some()) =>
        {
            (DocumentType::Invoice, Some("The document does not call itself an invoice."))
        }
        _ => (DocumentType::Other, None),
    };
    if title.is_some_and(|title| title.tag == Tag::ReceiptTitle) {
        draft.invoice.payment.method = Some(crate::domain::PaymentMethod::AlreadyPaid);
    }
    draft.invoice.document_type = kind;
    draft.findings.extend(doubt.map(|message| Finding::review(FindingCode::NotPayable, message).on("document_type")));
    record(draft, "document_type", titles.into_iter().next().map(|title| title.found));
}
