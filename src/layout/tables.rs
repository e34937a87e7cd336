//! Finds the lines that make a table. A table is a run of anchors, lines whose phrases align with one another, with the
//! wrapped lines between them and a heading above. Rules, where there are any, only settle where rows part.

use std::ops::Range;

use super::grid::Columns;
use super::{Line, Phrase, Row, Table};
use crate::domain::Rect;

// Distances are in ems.
const WIDEST_ROW_GAP: f32 = 3.2;
/// Lines this close are one wrapped cell.
const WRAPPED_GAP: f32 = 0.75;
const ALIGNMENT: f32 = 0.6;
const MOST_WRAPPED_LINES: usize = 16;
const MOST_HEADING_LINES: usize = 3;

/// Rows of figures are sought first, since a figure is the surest sign of a row.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Figures,
    Words,
}

struct Finder<'a> {
    lines: &'a [Line],
    /// Level rules, top to bottom.
    rules: Vec<Rect>,
    /// For each line, the phrases that no table has taken.
    loose: Vec<Vec<&'a Phrase>>,
}

/// The tables, and what they leave of each line.
pub(super) fn find<'a>(lines: &'a [Line], rules: &[Rect]) -> (Vec<Table>, Vec<Vec<&'a Phrase>>) {
    let mut rules: Vec<Rect> = rules.iter().copied().filter(|rule| rule.width() > rule.height()).collect();
    rules.sort_by(|a, b| a.center_y().total_cmp(&b.center_y()));
    let mut finder = Finder { lines, rules, loose: lines.iter().map(|line| line.phrases.iter().collect()).collect() };
    let mut tables = Vec::new();
    for kind in [Kind::Figures, Kind::Words] {
        let mut next = 0;
        while let Some(seed) = (next..lines.len()).find(|&line| finder.is_anchor(line, kind)) {
            let anchors = finder.anchors_from(seed, kind);
            tables.extend(finder.take_table(&anchors, kind));
            next = anchors[anchors.len() - 1] + 1;
        }
    }
    (tables, finder.loose)
}

pub(super) fn is_figure(phrase: &Phrase) -> bool {
    let count =
        |test: fn(char) -> bool| phrase.words.iter().flat_map(|word| word.text.chars()).filter(|&c| test(c)).count();
    let digits = count(|c| c.is_ascii_digit());
    let letters = count(char::is_alphabetic);
    // A currency or a unit may go with it, but not a street or a caption.
    digits > 0
        && digits >= letters
        && (phrase.words.len() == 1 || letters <= 3 && !phrase.words.iter().any(|word| word.text.ends_with(':')))
}

fn aligned(a: &Phrase, b: &Phrase) -> bool {
    let near = |x: f32, y: f32| (x - y).abs() <= ALIGNMENT * a.size();
    near(a.rect.left, b.rect.left) || near(a.rect.right, b.rect.right) || near(a.rect.center_x(), b.rect.center_x())
}

impl<'a> Finder<'a> {
    fn is_free(&self, line: usize) -> bool {
        self.lines.get(line).is_some_and(|whole| whole.phrases.len() == self.loose[line].len())
    }

