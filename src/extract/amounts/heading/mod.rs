//! Table headings: which rows they take up, and what each column holds.

mod pieces;

use std::ops::Range;

use pieces::pieces;
use rust_decimal::Decimal;

use crate::domain::Rect;
use crate::extract::text::{COLUMNS, Cell, Number, Row, SUMS, Tag, Tags};

const DATES: Tags = Tags::of(&[Tag::Date, Tag::OtherDate, Tag::Period, Tag::DueDate, Tag::IssueDate]);
const HEADING: Tags = COLUMNS.and(SUMS).and(DATES);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Description,
    Code,
    Position,
    Date,
    Unit,
    Quantity,
    OrderedQuantity,
    Price,
    /// How many units the price is for.
    Per,
    Discount,
    Charge,
    Tax,
    Amount,
    Credit,
    /// A running balance or a meter reading.
    Balance,
    Unknown,
}

impl Role {
    pub fn holds_text(self) -> bool {
        matches!(self, Self::Description | Self::Code | Self::Position | Self::Date)
    }
}

#[derive(Debug, Clone)]
pub struct Head {
    pub rect: Rect,
    pub role: Role,
    pub tags: Tags,
    pub text: String,
    /// The percentage in a heading such as "VAT 20%".
    pub rate: Option<Decimal>,
}

impl Head {
    /// The head of a column that has no heading.
    pub fn unwritten(rect: Rect, role: Role) -> Self {
        Self { rect, role, tags: Tags::default(), text: String::new(), rate: None }
    }
}

pub struct Heading {
    /// The row after the heading.
    pub end: usize,
    pub heads: Vec<Head>,
    /// False for a tax summary, a list of payments and the like.
    pub lists_items: bool,
}

pub fn at(rows: &[Row], index: usize) -> Option<Heading> {
    let row = &rows[index];
    if !has_no_values(row)
        || row.cells.iter().any(|cell| cell.words() > 14)
        || row.cells.iter().all(|cell| cell.share(HEADING) < 0.5)
    {
        return None;
    }
    let is_body = |below: &&Row| below.tokens().any(|token| token.number().is_some_and(|number| number.is_money()));
    let body = rows[index + 1..].iter().take(6).find(is_body);
    let own = pieces(row, body);
    let known = own.iter().filter(|head| head.role != Role::Unknown).count();
    let is_numeric = |head: &Head| matches!(head.role, Role::Amount | Role::Price | Role::Quantity | Role::Tax);
    let captions_sums = row.cells.len() > 2 && row.cells.iter().all(|cell| cell.share(SUMS) > 0.9);
    if captions_sums && !own.iter().any(is_numeric) {
        return Some(Heading { end: index + 1, heads: own, lists_items: false });
    }
    if known < 2 || known * 3 < own.len() || !own.iter().any(is_numeric) || row.cells.len() < 2 && known < 3 {
        return None;
    }

    let start = (index.saturating_sub(2)..index)
        .rev()
        .take_while(|near| continues(rows, *near, *near, &own) && rows[*near].gap_to(&rows[*near + 1]) < 0.5)
        .last()
        .unwrap_or(index);
    let end = (index + 1..rows.len().min(index + 5))
        .take_while(|near| continues(rows, *near, *near - 1, &own))
        .last()
        .unwrap_or(index)
        + 1;
    let mut heads = stack(rows[start..end].iter().map(|row| pieces(row, body)).collect());

    if let Some(body) = body {
        complete_from(body, &mut heads);
    }
    let about_sums = heads
        .iter()
        .any(|head| head.tags.has_any(&[Tag::Tax, Tag::Base, Tag::Paid, Tag::Due, Tag::Previous, Tag::Discount]));
    let names_things = has(&heads, Role::Description) || has(&heads, Role::Quantity);
    let has_money = has(&heads, Role::Amount) || has(&heads, Role::Price);
    let lists_items = has_money && (names_things || !about_sums && heads.iter().any(|head| head.role != Role::Amount));
    (has_money || about_sums).then_some(Heading { end, heads, lists_items })
}

