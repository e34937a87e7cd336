//! Words become lines, blocks and tables. Every visible word of a page stays in its layout, with its box.

mod lines;

pub use lines::{Line, Phrase};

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
}
