//! Finds the rows that may be line items, under a heading or not, and the column of each number in them.
//!
//! It decides nothing final: a run of rows is only a candidate until the sums show which runs are the invoice's lines.

use rust_decimal::Decimal;

use super::figure::{Figure, Figures, MOST_NUMBERS};
use super::form;
use super::heading::{self, Head, Role};
use super::label::{Class, Label};
use crate::domain::Rect;
use crate::extract::text::{Cell, Number, Row, Spot};
use crate::validate::rounds_to;

/// Amounts of one column share an edge or a centre to within this many ems.
const ALIGNMENT: f32 = 1.6;
/// Without a heading, this many rows with no amount end a list.
const LONGEST_PAUSE: usize = 8;

pub struct Table {
    pub heads: Vec<Head>,
    pub headed: bool,
    /// Whether it is one item with its figures under each other.
    pub is_form: bool,
    /// The first row under the heading.
    pub body: usize,
    /// Lists of neighbouring items, cut wherever a sum is printed.
    pub runs: Vec<Vec<ItemRow>>,
}

pub struct ItemRow {
    pub row: usize,
    /// Its numbers, each with the index of its head.
    pub values: Vec<(usize, Spot)>,
    pub amount: Spot,
}

pub fn aligned(a: Rect, b: Rect) -> bool {
    let near = |a_edge: f32, b_edge: f32| (a_edge - b_edge).abs() <= ALIGNMENT * a.height().min(b.height());
    near(a.right, b.right) || near(a.left, b.left) || near(a.center_x(), b.center_x())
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
            scanner.headed = heading.lists_items.then_some(scanner.tables.len());
            if heading.lists_items {
                scanner.tables.push(Table {
                    heads: heading.heads.clone(),
                    headed: true,
                    is_form: false,
                    body: heading.end,
                    runs: Vec::new(),
                });
            }
            (index, heads) = (heading.end, heading.heads);
            continue;
        }
        if let Some((table, end)) = form::at(rows, index) {
            scanner.tables.push(table);
            (index, scanner.open, scanner.headed) = (end, None, None);
            continue;
        }
        if scanner.headed.is_none() && index > 0 && rows[index - 1].gap_to(&rows[index]) > 3.0 {
            heads.clear();
        }
        if rows[index].tokens().any(|token| token.number().is_some()) {
            scanner.take(index, figures.read_row(rows, index, &heads));
        }
        index += 1;
    }
    figures.find_included_taxes();
    let mut tables = scanner.tables;
    tables.retain(|table| !table.runs.is_empty());
    tables.iter_mut().filter(|table| !table.headed).for_each(|table| invent_heads(rows, table));
    (tables, figures)
}

