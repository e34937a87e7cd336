//! Renders part of a page onto white paper, within a fixed number of pixels.

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use hayro_interpret::{InterpreterSettings, TransformExt};
use hayro_syntax::page::Page;
use image::{Rgb, RgbImage};
use kurbo::{Affine, Rect};

use super::paint::Colour;

const MOST_PIXELS: f64 = 24e6;
const LONGEST_SIDE: f64 = 16_000.0;

pub struct Picture {
    pub pixels: RgbImage,
    to_pixels: Affine,
}

impl Picture {
    pub fn of<'a>(page: &'a Page<'a>, part: Rect, scale: f64) -> Self {
        let scale = scale.min((MOST_PIXELS / part.area()).sqrt()).min(LONGEST_SIDE / part.size().max_side());
        let [width, height] = [part.width(), part.height()].map(|side| ((side * scale).round() as u16).max(1));
        let to_pixels = Affine::scale(scale) * Affine::translate(-part.origin().to_vec2());
        let mut context = RenderContext::new(width, height);
        let settings = RenderSettings { force_image_interpolation: true, hinting: false, ..RenderSettings::default() };
        let transform = to_pixels * page.initial_transform(true).to_kurbo();
        hayro::render_into(
            page,
            &RenderCache::new(),
            &InterpreterSettings::default(),
            &settings,
            &mut context,
            transform,
        );
        context.flush();
        let mut pixmap = Pixmap::new(width, height);
        let on_paper = RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..RasterizerSettings::default() };
        context.render_with(&mut pixmap, &mut Resources::default(), on_paper);
        let mut pixels = RgbImage::new(width.into(), height.into());
        for (pixel, source) in pixels.pixels_mut().zip(pixmap.data()) {
            *pixel = Rgb([source.r, source.g, source.b]);
        }
        Self { pixels, to_pixels }
    }

    /// The colours inside `rect`, which is in page coordinates.
    pub fn colours(&self, rect: Rect) -> impl Iterator<Item = Colour> {
        let Rect { x0, y0, x1, y1 } = self.to_pixels.transform_rect_bbox(rect).expand();
        let columns = x0 as u32..(x1 as u32).min(self.pixels.width());
        (y0 as u32..(y1 as u32).min(self.pixels.height())).flat_map(move |y| {
            columns.clone().map(move |x| self.pixels[(x, y)].0.map(|level| f32::from(level) / 255.0))
        })
    }

    /// How far the colours inside `rect` differ, from 0 to 1.
    pub fn spread(&self, rect: Rect) -> f32 {
        let (mut low, mut high) = ([1.0_f32; 3], [0.0_f32; 3]);
        for colour in self.colours(rect) {
            for channel in 0..3 {
                low[channel] = low[channel].min(colour[channel]);
                high[channel] = high[channel].max(colour[channel]);
            }
        }
        (0..3).map(|channel| high[channel] - low[channel]).fold(0.0, f32::max)
    }
}
