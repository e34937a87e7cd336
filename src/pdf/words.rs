//! Glyphs become words. Drawing order comes first, so columns that touch or overlap still stay apart.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::fonts::is_private;
use super::glyph::Glyph;
use crate::domain::{Rect, Word};

// All in ems.
/// Narrower than a thin space, wider than kerning.
const NARROWEST_SPACE: f64 = 0.145;
/// Glyphs further apart than this are not letter-spaced but unrelated.
const WIDEST_TRACKING: f64 = 0.9;
/// Pieces of one word that were drawn out of order meet this exactly.
const SEAM: f32 = 0.05;

/// Keeps one of each glyph that was drawn more than once in one place, a visible one if there is any.
/// Printing twice, slightly apart, is how some programs make bold.
pub fn drop_overprints(glyphs: &mut Vec<Glyph>) {
    const CELL: f64 = 8.0;
    let cell = |position: f64| (position / CELL).floor() as i32;
    // Each cell holds its latest glyph, and `earlier` leads from that one to the others.
    let mut cells: FxHashMap<(char, i32, i32), usize> =
        FxHashMap::with_capacity_and_hasher(glyphs.len(), <_>::default());
    let mut kept: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    let mut earlier: Vec<Option<usize>> = Vec::with_capacity(glyphs.len());
    for glyph in glyphs.iter() {
        let reach = (0.12 * glyph.size).min(0.4 * glyph.advance).clamp(0.0, 2.0);
        let near = |position: f64| cell(position - reach)..=cell(position + reach);
        let twin = near(glyph.origin.x)
            .flat_map(|x| near(glyph.origin.y).map(move |y| (glyph.character, x, y)))
            .flat_map(|key| std::iter::successors(cells.get(&key).copied(), |&index| earlier[index]).take(16))
            .find(|&index| {
                let other = &kept[index];
                other.origin.distance_squared(glyph.origin) <= 2.0 * reach * reach
                    && (other.size - glyph.size).abs() < 0.1 * glyph.size
            });
        match twin.map(|index| &mut kept[index]) {
            Some(twin) if glyph.hidden.is_none() => {
                twin.bold |= twin.hidden.is_none() && (glyph.bold || twin.origin != glyph.origin);
                twin.hidden = None;
            }
            Some(_) => {}
            None => {
                earlier.push(cells.insert((glyph.character, cell(glyph.origin.x), cell(glyph.origin.y)), kept.len()));
                kept.push(*glyph);
            }
        }
    }
    *glyphs = kept;
}

/// Turns an accent that was drawn over its letter into a combining mark that follows it and takes no room.
pub fn attach_accents(glyphs: &mut [Glyph]) {
    let over = |accent: &Glyph, letter: &Glyph| {
        letter.character.is_alphabetic()
            && combining(letter.character).is_none()
            && letter.bounds().contains(accent.at(0.5, 0.2))
    };
    for index in 0..glyphs.len() {
        let accent = glyphs[index];
        let Some(mark) = combining(accent.character) else { continue };
        let follows = index > 0 && (mark == accent.character || over(&accent, &glyphs[index - 1]));
        let letter = match glyphs.get(index + 1) {
            _ if follows => index - 1,
            Some(next) if over(&accent, next) => {
                glyphs[index] = Glyph { spaced: accent.spaced, ..*next };
                index
            }
            _ => continue,
        };
        if glyphs[letter].character == 'ı' {
            glyphs[letter].character = 'i';
        }
        let letter_end = glyphs[letter].at(1.0, 0.0);
        glyphs[letter + 1] =
            Glyph { character: mark, origin: letter_end, advance: 0.0, spaced: false, ..glyphs[letter] };
    }
}

fn combining(accent: char) -> Option<char> {
    match accent {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        '´' | '¨' | '¯' | '¸' | '˘'..='˝' => accent.nfkd().last(),
        _ => (!accent.is_ascii() && is_combining_mark(accent)).then_some(accent),
    }
}

/// The words of `glyphs`, in drawing order.
pub fn assemble(glyphs: &[Glyph]) -> Vec<Word> {
    let mut words = Vec::new();
    for chain in glyphs.chunk_by(continues) {
        let mut breaks = breaks(chain);
        close_up_spaced_letters(chain, &mut breaks);
        let mut breaks = breaks.into_iter();
        words.extend(chain.chunk_by(|_, _| breaks.next() == Some(false)).filter_map(word));
    }
    words
}

fn continues(last: &Glyph, next: &Glyph) -> bool {
    // Digits are never kerned, so an overlap between them is two columns.
    let deepest_overlap = match last.run == next.run {
        true => 0.45,
        false if last.character.is_ascii_digit() && next.character.is_ascii_digit() => 0.13,
        false => 0.22,
    };
    let widest = if next.spaced { 2.0 * WIDEST_TRACKING } else { WIDEST_TRACKING };
    let raised = (next.origin - last.origin).cross(last.direction) / last.size;
    let is_ordinal = last.character.is_ascii_digit()
        && next.character.is_alphabetic()
        && next.size < 0.9 * last.size
        && (0.0..0.55).contains(&raised);
    (last.shares_baseline(next) || is_ordinal) && (-deepest_overlap..widest).contains(&last.gap_to(next))
}

