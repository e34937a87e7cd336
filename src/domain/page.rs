//! A page as read from a file, before any layout: positioned words, rules and images.

use serde::{Deserialize, Serialize};

use super::Rect;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Page {
    /// Counted from 1.
    pub number: u32,
    pub width: f32,
    pub height: f32,
    pub source: TextSource,
    /// Only what a person can see.
    pub words: Vec<Word>,
    /// Horizontal and vertical strokes, and the edges of filled boxes, each as a thin box.
    pub rules: Vec<Rect>,
    pub images: Vec<Rect>,
    pub hidden: Vec<HiddenText>,
}

/// Where a page's words came from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextSource {
    #[default]
    Embedded,
    /// Recognised from an image, by us or by the scanner, so any character may be wrong.
    Ocr,
}

/// A run of glyphs with no space in it. A glyph that decodes to nothing known is U+FFFD.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    /// For upright text, from 0.8 em above the baseline to 0.2 em below, whatever the glyphs' shapes.
    pub rect: Rect,
    /// The font size as it appears on the page, in points.
    pub size: f32,
    pub bold: bool,
    /// False for watermarks and margin notes that run at an angle to the page.
    pub upright: bool,
}

/// A run of text that is in the file but that a person cannot see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HiddenText {
    pub text: String,
    pub rect: Rect,
    pub how: Concealment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Concealment {
    Unpainted,
    BackgroundColoured,
    Clipped,
    Covered,
    OffPage,
    TooSmall,
}

impl Concealment {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Unpainted => "unpainted",
            Self::BackgroundColoured => "in the colour of its background",
            Self::Clipped => "clipped away",
            Self::Covered => "covered",
            Self::OffPage => "off the page",
            Self::TooSmall => "too small to see",
        }
    }
}
