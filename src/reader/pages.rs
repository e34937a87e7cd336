//! Gets the words of every page, from its text or else by OCR. A page that gives none is always reported.

use image::{DynamicImage, RgbImage};

use super::{Ocr, OnOcr, ReadOptions};
use crate::domain::{Finding, FindingCode, Page, TextSource};
use crate::error::Result;
use crate::ocr::{self, ImageFile};
use crate::pdf::{PdfFile, PdfPage};

/// A scan may carry this many words of real text: a stamp, a page number, the scanner's name.
const MOST_WORDS_ON_SCAN: usize = 20;

pub struct Pages<'a> {
    pub pages: Vec<Page>,
    /// Each with the number of its page.
    pub findings: Vec<(u32, Finding)>,
    options: &'a ReadOptions,
    on_ocr: OnOcr<'a>,
}

impl<'a> Pages<'a> {
    pub fn new(options: &'a ReadOptions, on_ocr: OnOcr<'a>) -> Self {
        Self { pages: Vec::new(), findings: Vec::new(), options, on_ocr }
    }

    pub fn add_pdf(&mut self, file: &PdfFile) -> Result<()> {
        for PdfPage { page, outlined, damaged, resolution } in file.pages() {
            let number = page.number;
            if damaged {
                let message = format!("Page {number} is damaged, so part of it may be missing. Ask for a new copy.");
                self.findings.push((number, Finding::review(FindingCode::UnreadableText, message)));
            }
            if is_garbled(&page) || looks_scanned(&page, outlined) {
                // A scan is best left at its own resolution until the size of its letters is known.
                let dpi = resolution
                    .filter(|_| page.words.len() <= MOST_WORDS_ON_SCAN && !outlined)
                    .map_or(300.0, |dpi| if image_share(&page) > 0.3 { dpi.clamp(72.0, 400.0) } else { 300.0 });
                self.add_by_ocr(page, || file.render(number, dpi / 72.0))?;
            } else {
                self.add(page);
            }
        }
        Ok(())
    }

    pub fn add_images(&mut self, file: &ImageFile<'_>) -> Result<()> {
        for number in 1..=file.page_count() {
            // Decoded even without OCR, so that a damaged image is reported as damaged.
            let picture = file.page(number)?;
            self.add_by_ocr(Page { number, ..Page::default() }, || Ok(picture))?;
        }
        Ok(())
    }

    fn add(&mut self, page: Page) {
        if page.words.is_empty() {
            let message = format!("Page {} is blank.", page.number);
            self.findings.push((page.number, Finding::warning(FindingCode::PageWithoutText, message)));
        }
        self.pages.push(page);
    }

    /// `picture` gives the page and its width in points.
    fn add_by_ocr(&mut self, page: Page, picture: impl FnOnce() -> Result<(RgbImage, f32)>) -> Result<()> {
        let number = page.number;
        let (code, remedy) = if !self.options.ocr {
            (FindingCode::OcrUnavailable, "OCR is off; set CROSSFOOT_OCR=auto to read it.")
        } else if ocr::languages().is_none() {
            (
                FindingCode::OcrUnavailable,
                "Install tesseract to read it: `apt install tesseract-ocr` or `brew install tesseract`.",
            )
        } else {
            (self.on_ocr)(Ocr::Started);
            let (picture, width) = picture()?;
            let recognised = ocr::read_page(
                DynamicImage::from(picture).into_luma8(),
                number,
                width,
                self.options.limits.ocr_time_per_page,
            )?;
            (self.on_ocr)(Ocr::Ended);
            match recognised {
                Some(recognised) if recognised.words.is_empty() => (
                    FindingCode::PageWithoutText,
                    "OCR found nothing legible; look at the page, or send a sharper scan.",
                ),
                // OCR saw no more than the page's own few words, and those are exact.
                Some(recognised) if is_garbled(&page) || recognised.words.len() > page.words.len() * 5 / 4 => {
                    let mut merged = Page { hidden: page.hidden, ..recognised };
                    merged.forget_hidden_copies();
                    self.pages.push(merged);
                    return Ok(());
                }
                _ => {
                    self.add(page);
                    return Ok(());
                }
            }
        };
        let problem = if is_garbled(&page) { "has text that does not decode" } else { "is a picture, not text" };
        self.findings.push((number, Finding::review(code, format!("Page {number} {problem}. {remedy}"))));
        self.pages.push(page);
        Ok(())
    }
}

fn image_share(page: &Page) -> f32 {
    page.images.iter().map(|image| image.width() * image.height()).sum::<f32>() / (page.width * page.height)
}

fn looks_scanned(page: &Page, outlined: bool) -> bool {
    match page.words.len() {
        0 => outlined || !page.images.is_empty(),
        words => words <= MOST_WORDS_ON_SCAN && page.source == TextSource::Embedded && image_share(page) > 0.4,
    }
}

/// Fonts without a usable encoding give U+FFFD, or symbols where there should be letters.
fn is_garbled(page: &Page) -> bool {
    let (mut all, mut unknown, mut symbols) = (0, 0, 0);
    // Leaders, and rules typed as characters, say nothing either way.
    let telling = |character: &char| {
        !matches!(character, '.' | '-' | '_' | '=' | '*' | '|' | '·' | '…' | '—' | '\u{2500}'..='\u{259f}')
    };
    for character in page.words.iter().flat_map(|word| word.text.chars()).filter(telling) {
        all += 1;
        unknown += usize::from(character == char::REPLACEMENT_CHARACTER);
        symbols += usize::from(!character.is_alphanumeric());
    }
    all >= 20 && (5 * unknown > all || 2 * symbols > all)
}
