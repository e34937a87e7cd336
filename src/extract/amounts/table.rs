//! Finds the rows that may be line items, under a heading or not.
//!
//! It decides nothing final: a run of rows is only a candidate until the sums show which runs are the invoice's lines.

use rust_decimal::Decimal;

use super::figure::{Figure, Figures};
use super::form;
use super::heading::{self, Head, Role};
use super::label::Class;
use super::placing::{aligned, is_free, place};
use super::row_kind::Shape;
use crate::domain::Rect;
use crate::extract::text::{Number, Row, Spot, Tag};

/// Without a heading, this many rows with no amount end a list.
const LONGEST_PAUSE: usize = 8;
const MOST_NOTE_ROWS: usize = 12;

pub struct Table {
    pub heads: Vec<Head>,
    pub kind: TableKind,
    /// The first row under the heading.
    pub body: usize,
    /// Lists of neighbouring items, cut wherever a sum is printed.
    pub runs: Vec<Vec<ItemRow>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    Headed,
    /// Rows that end in amounts, with no heading that we know.
    List,
    /// One item with its captioned figures under each other.
    Form,
}

pub struct ItemRow {
    pub row: usize,
    /// Its numbers, each with the index of its head.
    pub values: Vec<(usize, Spot)>,
    pub amount: Spot,
}

impl Table {
    pub fn is_headed(&self) -> bool {
        self.kind != TableKind::List
    }

    fn last_item(&self) -> Option<&ItemRow> {
        self.runs.last()?.last()
    }
}

struct Scanner<'a> {
    rows: &'a [Row],
    tables: Vec<Table>,
    /// The table whose heading is in force.
    headed: Option<usize>,
    /// The table whose last run is still growing.
    open: Option<usize>,
    /// Whether a sum has been printed since the last item.
    after_sum: bool,
    /// The row of the last sum, if that was a subtotal.
    subtotal_row: Option<usize>,
}

/// Scans the rows once, for the tables and the figures.
pub fn scan(rows: &[Row]) -> (Vec<Table>, Figures) {
    let mut scanner =
        Scanner { rows, tables: Vec::new(), headed: None, open: None, after_sum: false, subtotal_row: None };
    let mut figures = Figures::default();
    let (mut index, mut heads) = (0, Vec::new());
    while index < rows.len() {
        if let Some(heading) = heading::at(rows, index) {
            (scanner.open, scanner.after_sum) = (None, !heading.lists_items);
            scanner.headed =
                heading.lists_items.then(|| scanner.add_table(TableKind::Headed, heading.heads.clone(), heading.end));
            (index, heads) = (heading.end, heading.heads);
        } else if let Some((table, end)) = form::at(rows, index) {
            scanner.tables.push(table);
            (index, scanner.open, scanner.headed) = (end, None, None);
        } else {
            if scanner.headed.is_none() && index > 0 && rows[index - 1].gap_to(&rows[index]) > 3.0 {
                heads.clear();
            }
            if rows[index].tokens().any(|token| token.number().is_some()) {
                scanner.take(index, figures.read_row(rows, index, &heads, scanner.headed.is_some()));
            }
            index += 1;
        }
    }
    let mut tables = scanner.tables;
    tables.retain(|table| !table.runs.is_empty());
    tables.iter_mut().filter(|table| !table.is_headed()).for_each(|table| invent_heads(rows, table));
    (tables, figures)
}