impl Scanner<'_> {
    fn take(&mut self, row: usize, figures: &mut [Figure]) {
        let placed = self.headed.and_then(|table| self.placed_item(table, row, figures));
        let heads = self.headed.map_or(&[][..], |table| &self.tables[table].heads);
        let has = |role: Role| {
            placed.as_ref().is_some_and(|item| {
                item.values.iter().any(|(head, spot)| heads[*head].role == role && *spot != item.amount)
            })
        };
        let multiplies = has_product(&self.rows[row]);
        let fully_priced = multiplies || !self.after_sum && has(Role::Quantity) && has(Role::Price);
        let priced = fully_priced || !self.after_sum && (has(Role::Quantity) || has(Role::Price));

        if placed.is_none() && self.is_note(row, figures) {
            return figures.iter_mut().for_each(|figure| figure.label.class = Class::Aside);
        }
        let first_cell = self.rows[row].cells[0].text();
        let opens_row = |label: &Label| label.words > 0 && first_cell.starts_with(label.text.as_str());
        let has_words = self.rows[row].cells.iter().any(|cell| cell.words() > 0);
        let is_under_item_heading = |figure: &Figure| {
            figure.in_column && placed.is_some() && has_words && !self.after_sum && !opens_row(&figure.label)
        };
        let is_sum = |figure: &&Figure| {
            let label = &figure.label;
            // In a priced row, a caption may just as well be a heading's or a tax column's.
            let is_own = !priced && !is_under_item_heading(figure)
                || opens_row(label)
                || !multiplies && !figure.in_column && (label.words > 1 || label.says_total() && figure.spot.cell > 1);
            label.class.is_sum() && is_own && (label.is_pure() || label.opens && !priced && !figure.loose)
        };
        if let Some(sum) = figures.iter().find(is_sum) {
            self.subtotal_row = matches!(sum.class(), Class::Subtotal | Class::Net).then_some(row);
            (self.open, self.after_sum) = (None, true);
            return;
        }
        let stands_apart = |figure: &Figure| {
            let label = &figure.label;
            let is_clear = match label.class {
                class if class.is_sum() || class.is_adjustment() => false,
                Class::Tax | Class::Carried if priced => {
                    (!fully_priced || label.rate.is_some()) && label.is_pure() && opens_row(label)
                }
                _ if priced || is_under_item_heading(figure) => false,
                Class::Paid if figure.value.is_sign_negative() => true,
                Class::Previous | Class::Withholding if label.opens => true,
                Class::Tax => {
                    figure.rate.is_some() && label.opens
                        || figure.in_column && placed.is_none()
                        || label.purity >= 0.5
                        || self.after_sum
                }
                _ => label.purity >= 0.5 || self.after_sum,
            };
            is_clear && !(figure.loose && placed.is_some() && label.class == Class::Aside)
        };
        if let Some(figure) = figures.iter().find(|figure| stands_apart(figure)) {
            self.open = self.open.filter(|_| figure.class() != Class::Previous);
            return;
        }

        let (table, item) = match (placed, self.headed) {
            (Some(item), Some(table)) if priced || !self.after_sum || self.starts_like_its_items(table, row) => {
                (table, item)
            }
            _ => match self.unplaced_item(row, figures) {
                Some(found) => found,
                None => return,
            },
        };
        if !priced && self.closes_run(table, &item, figures) {
            (self.open, self.after_sum) = (None, true);
            return;
        }
        let is_adjustment = !priced
            && figures
                .iter()
                .any(|figure| (figure.label.is_pure() || self.after_sum) && figure.class() != Class::Unknown);
        let follows_subtotal =
            self.open.is_none() && self.subtotal_row.is_some_and(|subtotal| row - subtotal < LONGEST_PAUSE);
        if is_adjustment && (self.open.is_some() || follows_subtotal) && !self.starts_like_its_items(table, row) {
            return;
        }
        let is_blank = !has_words
            && self.rows[row].tokens().all(|token| token.number().is_none_or(|number| number.value.is_zero()));
        if is_blank {
            return;
        }
        if self.open != Some(table) {
            self.tables[table].runs.push(Vec::new());
        }
        self.tables[table].runs.last_mut().expect("a run is open").push(item);
        self.open = Some(table);
        self.after_sum &= !priced;
    }

    /// Whether the row is a remark under an item, such as its list price, that keeps clear of the amount column.
    fn is_note(&self, row: usize, figures: &[Figure]) -> bool {
        let Some(table) = self.open.filter(|table| self.tables[*table].headed) else { return false };
        let follows_closely = |last: &ItemRow| {
            row - last.row <= 12 && (last.row..row).all(|upper| self.rows[upper].gap_to(&self.rows[upper + 1]) < 1.3)
        };
        let is_sum = |figure: &Figure| {
            figure.label.is_pure()
                && (figure.label.says_total() || figure.class() == Class::Due)
                && figure.class().is_sum()
        };
        self.last_item(table).is_some_and(follows_closely)
            && !figures.iter().any(is_sum)
            && figures.iter().all(|figure| self.is_left_of_amounts(table, figure.rect))
            && !figures.iter().any(|figure| figure.class() == Class::Tax && figure.label.is_pure())
    }

    fn last_item(&self, table: usize) -> Option<&ItemRow> {
        self.tables[table].runs.last()?.last()
    }

    /// Whether the row's text starts where an item's does, rather than over by the sums.
    fn starts_like_its_items(&self, table: usize, row: usize) -> bool {
        let texts = |row: usize| self.rows[row].cells.iter().filter(|cell| cell.words() > 0).map(|cell| cell.rect);
        let (Some(own), Some(last)) = (texts(row).next_back(), self.last_item(table)) else { return false };
        texts(last.row).take(2).any(|other| (other.left - own.left).abs() < 2.0 * own.height())
    }

    /// The row as an item of the headed table, if it has a number in an amount column.
    fn placed_item(&self, table: usize, row: usize, figures: &mut [Figure]) -> Option<ItemRow> {
        let heads = &self.tables[table].heads;
        let mut values = place(self.rows, row, heads);
        let money_role = if heads.iter().any(|head| head.role == Role::Amount) { Role::Amount } else { Role::Price };
        let number = |spot: &Spot| spot.token(self.rows).number();
        let in_role = |values: &[(usize, Spot)], role: Role| {
            values
                .iter()
                .rfind(|(head, spot)| heads[*head].role == role && number(spot).is_some_and(Number::may_be_money))
                .map(|(_, spot)| *spot)
        };
        let Some(amount) = in_role(&values, money_role) else {
            let credit = in_role(&values, Role::Credit)?;
            figures
                .iter_mut()
                .filter(|figure| figure.spot == credit)
                .for_each(|figure| figure.label.class = Class::Paid);
            return None;
        };
        // Quantity and price may sit on another baseline than the amount.
        let last = self.last_item(table);
        if values.iter().all(|(head, _)| !matches!(heads[*head].role, Role::Price | Role::Quantity)) {
            for near in
                [row.wrapping_sub(1), row + 1, row.wrapping_sub(2)].into_iter().filter(|near| *near < self.rows.len())
            {
                let close = self.rows[near.min(row)].gap_to(&self.rows[near.max(row)]) < 1.2;
                let theirs = place(self.rows, near, heads);
                let free = near >= self.tables[table].body
                    && last.is_none_or(|last| last.row < near)
                    && in_role(&theirs, money_role).is_none();
                if close
                    && free
                    && in_role(&theirs, Role::Price).is_some()
                    && figures.iter().all(|figure| figure.class() == Class::Unknown)
                {
                    values.extend(theirs);
                    break;
                }
            }
        }
        let level = [row.wrapping_sub(1), row + 1].into_iter().filter(|near| {
            self.rows
                .get(*near)
                .is_some_and(|near| near.page == self.rows[row].page && near.rect.overlap_y(self.rows[row].rect) > 0.0)
        });
        for theirs in level
            .map(|near| place(self.rows, near, heads))
            .filter(|theirs| in_role(theirs, money_role).is_none())
            .collect::<Vec<_>>()
        {
            let missing: Vec<_> =
                theirs.into_iter().filter(|(head, _)| values.iter().all(|(own, _)| own != head)).collect();
            values.extend(missing);
        }
        let is_priced = values.iter().any(|(head, spot)| *spot != amount && heads[*head].role == Role::Price);
        let token = amount.token(self.rows);
        let like_the_last = last.is_none_or(|last| {
            let previous = last.amount.token(self.rows);
            aligned(previous.rect, token.rect)
                && (number(&amount).is_some_and(Number::is_money)
                    || number(&last.amount).is_some_and(|number| !number.is_money()))
        });
        let cell = &self.rows[row].cells[amount.cell];
        let in_sentence = cell.words() > 2 && !is_priced && figures.iter().all(|figure| figure.loose);
        ((is_priced || like_the_last) && !in_sentence).then_some(ItemRow { row, values, amount })
    }

    /// A row of text that ends in an amount, as an item of a list with no heading.
    fn unplaced_item(&mut self, row: usize, figures: &[Figure]) -> Option<(usize, ItemRow)> {
        let multiplies = has_product(&self.rows[row]);
        let figure = figures.last().filter(|figure| !figure.loose && figure.label.class != Class::Aside);
        let is_wordless = figure.is_none_or(|figure| figure.label.words == 0);
        if figure.is_none() && (!multiplies || self.rows[row].cells.len() < 3) {
            return None;
        }
        let last_amount =
            self.rows[row].spots(row).rfind(|(_, token)| token.number().is_some_and(Number::is_money)).or_else(
                || self.rows[row].spots(row).rfind(|(_, token)| token.number().is_some_and(Number::may_be_money)),
            )?;
        let item = ItemRow { row, values: Vec::new(), amount: last_amount.0 };
        let runs_in = self.rows[row].cells[item.amount.cell].words() > 0;
        let continues = |table: &usize| {
            !self.tables[*table].headed
                && self.last_item(*table).is_some_and(|last| {
                    let same_column = aligned(last.amount.token(self.rows).rect, last_amount.1.rect);
                    row - last.row <= LONGEST_PAUSE
                        && (same_column || runs_in && self.starts_like_its_items(*table, row))
                })
        };
        let table = self.open.filter(continues);
        let interrupts = table.is_none() && self.open.is_some_and(|open| self.tables[open].headed);
        if interrupts
            && (runs_in
                || is_wordless
                || self.rows[row].page == self.rows[self.last_item(self.open?)?.row].page
                    && !self.after_sum
                    && self.is_left_of_amounts(self.open?, last_amount.1.rect))
        {
            return None;
        }
        if table.is_none() {
            if is_wordless && !multiplies {
                return None;
            }
            self.tables.push(Table { heads: Vec::new(), headed: false, is_form: false, body: row, runs: Vec::new() });
        }
        Some((table.unwrap_or(self.tables.len() - 1), item))
    }

    fn is_left_of_amounts(&self, table: usize, rect: Rect) -> bool {
        self.last_item(table).is_some_and(|last| rect.right < last.amount.token(self.rows).rect.left)
    }

    /// An amount with no text beside it that equals the run so far is the run's total.
    fn closes_run(&self, table: usize, item: &ItemRow, figures: &mut [Figure]) -> bool {
        let value =
            |item: &ItemRow| item.amount.token(self.rows).number().map(|number| number.value).unwrap_or_default();
        let Some(run) = self.tables[table].runs.last().filter(|_| self.open == Some(table)) else { return false };
        let wordless = self.rows[item.row].cells.iter().all(|cell| cell.words() == 0);

        let closes = wordless && run.iter().map(value).sum::<Decimal>() == value(item);
        for figure in figures.iter_mut().filter(|figure| closes && figure.spot == item.amount) {
            figure.label.class = Class::Subtotal;
        }
        closes
    }
}

