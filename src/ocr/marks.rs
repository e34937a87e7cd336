//! What the marks on a scan say before any is read: how large the letters are, and how the page lies.

use image::GrayImage;

use super::clean;
use super::raster::{Blob, blobs, dark_runs};

/// Fewer letter-sized marks than this are dust.
const FEWEST_LETTERS: usize = 8;
const MOST_SKEW: f32 = 15.0;
/// Straightening by less than this blurs more than it helps.
const LEAST_SKEW: f32 = 0.12;

pub struct Survey {
    /// Of the picture that was surveyed.
    pub width: u32,
    pub letter_height: f32,
    /// The lines probably run up or down.
    sideways: bool,
    /// Degrees clockwise from the nearest quarter turn.
    skew: f32,
}

impl Survey {
    /// The clockwise turn that would put the page upright, for `choice` from 0, the likeliest, to 3.
    pub fn rotation(&self, choice: usize) -> f32 {
        let quarters = if self.sideways { [90.0, 270.0, 0.0, 180.0] } else { [0.0, 180.0, 90.0, 270.0] };
        quarters[choice] - self.skew
    }

    /// `None` for a blank page.
    pub fn of(picture: &GrayImage) -> Option<Self> {
        let side = picture.width().min(picture.height()) as usize;
        let mut flat = picture.clone();
        clean::flatten(&mut flat, (side / 70).max(8));
        let marks = blobs(dark_runs(&flat, 128));
        let (smallest, largest) = ((side / 400).max(3), (side / 8).max(60));
        let is_letter = |mark: &&Blob| {
            let (short, long) = (mark.x.len().min(mark.y.len()), mark.x.len().max(mark.y.len()));
            long > smallest && long < largest && short >= 2
        };
        let letters: Vec<&Blob> = marks.iter().filter(is_letter).collect();
        if letters.len() < FEWEST_LETTERS {
            let is_blank = marks.iter().map(Blob::area).sum::<usize>() < picture.len() / 500;
            let unreadable = Self { width: picture.width(), letter_height: 24.0, sideways: false, skew: 0.0 };
            return (!is_blank).then_some(unreadable);
        }
        let centres: Vec<(f32, f32)> = letters.iter().map(|mark| (middle(&mark.x), middle(&mark.y))).collect();
        let crossed: Vec<(f32, f32)> = centres.iter().map(|&(x, y)| (y, -x)).collect();
        let bin = typical(&letters, |mark| mark.x.len().min(mark.y.len())) / 2.0;
        let (level, upright) = (best_angle(&centres, bin), best_angle(&crossed, bin));
        let sideways = upright.1 > level.1;
        let skew = if sideways { upright.0 } else { level.0 };
        Some(Self {
            width: picture.width(),
            letter_height: typical(&letters, |mark| if sideways { mark.x.len() } else { mark.y.len() }),
            sideways,
            skew: if skew.abs() < LEAST_SKEW { 0.0 } else { skew },
        })
    }
}

fn middle(range: &std::ops::Range<usize>) -> f32 {
    (range.start + range.end) as f32 / 2.0
}

/// A little above the median, which lands among the digits and capitals rather than the specks.
fn typical(letters: &[&Blob], measure: impl Fn(&Blob) -> usize) -> f32 {
    let mut sizes: Vec<usize> = letters.iter().map(|mark| measure(mark)).collect();
    *sizes.select_nth_unstable(letters.len() * 2 / 3).1 as f32
}

/// The angle at which `points` fall most sharply into rows, and how sharply.
fn best_angle(points: &[(f32, f32)], bin: f32) -> (f32, f32) {
    let reach = points.iter().map(|(x, y)| x.abs() + y.abs()).fold(0.0, f32::max);
    let sharpness = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        // Quarter bins, summed in fours, so that a row on the edge of a bin counts in full.
        let mut counts = vec![0.0_f32; (8.0 * reach / bin) as usize + 2];
        for (x, y) in points {
            counts[(4.0 * (y * cos - x * sin + reach) / bin) as usize] += 1.0;
        }
        let rows: Vec<f32> = counts.windows(4).map(|quarters| quarters.iter().sum()).collect();
        rows.iter().zip(rows.iter().skip(8)).map(|(row, next)| (row - next).powi(2)).sum::<f32>()
    };
    let search = |around: f32, step: f32, steps: i32| {
        let tried = (-steps..=steps).map(|index| around + index as f32 * step).map(|angle| (angle, sharpness(angle)));
        tried.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.abs().total_cmp(&a.0.abs()))).unwrap_or_default()
    };
    search(search(0.0, 0.25, (MOST_SKEW / 0.25) as i32).0, 0.05, 5)
}
