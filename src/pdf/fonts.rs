//! What a font's glyphs mean, how wide they are, and whether it is bold. A glyph is never guessed into a digit.

use hayro_interpret::font::{Glyph, OutlineGlyph, PositionedGlyph};
use hayro_interpret::hayro_cmap::BfString;
use kurbo::{Affine, Line, ParamCurve, PathEl, Shape, Vec2};
use rustc_hash::FxHashMap;

/// All Type 3 fonts share this index, since hayro does not tell them apart.
pub const TYPE_3: u32 = 0;
/// Stems of regular faces are up to 100 units wide, those of bold ones 120 and more.
const BOLD_STEM: f64 = 112.0;
const STEM_SAMPLES: usize = 15;

pub struct Fonts {
    indices: FxHashMap<u128, u32>,
    fonts: Vec<Font>,
}

#[derive(Default)]
pub struct Font {
    /// What the font says of itself. Type 1 and substituted fonts say nothing, so their stems are measured.
    declared_bold: Option<bool>,
    stems: Vec<f64>,
    /// Its codes are not those of Windows-1252.
    recoded: bool,
    /// hayro stretches the glyphs of a substitute font, which must not count towards their advance.
    stretched: bool,
}

impl Default for Fonts {
    fn default() -> Self {
        Self { indices: FxHashMap::default(), fonts: vec![Font::default()] }
    }
}

impl Fonts {
    pub fn of(&mut self, glyph: &Glyph<'_>) -> (u32, &mut Font) {
        let index = match glyph {
            Glyph::Type3(_) => TYPE_3,
            Glyph::Outline(outline) => *self.indices.entry(outline.identifier().font_key()).or_insert_with(|| {
                self.fonts.push(Font::new(outline));
                self.fonts.len() as u32 - 1
            }),
        };
        (index, &mut self.fonts[index as usize])
    }

    pub fn is_bold(&self, index: u32) -> bool {
        let font = &self.fonts[index as usize];
        font.declared_bold.unwrap_or_else(|| font.stems.get(font.stems.len() / 2).is_some_and(|&stem| stem > BOLD_STEM))
    }
}

impl Font {
    fn new(glyph: &OutlineGlyph) -> Self {
        let declared_bold = glyph.font_data().map(|data| {
            let name = data.postscript_name.unwrap_or_default().to_ascii_lowercase();
            data.weight.is_some_and(|weight| weight >= 600)
                || ["bold", "black", "heavy", "demi"].iter().any(|word| name.contains(word))
        });
        Self { stretched: declared_bold.is_none(), declared_bold, ..Self::default() }
    }

    /// Appends the text of `glyph`. `actual` is the file's replacement text, which only speaks for a glyph that
    /// has no meaning of its own: otherwise it could say one amount where the page shows another.
    pub fn decode(&mut self, glyph: &Glyph<'_>, actual: &mut Option<String>, text: &mut String) {
        match glyph.as_unicode() {
            Some(BfString::Char('e')) if self.stems.is_empty() && self.declared_bold.is_none() && is_euro(glyph) => {
                text.push('€')
            }
            Some(BfString::Char(character)) if is_meaningful(character) => {
                if character.is_ascii_alphanumeric() {
                    self.recoded |= u32::from(character) != glyph.char_code();
                    self.measure(glyph);
                }
                text.push(character);
            }
            // One glyph is never two words, though some writers map it to all the text that it first began.
            Some(BfString::String(string)) if string.chars().all(is_meaningful) => text.push_str(first_word(&string)),
            mapped => match (actual.take(), mapped) {
                (Some(actual), _) => text.push_str(first_word(&actual)),
                (None, mapped) => text.push(self.guess(glyph, mapped)),
            },
        }
    }

    fn guess(&mut self, glyph: &Glyph<'_>, mapped: Option<BfString>) -> char {
        if let Glyph::Outline(glyph) = glyph {
            let shape = glyph.outline().bounding_box();
            if shape.is_zero_area() && glyph.glyph_id().to_u32() != 0 {
                return ' ';
            }
            if shape.height() < 150.0
                && shape.width() > 1.8 * shape.height()
                && (200.0..450.0).contains(&shape.center().y)
            {
                return '-';
            }
        }
        match (mapped, u8::try_from(glyph.char_code())) {
            (Some(BfString::Char(private)), _) if is_private(private) => private,
            (_, Ok(b' ' | b'\t' | b'\n' | b'\r')) if !self.recoded => ' ',
            (_, Ok(code @ 0x80..)) if !self.recoded => {
                let code = [code];
                let (text, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(&code);
                text.chars().find(|&character| is_meaningful(character)).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            _ => {
                self.recoded = true;
                char::REPLACEMENT_CHARACTER
            }
        }
    }

    /// Records the thinnest stroke that a level line through the lower half of the glyph crosses.
    fn measure(&mut self, glyph: &Glyph<'_>) {
        let Glyph::Outline(glyph) = glyph else { return };
        if self.declared_bold.is_some() || self.stems.len() >= STEM_SAMPLES {
            return;
        }
        let level = Line::new((-500.0, 200.5), (2000.0, 200.5));
        let outline = glyph.outline();
        let mut crossings: Vec<f64> = outline
            .segments()
            .flat_map(|segment| segment.intersect_line(level))
            .map(|hit| level.eval(hit.line_t).x)
            .collect();
        crossings.sort_by(f64::total_cmp);
        if let Some(stem) = crossings.chunks_exact(2).map(|pair| pair[1] - pair[0]).min_by(f64::total_cmp) {
            self.stems.insert(self.stems.partition_point(|&other| other < stem), stem);
        }
    }

    /// Decides, from where a run's glyphs stand, whether unequal scales are the text's own or hayro's stretching.
    pub fn is_stretched(&mut self, run: &[PositionedGlyph<'_>]) -> bool {
        let mut evidence = 0.0;
        for pair in run.windows(2).take(8) {
            let (across, up) = axes(pair[0].transform());
            let step = (pair[1].transform().translation() - pair[0].transform().translation()).length();
            let miss = |unit: Vec2| (step - advance(&pair[0]) * unit.length()).abs().min(200.0 * up.length());
            evidence += (miss(across) - miss(up)) / up.length();
        }
        if evidence.abs() > 1.0 {
            self.stretched = evidence > 0.0;
        }
        self.stretched
    }
}

/// In glyph space, which has 1,000 units to the em.
pub fn advance(glyph: &Glyph<'_>) -> f64 {
    let width = match glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    };
    width.unwrap_or(0.0).into()
}

pub fn axes(transform: Affine) -> (Vec2, Vec2) {
    let [a, b, c, d, ..] = transform.as_coeffs();
    (Vec2::new(a, b), Vec2::new(c, d))
}

pub fn is_private(character: char) -> bool {
    matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// TeX's euro fonts keep the sign in the place of `e`. It is round like an `e` but as tall as a capital.
fn is_euro(glyph: &Glyph<'_>) -> bool {
    let Glyph::Outline(glyph) = glyph else { return false };
    let outline = glyph.outline();
    outline.bounding_box().y1 > 650.0 && outline.iter().any(|element| matches!(element, PathEl::CurveTo(..)))
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or(text)
}

fn is_meaningful(character: char) -> bool {
    !(character.is_control() && character != '\t'
        || is_private(character)
        || ('\u{fffd}'..='\u{ffff}').contains(&character))
}
