//! Words become lines, blocks and tables. Every visible word of a page stays in its layout, with its box.

mod blocks;
mod grid;
mod lines;
mod order;
mod region;
mod tables;

pub use lines::{Line, Phrase};
pub use region::{Block, Cell, Region, Row, Table};

use crate::domain::{Page, Word};

#[derive(Debug, Clone)]
pub struct PageLayout {
    /// The page, less its words, which have moved into `lines` and `slanted`.
    pub page: Page,
    /// Upright text in rows across the whole page, top to bottom.
    pub lines: Vec<Line>,
    /// Watermarks and margin notes, in the order in which they were drawn.
    pub slanted: Vec<Word>,
}

impl PageLayout {
    pub fn of(mut page: Page) -> Self {
        let (upright, slanted) = std::mem::take(&mut page.words).into_iter().partition(|word| word.upright);
        Self { lines: lines::group(upright, &page.rules), slanted, page }
    }

    /// Blocks and tables in reading order, with each word in exactly one. Worked out on each call.
    pub fn regions(&self) -> Vec<Region> {
        let (tables, loose) = tables::find(&self.lines, &self.page.rules);
        let blocks = blocks::stack(loose).into_iter().map(Region::Block);
        let mut regions = order::sorted(blocks.chain(tables.into_iter().map(Region::Table)).collect());
        regions.extend(blocks::of_slanted(&self.slanted).map(Region::Block));
        regions
    }
}
