//! Records what hayro draws, in page coordinates, and judges none of it.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint, SoftMask,
};
use hayro_syntax::object::Dict;
use kurbo::{Affine, BezPath, PathEl, Rect, Shape};
use unicode_normalization::UnicodeNormalization;

use super::fonts::{self, Fonts};
use super::glyph::Glyph;
use super::paint::{Area, Canvas, ClipId, Filling, Ink, Outline};
use super::{rules, text_string};

/// A stroke this wide, in points, can stand behind text or hide it as a filled box does.
const BAND_WIDTH: f64 = 4.0;

pub struct Recorder<'f> {
    pub canvas: Canvas,
    pub glyphs: Vec<Glyph>,
    pub rules: Vec<Rect>,
    /// Each with its dots per inch.
    pub images: Vec<(Rect, f64)>,
    pub curves: usize,
    fonts: &'f mut Fonts,
    clip: ClipId,
    /// The opacity of each open transparency group, those around it included; `None` under a mask or blend.
    groups: Vec<Option<f32>>,
    actual_text: Option<String>,
    runs: u32,
    spaced: bool,
}

impl<'f> Recorder<'f> {
    pub fn new(page: Rect, fonts: &'f mut Fonts) -> Self {
        Self {
            canvas: Canvas::new(page),
            glyphs: Vec::new(),
            rules: Vec::new(),
            images: Vec::new(),
            curves: 0,
            fonts,
            clip: ClipId::default(),
            groups: Vec::new(),
            actual_text: None,
            runs: 0,
            spaced: false,
        }
    }

    fn opacity(&self) -> Option<f32> {
        self.groups.last().copied().unwrap_or(Some(1.0))
    }

    fn ink(&self, props: &DrawProps<'_>) -> Ink {
        let unblended = props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal;
        match (&props.paint, self.opacity().filter(|_| unblended)) {
            (_, None) => Ink::Blended,
            (Paint::Pattern(_), _) => Ink::Pattern,
            (Paint::Color(colour), Some(group)) => {
                let [red, green, blue, alpha] = colour.to_rgba().components();
                let opacity = alpha * group;
                if opacity < 0.02 { Ink::None } else { Ink::Solid { colour: [red, green, blue], opacity } }
            }
        }
    }

    fn rule(&mut self, found: impl IntoIterator<Item = Rect>) {
        let clip = self.canvas.clip_bounds(self.clip);
        self.rules.extend(found.into_iter().filter_map(|rule| rules::clipped(rule, clip)));
    }

    fn fill(&mut self, outline: Outline, ink: Ink) {
        if ink.marks_paper() {
            match &outline.path {
                // The straight sides of a letter drawn as an outline are no rules.
                Some((path, _)) => self.rule(rules::sides(path).filter(|side| side.width().max(side.height()) > 12.0)),
                None => self.rule(rules::of_box(outline.bounds)),
            }
        }
        if ink != Ink::None {
            self.canvas.paint(Area { outline, filling: Filling::Ink(ink), clip: self.clip });
        }
    }

    fn stroke(&mut self, path: &BezPath, width: f64, ink: Ink) {
        for side in rules::sides(path) {
            let band = if side.width() > side.height() {
                side.inflate(0.0, width / 2.0)
            } else {
                side.inflate(width / 2.0, 0.0)
            };
            if width >= BAND_WIDTH {
                self.fill(Outline::rect(band), ink);
            } else if ink.marks_paper() {
                self.rule([band]);
            }
        }
    }

    /// Text that only clips is delivered as unpainted, just before its outlines arrive as a clip. What is then
    /// painted through them shows the text.
    fn reveal_clipping_text(&mut self, clip: Rect) {
        let inside =
            |glyph: &&mut Glyph| glyph.ink == Ink::None && clip.inflate(glyph.size, glyph.size).contains(glyph.origin);
        let mut text: Vec<&mut Glyph> = self.glyphs.iter_mut().rev().take_while(inside).collect();
        let bounds = text.iter().map(|glyph| glyph.bounds().inflate(2.0, 2.0)).reduce(|a, b| a.union(b));
        if bounds.is_some_and(|bounds| bounds.contains_rect(clip)) {
            for glyph in &mut text {
                (glyph.ink, glyph.depth) = (Ink::Pattern, usize::MAX);
            }
        }
    }
}

fn is_axis_aligned(transform: Affine) -> bool {
    let [a, b, c, d, ..] = transform.as_coeffs().map(f64::abs);
    b + c < 1e-6 * (a + d) || a + d < 1e-6 * (b + c)
}

fn outline_of(rect: Rect, transform: Affine) -> Outline {
    if is_axis_aligned(transform) {
        Outline::rect(transform.transform_rect_bbox(rect))
    } else {
        Outline::path(transform * rect.to_path(0.1), FillRule::NonZero)
    }
}

