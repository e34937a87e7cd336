//! Pictures of invoices.

use std::io::Cursor;

use crossfoot::domain::{Limits, MediaType};
use crossfoot::ocr::{ImageFile, rotate};
use crossfoot::pdf::PdfFile;
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat};
use serde_json::Value;
use tiff::encoder::{TiffEncoder, colortype::Gray8};

use super::builder::{Pdf, invoice, pdf, plain_image};
use super::{extract, finding};

/// An unoptimised build prepares pictures slowly.
const PATIENT: &[(&str, &str)] = &[("CROSSFOOT_MAX_OCR_SECONDS", "600")];

fn picture(content: &str) -> GrayImage {
    let (picture, _) = PdfFile::open(&pdf(content), &Limits::default()).unwrap().render(1, 2.5).unwrap();
    DynamicImage::from(picture).into_luma8()
}

fn png(picture: &GrayImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn tiff(pages: &[GrayImage]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    for page in pages {
        encoder.write_image::<Gray8>(page.width(), page.height(), page).unwrap();
    }
    bytes.into_inner()
}

#[track_caller]
fn assert_read(reading: &Value) {
    let invoice = &reading["invoice"];
    assert_eq!(reading["extractor"], "ocr", "{reading}");
    assert_eq!(
        [&invoice["invoice_number"], &invoice["total"], &invoice["lines"][1]["quantity"]],
        ["HP-2041", "300.00", "3"],
        "{reading}"
    );
}

#[test]
fn every_page_of_a_tiff_is_decoded() {
    let bytes = tiff(&[plain_image(4, 10), plain_image(6, 20), plain_image(8, 30)]);
    let file = ImageFile::open(&bytes, MediaType::Tiff, &Limits::default()).unwrap();
    let levels: Vec<u8> = (1..=file.page_count()).map(|number| file.page(number).unwrap().0[(0, 0)][0]).collect();
    assert_eq!(levels, [10, 20, 30]);
    assert!(ImageFile::open(&bytes, MediaType::Tiff, &Limits { pages: 2, ..Limits::default() }).is_err());
}

#[test]
fn a_photo_is_turned_as_its_exif_says() {
    let quarter_turn = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(quarter_turn.to_vec()).unwrap();
    GrayImage::new(40, 20).write_with_encoder(encoder).unwrap();
    let (picture, _) = ImageFile::open(&bytes, MediaType::Jpeg, &Limits::default()).unwrap().page(1).unwrap();
    assert_eq!(picture.dimensions(), (20, 40));
}

#[test]
#[ignore = "needs tesseract"]
fn a_scan_is_read_however_it_lies() {
    let upright = picture(&invoice());
    let files = [0.0, 92.0, 177.0].map(|degrees| png(&rotate(&upright, degrees)));
    extract(&files.each_ref().map(Vec::as_slice), PATIENT).iter().for_each(assert_read);
}

#[test]
#[ignore = "needs tesseract"]
fn a_ruled_table_with_an_inverted_heading_is_read() {
    let grid = "45 554 500 60 re 45 574 500 20 re 295 554 80 60 re 465 554 80 60 re S 0.2 g 45 594 500 20 re f 0 g ";
    let white_heading: String = invoice()
        .lines()
        .map(|line| if line.contains(" 600 Td") { format!("1 g {line} 0 g\n") } else { format!("{line}\n") })
        .collect();
    let scan = Pdf::new()
        .image("Scan", &picture(&(grid.to_owned() + &white_heading)), None)
        .bytes(&["600 0 0 800 0 0 cm /Scan Do"]);
    assert_read(&extract(&[&scan], PATIENT)[0]);
}

#[test]
#[ignore = "needs tesseract"]
fn the_blank_back_of_a_scanned_sheet_only_warns() {
    let reading = &extract(&[&tiff(&[picture(&invoice()), picture("")])], PATIENT)[0];
    assert_read(reading);
    assert_eq!(finding(reading, "page_without_text"), Some(("warning", "Page 2 is blank.")));
}

#[test]
#[ignore = "needs tesseract"]
fn a_page_whose_text_is_garbage_is_read_as_a_picture() {
    let meanings: Vec<(char, &str)> = ('0'..='z').map(|shown| (shown, "\u{1}")).collect();
    assert_read(
        &extract(&[&Pdf::new().remapped_font(&meanings).bytes(&[&invoice().replace("/F ", "/U ")])], PATIENT)[0],
    );
}
