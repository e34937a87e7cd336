//! Reads a prepared picture twice. Taken as one block, tesseract keeps lone digits and narrow columns but skips text
//! much larger than the rest; so what is left over is read again as scattered text.

use image::GrayImage;

use super::clean::erase;
use super::raster::{Run, blobs, dark_runs};
use super::tesseract::{Budget, Found, Mode, recognise};
use crate::domain::Rect;
use crate::error::Result;

/// Below this confidence a word is worth reading again.
const POOR: f32 = 55.0;
const INK: u8 = 128;

pub fn first(picture: &GrayImage, budget: Budget) -> Result<Vec<Found>> {
    read(picture, Mode::Block, budget)
}

/// Adds to `found` what the first pass missed, and replaces its poor words where this one does clearly better.
pub fn second(mut picture: GrayImage, found: &mut Vec<Found>, letter: usize, budget: Budget) -> Result<()> {
    for word in found.iter().filter(|word| word.confidence >= POOR) {
        rows(word.rect, &picture).iter().for_each(|run| erase(&mut picture, run, 2));
    }
    let left_over = blobs(dark_runs(&picture, INK))
        .iter()
        .filter(|mark| (letter * 2 / 3..letter * 6).contains(&mark.y.len()))
        .count();
    if left_over < 3 {
        return Ok(());
    }
    let overlap = |a: &Found, b: &Found| a.rect.holds_center_of(b.rect) || b.rect.holds_center_of(a.rect);
    let mut again = read(&picture, Mode::Scattered, budget)?;
    again.retain(|word| {
        word.confidence >= 75.0 && (word.text.chars().count() > 2 || word.text.contains(|c: char| c.is_ascii_digit()))
    });
    found.retain(|old| old.confidence >= POOR || !again.iter().any(|new| overlap(old, new)));
    found.extend(again);
    Ok(())
}

/// tesseract's boxes are sometimes far taller than the word, so each is cut down to its ink.
fn read(picture: &GrayImage, mode: Mode, budget: Budget) -> Result<Vec<Found>> {
    let mut found = recognise(picture, mode, budget)?;
    let (levels, width): (&[u8], _) = (picture, picture.width() as usize);
    for word in &mut found {
        let ink = |run: &Run| levels[run.y * width..][run.x.clone()].iter().filter(|&&level| level < INK).count();
        let inked: Vec<(usize, usize)> =
            rows(word.rect, picture).iter().map(|run| (run.y, ink(run))).filter(|row| row.1 > 0).collect();
        let fullest =
            inked.chunk_by(|a, b| a.0 + 1 == b.0).max_by_key(|band| band.iter().map(|row| row.1).sum::<usize>());
        if let Some(band) = fullest {
            (word.rect.top, word.rect.bottom) = (band[0].0 as f32, band[band.len() - 1].0 as f32 + 1.0);
        }
    }
    Ok(found)
}

fn rows(rect: Rect, picture: &GrayImage) -> Vec<Run> {
    let within = |from: f32, to: f32, limit: u32| {
        (from as usize).min(limit as usize)..(to.max(from) as usize).min(limit as usize)
    };
    within(rect.top, rect.bottom, picture.height())
        .map(|y| Run { y, x: within(rect.left, rect.right, picture.width()) })
        .collect()
}
