//! Reads one page: records it, sorts seen glyphs from hidden ones, turns it upright and makes words.

use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};
use hayro_syntax::object::Dict;
use hayro_syntax::page::Page as Source;
use kurbo::Affine;
use rustc_hash::FxHashMap;

use super::device::Recorder;
use super::fonts::{Fonts, TYPE_3};
use super::glyph::Glyph;
use super::{PdfPage, fields, integrity, visibility, words};
use crate::domain::{HiddenText, Page, Rect, TextSource};

/// About ten letters' worth.
const CURVES_OF_TEXT: usize = 100;

pub fn bounds(source: &Source<'_>) -> kurbo::Rect {
    let (width, height) = source.render_dimensions();
    kurbo::Rect::new(0.0, 0.0, width.into(), height.into())
}

pub fn read<'a>(
    source: &'a Source<'a>,
    number: u32,
    catalog: &Dict<'_>,
    cache: &InterpreterCache<'a>,
    fonts: &mut Fonts,
) -> PdfPage {
    let bounds = bounds(source);
    let mut recorder = Recorder::new(bounds, fonts);
    let transform = source.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, bounds, cache, source.xref(), InterpreterSettings::default());
    interpret_page(source, &mut context, &mut recorder);
    let Recorder { canvas, mut glyphs, rules, images, curves, .. } = recorder;

    size_type_3(&mut glyphs);
    fields::add_values(source, catalog, &mut glyphs);
    visibility::judge(&mut glyphs, &canvas, source);
    words::drop_overprints(&mut glyphs);
    let scanned = !images.is_empty() && visibility::adopt_ocr_layer(&mut glyphs, &canvas, source);

    let quarters = 90.0 * quarter_turns(&glyphs) as f64;
    let turned = Affine::rotate(quarters.to_radians()).transform_rect_bbox(bounds);
    let rotation = quarters - if scanned { skew(&glyphs, quarters) } else { 0.0 };
    let spin = Affine::rotate(rotation.to_radians());
    let upright = spin.pre_translate(-bounds.center().to_vec2()).then_translate(turned.size().to_vec2() / 2.0);
    for glyph in &mut glyphs {
        glyph.origin = upright * glyph.origin;
        glyph.direction = (spin * glyph.direction.to_point()).to_vec2();
        glyph.bold |= fonts.is_bold(glyph.font);
    }
    let hidden: Vec<Glyph> = glyphs.extract_if(.., |glyph| glyph.hidden.is_some()).collect();
    words::attach_accents(&mut glyphs);
    let mut seen = words::assemble(&glyphs);
    if scanned {
        words::narrow_spaces(&mut seen);
    } else {
        words::mend(&mut seen);
    }

    let place = |rect: kurbo::Rect| words::rect(upright.transform_rect_bbox(rect));
    let mut page = Page {
        number,
        width: turned.width() as f32,
        height: turned.height() as f32,
        rotation: rotation as f32,
        source: if scanned { TextSource::Ocr } else { TextSource::Embedded },
        words: seen,
        rules: rules.into_iter().map(place).collect(),
        images: images.iter().map(|&(rect, _)| place(rect)).collect(),
        hidden: hidden_runs(&hidden),
    };
    page.forget_hidden_copies();
    PdfPage {
        page,
        outlined: curves >= CURVES_OF_TEXT,
        damaged: !integrity::content_is_whole(source),
        resolution: images.iter().max_by(|a, b| a.0.area().total_cmp(&b.0.area())).map(|&(_, dpi)| dpi as f32),
    }
}

/// A Type 3 font may draw at any scale, so where its nominal size is absurd the glyphs' widths tell the real one.
fn size_type_3(glyphs: &mut [Glyph]) {
    let mut widths: FxHashMap<u32, (f64, f64)> = FxHashMap::default();
    let nominal = |glyph: &Glyph| (glyph.size as f32).to_bits();
    for glyph in glyphs.iter().filter(|glyph| glyph.font == TYPE_3) {
        let (sum, count) = widths.entry(nominal(glyph)).or_default();
        (*sum, *count) = (*sum + glyph.advance, *count + 1.0);
    }
    for glyph in glyphs.iter_mut().filter(|glyph| glyph.font == TYPE_3) {
        let (sum, count) = widths[&nominal(glyph)];
        if sum > 0.0 && !(0.2..1.3).contains(&(sum / count / glyph.size)) {
            glyph.size = sum / count / 0.52;
        }
    }
}

/// The clockwise quarter turns that put most of the visible text upright.
fn quarter_turns(glyphs: &[Glyph]) -> usize {
    let mut votes = [0_usize; 4];
    for glyph in glyphs.iter().filter(|glyph| glyph.hidden.is_none()) {
        let along = [glyph.direction.x, -glyph.direction.y, -glyph.direction.x, glyph.direction.y];
        if let Some(turns) = along.iter().position(|&share| share > 0.99) {
            votes[turns] += 1;
        }
    }
    (1..4).find(|&turns| 3 * votes[turns] > 2 * votes.iter().sum::<usize>()).unwrap_or(0)
}

/// The degrees by which an OCR layer follows a crooked scan, once that is turned by `quarters` degrees.
fn skew(glyphs: &[Glyph], quarters: f64) -> f64 {
    let slope = |glyph: &Glyph| (glyph.direction.atan2().to_degrees() + quarters + 180.0).rem_euclid(360.0) - 180.0;
    let mut slopes: Vec<f64> = glyphs.iter().map(slope).filter(|slope| (0.05..15.0).contains(&slope.abs())).collect();
    // OCR programs set short lines level however crooked they are, so level lines count for little.
    if 5 * slopes.len() < glyphs.len() {
        return 0.0;
    }
    slopes.sort_by(f64::total_cmp);
    slopes.get(slopes.len() / 2).copied().unwrap_or(0.0)
}

fn hidden_runs(glyphs: &[Glyph]) -> Vec<HiddenText> {
    let run = |glyphs: &[Glyph]| {
        let words = words::assemble(glyphs);
        let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        let how = glyphs[0].hidden.filter(|_| !text.is_empty())?;
        Some(HiddenText { text, rect: Rect::around(words.iter().map(|word| word.rect)), how })
    };
    glyphs.chunk_by(|a, b| a.hidden == b.hidden && a.shares_baseline(b)).filter_map(run).collect()
}
