//! The ways in which PDFs set text, and the words that each must give.

use crossfoot::domain::Limits;
use crossfoot::pdf::PdfFile;
use lopdf::{Dictionary, Object, dictionary};

use super::builder::{Pdf, numbers, pdf, text};
use super::{page, texts};

#[test]
fn spaces_come_from_gaps_and_not_from_kerning() {
    for (shown, expected) in [
        ("(Total due) Tj", &["Total", "due"][..]),
        ("[(Total) -230 (due)] TJ", &["Total", "due"]),
        ("[(T) 120 (ot) -40 (al)] TJ", &["Total"]),
        ("(To) Tj (tal) Tj", &["Total"]),
        ("[(To ) 278 (tal)] TJ", &["Total"]),
        ("[(1) -278 (x) -278 (2)] TJ", &["1", "x", "2"]),
        ("4 Tc (TAX INVOICE) Tj", &["TAX", "INVOICE"]),
        ("(T A X  I N V O I C E) Tj", &["TAX", "INVOICE"]),
        ("60 Tz (Total due) Tj", &["Total", "due"]),
        ("(1\\240234,50) Tj", &["1", "234,50"]),
        ("(21) Tj /F 6 Tf 4 Ts (st) Tj /F 10 Tf 0 Ts ( May) Tj", &["21st", "May"]),
        ("[(M) (\\250) 445 (u) (ller)] TJ", &["Müller"]),
        ("(\\2005 \\2436) Tj", &["€5", "£6"]),
    ] {
        assert_eq!(texts(&page(&pdf(&format!("BT /F 10 Tf 50 700 Td {shown} ET")))), expected, "{shown}");
    }
}

#[test]
fn typographic_characters_become_plain_ones() {
    let meanings = [
        ('F', "\u{fb01}"),
        ('E', "e\u{301}"),
        ('Z', "0\u{200b}"),
        ('-', "\u{ad}"),
        ('_', "\u{202f}"),
        ('M', "\u{2212}"),
        ('Q', "\u{1}"),
    ];
    let bytes =
        Pdf::new().remapped_font(&meanings).bytes(&["BT /U 10 Tf 50 700 Td (Fle cafE 1Z5 A-7 1_200 M3 4Q) Tj ET"]);
    assert_eq!(texts(&page(&bytes)), ["file", "café", "105", "A-7", "1", "200", "-3", "4\u{fffd}"]);
}

#[test]
fn replacement_text_speaks_only_for_glyphs_without_a_meaning() {
    let content =
        "BT /U 10 Tf 50 700 Td /Span <</ActualText (9)>> BDC (1) Tj EMC /Span <</ActualText (:)>> BDC (Q) Tj EMC ET";
    assert_eq!(texts(&page(&Pdf::new().remapped_font(&[('Q', "\u{e001}")]).bytes(&[content]))), ["1:"]);
}

#[test]
fn overlapping_columns_stay_apart_and_late_signs_join() {
    assert_eq!(texts(&page(&pdf(&(text(50, 700, "1200") + &text(70, 700, "35.00"))))), ["1200", "35.00"]);
    assert_eq!(texts(&page(&pdf(&(text(100, 700, "35.00") + "BT /F 10 Tf 96.67 700 Td (-) Tj ET")))), ["-35.00"]);
}

#[test]
fn bold_is_known_by_font_overprinting_and_stroking() {
    let content = [
        &text(50, 700, "Billing"),
        "BT /B 10 Tf 50 680 Td (Billing) Tj ET BT /F 10 Tf 50 660 Td (Billing) Tj 0.3 0 Td (Billing) Tj ET",
        " BT /F 10 Tf 2 Tr 50 640 Td (Billing) Tj ET",
    ];
    let page = page(&pdf(&content.concat()));
    assert_eq!(texts(&page), ["Billing"; 4]);
    assert_eq!(page.words.iter().map(|word| word.bold).collect::<Vec<_>>(), [false, true, true, true]);
}

