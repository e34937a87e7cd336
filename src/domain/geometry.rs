//! Boxes on a page: in points, from the top-left corner of the page as a person holds it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// `[left, top, right, bottom]` in points, from the top-left corner of the page.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
#[schemars(with = "[f64; 4]")]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub const fn new(left: f32, top: f32, right: f32, bottom: f32) -> Self {
        Self { left, top, right, bottom }
    }

    /// The smallest box around all of `rects`; an empty box for none.
    pub fn around(rects: impl IntoIterator<Item = Rect>) -> Self {
        rects.into_iter().reduce(Self::union).unwrap_or_default()
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    pub fn center_x(self) -> f32 {
        self.left.midpoint(self.right)
    }

    pub fn center_y(self) -> f32 {
        self.top.midpoint(self.bottom)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(
            self.left.min(other.left),
            self.top.min(other.top),
            self.right.max(other.right),
            self.bottom.max(other.bottom),
        )
    }

    pub fn scaled(self, factor: f32) -> Self {
        Self::new(self.left * factor, self.top * factor, self.right * factor, self.bottom * factor)
    }

    /// The width that both boxes share; negative for the gap between them.
    pub fn overlap_x(self, other: Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }

    /// The height that both boxes share; negative for the gap between them.
    pub fn overlap_y(self, other: Self) -> f32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }

    pub fn holds_center_of(self, other: Self) -> bool {
        (self.left..=self.right).contains(&other.center_x()) && (self.top..=self.bottom).contains(&other.center_y())
    }
}

impl From<[f64; 4]> for Rect {
    fn from(edges: [f64; 4]) -> Self {
        let [left, top, right, bottom] = edges.map(|edge| edge as f32);
        Self::new(left, top, right, bottom)
    }
}

impl From<Rect> for [f64; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom].map(|edge| (f64::from(edge) * 10.0).round() / 10.0)
    }
}
