//! Turns a `Bill` into a PDF. Every amount goes through `Sheet::amount`, so that any one can be misprinted.

use rust_decimal::Decimal;

use super::bill::Bill;
use super::canvas::{BLACK, Canvas, GREY, Pen};
use super::style::Head;

pub const MARGIN: f32 = 48.0;
const FOOTER_HEIGHT: f32 = 84.0;

pub(super) struct Sheet<'a> {
    pub bill: &'a Bill,
    pub canvas: Canvas,
    pub pen: Pen,
    /// From one baseline to the next.
    pub leading: f32,
    pub right: f32,
    /// How far down the page the drawing has come.
    pub y: f32,
    print: &'a mut dyn FnMut(&str, Decimal) -> Decimal,
}

/// `print` is given each amount's name and true value, in the order of drawing, and returns the value to show.
pub fn draw(bill: &Bill, mut print: impl FnMut(&str, Decimal) -> Decimal) -> Vec<u8> {
    let canvas = Canvas::new(if &bill.words["paper"] == "letter" { [612.0, 792.0] } else { [595.0, 842.0] });
    let pen = Pen { family: bill.style.family, size: bill.style.size, bold: false, colour: BLACK };
    let right = canvas.width - MARGIN;
    let mut sheet = Sheet { bill, canvas, pen, leading: pen.size * 1.45, right, y: MARGIN, print: &mut print };
    sheet.head();
    sheet.table();
    sheet.totals();
    sheet.closing();
    sheet.footers();
    sheet.canvas.into_pdf(bill.embedded_xml.as_deref())
}

impl Sheet<'_> {
    pub fn amount(&mut self, name: &str, value: Decimal, with_currency: bool) -> String {
        let words = &self.bill.words;
        let shown = (self.print)(name, value);
        let pattern = if with_currency || self.bill.style.currency_everywhere { &words["money"] } else { "{}" };
        let text = pattern.replace("{}", &words.number(shown.abs()));
        if shown < Decimal::ZERO { words["negative"].replace("{}", &text) } else { text }
    }

    /// `value` with the sign that this document gives to what it charges or credits.
    pub fn signed(&self, value: Decimal) -> Decimal {
        if self.bill.credit_note && self.bill.style.negative_credit { -value } else { value }
    }

    pub fn title(&self) -> String {
        self.bill.words[if self.bill.credit_note { "credit_note" } else { "invoice" }].to_owned()
    }

    pub fn fits(&self, height: f32) -> bool {
        self.y + height <= self.canvas.height - FOOTER_HEIGHT
    }

    pub fn turn_page(&mut self) {
        self.canvas.add_page();
        let reminder = format!("{} {}", self.title(), self.bill.number);
        self.canvas.text(MARGIN, MARGIN, &self.bill.seller.name, self.pen.bold());
        self.canvas.text_right(self.right, MARGIN, &reminder, self.pen);
        self.y = MARGIN + 2.0 * self.leading;
    }

    pub fn make_room(&mut self, lines: usize) {
        if !self.fits(lines as f32 * self.leading) {
            self.turn_page();
        }
    }

    pub fn rule(&mut self, left: f32, y: f32) {
        self.canvas.line([left, y], [self.right, y]);
    }

    /// Draws `lines` below `top`, and returns the last baseline.
    pub fn block(&mut self, left: f32, top: f32, lines: &[String], pen: Pen) -> f32 {
        lines.iter().fold(top, |y, line| {
            self.canvas.text(left, y + pen.size * 1.45, line, pen);
            y + pen.size * 1.45
        })
    }

    pub fn paragraph(&mut self, text: &str, pen: Pen) {
        let lines = self.canvas.wrap(text, self.right - MARGIN, pen);
        self.make_room(lines.len());
        self.y = self.block(MARGIN, self.y, &lines, pen);
    }

    fn bank_details(&self) -> Vec<String> {
        let Some(iban) = &self.bill.iban else { return Vec::new() };
        let groups: Vec<&str> = iban.as_bytes().chunks(4).map(|group| str::from_utf8(group).unwrap()).collect();
        let words = &self.bill.words;
        vec![words["bank"].to_owned(), format!("IBAN{} {}", &words["colon"], groups.join(&words["iban_gap"]))]
    }

    fn closing(&mut self) {
        let bill = self.bill;
        self.y += self.leading;
        if !bill.credit_note {
            self.paragraph(&bill.words["closing"], self.pen);
        }
        if bill.style.head != Head::Letter && bill.iban.is_some() {
            self.y += self.leading;
            self.make_room(3);
            self.paragraph(&bill.words["bank_details"], self.pen.bold());
            self.y = self.block(MARGIN, self.y, &self.bank_details(), self.pen);
        }
        if !bill.terms.is_empty() {
            self.turn_page();
        }
        for (title, text) in bill.terms {
            self.y += self.leading;
            self.paragraph(title, self.pen.bold().sized(self.pen.size + 2.0).coloured(bill.style.accent));
            self.paragraph(text, self.pen);
        }
    }

    fn footers(&mut self) {
        let bill = self.bill;
        let pen = self.pen.sized(7.0).coloured(GREY);
        let top = self.canvas.height - FOOTER_HEIGHT + 14.0;
        let pages = self.canvas.page + 1;
        for page in 0..pages {
            self.canvas.page = page;
            self.rule(MARGIN, top);
            if bill.style.head == Head::Letter {
                let address = [std::slice::from_ref(&bill.seller.name), &bill.seller.address].concat();
                self.block(MARGIN, top, &address, pen);
                self.block(MARGIN + 160.0, top, self.tax_id_line(&bill.seller).as_slice(), pen);
                self.block(MARGIN + 310.0, top, &self.bank_details(), pen);
            } else {
                self.block(MARGIN, top, &[format!("{} · {}", bill.seller.name, bill.seller.address.join(", "))], pen);
            }
            let count = bill.words["page"].replace("{n}", &(page + 1).to_string()).replace("{of}", &pages.to_string());
            self.canvas.text_right(self.right, top + 42.0, &count, pen);
        }
    }
}
