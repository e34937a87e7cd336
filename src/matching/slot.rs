//! An order line with its running account: received, billed by others, and taken by this invoice.

use std::collections::HashMap;
use std::fmt;

use rust_decimal::Decimal;

use super::figures::{in_percent, plus_percent, rounded, scaled, shares};
use super::net::Billed;
use crate::domain::{Allocation, Comparison, LineKind, MatchedLine, OrderLine, PairedBy, Purchase, Tolerances};

/// For a quantity that is worked out from an amount.
const QUANTITY_DECIMALS: u32 = 6;

#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    pub quantity: Decimal,
    pub amount: Decimal,
}

pub struct Slot<'a> {
    pub order_number: &'a str,
    pub line: &'a OrderLine,
    /// Less returns. `None` where no receipt is needed.
    pub received: Option<Decimal>,
    pub before: Sum,
    pub taken: Sum,
    /// What the taken quantity comes to at the order's price, and at the highest price that passes.
    pub expected: Decimal,
    pub tolerated: Decimal,
    decimals: u32,
}

impl<'a> Slot<'a> {
    pub fn all(purchases: &[&'a Purchase], billed: &[Allocation], decimals: u32) -> Vec<Self> {
        let mut before: HashMap<(&str, u32), Sum> = HashMap::new();
        for allocation in billed {
            let sum = before.entry((&allocation.order_number, allocation.line)).or_default();
            sum.quantity += allocation.quantity;
            sum.amount += allocation.amount;
        }
        let mut slots = Vec::new();
        for purchase in purchases {
            let (order_number, received) = (purchase.order.order_number.as_str(), purchase.received());
            slots.extend(purchase.order.lines.iter().map(|line| Self {
                order_number,
                line,
                received: (line.kind == LineKind::Goods).then(|| received.get(&line.line).copied().unwrap_or_default()),
                before: before.get(&(order_number, line.line)).copied().unwrap_or_default(),
                taken: Sum::default(),
                expected: Decimal::ZERO,
                tolerated: Decimal::ZERO,
                decimals,
            }));
        }
        slots
    }

    pub fn codes(&self) -> impl Iterator<Item = &str> {
        self.line.item_code.iter().chain(&self.line.supplier_item_code).map(String::as_str)
    }

    /// Whether it is billed by amount, in any number of parts, and not by quantity.
    pub fn is_lump_sum(&self) -> bool {
        self.line.kind == LineKind::Freight || self.line.kind == LineKind::Service && self.line.quantity == Decimal::ONE
    }

    /// By all invoices, this one included.
    pub fn billed(&self) -> Sum {
        Sum { quantity: self.before.quantity + self.taken.quantity, amount: self.before.amount + self.taken.amount }
    }

    pub fn ordered_amount(&self) -> Decimal {
        self.cost(self.line.quantity, Decimal::ZERO)
    }

    /// What a quantity comes to at a price so many percent above the order's.
    fn cost(&self, quantity: Decimal, percent: Decimal) -> Decimal {
        let exact = scaled(quantity, self.line.unit_price, self.line.price_base_quantity);
        rounded(plus_percent(exact, percent), self.decimals)
    }

    /// What the line would come to at a price so many percent above the order's, without its sign.
    fn cost_of_line(&self, line: &Billed, percent: Decimal) -> Decimal {
        let quantity = if self.is_lump_sum() { self.line.quantity } else { line.quantity.unwrap_or(Decimal::ONE) };
        self.cost(quantity.abs(), percent)
    }

    pub fn has_price_of(&self, line: &Billed) -> bool {
        line.amount.abs() == self.cost_of_line(line, Decimal::ZERO)
    }

    pub fn is_dearer(&self, line: &Billed) -> bool {
        line.amount.abs() > self.cost_of_line(line, Decimal::ZERO)
    }

    /// Whether the line's price is within the tolerance of the order's, on either side.
    pub fn price_fits(&self, line: &Billed, tolerances: &Tolerances) -> bool {
        let [least, most] = [-tolerances.price_percent, tolerances.price_percent].map(|by| self.cost_of_line(line, by));
        (least..=most).contains(&line.amount.abs())
    }

    fn quantity_worth(&self, amount: Decimal) -> Decimal {
        scaled(amount, self.line.price_base_quantity, self.line.unit_price).round_dp(QUANTITY_DECIMALS).normalize()
    }

    /// The quantity that a line bills or releases here.
    fn quantity_of(&self, line: &Billed, tolerances: &Tolerances) -> Decimal {
        let percent = tolerances.price_percent;
        if line.amount >= Decimal::ZERO {
            let worth = self.quantity_worth(line.amount);
            let fits = (self.cost(worth.round(), -percent)..=self.cost(worth.round(), percent)).contains(&line.amount);
            return line.quantity.map_or(if fits { worth.round() } else { worth }, |quantity| quantity.abs());
        }
        // A credit that refunds less than the goods cost is a price reduction. If it released their quantity, they
        // could be billed a second time.
        let quantity = line.quantity.unwrap_or_default().abs();
        let mut cost = self.cost(quantity, -percent);
        if self.before.quantity > Decimal::ZERO {
            let as_billed = scaled(quantity, self.before.amount, self.before.quantity);
            cost = cost.min(rounded(as_billed, self.decimals));
        }
        if -line.amount >= cost { -quantity } else { Decimal::ZERO }
    }

    /// How much it can take, or give back, first without any doubt and then at all. A lump sum's is an amount.
    fn room(&self, gives_back: bool) -> [Decimal; 2] {
        let (ordered, billed) = match self.is_lump_sum() {
            true => (self.ordered_amount(), self.billed().amount),
            false => (self.line.quantity, self.billed().quantity),
        };
        let received = self.received.unwrap_or(ordered);
        let room =
            if gives_back { [billed - received, billed] } else { [ordered.min(received) - billed, received - billed] };
        room.map(|room| room.max(Decimal::ZERO))
    }

    fn take(&mut self, part: Sum, by: PairedBy, tolerances: &Tolerances) -> Comparison {
        let [expected, tolerated] = [Decimal::ZERO, tolerances.price_percent].map(|percent| {
            if !self.is_lump_sum() {
                return self.cost(part.quantity, percent);
            }
            let left = self.cost(self.line.quantity, percent) - self.billed().amount;
            part.amount.min(left.max(Decimal::ZERO))
        });
        self.taken = Sum { quantity: self.taken.quantity + part.quantity, amount: self.taken.amount + part.amount };
        self.expected += expected;
        self.tolerated += tolerated;
        let price_variance = rounded(part.amount - expected, self.decimals);
        Comparison {
            order_number: self.order_number.to_owned(),
            line: self.line.line,
            paired_by: by,
            ordered: self.line.quantity,
            received: self.received,
            billed_before: self.before.quantity.normalize(),
            quantity_variance: (self.billed().quantity - self.line.quantity).max(Decimal::ZERO).normalize(),
            expected_amount: rounded(expected, self.decimals),
            price_variance,
            price_variance_percent: in_percent(
                price_variance,
                if self.is_lump_sum() { self.ordered_amount() } else { expected },
            ),
        }
    }

    pub fn allocation(&self) -> Option<Allocation> {
        let Sum { quantity, amount } = self.taken;
        (!quantity.is_zero() || !amount.is_zero()).then(|| Allocation {
            order_number: self.order_number.to_owned(),
            line: self.line.line,
            quantity: quantity.normalize(),
            amount: rounded(amount, self.decimals),
        })
    }
}

impl fmt::Display for Slot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} line {} ({})", self.order_number, self.line.line, self.line.description)
    }
}

