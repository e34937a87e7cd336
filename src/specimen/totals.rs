//! The figures below the table, from the subtotal to the amount due.

use rust_decimal::Decimal;

use super::bill::{Scheme, Sums};
use super::canvas::{GREY, PALE, Pen};
use super::draw::{MARGIN, Sheet};
use super::style::Totals;
use super::table::PADDING;

const WIDTH: f32 = 250.0;

struct Row {
    key: &'static str,
    caption: String,
    value: Decimal,
}

impl Sheet<'_> {
    pub fn totals(&mut self) {
        let sums = self.bill.sums();
        let rows = self.total_rows(&sums);
        self.make_room(rows.len() * 3 / 2 + 4);
        self.y += self.leading / 2.0;
        let mut cells = Vec::new();
        for row in rows {
            let stressed = matches!(row.key, "total" | "amount_due");
            let amount = self.amount(row.key, self.signed(row.value), stressed);
            cells.push(((row.caption, amount), stressed));
        }
        if self.bill.style.totals == Totals::Strip && cells.len() <= 4 {
            let cells: Vec<_> = cells.into_iter().map(|(cell, _)| cell).collect();
            self.y = self.strip(self.y + self.leading, &cells);
            return;
        }
        for ((caption, amount), stressed) in cells {
            if stressed {
                self.y += 3.0;
                self.canvas.fill([self.right - WIDTH, self.y + 3.0, self.right, self.y + self.leading + 9.0], PALE);
            }
            self.captioned(&(caption + &self.bill.words["colon"]), &amount, Pen { bold: stressed, ..self.pen });
            self.y += if stressed { 3.0 } else { 0.0 };
        }
        if self.bill.style.totals == Totals::TaxTable && !sums.taxes.is_empty() {
            self.tax_table(&sums);
        }
    }

    /// An amount at the right margin, on a line of its own with its caption.
    pub fn captioned(&mut self, caption: &str, amount: &str, pen: Pen) {
        self.y += self.leading + 3.0;
        let room = self.right - 20.0 - self.canvas.measure(&format!("{caption}{amount}"), pen);
        self.canvas.text(room.min(self.right - WIDTH + PADDING), self.y, caption, pen);
        self.canvas.text_right(self.right - PADDING, self.y, amount, pen);
    }

    fn total_rows(&mut self, sums: &Sums) -> Vec<Row> {
        let bill = self.bill;
        let words = &bill.words;
        let row = |key, value| Row { key, caption: words[key].to_owned(), value };
        let taxes = self.tax_rows(sums);
        let mut rows = Vec::new();
        if bill.scheme == Scheme::Gross {
            rows.push(row("total", sums.total));
            rows.extend(
                taxes.into_iter().map(|tax| Row { caption: words["included"].replace("{}", &tax.caption), ..tax }),
            );
        } else {
            rows.push(row("subtotal", sums.subtotal));
            if let Some((percent, amount)) = bill.discount_percent.zip(sums.discount) {
                let caption = format!("{} {}", &words["discount"], words.percent(percent));
                rows.push(Row { caption, ..row("discount", -amount) });
            }
            let mut freight = bill.freight.map(|amount| row("freight", amount));
            rows.extend(freight.take_if(|_| bill.scheme != Scheme::SalesTax));
            if sums.net != sums.subtotal && !words["net"].is_empty() && !taxes.is_empty() {
                rows.push(row("net", sums.net));
            }
            rows.extend(taxes.into_iter().chain(freight).chain([row("total", sums.total)]));
        }
        if let Some(prepaid) = bill.prepaid {
            rows.extend([row("prepaid", -prepaid), row("amount_due", sums.due)]);
        }
        rows
    }

    fn tax_rows(&mut self, sums: &Sums) -> Vec<Row> {
        let words = &self.bill.words;
        if self.bill.style.totals == Totals::TaxTable && !sums.taxes.is_empty() {
            return vec![Row { key: "tax_total", caption: words["tax_total"].to_owned(), value: sums.tax }];
        }
        let several_bases = sums.taxes.iter().any(|tax| tax.base != sums.taxes[0].base);
        let rows = sums.taxes.iter().map(|tax| {
            let mut caption = words["taxed"].replace("{tax}", &words[tax.name]).replace("{}", &words.percent(tax.rate));
            if several_bases && self.bill.scheme != Scheme::Gross {
                caption =
                    format!("{caption} {} {}", &words["on"], self.amount("tax_base", self.signed(tax.base), false));
            }
            Row { key: "tax", caption, value: tax.amount }
        });
        rows.collect()
    }

    fn tax_table(&mut self, sums: &Sums) {
        let words = &self.bill.words;
        let mut rows = vec![["", &words["rate"], &words["base"], &words["line_tax"]].map(str::to_owned)];
        for tax in &sums.taxes {
            let base = self.amount("tax_base", self.signed(tax.base), false);
            let amount = self.amount("tax", self.signed(tax.amount), false);
            rows.push([words[tax.name].to_owned(), words.percent(tax.rate), base, amount]);
        }
        self.y += self.leading;
        self.make_room(rows.len() + 1);
        for (index, cells) in rows.iter().enumerate() {
            self.y += self.leading;
            let pen = if index == 0 { self.pen.coloured(GREY) } else { self.pen };
            self.canvas.text(MARGIN, self.y, &cells[0], pen);
            for (text, right) in cells[1..].iter().zip([120.0, 230.0, 325.0]) {
                self.canvas.text_right(MARGIN + right, self.y, text, pen);
            }
        }
    }
}
