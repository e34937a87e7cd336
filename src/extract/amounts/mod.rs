//! Reads an invoice's lines and sums as one whole.
//!
//! Captions and alignment propose candidates. Each way of putting them together is priced by the validator's checks
//! and by the amounts that it leaves unexplained, and the cheapest wins. Leaving out a captioned amount costs more than
//! a contradiction, so a wrong invoice is read as wrong rather than bent to fit.

mod build;
mod description;
mod figure;
mod form;
mod heading;
mod item;
mod label;
mod leftovers;
mod lines;
mod placing;
mod plan;
mod row_kind;
mod table;
mod taxes;
mod totals;

use std::collections::{HashMap, HashSet};

use build::{Built, Source};
use figure::Figure;
use item::Item;
use label::Class;
use lines::Lines;
use plan::{CONTRADICTION, Plan};
use rust_decimal::Decimal;
use table::Table;

use super::text::{Row, Sign, Tag};
use crate::domain::{Draft, Evidence, Extractor, Finding, FindingCode, Invoice, Severity};
use crate::validate;

/// How many plans are checked in full. The rest have higher bounds and rarely win.
const MOST_PLANS: usize = 48;

/// Everything on the page that may be part of the arithmetic.
pub struct Sheet<'a> {
    rows: &'a [Row],
    /// What is known of the invoice apart from its amounts.
    header: Invoice,
    /// In reading order.
    figures: Vec<Figure>,
    lone_rate: Option<Decimal>,
    tables: Vec<Table>,
    /// In reading order.
    runs: Vec<Vec<Item>>,
    run_of_row: HashMap<usize, usize>,
    priced_rows: HashSet<usize>,
}

impl<'a> Sheet<'a> {
    fn of(rows: &'a [Row], header: Invoice) -> Self {
        let (tables, figure::Figures { all: mut figures, lone_rate }) = table::scan(rows);
        let runs = item::runs(rows, &tables, &figures, header.currency.map_or(2, |currency| currency.decimals()));
        // "Balance brought forward" is an earlier bill's, unless it is the sum of the lines so far.
        let so_far: HashSet<Decimal> = leftovers::running(
            Decimal::ZERO,
            runs.iter().flatten().filter(|item| tables[item.table].is_headed()).map(|item| item.amount),
        )
        .collect();
        for figure in
            figures.iter_mut().filter(|figure| figure.label.tags.has(Tag::Carried) && so_far.contains(&figure.value))
        {
            figure.label.class = Class::Carried;
        }
        figure::settle_taxes(&mut figures);
        // Sums repeated in a second currency are for information.
        if let Some(own) = header.currency.map(Sign::Exactly) {
            figures.retain(|figure| figure.currency.is_none_or(|sign| sign.agrees_with(own)));
        }
        let items = || runs.iter().enumerate().flat_map(|(index, run)| run.iter().map(move |item| (item, index)));
        let run_of_row = items().map(|(item, run)| (item.row, run)).collect();
        let priced_rows = items()
            .filter(|(item, _)| item.line.quantity.is_some() && item.line.unit_price.is_some())
            .map(|(item, _)| item.row)
            .collect();
        Self { rows, header, figures, lone_rate, tables, runs, run_of_row, priced_rows }
    }

    fn table_of(&self, run: usize) -> &Table {
        &self.tables[self.runs[run][0].table]
    }

    fn is_headed(&self, run: usize) -> bool {
        self.table_of(run).is_headed()
    }

    fn is_headed_row(&self, row: usize) -> bool {
        self.run_of_row.get(&row).is_some_and(|run| self.is_headed(*run))
    }

    fn is_priced_row(&self, row: usize) -> bool {
        self.priced_rows.contains(&row)
    }

    /// Whether `value` is printed as the change on a cash payment.
    fn is_change(&self, value: Decimal) -> bool {
        value > Decimal::ZERO
            && self.figures.iter().any(|figure| figure.class() == Class::Aside && figure.value.abs() == value)
    }

