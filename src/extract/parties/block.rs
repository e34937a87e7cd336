//! The text that belongs to a party: under its caption, or under its name.

use super::name::{self, Name};
use crate::domain::Rect;
use crate::extract::beside::{self, Captioned, HEADER, is_caption, next_line};
use crate::extract::text::{Cell, Found, PARTIES, Row, Tag, Token, text_of};

const MOST_LINES: usize = 12;
/// The widest gap, in line heights, after a caption and between the lines of a block.
const GAP_AFTER_CAPTION: f32 = 2.6;
const GAP_WITHIN: f32 = 1.7;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Seller,
    Buyer,
    /// A delivery address or another third party.
    Other,
}

pub struct Block<'a> {
    pub owner: Owner,
    /// Whether its caption is as plain as "Bill to", rather than "To".
    pub is_certain: bool,
    pub page: u32,
    pub rect: Rect,
    pub name: Option<Name>,
    pub lines: Vec<&'a Cell>,
}

impl Block<'_> {
    pub fn holds(&self, page: u32, rect: Rect) -> bool {
        self.page == page && self.rect.overlap_y(rect) > 0.0 && self.rect.overlap_x(rect) > 0.0
    }
}

/// The cells that continue downwards from `rect`.
pub fn column(rows: &[Row], mut row: usize, mut rect: Rect, first_gap: f32) -> Vec<(usize, &Cell)> {
    let mut lines = Vec::new();
    while let Some((next_row, cell)) = next_line(rows, row, rect, if lines.is_empty() { first_gap } else { GAP_WITHIN })
        .filter(|_| lines.len() < MOST_LINES)
    {
        if starts_block(cell)
            || cell.tokens.iter().any(|token| token.number().is_some_and(|number| number.currency.is_some()))
            || cell.share(Tag::Description.into()) > 0.9 && rows[next_row].cells.len() > 2 && !cell.mentions(Tag::Name)
        {
            break;
        }
        lines.push((next_row, cell));
        (row, rect) = (next_row, Rect { left: rect.left.min(cell.rect.left), ..cell.rect });
    }
    lines
}

fn starts_block(cell: &Cell) -> bool {
    cell.opening(HEADER).is_some_and(|caption| caption.tags.meets(PARTIES)) && is_caption(cell)
}

pub fn captioned(rows: &[Row], table_row: Option<usize>) -> Vec<Block<'_>> {
    let captions = beside::captions(rows, PARTIES).filter(|captioned| {
        let cell = captioned.own_cell();
        let ends_in_colon = cell.tokens[captioned.caption.tokens.end - 1].text.ends_with(':')
            || cell.tokens.get(captioned.caption.tokens.end).is_some_and(|next| next.text.starts_with(':'));
        let is_long = (captioned.caption.tokens.len() > 1 || cell.tokens[0].text.contains('/'))
            && captioned.caption.starts_cell()
            && captioned.rest().first().is_some_and(|next| next.text.starts_with(char::is_uppercase));
        (ends_in_colon || !cell.tokens[..captioned.caption.tokens.start].iter().any(Token::has_digit))
            && captioned.words_before() == 0
            && (ends_in_colon
                || is_long
                || captioned.caption.starts_cell() && (captioned.rest().is_empty() || cell.share(HEADER) > 0.9))
    });
    captions.take(40).map(|captioned| read(&captioned, table_row)).collect()
}

