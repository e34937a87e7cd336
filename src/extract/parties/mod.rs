//! Who sells, who buys, and how the seller is paid. Where no caption says, the page's habits do: the seller is at the
//! top, in the footer, in the web address and on the bank account.

mod bank;
mod block;
mod name;
mod tax_id;

use block::{Block, Owner};
use name::Name;

use super::beside::{self, HEADER};
use super::record;
use super::text::{Cell, FIELDS, Row, Tag, Tags, fold};
use crate::domain::{Draft, Rect};

/// A name with less than this for it is more likely a slogan or a heading.
const LEAST_SCORE: f32 = 1.5;

/// A name with no caption.
struct Mention<'a> {
    name: Name,
    row: usize,
    cell: &'a Cell,
    page: u32,
    /// The lines under it.
    lines: Vec<&'a Cell>,
    has_address: bool,
    in_head: bool,
}

pub fn read(rows: &[Row], table_row: Option<usize>, draft: &mut Draft) {
    let mut blocks = block::captioned(rows, table_row);
    blocks.sort_by_key(|block| !block.is_certain);
    let named = |blocks: &[Block], owner| blocks.iter().position(|block| block.owner == owner && block.name.is_some());
    if named(&blocks, Owner::Seller).is_none() || named(&blocks, Owner::Buyer).is_none() {
        let mentions = mentions(rows, table_row, &blocks);
        if named(&blocks, Owner::Seller).is_none() {
            blocks.extend(seller(rows, &mentions, &blocks).map(|mention| mention.block(Owner::Seller)));
        }
        if named(&blocks, Owner::Buyer).is_none() {
            blocks.extend(buyer(&mentions, &blocks).map(|mention| mention.block(Owner::Buyer)));
        }
    }

    let seller = named(&blocks, Owner::Seller).map(|index| &blocks[index]);
    let buyer = named(&blocks, Owner::Buyer).or(named(&blocks, Owner::Other)).map(|index| &blocks[index]);
    let (seller_id, buyer_id) = tax_id::read(rows, &blocks);
    let mut party = |field: &str, block: Option<&Block>, tax_id| crate::domain::Party {
        name: record(
            draft,
            &format!("{field}.name"),
            block.and_then(|block| block.name.clone()).map(|name| name.found),
        ),
        tax_id: record(draft, &format!("{field}.tax_id"), tax_id),
        address: record(
            draft,
            &format!("{field}.address"),
            block.and_then(|block| block::address(&block.lines, block.page)),
        ),
    };
    (draft.invoice.seller, draft.invoice.buyer) = (party("seller", seller, seller_id), party("buyer", buyer, buyer_id));
    bank::read(rows, &blocks, draft);
}

