//! The seller's account, and how the invoice is to be paid. An account that is to be debited is the buyer's.

use super::block::{Block, Owner};
use crate::domain::{Draft, Finding, FindingCode, PaymentMethod, Rect};
use crate::extract::beside::{self, next_line};
use crate::extract::header::numbers::first_identifier;
use crate::extract::record;
use crate::extract::text::{Found, Row, Sign, Spot, Tag, Token};
use crate::validate::iban_checksum_holds;

/// Each country's length of IBAN.
const LENGTHS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 \
    FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IS26 IT27 JO30 KW30 KZ20 LB28 LI21 LT20 LU20 LV21 \
    MC27 MD24 ME22 MK19 MT31 MU30 NL18 NO15 PK24 PL28 PT25 QA29 RO24 RS22 SA24 SE24 SI19 SK24 SM27 TN24 TR26 UA29 XK20";
const SHORTEST: usize = 15;
const MOST_IBANS: usize = 20;
/// In rows.
const LONGEST_NOTICE: usize = 8;

pub fn read(rows: &[Row], blocks: &[Block], draft: &mut Draft) {
    let methods = [
        (Tag::AlreadyPaid, PaymentMethod::AlreadyPaid),
        (Tag::DirectDebit, PaymentMethod::DirectDebit),
        (Tag::Card, PaymentMethod::Card),
        (Tag::Transfer, PaymentMethod::Transfer),
    ];
    let stated = methods.into_iter().find_map(|(tag, method)| {
        let captioned = beside::captions(rows, tag.into()).next()?;
        Some(Found::new(method, captioned.page(), &captioned.own_cell().tokens[captioned.caption.tokens.clone()]))
    });
    if draft.invoice.payment.method.is_none() {
        draft.invoice.payment.method = record(draft, "payment.method", stated);
    }

    let iban = sellers_iban(rows, blocks, draft);
    draft.invoice.payment.iban = record(draft, "payment.iban", iban);

    let bic = beside::captions(rows, Tag::Bic.into()).flat_map(|captioned| captioned.values()).find_map(|value| {
        let text = value.tokens[0].text.trim_end_matches([',', '.', ';']);
        let is_bic = [8, 11].contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            && text.bytes().take(6).all(|byte| byte.is_ascii_uppercase());
        is_bic.then(|| Found::new(text.to_owned(), rows[value.row].page, &value.tokens[..1]))
    });
    draft.invoice.payment.bic = record(draft, "payment.bic", bic);
    draft.invoice.payment.reference = record(draft, "payment.reference", first_identifier(rows, Tag::PaymentReference));
    // "Account number" is more often the customer's with the seller, unless a bank code stands by it.
    if let Some(code) = beside::captions(rows, Tag::BankCode.into()).next() {
        let near = &rows[code.row.saturating_sub(4)..rows.len().min(code.row + 5)];
        draft.invoice.payment.bank_code = record(draft, "payment.bank_code", first_identifier(near, Tag::BankCode));
        draft.invoice.payment.account_number =
            record(draft, "payment.account_number", first_identifier(near, Tag::Account));
    }
}

fn sellers_iban(rows: &[Row], blocks: &[Block], draft: &mut Draft) -> Option<Found<String>> {
    let spots = rows.iter().enumerate().flat_map(|(index, row)| row.spots(index));
    let (mut sellers, mut buyers) = (Vec::new(), Vec::<(usize, String)>::new());
    for (spot, found) in spots.filter_map(|(spot, _)| Some((spot, iban(rows, spot)?))).take(MOST_IBANS) {
        let (page, rect) = (rows[spot.row].page, spot.token(rows).rect);
        // A notice of direct debit names one account; the next one is the letterhead's.
        let notice_is_spent = buyers.last().is_some_and(|(row, _)| spot.row - row <= LONGEST_NOTICE);
        if is_called_yours(rows, spot)
            || is_debited(rows, spot) && !notice_is_spent
            || blocks.iter().any(|block| block.owner == Owner::Buyer && block.is_certain && block.holds(page, rect))
        {
            buyers.push((spot.row, found.value));
        } else {
            sellers.push((spot.row, found));
        }
    }
    sellers.retain(|(_, found)| buyers.iter().all(|(_, theirs)| *theirs != found.value));
    let has_several = sellers.iter().any(|(_, found)| found.value != sellers[0].1.value);
    if has_several && rows.iter().any(|row| row.mentions(Tag::Redirection)) {
        let message =
            "Several accounts are printed, with a notice that the debt is assigned or the account has changed.";
        draft.findings.push(Finding::review(FindingCode::ConflictingValues, message).on("payment.iban"));
    }
    // A seller may keep one account for each currency.
    let is_for_another_currency = |row: usize| {
        let named =
            rows[row.saturating_sub(1)..=row].iter().rev().find_map(|row| row.tokens().find_map(Token::currency));
        named.zip(draft.invoice.currency).is_some_and(|(named, own)| !named.agrees_with(Sign::Exactly(own)))
    };
    let best = sellers
        .into_iter()
        .min_by_key(|(row, found)| (is_for_another_currency(*row), !iban_checksum_holds(&found.value)));
    best.map(|(_, found)| found)
}

