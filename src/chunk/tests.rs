use std::collections::HashSet;

use fastrand::Rng;

use super::*;
use crate::domain::{DocumentType, Draft, Evidence, LineItem, Page, PageRange, Word};

const SIZE: f32 = 10.0;
const LEADING: f32 = 12.0;

/// A page of any height, written from the top down.
#[derive(Default)]
struct Sheet {
    words: Vec<Word>,
    y: f32,
}

impl Sheet {
    fn put(&mut self, mut x: f32, text: &str, bold: bool) -> Rect {
        let from = self.words.len();
        for text in text.split(' ') {
            let rect = Rect::new(x, self.y, x + 5.0 * text.chars().count() as f32, self.y + SIZE);
            self.words.push(Word { text: text.into(), rect, size: SIZE, bold, upright: true, doubtful: false });
            x = rect.right + 3.0;
        }
        Rect::around(self.words[from..].iter().map(|word| word.rect))
    }

    fn row(&mut self, cells: &[&str], bold: bool) -> Vec<Rect> {
        self.y += LEADING + 2.0;
        let cells = [40.0, 300.0, 380.0, 480.0].into_iter().zip(cells).filter(|(_, text)| !text.is_empty());
        cells.map(|(x, text)| self.put(x, text, bold)).collect()
    }

    fn paragraph(&mut self, text: &str, bold: bool) -> Rect {
        self.y += 2.0 * LEADING;
        let words: Vec<&str> = text.split(' ').collect();
        let lines = words.chunks(10).map(|line| {
            self.y += LEADING;
            self.put(40.0, &line.join(" "), bold)
        });
        Rect::around(lines.collect::<Vec<_>>())
    }

    fn layout(self) -> PageLayout {
        PageLayout::of(Page { number: 1, width: 600.0, height: self.y + 40.0, words: self.words, ..Page::default() })
    }
}

/// No two words are the same, so one that is lost is noticed.
struct Writer(Rng, usize);

impl Writer {
    fn word(&mut self) -> String {
        self.1 += 1;
        let letters: String = self.1.to_string().bytes().map(|digit| char::from(b'a' + digit - b'0')).collect();
        format!("{}{letters}", ["pay", "grün", "x", "税"][self.0.usize(..4)])
    }

    fn sentence(&mut self, most_words: usize) -> String {
        let words: Vec<String> = (0..self.0.usize(2..most_words)).map(|_| self.word()).collect();
        format!("A{}.", words.join(" "))
    }
}

fn word_set(text: &str) -> HashSet<&str> {
    text.split_whitespace().collect()
}

#[test]
fn no_visible_word_is_dropped_and_no_row_is_cut() {
    let (mut split_tables, mut split_prose) = (0, 0);
    for seed in 0..12 {
        let (mut writer, mut sheet, mut rows) = (Writer(Rng::with_seed(seed), 0), Sheet::default(), Vec::new());
        let mut draft = Draft::default();
        draft.invoice.document_type = DocumentType::Invoice;
        for _ in 0..6 {
            match writer.0.usize(..3) {
                0 => drop(sheet.paragraph(&writer.word(), true)),
                1 => {
                    let sentences: Vec<String> = (0..writer.0.usize(1..40)).map(|_| writer.sentence(16)).collect();
                    sheet.paragraph(&sentences.join(" "), false);
                }
                _ => {
                    sheet.y += 3.0 * LEADING;
                    sheet.row(&["Description", "Qty", "Price", "Amount"], true);
                    for _ in 0..writer.0.usize(3..70) {
                        rows.push([writer.word(), "2".into(), "4.50".into(), format!("{}.00", writer.1)]);
                        sheet.row(&rows[rows.len() - 1].each_ref().map(String::as_str), false);
                    }
                }
            }
        }
        // Odd seeds put landmarks anywhere at all, as a wrong reading might.
        for field in ["invoice_number", "seller.name", "total", "subtotal", "lines[0].amount"] {
            let rect = sheet.words[writer.0.usize(..sheet.words.len())].rect;
            draft
                .evidence
                .extend((seed % 2 == 1).then(|| (field.into(), Evidence::Page { page: 1, rect, text: "".into() })));
        }
        let printed: Vec<String> = sheet.words.iter().map(|word| word.text.clone()).collect();
        let chunks = of_pages(&[sheet.layout()], &[crate::validate::judge(draft)]);

        let all = chunks.iter().flat_map(|chunk| [chunk.text.as_str(), chunk.section.as_deref().unwrap_or("")]);
        let all = all.collect::<Vec<_>>().join(" ");
        let kept = word_set(&all);
        assert_eq!(printed.iter().find(|word| !kept.contains(word.as_str())), None, "seed {seed}");
        assert!(chunks.iter().all(|chunk| tokens(&chunk.text) <= MAX_TOKENS), "seed {seed}");
        assert!(chunks.iter().flat_map(|chunk| &chunk.passages).all(|text| (1..=500).contains(&text.len())));
        if seed % 2 == 0 {
            let tables: Vec<&str> = chunks.iter().filter(|c| c.kind == ChunkKind::Table).map(|c| &*c.text).collect();
            assert!(tables.iter().all(|text| text.starts_with("| Description | Qty | Price | Amount |\n|---|")));
            for row in rows.iter().map(|row| format!("| {} |", row.join(" | "))) {
                assert_eq!(tables.iter().filter(|text| text.lines().any(|line| line == row)).count(), 1, "{row}");
            }
            let twice = |kind| chunks.windows(2).filter(|pair| pair.iter().all(|chunk| chunk.kind == kind)).count();
            (split_tables, split_prose) =
                (split_tables + twice(ChunkKind::Table), split_prose + twice(ChunkKind::Text));
        }
    }
    assert!(split_tables > 0 && split_prose > 0);
}

