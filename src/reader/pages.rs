//! Gets the words of every page, from its text or else by OCR. A page that gives none is always reported.

use image::{DynamicImage, RgbImage};

use super::{Ocr, OnOcr, ReadOptions};
use crate::domain::{Finding, FindingCode, Page, TextSource};
use crate::error::{Code, Result};
use crate::ocr::{self, ImageFile};
use crate::pdf::{PdfFile, PdfPage};

/// A scan may carry this many words of real text: a stamp, a page number, the scanner's name.
const MOST_WORDS_ON_SCAN: usize = 20;
/// The share of a page that a scan covers at least.
const SCAN_SHARE: f32 = 0.4;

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
                let scan_dpi =
                    resolution.filter(|_| !outlined && !is_garbled(&page) && image_share(&page) > SCAN_SHARE);
                let dpi = scan_dpi.map_or(300.0, |dpi| dpi.clamp(72.0, 400.0));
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
        if let Some(remedy) = self.obstacle_to_ocr() {
            self.add_unread(page, FindingCode::OcrUnavailable, remedy);
            return Ok(());
        }
        (self.on_ocr)(Ocr::Started);
        let (picture, width) = picture()?;
        let allowed = self.options.limits.ocr_time_per_page;
        let recognised = ocr::read_page(DynamicImage::from(picture).into_luma8(), page.number, width, allowed);
        (self.on_ocr)(Ocr::Ended);
        match recognised {
            // A photo attached to an invoice can use up the time, which should not lose the invoice.
            Err(error) if error.code == Code::LimitExceeded => {
                self.add_unread(page, FindingCode::PageWithoutText, &error.to_string())
            }
            Err(error) => return Err(error),
            Ok(Some(recognised)) if recognised.words.is_empty() => {
                self.add_unread(
                    page,
                    FindingCode::PageWithoutText,
                    "OCR found nothing legible; look at the page, or send a sharper scan.",
                );
            }
            Ok(Some(recognised)) if is_garbled(&page) || recognised.words.len() > page.words.len() * 5 / 4 => {
                let mut merged = Page { hidden: page.hidden, ..recognised };
                merged.forget_hidden_copies();
                self.pages.push(merged);
            }
            // OCR saw no more than the page's own few words, and those are exact.
            Ok(_) => self.add(page),
        }
        Ok(())
    }

    fn obstacle_to_ocr(&self) -> Option<&'static str> {
        if !self.options.ocr {
            return Some("OCR is off; set CROSSFOOT_OCR=auto to read it.");
        }
        ocr::languages()
            .is_none()
            .then_some("Install tesseract to read it: `apt install tesseract-ocr` or `brew install tesseract`.")
    }

    fn add_unread(&mut self, page: Page, code: FindingCode, remedy: &str) {
        let problem = if is_garbled(&page) { "has text that does not decode" } else { "is a picture, not text" };
        self.findings.push((page.number, Finding::review(code, format!("Page {} {problem}. {remedy}", page.number))));
        self.pages.push(page);
    }
}

fn image_share(page: &Page) -> f32 {
    page.images.iter().map(|image| image.width() * image.height()).sum::<f32>() / (page.width * page.height)
}

fn looks_scanned(page: &Page, outlined: bool) -> bool {
    match page.words.len() {
        0 => outlined || !page.images.is_empty(),
        words => words <= MOST_WORDS_ON_SCAN && page.source == TextSource::Embedded && image_share(page) > SCAN_SHARE,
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
