//! Decides what each region of a page is for. No region, and no row of a table, is left without a role.

use super::landmarks::Landmarks;
use super::passages::is_prose;
use crate::domain::Rect;
use crate::layout::{Block, PageLayout, Region, Row, Table};

const TITLE_WORDS: usize = 10;
const TITLE_BYTES: usize = 120;
/// A title is bold, or this much larger than the page's usual text.
const TITLE_SCALE: f32 = 1.15;
const CAPTION_WORDS: usize = 6;
/// A block with more words is a paragraph, even if it happens to hold the total or the invoice number.
const FIELD_BLOCK_WORDS: usize = 60;
/// A table without invoice lines is all totals, or all header, if at most this many rows say nothing of either.
const STRAY_ROWS: usize = 8;

/// Text and where it stands.
pub(super) type Placed = (Rect, String);

pub(super) enum Part {
    Header(Placed),
    /// One line or cell, to be put back in a row with its neighbours.
    Totals(Placed),
    Title(Placed),
    Paragraph(Placed),
    Table(Table),
}

/// In reading order.
pub(super) fn assign(layout: &PageLayout, landmarks: &Landmarks) -> Vec<Part> {
    let regions = layout.regions();
    let page = Page { landmarks, header_bottom: header_bottom(layout, landmarks), body_size: body_size(layout) };
    let captions = captions_of_totals(&regions, landmarks);
    let mut parts = Vec::new();
    for (index, region) in regions.into_iter().enumerate() {
        match region {
            Region::Block(block) => page.block(&block, captions.contains(&index), &mut parts),
            Region::Table(table) => page.table(table, &mut parts),
        }
    }
    parts
}

struct Page<'a> {
    landmarks: &'a Landmarks<'a>,
    /// What ends above this, and is neither prose nor invoice lines, belongs to the header.
    header_bottom: f32,
    body_size: f32,
}

impl Page<'_> {
    fn block(&self, block: &Block, captions_totals: bool, parts: &mut Vec<Part>) {
        let (rect, text) = (block.rect, block.text());
        let words = text.split_whitespace().count();
        let fields = words <= FIELD_BLOCK_WORDS && !self.landmarks.lines.any_in(rect);
        if fields && self.landmarks.header.any_in(rect) {
            parts.push(Part::Header((rect, text)));
        } else if fields && (captions_totals || self.landmarks.totals.any_in(rect)) {
            parts.extend(block.lines.iter().map(|line| Part::Totals((line.rect, line.text()))));
        } else if fields && rect.center_y() < self.header_bottom && !is_prose(&text) {
            parts.push(Part::Header((rect, text)));
        } else if self.is_title(block, &text) {
            parts.push(Part::Title((rect, text.replace('\n', " "))));
        } else {
            parts.push(Part::Paragraph((rect, text)));
        }
    }

    fn table(&self, mut table: Table, parts: &mut Vec<Part>) {
        let Landmarks { header, lines, totals, .. } = self.landmarks;
        let after_lines = table.rows.iter().rposition(|row| lines.any_in(row.rect)).map_or(0, |last| last + 1);
        let sums = |row: &Row| totals.any_in(row.rect);
        let stray = table.rows.iter().filter(|row| !sums(row) && !header.any_in(row.rect)).count();
        let fields_only = after_lines == 0 && stray <= STRAY_ROWS;
        let rows = table.heading.iter().chain(&table.rows);
        if fields_only && header.any_in(table.rect) {
            let text = rows.map(|row| cells(row).map(|(_, text)| text).collect::<Vec<_>>().join(" "));
            parts.push(Part::Header((table.rect, text.collect::<Vec<_>>().join("\n"))));
        } else if fields_only && totals.any_in(table.rect) {
            parts.extend(rows.flat_map(cells).map(Part::Totals));
        } else {
            let tail = &table.rows[after_lines..];
            let span = tail.iter().position(sums).zip(tail.iter().rposition(sums));
            let summing: Vec<Row> = match span {
                Some((first, last)) => table.rows.drain(after_lines + first..=after_lines + last).collect(),
                None => Vec::new(),
            };
            if table.heading.is_some() || !table.rows.is_empty() {
                parts.push(Part::Table(table));
            }
            parts.extend(summing.iter().flat_map(cells).map(Part::Totals));
        }
    }

    fn is_title(&self, block: &Block, text: &str) -> bool {
        let short =
            block.lines.len() <= 2 && text.len() <= TITLE_BYTES && text.split_whitespace().count() <= TITLE_WORDS;
        let upright = block.lines.iter().flat_map(|line| &line.words).all(|word| word.upright);
        let wordy = 2 * text.chars().filter(|c| c.is_alphabetic()).count() > text.chars().count();
        let stands_out = block.bold() || block.size() >= TITLE_SCALE * self.body_size;
        short && upright && wordy && stands_out && !text.ends_with(['.', '!', ','])
    }
}

/// Each as high as its row, so that the cells of a row stay together.
fn cells(row: &Row) -> impl Iterator<Item = Placed> {
    let placed = |rect: Rect| Rect { top: row.rect.top, bottom: row.rect.bottom, ..rect };
    row.cells.iter().filter_map(move |cell| Some((placed(cell.rect?), cell.text.clone())))
}

/// The lowest header value above the first invoice line, or in the upper half of a page without lines.
fn header_bottom(layout: &PageLayout, landmarks: &Landmarks) -> f32 {
    let limit = landmarks.lines.all().first().map_or(layout.page.height / 2.0, |line| line.top);
    landmarks.header.all().iter().map(|rect| rect.bottom).filter(|&bottom| bottom <= limit).fold(f32::MIN, f32::max)
}

fn body_size(layout: &PageLayout) -> f32 {
    let mut sizes: Vec<f32> = layout.lines.iter().flat_map(|line| line.words()).map(|word| word.size).collect();
    let middle = sizes.len() / 2;
    if sizes.is_empty() { 0.0 } else { *sizes.select_nth_unstable_by(middle, f32::total_cmp).1 }
}

/// The indices of the blocks that stand nearest to the left of a total, and have the short lines of captions.
fn captions_of_totals(regions: &[Region], landmarks: &Landmarks) -> Vec<usize> {
    let caption_of = |total: &Rect| {
        let beside = |rect: Rect| (rect.top..=rect.bottom).contains(&total.center_y()) && rect.right <= total.left;
        let neighbours = regions.iter().enumerate().filter(|(_, region)| beside(region.rect()));
        match neighbours.max_by(|a, b| a.1.rect().right.total_cmp(&b.1.rect().right))? {
            (index, Region::Block(block)) if block.lines.iter().all(|line| line.words.len() <= CAPTION_WORDS) => {
                Some(index)
            }
            _ => None,
        }
    };
    let uncaptioned = |total: &&Rect| {
        regions.iter().any(|region| match region {
            Region::Block(block) => block.rect.holds_center_of(**total) && block.rect.left > total.left - total.width(),
            Region::Table(_) => false,
        })
    };
    landmarks.totals.all().iter().filter(uncaptioned).filter_map(caption_of).collect()
}