/// Whether two of the row's numbers multiply to a later amount.
fn has_product(row: &Row) -> bool {
    let numbers: Vec<Number> = row
        .tokens()
        .filter_map(|token| token.number())
        .filter(|number| !number.is_percent() && !number.value.is_zero())
        .take(MOST_NUMBERS)
        .collect();
    let gives = |a: &Number, b: &Number, amount: &Number| {
        a.value.checked_mul(b.value).is_some_and(|product| rounds_to(product.abs(), amount.value.abs(), 2))
    };
    (2..numbers.len())
        .filter(|index| {
            numbers[*index].is_money()
                || index + 1 == numbers.len()
                    && row.cells.len() > 3
                    && numbers[*index].value > Decimal::TEN
                    && numbers[..*index].iter().all(|number| number.value != numbers[*index].value)
        })
        .any(|amount| {
            (1..amount)
                .any(|second| (0..second).any(|first| gives(&numbers[first], &numbers[second], &numbers[amount])))
        })
}

/// Gives a list with no heading one column for each number of its fullest row.
fn invent_heads(rows: &[Row], table: &mut Table) {
    let free_standing = |row: usize| -> Vec<Rect> {
        let numbers = rows[row]
            .spots(row)
            .filter(|(spot, token)| token.number().is_some() && is_free(&rows[row].cells[spot.cell], spot.token));
        numbers.map(|(_, token)| token.rect).collect()
    };
    let items = || table.runs.iter().flatten();
    let Some(fullest) = items().max_by_key(|item| free_standing(item.row).len()) else { return };
    let amount = fullest.amount.token(rows).rect;
    let head = Head::unwritten;
    let unknown = free_standing(fullest.row)
        .into_iter()
        .filter(|rect| rect.right <= amount.left)
        .map(|rect| head(rect, Role::Unknown));
    table.heads = unknown.chain([head(amount, Role::Amount)]).collect();
    let last = table.heads.len() - 1;
    for item in table.runs.iter_mut().flatten() {
        item.values = place(rows, item.row, &table.heads);
        item.values.retain(|(head, spot)| *head != last && *spot < item.amount);
        item.values.push((last, item.amount));
    }
}

