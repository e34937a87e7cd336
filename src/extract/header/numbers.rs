//! The invoice number and other references.

use super::region::postal_region;
use crate::domain::{Draft, Finding, FindingCode, Reference, ReferenceKind};
use crate::extract::beside::{self, Beside, Captioned, HEADER, Place, next_line};
use crate::extract::record;
use crate::extract::text::{Found, Row, TITLES, Tag, Tags, Token, text_of};

/// A number this well captioned can tell one invoice in a file from the next.
pub const CERTAIN: f32 = 6.0;
const LONGEST: usize = 40;

pub struct Candidate {
    pub found: Found<String>,
    pub score: f32,
    pub row: usize,
}

pub fn read(rows: &[Row], draft: &mut Draft) -> Option<usize> {
    let mut candidates = invoice_numbers(rows).into_iter();
    let best = candidates.next();
    if let Some(best) = &best {
        let (number, score) = (&best.found.value, best.score);
        let rival = candidates.find(|other| other.score > score - 0.5 && !same_number(&other.found.value, number));
        let doubt = match rival {
            Some(rival) => Some(format!("Both {number} and {} are printed as the invoice number.", rival.found.value)),
            None => (score < 3.0).then(|| format!("{number} is not clearly captioned as the invoice number.")),
        };
        draft
            .findings
            .extend(doubt.map(|message| Finding::review(FindingCode::ConflictingValues, message).on("invoice_number")));
    }
    let row = best.as_ref().map(|best| best.row);
    draft.invoice.invoice_number = record(draft, "invoice_number", best.map(|best| best.found));

    let is_own = |found: &Found<String>| Some(&found.value) == draft.invoice.invoice_number.as_ref();
    let order = [Tag::PoNumber, Tag::YourReference, Tag::OrderNumber]
        .into_iter()
        .find_map(|tag| first_identifier(rows, tag).filter(|found| !is_own(found)));
    draft.invoice.po_number = record(draft, "po_number", order);
    let kinds = [
        (Tag::CustomerNumber, ReferenceKind::CustomerNumber),
        (Tag::YourReference, ReferenceKind::BuyerReference),
        (Tag::Contract, ReferenceKind::Contract),
        (Tag::DeliveryNote, ReferenceKind::DeliveryNote),
        (Tag::PrecedingInvoice, ReferenceKind::PrecedingInvoice),
    ];
    for (tag, kind) in kinds {
        let field = format!("references[{}]", draft.invoice.references.len());
        let value = record(draft, &field, first_identifier(rows, tag));
        draft.invoice.references.extend(value.map(|value| Reference { kind, value }));
    }
    draft.invoice.payment_terms = record(draft, "payment_terms", first_text(rows, Tag::Terms));
    row
}

/// Whether two printings are of one number, as on an invoice and its payment slip.
pub fn same_number(a: &str, b: &str) -> bool {
    let plain = |text: &str| text.chars().filter(|symbol| symbol.is_alphanumeric()).collect::<String>().to_lowercase();
    let (a, b) = (plain(a), plain(b));
    a == b || a.len().min(b.len()) >= 4 && (a.ends_with(&b) || b.ends_with(&a))
}

pub fn has_credit_title(rows: &[Row]) -> bool {
    beside::captions(rows, Tag::CreditTitle.into()).any(|title| {
        title.caption.starts_cell() && title.own_cell().words() <= 4 && !rows[title.row].tokens().any(Token::is_money)
    })
}

