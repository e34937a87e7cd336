//! Blocks, tables and their order.

use crossfoot::domain::Limits;
use crossfoot::layout::{PageLayout, Region, Row};
use crossfoot::pdf::PdfFile;

use super::builder::{invoice, pdf, rows, text};
use super::{page, texts};
use crate::support::sample;

fn cells(row: &Row) -> String {
    row.cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("|")
}

/// Each region as text, with `#` before a table's heading.
fn describe(layout: &PageLayout) -> Vec<String> {
    let describe = |region: &Region| match region {
        Region::Block(block) => block.text(),
        Region::Table(table) => {
            let heading = table.heading.iter().map(|row| format!("#|{}", cells(row)));
            heading.chain(table.rows.iter().map(cells)).collect::<Vec<_>>().join("\n")
        }
    };
    layout.regions().iter().map(describe).collect()
}

fn regions(content: &str) -> Vec<String> {
    describe(&PageLayout::of(page(&pdf(content))))
}

const COLUMNS: [u32; 3] = [50, 300, 400];

#[test]
fn items_and_totals_are_separate_tables() {
    assert!(regions(&invoice()).ends_with(&[
        "#|Description|Quantity|Unit price|Amount\nCopy paper|4|25.00|100.00\nEnvelopes|3|50.00|150.00".into(),
        "Subtotal|250.00\nVAT 20%|50.00\nTotal|300.00".into(),
    ]));
}

#[test]
fn wrapped_cells_stay_in_their_row() {
    let heading = rows(700, 11, &COLUMNS, &[&["Item", "Hours", "Net"], &["", "worked", "amount"]]);
    let from_top = rows(665, 12, &COLUMNS, &[&["Site survey", "2", "80.00"], &["and report"]]);
    let centred = text(50, 630, "Cabling of the")
        + &rows(624, 0, &COLUMNS, &[&["", "5", "200.00"]])
        + &text(50, 618, "second floor");
    assert_eq!(
        regions(&(heading + &from_top + &centred)),
        ["#|Item|Hours worked|Net amount\nSite survey and report|2|80.00\nCabling of the second floor|5|200.00"]
    );
}

#[test]
fn rules_decide_where_evenly_spaced_rows_part() {
    let body = rows(
        700,
        14,
        &COLUMNS,
        &[&["Item", "Qty", "Net"], &["Desk", "1", "90.00"], &["Chair with"], &["arm rests", "2", "70.00"]],
    );
    let rules = "50 696 m 450 696 l 50 682 m 450 682 l S";
    assert_eq!(regions(&(body + rules)), ["#|Item|Qty|Net\nDesk|1|90.00\nChair with arm rests|2|70.00"]);
}

#[test]
fn a_table_needs_no_figures() {
    let body = rows(
        700,
        20,
        &COLUMNS,
        &[&["Region", "Carrier", "Service"], &["North", "Rail", "Weekly"], &["South", "Road", "Daily"]],
    );
    assert_eq!(regions(&body), ["Region|Carrier|Service\nNorth|Rail|Weekly\nSouth|Road|Daily"]);
}

#[test]
fn columns_of_prose_are_read_one_after_the_other() {
    let columns = [50, 320];
    let title = "BT /B 14 Tf 50 730 Td (Terms and conditions of sale, delivery and payment) Tj ET ".to_owned();
    let upper =
        rows(700, 12, &columns, &[&["Goods stay ours", "Claims lapse after"], &["until paid for.", "thirty days."]]);
    let lower = rows(666, 12, &columns, &[&["Prices are net.", "English law applies."]]);
    assert_eq!(
        regions(&(title + &upper + &lower))[1..],
        [
            "Goods stay ours\nuntil paid for.",
            "Prices are net.",
            "Claims lapse after\nthirty days.",
            "English law applies."
        ]
    );
}

#[test]
fn every_word_is_in_exactly_one_region() {
    let mut random = fastrand::Rng::with_seed(7);
    let scattered = (0..60).map(|_| {
        let word = |random: &mut fastrand::Rng| {
            ["12.50", "7", "Net:", "two words", "a line that runs over the next column"][random.usize(..5)]
        };
        pdf(&(0..80)
            .map(|_| text(random.u32(0..6) * 90 + random.u32(..3), random.u32(20..55) * 13, word(&mut random)))
            .collect::<String>())
    });
    let samples = ["german", "multi-page", "terms-page"].map(|name| sample(&format!("{name}.pdf")));
    for bytes in scattered.chain(samples) {
        for read in PdfFile::open(&bytes, &Limits::default()).unwrap().pages() {
            let described = describe(&PageLayout::of(read.page.clone())).join("\n").replace("#|", "");
            let mut placed: Vec<&str> = described.split(['|', ' ', '\n']).filter(|word| !word.is_empty()).collect();
            let mut words: Vec<&str> = texts(&read.page).into_iter().filter(|word| *word != "|").collect();
            placed.sort_unstable();
            words.sort_unstable();
            assert_eq!(placed, words);
        }
    }
}