/// For each two neighbours of a chain, whether a word ends between them.
fn breaks(chain: &[Glyph]) -> Vec<bool> {
    let mut trackings = Vec::with_capacity(chain.len());
    for style in chain.chunk_by(|a, b| a.font == b.font && (a.size - b.size).abs() < 0.01 * a.size) {
        trackings.extend(std::iter::repeat_n(tracking(style), style.len()));
    }
    let ends_word = |(pair, tracking): (&[Glyph], f64)| {
        let gap = pair[0].gap_to(&pair[1]) - tracking;
        // Some programs kern with a space that takes no room.
        gap > NARROWEST_SPACE || pair[1].spaced && !(-0.1..0.04).contains(&gap)
    };
    chain.windows(2).zip(trackings).map(ends_word).collect()
}

/// The room that letter-spacing puts between all glyphs.
fn tracking(glyphs: &[Glyph]) -> f64 {
    let mut gaps: Vec<f64> =
        glyphs.windows(2).filter(|pair| !pair[1].spaced).map(|pair| pair[0].gap_to(&pair[1])).collect();
    if gaps.is_empty() {
        return 0.0;
    }
    let (count, third) = (gaps.len(), (gaps.len() - 1) / 3);
    let usual = *gaps.select_nth_unstable_by(third, f64::total_cmp).1;
    // Among a few glyphs, a gap as wide as a space is one.
    if count < 3 && usual > 0.2 { 0.0 } else { usual.max(-0.08) }
}

/// Reads `I N V O I C E` as one word.
fn close_up_spaced_letters(chain: &[Glyph], breaks: &mut [bool]) {
    let stands_alone = |index: usize| {
        chain[index].character.is_alphabetic() && (index == 0 || breaks[index - 1]) && breaks.get(index) != Some(&false)
    };
    let alone: Vec<usize> = (0..chain.len()).filter(|&index| stands_alone(index)).collect();
    for letters in alone.chunk_by(|a, b| a + 1 == *b).filter(|letters| letters.len() >= 4) {
        let gap = |index: usize| chain[index].gap_to(&chain[index + 1]);
        let inner = &letters[..letters.len() - 1];
        let narrowest = inner.iter().map(|&index| gap(index)).fold(f64::MAX, f64::min);
        for &index in inner {
            breaks[index] = gap(index) > narrowest + NARROWEST_SPACE;
        }
    }
}

/// `None` for an icon: a private-use glyph on its own.
fn word(glyphs: &[Glyph]) -> Option<Word> {
    if matches!(glyphs, [icon] if is_private(icon.character)) {
        return None;
    }
    let (first, last) = (glyphs.first()?, glyphs.last()?);
    let known = |glyph: &Glyph| if is_private(glyph.character) { char::REPLACEMENT_CHARACTER } else { glyph.character };
    let text: String = glyphs.iter().map(known).collect();
    let size = glyphs.iter().map(|glyph| glyph.size).fold(0.0, f64::max);
    let whole = Glyph { size, advance: (last.at(1.0, 0.0) - first.origin).dot(first.direction), ..*first };
    Some(Word {
        text: if text.is_ascii() { text } else { text.nfc().collect() },
        rect: rect(whole.bounds()),
        size: size as f32,
        bold: 2 * glyphs.iter().filter(|glyph| glyph.bold).count() > glyphs.len(),
        upright: first.direction.x > 0.996,
        doubtful: false,
    })
}

pub fn rect(rect: kurbo::Rect) -> Rect {
    Rect::from([rect.x0, rect.y0, rect.x1, rect.y1])
}

/// Joins a word and a lone character that was drawn at another time but touches it, such as a minus sign or a letter
/// from a second font.
pub fn mend(words: &mut Vec<Word>) {
    let row = |word: &Word| (word.rect.bottom - 0.2 * word.size).round() as i32;
    let mut order: Vec<usize> = (0..words.len()).filter(|&index| words[index].upright).collect();
    order.sort_unstable_by(|&a, &b| {
        row(&words[a]).cmp(&row(&words[b])).then(words[a].rect.left.total_cmp(&words[b].rect.left))
    });
    let lone: Vec<bool> = words.iter().map(|word| word.text.chars().nth(1).is_none()).collect();
    let mut head = order.first().copied().unwrap_or(0);
    for pair in order.windows(2) {
        let (left, right) = (&words[head], &words[pair[1]]);
        let digits_meet = left.text.ends_with(|last: char| last.is_ascii_digit())
            && right.text.starts_with(|first: char| first.is_ascii_digit());
        let touches = row(left) == row(right) && (right.rect.left - left.rect.right).abs() < SEAM * left.size;
        if touches
            && pair[0] + 1 != pair[1]
            && (lone[pair[0]] && lone[pair[1]] || !digits_meet && (lone[pair[0]] || lone[pair[1]]))
        {
            words[head].rect.right = right.rect.right;
            let text = std::mem::take(&mut words[pair[1]].text);
            words[head].text.push_str(&text);
        } else {
            head = pair[1];
        }
    }
    words.retain(|word| !word.text.is_empty());
}

/// An OCR layer often squeezes a word and its trailing space into the word's own width, which makes the space look
/// like the gap between two columns.
pub fn narrow_spaces(words: &mut [Word]) {
    for index in 1..words.len() {
        let (next, word) = (words[index].rect, &mut words[index - 1]);
        let pitch = word.rect.width() / word.text.chars().count() as f32;
        let gap = next.left - word.rect.right;
        if word.rect.overlap_y(next) > 0.5 * word.size && (0.5 * word.size..0.6 * word.size + pitch).contains(&gap) {
            word.rect.right = next.left - 0.5 * word.size;
        }
    }
}