/// Everything captioned as the document's number, best first.
pub fn invoice_numbers(rows: &[Row]) -> Vec<Candidate> {
    let wanted = TITLES.and(Tags::of(&[
        Tag::InvoiceNumber,
        Tag::DocumentNumber,
        Tag::BareNumber,
        Tag::OurReference,
        Tag::IssueDate,
    ]));
    let first_page = rows.first().map_or(0, |row| row.page);
    let is_credit = |captioned: &Captioned| captioned.own_cell().mentions(Tag::CreditTitle);
    let has_credit_title = has_credit_title(rows);
    let mut candidates = Vec::new();
    for captioned in beside::captions(rows, wanted) {
        let cell = captioned.own_cell();
        let follows_title = cell.captions(HEADER).any(|other| {
            other.tags.meets(TITLES.and(Tag::IssueDate.into())) && other.tokens.end <= captioned.caption.tokens.start
        });
        let worth = match () {
            () if captioned.has(Tag::InvoiceNumber) => 10.0,
            () if captioned.has(Tag::DocumentNumber) => 7.5,
            () if captioned.has(Tag::BareNumber)
                && (follows_title
                    || captioned.words_before() == 0 && (is_by_title(&captioned) || is_by_date(&captioned))) =>
            {
                8.0
            }
            () if captioned.has(Tag::BareNumber) && captioned.caption.starts_cell() => 4.5,
            () if captioned.has(Tag::OurReference)
                && captioned.caption.starts_cell()
                && is_by_title(&captioned)
                && captioned.row < 4 =>
            {
                4.0
            }
            () if captioned.has(Tag::OurReference) && captioned.caption.starts_cell() => 2.5,
            () if captioned.caption.tags.meets(Tags::of(&[
                Tag::InvoiceTitle,
                Tag::CreditTitle,
                Tag::CorrectionTitle,
            ])) =>
            {
                7.5
            }
            () if captioned.caption.tags.meets(TITLES) => 4.0,
            () => continue,
        };
        let is_title = captioned.caption.tags.meets(TITLES);
        let in_sentence = captioned.words_before() > if is_title { 1 } else { 2 } && !follows_title;
        // On a credit note, "Invoice no." is as likely the invoice that it credits.
        let on_credit_note: f32 = match (has_credit_title, is_credit(&captioned)) {
            (true, true) => 3.0,
            (true, false) if cell.mentions(Tag::InvoiceTitle) || captioned.has(Tag::InvoiceNumber) => -0.35 * worth,
            _ => 0.0,
        };
        let worth = worth * if in_sentence { 0.55 } else { 1.0 } + on_credit_note.max(0.0);
        let is_heading =
            rows[captioned.row].cells.iter().any(|cell| cell.share(Tags::of(&[Tag::Description, Tag::Quantity])) > 0.8);
        for value in
            captioned.values().into_iter().filter(|value| !(is_heading && value.place == Place::Below && worth < 10.0))
        {
            let Some(found) = identifier(rows, value, worth >= 10.0 || captioned.has(Tag::BareNumber) && follows_title)
            else {
                continue;
            };
            let in_table = || {
                rows[captioned.row]
                    .tokens()
                    .filter(|token| token.number().is_some_and(|number| number.is_money()))
                    .count()
                    > 1
            };
            if is_title && (in_sentence && value.place != Place::SameCell || in_table()) {
                continue;
            }
            if is_title
                && cell.tokens[captioned.caption.tokens.end..]
                    .first()
                    .is_some_and(|next| next.is_punctuation() && !next.text.starts_with([':', '#', '-', '–']))
            {
                continue;
            }
            let is_alone = found.value.len() + 2 >= value.cell.text().len()
                || value.place == Place::SameCell
                || value.cell.words() <= 1
                || value.cell.captions(HEADER).next().is_some();
            if !is_alone && (worth < 10.0 || value.place == Place::Below)
                || worth < 7.0 && found.value.len() < 2 && value.place != Place::SameCell
            {
                continue;
            }
            let later = if captioned.page() == first_page { 0.0 } else { 1.5 };
            let far_from_title = if is_title && value.place != Place::SameCell { 0.9 } else { 1.0 };
            let score = (worth + on_credit_note.min(0.0)) * value.closeness * far_from_title
                - later
                - 0.002 * captioned.row.min(100) as f32;
            candidates.push(Candidate { found, score, row: value.row });
            break;
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    candidates
}

/// Whether the document's title stands just above or before this caption.
fn is_by_title(captioned: &Captioned) -> bool {
    let own = captioned.own_cell().rect;
    let near = captioned.rows[captioned.row.saturating_sub(4)..=captioned.row]
        .iter()
        .filter(|row| row.page == captioned.page());
    near.flat_map(|row| &row.cells).any(|cell| {
        let is_close =
            cell.rect.overlap_x(own) > -8.0 * own.height() && own.top - cell.rect.bottom < 3.0 * own.height();
        is_close
            && cell.rect != own
            && cell.opening(HEADER).is_some_and(|caption| caption.tags.meets(TITLES.and(Tag::IssueDate.into())))
    })
}

fn is_by_date(captioned: &Captioned) -> bool {
    let next = captioned.rows[captioned.row].cells.get(captioned.cell + 1);
    captioned.own_cell().words() == 1
        && next
            .and_then(|cell| cell.opening(HEADER))
            .is_some_and(|caption| caption.tags.has_any(&[Tag::Date, Tag::IssueDate]))
}

fn is_identifier(token: &Token, even_a_date: bool) -> bool {
    let is_amount = token.number().is_some_and(|number| {
        number.is_percent() || number.currency.is_some() || number.value.scale() == 2 && !even_a_date
    });
    let is_date = token.date().is_some() && (!even_a_date || token.text.contains(' '));
    token.has_digit()
        && !is_amount
        && !is_date
        && token.text.len() <= LONGEST
        && !token.text.contains('@')
        && !token.text.starts_with('+')
}

/// The identifier with which `value` starts. It may have a series before it, be spaced out, or wrap onto the next line.
pub fn identifier(rows: &[Row], value: Beside, even_a_date: bool) -> Option<Found<String>> {
    let is_series = |token: &Token| {
        token.text.len() <= 5 && token.text.chars().all(|symbol| symbol.is_ascii_uppercase() || "-/".contains(symbol))
    };
    let mut tokens = value.tokens;
    if tokens.len() > 1
        && ["no", "nr", "n°", "nº"].contains(&tokens[0].text.to_lowercase().trim_end_matches(['.', ':']))
    {
        tokens = &tokens[1..];
    }
    if matches!(tokens, [first, second, ..] if postal_region(first, second).is_some_and(|region| region == Tag::Britain || region == Tag::Canada))
    {
        return None;
    }
    let series = tokens.iter().take(2).take_while(|token| is_series(token)).count();
    let mut end = series + 1;
    if !is_identifier(tokens.get(series)?, even_a_date) {
        return None;
    }
    while let Some(next) = tokens.get(end) {
        let is_joint = |token: &Token| ["-", "/", "–"].contains(&token.text.as_str());
        let is_open =
            tokens[end - 1].text.ends_with(['-', '/']) || next.text.starts_with(['-', '/']) && next.text.len() > 1;
        let ends_in_groups =
            tokens[end..].iter().all(|token| is_identifier(token, false) && !token.text.starts_with('('))
                && !tokens[end - 1].text.ends_with(',');
        if is_joint(next)
            && tokens.get(end + 1).is_some_and(|after| {
                is_identifier(after, false) && tokens.get(end + 2).is_none_or(|word| !word.is_word())
            })
        {
            end += 2;
        } else if is_open && next.date().is_none()
            || ends_in_groups && next.rect.left - tokens[end - 1].rect.right < 0.65 * next.size
            || end + 1 == tokens.len()
                && series == 0
                && next.text.len() == 1
                && is_series(next)
                && !next.is_punctuation()
        {
            end += 1;
        } else {
            break;
        }
    }
    let mut tokens = tokens[..end].to_vec();
    let mut text = text_of(&tokens);
    if text.ends_with(['-', '/']) {
        let wrapped = next_line(rows, value.row, tokens[0].rect, 1.0)
            .map(|(_, cell)| &cell.tokens[0])
            .filter(|token| token.has_digit());
        text.extend(wrapped.map(|token| token.text.as_str()));
        tokens.extend(wrapped.cloned());
    }
    let text = text.trim_matches(|symbol: char| !symbol.is_alphanumeric());
    Some(Found::new(text.to_owned(), rows[value.row].page, &tokens))
}

pub fn first_identifier(rows: &[Row], tag: Tag) -> Option<Found<String>> {
    let mut captions: Vec<Captioned> = beside::captions(rows, tag.into()).take(20).collect();
    captions.sort_by_key(|captioned| captioned.words_before() > 0);
    captions.into_iter().find_map(|captioned| {
        // "PO Box 12" is an address, and a caption in a table's heading belongs to the lines.
        captioned.values().into_iter().find_map(|value| {
            let is_box = value.tokens[0].text.eq_ignore_ascii_case("box");
            identifier(rows, value, false)
                .filter(|_| !is_box && (value.place == Place::SameCell || value.cell.words() <= 3))
        })
    })
}

fn first_text(rows: &[Row], tag: Tag) -> Option<Found<String>> {
    beside::captions(rows, tag.into()).filter(|captioned| captioned.caption.starts_cell()).find_map(|captioned| {
        let is_caption = captioned.rest().is_empty()
            || captioned.own_cell().text().contains(':') && !captioned.own_cell().text().contains('&');
        let value = captioned.values().into_iter().next().filter(|_| is_caption)?;
        Some(Found::new(text_of(value.tokens), rows[value.row].page, value.tokens))
    })
}
