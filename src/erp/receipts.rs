//! Receipts and returns. They are only ever added, and a reference is counted once.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::edit::{Edit, Edited, Refusal, code, optional, positive, text};
use crate::domain::{NewReceipt, NewReceiptLine, Order, OrderLine, OrderStatus, Receipt, ReceiptKind, ReceiptLine};
use crate::domain::{code_key, name_of};
use crate::store::Record;

impl Edit<'_> {
    /// A return is recorded even if its goods were billed: refusing it would let them be paid for.
    pub async fn record_receipt(&mut self, kind: ReceiptKind, new: NewReceipt) -> Edited<Receipt> {
        let purchase = self.purchase(&new.order_number).await?;
        let (order, number) = (&purchase.order, &purchase.order.order_number);
        // Each line's quantity, and the last entry that adds to it.
        let mut quantities: BTreeMap<u32, (Decimal, usize)> = BTreeMap::new();
        for (index, entry) in new.lines.iter().enumerate() {
            let checked = line_of(order, entry).and_then(|line| Ok((line, positive("quantity", entry.quantity)?)));
            let (line, quantity) = checked.map_err(|refusal| refusal.on_line(index))?;
            let sum = quantities.entry(line).or_default();
            *sum = ((sum.0 + quantity).normalize(), index);
        }
        let receipt = Receipt {
            reference: code("reference", &new.reference)?,
            order_number: number.clone(),
            kind,
            date: new.date.unwrap_or(self.today()),
            lines: quantities.iter().map(|(&line, &(quantity, _))| ReceiptLine { line, quantity }).collect(),
            received_by: optional(text, "received_by", new.received_by.as_deref())?,
            recorded_by: self.user.into(),
            recorded_at: self.write.now(),
        };
        let own_code = receipt.code();
        if let Some(known) = purchase.receipts.iter().find(|known| known.code() == own_code) {
            if known.lines == receipt.lines && new.date.is_none_or(|date| date == known.date) {
                return Ok(known.clone());
            }
            let message = format!(
                "Order {number} has a {} {} with other quantities or another date.",
                name_of(&kind),
                known.reference
            );
            return Err(Refusal::conflict("reference", message, "Record the difference under a new reference."));
        }
        // A file without references has its dates for them, and may hold the same deliveries as one with.
        let is_unnumbered = |receipt: &Receipt| receipt.reference == receipt.date.to_string();
        let is_twin = |known: &&Receipt| (known.kind, known.date, &known.lines) == (kind, receipt.date, &receipt.lines);
        if let Some(twin) =
            purchase.receipts.iter().filter(is_twin).find(|twin| is_unnumbered(twin) || is_unnumbered(&receipt))
        {
            let message = format!("Order {number} has the same quantities on the same day, as {}.", twin.reference);
            return Err(Refusal::conflict("reference", message, "Leave it out, or use that reference."));
        }
        if receipt.lines.is_empty() {
            return Err(Refusal::invalid("lines", "There are no lines.", "Give at least one."));
        }
        if order.status == OrderStatus::Cancelled {
            return Err(Refusal::conflict(
                "order_number",
                format!("Order {number} is cancelled."),
                "Open it again first.",
            ));
        }
        // It may already be tomorrow where the goods are.
        if self.today().tomorrow().is_ok_and(|tomorrow| receipt.date > tomorrow) {
            let message = format!("{} is in the future.", receipt.date);
            return Err(Refusal::invalid("date", message, "Record goods once they have moved."));
        }
        let received = purchase.received();
        for (line, (quantity, index)) in quantities.into_iter().filter(|_| kind == ReceiptKind::Return) {
            let kept = received.get(&line).copied().unwrap_or_default().normalize();
            if quantity > kept {
                let message =
                    format!("{quantity} of {number} line {line} cannot go back; {kept} were received and kept.");
                return Err(Refusal::conflict("quantity", message, "Correct the quantity.").on_line(index));
            }
        }
        self.write.put(&receipt).await?;
        self.note("receipt", &receipt);
        Ok(receipt)
    }
}

/// The number of the one order line that fits all that the entry says.
fn line_of(order: &Order, entry: &NewReceiptLine) -> Edited<u32> {
    let item = entry.item_code.as_deref().map(code_key);
    let has_item = |line: &&OrderLine| {
        let mut codes = line.item_code.iter().chain(&line.supplier_item_code);
        item.as_ref().is_none_or(|item| codes.any(|code| code_key(code) == *item))
    };
    let lines = match entry.line.map(|number| order.lines.binary_search_by_key(&number, |line| line.line)) {
        Some(Ok(at)) => &order.lines[at..=at],
        Some(Err(_)) => &[],
        None => &order.lines[..],
    };
    let number = &order.order_number;
    match lines.iter().filter(has_item).take(2).collect::<Vec<_>>()[..] {
        [only] => Ok(only.line),
        [] => {
            let line = entry.line.map(|line| format!(" {line}")).unwrap_or_default();
            let item = entry.item_code.as_ref().map(|code| format!(" for the item {code:?}")).unwrap_or_default();
            let field = if lines.is_empty() { "line" } else { "item_code" };
            Err(Refusal::invalid(
                field,
                format!("Order {number} has no line{line}{item}."),
                "Check it against the order.",
            ))
        }
        _ => Err(Refusal::invalid("line", format!("Several lines of order {number} fit."), "Give the line's number.")),
    }
}
