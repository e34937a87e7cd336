//! Operations on payment runs. None is on MCP, and only a person releases a file or fetches it.

use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{Cursor, Limit, window};
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{FileFormat, PaymentRun, Scope};
use crate::error::Result;
use crate::service::{Original, Release, Released};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReleasePaymentRun {
    /// `sepa` for payments in EUR, `nacha` for those in USD.
    format: FileFormat,
    /// Exactly these payments, or no run. Leave it out for all that are scheduled and still pass every check.
    payment_ids: Option<BTreeSet<String>>,
    /// Only invoices that are due by this day, as YYYY-MM-DD, or that name no due date.
    due_by: Option<Date>,
    /// The day on which the bank should pay, as YYYY-MM-DD. Leave it out for the next weekday.
    execution_date: Option<Date>,
}

impl Operation for ReleasePaymentRun {
    type Output = Released;
    const SPEC: Spec = Spec {
        name: "release_payment_run",
        version: 1,
        title: "Release a payment run",
        description: "Check scheduled payments once more and put them into one bank file, with control totals. Fetch \
            the file with export_payment_run.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/payment-runs"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Released> {
        let Self { format, payment_ids, due_by, execution_date } = self;
        cx.service.release_payment_run(cx.caller, Release { format, payment_ids, due_by, execution_date }).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListPaymentRuns {
    /// The most runs to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunList {
    runs: Vec<PaymentRun>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListPaymentRuns {
    type Output = RunList;
    const SPEC: Spec = Spec {
        name: "list_payment_runs",
        version: 1,
        title: "List payment runs",
        description: "List released payment runs with their control totals, the latest first.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/payment-runs"),
    };

    async fn run(self, cx: Context<'_>) -> Result<RunList> {
        let listed = cx.service.payment_runs(cx.caller, window(self.limit, self.cursor)).await?;
        Ok(RunList { runs: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportPaymentRun {
    /// The run's id, which starts with run_.
    run_id: String,
}

impl Operation for ExportPaymentRun {
    type Output = Original;
    const SPEC: Spec = Spec {
        name: "export_payment_run",
        version: 1,
        title: "Download a bank file",
        description: "Get a released run's file: the same bytes every time. Give it to the bank once, since a bank \
            may pay a file twice.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/payment-runs/{run_id}/file"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Original> {
        cx.service.export_payment_run(cx.caller, &self.run_id).await
    }
}
