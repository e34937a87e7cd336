//! The sandbox bank's routes. It shares no code with Crossfoot's client, and keeps everything in memory.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

pub const API_KEY: &str = "sandbox_key";
pub const ACCOUNT_ID: &str = "account_sandbox";

/// Each text that a transfer may have, and its greatest length.
const TEXTS: [(&str, usize); 7] = [
    ("account_id", 200),
    ("statement_descriptor", 200),
    ("routing_number", 9),
    ("account_number", 17),
    ("company_name", 16),
    ("individual_name", 22),
    ("individual_id", 15),
];

#[derive(Clone, Default)]
struct Bank(Arc<Mutex<Books>>);

#[derive(Default)]
struct Books {
    /// Each with the request that made it.
    transfers: Vec<(Value, Value)>,
    /// Requests to create a transfer, whatever came of them.
    creates: usize,
    faults: HashMap<Call, VecDeque<Fault>>,
    paused: Vec<oneshot::Sender<()>>,
    /// Requests that the bank is still working on.
    busy: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Create,
    LookUp,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Fault {
    ErrorBefore,
    ErrorAfter,
    PauseBefore,
    PauseAfter,
    /// Pauses, and never acts.
    Lose,
    Garble,
    RateLimit,
    Refuse,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Injection {
    on: Call,
    fault: Fault,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing {
    idempotency_key: Option<String>,
    cursor: Option<usize>,
    limit: Option<usize>,
}

pub fn router() -> Router {
    let bank = Bank::default();
    Router::new()
        .route("/ach_transfers", get(list).post(create))
        .route("/ach_transfers/{id}", get(retrieve))
        .route_layer(middleware::from_fn_with_state(bank.clone(), misbehave))
        .route("/ach_transfers/{id}/{step}", post(advance))
        .route("/simulations/ach_transfers/{id}/{step}", post(advance))
        .route("/sandbox", get(state))
        .route("/sandbox/faults", post(inject))
        .route("/sandbox/resume", post(resume))
        .fallback(async || problem(404, "api_method_not_found_error", "No such method."))
        .layer(middleware::from_fn(authenticate))
        .with_state(bank)
}

impl Bank {
    fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().expect("no handler panics")
    }

    async fn pause(&self) {
        let (resume, resumed) = oneshot::channel();
        self.books().paused.push(resume);
        resumed.await.ok();
    }
}

fn problem(status: u16, kind: &str, title: &str) -> Response {
    problem_with(json!({"status": status, "type": kind, "title": title, "detail": null}))
}

fn problem_with(body: Value) -> Response {
    let status = body["status"].as_u64().and_then(|status| StatusCode::from_u16(status as u16).ok());
    (status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), Json(body)).into_response()
}

async fn authenticate(request: Request, next: Next) -> Response {
    if request.headers().get("authorization").is_some_and(|given| *given == format!("Bearer {API_KEY}")) {
        return next.run(request).await;
    }
    problem(401, "invalid_api_key_error", "The API key is not known.")
}

/// In a task of its own, because a bank goes on with a request whose sender has died.
async fn misbehave(State(bank): State<Bank>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, 1 << 20).await else {
        return problem(400, "malformed_request_error", "The body is cut short or too long.");
    };
    let call = if head.method == Method::POST { Call::Create } else { Call::LookUp };
    let fault = {
        let mut books = bank.books();
        books.creates += usize::from(call == Call::Create);
        books.busy += 1;
        books.faults.entry(call).or_default().pop_front()
    };
    let failure = || problem(500, "internal_server_error", "Something went wrong.");
    let work = async move {
        if matches!(fault, Some(Fault::PauseBefore | Fault::Lose)) {
            bank.pause().await;
        }
        let answer = match fault {
            Some(Fault::ErrorBefore | Fault::Lose) => failure(),
            Some(Fault::Refuse) => problem(409, "invalid_operation_error", "The account has too little money."),
            Some(Fault::RateLimit) => problem_with(
                json!({"status": 429, "type": "rate_limited_error", "title": "Slow down.", "detail": null, "retry_after": 1}),
            ),
            _ => next.run(Request::from_parts(head, body.into())).await,
        };
        if fault == Some(Fault::PauseAfter) {
            bank.pause().await;
        }
        bank.books().busy -= 1;
        match fault {
            Some(Fault::ErrorAfter) => failure(),
            Some(Fault::Garble) => "<html>Please wait</html>".into_response(),
            _ => answer,
        }
    };
    tokio::spawn(work).await.unwrap_or_else(|_| failure())
}

async fn create(State(bank): State<Bank>, headers: HeaderMap, body: Bytes) -> Response {
    let is_json = headers.get("content-type").is_some_and(|name| name.as_bytes().starts_with(b"application/json"));
    let Some(request) = serde_json::from_slice(&body).ok().filter(|body: &Value| is_json && body.is_object()) else {
        return problem(400, "malformed_request_error", "The body is not a JSON object.");
    };
    let key = headers.get("idempotency-key").and_then(|key| key.to_str().ok());
    if let Some(fault) = invalid(&request).or(key.filter(|key| key.len() > 200).map(|_| "Idempotency-Key")) {
        return problem(400, "invalid_parameters_error", &format!("{fault} is missing, unknown or not valid."));
    }
    if request["account_id"] != ACCOUNT_ID {
        return problem(404, "object_not_found_error", "No such account.");
    }
    let mut books = bank.books();
    match books.transfers.iter().find(|(transfer, _)| key.is_some_and(|key| transfer["idempotency_key"] == key)) {
        Some((transfer, first)) if *first == request => {
            ([("idempotent-replayed", "true")], Json(transfer)).into_response()
        }
        Some((transfer, _)) => problem_with(json!({
            "status": 409, "type": "idempotency_key_already_used_error", "title": "The key was used for another request.",
            "detail": null, "resource_id": transfer["id"],
        })),
        None => {
            let mut transfer = request.clone();
            transfer["id"] = json!(format!("ach_transfer_{}", books.transfers.len() + 1));
            transfer["status"] =
                json!(if request["require_approval"] == true { "pending_approval" } else { "pending_submission" });
            transfer["idempotency_key"] = json!(key);
            (transfer["settlement"], transfer["return"]) = (Value::Null, Value::Null);
            books.transfers.push((transfer.clone(), request));
            Json(transfer).into_response()
        }
    }
}

