use std::process::Stdio;
use std::sync::atomic::Ordering;

use serde_json::json;

use super::hub;
use crate::support::{Home, each, letter, repository};

fn using(hub: &str, model: &str) -> Home {
    let home = Home::new().with("CROSSFOOT_EMBEDDER", "local").with("CROSSFOOT_MODEL_HUB", hub);
    home.file("car.pdf", letter("Repairs to the car"));
    home.file("chair.pdf", letter("A new chair"));
    home.with("CROSSFOOT_EMBEDDING_MODEL", model)
}

fn found(home: &Home, query: &str) -> Vec<String> {
    each(&home.json(&["search", query])["hits"], "filename").into_iter().map(str::to_owned).collect()
}

#[test]
fn two_processes_download_a_model_once() {
    let (hub, url) = hub::start();
    let home = using(&url, "acme/tiny");
    let ingest = |file| home.command(&["--json", "ingest", file]).stdout(Stdio::piped()).spawn().unwrap();
    for process in [ingest("car.pdf"), ingest("chair.pdf")] {
        let output = process.wait_with_output().unwrap();
        assert!(output.status.success());
        serde_json::from_slice::<serde_json::Value>(&output.stdout).expect("stdout holds the result alone");
    }
    assert_eq!(found(&home, "automobile"), ["car.pdf"]);
    assert_eq!(*hub.downloads.lock().unwrap(), ["tokenizer.json", "onnx/model.onnx"]);
}

#[tokio::test]
async fn without_the_model_keywords_work_and_vectors_follow_later() {
    let (hub, url) = hub::start();
    hub.down.store(true, Ordering::SeqCst);
    let home = using(&url, "acme/tiny");
    let server = home.serve();
    server.upload("/ingest", "car.pdf", &letter("Repairs to the car")).await.ok();
    let answer = loop {
        let answer = server.post("/search", json!({"query": "repairs"})).await.ok();
        if !answer["warning"].as_str().unwrap().contains("not ready yet") {
            break answer;
        }
    };
    assert_eq!((each(&answer["hits"], "filename"), &answer["pending_vectors"]), (vec!["car.pdf"], &json!(1)));
    assert!(answer["warning"].as_str().unwrap().contains("could not be downloaded: the hub answered 503"), "{answer}");
    assert!(server.get("/health").await.ok().to_string().contains("could not be downloaded"));
    drop(server);

    hub.down.store(false, Ordering::SeqCst);
    home.run(&["ingest", "chair.pdf"]).success();
    assert_eq!(found(&home, "automobile"), ["car.pdf"]);
}

#[test]
fn a_search_command_finishes_the_download_that_it_starts() {
    let (hub, url) = hub::start();
    hub.down.store(true, Ordering::SeqCst);
    let home = using(&url, "acme/tiny");
    assert_eq!(home.run(&["ingest", "car.pdf"]).code, 1);

    hub.down.store(false, Ordering::SeqCst);
    hub.slow.store(true, Ordering::SeqCst);
    assert_eq!(found(&home, "repairs"), ["car.pdf"]);
    assert_eq!(*hub.downloads.lock().unwrap(), ["tokenizer.json", "onnx/model.onnx"]);
}

#[test]
fn a_default_model_with_another_hash_is_not_kept() {
    let home = using(&hub::start().1, crossfoot::embed::DEFAULT_MODEL);
    let run = home.run(&["ingest", "car.pdf"]);
    assert!(run.stderr.contains("tokenizer.json does not have the expected SHA-256 hash"), "{run:?}");
    let mut files = walkdir::WalkDir::new(home.scratch()).into_iter().map(Result::unwrap);
    assert!(!files.any(|file| file.file_name() == "tokenizer.json"));
    assert_eq!(found(&home, "repairs"), ["car.pdf"]);
}

#[tokio::test]
async fn other_weights_are_refused_until_a_reindex() {
    let home = using(&hub::start().1, "./model");
    home.file("model/tokenizer.json", hub::tokenizer());
    home.file("model/model.onnx", hub::weights(1.0));
    home.run(&["ingest", "car.pdf"]).success();

    home.file("model/model.onnx", hub::weights(2.0));
    for command in [["search", "automobile"], ["ingest", "chair.pdf"]] {
        let run = home.run(&command);
        assert!(run.stderr.contains("`crossfoot reindex`"), "{run:?}");
    }
    assert_eq!(home.rows("vectors WHERE vector IS NOT NULL").await, 1);

    home.file("model/model.onnx", "not a model");
    assert!(home.run(&["reindex"]).stderr.contains("cannot be used"));
    assert_eq!(home.rows("vectors WHERE vector IS NOT NULL").await, 1);

    home.file("model/model.onnx", hub::weights(2.0));
    assert_eq!(home.json(&["reindex"])["vectors"], 2);
    assert_eq!([found(&home, "automobile"), found(&home, "seat")], [["car.pdf"], ["chair.pdf"]]);
}

#[test]
#[ignore = "needs the default model, which it downloads"]
fn the_default_model_finds_by_meaning() {
    let passed_on = std::env::vars().filter(|(name, _)| name.starts_with("SSL_CERT_") || name.ends_with("_PROXY"));
    let home = passed_on.fold(Home::new(), |home, (name, value)| home.with(&name, &value));
    let home = home.with("CROSSFOOT_EMBEDDER", "local");
    home.run(&["ingest", repository("samples").to_str().unwrap()]).success();
    for (query, wanted) in [
        ("what happens if we settle the bill too slowly", "terms-page.pdf"),
        ("wifi equipment", "us-sales-tax.pdf"),
        ("fasteners", "multi-page.pdf"),
    ] {
        assert_eq!(found(&home, query)[0], wanted, "{query}");
    }
}
