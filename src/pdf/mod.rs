//! A PDF becomes pages of positioned words, rules and images. Only what a person can see becomes a word; the rest of
//! the text is reported as hidden. hayro is used nowhere else.

mod attachments;
mod device;
mod fields;
mod fonts;
mod glyph;
mod integrity;
mod page;
mod paint;
mod render;
mod rules;
mod visibility;
mod words;

use hayro_interpret::InterpreterCache;
use hayro_syntax::object::Dict;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use image::RgbImage;

pub use attachments::Attachment;

use crate::domain::{Limits, Page};
use crate::error::{Code, Error, Result};

/// An open PDF.
pub struct PdfFile(Pdf);

pub struct PdfPage {
    pub page: Page,
    /// The page holds enough curves to be text drawn as outlines.
    pub outlined: bool,
    /// Part of the page's content could not be decoded.
    pub damaged: bool,
    /// Dots per inch of the page's largest image.
    pub resolution: Option<f32>,
}

impl PdfFile {
    pub fn open(bytes: &[u8], limits: &Limits) -> Result<Self> {
        integrity::check_ending(bytes)?;
        let file = Self(Pdf::new(bytes.to_vec()).map_err(refusal)?);
        limits.check_pages(file.0.pages().len())?;
        integrity::check_page_count(&file.catalog(), file.0.pages().len())?;
        Ok(file)
    }

    pub fn pages(&self) -> Vec<PdfPage> {
        let cache = InterpreterCache::new();
        let mut fonts = fonts::Fonts::default();
        let catalog = self.catalog();
        (1..)
            .zip(self.0.pages().iter())
            .map(|(number, source)| page::read(source, number, &catalog, &cache, &mut fonts))
            .collect()
    }

    /// Embedded files that may be XML.
    pub fn xml_attachments(&self) -> Vec<Attachment> {
        attachments::xml(&self.catalog())
    }

    /// A page, counted from 1, as a viewer shows it, and its width in points. A very large page gets fewer pixels to
    /// the point than `scale` asks for.
    pub fn render(&self, number: u32, scale: f32) -> Result<(RgbImage, f32)> {
        let page = (number as usize).checked_sub(1).and_then(|index| self.0.pages().get(index));
        let page = page.ok_or_else(|| Error::internal(format!("no page {number} to render")))?;
        let bounds = page::bounds(page);
        Ok((render::Picture::of(page, bounds, scale.into()).pixels, bounds.width() as f32))
    }

    fn catalog(&self) -> Dict<'_> {
        self.0.xref().get(self.0.xref().root_id()).unwrap_or_default()
    }
}

fn refusal(error: LoadPdfError) -> Error {
    match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Error::new(
            Code::PasswordProtected,
            "The PDF is locked with a password.",
            "Open it with the password, save a copy without one, and send that.",
        ),
        LoadPdfError::Decryption(_) => Error::new(
            Code::PasswordProtected,
            "The PDF is encrypted in a way that Crossfoot cannot open.",
            "Save a copy without encryption and send that.",
        ),
        LoadPdfError::Invalid => Error::damaged("The PDF is damaged: its pages cannot be found."),
    }
}

/// A PDF text string: UTF-16, UTF-8 or PDFDocEncoding.
fn text_string(string: &hayro_syntax::object::String<'_>) -> Option<String> {
    lopdf::decode_text_string(&lopdf::Object::string_literal(string.as_bytes())).ok()
}