impl Scanner<'_> {
    fn add_table(&mut self, kind: TableKind, heads: Vec<Head>, body: usize) -> usize {
        self.tables.push(Table { heads, kind, body, runs: Vec::new() });
        self.tables.len() - 1
    }

    fn take(&mut self, row: usize, figures: &mut [Figure]) {
        let placed = self.headed.and_then(|table| self.placed_item(&self.tables[table], row, figures));
        if placed.is_none() && self.is_note(row, figures) {
            return figures.iter_mut().for_each(|figure| figure.label.class = Class::Aside);
        }
        let heads = self.headed.map_or(&[][..], |table| &self.tables[table].heads);
        let shape = Shape::of(&self.rows[row], placed.as_ref(), heads, self.after_sum);
        if let Some(sum) = figures.iter().find(|figure| shape.is_sum(figure)) {
            self.subtotal_row = matches!(sum.class(), Class::Subtotal | Class::Net).then_some(row);
            (self.open, self.after_sum) = (None, true);
            return;
        }
        if let Some(figure) = figures.iter().find(|figure| shape.is_set_apart(figure)) {
            self.open = self.open.filter(|_| figure.class() != Class::Previous);
            return;
        }

        let in_table = self
            .headed
            .zip(placed)
            .filter(|(table, _)| shape.is_priced || !self.after_sum || self.starts_like_its_items(*table, row));
        let Some((table, item)) = in_table.or_else(|| self.listed_item(row, figures, shape.multiplies)) else { return };
        let follows_several = self.tables[table].runs.last().is_some_and(|run| run.len() > 1);
        let is_set_off = self.tables[table].is_headed() && follows_several && !self.starts_like_its_items(table, row);
        let could_be_sum = !shape.is_priced && (!shape.has_words() || is_set_off);
        if could_be_sum && self.sums_up_run(table, &item) {
            figures
                .iter_mut()
                .filter(|figure| figure.spot == item.amount)
                .for_each(|figure| figure.label.class = Class::Subtotal);
            self.subtotal_row = Some(row);
            (self.open, self.after_sum) = (None, true);
            return;
        }
        let follows_items =
            self.open.is_some() || self.subtotal_row.is_some_and(|subtotal| row - subtotal < LONGEST_PAUSE);
        let is_among_sums = follows_items
            && figures.iter().any(|figure| shape.is_adjustment(figure))
            && !self.starts_like_its_items(table, row);
        if is_among_sums || shape.is_blank() {
            return;
        }
        let runs = &mut self.tables[table].runs;
        match runs.last_mut().filter(|_| self.open == Some(table)) {
            Some(run) => run.push(item),
            None => runs.push(vec![item]),
        }
        self.open = Some(table);
        self.after_sum &= !shape.is_priced;
    }

    fn number(&self, spot: Spot) -> Option<Number> {
        spot.token(self.rows).number()
    }

    /// The last item of the headed table, while its run is growing.
    fn last_headed_item(&self) -> Option<&ItemRow> {
        self.open.map(|table| &self.tables[table]).filter(|table| table.is_headed())?.last_item()
    }

    fn is_left_of_amount(&self, rect: Rect, item: &ItemRow) -> bool {
        rect.right < item.amount.token(self.rows).rect.left
    }

    /// Whether the row is a remark under an item, such as its list price, that keeps clear of the amount column.
    fn is_note(&self, row: usize, figures: &[Figure]) -> bool {
        if !figures.is_empty() && figures.iter().all(|figure| self.is_kind_of_price(figure)) {
            return true;
        }
        let Some(last) = self.last_headed_item().filter(|last| row - last.row <= MOST_NOTE_ROWS) else { return false };
        let is_plain_sum = |figure: &Figure| {
            let class = figure.class();
            figure.label.is_pure()
                && (matches!(class, Class::Due | Class::Tax) || class.is_sum() && figure.label.says_total())
        };
        (last.row..row).all(|upper| self.rows[upper].gap_to(&self.rows[upper + 1]) < 1.3)
            && figures.iter().all(|figure| !is_plain_sum(figure) && self.is_left_of_amount(figure.rect, last))
    }

    /// "Gross" or "Net" under the heading of prices captions one of several prices of an item.
    fn is_kind_of_price(&self, figure: &Figure) -> bool {
        let heads = self.headed.filter(|_| !self.after_sum).map_or(&[][..], |table| &self.tables[table].heads);
        let under = |role: Role| heads.iter().any(|head| head.role == role && head.rect.overlap_x(figure.rect) > 0.0);
        figure.label.words == 1
            && figure.label.tags.has_any(&[Tag::Net, Tag::Gross])
            && heads.iter().any(|head| head.role == Role::Amount)
            && under(Role::Price)
            && !under(Role::Amount)
    }

    /// Whether the row's text starts where an item's does, rather than over by the sums.
    fn starts_like_its_items(&self, table: usize, row: usize) -> bool {
        let texts = |row: usize| self.rows[row].cells.iter().filter(|cell| cell.words() > 0).map(|cell| cell.rect);
        let (Some(own), Some(last)) = (texts(row).next_back(), self.tables[table].last_item()) else { return false };
        texts(last.row).take(2).any(|other| (other.left - own.left).abs() < 2.0 * own.height())
    }

    /// The last of `values` that is an amount under a head with this role.
    fn in_role(&self, table: &Table, values: &[(usize, Spot)], role: Role) -> Option<Spot> {
        let fits = |(head, spot): &&(usize, Spot)| {
            table.heads[*head].role == role && self.number(*spot).is_some_and(Number::may_be_money)
        };
        values.iter().rfind(fits).map(|(_, spot)| *spot)
    }

    fn amount_among(&self, table: &Table, values: &[(usize, Spot)]) -> Option<Spot> {
        let has_amounts = table.heads.iter().any(|head| head.role == Role::Amount);
        self.in_role(table, values, if has_amounts { Role::Amount } else { Role::Price })
    }

    /// The row as an item of the headed table, if it has a number in an amount column. A credit is marked as a payment.
    fn placed_item(&self, table: &Table, row: usize, figures: &mut [Figure]) -> Option<ItemRow> {
        let mut values = place(self.rows, row, &table.heads);
        let Some(amount) = self.amount_among(table, &values) else {
            let credit = self.in_role(table, &values, Role::Credit)?;
            figures
                .iter_mut()
                .filter(|figure| {
                    figure.spot == credit
                        && !(figure.label.is_pure() && figure.label.says_total()
                            || figure.class() == Class::Tax
                            || figure.class() == Class::Due)
                })
                .for_each(|figure| figure.label.class = Class::Paid);
            return None;
        };
        let has = |values: &[(usize, Spot)], role: Role| {
            values.iter().any(|(head, spot)| *spot != amount && table.heads[*head].role == role)
        };
        if !has(&values, Role::Price)
            && !has(&values, Role::Quantity)
            && figures.iter().all(|figure| figure.class() == Class::Unknown)
        {
            values.extend(self.figures_on_another_row(table, row).unwrap_or_default());
        }
        let is_money = |spot: Spot| self.number(spot).is_some_and(Number::is_money);
        let is_like_the_last = table.last_item().is_none_or(|last| {
            aligned(last.amount.token(self.rows).rect, amount.token(self.rows).rect)
                && (is_money(amount) || !is_money(last.amount))
        });
        let in_sentence = self.rows[row].cells[amount.cell].words() > 2 && figures.iter().all(|figure| figure.loose);
        (has(&values, Role::Price) || is_like_the_last && !in_sentence).then_some(ItemRow { row, values, amount })
    }

    /// Quantity and price may sit a row above or below the amount.
    fn figures_on_another_row(&self, table: &Table, row: usize) -> Option<Vec<(usize, Spot)>> {
        let first_free = table.last_item().map_or(table.body, |last| last.row + 1);
        let near = [row.checked_sub(1), Some(row + 1), row.checked_sub(2)].into_iter().flatten();
        let close = near.filter(|near| {
            (first_free..self.rows.len()).contains(near)
                && self.rows[row.min(*near)].gap_to(&self.rows[row.max(*near)]) < 1.2
        });
        let mut placed = close.map(|near| place(self.rows, near, &table.heads));
        placed.find(|values| {
            self.amount_among(table, values).is_none() && self.in_role(table, values, Role::Price).is_some()
        })
    }

    /// A row of text that ends in an amount, as an item of a list with no heading.
    fn listed_item(&mut self, row: usize, figures: &[Figure], multiplies: bool) -> Option<(usize, ItemRow)> {
        let own = &self.rows[row];
        let figure = figures.last().filter(|figure| !figure.loose && figure.class() != Class::Aside);
        let says_times = own.tokens().any(|token| ["@", "x", "×"].contains(&token.text.as_str()));
        if figure.is_none() && (!multiplies || own.cells.len() < 3 && !says_times) {
            return None;
        }
        let last_where = |fits: fn(Number) -> bool| own.spots(row).rfind(|(_, token)| token.number().is_some_and(fits));
        let (amount, token) = last_where(Number::is_money).or_else(|| last_where(Number::may_be_money))?;
        let item = ItemRow { row, values: Vec::new(), amount };
        let runs_in = own.cells[amount.cell].words() > 0;
        let continues = |table: &usize| {
            let last = self.tables[*table]
                .last_item()
                .filter(|last| !self.tables[*table].is_headed() && row - last.row <= LONGEST_PAUSE);
            last.is_some_and(|last| {
                aligned(last.amount.token(self.rows).rect, token.rect)
                    || runs_in && self.starts_like_its_items(*table, row)
            })
        };
        if let Some(table) = self.open.filter(continues) {
            return Some((table, item));
        }
        let is_wordless = figure.is_none_or(|figure| figure.label.words == 0);
        let belongs_to_item = self.last_headed_item().is_some_and(|last| {
            runs_in
                || is_wordless
                || own.page == self.rows[last.row].page && !self.after_sum && self.is_left_of_amount(token.rect, last)
        });
        (!belongs_to_item && (multiplies || !is_wordless))
            .then(|| (self.add_table(TableKind::List, Vec::new(), row), item))
    }

    fn sums_up_run(&self, table: usize, item: &ItemRow) -> bool {
        let value = |item: &ItemRow| self.number(item.amount).map_or(Decimal::ZERO, |number| number.value);
        let run = self.tables[table].runs.last().filter(|_| self.open == Some(table));
        run.is_some_and(|run| run.iter().map(value).sum::<Decimal>() == value(item))
    }
}

/// Gives a list with no heading one column for each number of its fullest row.
fn invent_heads(rows: &[Row], table: &mut Table) {
    let free_standing = |row: usize| {
        let numbers = rows[row]
            .spots(row)
            .filter(move |(spot, token)| token.number().is_some() && is_free(&rows[row].cells[spot.cell], spot.token));
        numbers.map(|(_, token)| token.rect)
    };
    let Some(fullest) = table.runs.iter().flatten().max_by_key(|item| free_standing(item.row).count()) else { return };
    let amount = fullest.amount.token(rows).rect;
    let unknown = free_standing(fullest.row)
        .filter(|rect| rect.right <= amount.left)
        .map(|rect| Head::unwritten(rect, Role::Unknown));
    table.heads = unknown.chain([Head::unwritten(amount, Role::Amount)]).collect();
    let last = table.heads.len() - 1;
    for item in table.runs.iter_mut().flatten() {
        item.values = place(rows, item.row, &table.heads);
        item.values.retain(|(head, spot)| *head != last && *spot < item.amount);
        item.values.push((last, item.amount));
    }
}