fn is_called_yours(rows: &[Row], spot: Spot) -> bool {
    let rect = spot.token(rows).rect;
    let leads_to_it =
        |other: Rect| other.overlap_x(rect) > 0.0 || other.overlap_y(rect) > 0.0 && other.left < rect.left;
    let mut near = rows[spot.row.saturating_sub(1)..=spot.row].iter().flat_map(|row| &row.cells);
    near.any(|cell| cell.mentions(Tag::BuyerAccount) && !cell.mentions(Tag::Transfer) && leads_to_it(cell.rect))
}

/// Whether the account stands in a notice of direct debit, which may end on the next line.
fn is_debited(rows: &[Row], spot: Spot) -> bool {
    let (row, rect) = (&rows[spot.row], spot.token(rows).rect);
    let own = &row.cells[spot.cell];
    let before = rows[spot.row.saturating_sub(3)..=spot.row]
        .iter()
        .filter(|near| near.page == row.page && rect.top - near.rect.bottom < 3.5 * rect.height());
    let says = |tag: Tag| before.clone().any(|near| near.mentions(tag));
    let runs_on = own.words() > 4 && !own.text().ends_with('.') && !own.mentions(Tag::Instruction);
    let after = next_line(rows, spot.row, own.rect, 0.8).filter(|_| runs_on);
    (says(Tag::DirectDebit) || after.is_some_and(|(_, rest)| rest.mentions(Tag::DirectDebit))) && !says(Tag::Transfer)
}

/// The IBAN that starts at `spot`, however it is spaced or wrapped.
fn iban(rows: &[Row], spot: Spot) -> Option<Found<String>> {
    let cell = &rows[spot.row].cells[spot.cell];
    let plain = |token: &Token| token.text.trim_start_matches("IBAN").replace([' ', '-', '.', ',', ';', ')', '('], "");
    let first = spot.token(rows).text.trim_start_matches("IBAN").trim_start_matches('(').as_bytes();
    if first.len() < 2
        || !first[..2].iter().all(u8::is_ascii_uppercase)
        || first.get(2).is_some_and(|third| !third.is_ascii_digit())
    {
        return None;
    }
    let length = LENGTHS
        .split(' ')
        .find(|entry| entry.as_bytes()[..2] == first[..2])
        .and_then(|entry| entry[2..].parse::<usize>().ok());
    let is_captioned = rows[spot.row.saturating_sub(1)..=spot.row].iter().any(|row| row.mentions(Tag::Iban));

    let close_cells = rows[spot.row].cells[spot.cell..]
        .windows(2)
        .take_while(|pair| pair[1].rect.left - pair[0].rect.right < 1.5 * cell.rect.height())
        .flat_map(|pair| &pair[1].tokens);
    let wrapped = next_line(rows, spot.row, cell.rect, 0.8).into_iter().flat_map(|(_, line)| &line.tokens);
    let own_line = cell.tokens[spot.token..].iter().chain(close_cells);
    let on_own_line = own_line.clone().count();
    let (mut text, mut tokens) = (String::new(), Vec::new());
    let mut unwrapped = None;
    for (index, token) in own_line.chain(wrapped).enumerate() {
        if index == on_own_line {
            unwrapped = Some((text.clone(), tokens.clone()));
        }
        let part = plain(token);
        let is_group = !part.is_empty()
            && part.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            && (token.has_digit() || text.len() < 10 || length.is_some_and(|length| text.len() + part.len() == length));
        if !is_group || !text.is_empty() && text.len() + part.len() > length.unwrap_or(34) {
            break;
        }
        text += &part;
        tokens.push(token.clone());
    }
    let (text, tokens) = unwrapped.filter(|_| Some(text.len()) != length).unwrap_or((text, tokens));
    let is_shaped = text.len() >= SHORTEST
        && text.len() <= 34
        && text.as_bytes()[2..4].iter().all(u8::is_ascii_digit)
        && !text.contains("XXXX");
    (is_shaped && (is_captioned || Some(text.len()) == length && iban_checksum_holds(&text)))
        .then(|| Found::new(text, rows[spot.row].page, &tokens))
}
