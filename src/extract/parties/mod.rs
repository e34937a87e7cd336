//! Who sells, who buys, and how the seller is paid. Where no caption says, the page's habits do: the seller is at the
//! top, in the footer, in the web address and on the bank account.

mod bank;
mod block;
mod guess;
mod mention;
mod name;
mod tax_id;

use block::{Block, Owner};

use super::record;
use super::text::Row;
use crate::domain::{Draft, Party};

pub fn read(rows: &[Row], table_row: Option<usize>, draft: &mut Draft) {
    let mut blocks = block::captioned(rows, table_row);
    blocks.sort_by_key(|block| !block.is_certain);
    let named = |blocks: &[Block], owner| blocks.iter().position(|block| block.owner == owner && block.name.is_some());
    if named(&blocks, Owner::Seller).is_none() || named(&blocks, Owner::Buyer).is_none() {
        let mentions = mention::all(rows, table_row, &blocks);
        if named(&blocks, Owner::Seller).is_none() {
            blocks.extend(guess::seller(rows, &mentions, &blocks).map(|mention| mention.block(Owner::Seller)));
        }
        if named(&blocks, Owner::Buyer).is_none() {
            blocks.extend(guess::buyer(&mentions, &blocks).map(|mention| mention.block(Owner::Buyer)));
        }
    }

    let seller = named(&blocks, Owner::Seller).map(|index| &blocks[index]);
    let buyer = named(&blocks, Owner::Buyer).or(named(&blocks, Owner::Other)).map(|index| &blocks[index]);
    let (seller_id, buyer_id) = tax_id::read(rows, &blocks);
    let mut party = |field: &str, block: Option<&Block>, tax_id| Party {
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