    /// Whether a figure stands right under a subtotal's last addend, with no amount under itself.
    fn closes_sums(&self, figure: &Figure) -> bool {
        let index = self.figures.partition_point(|other| other.spot < figure.spot);
        let is_next = |upper: &Figure, lower: &Figure| lower.spot.row <= upper.spot.row + 2;
        let above = &self.figures[index.saturating_sub(6)..index];
        above.last().is_some_and(|last| {
            is_next(last, figure) && matches!(last.class(), Class::Tax | Class::Charge | Class::Discount)
        }) && above.iter().any(|other| other.class() == Class::Subtotal)
            && self.figures.get(index + 1).is_none_or(|next| !is_next(figure, next))
    }

    fn same_heading(&self, a: usize, b: usize) -> bool {
        let roles = |run: usize| self.table_of(run).heads.iter().map(|head| head.role);
        self.is_headed(a) == self.is_headed(b) && roles(a).eq(roles(b))
    }

    /// Whether a figure stands apart from the rows of these lines.
    fn is_free(&self, figure: usize, lines: &Lines) -> bool {
        let row = self.figures[figure].spot.row;
        !self.is_priced_row(row) && self.run_of_row.get(&row).is_none_or(|run| lines.runs.binary_search(run).is_err())
    }
}

struct Judged<'a> {
    built: Built,
    lines: &'a Lines<'a>,
    doubts: Vec<Finding>,
}

/// Adds the lines and sums to a draft whose header is read. Returns the row at which the lines start.
pub fn read(rows: &[Row], draft: &mut Draft) -> Option<usize> {
    let sheet = Sheet::of(rows, draft.invoice.clone());
    let mut candidates = lines::candidates(&sheet);
    let has_table = (0..sheet.runs.len()).any(|run| sheet.is_headed(run)) || !sheet.priced_rows.is_empty();
    candidates.push(Lines { cost: if has_table { 1.2 * CONTRADICTION } else { 1.5 }, ..Lines::default() });

    let totals = totals::candidates(&sheet);
    let mut plans: Vec<Plan> = totals
        .iter()
        .flat_map(|total| candidates.iter().flat_map(|lines| plan::plans(&sheet, *total, lines)))
        .collect();
    plans.sort_by(|a, b| a.bound.total_cmp(&b.bound));
    let mut best: Option<Judged> = None;
    for plan in plans.iter().take(MOST_PLANS) {
        if best.as_ref().is_some_and(|best| best.built.cost <= plan.bound) {
            break;
        }
        let judged = judge(&sheet, plan);
        if best.as_ref().is_none_or(|best| judged.built.cost < best.built.cost) {
            best = Some(judged);
        }
    }

    let lines = match best {
        Some(Judged { built, lines, mut doubts }) => {
            draft.invoice = built.invoice;
            draft.findings.append(&mut doubts);
            draft.evidence.extend(built.sources.into_iter().map(|(field, source)| match source {
                Source::Printed(spot) => (field, spot.found((), rows).evidence),
                Source::Derived(from) => (field, Evidence::derived(from)),
            }));
            lines
        }
        None => candidates.iter().min_by(|a, b| a.cost.total_cmp(&b.cost))?,
    };
    let invoice = &draft.invoice;
    let includes_tax = invoice.total == Some(lines.sum)
        && invoice.tax_total.is_some_and(|tax| !tax.is_zero())
        && invoice.allowances.is_empty();
    if includes_tax && !lines.items.is_empty() && lines.items.iter().all(|item| item.is_headed_net) {
        let message = "The lines are headed as net, but add up to the total with tax.";
        draft.findings.push(Finding::review(FindingCode::ConflictingValues, message).on("lines"));
    }
    record_lines(&sheet, lines, draft);
    lines.items.first().map(|item| sheet.tables[item.table].body)
}

/// Prices a plan with the subtotal that suits it best.
fn judge<'a>(sheet: &Sheet, plan: &Plan<'a>) -> Judged<'a> {
    let common = build::build(sheet, plan);
    let mut best: Option<Judged> = None;
    for (rank, subtotal) in subtotals(sheet, plan).into_iter().enumerate() {
        let mut built = common.clone();
        built.set_subtotal(sheet, plan, subtotal);
        let faults = validate::arithmetic(&built.invoice, Extractor::Layout).findings;
        let (unexplained, doubts) = leftovers::audit(sheet, plan, &built);
        let fault_cost = cost_of(&faults) + unexplained;
        built.cost += fault_cost + 0.001 * rank as f32;
        if best.as_ref().is_none_or(|best| built.cost < best.built.cost) {
            best = Some(Judged { built, lines: plan.lines, doubts });
        }
        if fault_cost == 0.0 {
            break;
        }
    }
    best.expect("having no subtotal is always among the options")
}

