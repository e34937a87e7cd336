//! `crossfoot approve` and `reject`. Both show the terms before they ask, and `approve` sends the digest of those.

use clap::Args;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::output::{self, Column, Format, fields, items, table};
use super::{Exit, Session};
use crate::error::{Code, Error};
use crate::ops::{self, ReviewApproval};

#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    decision: Decision,
    /// Accept a variance by its name; repeat it for each, and give a --reason
    #[arg(long, value_name = "VARIANCE")]
    accept: Vec<String>,
}

#[derive(Args)]
pub struct Decision {
    /// From request_approval; it starts with apr_
    approval_id: String,
    /// Why, for the audit log
    #[arg(long)]
    reason: Option<String>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

const TERMS: &[Column] = &[
    ("Approval", "/approval_id"),
    ("Status", "/status"),
    ("Void because", "/void_because"),
    ("Requested by", "/requested_by"),
    ("Approvers needed", "/approvers_needed"),
    ("Approved by", "/approved_by/0/user"),
    ("Invoice", "/invoice_id"),
    ("Version", "/terms/version"),
    ("Number", "/terms/invoice_number"),
    ("Issued", "/terms/issue_date"),
    ("Kind", "/terms/kind"),
    ("Credits invoice", "/terms/credited_invoice_id"),
    ("Supplier", "/terms/supplier_id"),
    ("Payee", "/terms/payee"),
    ("Account holder", "/terms/account/holder"),
    ("IBAN", "/terms/account/number/iban"),
    ("Routing number", "/terms/account/number/routing_number"),
    ("Bank code", "/terms/account/number/bank_code"),
    ("Account number", "/terms/account/number/account_number"),
    ("Reference", "/terms/payment_reference"),
    ("Cost centre", "/terms/cost_centre"),
    ("Currency", "/terms/currency"),
    ("Total", "/terms/total"),
    ("Of which tax", "/terms/tax"),
    ("Amount", "/terms/amount"),
    ("Match", "/match/explanation"),
    ("To accept", "/terms/variances"),
    ("Digest", "/digest"),
];

const LINES: &[Column] = &[
    ("Description", "/description"),
    ("Order", "/order/order_number"),
    (">Line", "/order/line"),
    (">Ordered", "/order/ordered"),
    (">Received", "/order/received"),
    (">Billed before", "/order/billed_before"),
    (">Billed now", "/quantity"),
    (">At order price", "/order/expected_amount"),
    (">Amount", "/amount"),
];

const CREDITS: &[Column] = &[("Credit note netted", "/credit_id"), (">Amount", "/amount")];

impl Approve {
    pub async fn run(self, session: &Session) -> Exit {
        let Self { decision, accept } = self;
        let digest = decision.review(session, "Approve").await?["digest"].take();
        let Decision { approval_id, reason, .. } = decision;
        let arguments = json!({"approval_id": approval_id, "digest": digest, "accept": accept, "reason": reason});
        session.format.show(&session.call::<ops::Approve>(arguments).await?, |state| match state["status"].as_str() {
            Some("approved") => format!("Approved {approval_id}."),
            _ => format!("Recorded. {approval_id} needs a second approver."),
        })
    }
}

impl Decision {
    pub async fn reject(self, session: &Session) -> Exit {
        self.review(session, "Reject").await?;
        let state =
            session.call::<ops::Reject>(json!({"approval_id": self.approval_id, "reason": self.reason})).await?;
        session.format.show(&state, |_| format!("Rejected {}.", self.approval_id))
    }

    /// Returns what was shown, once the person has said yes to it.
    async fn review(&self, session: &Session, verb: &str) -> Result<Value, super::Failure> {
        let state = session.call::<ReviewApproval>(json!({"approval_id": self.approval_id})).await?;
        match session.format {
            Format::Text => output::print(&describe(&state))?,
            Format::Json => output::note(&describe(&state)),
        }
        if !self.yes {
            output::note(&format!("{verb} this? [y/N]"));
            let mut answer = String::new();
            BufReader::new(tokio::io::stdin()).read_line(&mut answer).await.map_err(Error::internal)?;
            if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
                return Err(Error::new(Code::Conflict, "Nothing was decided.", "Answer yes, or pass --yes.").into());
            }
        }
        Ok(state)
    }
}

fn describe(state: &Value) -> String {
    let lists = [(LINES, items(&state["match"]["lines"])), (CREDITS, items(&state["terms"]["credits"]))];
    let tables = lists.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(columns, rows)| table(columns, rows));
    [fields(TERMS, state)].into_iter().chain(tables).map(|part| part + "\n").collect::<Vec<_>>().join("\n")
}