#[test]
fn windows_are_full_overlap_and_end_between_sentences() {
    for seed in 0..10 {
        let mut writer = Writer(Rng::with_seed(seed), 0);
        let sentences: Vec<String> = (0..120).map(|_| writer.sentence(10)).collect();
        let paragraphs: Vec<String> = sentences.chunks(7).map(|sentences| sentences.join(" ")).collect();
        let windows = windows::pack(&paragraphs.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(windows.len() > 2);
        assert!(sentences.iter().all(|sentence| windows.iter().any(|(_, text)| text.contains(sentence))));
        for (span, text) in &windows {
            assert!(tokens(text) <= MAX_TOKENS && text.starts_with('A') && text.ends_with('.'), "{text}");
            assert!(paragraphs[span.clone()].join("\n\n").contains(text));
        }
        for pair in windows.windows(2) {
            let (earlier, later) = (&pair[0].1, &pair[1].1);
            let shared = &earlier[earlier.rfind(later.split_inclusive('.').next().unwrap()).unwrap()..];
            assert!(later.starts_with(shared) && tokens(shared) <= OVERLAP_TOKENS, "{shared}");
            assert!(tokens(earlier) > MAX_TOKENS - 2 * OVERLAP_TOKENS);
        }
    }
}

#[test]
fn a_sentence_or_a_word_longer_than_a_window_is_cut_and_kept() {
    let sentence = Writer(Rng::with_seed(1), 0).word() + &(0..900).map(|n| format!(" w{n}")).collect::<String>();
    let word: String = (0..3_000).filter_map(|n| char::from_u32(0x4e00 + n)).collect();
    let windows = windows::pack(&[&sentence, &word]);
    assert!(windows.iter().all(|(_, text)| tokens(text) <= MAX_TOKENS));
    let all = windows.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" ");
    assert!(word_set(&all).is_superset(&word_set(&sentence)) && word.chars().all(|c| all.contains(c)));
}

#[test]
fn an_invoice_gives_a_header_a_table_titled_prose_and_totals() {
    let (mut sheet, mut draft) = (Sheet::default(), Draft::default());
    let mut found =
        |field: &str, rect| draft.evidence.insert(field.into(), Evidence::Page { page: 1, rect, text: "".into() });
    found("seller.name", sheet.paragraph("Alder Supply Ltd", true));
    sheet.paragraph("4 Mill Lane, Leeds", false);
    found("invoice_number", sheet.paragraph("Invoice INV-7", false));
    sheet.y += 3.0 * LEADING;
    sheet.row(&["Description", "Qty", "Price", "Amount"], true);
    for (index, name) in ["Desk lamp 40W", "Desk mat", "Cable tray"].into_iter().enumerate() {
        found(&format!("lines[{index}].amount"), sheet.row(&[name, "2", "5.00", "10.00"], false)[3]);
        draft.invoice.lines.push(LineItem { description: Some(name.into()), ..LineItem::default() });
    }
    found("subtotal", sheet.row(&["", "", "Subtotal", "30.00"], false)[1]);
    found("total", sheet.row(&["", "", "Total", "36.00"], false)[1]);
    sheet.paragraph("Terms", true);
    let terms = "Any sum that is paid more than 30 days late bears interest from the day on which it fell due.";
    sheet.paragraph(terms, false);
    (draft.invoice.document_type, draft.pages) = (DocumentType::Invoice, Some(PageRange { first: 1, last: 1 }));
    let reading = crate::validate::judge(draft);

    let chunks = of_pages(&[sheet.layout()], std::slice::from_ref(&reading));
    let [header, table, prose, totals] = &chunks[..] else { panic!("{chunks:#?}") };
    let kinds = [header.kind, table.kind, prose.kind, totals.kind];
    assert_eq!(kinds, [ChunkKind::Header, ChunkKind::Table, ChunkKind::Text, ChunkKind::Totals]);
    assert_eq!(header.text, "Alder Supply Ltd\n\n4 Mill Lane, Leeds\n\nInvoice INV-7");
    assert!(table.text.ends_with("| Cable tray | 2 | 5.00 | 10.00 |"), "{}", table.text);
    assert!(table.passages.iter().any(|passage| passage.starts_with("Desk lamp")));
    assert_eq!(totals.text, "Subtotal 30.00\nTotal 36.00");
    assert_eq!(prose.section.as_deref(), Some("Terms"));
    assert!(prose.passages.iter().any(|passage| passage.contains(terms)));

    let from_xml = of_reading(&reading);
    assert!(from_xml.iter().any(|chunk| chunk.kind == ChunkKind::Table && chunk.text.contains("| Desk lamp 40W |")));
}
