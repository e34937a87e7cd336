//! Which uncaptioned name is the seller's, and which the buyer's.

use super::block::{Block, Owner};
use super::mention::{Mention, payees};
use super::name;
use crate::extract::beside::HEADER;
use crate::extract::text::{Row, Tag, fold};

/// A name with less than this for it is more likely a slogan or a heading.
const LEAST_SCORE: f32 = 1.5;

fn is_same(a: &str, b: &str) -> bool {
    a == b || a.len().min(b.len()) >= 6 && (a.starts_with(b) || b.starts_with(a))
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

pub fn seller<'a>(rows: &'a [Row], mentions: &[Mention<'a>], blocks: &[Block]) -> Option<Mention<'a>> {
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
pub fn buyer<'a, 'b>(mentions: &'b [Mention<'a>], blocks: &[Block]) -> Option<&'b Mention<'a>> {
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
