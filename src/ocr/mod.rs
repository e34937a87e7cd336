//! A picture of a page becomes the same positioned words as a PDF's own text, through tesseract.

mod clean;
mod files;
mod marks;
mod passes;
mod raster;
mod tesseract;
mod words;

use std::time::{Duration, Instant};

use image::imageops::FilterType;
use image::{DynamicImage, GrayImage};

pub use files::ImageFile;
pub use raster::rotate;
pub use tesseract::languages;

use self::tesseract::{Budget, Found};
use crate::domain::{Page, Rect, TextSource};
use crate::error::Result;

/// The height, in pixels, to which letters are scaled for tesseract.
const LETTER_HEIGHT: f32 = 24.0;
const MOST_PIXELS: f32 = 16e6;
/// A reading with this share of confident text is the right way up.
const LEGIBLE: f32 = 0.45;
/// With less than this, what tesseract returns is noise.
const ILLEGIBLE: f32 = 0.15;

/// Reads a page that is `width` points wide. `None` means that it is blank; a page without words has marks on it that
/// are not legible.
pub fn read_page(picture: GrayImage, number: u32, width: f32, allowed: Duration) -> Result<Option<Page>> {
    let budget = Budget { started: Instant::now(), allowed };
    let picture = scaled(picture, 1.0);
    let Some(survey) = marks::Survey::of(&picture) else { return Ok(None) };
    let picture = scaled(picture, (LETTER_HEIGHT / survey.letter_height).min(5.0));
    let points = width / picture.width() as f32;
    let letter = (survey.letter_height * picture.width() as f32 / survey.width as f32).round().max(4.0) as usize;

    let mut best = Attempt::new(&picture, survey.rotation(0), letter, budget)?;
    for choice in 1..4 {
        if best.legibility < LEGIBLE {
            let other = Attempt::new(&picture, survey.rotation(choice), letter, budget)?;
            best = if other.legibility > best.legibility { other } else { best };
        }
    }
    let Attempt { upright, rotation, rules, mut found, legibility } = best;
    let (width, height) = (upright.width() as f32 * points, upright.height() as f32 * points);
    if legibility < ILLEGIBLE {
        found.clear();
    } else {
        passes::second(upright, &mut found, letter, budget)?;
    }
    Ok(Some(Page {
        number,
        width,
        height,
        rotation,
        source: TextSource::Ocr,
        words: words::place(&found, points),
        rules: rules.into_iter().map(|rule| rule.scaled(points)).collect(),
        images: vec![Rect::new(0.0, 0.0, width, height)],
        hidden: Vec::new(),
    }))
}

/// A first reading of the page, turned one way.
struct Attempt {
    upright: GrayImage,
    rotation: f32,
    rules: Vec<Rect>,
    found: Vec<Found>,
    legibility: f32,
}

impl Attempt {
    fn new(picture: &GrayImage, rotation: f32, letter: usize, budget: Budget) -> Result<Self> {
        let mut upright = rotate(picture, rotation);
        let rules = clean::prepare(&mut upright, letter);
        let found = passes::first(&upright, budget)?;
        Ok(Self { upright, rotation, rules, legibility: words::legibility(&found), found })
    }
}

fn scaled(picture: GrayImage, wanted: f32) -> GrayImage {
    let (width, height) = (picture.width() as f32, picture.height() as f32);
    // tesseract's coordinates are 16 bits wide.
    let factor = wanted.min((MOST_PIXELS / (width * height)).sqrt()).min(30_000.0 / width.max(height));
    if (0.9..1.15).contains(&factor) {
        return picture;
    }
    let [width, height] = [width, height].map(|side| ((side * factor) as u32).max(1));
    DynamicImage::from(picture).resize_exact(width, height, FilterType::Lanczos3).into_luma8()
}