/// Whether row `near` is a further line of the heading `own`, from which the gap under row `upper` parts it.
fn continues(rows: &[Row], near: usize, upper: usize, own: &[Head]) -> bool {
    let (row, cells) = (&rows[near], &rows[near].cells);
    let is_over_figures = |cell: &Cell| {
        own.iter().all(|head| head.role != Role::Description || head.rect.overlap_x(cell.rect) < 0.0)
            && cell.rect.left > own[0].rect.right
    };
    let fitting = cells.iter().filter(|cell| cell.share(HEADING) >= 0.6 || is_over_figures(cell)).count();
    let has_code = |longest: usize| {
        row.tokens().any(|token| {
            token.has_digit() && token.text.len() > longest && !token.number().is_some_and(Number::is_percent)
        })
    };
    let is_ruled_off = rows[upper + 1].ruled_above && (cells.len() < 2 || has_code(0));
    rows[upper].gap_to(&rows[upper + 1]) < 0.9
        && !is_ruled_off
        && has_no_values(row)
        && !has_code(6)
        && fitting * 2 > cells.len()
        && cells.iter().all(|cell| cell.words() <= 5)
}

fn has(heads: &[Head], role: Role) -> bool {
    heads.iter().any(|head| head.role == role)
}

/// Mends what the headings leave unsaid, from the first row under them.
fn complete_from(body: &Row, heads: &mut Vec<Head>) {
    let first = &body.cells[0];
    let starts_with_text =
        first.words() > 0 && first.tokens[0].number().is_none() && first.rect.overlap_x(heads[0].rect) > 0.0;
    let is_summary = heads[0].tags.has_any(&[Tag::Tax, Tag::Paid, Tag::Rate, Tag::Base]) || first.mentions(Tag::Tax);
    if !has(heads, Role::Description)
        && starts_with_text
        && !is_summary
        && (heads[0].role == Role::Amount || heads[0].tags.has(Tag::Description))
    {
        heads[0].role = Role::Description;
    }
    if let Some(price) = heads
        .iter()
        .rposition(|head| head.role == Role::Price)
        .filter(|_| !has(heads, Role::Amount) && has(heads, Role::Quantity))
    {
        let holds_money = |head: &Head| {
            body.tokens().any(|token| {
                token.number().is_some_and(|number| number.is_money()) && token.rect.overlap_x(head.rect) > 0.0
            })
        };
        if let Some(amount) = heads[price + 1..].iter_mut().find(|head| head.role == Role::Unknown && holds_money(head))
        {
            amount.role = Role::Amount;
        }
    }
    let last = heads.len() - 1;
    let ends_in_money =
        body.cells.last().is_some_and(|cell| cell.has_amount() && cell.rect.overlap_x(heads[last].rect) > 0.0);
    if heads[last].role == Role::Unknown && ends_in_money && !has(heads, Role::Quantity) {
        heads[last].role = Role::Amount;
    }
    if let Some(per) = heads.iter().position(|head| head.role == Role::Per).filter(|_| !has(heads, Role::Price)) {
        heads[per].role = Role::Price;
    }
    // Between a net and a gross amount, "Amount" after "Tax %" is the tax.
    for index in 2..last {
        let follows_rate =
            heads[index - 1].role == Role::Tax && heads[index - 1].tags.has_any(&[Tag::Percent, Tag::Rate]);
        let is_bare = heads[index].role == Role::Amount && !heads[index].tags.has_any(&[Tag::Net, Tag::Gross]);
        if follows_rate && is_bare && has(&heads[..index], Role::Amount) && has(&heads[index + 1..], Role::Amount) {
            heads[index].role = Role::Tax;
        }
    }
    if first.rect.right < heads[0].rect.left && first.tokens[0].number().is_some() && heads[0].role == Role::Description
    {
        heads.insert(0, Head::unwritten(first.rect, Role::Unknown));
    }
}

