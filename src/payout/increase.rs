//! Increase's ACH API. Only an answer that says so means "not sent"; everything else that goes wrong means unknown.
//! Nothing is retried here: the outbox looks up first.

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::nacha::{COMPANY_WIDTH, Entry};
use super::{Transfer, bad_payer, name};
use crate::domain::IncreasePayer;
use crate::error::{Error, Result};
use crate::settings::IncreaseSettings;

const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub struct Increase {
    http: reqwest::Client,
    settings: IncreaseSettings,
}

/// Stored before any call, so that every attempt sends the same key with the same arguments.
#[derive(Debug, Serialize, Deserialize)]
pub struct Instruction {
    idempotency_key: String,
    body: Value,
}

/// A transfer that the bank holds.
pub struct Held {
    pub id: String,
    pub progress: Progress,
}

pub enum Progress {
    /// With the bank's own status.
    UnderWay(String),
    Settled,
    /// It never left. With the bank's own status.
    Stopped(String),
    /// With the reason's code.
    Returned(String),
}

pub enum Fault {
    /// The bank turned this request down. That says nothing about an earlier one.
    Refused(String),
    /// Too many requests, with the wait that the bank asks for.
    Busy(Duration),
    Unknown(String),
}

#[derive(Deserialize)]
struct AchTransfer {
    id: String,
    status: String,
    idempotency_key: Option<String>,
    amount: i64,
    routing_number: String,
    account_number: String,
    settlement: Option<Value>,
    #[serde(rename = "return")]
    returned: Option<Value>,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<AchTransfer>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Problem {
    #[serde(rename = "type")]
    kind: String,
    title: Option<String>,
    detail: Option<String>,
    resource_id: Option<String>,
    retry_after: Option<u64>,
}

impl Instruction {
    pub fn new(payer: &IncreasePayer, transfer: &Transfer, idempotency_key: String) -> Result<Self> {
        let entry = Entry::of(transfer)?;
        let body = json!({
            "account_id": payer.account_id,
            // Unsigned, because a negative amount would debit the supplier.
            "amount": entry.cents,
            "routing_number": entry.routing_number,
            "account_number": entry.account_number,
            "funding": if entry.savings { "savings" } else { "checking" },
            "standard_entry_class_code": "corporate_credit_or_debit",
            "statement_descriptor": format!("Inv {}", entry.invoice_number),
            "company_name": company_name(payer)?,
            "individual_name": entry.name,
            "addenda": {"category": "freeform", "freeform": {"entries": [{"payment_related_information": entry.remittance}]}},
        });
        Ok(Self { idempotency_key, body })
    }

    fn recognise(&self, transfer: AchTransfer) -> Result<Held, Fault> {
        let AchTransfer { id, status, .. } = transfer;
        if transfer.idempotency_key.as_ref() != Some(&self.idempotency_key)
            || self.body["amount"] != transfer.amount
            || self.body["routing_number"] != transfer.routing_number
            || self.body["account_number"] != transfer.account_number
        {
            return Err(Fault::Unknown(format!("Increase's transfer {id} is not the one that was ordered.")));
        }
        let field = |object: Option<Value>, name: &str| Some(object?.get(name)?.as_str()?.to_owned());
        let progress = match status.as_str() {
            "returned" => Progress::Returned(field(transfer.returned, "return_reason_code").unwrap_or(status)),
            "canceled" | "rejected" => Progress::Stopped(status),
            // There is no status for paid.
            "submitted" if field(transfer.settlement, "settled_at").is_some() => Progress::Settled,
            _ => Progress::UnderWay(status),
        };
        Ok(Held { id, progress })
    }
}

pub(super) fn company_name(payer: &IncreasePayer) -> Result<String> {
    if payer.account_id.trim().is_empty() {
        return Err(bad_payer("increase.account_id", "an account's id"));
    }
    name(&payer.name, COMPANY_WIDTH).ok_or_else(|| bad_payer("increase.name", "a name"))
}

impl Increase {
    pub fn new(settings: &IncreaseSettings) -> Result<Self> {
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(settings.timeout);
        // Plain HTTP is for loopback, and a proxy would carry the key off this machine.
        let http = if settings.url.scheme() == "http" { http.no_proxy().tls_certs_only([]) } else { http };
        Ok(Self { http: http.build().map_err(Error::internal)?, settings: settings.clone() })
    }

    /// `None` only if the bank says, in a complete answer, that it has no transfer with this key.
    pub async fn find(&self, instruction: &Instruction) -> Result<Option<Held>, Fault> {
        let mut url = self.url(None);
        url.query_pairs_mut().append_pair("idempotency_key", &instruction.idempotency_key);
        let Page { mut data, next_cursor } = self.get(url).await?;
        match (data.pop(), data.is_empty(), next_cursor) {
            (Some(transfer), true, _) => instruction.recognise(transfer).map(Some),
            (None, _, None) => Ok(None),
            _ => Err(Fault::Unknown("Increase's list of transfers with this key is not conclusive.".into())),
        }
    }

    pub async fn fetch(&self, instruction: &Instruction, id: &str) -> Result<Held, Fault> {
        instruction.recognise(self.get(self.url(Some(id))).await?)
    }

    pub async fn send(&self, instruction: &Instruction) -> Result<Held, Fault> {
        let request = self.http.post(self.url(None)).header("Idempotency-Key", &instruction.idempotency_key);
        let problem = match self.call(request.json(&instruction.body)).await? {
            Ok(transfer) => return instruction.recognise(transfer),
            Err(problem) => problem,
        };
        match (problem.kind.as_str(), &problem.resource_id) {
            ("idempotency_key_already_used_error", Some(id)) => self.fetch(instruction, id).await,
            (
                "invalid_parameters_error"
                | "malformed_request_error"
                | "invalid_operation_error"
                | "object_not_found_error",
                _,
            ) => Err(Fault::Refused(problem.describe())),
            _ => Err(Fault::Unknown(problem.describe())),
        }
    }

    async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T, Fault> {
        self.call(self.http.get(url)).await?.map_err(|problem| Fault::Unknown(problem.describe()))
    }

    /// The inner error is the bank's own objection to the request.
    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Result<T, Problem>, Fault> {
        let silent = |error: reqwest::Error| {
            let what = if error.is_timeout() { "did not answer in time" } else { "could not be reached, or hung up" };
            Fault::Unknown(format!("Increase {what}."))
        };
        let response = request.bearer_auth(self.settings.api_key.expose()).send().await.map_err(silent)?;
        let (status, bytes) = (response.status(), response.bytes().await.map_err(silent)?);
        let unreadable = || Fault::Unknown(format!("Increase answered {status}, with nothing to go by."));
        if status.is_success() {
            return serde_json::from_slice(&bytes).map(Ok).map_err(|_| unreadable());
        }
        let problem = serde_json::from_slice::<Problem>(&bytes).ok();
        if status == StatusCode::TOO_MANY_REQUESTS {
            let wait = problem.and_then(|problem| problem.retry_after).unwrap_or_default();
            return Err(Fault::Busy(Duration::from_secs(wait).min(LONGEST_WAIT)));
        }
        problem.filter(|_| status.is_client_error()).map(Err).ok_or_else(unreadable)
    }

    fn url(&self, id: Option<&str>) -> Url {
        let mut url = self.settings.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("ach_transfers").extend(id);
        }
        url
    }
}

impl Problem {
    fn describe(&self) -> String {
        let words = self.detail.as_ref().or(self.title.as_ref()).map_or("", String::as_str);
        format!("Increase answered {}: {}", self.kind, super::plain(words, 300))
    }
}
