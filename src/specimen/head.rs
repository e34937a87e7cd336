//! The top of the first page: the title, the parties, the number and the dates.

use super::bill::Company;
use super::canvas::{GREY, PALE, WHITE};
use super::draw::{MARGIN, Sheet};
use super::style::Head;

impl Sheet<'_> {
    pub fn head(&mut self) {
        let bottom = match self.bill.style.head {
            Head::Classic => self.classic(),
            Head::Band => self.band(),
            Head::Letter => self.letter(),
            Head::Stacked => self.stacked(),
        };
        self.y = bottom + 2.0 * self.leading;
    }

    fn classic(&mut self) -> f32 {
        let bill = self.bill;
        let large = self.pen.bold().coloured(bill.style.accent);
        self.canvas.text(MARGIN, 66.0, &bill.seller.name, large.sized(14.0));
        self.canvas.text_right(self.right, 68.0, &self.title().to_uppercase(), large.sized(19.0));
        let seller = self.block(MARGIN, 72.0, &self.details(&bill.seller), self.pen);
        let facts = self.fact_list(self.right - 215.0, 84.0, true);
        self.party(MARGIN, seller.max(facts) + 22.0, Some("bill_to"), &bill.buyer)
    }

    fn band(&mut self) -> f32 {
        let bill = self.bill;
        let reversed = self.pen.coloured(WHITE);
        self.canvas.fill([0.0, 0.0, self.canvas.width, 84.0], bill.style.accent);
        self.canvas.text(MARGIN, 50.0, &bill.seller.name, reversed.bold().sized(15.0));
        self.canvas.text_right(self.right, 50.0, &self.title(), reversed.sized(19.0));
        let seller = self.party(MARGIN, 102.0, Some("from"), &bill.seller);
        let top = seller.max(self.party(320.0, 102.0, Some("bill_to"), &bill.buyer)) + 22.0;
        let cells = self.facts();
        self.strip(top, &cells)
    }

    fn letter(&mut self) -> f32 {
        let bill = self.bill;
        self.canvas.text_right(
            self.right,
            70.0,
            &bill.seller.name,
            self.pen.bold().sized(17.0).coloured(bill.style.accent),
        );
        self.canvas.fill([self.right - 90.0, 79.0, self.right, 82.0], bill.style.accent);
        let sender = format!("{} · {}", bill.seller.name, bill.seller.address.join(" · "));
        self.canvas.text(MARGIN, 138.0, &sender, self.pen.sized(6.5).coloured(GREY));
        let buyer = self.party(MARGIN, 146.0, None, &bill.buyer);
        let y = buyer.max(self.fact_list(self.right - 215.0, 146.0, true)) + 52.0;
        self.canvas.text(MARGIN, y, &format!("{} {}", self.title(), bill.number), self.pen.bold().sized(14.0));
        y
    }

    fn stacked(&mut self) -> f32 {
        let bill = self.bill;
        self.canvas.fill([0.0, 0.0, self.canvas.width, 6.0], bill.style.accent);
        self.canvas.text(MARGIN, 66.0, &self.title(), self.pen.bold().sized(20.0));
        let top = self.fact_list(MARGIN, 78.0, false) + 22.0;
        self.party(MARGIN, top, None, &bill.seller).max(self.party(300.0, top, Some("bill_to"), &bill.buyer))
    }

    /// One row of values below their captions. Returns its lower edge.
    pub fn strip(&mut self, top: f32, cells: &[(String, String)]) -> f32 {
        let bottom = top + 2.9 * self.leading;
        let width = (self.right - MARGIN) / cells.len() as f32;
        self.canvas.fill([MARGIN, top, self.right, bottom], PALE);
        for (index, (caption, value)) in cells.iter().enumerate() {
            let left = MARGIN + 8.0 + index as f32 * width;
            self.canvas.text(
                left,
                top + 1.1 * self.leading,
                caption,
                self.pen.sized(self.pen.size - 1.5).coloured(GREY),
            );
            self.canvas.text(left, top + 2.3 * self.leading, value, self.pen.bold());
        }
        bottom
    }

    fn facts(&self) -> Vec<(String, String)> {
        let bill = self.bill;
        let words = &bill.words;
        let (number, date) = if bill.credit_note { ("credit_number", "credit_date") } else { ("number", "date") };
        let facts = [
            (number, Some(bill.number.clone())),
            (date, Some(words.date(bill.issued))),
            ("due_date", bill.due.map(|due| words.date(due))),
            ("order", bill.order.clone()),
        ];
        facts.into_iter().filter_map(|(key, value)| Some((words[key].to_owned(), value?))).collect()
    }

    fn fact_list(&mut self, left: f32, mut y: f32, flush_right: bool) -> f32 {
        for (caption, value) in self.facts() {
            y += self.leading;
            let caption = caption + &self.bill.words["colon"];
            let room = self.right - self.canvas.measure(&format!("{caption} {value}"), self.pen);
            self.canvas.text(left.min(room), y, &caption, self.pen.coloured(GREY));
            if flush_right {
                self.canvas.text_right(self.right, y, &value, self.pen);
            } else {
                self.canvas.text(left + self.canvas.measure(&"n".repeat(25), self.pen), y, &value, self.pen);
            }
        }
        y
    }

    fn party(&mut self, left: f32, mut y: f32, caption: Option<&str>, company: &Company) -> f32 {
        if let Some(key) = caption {
            y = self.block(left, y, &[self.bill.words[key].to_owned()], self.pen.coloured(GREY));
        }
        y = self.block(left, y, std::slice::from_ref(&company.name), self.pen.bold());
        self.block(left, y, &self.details(company), self.pen)
    }

    fn details(&self, company: &Company) -> Vec<String> {
        company.address.iter().cloned().chain(self.tax_id_line(company)).collect()
    }

    pub fn tax_id_line(&self, company: &Company) -> Option<String> {
        let words = &self.bill.words;
        company.tax_id.as_ref().map(|id| format!("{}{} {id}", &words["tax_id_caption"], &words["colon"]))
    }
}
