//! Reading order: top to bottom, but where regions stand in columns, one column after another.

use super::Region;
use crate::domain::Rect;

/// Real pages nest their columns two or three deep.
const DEEPEST: u32 = 8;

pub(super) fn sorted(regions: Vec<Region>) -> Vec<Region> {
    let mut ordered = Vec::with_capacity(regions.len());
    cut(regions, 0, &mut ordered);
    ordered
}

fn cut(regions: Vec<Region>, depth: u32, ordered: &mut Vec<Region>) {
    for mut section in sections(regions) {
        if column_count(section.iter()) == 1 || depth == DEEPEST {
            section.sort_by(|a, b| a.rect().top.total_cmp(&b.rect().top));
            ordered.extend(section);
        } else {
            for column in split(section, |rect| (rect.left, rect.right)) {
                cut(column, depth + 1, ordered);
            }
        }
    }
}

/// Bands across the page, joined where the columns of one run on into the next.
fn sections(regions: Vec<Region>) -> Vec<Vec<Region>> {
    let mut sections: Vec<Vec<Region>> = Vec::new();
    let mut last_band = 0;
    for band in split(regions, |rect| (rect.top, rect.bottom)) {
        let length = band.len();
        match sections.last_mut() {
            Some(section) if runs_on(&section[section.len() - last_band..], &band) => section.extend(band),
            _ => sections.push(band),
        }
        last_band = length;
    }
    sections
}

fn runs_on(upper: &[Region], lower: &[Region]) -> bool {
    const PARAGRAPH_GAP: f32 = 16.0;
    let bounds = |band: &[Region]| Rect::around(band.iter().map(Region::rect));
    let columns = column_count(upper.iter());
    columns > 1
        && column_count(upper.iter().chain(lower)) == columns
        && bounds(lower).top - bounds(upper).bottom < PARAGRAPH_GAP
}

fn column_count<'a>(regions: impl Iterator<Item = &'a Region>) -> usize {
    let mut rects: Vec<Rect> = regions.map(Region::rect).collect();
    rects.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut end = f32::MIN;
    rects.iter().filter(|rect| starts_group(&mut end, (rect.left, rect.right))).count()
}

/// Groups regions whose extents along one axis overlap.
fn split(mut regions: Vec<Region>, extent: fn(Rect) -> (f32, f32)) -> Vec<Vec<Region>> {
    regions.sort_by(|a, b| extent(a.rect()).0.total_cmp(&extent(b.rect()).0));
    let mut groups: Vec<Vec<Region>> = Vec::new();
    let mut end = f32::MIN;
    for region in regions {
        match (starts_group(&mut end, extent(region.rect())), groups.last_mut()) {
            (false, Some(group)) => group.push(region),
            _ => groups.push(vec![region]),
        }
    }
    groups
}

fn starts_group(end: &mut f32, (from, to): (f32, f32)) -> bool {
    let starts = from >= *end;
    *end = end.max(to);
    starts
}