/// Replaces typographic variants with what they stand for and drops what has no appearance.
fn plain(text: &str, has_width: bool, out: &mut Vec<char>) {
    for character in text.chars() {
        match character {
            '\u{ad}' if !has_width => {}
            '\u{ad}' | '\u{2010}' | '\u{2011}' | '\u{2212}' => out.push('-'),
            '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
            | '\u{e0000}'..='\u{e0fff}' => {}
            '\u{fb00}'..='\u{fb06}' | '\u{ff01}'..='\u{ff5e}' => out.extend(character.nfkc()),
            // Pictographs, such as a telephone before a number, are words of their own.
            '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => out.extend([' ', character, ' ']),
            _ if character.is_control() => out.push(' '),
            _ => out.push(character),
        }
    }
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let ink = if matches!(mode, DrawMode::Invisible) { Ink::None } else { self.ink(&props) };
        let (font_index, font) = self.fonts.of(first);
        let stretched = font_index != fonts::TYPE_3 && font.is_stretched(run.glyphs());
        let (mut text, mut characters) = (String::new(), Vec::new());
        self.runs += 1;
        for positioned in run.glyphs() {
            let transform = props.transform * positioned.transform();
            let (across, _) = fonts::axes(transform);
            let (own_across, own_up) = fonts::axes(positioned.transform());
            let unit = across.length();
            let direction = if unit > 0.0 { across / unit } else { kurbo::Vec2::new(1.0, 0.0) };
            let height = if unit > 0.0 { transform.determinant().abs() / unit } else { 0.0 };
            let unstretch = if stretched && unit > 0.0 { own_up.length() / own_across.length() } else { 1.0 };
            let advance = fonts::advance(positioned) * unit * unstretch;
            if !(transform.is_finite() && advance.is_finite()) {
                continue;
            }
            text.clear();
            characters.clear();
            font.decode(positioned, &mut self.actual_text, &mut text);
            plain(&text, advance > 0.0, &mut characters);
            let advance = advance / characters.len() as f64;
            for (index, &character) in characters.iter().enumerate() {
                if character.is_whitespace() {
                    self.spaced = true;
                    continue;
                }
                self.glyphs.push(Glyph {
                    character,
                    origin: transform.translation().to_point() + direction * (advance * index as f64),
                    direction,
                    advance,
                    // Text squeezed to a sliver is as small as it is narrow.
                    size: (1000.0 * if unit * 8.0 < height { unit } else { height }).max(1e-3),
                    spaced: std::mem::take(&mut self.spaced),
                    run: self.runs,
                    font: font_index,
                    bold: matches!(mode, DrawMode::Stroke(_)),
                    ink,
                    clip: self.clip,
                    depth: self.canvas.depth(),
                    hidden: None,
                });
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(path.elements().first(), Some(PathEl::MoveTo(_))) {
            return;
        }
        let (path, ink) = (props.transform * path, self.ink(&props));
        self.curves += path.iter().filter(|element| matches!(element, PathEl::CurveTo(..))).count();
        match mode {
            DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) => self.fill(Outline::path(path, *rule), ink),
            DrawMode::Stroke(stroke) => {
                self.stroke(&path, f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt(), ink);
            }
            DrawMode::Invisible => {}
        }
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        match mode {
            DrawMode::Fill(_) => self.fill(outline_of(*rect, props.transform), self.ink(&props)),
            _ => self.draw_path(&rect.to_path(0.1), props, mode),
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let (width, height) = (image.width(), image.height());
        let outline = outline_of(Rect::new(0.0, 0.0, width.into(), height.into()), props.transform);
        let opaque = match &image {
            Image::Raster(raster) => {
                self.opacity() == Some(1.0)
                    && !["SMask", "Mask", "SMaskInData"].iter().any(|key| raster.stream().dict().contains_key(key))
            }
            Image::Stencil(_) => false,
        };
        let shown = outline.bounds.intersect(self.canvas.clip_bounds(self.clip));
        if shown.width().min(shown.height()) < 1.5 {
            self.rule([outline.bounds]);
        } else {
            self.images.push((shown, 72.0 / props.transform.determinant().abs().sqrt()));
        }
        let filling = Filling::Image { opaque, pixels: u64::from(width) * u64::from(height) };
        self.canvas.paint(Area { outline, filling, clip: self.clip });
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let outline = Outline::path(clip.path.clone(), clip.fill);
        if clip.path.elements().len() > 6 {
            self.reveal_clipping_text(outline.bounds);
        }
        self.clip = self.canvas.clip(self.clip, outline);
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.clip = self.canvas.clip(self.clip, Outline::rect(*rect));
    }

    fn pop_clip(&mut self) {
        self.clip = self.canvas.parent(self.clip);
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        let plain = mask.is_none() && blend == BlendMode::Normal;
        self.groups.push(self.opacity().filter(|_| plain).map(|outer| outer * opacity));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.actual_text = properties.and_then(|properties| text_string(&properties.get("ActualText")?));
    }

    fn end_marked_content(&mut self) {
        self.actual_text = None;
    }
}
