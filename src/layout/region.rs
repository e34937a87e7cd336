//! The parts of a page that a reader takes in as one: blocks of text and tables.

use super::Phrase;
use crate::domain::Rect;

#[derive(Debug, Clone)]
pub enum Region {
    Block(Block),
    Table(Table),
}

/// A paragraph, an address or a title: lines of one style, each under the last.
#[derive(Debug, Clone)]
pub struct Block {
    pub rect: Rect,
    pub lines: Vec<Phrase>,
}

/// Every row, the heading included, has one cell for each column.
#[derive(Debug, Clone)]
pub struct Table {
    pub rect: Rect,
    pub heading: Option<Row>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub rect: Rect,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Default)]
pub struct Cell {
    /// Wrapped lines are joined by a space.
    pub text: String,
    /// `None` if the cell is empty.
    pub rect: Option<Rect>,
}

impl Region {
    pub fn rect(&self) -> Rect {
        match self {
            Self::Block(block) => block.rect,
            Self::Table(table) => table.rect,
        }
    }
}

impl Block {
    pub fn text(&self) -> String {
        self.lines.iter().map(Phrase::text).collect::<Vec<_>>().join("\n")
    }

    pub fn size(&self) -> f32 {
        self.lines.iter().map(Phrase::size).fold(0.0, f32::max)
    }

    pub fn bold(&self) -> bool {
        self.lines.iter().flat_map(|line| &line.words).all(|word| word.bold)
    }
}