/// Books a line on slots that stand for the same thing, with an entry for each that takes a part.
pub fn place(
    line: &Billed,
    by: PairedBy,
    candidates: &[usize],
    slots: &mut [Slot],
    tolerances: &Tolerances,
) -> Vec<MatchedLine> {
    let first = &slots[candidates[0]];
    let (is_lump_sum, decimals) = (first.is_lump_sum(), first.decimals);
    let measure = if is_lump_sum { line.amount } else { first.quantity_of(line, tolerances) };
    let rooms: Vec<[Decimal; 2]> = candidates.iter().map(|&index| slots[index].room(measure < Decimal::ZERO)).collect();
    // Releasing more than was billed would let goods be billed that never came.
    let measure = measure.max(-rooms.iter().map(|room| room[1]).sum::<Decimal>());
    let (parts, amount) = (divide(measure.abs(), &rooms), if is_lump_sum { measure } else { line.amount });
    let amounts = if measure.is_zero() { vec![amount] } else { shares(amount, &parts, decimals) };
    let mut entries = Vec::new();
    for ((&index, part), amount) in candidates.iter().zip(parts).zip(amounts) {
        if part.is_zero() && amount.is_zero() {
            continue;
        }
        let slot = &mut slots[index];
        let counted = if measure < Decimal::ZERO { -part } else { part };
        let quantity = if is_lump_sum { slot.quantity_worth(amount) } else { counted.normalize() };
        entries.push(MatchedLine {
            invoice_line: line.number,
            description: line.description.map(str::to_owned),
            quantity: Some(quantity),
            amount,
            order: Some(slot.take(Sum { quantity, amount }, by, tolerances)),
        });
    }
    entries
}

/// Gives all to a slot that has exactly so much room; or else fills them in order, and the last takes any excess.
fn divide(mut left: Decimal, rooms: &[[Decimal; 2]]) -> Vec<Decimal> {
    let mut parts = vec![Decimal::ZERO; rooms.len()];
    if let Some(exact) = rooms.iter().position(|room| room[0] == left) {
        parts[exact] = left;
        return parts;
    }
    for pass in 0..2 {
        for (part, room) in parts.iter_mut().zip(rooms) {
            let more = (room[pass] - *part).clamp(Decimal::ZERO, left);
            *part += more;
            left -= more;
        }
    }
    if let Some(last) = parts.last_mut() {
        *last += left;
    }
    parts
}
