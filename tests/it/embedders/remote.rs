use axum::response::IntoResponse;
use crossfoot::embed::{Config, Embedder, Remote, Service};
use serde_json::json;

use super::openai::{self, KEY, MODEL, refusal};
use crate::support::{Home, each, letter};

fn using(embedder: &str, url: &str) -> Home {
    let home = Home::new().with("CROSSFOOT_EMBEDDER", embedder).with("CROSSFOOT_EMBEDDING_URL", url);
    home.file("in/car.pdf", letter("Repairs to the car"));
    home.file("in/car-again.pdf", letter("Repairs to the car 2"));
    home.file("in/chair.pdf", letter("A new chair"));
    home.with("CROSSFOOT_EMBEDDING_MODEL", MODEL).with("CROSSFOOT_EMBEDDING_API_KEY", KEY)
}

fn client(url: &str) -> Embedder {
    let (url, key) = (format!("{url}/v1"), Some(KEY.into()));
    Embedder::new(Config::Remote(Remote { service: Service::OpenAi, url, key, model: MODEL.into(), dimensions: None }))
}

#[test]
fn openai_and_both_azure_apis_find_by_meaning_and_embed_each_text_once() {
    for (embedder, path, version) in
        [("openai", "/v1/", ""), ("azure", "/", ""), ("azure", "/openai/v1", ""), ("azure", "", "2024-10-21")]
    {
        let (double, url) = openai::start();
        let home = using(embedder, &format!("{url}{path}")).with("CROSSFOOT_EMBEDDING_API_VERSION", version);
        home.run(&["ingest", "in"]).success();
        assert_eq!(each(&home.json(&["search", "seat"])["hits"], "filename"), ["chair.pdf"]);
        let mut sent = double.requests.lock().unwrap().concat();
        sent.sort();
        assert_eq!(sent, ["A new chair", "Repairs to the car", "seat"]);
    }
}

#[tokio::test]
async fn an_outage_leaves_keyword_search_and_other_dimensions_are_refused() {
    let (double, url) = openai::start();
    let home = using("openai", &format!("{url}/v1"));
    home.run(&["ingest", "in"]).success();
    let server = home.serve();
    double.faults.lock().unwrap().push_back(refusal(401, "invalid_api_key", &[]));
    let answer = server.post("/search", json!({"query": "chair"})).await.ok();
    assert_eq!(each(&answer["hits"], "filename"), ["chair.pdf"]);
    for said in [answer["warning"].to_string(), server.get("/health").await.text()] {
        assert!(said.contains("401") && !said.contains(KEY), "{said}");
    }
    assert_eq!(server.post("/search", json!({"query": "chair"})).await.ok().get("warning"), None);

    let home = home.with("CROSSFOOT_EMBEDDING_DIMENSIONS", "4");
    assert!(home.run(&["search", "chair"]).stderr.contains("`crossfoot reindex`"));
    assert_eq!(home.json(&["reindex"])["dimension"], 4);
    let refusal = server.post("/search", json!({"query": "chair"})).await.refused(409, "model_mismatch");
    assert!(refusal.contains("`crossfoot reindex`"));
}

#[tokio::test]
async fn requests_stay_within_the_limits_and_vectors_keep_their_order() {
    let (double, url) = openai::start();
    let short = (0..2_100).map(|n| ["car", "chair", "tea"][n % 3].to_owned());
    let texts: Vec<String> = short.chain(vec!["1 ".repeat(3_900); 40]).collect();
    let vectors = client(&url).embed(texts).await.unwrap().vectors;
    assert_eq!(vectors.len(), 2_140);
    assert!(vectors[..2_100].iter().enumerate().all(|(n, vector)| vector[n % 3] == 1.0));
    assert_eq!(double.requests.lock().unwrap().len(), 3);
}

#[tokio::test]
async fn only_passing_faults_are_tried_again() {
    let soon = [("retry-after-ms", "1")];
    let cases = [
        (vec![refusal(429, "rate_limit_exceeded", &soon), refusal(408, "timeout", &[("retry-after", "0")])], 3, true),
        (vec![(axum::http::StatusCode::BAD_GATEWAY, soon, "<html>").into_response()], 2, true),
        (vec![refusal(400, "odd", &[("x-should-retry", "true"), soon[0]])], 2, true),
        ((0..3).map(|_| refusal(503, "overloaded", &soon)).collect(), 3, false),
        (vec![refusal(500, "odd", &[("x-should-retry", "false")])], 1, false),
        (vec![refusal(429, "project_spend_limit_exceeded", &soon)], 1, false),
        (vec![refusal(429, "rate_limit_exceeded", &[("retry-after", "121")])], 1, false),
        (vec![refusal(429, "rate_limit_exceeded", &[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])], 1, false),
        (vec![refusal(400, "content_filter", &soon)], 1, false),
        (vec![axum::Json(json!({"data": []})).into_response()], 1, false),
    ];
    for (case, (faults, requests, succeeds)) in cases.into_iter().enumerate() {
        let (double, url) = openai::start();
        double.faults.lock().unwrap().extend(faults);
        let outcome = client(&url).embed(vec!["car".into()]).await;
        assert_eq!((double.requests.lock().unwrap().len(), outcome.is_ok()), (requests, succeeds), "case {case}");
    }
}
