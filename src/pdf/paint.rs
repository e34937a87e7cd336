//! The painted areas and clips of a page in drawing order, so that one can ask what lies under or over a point.

use hayro_interpret::FillRule;
use kurbo::{BezPath, Point, Rect, Shape};

pub type Colour = [f32; 3];
pub const PAPER: Colour = [1.0; 3];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ink {
    None,
    Solid {
        colour: Colour,
        opacity: f32,
    },
    /// A gradient or tiling, whose colours only rendering shows.
    Pattern,
    /// Paint under a mask or a blend mode, which lets through what lies below.
    Blended,
}

impl Ink {
    /// Whether it would leave a mark on bare paper.
    pub fn marks_paper(self) -> bool {
        match self {
            Self::None => false,
            Self::Solid { colour, opacity } => contrast(colour, PAPER) * opacity > 0.02,
            Self::Pattern | Self::Blended => true,
        }
    }
}

/// The largest difference in one channel, from 0 to 1.
pub fn contrast(a: Colour, b: Colour) -> f32 {
    (0..3).map(|channel| (a[channel] - b[channel]).abs()).fold(0.0, f32::max)
}

pub struct Outline {
    pub bounds: Rect,
    /// `None` if the outline is its bounds.
    pub path: Option<(BezPath, FillRule)>,
}

impl Outline {
    pub fn rect(bounds: Rect) -> Self {
        Self { bounds, path: None }
    }

    pub fn path(path: BezPath, rule: FillRule) -> Self {
        // Filling closes every subpath, but kurbo's winding number does not.
        let mut closed = BezPath::with_capacity(path.elements().len() + 1);
        for element in path.iter() {
            if matches!(element, kurbo::PathEl::MoveTo(_)) && !closed.elements().is_empty() {
                closed.close_path();
            }
            closed.push(element);
        }
        if !closed.elements().is_empty() {
            closed.close_path();
        }
        let bounds = closed.control_box();
        let is_box = closed.elements().len() <= 7 && closed.area().abs() > 0.9999 * bounds.area();
        Self { bounds, path: (!is_box).then_some((closed, rule)) }
    }

    fn contains(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && self.path.as_ref().is_none_or(|(path, rule)| match rule {
                FillRule::NonZero => path.winding(point) != 0,
                FillRule::EvenOdd => path.winding(point) % 2 != 0,
            })
    }
}

#[derive(Clone, Copy)]
pub enum Filling {
    Ink(Ink),
    Image { opaque: bool, pixels: u64 },
}

pub struct Area {
    pub outline: Outline,
    pub filling: Filling,
    pub clip: ClipId,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ClipId(usize);

struct Clip {
    /// Its bounds are already cut to those of its parent.
    outline: Outline,
    parent: ClipId,
}

/// Cells along each side of the grid that finds the areas near a point.
const GRID: usize = 32;

pub struct Canvas {
    pub page: Rect,
    areas: Vec<Area>,
    cells: Vec<Vec<u32>>,
    clips: Vec<Clip>,
}

impl Canvas {
    pub fn new(page: Rect) -> Self {
        let clips = vec![Clip { outline: Outline::rect(page), parent: ClipId::default() }];
        Self { page, areas: Vec::new(), cells: vec![Vec::new(); GRID * GRID], clips }
    }

    pub fn depth(&self) -> usize {
        self.areas.len()
    }

    pub fn clip(&mut self, parent: ClipId, mut outline: Outline) -> ClipId {
        outline.bounds = outline.bounds.intersect(self.clip_bounds(parent));
        self.clips.push(Clip { outline, parent });
        ClipId(self.clips.len() - 1)
    }

    pub fn parent(&self, clip: ClipId) -> ClipId {
        self.clips[clip.0].parent
    }

    pub fn clip_bounds(&self, clip: ClipId) -> Rect {
        self.clips[clip.0].outline.bounds
    }

    pub fn lets_through(&self, mut clip: ClipId, point: Point) -> bool {
        while clip != ClipId::default() {
            if !self.clips[clip.0].outline.contains(point) {
                return false;
            }
            clip = self.parent(clip);
        }
        true
    }

    pub fn paint(&mut self, area: Area) {
        let bounds = area.outline.bounds.intersect(self.clip_bounds(area.clip));
        // A hairline neither hides a glyph nor stands behind one.
        if bounds.width().min(bounds.height()) < 1.5 {
            return;
        }
        let ((left, top), (right, bottom)) = (self.cell(bounds.origin()), self.cell(Point::new(bounds.x1, bounds.y1)));
        for row in top..=bottom {
            for cell in &mut self.cells[row * GRID + left..=row * GRID + right] {
                cell.push(self.areas.len() as u32);
            }
        }
        self.areas.push(area);
    }

    /// What was painted at `point`, each with its depth, topmost first.
    pub fn fillings_at(&self, point: Point) -> impl Iterator<Item = (usize, Filling)> {
        let (column, row) = self.cell(point);
        self.cells[row * GRID + column].iter().rev().filter_map(move |&depth| {
            let area = &self.areas[depth as usize];
            (area.outline.contains(point) && self.lets_through(area.clip, point))
                .then_some((depth as usize, area.filling))
        })
    }

    fn cell(&self, point: Point) -> (usize, usize) {
        let index = |share: f64| ((share * GRID as f64) as usize).min(GRID - 1);
        (index(point.x / self.page.width()), index(point.y / self.page.height()))
    }
}
