//! Draws what was found on a page over a picture of it.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};

use crate::domain::{Contents, Evidence, Limits, MediaType, Rect};
use crate::error::{Code, Error, Result};
use crate::layout::{PageLayout, Region};
use crate::ocr::{self, ImageFile};
use crate::pdf::PdfFile;

const PHRASE: [u8; 3] = [150, 150, 150];
const RULE: [u8; 3] = [0, 190, 200];
const BLOCK: [u8; 3] = [30, 90, 230];
const TABLE: [u8; 3] = [0, 150, 60];
const HIDDEN: [u8; 3] = [230, 0, 0];
const EVIDENCE: [u8; 3] = [255, 190, 0];

struct Sheet {
    pixels: RgbImage,
    /// Pixels to a point.
    scale: f32,
}

pub fn png(bytes: &[u8], number: u32, contents: &Contents, layouts: &[PageLayout], limits: &Limits) -> Result<Vec<u8>> {
    let Some(layout) = layouts.iter().find(|layout| layout.page.number == number) else {
        return Err(match contents.media_type {
            MediaType::Xml => {
                Error::new(Code::InvalidArgument, "An XML file has no page to draw.", "Use extract to see its fields.")
            }
            _ => Error::new(
                Code::InvalidArgument,
                format!("The file has no page {number}."),
                format!("Choose a page from 1 to {}.", contents.pages),
            ),
        });
    };
    let (picture, width) = match contents.media_type {
        MediaType::Pdf => PdfFile::open(bytes, limits)?.render(number, 2.0)?,
        image => ImageFile::open(bytes, image, limits)?.page(number)?,
    };
    let mut sheet =
        Sheet { scale: picture.width() as f32 / width, pixels: ocr::rotate(&picture, layout.page.rotation) };
    sheet.draw_layout(layout);
    for evidence in contents.readings.iter().flat_map(|reading| reading.evidence.values()) {
        match evidence {
            Evidence::Page { page, rect, .. } if *page == number => sheet.tint(*rect, EVIDENCE, 0.35),
            _ => {}
        }
    }
    let mut png = Cursor::new(Vec::new());
    sheet.pixels.write_to(&mut png, ImageFormat::Png).map_err(Error::internal)?;
    Ok(png.into_inner())
}

impl Sheet {
    fn draw_layout(&mut self, layout: &PageLayout) {
        for rule in &layout.page.rules {
            self.frame(*rule, RULE, 0.0);
        }
        for phrase in layout.lines.iter().flat_map(|line| &line.phrases) {
            self.frame(phrase.rect, PHRASE, 0.0);
        }
        for region in layout.regions() {
            match region {
                Region::Block(block) => self.frame(block.rect, BLOCK, 1.5),
                Region::Table(table) => {
                    self.frame(table.rect, TABLE, 3.0);
                    for row in &table.rows {
                        self.frame(Rect { left: table.rect.left, right: table.rect.right, ..row.rect }, TABLE, 0.5);
                    }
                    for cell in
                        table.heading.iter().chain(&table.rows).flat_map(|row| &row.cells).filter_map(|cell| cell.rect)
                    {
                        self.tint(cell, TABLE, 0.12);
                    }
                    table.heading.iter().for_each(|heading| self.tint(heading.rect, TABLE, 0.25));
                }
            }
        }
        for hidden in &layout.page.hidden {
            self.tint(hidden.rect, HIDDEN, 0.3);
            self.frame(hidden.rect, HIDDEN, 0.0);
        }
    }

    fn frame(&mut self, rect: Rect, colour: [u8; 3], margin: f32) {
        let (left, top, right, bottom) =
            (rect.left - margin, rect.top - margin, rect.right + margin, rect.bottom + margin);
        for side in [
            [left, top, right, top],
            [left, bottom, right, bottom],
            [left, top, left, bottom],
            [right, top, right, bottom],
        ] {
            self.tint(Rect::new(side[0], side[1], side[2], side[3]), colour, 1.0);
        }
    }

    fn tint(&mut self, rect: Rect, colour: [u8; 3], opacity: f32) {
        let rect = rect.scaled(self.scale);
        for y in rect.top as u32..((rect.bottom + 1.0) as u32).min(self.pixels.height()) {
            for x in rect.left as u32..((rect.right + 1.0) as u32).min(self.pixels.width()) {
                let Rgb(under) = self.pixels[(x, y)];
                let mix = |channel: usize| {
                    (f32::from(under[channel]) * (1.0 - opacity) + f32::from(colour[channel]) * opacity) as u8
                };
                self.pixels[(x, y)] = Rgb(std::array::from_fn(mix));
            }
        }
    }
}
