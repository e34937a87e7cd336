//! Finds the level and upright straight lines in paths, which are what tables are ruled with.

use kurbo::{BezPath, PathSeg, Rect};

/// A filled box no thicker than this, in points, is one rule rather than four edges.
const THICKEST: f64 = 3.0;
const SHORTEST: f64 = 4.0;

/// The level and upright sides of `path`, as boxes without thickness.
pub fn sides(path: &BezPath) -> impl Iterator<Item = Rect> {
    path.segments().filter_map(|segment| match segment {
        PathSeg::Line(line) => {
            Some(Rect::from_points(line.p0, line.p1)).filter(|side| side.width().min(side.height()) < 0.5)
        }
        _ => None,
    })
}

/// The rules that a filled box shows.
pub fn of_box(rect: Rect) -> Vec<Rect> {
    let Rect { x0, y0, x1, y1 } = rect;
    if rect.width().min(rect.height()) <= THICKEST {
        return vec![rect];
    }
    vec![Rect::new(x0, y0, x1, y0), Rect::new(x0, y1, x1, y1), Rect::new(x0, y0, x0, y1), Rect::new(x1, y0, x1, y1)]
}

/// The part of `rule` inside `clip`, if it is long enough to count.
pub fn clipped(rule: Rect, clip: Rect) -> Option<Rect> {
    let clip = clip.inflate(1.0, 1.0);
    Some(rule.intersect(clip)).filter(|part| clip.overlaps(rule) && part.width().max(part.height()) >= SHORTEST)
}
