//! Items, cost centres and budgets.

use super::edit::{Edit, Edited, Refusal, code, money, optional, text};
use crate::domain::{Budget, CostCentre, Item, NewCostCentre, NewItem};

impl Edit<'_> {
    /// What the entry leaves out stays as it was. Orders keep what the item was when they were placed.
    pub async fn save_item(&mut self, new: NewItem) -> Edited<Item> {
        let item_code = code("item_code", &new.item_code)?;
        let before: Option<Item> = self.write.find(&item_code).await?;
        let item = Item {
            item_code: before.as_ref().map_or(item_code, |item| item.item_code.clone()),
            description: text("description", &new.description)?,
            unit: optional(code, "unit", new.unit.as_deref())?.or(before.as_ref().and_then(|item| item.unit.clone())),
            kind: new.kind.or(before.as_ref().map(|item| item.kind)).unwrap_or_default(),
        };
        if before.as_ref() != Some(&item) {
            self.write.put(&item).await?;
            self.note("item", &item);
        }
        Ok(item)
    }

    pub async fn save_cost_centre(&mut self, new: NewCostCentre) -> Edited<CostCentre> {
        let cost_centre = code("cost_centre", &new.cost_centre)?;
        let before: Option<CostCentre> = self.write.find(&cost_centre).await?;
        let mut centre =
            before.clone().unwrap_or(CostCentre { name: cost_centre.clone(), cost_centre, budgets: Vec::new() });
        centre.name = optional(text, "name", new.name.as_deref())?.unwrap_or(centre.name);
        centre.budgets.retain(|old| new.budgets.iter().all(|budget| budget.start != old.start));
        for (index, budget) in new.budgets.into_iter().enumerate() {
            let budget = beside(budget, &centre.budgets).map_err(|refusal| refusal.on_line(index))?;
            centre.budgets.push(budget);
        }
        centre.budgets.sort_by_key(|budget| budget.start);
        if before.as_ref() != Some(&centre) {
            self.write.put(&centre).await?;
            self.note("cost_centre", &centre);
        }
        Ok(centre)
    }
}

fn beside(budget: Budget, others: &[Budget]) -> Edited<Budget> {
    let Budget { start, end, currency, amount } = budget;
    if end < start {
        return Err(Refusal::invalid(
            "end",
            format!("The budget ends on {end}, before it starts."),
            "Correct the dates.",
        ));
    }
    if let Some(other) = others.iter().find(|other| other.start <= end && start <= other.end) {
        let message = format!("The budget from {start} overlaps the one from {} to {}.", other.start, other.end);
        return Err(Refusal::conflict("start", message, "Give periods that do not overlap."));
    }
    Ok(Budget { amount: money("amount", amount, currency.decimals())?, ..budget })
}