fn read<'a>(captioned: &Captioned<'a>, table_row: Option<usize>) -> Block<'a> {
    let (rows, cell, page) = (captioned.rows, captioned.own_cell(), captioned.page());
    let owner = match () {
        () if captioned.has(Tag::ShipTo) => Owner::Other,
        () if captioned.has(Tag::Seller) => Owner::Seller,
        // Under the lines, a bare "To" addresses the payment slip.
        () if captioned.caption.letters() <= 2
            && page == rows[0].page
            && table_row.is_some_and(|table| captioned.row > table) =>
        {
            Owner::Seller
        }
        () => Owner::Buyer,
    };
    let start = |tokens: &[Token], cell: &Cell| cell.tokens.len() - tokens.len();
    let mut lines = column(rows, captioned.row, cell.rect, GAP_AFTER_CAPTION);
    let mut name =
        Some(captioned.rest()).filter(|rest| !rest.is_empty()).and_then(|rest| name::at(cell, start(rest, cell), page));

    let below = name_among(rows, &lines, page);
    let stacked = lines.first().is_some_and(|(_, first)| {
        (first.rect.left - cell.rect.left).abs() < 1.5 * cell.rect.height() && !is_caption(first)
            || first.opening(Tag::Name.into()).is_some()
    });
    let right = captioned.right().filter(|right| {
        name.is_none() && captioned.rest().is_empty() && (below.is_none() || !stacked) && right.closeness > 0.75
    });
    if let Some((right, beside)) =
        right.and_then(|right| Some((right, name::at(right.cell, start(right.tokens, right.cell), page)?)))
    {
        name = Some(beside);
        lines = column(rows, right.row, right.cell.rect, GAP_WITHIN);
        lines.insert(0, (right.row, right.cell));
    }
    // A contact's name may stand above the company's.
    let company = name_among(rows, &lines, page)
        .filter(|company| company.has_legal_form && name.as_ref().is_none_or(|name| !name.has_legal_form));
    let name = company.or(name).or(below);

    // Values set in a column of their own belong to the block too.
    let values =
        lines.iter().filter(|(_, line)| is_caption(line) || line.text().ends_with(':')).filter_map(|(row, line)| {
            rows[*row].cells.iter().find(|cell| cell.rect.left >= line.rect.right && !is_caption(cell))
        });
    let rect = Rect::around(lines.iter().map(|(_, line)| *line).chain(values).chain([cell]).map(|cell| cell.rect));
    let is_certain = !captioned.has(Tag::Addressee) && captioned.caption.letters() > 4;
    Block { owner, is_certain, page, rect, name, lines: lines.into_iter().map(|(_, cell)| cell).collect() }
}

fn name_among(rows: &[Row], lines: &[(usize, &Cell)], page: u32) -> Option<Name> {
    let mut names = Vec::new();
    for &(row, cell) in lines {
        if let Some(caption) = cell.opening(HEADER.and(Tag::Name.into())).filter(|caption| caption.tags.has(Tag::Name))
        {
            let index = rows[row].cells.iter().position(|other| std::ptr::eq(other, cell))?;
            let value = Captioned { rows, row, cell: index, caption }.values().into_iter().next()?;
            return name::at(value.cell, value.cell.tokens.len() - value.tokens.len(), page);
        }
        match name::at(cell, 0, page) {
            Some(name)
                if name.has_legal_form
                    || !name::is_address(cell)
                    || names.is_empty() && name.found.value == cell.text() =>
            {
                names.push(name)
            }
            _ if name::is_address(cell) && cell.opening(HEADER).is_none() => break,
            _ => {}
        }
    }
    let follows_person =
        || matches!(&names[..], [first, second] if first.is_personal || second.found.value.contains('&')).then_some(1);
    let company = names.iter().take(3).position(|name| name.has_legal_form).or_else(follows_person);
    names.into_iter().nth(company.unwrap_or_default())
}

/// The address among a party's lines.
pub fn address(lines: &[&Cell], page: u32) -> Option<Found<String>> {
    let first = lines.iter().take(4).position(|line| name::is_address(line) && line.opening(HEADER).is_none())?;
    let is_part = |line: &&&Cell| {
        line.opening(HEADER).is_none()
            && (name::is_address(line)
                || line.words() <= 3 && !line.text().contains(['@', '.', ':']) && line.words() > 0)
    };
    let parts: Vec<&Cell> = lines[first..].iter().take_while(is_part).take(5).copied().collect();
    let text: Vec<String> = parts.iter().map(|line| text_of(&line.tokens).trim_end_matches(',').to_owned()).collect();
    let tokens: Vec<Token> = parts.iter().flat_map(|line| line.tokens.clone()).collect();
    Some(Found::new(text.join(", "), page, &tokens))
}
