//! Approval and rejection. An agent may ask and look; deciding takes a person's key, and is never on MCP.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{Cursor, Limit, window};
use super::payables::PAYABLES_PROFILES;
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{Approval, ApprovalStatus, Scope};
use crate::error::Result;
use crate::service::{ApprovalState, Consent, InvoiceDetail};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RequestApproval {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
}

impl Operation for RequestApproval {
    type Output = ApprovalState;
    const SPEC: Spec = Spec {
        name: "request_approval",
        version: 1,
        title: "Request approval",
        description: "Ask for a person's approval of an invoice or credit note. It is matched again first, and refused \
            if it is not valid or is held. Asking again returns the same approval while nothing has changed. \
            You cannot approve it: give the approval_id to a person, and check with get_approval_status.",
        access: Access::Key(Scope::Pay),
        effect: Effect::Write { idempotent: true },
        profiles: PAYABLES_PROFILES,
        route: Route::Post("/invoices/{invoice_id}/approvals"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalState> {
        cx.service.request_approval(cx.caller, &self.invoice_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetApprovalStatus {
    /// From request_approval; it starts with apr_.
    approval_id: String,
}

impl Operation for GetApprovalStatus {
    type Output = ApprovalState;
    const SPEC: Spec = Spec {
        name: "get_approval_status",
        version: 1,
        title: "Get an approval's status",
        description: "Get an approval: pending, approved, rejected or void, with its terms and who decided. Call \
            schedule_payment only when both status and invoice_status are `approved`. For a void one, call \
            request_approval again. A rejection stands until a person lifts it.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: PAYABLES_PROFILES,
        route: Route::Get("/approvals/{approval_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalState> {
        cx.service.approval_state(cx.caller, &self.approval_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewApproval {
    /// From request_approval; it starts with apr_.
    approval_id: String,
}

impl Operation for ReviewApproval {
    type Output = ApprovalState;
    const SPEC: Spec = Spec {
        name: "review_approval",
        version: 1,
        title: "Review an approval",
        description: "What you are about to approve: payee, account, amount, credits, allocations and variances. It is \
            the answer of get_approval_status, for a key that may approve.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/approvals/{approval_id}/review"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalState> {
        cx.service.approval_state(cx.caller, &self.approval_id).await
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ApprovalList {
    approvals: Vec<Approval>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListApprovals {
    /// Only those with this status, such as pending.
    status: Option<ApprovalStatus>,
    /// The most approvals to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

impl Operation for ListApprovals {
    type Output = ApprovalList;
    const SPEC: Spec = Spec {
        name: "list_approvals",
        version: 1,
        title: "List approvals",
        description: "List approvals as they are stored, last requested first.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/approvals"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalList> {
        let listed = cx.service.approvals(cx.caller, self.status, window(self.limit, self.cursor)).await?;
        Ok(ApprovalList { approvals: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Approve {
    /// From request_approval; it starts with apr_.
    approval_id: String,
    /// The digest that you were shown. Any other is refused.
    digest: Option<String>,
    /// Every name under terms.variances.
    #[serde(default)]
    accept: Vec<String>,
    /// Why you accept the variances. Required with any.
    reason: Option<String>,
}

impl Operation for Approve {
    type Output = ApprovalState;
    const SPEC: Spec = Spec {
        name: "approve",
        version: 1,
        title: "Approve",
        description: "Approve exactly the terms of this approval. Refused if they no longer hold, if your tier does \
            not reach the total, or if you requested it, edited the invoice, received the goods or set up \
            the supplier.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/approvals/{approval_id}/approve"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalState> {
        let Self { approval_id, digest, accept, reason } = self;
        cx.service.approve(cx.caller, &approval_id, Consent { digest, accept, reason }).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reject {
    /// From request_approval; it starts with apr_.
    approval_id: String,
    /// Why, for the audit log.
    reason: Option<String>,
}

impl Operation for Reject {
    type Output = ApprovalState;
    const SPEC: Spec = Spec {
        name: "reject",
        version: 1,
        title: "Reject",
        description: "Reject the invoice of a pending or given approval, until its payment is scheduled. It cannot be \
            submitted again until a person lifts the rejection.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/approvals/{approval_id}/reject"),
    };

    async fn run(self, cx: Context<'_>) -> Result<ApprovalState> {
        cx.service.reject(cx.caller, &self.approval_id, self.reason.as_deref()).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RejectInvoice {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// Why, for the audit log.
    reason: String,
}

impl Operation for RejectInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "reject_invoice",
        version: 1,
        title: "Reject an invoice",
        description: "Reject an invoice whether or not it has an approval, such as an invalid one or a duplicate.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/reject"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service.reject_invoice(cx.caller, &self.invoice_id, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LiftRejection {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
    /// Why, for the audit log.
    reason: String,
}

impl Operation for LiftRejection {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "lift_rejection",
        version: 1,
        title: "Lift a rejection",
        description: "Let a rejected invoice start again. It needs a new match and a new approval.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/invoices/{invoice_id}/lift-rejection"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service.lift_rejection(cx.caller, &self.invoice_id, &self.reason).await
    }
}