/// Whether a number stands by itself, perhaps with a unit, rather than in a text.
fn is_free(cell: &Cell, token: usize) -> bool {
    let words = |tokens: &[crate::extract::text::Token]| tokens.iter().filter(|token| token.is_word()).count();
    words(&cell.tokens[..token]) == 0 && words(&cell.tokens[token..]) <= 2
}

/// Assigns the row's numbers to heads, one to each and in order, so that all lie as near their heads as they can.
pub fn place(rows: &[Row], row: usize, heads: &[Head]) -> Vec<(usize, Spot)> {
    const WORTH: f32 = 200.0;
    let is_price_base = |spot: Spot| {
        let before = &rows[row].cells[spot.cell].tokens[..spot.token];
        matches!(before, [.., price, per] if price.number().is_some() && (per.text == "/" || per.text.eq_ignore_ascii_case("per")))
    };
    let numbers: Vec<_> = rows[row]
        .spots(row)
        .filter(|(spot, token)| token.number().is_some() && !is_price_base(*spot))
        .take(MOST_NUMBERS)
        .collect();
    let fit = |number: usize, head: usize| -> Option<f32> {
        let (spot, token) = numbers[number];
        let (cell, own) = (&rows[row].cells[spot.cell], &heads[head]);
        let free = is_free(cell, spot.token);
        let at_edge = spot.token == 0 || cell.tokens[spot.token..].iter().filter(|token| token.is_word()).count() <= 1;
        let rect = if free && cell.tokens.iter().filter(|token| token.number().is_some()).count() == 1 {
            cell.rect
        } else {
            token.rect
        };
        let overlap = own.rect.overlap_x(rect);
        let hemmed_in = head.checked_sub(1).is_none_or(|left| rect.right > heads[left].rect.right)
            && heads.get(head + 1).is_none_or(|right| rect.left < right.rect.left);
        let is_percent = token.number().is_some_and(Number::is_percent);
        let suits = !is_percent || !matches!(own.role, Role::Amount | Role::Quantity);
        let reach = if own.role.holds_text() { 1.0 } else { 12.0 } * token.size;
        let reaches =
            overlap > 0.0 && (free || at_edge) || free && -overlap < if hemmed_in { reach } else { reach / 4.0 };
        // Numbers are set to the right, so one that is under no heading likelier belongs to the one on its left.
        let is_to_the_right = rect.left > own.rect.left && !own.role.holds_text();
        let nearness = if overlap > 0.0 {
            20.0 * overlap / rect.width().max(1.0)
        } else if is_to_the_right {
            overlap / 4.0
        } else {
            overlap
        };
        (suits && reaches).then_some(WORTH + nearness - if own.role == Role::Unit { 20.0 } else { 0.0 })
    };
    let width = heads.len() + 1;
    let mut best = vec![0.0_f32; (numbers.len() + 1) * width];
    for number in (0..numbers.len()).rev() {
        for head in (0..heads.len()).rev() {
            let here = number * width + head;
            let paired = fit(number, head).map_or(0.0, |fit| fit + best[here + width + 1]);
            best[here] = paired.max(best[here + 1]).max(best[here + width]);
        }
    }
    let (mut number, mut head, mut placed) = (0, 0, Vec::new());
    while number < numbers.len() && head < heads.len() {
        let here = number * width + head;
        if best[here] == best[here + 1] {
            head += 1;
        } else if best[here] == best[here + width] {
            number += 1;
        } else {
            placed.push((head, numbers[number].0));
            (number, head) = (number + 1, head + 1);
        }
    }
    placed
}
