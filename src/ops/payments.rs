//! Operations on payments. An agent may schedule and follow one; saying what a bank did takes a person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{Cursor, Limit, window};
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{Collection, Payout, PayoutStatus, Scope};
use crate::error::Result;
use crate::service::{PaymentFilter, Synced};
use crate::settings::Profile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SchedulePayment {
    /// An approved invoice's id, which starts with inv_.
    invoice_id: String,
    /// Any text of up to 200 characters that is new for this payment. Send the same one to retry.
    idempotency_key: String,
}

impl Operation for SchedulePayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "schedule_payment",
        version: 1,
        title: "Schedule a payment",
        description: "Schedule the payment of an invoice that a person has approved. The amount and the account are \
            those that were approved, and cannot be chosen. Every check runs again, and an invoice is paid only once. \
            If the answer is lost, repeat the call with the same idempotency_key. `scheduled` does not mean paid: \
            follow it with get_payment.",
        access: Access::Key(Scope::Pay),
        effect: Effect::Write { idempotent: true },
        profiles: &[Profile::Payables],
        route: Route::Post("/payments"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.schedule_payment(cx.caller, &self.invoice_id, &self.idempotency_key).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetPayment {
    /// The payment's id, which starts with pay_.
    payment_id: String,
}

impl Operation for GetPayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "get_payment",
        version: 1,
        title: "Get a payment",
        description: "Get a payment as it stands now. Only the status `paid` means that the supplier was paid.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[Profile::Payables],
        route: Route::Get("/payments/{payment_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.payment(cx.caller, &self.payment_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPayments {
    /// Leave it out for the default.
    collection: Option<Collection>,
    /// Only payments with this status.
    status: Option<PayoutStatus>,
    /// Only this invoice's payments.
    invoice_id: Option<String>,
    /// Only the payments in this run.
    run_id: Option<String>,
    /// The most payments to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct PaymentList {
    payments: Vec<Payout>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListPayments {
    type Output = PaymentList;
    const SPEC: Spec = Spec {
        name: "list_payments",
        version: 1,
        title: "List payments",
        description: "List payments, last scheduled first. The list is complete only once next_cursor is null.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[Profile::Payables],
        route: Route::Get("/payments"),
    };

    async fn run(self, cx: Context<'_>) -> Result<PaymentList> {
        let filter = PaymentFilter { status: self.status, invoice_id: self.invoice_id, run_id: self.run_id };
        let listed = cx.service.payments(cx.caller, self.collection, &filter, window(self.limit, self.cursor)).await?;
        Ok(PaymentList { payments: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelPayment {
    /// A payment that is still `scheduled`.
    payment_id: String,
    /// Why, in up to 200 characters.
    reason: String,
}

impl Operation for CancelPayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "cancel_payment",
        version: 1,
        title: "Cancel a payment",
        description: "Cancel a payment that has been neither released nor sent. Paying the invoice then takes a new \
            approval.",
        access: Access::Key(Scope::Pay),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/payments/{payment_id}/cancel"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.cancel_payment(cx.caller, &self.payment_id, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfirmPayment {
    /// A payment that is `exported`.
    payment_id: String,
    /// Where the bank shows it, such as a statement's number, in up to 200 characters.
    note: Option<String>,
}

impl Operation for ConfirmPayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "confirm_payment",
        version: 1,
        title: "Confirm a payment",
        description: "Record that the bank has carried out a payment from a released file.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/payments/{payment_id}/confirm"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.confirm_payment(cx.caller, &self.payment_id, self.note.as_deref()).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReturnPayment {
    /// A payment that is `exported`, `stalled` or `paid`.
    payment_id: String,
    /// The bank's reason, in up to 200 characters.
    reason: String,
}

impl Operation for ReturnPayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "return_payment",
        version: 1,
        title: "Record a returned payment",
        description: "Record that the bank refused a payment or sent it back. The invoice is open again, and paying \
            it takes a new approval.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/payments/{payment_id}/return"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.return_payment(cx.caller, &self.payment_id, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordExternalPayment {
    /// An approved invoice's id, which starts with inv_.
    invoice_id: String,
    /// How to find it on the bank's or the card's statement, in up to 200 characters.
    reference: String,
    /// Any text of up to 200 characters that is new for this payment. Send the same one to retry.
    idempotency_key: String,
}

impl Operation for RecordExternalPayment {
    type Output = Payout;
    const SPEC: Spec = Spec {
        name: "record_external_payment",
        version: 1,
        title: "Record a payment made elsewhere",
        description: "Record that an approved invoice was paid in another currency, by direct debit or by card. It \
            passes the same checks as schedule_payment, and moves no money.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/external-payments"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Payout> {
        cx.service.record_external_payment(cx.caller, &self.invoice_id, &self.idempotency_key, &self.reference).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SyncPayments {}

impl Operation for SyncPayments {
    type Output = Synced;
    const SPEC: Spec = Spec {
        name: "sync_payments",
        version: 1,
        title: "Work through the outbox now",
        description: "Send scheduled payments through the bank's API, and ask about those that were sent. A running \
            server does this by itself.",
        access: Access::Key(Scope::Pay),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/outbox/sync"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Synced> {
        cx.service.sync_payments(cx.caller).await
    }
}
