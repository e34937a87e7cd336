//! The table of line items, over as many pages as it takes.

use rust_decimal::Decimal;

use super::bill::Item;
use super::canvas::{PALE, Pen, WHITE};
use super::draw::{MARGIN, Sheet};
use super::style::{Column, Ruling};

pub const PADDING: f32 = 5.0;
const NARROWEST_DESCRIPTION: f32 = 110.0;

impl Column {
    fn key(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::Code => "code",
            Self::Description => "description",
            Self::Quantity => "quantity",
            Self::Unit => "unit",
            Self::Price => "price",
            Self::Discount => "line_discount",
            Self::Rate => "rate",
            Self::Tax => "line_tax",
            Self::Amount => "amount",
        }
    }
}

impl Sheet<'_> {
    pub fn table(&mut self) {
        let bill = self.bill;
        let columns = &bill.style.columns;
        let headings: Vec<String> = columns.iter().map(|column| bill.words[column.key()].to_owned()).collect();
        let rows: Vec<Vec<String>> = (bill.items.iter().enumerate())
            .map(|(index, item)| columns.iter().map(|&column| self.cell(column, index, item)).collect())
            .collect();
        let (widths, pen) = self.fit_columns(&headings, &rows);

        self.heading_row(&headings, &widths, pen);
        let mut running = Decimal::ZERO;
        for (index, row) in rows.iter().enumerate() {
            if !self.fits(self.row_height(row, &widths, pen) + 2.0 * self.leading) {
                self.carry(running);
                self.turn_page();
                self.heading_row(&headings, &widths, pen);
                self.carry(running);
            }
            if bill.style.ruling == Ruling::Striped && index % 2 == 1 {
                self.canvas.fill([MARGIN, self.y, self.right, self.y + self.row_height(row, &widths, pen)], PALE);
            }
            self.row(row, &widths, pen);
            running += bill.items[index].amount();
        }
    }

    fn cell(&mut self, column: Column, index: usize, item: &Item) -> String {
        let words = &self.bill.words;
        let name = format!("lines[{index}].{}", column.key());
        match column {
            Column::Position => (index + 1).to_string(),
            Column::Code => item.code.clone(),
            Column::Description => item.description.clone(),
            Column::Quantity => words.number(self.signed(item.quantity)),
            Column::Unit => words[if item.quantity.is_integer() { "piece" } else { "hour" }].to_owned(),
            Column::Price => self.amount(&name, item.price, false),
            Column::Discount if item.discount_percent.is_zero() => String::new(),
            Column::Discount => words.percent(item.discount_percent),
            Column::Rate => words.percent(item.rate),
            Column::Tax => self.amount(&name, self.signed(item.tax()), false),
            Column::Amount => self.amount(&name, self.signed(item.amount()), false),
        }
    }

    /// Each column is as wide as its text and the description takes the rest; the type shrinks until that is enough.
    fn fit_columns(&self, headings: &[String], rows: &[Vec<String>]) -> (Vec<f32>, Pen) {
        let description = self.bill.style.columns.iter().position(|&column| column == Column::Description).unwrap();
        let mut pen = self.pen;
        loop {
            let widest = |at: usize| {
                let cells = rows.iter().map(|row| &row[at]).chain([&headings[at]]);
                cells.map(|text| self.canvas.measure(text, pen.bold())).fold(0.0, f32::max) + 3.0 * PADDING
            };
            let mut widths: Vec<f32> = (0..headings.len()).map(widest).collect();
            widths[description] += self.right - MARGIN - widths.iter().sum::<f32>();
            if widths[description] >= NARROWEST_DESCRIPTION {
                return (widths, pen);
            }
            pen.size -= 0.5;
        }
    }

    fn heading_row(&mut self, headings: &[String], widths: &[f32], pen: Pen) {
        let style = &self.bill.style;
        let band = [MARGIN, self.y, self.right, self.y + self.row_height(headings, widths, pen.bold())];
        let mut pen = pen.bold();
        match style.ruling {
            Ruling::Striped => {
                self.canvas.fill(band, style.accent);
                pen.colour = WHITE;
            }
            Ruling::Grid => {
                self.canvas.fill(band, PALE);
                self.rule(MARGIN, self.y);
            }
            Ruling::Bare | Ruling::Rows => {}
        }
        self.row(headings, widths, pen);
    }

    fn row_height(&self, cells: &[String], widths: &[f32], pen: Pen) -> f32 {
        let lines =
            cells.iter().zip(widths).map(|(text, width)| self.canvas.wrap(text, width - 2.0 * PADDING, pen).len());
        lines.max().unwrap() as f32 * pen.size * 1.25 + 8.0
    }

    fn row(&mut self, cells: &[String], widths: &[f32], pen: Pen) {
        let style = &self.bill.style;
        let (top, bottom) = (self.y, self.y + self.row_height(cells, widths, pen));
        let mut edges = vec![MARGIN];
        for ((text, width), column) in cells.iter().zip(widths).zip(&style.columns) {
            let left = edges[edges.len() - 1];
            for (index, line) in self.canvas.wrap(text, width - 2.0 * PADDING, pen).iter().enumerate() {
                let baseline = top + 4.0 + pen.size * (0.95 + 1.25 * index as f32);
                if matches!(column, Column::Position | Column::Code | Column::Description | Column::Unit) {
                    self.canvas.text(left + PADDING, baseline, line, pen);
                } else {
                    self.canvas.text_right(left + width - PADDING, baseline, line, pen);
                }
            }
            edges.push(left + width);
        }
        if style.ruling == Ruling::Grid {
            for x in edges {
                self.canvas.line([x, top], [x, bottom]);
            }
        }
        if matches!(style.ruling, Ruling::Grid | Ruling::Rows) {
            self.rule(MARGIN, bottom);
        }
        self.y = bottom;
    }

    fn carry(&mut self, running: Decimal) {
        if self.bill.style.carries_forward {
            let amount = self.amount("carried_forward", self.signed(running), false);
            self.captioned(&self.bill.words["carried"], &amount, self.pen.bold());
            self.y += self.leading / 2.0;
        }
    }
}
