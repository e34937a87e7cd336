//! Each bad file gets an error that names its cause, and the next file is still read.

use std::io::{Cursor, Write};
use std::process::Stdio;

use crossfoot::reader::{ReadOptions, WORKER_ARGUMENT};
use image::ImageFormat;
use lopdf::encryption::{EncryptionState, EncryptionVersion, Permissions};
use lopdf::{Dictionary, Object, Stream, dictionary};
use serde_json::json;

use super::builder::{Pdf, invoice, pdf, plain_image, save, text};
use super::{extract, finding};
use crate::support::Home;

#[track_caller]
fn assert_refused(bytes: &[u8], settings: &[(&str, &str)], code: &str, says: &str) {
    let settings = [settings, &[("CROSSFOOT_WORKERS", "1")]].concat();
    let lines = extract(&[bytes, &pdf(&invoice())], &settings);
    let error = &lines[0]["error"];
    assert_eq!(error["code"], code, "{}", lines[0]);
    assert!(format!("{} {}", error["message"], error["next"]).contains(says), "{error}");
    assert_eq!(lines[1]["verdict"], "valid", "{}", lines[1]);
}

fn encrypted(password: &str) -> Vec<u8> {
    let mut document = Pdf::new().build(&[&invoice()]);
    document.trailer.set("ID", vec![Object::string_literal("0123456789abcdef"); 2]);
    let version = EncryptionVersion::V2 {
        document: &document,
        owner_password: "owner",
        user_password: password,
        key_length: 128,
        permissions: Permissions::all(),
    };
    let state = EncryptionState::try_from(version).unwrap();
    document.encrypt(&state).unwrap();
    save(document)
}

