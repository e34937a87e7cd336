//! A person's edits to an invoice. None is on MCP.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::controls::Changes;
use crate::domain::{Assignment, Collection, Pairing, Scope};
use crate::error::Result;
use crate::service::InvoiceDetail;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CorrectInvoice {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// The version that you are looking at, from get_invoice. If there is a newer one, nothing changes.
    version: u32,
    /// New values by field, such as {"total": "1250.50", "lines[0].quantity": "3"}. Null removes a value.
    changes: Changes,
    /// Why, for the audit log.
    reason: Option<String>,
}

impl Operation for CorrectInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "correct_invoice",
        version: 1,
        title: "Correct an invoice",
        description: "Make a new version with these values, and validate it again. The evidence names you and keeps \
            what was printed. Any approval becomes void, and you cannot give the next.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/correct"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service
            .correct_invoice(cx.caller, &self.invoice_id, self.version, &self.changes, self.reason.as_deref())
            .await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnterInvoice {
    /// Values by field, such as {"invoice_number": "7", "seller.name": "Alder", "lines": [{"amount": "5.00"}]}.
    fields: Changes,
    /// Leave it out for the default.
    collection: Option<Collection>,
}

impl Operation for EnterInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "enter_invoice",
        version: 1,
        title: "Enter an invoice",
        description: "Type in an invoice that has no file. It is validated like any other, and you cannot approve it. \
            For a stored file that could not be read, use correct_invoice.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/invoices"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service.enter_invoice(cx.caller, self.collection, &self.fields).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConfirmInvoice {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// The version that you are looking at, from get_invoice. If there is a newer one, nothing changes.
    version: u32,
    /// What you checked.
    reason: String,
}

impl Operation for ConfirmInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "confirm_invoice",
        version: 1,
        title: "Confirm an invoice",
        description: "Record that this version is right in spite of its review findings, which makes it valid. An \
            arithmetic error, a missing field and an unexplained amount due need a correction instead.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/confirm"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service.confirm_invoice(cx.caller, &self.invoice_id, self.version, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AssignInvoice {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// The version that you are looking at, from get_invoice. If there is a newer one, nothing changes.
    version: u32,
    /// The supplier that it is from.
    supplier_id: Option<String>,
    /// Where to charge it if it names no order.
    cost_centre: Option<String>,
    /// Which order line an invoice line bills. They replace any earlier pairings.
    #[serde(default)]
    pairings: Vec<Pairing>,
}

impl Operation for AssignInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "assign_invoice",
        version: 1,
        title: "Assign an invoice",
        description: "Say what the document does not: its supplier, its cost centre, or the order lines that it bills.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/assign"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        let Self { invoice_id, version, supplier_id, cost_centre, pairings } = self;
        cx.service
            .assign_invoice(cx.caller, &invoice_id, version, Assignment { supplier_id, cost_centre, pairings })
            .await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClearDuplicate {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// The version that you are looking at, from get_invoice. If there is a newer one, nothing changes.
    version: u32,
    /// The invoice that the match says it may repeat.
    other_invoice_id: String,
    /// Why, for the audit log.
    reason: String,
}

impl Operation for ClearDuplicate {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "clear_duplicate",
        version: 1,
        title: "Clear a possible duplicate",
        description: "Record that an invoice held as a possible_duplicate is a bill of its own. A duplicate, with the \
            same number and total, cannot be cleared.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/clear-duplicate"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service
            .clear_duplicate(cx.caller, &self.invoice_id, self.version, &self.other_invoice_id, &self.reason)
            .await
    }
}
