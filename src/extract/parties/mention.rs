//! Names that no caption claims.

use super::block::{self, Block, Owner};
use super::name::{self, Name};
use crate::domain::Rect;
use crate::extract::beside;
use crate::extract::text::{Cell, FIELDS, Row, Tag, Tags, Token, fold};

const MOST_ROWS: usize = 300;
const MOST_CELLS: usize = 8;

/// A name with no caption.
#[derive(Clone)]
pub struct Mention<'a> {
    pub name: Name,
    pub row: usize,
    pub cell: &'a Cell,
    pub page: u32,
    /// The lines under it.
    pub lines: Vec<&'a Cell>,
    pub has_address: bool,
    pub in_head: bool,
}

impl<'a> Mention<'a> {
    pub fn block(&self, owner: Owner) -> Block<'a> {
        let rect = Rect::around(self.lines.iter().chain([&self.cell]).map(|cell| cell.rect));
        Block {
            owner,
            is_certain: false,
            page: self.page,
            rect,
            name: Some(self.name.clone()),
            lines: self.lines.clone(),
        }
    }
}

/// Those on the first and last pages.
pub fn all<'a>(rows: &'a [Row], table_row: Option<usize>, blocks: &[Block]) -> Vec<Mention<'a>> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Vec::new() };
    let outer = rows.iter().enumerate().filter(|(_, row)| row.page == first.page || row.page == last.page);
    let mut mentions = Vec::new();
    for (index, row) in outer.take(MOST_ROWS) {
        let in_head = row.page == first.page && table_row.is_none_or(|table| index + 1 < table);
        let is_item = !in_head && row.tokens().any(Token::is_money);
        for (position, cell) in row.cells.iter().enumerate().take(MOST_CELLS) {
            let Some(name) = name::at(cell, 0, row.page) else { continue };
            let claims = |block: &Block| {
                block.owner != Owner::Seller && block.name.is_some() && block.holds(row.page, cell.rect)
            };
            let is_no_company = !name.has_legal_form && (is_item || is_town(cell, &name) || is_heading(row, cell));
            if is_no_company || is_part_of_field(row, position) || blocks.iter().any(claims) {
                continue;
            }
            let lines: Vec<&Cell> =
                block::column(rows, index, cell.rect, 1.7).into_iter().map(|(_, line)| line).collect();
            let has_address = name.leads_address
                || lines.iter().take(3).take_while(|line| !beside::is_caption(line)).any(|line| name::is_address(line));
            mentions.push(Mention { name, row: index, cell, page: row.page, lines, has_address, in_head });
        }
    }
    let is_name = |mention: &Mention| {
        mention.name.has_legal_form
            || mention.has_address && mention.lines.len() > 1 && mention.cell.tokens[0].bold
            || !mentions.iter().any(|other| is_in_address_of(mention, other))
    };
    mentions.iter().filter(|mention| is_name(mention)).cloned().collect()
}

/// Whether the cell is a caption, or the value after one.
fn is_part_of_field(row: &Row, position: usize) -> bool {
    let cell = &row.cells[position];
    let captions_it = |before: &Cell| {
        (beside::is_caption(before) && before.mentions(Tag::Contact) || before.text().ends_with(':'))
            && cell.rect.left - before.rect.right < 12.0 * cell.rect.height()
    };
    row.cells[..position].last().is_some_and(captions_it)
        || row.cells.get(position + 1).is_some_and(|next| next.tokens[0].text.starts_with(':'))
}

fn is_town(cell: &Cell, name: &Name) -> bool {
    let has_postcode = !name.leads_address && name::is_address(cell) && cell.tokens.iter().any(Token::has_digit);
    has_postcode || cell.tokens[0].text.ends_with(',') && cell.words() <= 3 && cell.share(name::PLACES) > 0.0
}

/// Whether the cell is an unknown caption in a row of known ones.
fn is_heading(row: &Row, cell: &Cell) -> bool {
    let is_its_like = |other: &Cell| {
        other.share(FIELDS) > 0.9
            && (other.size() - cell.size()).abs() < 0.2
            && other.rect.overlap_x(cell.rect) > -10.0 * cell.rect.height()
    };
    let is_short = |other: &Cell| other.words() > 0 && (other.rect.left < cell.rect.left || other.words() < 4);
    row.cells.len() > 3 && row.cells.iter().any(is_its_like) && row.cells.iter().all(is_short)
}

/// Whether a mention is a later line of the other's address, such as its town.
fn is_in_address_of(mention: &Mention, other: &Mention) -> bool {
    let line = other.lines.iter().take(5).position(|line| std::ptr::eq(*line, mention.cell));
    line.is_some_and(|line| other.lines[..line].iter().any(|line| name::is_address(line)))
        && mention.cell.rect.top - other.cell.rect.bottom < 5.5 * mention.cell.rect.height()
}

/// The names after "payable to" and the like.
pub fn payees(rows: &[Row]) -> Vec<Mention<'_>> {
    let captions = beside::captions(rows, Tags::of(&[Tag::Payee, Tag::SignedFor])).filter(|captioned| {
        captioned.has(Tag::Payee)
            || captioned.caption.starts_cell()
                && rows[captioned.row..]
                    .iter()
                    .take(4)
                    .any(|row| row.cells.iter().any(|cell| fold(&cell.text()).contains("signat")))
    });
    let payees = captions.take(10).filter_map(|captioned| {
        let value = captioned.values().into_iter().next()?;
        let name = name::at(value.cell, value.cell.tokens.len() - value.tokens.len(), captioned.page())?;
        Some(Mention {
            name,
            row: value.row,
            cell: value.cell,
            page: captioned.page(),
            lines: Vec::new(),
            has_address: false,
            in_head: false,
        })
    });
    payees.collect()
}