fn cost_of(faults: &[Finding]) -> f32 {
    let is_on_line = |fault: &&Finding| fault.field.as_deref().is_some_and(|field| field.starts_with("lines["));
    let cost = |fault: &Finding| match (fault.code, fault.severity) {
        // These hardly depend on the plan, and must not make it pay to leave the lines or the tax out.
        (FindingCode::TaxAmount | FindingCode::TaxSum, _) => 1.0,
        (_, Severity::Error) => CONTRADICTION,
        _ => 5.0,
    };
    let on_lines = if faults.iter().any(|fault| is_on_line(&fault)) { 0.25 } else { 0.0 };
    on_lines + faults.iter().filter(|fault| !is_on_line(fault)).map(cost).sum::<f32>()
}

/// The figures that may be the subtotal, likeliest first, and last none.
fn subtotals(sheet: &Sheet, plan: &Plan) -> Vec<Option<usize>> {
    let figures = &sheet.figures;
    let total = figures[plan.total].value;
    let is_sum = |index: &usize| {
        let figure = &figures[*index];
        let before_total = plan.window.contains(index)
            && (figure.class().is_sum() && figure.class() != Class::Due
                || figure.class() == Class::Charge && figure.label.says_total() && figure.value == plan.lines.sum);
        let elsewhere = matches!(figure.class(), Class::Net | Class::Subtotal)
            && [total - plan.tax, plan.lines.sum].contains(&figure.value);
        *index != plan.total
            && (before_total || elsewhere)
            && (!figure.loose || figure.label.is_pure())
            && sheet.is_free(*index, plan.lines)
    };
    let mut options: Vec<usize> = (0..figures.len()).filter(is_sum).collect();
    options.sort_by_key(|index| {
        let figure = &figures[*index];
        let is_gross = figure.value == total && !plan.tax.is_zero();
        let is_named = matches!(figure.class(), Class::Subtotal | Class::Net);
        (
            is_gross,
            figure.value != plan.lines.sum && figure.value != total - plan.tax,
            !plan.window.contains(index),
            !is_named,
            figure.in_column,
        )
    });
    // Only its caption or its place right under the lines tells an untaxed subtotal from the total printed twice.
    options.retain(|index| {
        let figure = &figures[*index];
        let sums_up_lines = *index == plan.window.start
            && plan.tax.is_zero()
            && figure.class() == Class::Total
            && figure.value == plan.lines.sum;
        figure.value != total || sums_up_lines || matches!(figure.class(), Class::Subtotal | Class::Net)
    });
    let mut seen = HashSet::new();
    options.retain(|index| seen.insert(figures[*index].value));
    options.into_iter().take(3).map(Some).chain([None]).collect()
}

fn record_lines(sheet: &Sheet, lines: &Lines, draft: &mut Draft) {
    let texts = description::of(sheet, &lines.items);
    draft.invoice.lines.clear();
    for (index, (item, texts)) in lines.items.iter().zip(texts).enumerate() {
        let field = |name: &str| format!("lines[{index}].{name}");
        draft.evidence.extend(item.spots.iter().map(|(name, spot)| (field(name), spot.found((), sheet.rows).evidence)));
        if let Some(doubt) = item.doubt {
            let message = format!("Line {}: {doubt}.", index + 1);
            draft.findings.push(Finding::review(FindingCode::LineAmount, message).on(field("amount")));
        }
        let mut line = item.line.clone();
        line.description = super::record(draft, &field("description"), texts.description);
        line.item_code = super::record(draft, &field("item_code"), texts.code);
        line.unit = super::record(draft, &field("unit"), texts.unit);
        let worked_out = [
            ("quantity", line.quantity),
            ("discount", line.discount),
            ("price_base_quantity", line.price_base_quantity),
        ];
        for (name, _) in worked_out.into_iter().filter(|(_, value)| value.is_some()) {
            draft.evidence.entry(field(name)).or_insert_with(|| Evidence::derived("what is printed with the line"));
        }
        draft.invoice.lines.push(line);
    }
}
