//! The few operations on pixels that preparing a scan needs. Each takes time in proportion to the pixels.

use std::ops::Range;

use image::{GrayImage, ImageBuffer, Pixel, imageops};

/// Turns a picture clockwise: by whole quarters exactly, and by the rest about its centre, on white and at its size.
pub fn rotate<P: Pixel<Subpixel = u8> + 'static>(
    picture: &ImageBuffer<P, Vec<u8>>,
    degrees: f32,
) -> ImageBuffer<P, Vec<u8>> {
    let quarters = (degrees / 90.0).round();
    let turned = match quarters.rem_euclid(4.0) as u8 {
        1 => imageops::rotate90(picture),
        2 => imageops::rotate180(picture),
        3 => imageops::rotate270(picture),
        _ => picture.clone(),
    };
    let rest = degrees - 90.0 * quarters;
    if rest == 0.0 {
        return turned;
    }
    let (sin, cos) = rest.to_radians().sin_cos();
    let (width, height, channels) = (turned.width() as usize, turned.height() as usize, usize::from(P::CHANNEL_COUNT));
    let (middle_x, middle_y) = (width as f32 / 2.0, height as f32 / 2.0);
    let mut straight = turned.clone();
    let (source, stride): (&[u8], _) = (&turned, width * channels);
    for (y, row) in straight.chunks_mut(stride).enumerate() {
        let down = y as f32 - middle_y;
        for (x, pixel) in row.chunks_mut(channels).enumerate() {
            let across = x as f32 - middle_x;
            let (from_x, from_y) = (middle_x + across * cos + down * sin, middle_y - across * sin + down * cos);
            let (left, top) = (from_x as usize, from_y as usize);
            if from_x < 0.0 || from_y < 0.0 || left + 1 >= width || top + 1 >= height {
                pixel.fill(255);
                continue;
            }
            let blend = |a: f32, b: f32, share: f32| a + (b - a) * share;
            let along = |at: usize| blend(source[at].into(), source[at + channels].into(), from_x - left as f32);
            for (at, level) in (top * stride + left * channels..).zip(pixel) {
                *level = (blend(along(at), along(at + stride), from_y - top as f32) + 0.5) as u8;
            }
        }
    }
    straight
}

/// One level for each square block of a picture.
pub struct Coarse {
    levels: Vec<u8>,
    columns: usize,
    block: usize,
}

impl Coarse {
    /// Reduces each block with `pick`, which is `u8::max` or `u8::min`.
    pub fn of(picture: &GrayImage, block: usize, pick: impl Fn(u8, u8) -> u8 + Copy) -> Self {
        let width = picture.width() as usize;
        let mut levels = Vec::new();
        for band in picture.chunks(width * block) {
            let mut merged = band[..width].to_vec();
            for row in band.chunks(width) {
                merged.iter_mut().zip(row).for_each(|(kept, &level)| *kept = pick(*kept, level));
            }
            levels.extend(merged.chunks(block).filter_map(|levels| levels.iter().copied().reduce(pick)));
        }
        Self { levels, columns: width.div_ceil(block), block }
    }

    /// Gives each block the `pick` of all blocks within `radius` of it.
    pub fn spread(mut self, radius: usize, pick: impl Fn(u8, u8) -> u8 + Copy) -> Self {
        let (columns, rows) = (self.columns, self.levels.len() / self.columns);
        let around = |at: usize, length: usize| at.saturating_sub(radius)..(at + radius + 1).min(length);
        let across: Vec<u8> = self
            .levels
            .chunks(columns)
            .flat_map(|row| (0..columns).map(move |x| row[around(x, columns)].iter().copied().fold(row[x], pick)))
            .collect();
        for (index, level) in self.levels.iter_mut().enumerate() {
            *level = around(index / columns, rows).map(|y| across[y * columns + index % columns]).fold(*level, pick);
        }
        self
    }

    /// The levels under the pixels of row `y`.
    pub fn row(&self, y: usize) -> impl Iterator<Item = u8> {
        self.levels[y / self.block * self.columns..][..self.columns]
            .iter()
            .flat_map(|&level| std::iter::repeat_n(level, self.block))
    }
}

/// Neighbouring pixels of one row.
#[derive(Clone)]
pub struct Run {
    pub y: usize,
    pub x: Range<usize>,
}

/// The runs of pixels darker than `threshold`, row by row.
pub fn dark_runs(picture: &GrayImage, threshold: u8) -> Vec<Run> {
    let mut runs = Vec::new();
    for (y, row) in picture.chunks(picture.width() as usize).enumerate() {
        let mut x = 0;
        for stretch in row.chunk_by(|a, b| (*a < threshold) == (*b < threshold)) {
            if stretch[0] < threshold {
                runs.push(Run { y, x: x..x + stretch.len() });
            }
            x += stretch.len();
        }
    }
    runs
}

/// Runs that touch, in row order.
pub struct Blob {
    pub runs: Vec<Run>,
    pub x: Range<usize>,
    pub y: Range<usize>,
}

impl Blob {
    pub fn area(&self) -> usize {
        self.runs.iter().map(|run| run.x.len()).sum()
    }
}

pub fn blobs(runs: Vec<Run>) -> Vec<Blob> {
    fn root(parents: &mut [usize], mut index: usize) -> usize {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    }
    let mut parents: Vec<usize> = (0..runs.len()).collect();
    let mut first_above = 0;
    for (index, run) in runs.iter().enumerate() {
        while (runs[first_above].y + 1, runs[first_above].x.end) < (run.y, run.x.start) {
            first_above += 1;
        }
        for above in (first_above..index).take_while(|&above| runs[above].y < run.y && runs[above].x.start <= run.x.end)
        {
            let (a, b) = (root(&mut parents, above), root(&mut parents, index));
            parents[a.max(b)] = a.min(b);
        }
    }
    let mut blobs: Vec<Blob> = Vec::new();
    let mut blob_of = vec![0; runs.len()];
    for (index, run) in runs.into_iter().enumerate() {
        let root = root(&mut parents, index);
        if root == index {
            blob_of[root] = blobs.len();
            blobs.push(Blob { runs: Vec::new(), x: run.x.clone(), y: run.y..run.y });
        }
        let blob = &mut blobs[blob_of[root]];
        blob.x = blob.x.start.min(run.x.start)..blob.x.end.max(run.x.end);
        blob.y.end = run.y + 1;
        blob.runs.push(run);
    }
    blobs
}
