//! Orders, receipts and returns.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{NewOrder, NewReceipt, Order, OrderChange, ReceiptKind, Scope};
use crate::error::Result;
use crate::ops::paging::{Cursor, Limit, window};
use crate::ops::{Access, Context, Effect, Operation, Route, Spec};
use crate::service::OrderState;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListOrders {
    /// Only this supplier's.
    supplier_id: Option<String>,
    /// The most to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct OrderList {
    orders: Vec<Order>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListOrders {
    type Output = OrderList;
    const SPEC: Spec = Spec {
        name: "list_orders",
        version: 1,
        title: "List orders",
        description: "List the purchase orders, newest first.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/orders"),
    };

    async fn run(self, cx: Context<'_>) -> Result<OrderList> {
        let listed =
            cx.service.ledger(cx.caller)?.orders(self.supplier_id.as_deref(), window(self.limit, self.cursor)).await?;
        Ok(OrderList { orders: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetOrder {
    /// The order's number.
    order_number: String,
}

impl Operation for GetOrder {
    type Output = OrderState;
    const SPEC: Spec = Spec {
        name: "get_order",
        version: 1,
        title: "Get an order",
        description: "Get an order with its receipts and returns, and what is received and billed of each line.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/orders/{order_number}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<OrderState> {
        cx.service.order_state(cx.caller, &self.order_number).await
    }
}

impl Operation for NewOrder {
    type Output = Order;
    const SPEC: Spec = Spec {
        name: "create_order",
        version: 1,
        title: "Record an order",
        description: "Record a purchase order. It is refused if its cost centre's budget does not cover it.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/orders"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Order> {
        cx.service.create_order(cx.caller, self).await
    }
}

impl Operation for OrderChange {
    type Output = Order;
    const SPEC: Spec = Spec {
        name: "update_order",
        version: 1,
        title: "Change an order",
        description: "Amend, close, cancel or reopen an order. Its unpaid invoices are matched against the new state \
            before they are paid.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/orders/{order_number}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Order> {
        cx.service.update_order(cx.caller, self).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RecordReceipt(NewReceipt);

impl Operation for RecordReceipt {
    type Output = OrderState;
    const SPEC: Spec = Spec {
        name: "record_receipt",
        version: 1,
        title: "Record a goods receipt",
        description: "Record goods that came in on an order. Whoever records or took them can never approve that \
            order's invoices.",
        access: Access::Key(Scope::Receive),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/orders/{order_number}/receipts"),
    };

    async fn run(self, cx: Context<'_>) -> Result<OrderState> {
        cx.service.record_receipt(cx.caller, ReceiptKind::Receipt, self.0).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct RecordReturn(NewReceipt);

impl Operation for RecordReturn {
    type Output = OrderState;
    const SPEC: Spec = Spec {
        name: "record_return",
        version: 1,
        title: "Record a return",
        description: "Record goods that went back, or undo a receipt. If they were already billed, `warnings` names \
            the invoices, and none of those can be paid without a credit note or a further receipt.",
        access: Access::Key(Scope::Receive),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/orders/{order_number}/returns"),
    };

    async fn run(self, cx: Context<'_>) -> Result<OrderState> {
        cx.service.record_receipt(cx.caller, ReceiptKind::Return, self.0).await
    }
}
