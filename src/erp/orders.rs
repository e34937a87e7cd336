//! Orders. Supplier and currency never change, and a line that was received or billed stays the same thing.

use std::collections::{BTreeMap, HashSet};

use rust_decimal::Decimal;

use super::edit::{Edit, Edited, MAX_FIGURE, Refusal, code, figure, money, optional, positive, text};
use crate::domain::{
    CostCentre, Item, LineKind, NewOrder, NewOrderLine, Order, OrderChange, OrderLine, OrderStatus, Purchase,
};
use crate::store::Record;
use crate::validate::show;

const MAX_LINES: usize = 5_000;

impl Edit<'_> {
    pub async fn add_order(&mut self, new: NewOrder, status: OrderStatus) -> Edited<Order> {
        let order_number = code("order_number", &new.order_number)?;
        if let Some(known) = self.write.find::<Order>(&order_number).await? {
            let message = format!("There already is an order {}.", known.order_number);
            return Err(Refusal::conflict(
                "order_number",
                message,
                "Change it with update_order, or use another number.",
            ));
        }
        if new.lines.is_empty() {
            return Err(Refusal::invalid("lines", "The order has no lines.", "Give at least one."));
        }
        let mut order = Order {
            order_number,
            supplier_id: self.supplier_called(&new.supplier_id).await?.supplier_id,
            currency: new.currency,
            cost_centre: new.cost_centre,
            order_date: new.order_date.unwrap_or(self.today()),
            status,
            lines: Vec::new(),
            created_by: self.user.into(),
        };
        self.set_lines(&mut order, new.lines, &HashSet::new()).await?;
        self.put_order(order, None).await
    }

    pub async fn change_order(&mut self, change: OrderChange) -> Edited<Order> {
        let purchase = self.purchase(&change.order_number).await?;
        let billed = self.store.billed(&purchase.order.order_number).await?;
        let received = purchase.received().into_iter().filter(|(_, kept)| !kept.is_zero()).map(|(line, _)| line);
        let in_use: HashSet<u32> = received.chain(billed.iter().map(|(_, allocation)| allocation.line)).collect();
        let mut order = purchase.order.clone();
        order.status = change.status.unwrap_or(order.status);
        order.cost_centre = change.cost_centre.or(order.cost_centre);
        if order.status == OrderStatus::Cancelled && !in_use.is_empty() {
            let message = format!("Order {} has been received or billed.", order.order_number);
            return Err(Refusal::conflict("status", message, "Close it instead."));
        }
        self.set_lines(&mut order, change.lines, &in_use).await?;
        self.put_order(order, Some(&purchase.order)).await
    }

    /// Adds the order, or brings the one with its number up to date. Lines without numbers count from 1.
    pub async fn merge_order(&mut self, mut new: NewOrder, status: Option<OrderStatus>) -> Edited<Order> {
        let Some(known) = self.write.find::<Order>(&new.order_number).await? else {
            return self.add_order(new, status.unwrap_or(OrderStatus::Open)).await;
        };
        let supplier = self.supplier_called(&new.supplier_id).await?;
        if (&supplier.supplier_id, new.currency) != (&known.supplier_id, known.currency) {
            let Order { order_number, supplier_id, currency, .. } = &known;
            let message = format!("Order {order_number} is already there, with supplier {supplier_id} in {currency}.");
            return Err(Refusal::conflict("order_number", message, "Use another number."));
        }
        let lacks_numbers = new.lines.iter().any(|line| line.line.is_none());
        if lacks_numbers && new.lines.len() < known.lines.len() {
            let message = format!("Order {} has more lines than these, which have no numbers.", known.order_number);
            return Err(Refusal::conflict("line", message, "Give all of its lines, or a column with their numbers."));
        }
        for (line, known) in new.lines.iter_mut().zip(&known.lines) {
            line.line.get_or_insert(known.line);
        }
        let NewOrder { order_number, cost_centre, lines, .. } = new;
        self.change_order(OrderChange { order_number, status, cost_centre, lines }).await
    }

    pub(super) async fn purchase(&mut self, order_number: &str) -> Edited<Purchase> {
        let order: Order = self.existing("order_number", order_number).await?;
        Ok(Purchase { receipts: self.write.children(order.code()).await?, order })
    }

    async fn set_lines(&mut self, order: &mut Order, entries: Vec<NewOrderLine>, in_use: &HashSet<u32>) -> Edited<()> {
        let mut lines: BTreeMap<u32, OrderLine> = order.lines.drain(..).map(|line| (line.line, line)).collect();
        let mut given = HashSet::new();
        for (index, entry) in entries.into_iter().enumerate() {
            let number = entry.line.unwrap_or(lines.last_key_value().map_or(1, |(last, _)| last.saturating_add(1)));
            let on_line = |refusal: Refusal| refusal.on_line(index);
            if !given.insert(number) {
                return Err(on_line(Refusal::invalid(
                    "line",
                    format!("Line {number} is given twice."),
                    "Give it once.",
                )));
            }
            let line =
                self.line(number, entry, lines.get(&number), order.currency.decimals()).await.map_err(on_line)?;
            if in_use.contains(&number) && lines.get(&number).is_some_and(|old| !is_same_thing(old, &line)) {
                let message =
                    format!("Line {number} has been received or billed, so its item, kind and unit must stay.");
                return Err(on_line(Refusal::conflict("line", message, "Add a new line instead.")));
            }
            lines.insert(number, line);
            if lines.len() > MAX_LINES {
                return Err(Refusal::invalid(
                    "lines",
                    format!("The order has more than {MAX_LINES} lines."),
                    "Split it.",
                ));
            }
        }
        order.lines = lines.into_values().collect();
        Ok(())
    }

    /// What the entry leaves out comes from the line that it replaces, or else from the item.
    async fn line(
        &mut self,
        number: u32,
        new: NewOrderLine,
        old: Option<&OrderLine>,
        decimals: u32,
    ) -> Edited<OrderLine> {
        let item_code = optional(code, "item_code", new.item_code.as_deref())?;
        let is_old_item = |old: &&OrderLine| {
            item_code
                .as_deref()
                .is_none_or(|code| old.item_code.as_deref().map(Item::code_of) == Some(Item::code_of(code)))
        };
        let old = old.filter(is_old_item);
        let item: Option<Item> = match &item_code {
            Some(code) => self.write.find(code).await?,
            None => None,
        };
        let (kind, description, unit) = match (old, item) {
            (Some(old), _) => (old.kind, Some(old.description.clone()), old.unit.clone()),
            (None, Some(item)) => (item.kind, Some(item.description), item.unit),
            (None, None) => (LineKind::default(), None, None),
        };
        let description =
            optional(text, "description", new.description.as_deref())?.or(description).ok_or_else(|| {
                Refusal::invalid(
                    "description",
                    "The line has no description and no known item.",
                    "Give one of the two.",
                )
            })?;
        let base = new.price_base_quantity.or(old.map(|old| old.price_base_quantity)).unwrap_or(Decimal::ONE);
        Ok(OrderLine {
            line: number,
            kind: new.kind.unwrap_or(kind),
            item_code: old.map_or(item_code, |old| old.item_code.clone()),
            supplier_item_code: optional(code, "supplier_item_code", new.supplier_item_code.as_deref())?
                .or(old.and_then(|old| old.supplier_item_code.clone())),
            description,
            quantity: figure("quantity", new.quantity)?,
            unit: optional(code, "unit", new.unit.as_deref())?.or(unit),
            unit_price: money("unit_price", new.unit_price, decimals)?,
            price_base_quantity: positive("price_base_quantity", base)?,
        })
    }

    async fn put_order(&mut self, mut order: Order, before: Option<&Order>) -> Edited<Order> {
        if order.total() >= MAX_FIGURE {
            return Err(Refusal::invalid(
                "unit_price",
                "The order's total is too large.",
                "Check quantities and prices.",
            ));
        }
        if let Some(code) = &order.cost_centre {
            order.cost_centre = Some(self.existing::<CostCentre>("cost_centre", code).await?.cost_centre);
        }
        if before == Some(&order) {
            return Ok(order);
        }
        let takes = |order: &Order| if order.status == OrderStatus::Cancelled { Decimal::ZERO } else { order.total() };
        let mut more = takes(&order);
        match before {
            Some(before) if before.cost_centre == order.cost_centre => more -= takes(before),
            Some(before) => self.reserve(before, -takes(before)).await?,
            None => {}
        }
        self.reserve(&order, more).await?;
        self.write.put_order(&order).await?;
        self.note("order", &order);
        Ok(order)
    }

    /// Takes more of the order's budget, or gives some back. A cost centre with no budgets has no limit.
    async fn reserve(&mut self, order: &Order, more: Decimal) -> Edited<()> {
        let Some(code) = &order.cost_centre else { return Ok(()) };
        let centre: CostCentre = self.existing("cost_centre", code).await?;
        let (date, currency) = (order.order_date, order.currency);
        let Some(budget) = centre.budget_on(date).filter(|budget| budget.currency == currency) else {
            if centre.budgets.is_empty() || more <= Decimal::ZERO {
                return Ok(());
            }
            let message = format!("Cost centre {code} has no budget in {currency} for {date}.");
            return Err(Refusal::conflict("cost_centre", message, "Give it one, or use another cost centre."));
        };
        let key = (centre.code(), budget.start);
        let taken = match self.taken.get(&key) {
            Some(taken) => *taken,
            None => self.store.committed(code, budget).await? + self.store.spent_without_order(code, budget).await?,
        };
        if more > Decimal::ZERO && taken + more > budget.amount {
            let (more, left) = (show(more), show(budget.amount - taken));
            let message = format!("The order takes {more} {currency} of the budget of {code}, which has {left} left.");
            return Err(Refusal::conflict("cost_centre", message, "Order less, or have the budget raised."));
        }
        self.taken.insert(key, taken + more);
        Ok(())
    }
}

fn is_same_thing(old: &OrderLine, new: &OrderLine) -> bool {
    (old.kind, &old.item_code, &old.unit) == (new.kind, &new.item_code, &new.unit)
        && (old.item_code.is_some() || old.description == new.description)
}
