//! One character on a page. Spaces are not glyphs: they mark the glyph that follows.

use kurbo::{Point, Rect, Vec2};

use super::paint::{ClipId, Ink};
use crate::domain::Concealment;

#[derive(Debug, Clone, Copy)]
pub struct Glyph {
    pub character: char,
    /// The start of its baseline.
    pub origin: Point,
    /// The unit vector along its baseline.
    pub direction: Vec2,
    pub advance: f64,
    pub size: f64,
    pub spaced: bool,
    /// Counts the text-showing operations of the page.
    pub run: u32,
    pub font: u32,
    pub bold: bool,
    pub ink: Ink,
    pub clip: ClipId,
    /// How many areas had been painted before it.
    pub depth: usize,
    pub hidden: Option<Concealment>,
}

impl Glyph {
    /// The point at a share of the advance and a height in ems above the baseline.
    pub fn at(&self, along: f64, above: f64) -> Point {
        self.origin + self.direction * (along * self.advance) - self.direction.turn_90() * (above * self.size)
    }

    pub fn bounds(&self) -> Rect {
        Rect::from_points(self.at(0.0, 0.8), self.at(1.0, -0.2))
            .union(Rect::from_points(self.at(0.0, -0.2), self.at(1.0, 0.8)))
    }

    /// The room between this glyph and `next`, in ems; negative if they overlap.
    pub fn gap_to(&self, next: &Self) -> f64 {
        ((next.origin - self.origin).dot(self.direction) - self.advance) / self.size.max(next.size)
    }

    pub fn shares_baseline(&self, other: &Self) -> bool {
        self.direction.dot(other.direction) > 0.99
            && (other.origin - self.origin).cross(self.direction).abs() <= 0.2 * self.size.max(other.size)
    }
}