impl<'a> Mention<'a> {
    fn block(&self, owner: Owner) -> Block<'a> {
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

/// The names on the first and last pages that no caption claims.
fn mentions<'a>(rows: &'a [Row], table_row: Option<usize>, blocks: &[Block]) -> Vec<Mention<'a>> {
    let (Some(first), Some(last)) = (rows.first(), rows.last()) else { return Vec::new() };
    let mut mentions = Vec::new();
    for (index, row) in
        rows.iter().enumerate().filter(|(_, row)| row.page == first.page || row.page == last.page).take(300)
    {
        let has_amount = row.tokens().any(|token| token.number().is_some_and(|number| number.is_money()));
        let in_head = row.page == first.page && table_row.is_none_or(|table| index + 1 < table);
        for (position, cell) in row.cells.iter().enumerate().take(8) {
            let Some(name) = name::at(cell, 0, row.page) else { continue };
            let is_value = position > 0
                && (beside::is_caption(&row.cells[position - 1]) && row.cells[position - 1].mentions(Tag::Contact)
                    || row.cells[position - 1].text().ends_with(':'))
                && cell.rect.left - row.cells[position - 1].rect.right < 12.0 * cell.rect.height();
            let is_claimed = blocks
                .iter()
                .any(|block| block.owner != Owner::Seller && block.name.is_some() && block.holds(row.page, cell.rect));
            let is_caption = row.cells.get(position + 1).is_some_and(|next| next.tokens[0].text.starts_with(':'));
            let is_town = !name.has_legal_form
                && !name.leads_address
                && name::is_address(cell)
                && cell.tokens.iter().any(|token| token.has_digit())
                || !name.has_legal_form
                    && cell.tokens[0].text.ends_with(',')
                    && cell.words() <= 3
                    && cell.share(Tags::span(Tag::UnitedStates, Tag::DayFirstCountry)) > 0.0;
            let is_its_like = |other: &&Cell| {
                other.share(FIELDS) > 0.9
                    && (other.size() - cell.size()).abs() < 0.2
                    && other.rect.overlap_x(cell.rect) > -10.0 * cell.rect.height()
            };
            let is_heading = !name.has_legal_form
                && row.cells.len() > 3
                && row.cells.iter().any(|other| is_its_like(&other))
                && row
                    .cells
                    .iter()
                    .all(|other| other.words() > 0 && (other.rect.left < cell.rect.left || other.words() < 4));
            if is_heading
                || is_value
                || is_claimed
                || is_caption
                || is_town
                || !in_head && has_amount && !name.has_legal_form
            {
                continue;
            }
            let lines: Vec<&Cell> =
                block::column(rows, index, cell.rect, 1.7).into_iter().map(|(_, line)| line).collect();
            let has_address = name.leads_address
                || lines.iter().take(3).take_while(|line| !beside::is_caption(line)).any(|line| name::is_address(line));
            mentions.push(Mention { name, row: index, cell, page: row.page, lines, has_address, in_head });
        }
    }
    // The later lines of an address, such as its town, are no names.
    let is_later_line = |mention: &Mention| {
        mentions.iter().any(|other| {
            other
                .lines
                .iter()
                .take(5)
                .take_while(|line| !std::ptr::eq(**line, mention.cell))
                .any(|line| name::is_address(line))
                && other.lines.iter().take(5).any(|line| std::ptr::eq(*line, mention.cell))
                && mention.cell.rect.top - other.cell.rect.bottom < 5.5 * mention.cell.rect.height()
        })
    };
    let keep: Vec<bool> = mentions
        .iter()
        .map(|mention| {
            mention.name.has_legal_form
                || !is_later_line(mention)
                || mention.has_address && mention.lines.len() > 1 && mention.cell.tokens[0].bold
        })
        .collect();
    mentions.into_iter().zip(keep).filter(|(_, keep)| *keep).map(|(mention, _)| mention).collect()
}

fn is_same(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 6 && (a.starts_with(b) || b.starts_with(a))
}

/// The names after "payable to" and the like.
fn payees(rows: &[Row]) -> Vec<Mention<'_>> {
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

/// The first labels of the domains in web and mail addresses outside the buyer's block.
fn domains(rows: &[Row], blocks: &[Block]) -> Vec<String> {
    let tokens = rows.iter().flat_map(|row| row.tokens().map(|token| (row.page, token)));
    let outside = tokens.filter(|(page, token)| {
        token.text.contains('.')
            && !blocks.iter().any(|block| block.owner != Owner::Seller && block.holds(*page, token.rect))
    });
    let hosts = outside.filter_map(|(_, token)| {
        ["@", "www.", "://"]
            .into_iter()
            .find_map(|start| token.text.rsplit_once(start))
            .map(|(_, host)| host)
            .or(token.text.contains(".com").then_some(&token.text))
    });
    hosts
        .flat_map(|host| host.split('/').next().unwrap_or_default().rsplit('.').skip(1))
        .map(fold)
        .filter(|label| label.len() >= 4)
        .take(40)
        .collect()
}