fn encoded(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::GrayImage::from_fn(200, 200, |x, y| [(x * y) as u8].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn files_of_the_wrong_kind_are_named() {
    assert_refused(b"", &[], "empty_file", "empty");
    assert_refused(b"Dear customer,", &[], "unsupported_file", "unknown type");
    assert_refused(b"PK\x03\x04....", &[], "unsupported_file", "ZIP");
    assert_refused(b"\n<!DOCTYPE html><title>Sign in</title>", &[], "unsupported_file", "web page");
    assert_refused(b"%PDF-1.7\nnothing here\n%%EOF", &[], "damaged_file", "damaged");
    assert_refused(&encrypted("secret"), &[], "password_protected", "password");
}

#[test]
fn harmless_oddities_read_like_a_clean_file() {
    let clean = pdf(&invoice());
    let pointer = clean.windows(9).rposition(|window| window == b"startxref").unwrap();
    let broken_xref = [&clean[..pointer], b"startxref\n7\n%%EOF"].concat();
    let wrapped = [b"\xef\xbb\xbf\r\n", &clean[..], b"\0\0<html>Served in 0.2 s</html>"].concat();
    let readings = extract(&[&clean, &encrypted(""), &broken_xref, &wrapped], &[]);
    for reading in &readings {
        assert_eq!((&reading["verdict"], &reading["invoice"]), (&"valid".into(), &readings[0]["invoice"]), "{reading}");
    }
}

#[test]
fn no_part_of_a_file_passes_as_the_whole() {
    let whole = Pdf::new().bytes(&[&invoice(), &text(50, 700, "Second page")]);
    let parts: Vec<&[u8]> = (20..whole.len() - 30).step_by(37).map(|length| &whole[..length]).collect();
    for line in extract(&parts, &[]) {
        assert_eq!(line["error"]["code"], "damaged_file", "{line}");
    }
    assert_refused(&[&whole[..], b"\n90 0 obj\n<</Length 400>>stream\nBT"].concat(), &[], "damaged_file", "truncated");
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tiff] {
        let image = encoded(format);
        assert_refused(&image[..image.len() * 2 / 3], &[], "damaged_file", "truncated");
    }
}

#[test]
fn a_lost_page_is_refused_and_lost_content_is_held() {
    let document = Pdf::new().build(&[&invoice(), &text(50, 700, "Second page").repeat(30)]);
    let second = document.get_pages()[&2];
    let content = document.get_page_contents(second)[0];
    let (mut without_page, mut without_content, mut cut_short) = (document.clone(), document.clone(), document);
    without_page.objects.remove(&second);
    assert_refused(&save(without_page), &[], "damaged_file", "only 1 of its 2 pages");

    without_content.objects.remove(&content);
    let stream = cut_short.get_object_mut(content).unwrap().as_stream_mut().unwrap();
    stream.set_content(stream.content[..stream.content.len() - 12].to_vec());
    for reading in extract(&[&save(without_content), &save(cut_short)], &[]) {
        assert_eq!(reading["verdict"], "needs_review");
        assert!(finding(&reading, "unreadable_text").unwrap().1.contains("Page 2 is damaged"));
    }
}

#[test]
fn each_limit_is_named() {
    let large = [pdf(&invoice()), vec![b' '; 1 << 20]].concat();
    assert_refused(&large, &[("CROSSFOOT_MAX_FILE_MB", "1")], "limit_exceeded", "CROSSFOOT_MAX_FILE_MB");
    assert_refused(
        &Pdf::new().bytes(&["", "", ""]),
        &[("CROSSFOOT_MAX_PAGES", "2")],
        "limit_exceeded",
        "CROSSFOOT_MAX_PAGES",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_decompression_bomb_costs_one_document() {
    let mut document = Pdf::new().build(&[""]);
    let mut padding = Stream::new(Dictionary::new(), vec![b' '; 1 << 20]);
    padding.compress().unwrap();
    let padding = Object::from(document.add_object(padding));
    document.get_dictionary_mut(document.get_pages()[&1]).unwrap().set("Contents", vec![padding; 4000]);
    assert_refused(&save(document), &[("CROSSFOOT_MAX_MEMORY_MB", "128")], "limit_exceeded", "CROSSFOOT_MAX_MEMORY_MB");
}

fn endless() -> Vec<u8> {
    Pdf::new().form("X", "/X Do /X Do /X Do").bytes(&["/X Do"])
}

#[test]
fn a_busy_worker_exits_when_its_parent_is_gone() {
    let (home, bytes) = (Home::new(), endless());
    let mut worker = home.command(&[WORKER_ARGUMENT]).stdin(Stdio::piped()).spawn().unwrap();
    let request = json!({"length": bytes.len(), "options": ReadOptions::default()});
    worker.stdin.take().unwrap().write_all(&[format!("{request}\n").as_bytes(), &bytes].concat()).unwrap();
    assert!(worker.wait().unwrap().success());
}

#[test]
fn an_endless_file_costs_one_document() {
    let settings = [("CROSSFOOT_MAX_READ_SECONDS", "2"), ("CROSSFOOT_MAX_MEMORY_MB", "8000")];
    assert_refused(&endless(), &settings, "limit_exceeded", "CROSSFOOT_MAX_READ_SECONDS");
}

#[test]
fn a_file_without_text_is_never_an_empty_success() {
    let picture = Pdf::new().image("Scan", &plain_image(50, 90), None).bytes(&["600 0 0 800 0 0 cm /Scan Do"]);
    assert_refused(&pdf(""), &[], "no_text", "blank");
    assert_refused(&pdf(&format!("3 Tr {}", invoice())), &[], "no_text", "no visible text");
    assert_refused(&picture, &[("CROSSFOOT_OCR", "off")], "no_text", "CROSSFOOT_OCR=auto");
    assert_refused(&picture, &[("PATH", "/nonexistent")], "no_text", "Install tesseract");
    assert_refused(&encoded(ImageFormat::Png), &[("PATH", "/nonexistent")], "no_text", "Install tesseract");
}

#[test]
fn a_blank_page_warns_and_an_unread_one_holds() {
    let garbage = format!("BT /U 10 Tf 50 700 Td ({}) Tj ET", "QQQQ ".repeat(10));
    let outlines = "50 700 m 52 710 56 710 58 700 c f ".repeat(200);
    let files = ["", "600 0 0 800 0 0 cm /Scan Do", &outlines, &garbage].map(|second| {
        Pdf::new()
            .image("Scan", &plain_image(50, 90), None)
            .remapped_font(&[('Q', "\u{1}")])
            .bytes(&[&invoice(), second])
    });
    let readings = extract(&files.each_ref().map(Vec::as_slice), &[("CROSSFOOT_OCR", "off")]);
    assert_eq!(readings[0]["verdict"], "valid");
    assert_eq!(finding(&readings[0], "page_without_text"), Some(("warning", "Page 2 is blank.")));
    for reading in &readings[1..] {
        assert_eq!(reading["verdict"], "needs_review", "{reading}");
        assert!(finding(reading, "ocr_unavailable").is_some(), "{reading}");
    }
}

#[test]
fn a_broken_e_invoice_holds_its_pdf_but_other_xml_does_not() {
    let files = [("factur-x.xml", "<CrossIndustryInvoice"), ("hours.xml", "<timesheet/>")].map(|(name, xml)| {
        let mut pdf = Pdf::new();
        let file = dictionary! { "F" => Object::string_literal(name), "EF" => dictionary! { "F" => pdf.stream(Dictionary::new(), xml) } };
        pdf.catalog.set("AF", vec![file.into()]);
        pdf.bytes(&[&invoice()])
    });
    let readings = extract(&[&files[0], &files[1]], &[]);
    assert_eq!(finding(&readings[0], "xml_unreadable").unwrap().0, "review");
    assert_eq!(readings[1]["verdict"], "valid");
}