#[test]
fn a_word_has_the_same_box_however_it_is_placed() {
    let with = |key: &str, value: Object| {
        let mut pdf = Pdf::new();
        pdf.page.set(key, value);
        pdf
    };
    let sideways = format!("0 1 -1 0 600 0 cm {}", text(50, 500, "Total"));
    for (way, bytes) in [
        ("plainly", pdf(&text(50, 700, "Total"))),
        ("by matrix", pdf("BT /F 1 Tf 10 0 0 10 50 700 Tm (Total) Tj ET")),
        ("mirrored twice", pdf("1 0 0 -1 0 800 cm BT /F 10 Tf 1 0 0 -1 50 100 Tm (Total) Tj ET")),
        ("in a form", Pdf::new().form("X", &text(20, 600, "Total")).bytes(&["1 0 0 1 30 100 cm /X Do"])),
        ("cropped", with("CropBox", numbers(&[10, 0, 600, 750])).bytes(&[&text(60, 650, "Total")])),
        ("on a rotated page", with("Rotate", 90.into()).bytes(&[&sideways])),
        ("sideways", pdf(&sideways)),
        ("upside down", with("Rotate", 180.into()).bytes(&[&text(50, 700, "Total")])),
    ] {
        let word = page(&bytes).words.remove(0);
        assert_eq!(
            (<[f64; 4]>::from(word.rect), word.size.round(), word.upright),
            ([50.0, 92.0, 72.2, 102.0], 10.0, true),
            "{way}"
        );
    }
}

#[test]
fn a_type_3_font_gets_its_size_from_its_widths() {
    let mut pdf = Pdf::new();
    let square = pdf.stream(Dictionary::new(), "50 0 0 0 40 70 d1 0 0 40 70 re f");
    let font = dictionary! {
        "Type" => "Font", "Subtype" => "Type3", "FontMatrix" => numbers(&[1, 0, 0, 1, 0, 0]), "FontBBox" => numbers(&[0, 0, 50, 70]),
        "CharProcs" => dictionary! { "a" => square }, "FirstChar" => 97, "LastChar" => 97, "Widths" => numbers(&[50]),
        "Encoding" => dictionary! { "Differences" => vec![97.into(), "a".into()] },
    };
    let page = page(&pdf.font("T", font).bytes(&["BT /T 0.1 Tf 50 700 Td [(aa) -30000 (a)] TJ ET"]));
    assert_eq!((texts(&page), page.words[0].size.round()), (vec!["aa", "a"], 10.0));
}

#[test]
fn a_watermark_is_not_upright() {
    let page = page(&pdf(&(text(50, 700, "Total") + "BT /F 60 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (COPY) Tj ET")));
    assert_eq!(page.words.iter().map(|word| word.upright).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn form_fields_are_read_with_or_without_an_appearance() {
    let mut pdf = Pdf::new();
    let field = |y: i32, value: &str| dictionary! { "Subtype" => "Widget", "Rect" => numbers(&[50, y, 150, y + 14]), "V" => Object::string_literal(value) };
    let appearance =
        pdf.stream(dictionary! { "Subtype" => "Form", "BBox" => numbers(&[0, 0, 100, 14]) }, text(2, 3, "shown"));
    let (mut drawn, mut switched_off) = (field(700, "stored"), field(660, "off"));
    drawn.set("AP", dictionary! { "N" => appearance });
    switched_off.set("F", 2);
    pdf.page.set("Annots", vec![drawn.into(), field(680, "INV 7").into(), switched_off.into()]);
    assert_eq!(texts(&page(&pdf.bytes(&[""]))), ["shown", "INV", "7"]);
}

#[test]
fn rules_come_from_strokes_and_boxes_that_show() {
    let page = page(&pdf(
        "50 700 m 250 700 l S 50 600 200 1 re f 0.9 g 50 500 200 20 re f 1 g 50 400 200 20 re f 0 0 m 90 90 l S",
    ));
    assert_eq!(page.rules.len(), 1 + 1 + 4);
}

#[test]
fn xml_attachments_are_found_once_in_either_place() {
    let mut pdf = Pdf::new();
    let mut attach = |name: &str| -> Object {
        let stream = pdf.stream(Dictionary::new(), name);
        dictionary! { "F" => Object::string_literal(name), "EF" => dictionary! { "F" => stream } }.into()
    };
    let (both, associated, named, other) =
        (attach("both.xml"), attach("af.xml"), attach("named.XML"), attach("photo.png"));
    let leaf = dictionary! { "Names" => [both.clone(), named, other].into_iter().flat_map(|file| [Object::string_literal("key"), file]).collect::<Vec<_>>() };
    pdf.catalog.set("Names", dictionary! { "EmbeddedFiles" => dictionary! { "Kids" => vec![leaf.into()] } });
    pdf.catalog.set("AF", vec![both, associated]);
    let found = PdfFile::open(&pdf.bytes(&[""]), &Limits::default()).unwrap().xml_attachments();
    assert_eq!(
        found.iter().map(|file| &file.bytes[..]).collect::<Vec<_>>(),
        [&b"both.xml"[..], b"af.xml", b"named.XML"]
    );
}