fn seller<'a>(rows: &'a [Row], mentions: &[Mention<'a>], blocks: &[Block]) -> Option<Mention<'a>> {
    let (payees, domains) = (payees(rows), domains(rows, blocks));
    let largest =
        mentions.iter().filter(|mention| mention.in_head).map(|mention| mention.cell.size()).fold(0.0, f32::max);
    let smallest = mentions.iter().map(|mention| mention.cell.size()).fold(largest, f32::min);
    let top =
        mentions.iter().filter(|mention| mention.in_head).map(|mention| mention.cell.rect.top).fold(f32::MAX, f32::min);
    let has_buyer = blocks.iter().any(|block| block.owner == Owner::Buyer && block.name.is_some());
    let score = |mention: &Mention| {
        let (key, cell) = (&mention.name.key, mention.cell);
        let is_buyer = blocks
            .iter()
            .filter(|block| block.owner != Owner::Seller)
            .filter_map(|block| block.name.as_ref())
            .any(|name| name.key == *key);
        let others = mentions.iter().filter(|other| !std::ptr::eq(other.cell, cell) && is_same(&other.name.key, key));
        let has_contacts = mention.lines.iter().take(7).any(|line| {
            line.opening(HEADER)
                .is_some_and(|caption| caption.tags.has_any(&[Tag::Contact, Tag::VatId, Tag::TaxNumber]))
                || line.text().contains("www.")
        });
        let first_word = fold(&cell.tokens[0].text);
        let signs = [
            (mention.name.has_legal_form, 2.0),
            (mention.has_address, 1.5),
            (mention.name.leads_address, 1.5),
            (has_contacts, 1.0),
            (mention.in_head && cell.size() >= largest && largest > 1.25 * smallest, 1.5),
            (mention.in_head && cell.rect.top < top + 1.5 * cell.rect.height(), 2.5),
            (mention.in_head && cell.rect.left > 300.0, 0.1),
            (!mention.in_head && !mention.name.leads_address && !mention.name.has_legal_form, -2.0),
            (others.clone().any(|other| !other.in_head), 1.5),
            (others.count() > 0, 0.5),
            (payees.iter().any(|payee| is_same(&payee.name.key, key)), 3.5),
            (
                domains.iter().any(|domain| {
                    key.len() >= 4 && (key.contains(domain) || domain.contains(key))
                        || first_word.len() >= 4 && domain.starts_with(&first_word)
                }),
                2.5,
            ),
            (
                cell.mentions(Tag::Contact) && !mention.name.has_legal_form
                    || fold(&cell.text()).contains("bank") && !mention.in_head,
                -3.0,
            ),
            (
                !has_buyer
                    && mention.in_head
                    && mention.has_address
                    && !has_contacts
                    && !mention.name.leads_address
                    && cell.rect.top > top + 4.0 * cell.rect.height(),
                -2.5,
            ),
            (is_buyer, -10.0),
        ];
        signs.into_iter().filter(|(holds, _)| *holds).map(|(_, worth)| worth).sum::<f32>() - 0.001 * mention.row as f32
    };
    let scored = mentions.iter().chain(&payees).map(|mention| (score(mention), mention));
    let (_, best) = scored.filter(|(score, _)| *score >= LEAST_SCORE).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A logo gives the short name; the full one is the better answer.
    let is_fuller = |other: &&Mention| {
        !best.name.has_legal_form && best.name.key.len() >= 4 && other.name.key.contains(&best.name.key)
    };
    let fuller = mentions
        .iter()
        .filter(|other| other.name.has_legal_form)
        .chain(payees.iter().filter(|_| best.name.found.value.split(' ').count() == 1))
        .find(is_fuller);
    let with_address = mentions
        .iter()
        .find(|other| other.name.key == best.name.key && other.has_address && !other.name.leads_address)
        .filter(|_| !best.has_address)
        .unwrap_or(best);
    Some(Mention { name: fuller.unwrap_or(best).name.clone(), lines: with_address.lines.clone(), ..*with_address })
}

/// The first address in the head of the page that is not the seller's.
fn buyer<'a, 'b>(mentions: &'b [Mention<'a>], blocks: &[Block]) -> Option<&'b Mention<'a>> {
    let is_sellers = |mention: &Mention| {
        blocks.iter().filter(|block| block.owner == Owner::Seller).any(|block| {
            block.name.as_ref().is_some_and(|name| is_same(&name.key, &mention.name.key))
                || block.lines.iter().take(2).any(|line| std::ptr::eq(*line, mention.cell))
                    && block.lines.len() < 7
                    && !mention.name.has_legal_form
                    && block.lines.first().is_some_and(|line| (line.size() - mention.cell.size()).abs() < 0.5)
                    && mention.lines.len() < 2
        })
    };
    let addressed: Vec<&Mention> = mentions
        .iter()
        .filter(|mention| mention.in_head && mention.has_address && !mention.name.leads_address && !is_sellers(mention))
        .collect();
    let is_plainly_addressed = |mention: &&&Mention| {
        let lines = mention.lines.iter().take(4).take_while(|line| {
            (line.rect.left - mention.cell.rect.left).abs() < 2.0
                || (line.rect.right - mention.cell.rect.right).abs() < 2.0
        });
        lines.filter(|line| name::is_address(line)).count() >= 2
    };
    let first = addressed.iter().find(is_plainly_addressed).or(addressed.first())?;
    let company = addressed.iter().find(|other| {
        other.name.has_legal_form && first.lines.iter().take(2).any(|line| std::ptr::eq(*line, other.cell))
    });
    Some(company.filter(|_| !first.name.has_legal_form).unwrap_or(first))
}
