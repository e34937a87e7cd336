//! A page as read from a file, before any layout: positioned words, rules and images.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Rect;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Page {
    /// Counted from 1.
    pub number: u32,
    pub width: f32,
    pub height: f32,
    /// Degrees clockwise by which the page was turned to stand upright. Its size and all boxes are as turned.
    pub rotation: f32,
    pub source: TextSource,
    /// Only what a person can see.
    pub words: Vec<Word>,
    /// Horizontal and vertical strokes, and the edges of filled boxes, each as a thin box.
    pub rules: Vec<Rect>,
    pub images: Vec<Rect>,
    pub hidden: Vec<HiddenText>,
}

impl Page {
    /// Drops hidden text that only repeats the words shown in the same place, as the text layer over a logo does.
    pub fn forget_hidden_copies(&mut self) {
        if self.hidden.is_empty() {
            return;
        }
        let mut places: HashMap<&str, Vec<Rect>> = HashMap::new();
        for word in &self.words {
            places.entry(&word.text).or_default().push(word.rect);
        }
        self.hidden.retain(|hidden| {
            let overlaps = |rect: &Rect| rect.overlap_x(hidden.rect) > 0.0 && rect.overlap_y(hidden.rect) > 0.0;
            !hidden.text.split(' ').all(|word| places.get(word).is_some_and(|rects| rects.iter().any(overlaps)))
        });
    }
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
    /// Recognised from an image with little confidence.
    pub doubtful: bool,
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
