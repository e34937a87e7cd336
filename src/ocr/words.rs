//! tesseract's boxes hug the ink. Layout expects a box of one em on a baseline, the same for all words of a line.

use super::tesseract::Found;
use crate::domain::{Rect, Word};

const CONFIDENT: f32 = 80.0;

/// The share of characters that stand in confidently read words.
pub fn legibility(found: &[Found]) -> f32 {
    let length = |word: &Found| word.text.chars().count();
    let legible: usize = found.iter().filter(|word| word.confidence >= 70.0 && length(word) >= 3).map(length).sum();
    legible as f32 / found.iter().map(length).sum::<usize>().max(1) as f32
}

/// `points` is the size of a pixel.
pub fn place(found: &[Found], points: f32) -> Vec<Word> {
    let mut words = Vec::new();
    for line in found.chunk_by(|a, b| a.line == b.line) {
        let line: Vec<&Found> = line.iter().filter(|word| !is_speck(word)).collect();
        let any_sure = line.iter().any(|word| is_sure(word));
        let measured: Vec<(f32, f32)> =
            line.iter().filter(|word| is_sure(word) || !any_sure).filter_map(|word| measure(word)).collect();
        let Some(usual) = median(measured.iter().map(|m| m.0)).zip(median(measured.iter().map(|m| m.1))) else {
            continue;
        };
        // tesseract also strings together text that only stands side by side, at another height or size.
        let differs = |&(baseline, size): &(f32, f32)| {
            (baseline - usual.0).abs() > 0.45 * usual.1 || !(0.6..1.5).contains(&(size / usual.1))
        };
        for word in line {
            let (baseline, size) = measure(word).filter(|own| is_sure(word) && differs(own)).unwrap_or(usual);
            words.push(Word {
                text: word.text.clone(),
                rect: Rect::new(word.rect.left, baseline - 0.8 * size, word.rect.right, baseline + 0.2 * size)
                    .scaled(points),
                size: size * points,
                bold: false,
                upright: true,
                doubtful: word.confidence < CONFIDENT,
            });
        }
    }
    words
}

fn is_sure(word: &Found) -> bool {
    word.confidence >= CONFIDENT && word.text.len() > 1
}

/// What is left of rules, and dust.
fn is_speck(word: &Found) -> bool {
    word.text.chars().all(|character| "|_~'\"`‘’“”.,;°¦".contains(character))
        || word.confidence < 50.0
            && word.text.chars().count() <= 3
            && !word.text.contains(|c: char| c.is_ascii_digit() || "€$£%-".contains(c))
}

/// The baseline and size that the word's letters imply.
fn measure(word: &Found) -> Option<(f32, f32)> {
    let has = |test: fn(char) -> bool| word.text.chars().any(test);
    if !has(char::is_alphanumeric) {
        return None;
    }
    let ascent = if has(|c| !"acegmnopqrsuvwxyz.,:;-".contains(c)) { 0.72 } else { 0.53 };
    let descent = match (has(|c| "gjpqyç()[]@".contains(c)), has(|c| ",;".contains(c))) {
        (true, _) => 0.2,
        (false, true) => 0.12,
        (false, false) => 0.0,
    };
    let size = word.rect.height().max(1.0) / (ascent + descent);
    Some((word.rect.bottom - descent * size, size))
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}
