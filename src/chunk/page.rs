//! Gathers a page's parts into pieces: its header, then its tables and prose in reading order, then its totals.

use super::roles::{Part, Placed};
use super::{Piece, table, windows};
use crate::domain::{ChunkKind, Rect};
use crate::layout::Row;

/// `section` is the title in force, which carries over to the next page unless totals or a header come between.
pub(super) fn pieces(parts: Vec<Part>, section: &mut Option<String>) -> Vec<Piece> {
    let (mut header, mut totals, mut prose, mut body) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    if parts.iter().any(|part| matches!(part, Part::Header(_))) {
        *section = None;
    }
    let mut parts = parts.into_iter().peekable();
    while let Some(part) = parts.next() {
        match part {
            Part::Header(placed) => header.push(placed),
            Part::Totals(placed) => totals.push(placed),
            Part::Title(title) if matches!(parts.peek(), Some(Part::Paragraph(_) | Part::Table(_))) => {
                body.extend(windowed(ChunkKind::Text, std::mem::take(&mut prose), section.as_deref()));
                *section = Some(title.1.clone());
                // Above a table it is the section alone, since a table's text is only Markdown.
                prose.extend(matches!(parts.peek(), Some(Part::Paragraph(_))).then_some(title));
            }
            Part::Title(placed) | Part::Paragraph(placed) => prose.push(placed),
            Part::Table(found) => {
                body.extend(windowed(ChunkKind::Text, std::mem::take(&mut prose), section.as_deref()));
                let texts = |row: &Row| row.cells.iter().map(|cell| cell.text.clone()).collect::<Vec<_>>();
                let rows: Vec<Vec<String>> = found.rows.iter().map(texts).collect();
                for (span, text) in table::markdown(found.heading.as_ref().map(texts).as_deref(), &rows) {
                    let heading = found.heading.iter().take(usize::from(span.start == 0));
                    let rect = Rect::around(heading.chain(&found.rows[span]).map(|row| row.rect));
                    body.push(Piece { kind: ChunkKind::Table, rect: Some(rect), section: section.clone(), text });
                }
            }
        }
    }
    body.extend(windowed(ChunkKind::Text, prose, section.as_deref()));
    if !totals.is_empty() {
        *section = None;
    }
    let (header, totals) =
        (windowed(ChunkKind::Header, header, None), windowed(ChunkKind::Totals, in_rows(totals), None));
    header.into_iter().chain(body).chain(totals).collect()
}

fn windowed(kind: ChunkKind, blocks: Vec<Placed>, section: Option<&str>) -> Vec<Piece> {
    let texts: Vec<&str> = blocks.iter().map(|(_, text)| text.as_str()).collect();
    let piece = |(span, text): (std::ops::Range<usize>, String)| {
        let rect = Rect::around(blocks[span].iter().map(|(rect, _)| *rect));
        Piece { kind, rect: Some(rect), section: section.map(str::to_owned), text }
    };
    windows::pack(&texts).into_iter().map(piece).collect()
}

/// One block in which each caption stands on a line with its amount.
fn in_rows(mut fragments: Vec<Placed>) -> Vec<Placed> {
    fragments.sort_by(|a, b| a.0.center_y().total_cmp(&b.0.center_y()));
    let rect = Rect::around(fragments.iter().map(|(rect, _)| *rect));
    let level = |a: &Placed, b: &Placed| a.0.overlap_y(b.0) > a.0.height().min(b.0.height()) / 2.0;
    let line = |row: &mut [Placed]| {
        row.sort_by(|a, b| a.0.left.total_cmp(&b.0.left));
        row.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<String> = fragments.chunk_by_mut(level).map(line).collect();
    if lines.is_empty() { Vec::new() } else { vec![(rect, lines.join("\n"))] }
}
