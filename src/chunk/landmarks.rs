//! Where the readings' evidence puts the header, the lines and the totals of each page.

use std::collections::HashMap;

use super::Piece;
use crate::domain::{ChunkKind, DocumentType, Evidence, Reading, Rect};

#[derive(Default)]
pub(super) struct Landmarks<'a> {
    pub header: Boxes,
    pub lines: Boxes,
    pub totals: Boxes,
    descriptions: Vec<(Rect, &'a str)>,
}

/// From the top of the page down.
#[derive(Default)]
pub(super) struct Boxes(Vec<Rect>);

impl Boxes {
    pub fn any_in(&self, area: Rect) -> bool {
        let from = self.0.partition_point(|rect| rect.center_y() < area.top);
        self.0[from..].iter().take_while(|rect| rect.center_y() <= area.bottom).any(|&rect| area.holds_center_of(rect))
    }

    pub fn all(&self) -> &[Rect] {
        &self.0
    }
}

impl<'a> Landmarks<'a> {
    pub fn by_page(readings: &'a [Reading]) -> HashMap<u32, Self> {
        let mut pages: HashMap<u32, Self> = HashMap::new();
        // A report or a letter has no header or totals, whatever date or name was found in it.
        let commercial = |reading: &&Reading| {
            reading.invoice.document_type != DocumentType::Other || reading.invoice.total.is_some()
        };
        for reading in readings.iter().filter(commercial) {
            let located = |field: &str| match reading.evidence.get(field)? {
                Evidence::Page { page, rect, .. } => Some((*page, *rect)),
                Evidence::Xml { .. } | Evidence::Edit { .. } | Evidence::Derived { .. } => None,
            };
            for field in reading.evidence.keys() {
                if let Some((page, rect)) = located(field)
                    && let Some(boxes) = pages.entry(page).or_default().boxes_for(field)
                {
                    boxes.0.push(rect);
                }
            }
            for (index, line) in reading.invoice.lines.iter().enumerate() {
                let place =
                    ["description", "amount"].iter().find_map(|part| located(&format!("lines[{index}].{part}")));
                if let (Some((page, rect)), Some(description)) = (place, &line.description) {
                    pages.entry(page).or_default().descriptions.push((rect, description));
                }
            }
        }
        for boxes in pages.values_mut().flat_map(|page| [&mut page.header, &mut page.lines, &mut page.totals]) {
            boxes.0.sort_by(|a, b| a.center_y().total_cmp(&b.center_y()));
        }
        pages
    }

    /// For each piece, the descriptions of the invoice lines that stand in it. Where pieces overlap, a table wins.
    pub fn descriptions_of(&self, pieces: &[Piece]) -> Vec<Vec<&'a str>> {
        let mut found = vec![Vec::new(); pieces.len()];
        for &(rect, description) in &self.descriptions {
            let holders =
                (0..pieces.len()).filter(|&at| pieces[at].rect.is_some_and(|area| area.holds_center_of(rect)));
            if let Some(at) =
                holders.min_by_key(|&at| (pieces[at].kind != ChunkKind::Table, pieces[at].kind != ChunkKind::Text))
            {
                found[at].push(description);
            }
        }
        found
    }

    fn boxes_for(&mut self, field: &str) -> Option<&mut Boxes> {
        match field.split(['.', '[']).next()? {
            "invoice_number" | "issue_date" | "due_date" | "po_number" | "seller" | "buyer" => Some(&mut self.header),
            "lines" => Some(&mut self.lines),
            "subtotal" | "allowances" | "charges" | "net_total" | "taxes" | "tax_total" | "rounding" | "total"
            | "prepaid" | "withholding" | "previous_balance" | "amount_due" => Some(&mut self.totals),
            _ => None,
        }
    }
}
