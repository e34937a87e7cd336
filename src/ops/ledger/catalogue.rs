//! Items, cost centres and budgets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{CostCentre, Item, NewCostCentre, NewItem, Scope};
use crate::error::Result;
use crate::ops::paging::{Cursor, Limit, window};
use crate::ops::{Access, Context, Effect, Operation, Route, Spec};
use crate::service::CostCentreState;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListItems {
    /// The most to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct ItemList {
    items: Vec<Item>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListItems {
    type Output = ItemList;
    const SPEC: Spec = Spec {
        name: "list_items",
        version: 1,
        title: "List items",
        description: "List the items, newest first.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/items"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ItemList> {
        let listed = cx.service.ledger(cx.caller)?.items(window(self.limit, self.cursor)).await?;
        Ok(ItemList { items: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetItem {
    /// The item's code.
    item_code: String,
}

impl Operation for GetItem {
    type Output = Item;
    const SPEC: Spec = Spec {
        name: "get_item",
        version: 1,
        title: "Get an item",
        description: "Get an item's description, unit and kind.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/items/{item_code}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Item> {
        cx.service.item(cx.caller, &self.item_code).await
    }
}

impl Operation for NewItem {
    type Output = Item;
    const SPEC: Spec = Spec {
        name: "save_item",
        version: 1,
        title: "Create or change an item",
        description: "Add an item, or change the one with this code. Orders that exist stay as they are.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/items"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Item> {
        cx.service.save_item(cx.caller, self).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListCostCentres {
    /// The most to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct CostCentreList {
    cost_centres: Vec<CostCentre>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListCostCentres {
    type Output = CostCentreList;
    const SPEC: Spec = Spec {
        name: "list_cost_centres",
        version: 1,
        title: "List cost centres",
        description: "List the cost centres with their budgets, newest first.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/cost-centres"),
    };

    async fn run(self, cx: Context<'_>) -> Result<CostCentreList> {
        let listed = cx.service.ledger(cx.caller)?.cost_centres(window(self.limit, self.cursor)).await?;
        Ok(CostCentreList { cost_centres: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetCostCentre {
    /// The cost centre's code.
    cost_centre: String,
}

impl Operation for GetCostCentre {
    type Output = CostCentreState;
    const SPEC: Spec = Spec {
        name: "get_cost_centre",
        version: 1,
        title: "Get a cost centre",
        description: "Get a cost centre with what orders and invoices have taken of each budget, and what is left.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/cost-centres/{cost_centre}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<CostCentreState> {
        cx.service.cost_centre_state(cx.caller, &self.cost_centre).await
    }
}

impl Operation for NewCostCentre {
    type Output = CostCentre;
    const SPEC: Spec = Spec {
        name: "save_cost_centre",
        version: 1,
        title: "Create or change a cost centre",
        description: "Add a cost centre, or rename one and set its budgets. One without budgets has no limit.",
        access: Access::Key(Scope::Admin),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/cost-centres"),
    };

    async fn run(self, cx: Context<'_>) -> Result<CostCentre> {
        cx.service.save_cost_centre(cx.caller, self).await
    }
}