fn has_no_values(row: &Row) -> bool {
    let is_value = |cell: &Cell| {
        let numbers = cell.tokens.iter().filter_map(|token| token.number());
        numbers.filter(|number| !number.is_percent()).any(|number| number.is_money() || cell.words() == 0)
    };
    !row.cells.iter().any(is_value) && row.tokens().all(|token| token.date().is_none())
}

/// Joins the rows of a heading. One that spans several below it, as "CGST" spans "Rate" and "Amount", goes into each.
fn stack(levels: Vec<Vec<Head>>) -> Vec<Head> {
    let mut heads: Vec<Head> = Vec::new();
    for level in levels.into_iter().rev() {
        let lower = heads.len();
        let is_covered: Vec<bool> =
            heads.iter().map(|head| level.iter().any(|upper| upper.rect.overlap_x(head.rect) > 0.0)).collect();
        for upper in level {
            let overlaps = |index: &usize| heads[*index].rect.overlap_x(upper.rect) > 0.0;
            let spanned = rate_and_amount_under(&upper, &heads[..lower])
                .filter(|pair| pair.clone().all(|index| overlaps(&index) || !is_covered[index]));
            let under: Vec<usize> = spanned.map_or_else(|| (0..lower).filter(overlaps).collect(), Iterator::collect);
            for &index in &under {
                let head = &mut heads[index];
                head.tags = head.tags | upper.tags;
                head.role = role(head.tags);
                head.text = format!("{} {}", upper.text, head.text);
                if under.len() == 1 {
                    head.rect = head.rect.union(upper.rect);
                }
            }
            if under.is_empty() {
                heads.push(upper);
            }
        }
    }
    heads.sort_by(|a, b| a.rect.center_x().total_cmp(&b.rect.center_x()));
    heads
}

/// The two columns, of a rate and an amount, over which the name of a tax is centred.
fn rate_and_amount_under(upper: &Head, lower: &[Head]) -> Option<Range<usize>> {
    let is_pair = |pair: &[Head]| {
        pair[0].tags.has_any(&[Tag::Percent, Tag::Rate]) && pair[1].role == Role::Amount && !pair[1].tags.has(Tag::Net)
    };
    let spans = |pair: &[Head]| pair[0].rect.union(pair[1].rect).overlap_x(upper.rect) > 0.0;
    let first = lower.windows(2).position(|pair| upper.role == Role::Tax && is_pair(pair) && spans(pair))?;
    Some(first..first + 2)
}

fn role(tags: Tags) -> Role {
    let is_priced = tags.has_any(&[Tag::Amount, Tag::Price]);
    match () {
        () if tags.meets(DATES) && !is_priced && !(tags.has(Tag::Description) && tags.has(Tag::Period)) => Role::Date,
        () if tags.has(Tag::CreditColumn) => Role::Credit,
        () if tags.has(Tag::BalanceColumn) => Role::Balance,
        () if tags.has(Tag::Tax) && !tags.has_any(&[Tag::Base, Tag::Net, Tag::Gross, Tag::Included]) => Role::Tax,
        () if tags.has(Tag::Discount) => Role::Discount,
        () if tags.has(Tag::Per) => Role::Per,
        () if tags.has(Tag::Percent) && tags.has(Tag::Rate) => Role::Tax,
        () if tags.has(Tag::OrderedQuantity) => Role::OrderedQuantity,
        () if tags.has(Tag::Quantity) && !tags.has(Tag::Price) => Role::Quantity,
        () if tags.has(Tag::Amount) && !tags.has(Tag::Unit) => Role::Amount,
        () if is_priced => Role::Price,
        () if tags.has(Tag::Description) => Role::Description,
        () if tags.has_any(&[Tag::Net, Tag::Gross, Tag::Base, Tag::Total, Tag::Subtotal]) => Role::Amount,
        () if tags.has(Tag::Code) => Role::Code,
        () if tags.has(Tag::Position) => Role::Position,
        () if tags.has(Tag::Unit) => Role::Unit,
        () if tags.has(Tag::Charge) => Role::Charge,
        () => Role::Unknown,
    }
}
