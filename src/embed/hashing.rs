//! A stand-in for a model: texts are alike when they share words or runs of letters. Its output never changes.

use sha2::{Digest, Sha256};

const DIMENSION: usize = 256;
const RUN: usize = 4;

pub(super) fn embed(text: &str) -> Vec<f32> {
    let mut vector = vec![0.0; DIMENSION];
    let mut add = |feature: &[u8], weight: f32| {
        let hash = Sha256::digest(feature);
        vector[usize::from(hash[0])] += if hash[1] % 2 == 0 { weight } else { -weight };
    };
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        add(word.as_bytes(), 1.0);
        word.as_bytes().windows(RUN).for_each(|run| add(run, 0.4));
    }
    vector
}