/// The name of a parameter that is wrong. As at the real bank, a negative amount is not: it debits the supplier.
fn invalid(request: &Value) -> Option<&str> {
    let fits =
        |value: &Value, most| value.as_str().is_some_and(|text| text.is_ascii() && (1..=most).contains(&text.len()));
    let sound = |name: &str, value: &Value| match name {
        "amount" => value.as_i64().is_some_and(|cents| cents != 0 && cents.unsigned_abs() <= 9_999_999_999),
        "require_approval" => value.is_boolean(),
        "funding" => ["checking", "savings", "loan", "general_ledger"].iter().any(|kind| value == kind),
        "standard_entry_class_code" => value == "corporate_credit_or_debit",
        "routing_number" => value.as_str().is_some_and(|number| {
            let digits: Vec<u32> = number.chars().filter_map(|digit| digit.to_digit(10)).collect();
            let weighted: u32 = digits.iter().zip([3, 7, 1].iter().cycle()).map(|(digit, weight)| digit * weight).sum();
            number.len() == 9 && digits.len() == 9 && weighted.is_multiple_of(10)
        }),
        "addenda" => match value["freeform"]["entries"].as_array().map(Vec::as_slice) {
            Some([entry]) => value["category"] == "freeform" && fits(&entry["payment_related_information"], 80),
            _ => false,
        },
        _ => TEXTS.iter().any(|(known, most)| *known == name && fits(value, *most)),
    };
    let required = ["account_id", "amount", "statement_descriptor", "routing_number", "account_number"];
    let wrong = request.as_object()?.iter().find(|(name, value)| !sound(name, value)).map(|(name, _)| name.as_str());
    wrong.or(required.into_iter().find(|name| request[name].is_null()))
}

async fn list(State(bank): State<Bank>, Query(listing): Query<Listing>) -> Response {
    let (start, limit) = (listing.cursor.unwrap_or(0), listing.limit.unwrap_or(100));
    if !(1..=100).contains(&limit) {
        return problem(400, "invalid_parameters_error", "limit is not from 1 to 100.");
    }
    let books = bank.books();
    let wanted =
        |transfer: &&Value| listing.idempotency_key.as_ref().is_none_or(|key| transfer["idempotency_key"] == *key);
    let mut found = books.transfers.iter().rev().map(|(transfer, _)| transfer).filter(wanted).skip(start);
    let data: Vec<&Value> = found.by_ref().take(limit).collect();
    Json(json!({"data": data, "next_cursor": found.next().map(|_| (start + limit).to_string())})).into_response()
}

async fn retrieve(State(bank): State<Bank>, Path(id): Path<String>) -> Response {
    with_transfer(&bank, &id, |transfer| Json(transfer).into_response())
}

async fn advance(State(bank): State<Bank>, Path((id, step)): Path<(String, String)>) -> Response {
    with_transfer(&bank, &id, |transfer| {
        let status = match (step.as_str(), transfer["status"].as_str().unwrap_or_default()) {
            ("submit", "pending_submission" | "pending_approval") => "submitted",
            ("settle", "pending_submission" | "submitted") => {
                transfer["settlement"] = json!({"settled_at": jiff::Timestamp::now()});
                "submitted"
            }
            ("return", "submitted") => {
                transfer["return"] = json!({"return_reason_code": "no_account"});
                "returned"
            }
            ("cancel", "pending_approval") => "canceled",
            ("reject", "pending_submission") => "rejected",
            _ => return problem(409, "invalid_operation_error", "The transfer's status does not allow that."),
        };
        transfer["status"] = json!(status);
        Json(transfer).into_response()
    })
}

fn with_transfer(bank: &Bank, id: &str, act: impl FnOnce(&mut Value) -> Response) -> Response {
    match bank.books().transfers.iter_mut().find(|(transfer, _)| transfer["id"] == id) {
        Some((transfer, _)) => act(transfer),
        None => problem(404, "object_not_found_error", "No such transfer."),
    }
}

async fn state(State(bank): State<Bank>) -> Json<Value> {
    let books = bank.books();
    let transfers: Vec<&Value> = books.transfers.iter().map(|(transfer, _)| transfer).collect();
    Json(json!({"transfers": transfers, "creates": books.creates, "paused": books.paused.len(), "busy": books.busy}))
}

async fn inject(State(bank): State<Bank>, Json(Injection { on, fault }): Json<Injection>) -> Json<Value> {
    bank.books().faults.entry(on).or_default().push_back(fault);
    Json(json!({}))
}

async fn resume(State(bank): State<Bank>) -> Json<Value> {
    bank.books().paused.clear();
    Json(json!({}))
}
