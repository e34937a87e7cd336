//! Writes a table as Markdown. A long one is cut between rows, and each part repeats the heading.

use std::ops::Range;

use super::{MAX_TOKENS, obviously_fits, tokens};

/// Each part with the rows that it holds.
pub(super) fn markdown(heading: Option<&[String]>, rows: &[Vec<String>]) -> Vec<(Range<usize>, String)> {
    let Some(columns) = heading.or(rows.first().map(Vec::as_slice)).map(<[String]>::len) else { return Vec::new() };
    // Markdown has no table without a heading.
    let head = line(heading.unwrap_or(&vec![String::new(); columns])) + &"|---".repeat(columns) + "|\n";
    let lines: Vec<String> = rows.iter().map(|row| line(row)).collect();
    let part = |span: Range<usize>| (span.clone(), format!("{head}{}", lines[span].concat()).trim_end().to_owned());
    if obviously_fits(head.len() + lines.iter().map(String::len).sum::<usize>()) {
        return vec![part(0..lines.len())];
    }
    let room = MAX_TOKENS.saturating_sub(tokens(&head));
    let (mut parts, mut start, mut used) = (Vec::new(), 0, 0);
    for (index, cost) in lines.iter().map(|line| tokens(line)).enumerate() {
        if used + cost > room && index > start {
            parts.push(part(start..index));
            (start, used) = (index, 0);
        }
        used += cost;
    }
    parts.push(part(start..lines.len()));
    parts
}

fn line(cells: &[String]) -> String {
    let escaped = |cell: &String| cell.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    format!("| {} |\n", cells.iter().map(escaped).collect::<Vec<_>>().join(" | "))
}