    fn phrases(&self, line: usize) -> &'a [Phrase] {
        &self.lines[line].phrases
    }

    fn is_anchor(&self, line: usize, kind: Kind) -> bool {
        self.is_free(line)
            && match kind {
                Kind::Figures => self.phrases(line).iter().skip(1).any(is_figure),
                Kind::Words => {
                    let cells = self.phrases(line).len();
                    cells >= 3 || cells == 2 && (self.ruled_above(line) || self.ruled_above(line + 1))
                }
            }
    }

    /// The room above `line`, in ems.
    fn gap_above(&self, line: usize) -> f32 {
        let size = self.phrases(line).iter().map(Phrase::size).fold(0.1, f32::max);
        (self.lines[line].rect.top - self.lines[line - 1].rect.bottom) / size
    }

    fn ruled_above(&self, line: usize) -> bool {
        let Some([upper, lower]) = line.checked_sub(1).and_then(|above| self.lines.get(above..=line)) else {
            return false;
        };
        let from = self.rules.partition_point(|rule| rule.center_y() < upper.rect.center_y());
        self.rules[from..]
            .iter()
            .take_while(|rule| rule.center_y() < lower.rect.center_y())
            .any(|rule| rule.overlap_x(upper.rect) > 0.0 && rule.overlap_x(lower.rect) > 0.0)
    }

    /// A line with many cells is a row even after a wide gap.
    fn is_near(&self, line: usize) -> bool {
        self.gap_above(line) <= WIDEST_ROW_GAP * if self.phrases(line).len() >= 4 { 2.0 } else { 1.0 }
    }

    fn wraps(&self, line: usize) -> bool {
        self.gap_above(line) <= WRAPPED_GAP && !self.ruled_above(line)
    }

    fn anchors_from(&self, seed: usize, kind: Kind) -> Vec<usize> {
        let mut anchors = vec![seed];
        for line in (seed + 1..).take_while(|&line| self.is_free(line) && self.is_near(line)) {
            let last = anchors[anchors.len() - 1];
            let is_remnant = self.wraps(line)
                && 2 * self.phrases(line).len() <= self.phrases(last).len()
                && self.may_be_wrapped(line, last);
            if (self.is_anchor(line, kind) || self.is_another_pair(line, last))
                && !is_remnant
                && self.follows(line, &anchors)
            {
                anchors.push(line);
            } else if line - last > MOST_WRAPPED_LINES || !self.may_be_wrapped(line, last) {
                break;
            }
        }
        anchors
    }

    /// Among captions with values, one value may be words.
    fn is_another_pair(&self, line: usize, anchor: usize) -> bool {
        self.phrases(line).len() == 2 && self.phrases(anchor).len() == 2 && line == anchor + 1
    }

    fn follows(&self, line: usize, anchors: &[usize]) -> bool {
        let phrases = self.phrases(line);
        let recent = || anchors.iter().rev().take(4).map(|&anchor| self.phrases(anchor));
        let matches = phrases.iter().filter(|phrase| recent().flatten().any(|other| aligned(phrase, other))).count();
        let widest = recent().map(<[Phrase]>::len).max().unwrap_or(0);
        // Totals stand under the last columns, with a caption where the rows above have figures.
        let under_figure =
            recent().flatten().any(|other| is_figure(other) && other.rect.overlap_x(phrases[0].rect) > 0.0);
        let is_total = phrases.len() < widest
            && phrases[0].rect.left > self.lines[anchors[0]].rect.center_x()
            && !is_figure(&phrases[0])
            && (under_figure || widest > 3);
        matches >= 2 && 2 * matches >= phrases.len().min(widest) && phrases.len() <= widest + 2 && !is_total
    }

    /// A wrapped line keeps clear of the last column, unless it is short and sits right under its row.
    fn may_be_wrapped(&self, line: usize, anchor: usize) -> bool {
        let last_cell = self.phrases(anchor)[self.phrases(anchor).len() - 1].rect;
        let reaches = |phrase: &&Phrase| phrase.rect.right > last_cell.left;
        self.phrases(line).iter().filter(reaches).all(|phrase| {
            line > 0
                && self.wraps(line)
                && !is_figure(phrase)
                && phrase.rect.left > last_cell.left - 4.0 * phrase.size()
        })
    }

    fn heading_above(&self, first: usize, columns: &Columns) -> Option<Range<usize>> {
        let mut candidates = (0..first)
            .rev()
            .take(MOST_HEADING_LINES + 3)
            .take_while(|&line| self.is_free(line) && !self.is_anchor(line, Kind::Figures) && self.is_near(line + 1));
        let is_caption = |phrase: &Phrase| {
            phrase.words.iter().all(|word| word.text.chars().filter(char::is_ascii_digit).count() < 4)
        };
        let main = candidates
            .find(|&line| columns.are_headed_by(self.phrases(line)) && self.phrases(line).iter().all(is_caption))?;
        let goes_with = |line: usize| {
            self.is_free(line)
                && !self.is_anchor(line, Kind::Figures)
                && columns.hold(self.phrases(line))
                && self.phrases(line).iter().all(is_caption)
        };
        let above = (1..=main)
            .rev()
            .take(MOST_HEADING_LINES - 1)
            .take_while(|&line| self.wraps(line) && goes_with(line - 1))
            .count();
        let below = (main + 1..first)
            .take_while(|&line| self.wraps(line) && self.gap_above(line) < self.gap_above(line + 1) && goes_with(line))
            .count();
        let subheading = (main + 1..first).rfind(|&line| {
            self.phrases(line).len() >= 2 && goes_with(line) && (self.ruled_above(line + 1) || !self.wraps(line + 1))
        });
        Some(main - above..1 + subheading.unwrap_or(main).max(main + below))
    }

    /// Two phrases above a single figure are as likely to be two addresses.
    fn is_clear_heading(&self, lines: &Range<usize>) -> bool {
        self.ruled_above(lines.end)
            || lines.clone().any(|line| self.phrases(line).len() >= 3 || self.lines[line].words().all(|word| word.bold))
    }

    /// Where the row of anchor `lower` starts: at the last rule or the widest gap since anchor `upper`.
    fn row_start(&self, upper: usize, lower: usize) -> usize {
        let between = || upper + 1..=lower;
        let widest = between().map(|line| self.gap_above(line)).fold(f32::MIN, f32::max);
        between()
            .rfind(|&line| self.ruled_above(line))
            .or_else(|| between().rfind(|&line| self.gap_above(line) > widest - 0.15))
            .unwrap_or(lower)
    }

    fn take_table(&mut self, anchors: &[usize], kind: Kind) -> Option<Table> {
        let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
        let rows: Vec<&[Phrase]> = anchors.iter().map(|&anchor| self.phrases(anchor)).collect();
        let mut columns = Columns::of(&rows);
        let heading = match kind {
            Kind::Figures => self.heading_above(first, &columns).filter(|lines| self.is_clear_heading(lines)),
            Kind::Words => None,
        };
        let enough = match kind {
            Kind::Figures => anchors.len() >= 2 || heading.is_some(),
            // Columns of prose or of addresses align too, but leave no room between their lines.
            Kind::Words => {
                anchors.len() >= 3
                    && anchors[1..].iter().all(|&line| self.ruled_above(line) || self.gap_above(line) > 0.45)
            }
        };
        if !enough {
            return None;
        }
        match &heading {
            Some(lines) => columns.widen_to(lines.clone().flat_map(|line| self.phrases(line))),
            None if kind == Kind::Figures => columns.drop_text_beside_pairs(&rows),
            None => {}
        }
        let trails = |&line: &usize| {
            self.is_free(line) && self.wraps(line) && !self.is_anchor(line, kind) && self.may_be_wrapped(line, last)
        };
        let end = last + 1 + (last + 1..).take(MOST_WRAPPED_LINES).take_while(trails).count();
        let mut starts = vec![heading.as_ref().map_or(first, |lines| lines.end)];
        starts.extend(anchors.windows(2).map(|pair| self.row_start(pair[0], pair[1])));
        starts.push(end);

        let mut heading = heading.and_then(|lines| self.take_row(lines, &columns, true));
        let mut rows: Vec<Row> =
            starts.windows(2).filter_map(|pair| self.take_row(pair[0]..pair[1], &columns, false)).collect();
        if kind == Kind::Words && rows.len() > 1 && self.lines[first].words().all(|word| word.bold) {
            heading = Some(rows.remove(0));
        }
        let rect = heading.iter().chain(&rows).map(|row| row.rect).reduce(Rect::union)?;
        Some(Table { rect, heading, rows })
    }

    fn take_row(&mut self, lines: Range<usize>, columns: &Columns, is_heading: bool) -> Option<Row> {
        let mut taken = Vec::new();
        for loose in &mut self.loose[lines] {
            taken.extend(loose.extract_if(.., |phrase| columns.span(phrase.rect)));
        }
        columns.row(&taken, is_heading)
    }
}
