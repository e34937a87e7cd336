//! Decides for each glyph whether a person can see it. Geometry settles nearly every case; where an image, pattern,
//! mask or blend leaves doubt, that part of the page is rendered and looked at.

use hayro_syntax::page::Page;
use kurbo::{Point, Rect};

use super::glyph::Glyph;
use super::paint::{Canvas, Filling, Ink, PAPER, contrast};
use super::render::Picture;
use crate::domain::Concealment;

/// Less contrast than this cannot be read; pale grey watermarks have more.
const LEAST_CONTRAST: f32 = 0.035;
const STRONG_CONTRAST: f32 = 0.25;
/// Pixels to a point.
const ROUGH: f64 = 0.4;
const FINE: f64 = 2.0;
/// Heights above the baseline, in ems, at which a glyph is probed. It is hidden only if it is hidden at all of them.
const PROBES: [f64; 3] = [0.3, 0.08, 0.55];
/// Dark text is checked against images up to this size. Larger ones are letterheads, and slow to decode.
const SMALL_IMAGE_PIXELS: u64 = 40_000;
/// A scan carries at most this many painted glyphs, such as a stamp or the scanner's footer.
const MOST_PAINTED_ON_SCAN: usize = 150;

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Seen,
    Doubtful(Concealment),
    Hidden(Concealment),
}

pub fn judge<'a>(glyphs: &mut [Glyph], canvas: &Canvas, page: &'a Page<'a>) {
    let smallest = (canvas.page.size().min_side() / 300.0).min(2.0);
    let mut doubtful = Vec::new();
    for glyph in glyphs {
        match sight(glyph, canvas, smallest) {
            Sight::Seen => {}
            Sight::Hidden(how) => glyph.hidden = Some(how),
            Sight::Doubtful(how) => doubtful.push((glyph, how)),
        }
    }
    // Masks cost time for every pixel, and a rough picture is enough to clear light text on a dark ground.
    let on_unknown_ground = |(glyph, how): &(&mut Glyph, Concealment)| {
        *how == Concealment::BackgroundColoured && matches!(glyph.ink, Ink::Solid { .. })
    };
    if let Some(rough) = picture(
        page,
        canvas,
        ROUGH,
        doubtful.iter().filter(|doubt| on_unknown_ground(doubt)).map(|(glyph, _)| glyph.bounds()),
    ) {
        doubtful
            .retain(|doubt| !(on_unknown_ground(doubt) && share_unlike_ink(doubt.0, &rough, STRONG_CONTRAST) > 0.7));
    }
    let Some(picture) = picture(page, canvas, FINE, doubtful.iter().map(|(glyph, _)| glyph.bounds())) else { return };
    for (glyph, how) in doubtful {
        glyph.hidden = (!shows(glyph, &picture)).then_some(how);
    }
}

/// Makes a scan's own OCR layer visible, and says whether there was one. The page must have next to no painted text,
/// and each word of the layer must lie on an image that has marks there.
pub fn adopt_ocr_layer<'a>(glyphs: &mut [Glyph], canvas: &Canvas, page: &'a Page<'a>) -> bool {
    let painted = glyphs.iter().filter(|glyph| glyph.hidden.is_none()).count();
    if painted > MOST_PAINTED_ON_SCAN {
        return false;
    }
    let on_image = |glyph: &Glyph| {
        matches!(glyph.hidden, Some(Concealment::Unpainted | Concealment::Covered))
            && canvas
                .fillings_at(glyph.at(0.5, PROBES[0]))
                .take(1)
                .any(|(_, filling)| matches!(filling, Filling::Image { .. }))
    };
    let bounds = |word: &[Glyph]| word[0].bounds().union(word[word.len() - 1].bounds());
    let mut layer: Vec<&mut [Glyph]> = glyphs
        .chunk_by_mut(|a, b| !b.spaced && a.hidden == b.hidden && a.shares_baseline(b) && a.gap_to(b).abs() < 0.3)
        .filter(|word| on_image(&word[word.len() / 2]))
        .collect();
    let length = |layer: &[&mut [Glyph]]| layer.iter().map(|word| word.len()).sum::<usize>();
    let claimed = length(&layer);
    if claimed <= 3 * painted {
        return false;
    }
    let Some(picture) = picture(page, canvas, FINE, layer.iter().map(|word| bounds(word))) else { return false };
    layer.retain(|word| picture.spread(bounds(word)) > 0.12);
    let is_scan = 3 * length(&layer) >= 2 * claimed;
    if is_scan {
        layer.into_iter().flatten().for_each(|glyph| glyph.hidden = None);
    }
    is_scan
}

