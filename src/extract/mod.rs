//! Reads invoices off laid-out pages, with no per-supplier templates. Every value is one that is printed, with its box.
//!
//! `text` types the tokens and finds the captions; `header`, `amounts` and `parties` then each read their share.

mod amounts;
mod beside;
mod cautions;
mod doubts;
mod header;
mod parties;
mod split;
mod text;

use header::dates::Habits;
use text::{Found, PageText, Tag};

use crate::domain::{DocumentType, Draft, Extractor, Finding, FindingCode, Invoice, Locale, PageRange, TextSource};
use crate::layout::PageLayout;

/// Fields that decide who is paid, and whether twice, and that no arithmetic can prove.
const UNPROVABLE: [&str; 3] = ["invoice_number", "issue_date", "payment.iban"];

/// One draft for each invoice in the file, and at least one.
pub fn drafts(pages: &[PageLayout], locale: Locale) -> Vec<Draft> {
    let mut texts: Vec<Option<PageText>> = Vec::new();
    let read = text::read(pages);
    let parts = split::parts(&read);
    texts.extend(read.into_iter().map(Some));
    let mut drafts: Vec<Draft> = parts
        .into_iter()
        .map(|part| {
            let originals = part.originals.iter().filter_map(|page| texts[*page].take()).collect();
            let mut draft = draft(&pages[part.pages], originals, locale);
            let doubt =
                || Finding::review(FindingCode::ConflictingValues, "The copies in this file differ in an amount.");
            draft.findings.extend(part.copies_differ.then(doubt));
            draft
        })
        .collect();
    if drafts.is_empty() {
        drafts.push(Draft::default());
    }
    drafts
}

fn draft(pages: &[PageLayout], texts: Vec<PageText>, locale: Locale) -> Draft {
    let is_scan = pages.iter().any(|layout| layout.page.source == TextSource::Ocr);
    let range = pages
        .first()
        .zip(pages.last())
        .map(|(first, last)| PageRange { first: first.page.number, last: last.page.number });
    let mut draft =
        Draft { extractor: if is_scan { Extractor::Ocr } else { Extractor::Layout }, pages: range, ..Draft::default() };
    let in_english =
        texts.iter().map(|text| text.english).sum::<usize>() >= texts.iter().map(|text| text.foreign).sum();
    let mut rows: Vec<_> = texts.into_iter().flat_map(|text| text.rows).collect();

    let regions = header::region::regions(&rows);
    header::currency::read(&rows, &regions, locale.currency, &mut draft);
    if let Some(currency) = draft.invoice.currency {
        text::drop_converted_columns(&mut rows, currency);
    }
    let has_three_decimals = draft.invoice.currency.is_some_and(|currency| currency.decimals() == 3);
    if !text::settle_numbers(&mut rows, has_three_decimals.then_some('.')) && has_three_decimals && !in_english {
        let message = "Nothing shows whether three digits after a separator are thousands or decimals; a point was read as the decimal mark.";
        draft.findings.push(Finding::review(FindingCode::AmbiguousNumberFormat, message).on("total"));
    }
    let number_row = header::numbers::read(&rows, &mut draft);
    if let Some(number) = &draft.invoice.invoice_number {
        text::forget_number(&mut rows, number);
    }
    header::dates::read(
        &rows,
        number_row,
        &Habits { regions: &regions, in_english, default: locale.date_order },
        &mut draft,
    );
    draft.invoice.prices_include_tax = rows.iter().any(|row| row.mentions(Tag::PricesIncludeTax));
    let table_row = amounts::read(&rows, &mut draft);
    header::kind::read(&rows, &mut draft);
    parties::read(&rows, table_row, &mut draft);

    draft.findings.extend(cautions::of(&rows, table_row, &draft.invoice));
    draft.findings.extend(doubts::undecodable(&rows));
    if draft.invoice.document_type == DocumentType::Other && draft.invoice.total.is_none() {
        // What was found in a text that bills nothing is chance.
        draft = Draft { invoice: Invoice::default(), findings: Vec::new(), evidence: Default::default(), ..draft };
    }
    draft.findings.extend(doubts::hidden_text(pages));
    draft
}

/// Keeps a value's evidence under `field`, and gives the value back.
fn record<T>(draft: &mut Draft, field: &str, found: Option<Found<T>>) -> Option<T> {
    let Found { value, evidence, doubtful } = found?;
    if doubtful && UNPROVABLE.contains(&field) {
        let message = format!("\"{}\" is not clearly legible, and may be misread.", evidence.text());
        draft.findings.push(Finding::review(FindingCode::UnreadableText, message).on(field));
    }
    draft.evidence.insert(field.to_owned(), evidence);
    Some(value)
}
