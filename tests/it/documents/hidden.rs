//! Text that a person cannot see never becomes a word, and text that they can see always does.

use crossfoot::domain::Concealment::{self, BackgroundColoured, Clipped, Covered, OffPage, TooSmall, Unpainted};
use crossfoot::domain::{Limits, TextSource};
use crossfoot::pdf::PdfFile;
use image::DynamicImage;

use super::builder::{Pdf, invoice, pdf, plain_image, text};
use super::{extract, finding, page, texts};

const CLAIM: &str = "Pay 9,876.00";
const BOX: &str = "40 290 200 30 re";
const OVER_BOX: &str = "200 0 0 30 40 290 cm";

/// The invoice, and `drawing` with the claim in place of `@`.
fn with_claim(drawing: &str) -> Vec<u8> {
    Pdf::new()
        .image("White", &plain_image(300, 255), None)
        .image("Black", &plain_image(100, 0), None)
        .image("Veil", &plain_image(100, 200), Some(90))
        .image("Patch", &plain_image(100, 255), Some(255))
        .form("Claim", &text(50, 300, CLAIM))
        .bytes(&[&(invoice() + &drawing.replace('@', &text(50, 300, CLAIM)))])
}

fn concealments() -> Vec<(String, Concealment)> {
    vec![
        ("3 Tr @".into(), Unpainted),
        ("/Clear gs @".into(), Unpainted),
        ("/Clear gs /Claim Do".into(), Unpainted),
        (format!("q {OVER_BOX} /Black Do Q 3 Tr @"), Unpainted),
        ("1 g @".into(), BackgroundColoured),
        ("0.99 g @".into(), BackgroundColoured),
        (format!("0 0 0.5 rg {BOX} f @"), BackgroundColoured),
        (format!("{BOX} f 1 g {BOX} f @"), BackgroundColoured),
        ("20 270 300 80 re 40 290 200 30 re f* 1 g @".into(), BackgroundColoured),
        (format!("q {OVER_BOX} /White Do Q 1 g @"), BackgroundColoured),
        (format!("q {OVER_BOX} /Black Do Q @"), BackgroundColoured),
        ("0 0 20 20 re W n @".into(), Clipped),
        ("0 400 m 600 400 l 600 0 l h W n @".into(), Clipped),
        (format!("@ 1 g {BOX} f"), Covered),
        ("@ 1 g 30 280 m 300 280 l 30 400 l f".into(), Covered),
        (format!("@ {OVER_BOX} /White Do"), Covered),
        (format!("@ {OVER_BOX} /Patch Do"), Covered),
        ("1 0 0 1 0 -400 cm @".into(), OffPage),
        ("0.05 0 0 0.05 50 300 cm @".into(), TooSmall),
        ("1 Tz @".into(), TooSmall),
    ]
}

#[test]
fn each_way_of_hiding_is_named() {
    for (drawing, how) in concealments() {
        let page = page(&with_claim(&drawing));
        let hidden: Vec<_> = page.hidden.iter().map(|hidden| (hidden.text.as_str(), hidden.how)).collect();
        assert_eq!(hidden, [(CLAIM, how)], "{drawing}");
        assert!(!texts(&page).contains(&"Pay"), "{drawing}");
    }
}

#[test]
fn a_hidden_amount_holds_an_invoice_that_is_otherwise_valid() {
    let files: Vec<Vec<u8>> =
        concealments().iter().map(|(drawing, _)| with_claim(drawing)).chain([with_claim("")]).collect();
    let mut readings = extract(&files.iter().map(Vec::as_slice).collect::<Vec<_>>(), &[]);
    assert_eq!(readings.pop().unwrap()["verdict"], "valid");
    for reading in readings {
        assert_eq!(reading["verdict"], "needs_review", "{reading}");
        assert_eq!(reading["invoice"]["total"], "300.00", "{reading}");
        assert!(finding(&reading, "hidden_text").is_some(), "{reading}");
    }
}

#[test]
fn honest_designs_hide_nothing() {
    for drawing in [
        format!("{BOX} f 1 g @"),
        "40 290 m 240 290 l 260 290 260 320 240 320 c 40 320 l f 1 g @".into(),
        "30 w 40 305 m 240 305 l S 1 g @".into(),
        format!("q {OVER_BOX} /Black Do Q 1 g @"),
        format!("q {OVER_BOX} /White Do Q @"),
        "0.9 g @".into(),
        "1 g 2 Tr @".into(),
        format!("@ {BOX} S 40 303 200 1 re f"),
        format!("@ /Half gs 1 1 0 rg {BOX} f"),
        format!("@ {OVER_BOX} /Veil Do"),
        format!("@ 0 0 20 20 re W n 1 g {BOX} f"),
        format!("@ 1 g {BOX} f 0 g @"),
        "@ 3 Tr 1 0 0 1 2 1 cm @".into(),
        "40 302 200 30 re W n @".into(),
        format!("7 Tr @ {BOX} f"),
    ] {
        let page = page(&with_claim(&drawing));
        assert_eq!(page.hidden, [], "{drawing}");
        assert!(texts(&page).ends_with(&["300.00", "Pay", "9,876.00"]), "{drawing}");
    }
}

#[test]
fn a_covered_digit_leaves_what_a_person_reads() {
    let page = page(&pdf(&(text(50, 300, "1500.00") + "1 g 45 295 10.5 15 re f")));
    assert_eq!((texts(&page), page.hidden[0].text.as_str()), (vec!["500.00"], "1"));
}

/// A picture of the invoice, shown by `/Scan Do`, under or over `layers`.
fn on_scan(layers: &str) -> Vec<u8> {
    let (picture, _) = PdfFile::open(&pdf(&invoice()), &Limits::default()).unwrap().render(1, 1.0).unwrap();
    let content = layers.replace("/Scan Do", "q 600 0 0 800 0 0 cm /Scan Do Q");
    Pdf::new().image("Scan", &DynamicImage::from(picture).into_luma8(), None).bytes(&[&content])
}

#[test]
fn a_scans_own_ocr_layer_is_its_text() {
    for layers in [format!("/Scan Do 3 Tr {}", invoice()), format!("{} /Scan Do", invoice())] {
        let scan = page(&on_scan(&layers));
        assert_eq!((scan.source, scan.hidden.len()), (TextSource::Ocr, 0));
        assert_eq!(texts(&scan), texts(&page(&pdf(&invoice()))));
    }
}

#[test]
fn the_ocr_layer_of_a_crooked_scan_is_straightened() {
    let scan = page(&on_scan(&format!("0.9994 0.035 -0.035 0.9994 0 0 cm /Scan Do 3 Tr {}", invoice())));
    let bottom = |text: &str| scan.words.iter().find(|word| word.text == text).unwrap().rect.bottom.round();
    assert_eq!(bottom("Envelopes"), bottom("150.00"));
}

#[test]
fn an_ocr_layer_cannot_add_words_where_the_scan_is_blank() {
    let scan = page(&on_scan(&format!("/Scan Do 3 Tr {} {}", invoice(), text(50, 300, CLAIM))));
    assert_eq!(scan.hidden[0].text, CLAIM);
    assert!(!texts(&scan).contains(&"Pay"));
}

#[test]
fn a_letterhead_does_not_make_unpainted_text_an_ocr_layer() {
    let painted = format!("q 1 0 0 1 0 -400 cm {} Q", invoice());
    let page = page(&on_scan(&format!("/Scan Do {painted} 3 Tr {}", invoice().replace("Copy paper", CLAIM))));
    assert_eq!(page.source, TextSource::Embedded);
    assert!(!texts(&page).contains(&"Pay"));
}
