//! Form fields and typed notes that store a value but no appearance. Viewers draw the value, so it is text on the page.

use hayro_interpret::{RectExt, TransformExt};
use hayro_syntax::object::{Array, Dict, Name, Object};
use hayro_syntax::page::Page;
use kurbo::{Point, Rect, Vec2};

use super::glyph::Glyph;
use super::paint::{ClipId, Ink};
use super::{fonts, text_string};

const HIDDEN_FLAGS: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FLAG: u32 = 1 << 13;
/// The width of an average character, in ems.
const PITCH: f64 = 0.5;

pub fn add_values(page: &Page<'_>, catalog: &Dict<'_>, glyphs: &mut Vec<Glyph>) {
    let Some(annotations) = page.raw().get::<Array<'_>>("Annots") else { return };
    let redrawn = catalog.get::<Dict<'_>>("AcroForm").and_then(|form| form.get("NeedAppearances")) == Some(true);
    for annotation in annotations.filter_iter::<Dict<'_>>() {
        let Some((value, rect)) = value(&annotation).zip(annotation.get::<hayro_syntax::object::Rect>("Rect")) else {
            continue;
        };
        let rect = page.initial_transform(true).to_kurbo().transform_rect_bbox(rect.to_kurbo());
        let has_appearance = annotation.get::<Dict<'_>>("AP").is_some_and(|appearance| appearance.contains_key("N"));
        if !has_appearance || redrawn && !glyphs.iter().any(|glyph| rect.contains(glyph.at(0.5, 0.3))) {
            set(&value, rect, &annotation, glyphs);
        }
    }
}

/// Looks in the widget, then in the fields above it.
fn inherited<'a>(widget: &Dict<'a>, key: &str) -> Option<Object<'a>> {
    std::iter::successors(Some(widget.clone()), |field| field.get("Parent")).take(32).find_map(|field| field.get(key))
}

fn number(widget: &Dict<'_>, key: &str) -> u32 {
    inherited(widget, key).and_then(Object::into_number).map_or(0, |number| number.as_f64() as u32)
}

fn value(annotation: &Dict<'_>) -> Option<String> {
    if annotation.get::<u32>("F").unwrap_or(0) & HIDDEN_FLAGS != 0 {
        return None;
    }
    match &*annotation.get::<Name<'_>>("Subtype")? {
        b"FreeText" => text_string(&annotation.get("Contents")?),
        b"Widget" if number(annotation, "Ff") & PASSWORD_FLAG == 0 => {
            text_string(&inherited(annotation, "V")?.into_string()?)
        }
        _ => None,
    }
}

/// The size in the field's default appearance, such as `/Helv 10 Tf`; 0 there means "to fit".
fn font_size(widget: &Dict<'_>) -> Option<f64> {
    let appearance = text_string(&inherited(widget, "DA")?.into_string()?)?;
    appearance
        .split_once("Tf")?
        .0
        .split_whitespace()
        .last()?
        .parse()
        .ok()
        .filter(|size: &f64| size.is_normal() && *size > 0.0)
}

fn set(value: &str, rect: Rect, widget: &Dict<'_>, glyphs: &mut Vec<Glyph>) {
    let size = font_size(widget).unwrap_or(10.0).min(rect.height()).max(0.1);
    let lines: Vec<&str> = value.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
    let top = if rect.height() < 2.5 * size { rect.center().y - 0.5 * size } else { rect.y0 + 2.0 };
    let (room, alignment) = ((rect.width() - 4.0).max(0.0), f64::from(number(widget, "Q").min(2)) / 2.0);
    for (row, line) in lines.iter().enumerate() {
        let length = line.chars().count() as f64;
        let advance = (PITCH * size).min(room / length);
        let start =
            Point::new(rect.x0 + 2.0 + (room - advance * length) * alignment, top + size * (0.8 + 1.2 * row as f64));
        let mut spaced = true;
        for (column, character) in line.chars().enumerate() {
            if character.is_whitespace() || character.is_control() {
                spaced = true;
                continue;
            }
            glyphs.push(Glyph {
                character,
                origin: start + Vec2::new(advance * column as f64, 0.0),
                direction: Vec2::new(1.0, 0.0),
                advance,
                size,
                spaced: std::mem::take(&mut spaced),
                run: 0,
                font: fonts::TYPE_3,
                bold: false,
                ink: Ink::Solid { colour: [0.0; 3], opacity: 1.0 },
                clip: ClipId::default(),
                depth: usize::MAX,
                hidden: None,
            });
        }
    }
}
