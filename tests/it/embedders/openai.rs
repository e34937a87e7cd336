//! `POST /embeddings` as OpenAI and Azure OpenAI define it. It refuses what they refuse, and answers out of order.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MEANINGS, serve};

pub const KEY: &str = "sk-test-key";
pub const MODEL: &str = "embedder";

#[derive(Default)]
pub struct Double {
    /// Sent, in turn, in place of the next answers.
    pub faults: Mutex<VecDeque<Response>>,
    /// The inputs of every request that came.
    pub requests: Mutex<Vec<Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    model: String,
    input: Vec<String>,
    dimensions: Option<usize>,
    encoding_format: Option<String>,
}

pub fn start() -> (Arc<Double>, String) {
    let double = Arc::new(Double::default());
    let routes = axum::Router::new().fallback(axum::routing::post(embeddings)).layer(DefaultBodyLimit::disable());
    (double.clone(), serve(routes.with_state(double)))
}

pub fn refusal(status: u16, code: &str, headers: &[(&'static str, &str)]) -> Response {
    let body =
        json!({"error": {"message": format!("Refused for {KEY}."), "type": "error", "param": null, "code": code}});
    let mut response = (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
    for (name, value) in headers {
        response.headers_mut().insert(*name, value.parse().unwrap());
    }
    response
}

async fn embeddings(
    State(double): State<Arc<Double>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let Ok(request) = serde_json::from_value::<Request>(body) else { return refusal(400, "invalid_request", &[]) };
    double.requests.lock().unwrap().push(request.input.clone());
    if let Some(fault) = double.faults.lock().unwrap().pop_front() {
        return fault;
    }
    let has = |name: &str, value: &str| headers.get(name).is_some_and(|sent| sent == value);
    let (bearer, api_key) = (has("authorization", &format!("Bearer {KEY}")), has("api-key", KEY));
    let dated = format!("/openai/deployments/{MODEL}/embeddings?api-version=2024-10-21");
    let authorised = match uri.to_string().as_str() {
        "/v1/embeddings" => bearer,
        "/openai/v1/embeddings" => bearer || api_key,
        path if path == dated => api_key,
        _ => return refusal(404, "not_found", &[]),
    };
    let count = |text: &String| tiktoken_rs::cl100k_base_singleton().count_ordinary(text);
    let tokens: Vec<usize> = request.input.iter().map(count).collect();
    let dimensions = request.dimensions.unwrap_or(8);
    let refused = [
        (!authorised, 401, "invalid_api_key"),
        (request.model != MODEL, 404, "model_not_found"),
        (!(1..=2_048).contains(&tokens.len()), 400, "invalid_input"),
        (!tokens.iter().all(|count| (1..=8_192).contains(count)), 400, "invalid_input"),
        (tokens.iter().sum::<usize>() > 300_000, 400, "max_tokens_per_request"),
        (dimensions == 0 || request.encoding_format.is_some_and(|format| format != "float"), 400, "invalid_request"),
    ];
    if let Some((_, status, code)) = refused.into_iter().find(|(refused, ..)| *refused) {
        return refusal(status, code, &[]);
    }
    let embedding = |(index, text): (usize, &String)| {
        let mut vector = vec![0.0; dimensions];
        let meaning = MEANINGS.iter().position(|words| text.split(' ').any(|word| words.contains(&word)));
        vector[meaning.unwrap_or(dimensions - 1)] = 1.0;
        json!({"object": "embedding", "index": index, "embedding": vector})
    };
    let data: Vec<Value> = request.input.iter().enumerate().rev().map(embedding).collect();
    let usage = json!({"prompt_tokens": tokens.iter().sum::<usize>(), "total_tokens": tokens.iter().sum::<usize>()});
    Json(json!({"object": "list", "model": MODEL, "data": data, "usage": usage})).into_response()
}
