//! Leaves only black letters on white, which is all that tesseract reads well. Sizes are in letter heights.

use image::{GrayImage, imageops};

use super::raster::{Blob, Coarse, Run, blobs, dark_runs};
use crate::domain::Rect;

/// Marks fainter than this against their background are not stretched to full black: they may be stains or show-through.
const FAINTEST_INK: u32 = 100;

/// Lighter than this is the grain of the paper. On a nearly empty page tesseract would take it for ink, and for minutes.
const GRAIN: u8 = 205;

/// Returns the rules that it removed, in pixels.
pub fn prepare(picture: &mut GrayImage, letter: usize) -> Vec<Rect> {
    invert_bands(picture, letter);
    flatten(picture, letter);
    picture.iter_mut().filter(|level| **level > GRAIN).for_each(|level| *level = 255);
    remove_rules(picture, letter)
}

/// Makes the background white and the nearby ink black, whatever the shading or the light.
pub fn flatten(picture: &mut GrayImage, letter: usize) {
    let block = (letter / 8).max(1);
    let radius = letter / block / 2 + 1;
    let paper = Coarse::of(picture, block, u8::max).spread(radius, u8::max).spread(radius + 1, u8::min);
    let ink = Coarse::of(picture, 2 * block, u8::min).spread(radius, u8::min);
    let width = picture.width() as usize;
    for (y, row) in picture.chunks_mut(width).enumerate() {
        for ((level, paper), ink) in row.iter_mut().zip(paper.row(y)).zip(ink.row(y)) {
            let range = u32::from(paper.saturating_sub(ink)).max(FAINTEST_INK);
            *level = 255 - (u32::from(paper.saturating_sub(*level)) * 255 / range).min(255) as u8;
        }
    }
}

fn quantile(levels: impl Iterator<Item = u8>, share: f32) -> u8 {
    let mut counts = [0_usize; 256];
    levels.for_each(|level| counts[usize::from(level)] += 1);
    let (wanted, mut seen) = (counts.iter().sum::<usize>() as f32 * share, 0);
    counts
        .iter()
        .take_while(|&&count| {
            seen += count;
            (seen as f32) < wanted
        })
        .count() as u8
}

/// Turns light text on a dark band, as in a table's heading, into dark text on white.
fn invert_bands(picture: &mut GrayImage, letter: usize) {
    let width = picture.width() as usize;
    let threshold = (f32::from(quantile(picture.iter().copied().step_by(7), 0.9)) * 0.8) as u8;
    // Leaving out short runs cuts a band loose from the upright rules that hang from it.
    let runs = dark_runs(picture, threshold).into_iter().filter(|run| run.x.len() > letter / 4).collect();
    for band in blobs(runs) {
        let (area, bounds) = (band.area(), band.x.len() * band.y.len());
        let solid = if band.y.len() > 12 * letter { 0.8 } else { 0.6 };
        if band.x.len() < 3 * letter || 4 * band.y.len() < 5 * letter || (area as f32) < solid * bounds as f32 {
            continue;
        }
        let spans: Vec<_> = band
            .runs
            .chunk_by(|a, b| a.y == b.y)
            .map(|row| row[0].y * width + row[0].x.start..row[0].y * width + row[row.len() - 1].x.end)
            .collect();
        let levels: &mut [u8] = picture;
        let inside = |share: f32| quantile(spans.iter().flat_map(|span| &levels[span.clone()]).copied(), share);
        let (darkest, ground, lightest) = (inside(0.005), inside(0.4), inside(0.995));
        if lightest - ground < 40 || lightest - ground < ground - darkest {
            continue;
        }
        for span in &spans {
            for level in &mut levels[span.clone()] {
                *level = 255 - (u32::from(level.abs_diff(ground)) * 255 / u32::from(lightest - ground)).min(255) as u8;
            }
        }
        // The blurred rim of the band would remain as a frame.
        let rim = letter / 8 + 1;
        for (row, span) in spans.iter().enumerate() {
            let (y, x) = (span.start / width, span.start % width..(span.end - 1) % width + 1);
            let edge = row < rim || row + rim >= spans.len();
            let parts = if edge { [x.clone(), x] } else { [x.start..x.start + 1, x.end - 1..x.end] };
            parts.into_iter().for_each(|x| erase(picture, &Run { y, x }, if edge { 1 } else { rim }));
        }
    }
}

/// Paints `run` white, and `margin` pixels around it.
pub fn erase(picture: &mut GrayImage, run: &Run, margin: usize) {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let levels: &mut [u8] = picture;
    for y in run.y.saturating_sub(margin)..(run.y + margin + 1).min(height) {
        levels[y * width..][run.x.start.saturating_sub(margin)..(run.x.end + margin).min(width)].fill(255);
    }
}

/// Level lines that are at least `shortest` pixels long and thinner than a letter.
fn lines(picture: &GrayImage, shortest: usize, letter: usize) -> Vec<Blob> {
    let runs = dark_runs(picture, 190).into_iter().filter(|run| run.x.len() >= shortest).collect();
    blobs(runs)
        .into_iter()
        .filter(|line| line.area() <= line.x.len() * letter / 2 && line.area() * 14 <= line.x.len().pow(2))
        .collect()
}

fn remove_rules(picture: &mut GrayImage, letter: usize) -> Vec<Rect> {
    let bounds =
        |line: &Blob| Rect::new(line.x.start as f32, line.y.start as f32, line.x.end as f32, line.y.end as f32);
    // Small print run together at its serifs can look like a line, but never a whole one.
    let mut level = lines(picture, 2 * letter, letter);
    level.retain(|line| line.runs.iter().any(|run| run.x.len() >= 5 * letter));
    let mut rules: Vec<Rect> = level.iter().map(bounds).collect();

    let height = picture.height() as usize;
    let mut upright = Vec::new();
    for line in lines(&imageops::rotate90(picture), 3 * letter / 2, letter) {
        let turned = bounds(&line);
        let rule = Rect::new(turned.top, height as f32 - turned.right, turned.bottom, height as f32 - turned.left);
        let meets = |other: &&Rect| other.overlap_x(rule) > -3.0 && other.overlap_y(rule) > -3.0;
        // A short one could be the stem of a large letter, unless it meets a level rule.
        if line.x.len() >= 5 * letter || rules.iter().any(|other| meets(&other)) {
            upright.push(rule);
            for run in &line.runs {
                run.x.clone().for_each(|x| erase(picture, &Run { y: height - 1 - x, x: run.y..run.y + 1 }, 2));
            }
        }
    }
    level.iter().flat_map(|line| &line.runs).for_each(|run| erase(picture, run, 2));
    rules.extend(upright);
    rules
}
