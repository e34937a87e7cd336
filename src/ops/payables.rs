//! Matching invoices and looking at payables.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{Cursor, Limit, window};
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{
    ApprovalPolicy, Collection, Company, InvoiceStatus, Match, OpenInvoice, Policy, Scope, Tolerances,
};
use crate::error::Result;
use crate::service::RecentEvent;
use crate::settings::Profile;

pub(super) const PAYABLES_PROFILES: &[Profile] = &[Profile::Payables];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListOpenInvoices {
    /// Only those with this status. Leave it out for all that are not paid, settled or rejected.
    status: Option<InvoiceStatus>,
    /// The most invoices to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct OpenInvoiceList {
    invoices: Vec<OpenInvoice>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListOpenInvoices {
    type Output = OpenInvoiceList;
    const SPEC: Spec = Spec {
        name: "list_open_invoices",
        version: 1,
        title: "List open invoices",
        description: "List the invoices and credit notes that are on their way to payment, last ingested first, with \
            status, verdict, last exception and approval. Start here to find what to match, submit or pay. The list \
            is complete only once next_cursor is null.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: PAYABLES_PROFILES,
        route: Route::Get("/open-invoices"),
    };

    async fn run(self, cx: Context<'_>) -> Result<OpenInvoiceList> {
        let listed = cx.service.open_invoices(cx.caller, self.status, window(self.limit, self.cursor)).await?;
        Ok(OpenInvoiceList { invoices: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ThreeWayMatch {
    /// Crossfoot's id, which starts with inv_.
    invoice_id: String,
}

impl Operation for ThreeWayMatch {
    type Output = Match;
    const SPEC: Spec = Spec {
        name: "three_way_match",
        version: 1,
        title: "Match an invoice",
        description: "Match a valid invoice against its orders and goods receipts, line by line, and check it for \
            duplicates, a changed bank account, holds and budget. If it matches, it reserves what it bills. An \
            exception with a `variance` name can be accepted by an approver, so go on to request_approval. Any other \
            holds the invoice until a person removes the cause: report the explanation.",
        access: Access::Key(Scope::Pay),
        effect: Effect::Write { idempotent: true },
        profiles: PAYABLES_PROFILES,
        route: Route::Post("/invoices/{invoice_id}/match"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Match> {
        cx.service.three_way_match(cx.caller, &self.invoice_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetPolicy {}

/// The policy without the payer's accounts.
#[derive(Serialize, JsonSchema)]
pub struct Rules {
    collections: Vec<Collection>,
    company: Company,
    matching: Tolerances,
    approval: ApprovalPolicy,
}

impl Operation for GetPolicy {
    type Output = Rules;
    const SPEC: Spec = Spec {
        name: "get_policy",
        version: 1,
        title: "Policy",
        description: "The rules in force: the collections that feed payables, the company, match tolerances and approval tiers.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/policy"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Rules> {
        let Policy { collections, company, matching, approval, .. } = cx.service.settings().policy.clone();
        let collections = collections.into_iter().filter(|collection| cx.caller.may_use(collection)).collect();
        Ok(Rules { collections, company, matching, approval })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRecentEvents {}

#[derive(Serialize, JsonSchema)]
pub struct RecentEvents {
    events: Vec<RecentEvent>,
}

impl Operation for ListRecentEvents {
    type Output = RecentEvents;
    const SPEC: Spec = Spec {
        name: "list_recent_events",
        version: 1,
        title: "Recent audit events",
        description: "The last 50 changes and refusals, newest first: who did what to which invoice, approval or payment.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/audit/recent"),
    };

    async fn run(self, cx: Context<'_>) -> Result<RecentEvents> {
        Ok(RecentEvents { events: cx.service.recent_events(cx.caller).await? })
    }
}