fn picture<'a>(page: &'a Page<'a>, canvas: &Canvas, scale: f64, parts: impl Iterator<Item = Rect>) -> Option<Picture> {
    let part = parts.reduce(|a, b| a.union(b))?.intersect(canvas.page).inflate(1.0, 1.0);
    Some(Picture::of(page, part, scale))
}

/// Other text may cross the glyph's box, so contrast there is not enough: much of it must be unlike the glyph.
fn shows(glyph: &Glyph, picture: &Picture) -> bool {
    picture.spread(glyph.bounds()) >= LEAST_CONTRAST && share_unlike_ink(glyph, picture, LEAST_CONTRAST) >= 0.4
}

fn share_unlike_ink(glyph: &Glyph, picture: &Picture, least: f32) -> f32 {
    let Ink::Solid { colour: ink, .. } = glyph.ink else { return 1.0 };
    let unlike = picture.colours(glyph.bounds()).filter(|&colour| contrast(colour, ink) >= least).count();
    unlike as f32 / picture.colours(glyph.bounds()).count().max(1) as f32
}

fn sight(glyph: &Glyph, canvas: &Canvas, smallest: f64) -> Sight {
    let probe = |height: f64| sight_at(glyph, glyph.at(0.5, height), canvas);
    match probe(PROBES[0]) {
        middle @ Sight::Hidden(_) => PROBES[1..]
            .iter()
            .map(|&height| probe(height))
            .find(|sight| !matches!(sight, Sight::Hidden(_)))
            .unwrap_or(middle),
        _ if glyph.size < smallest => Sight::Hidden(Concealment::TooSmall),
        middle => middle,
    }
}

fn sight_at(glyph: &Glyph, point: Point, canvas: &Canvas) -> Sight {
    if !canvas.page.contains(point) {
        return Sight::Hidden(Concealment::OffPage);
    }
    if glyph.ink == Ink::None {
        return Sight::Hidden(Concealment::Unpainted);
    }
    if !canvas.lets_through(glyph.clip, point) {
        return Sight::Hidden(Concealment::Clipped);
    }
    let mut fillings = canvas.fillings_at(point).peekable();
    let mut maybe_covered = false;
    while let Some((_, over)) = fillings.next_if(|&(depth, _)| depth >= glyph.depth) {
        match over {
            Filling::Ink(Ink::Solid { opacity: 0.97.., .. }) | Filling::Image { opaque: true, .. } => {
                return Sight::Hidden(Concealment::Covered);
            }
            Filling::Ink(Ink::Pattern) | Filling::Image { pixels: ..=SMALL_IMAGE_PIXELS, .. } => maybe_covered = true,
            _ => {}
        }
    }
    match against_backdrop(glyph.ink, fillings.map(|(_, under)| under)) {
        Sight::Seen if maybe_covered => Sight::Doubtful(Concealment::Covered),
        sight => sight,
    }
}

/// `under` runs from the topmost filling down.
fn against_backdrop(ink: Ink, under: impl Iterator<Item = Filling>) -> Sight {
    const DOUBTFUL: Sight = Sight::Doubtful(Concealment::BackgroundColoured);
    let Ink::Solid { colour, opacity } = ink else { return DOUBTFUL };
    let (mut backdrop, mut showing_through) = ([0.0; 3], 1.0);
    for filling in under.chain([Filling::Ink(Ink::Solid { colour: PAPER, opacity: 1.0 })]) {
        match filling {
            Filling::Ink(Ink::Solid { colour, opacity }) => {
                backdrop =
                    std::array::from_fn(|channel| backdrop[channel] + colour[channel] * opacity * showing_through);
                showing_through *= 1.0 - opacity;
            }
            Filling::Image { pixels: ..=SMALL_IMAGE_PIXELS, .. } => return DOUBTFUL,
            _ if contrast(colour, PAPER) * opacity < STRONG_CONTRAST => return DOUBTFUL,
            _ => return Sight::Seen,
        }
        if showing_through < 0.01 {
            break;
        }
    }
    if contrast(colour, backdrop) * opacity < LEAST_CONTRAST {
        Sight::Hidden(Concealment::BackgroundColoured)
    } else {
        Sight::Seen
    }
}
