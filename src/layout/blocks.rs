//! Stacks the phrases that no table took into blocks.

use super::tables::is_figure;
use super::{Block, Phrase};
use crate::domain::Word;

/// The most room between two lines of a block, in ems.
const WIDEST_LEADING: f32 = 0.8;

/// `rows` holds, top to bottom, what is left of each line.
pub(super) fn stack(rows: Vec<Vec<&Phrase>>) -> Vec<Block> {
    let (mut open, mut closed): (Vec<Block>, Vec<Block>) = (Vec::new(), Vec::new());
    for line in rows.into_iter().flat_map(join_neighbours) {
        closed.extend(open.extract_if(.., |block| line.rect.top - block.rect.bottom > 4.0 * line.size()));
        match open
            .iter_mut()
            .rev()
            .find(|block| block.rect.overlap_x(line.rect) > 0.0)
            .filter(|block| continues(block, &line))
        {
            Some(block) => {
                block.rect = block.rect.union(line.rect);
                block.lines.push(line);
            }
            None => open.push(Block { rect: line.rect, lines: vec![line] }),
        }
    }
    closed.extend(open);
    closed
}

/// Slanted words make one block, in drawing order.
pub(super) fn of_slanted(words: &[Word]) -> Option<Block> {
    let rect = words.iter().map(|word| word.rect).reduce(|a, b| a.union(b))?;
    Some(Block { rect, lines: vec![Phrase { rect, words: words.to_vec() }] })
}

fn continues(block: &Block, line: &Phrase) -> bool {
    let bold = |phrase: &Phrase| phrase.words.iter().all(|word| word.bold);
    block.lines.last().is_some_and(|last| {
        let (small, large) = (last.size().min(line.size()), last.size().max(line.size()));
        let leading = line.rect.top - last.rect.bottom;
        (-0.5 * small..=WIDEST_LEADING * small).contains(&leading) && large <= 1.2 * small && bold(last) == bold(line)
    })
}

/// Outside a table, a bullet belongs with its text, a caption with its value, and justified words with each other.
fn join_neighbours(row: Vec<&Phrase>) -> Vec<Phrase> {
    let mut joined: Vec<Phrase> = Vec::new();
    for phrase in row {
        match joined.last_mut() {
            Some(left) if phrase.rect.left - left.rect.right <= reach(left, phrase) * phrase.size() => {
                left.rect = left.rect.union(phrase.rect);
                left.words.extend_from_slice(&phrase.words);
            }
            _ => joined.push(phrase.clone()),
        }
    }
    joined
}

/// How far apart two phrases may stand and still be read together, in ems.
fn reach(left: &Phrase, right: &Phrase) -> f32 {
    let is_caption = |phrase: &Phrase| phrase.words.last().is_some_and(|word| word.text.ends_with(':'));
    match left.words.as_slice() {
        _ if is_caption(left) && !right.words.iter().any(|word| word.text.ends_with(':')) => 12.0,
        // Leaders or a shaded band often join a caption to an amount at the far margin.
        _ if is_figure(right) && !is_figure(left) && right.text().contains(['.', ',']) => 50.0,
        [marker] if marker.text.chars().count() <= 4 => 3.5,
        _ => 1.0,
    }
}
