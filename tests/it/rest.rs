//! HTTP's own business: every fault in the one error shape, the docs page, the log, stopping.

use reqwest::Method;
use reqwest::multipart::{Form, Part};
use serde_json::json;

use crate::support::{Answer, Home, base64, letter};

#[tokio::test]
async fn every_fault_of_a_request_has_the_error_shape_and_names_its_cause() {
    let home = Home::new();
    let server = home.serve();
    server.get("/no-such-route").await.refused(404, "not_found");
    for path in ["/ingest", "/mcp"] {
        let answer = server.get(path).await;
        answer.refused(405, "invalid_argument");
        assert_eq!(answer.headers["allow"], "POST");
    }
    server.delete("/docs").await.refused(405, "invalid_argument");

    let post = |path| server.request(Method::POST, path);
    let get = |path| server.request(Method::GET, path);
    let file = || Part::bytes(letter("A letter")).file_name("a.pdf");
    let cases = [
        (post("/search").body("{\"query\": "), "not valid JSON"),
        (post("/search").body("[]"), "not a JSON object"),
        (post("/search"), "missing field `query`"),
        (post("/search").json(&json!({"query": "a", "topk": 3})), "`topk`"),
        (post("/search").json(&json!({"query": "a", "top_k": "3"})), "`top_k`"),
        (post("/search?query=b").json(&json!({"query": "a"})), "twice"),
        (get("/documents?limit=many"), "`limit`"),
        (get("/documents?limit=0"), "from 1 to 500"),
        (get("/documents?cursor=7"), "next_cursor"),
        (get("/documents?colection=north"), "`colection`"),
        (get("/documents/%ff"), "UTF-8"),
        (get("/documents/a%00"), "NUL"),
        (get("/invoices?verdict=fine"), "needs_review"),
        (get("/invoices?date_from=21.03.2026"), "YYYY-MM-DD"),
        (get("/invoices?amount_min=1,000"), "1250.50"),
        (get("/invoices?date_from=2026-03-22&date_to=2026-03-21"), "date_from is after date_to"),
        (get("/invoices?amount_min=2&amount_max=1"), "amount_min is above amount_max"),
        (post("/ingest"), "no file"),
        (post("/ingest").body(letter("A bare body")), "multipart field `file`"),
        (post("/ingest").json(&json!({"pdf_base64": "not base64!"})), "base64"),
        (post("/ingest").header("content-type", "multipart/form-data").body("x"), "boundary"),
        (post("/ingest").header("content-type", "multipart/form-data; boundary=b").body("--b\r\ncut"), "malformed"),
        (post("/ingest").multipart(Form::new().part("pdf", file())), "`pdf`"),
        (post("/ingest").multipart(Form::new().part("file", file()).part("file", file())), "several files"),
        (post("/extract").multipart(Form::new().part("file", file()).text("doc_id", "abc")), "not both"),
    ];
    for (request, cause) in cases {
        let said = Answer::to(request).await.refused(400, "invalid_argument");
        assert!(said.contains(cause), "{said:?} does not mention {cause:?}");
    }
    assert_eq!(home.rows("documents").await, 0);
}

#[tokio::test]
async fn requests_are_taken_as_clients_really_send_them() {
    let home = Home::new();
    let server = home.serve();
    let post = |path| server.request(Method::POST, path);
    let file = || Part::bytes(letter("A letter")).file_name("a.pdf");

    let blank_field = Form::new().part("file", file()).text("collection", "");
    assert_eq!(Answer::to(post("/ingest").multipart(blank_field)).await.ok()["collection"], "default");
    let field_last = Form::new().part("file", file()).text("collection", "north");
    assert_eq!(Answer::to(post("/ingest").multipart(field_last)).await.ok()["collection"], "north");

    let wrapped =
        base64(&letter("A letter")).as_bytes().chunks(76).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n");
    let with_nulls = json!({"pdf_base64": wrapped, "path": "", "collection": null});
    assert_eq!(server.post("/ingest", with_nulls).await.ok()["already_stored"], true);

    let quoted =
        Form::new().part("file", Part::bytes(letter("Another")).file_name("%22b%22.pdf")).percent_encode_noop();
    assert_eq!(Answer::to(post("/ingest?collection=north").multipart(quoted)).await.ok()["filename"], "\"b\".pdf");

    Answer::to(post("/search").body("\u{feff}{\"query\": \"saved by Notepad\"}")).await.ok();
    let as_curl_does = post("/search").header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(Answer::to(as_curl_does.body(r#"{"query": "letter"}"#)).await.ok()["hits"][0]["filename"], "a.pdf");
}

#[tokio::test]
async fn an_oversized_message_is_refused_by_name_and_a_long_argument_is_not_echoed() {
    let home = Home::new().with("CROSSFOOT_MAX_FILE_MB", "1");
    let server = home.serve();
    let huge = json!({"pdf_base64": "A".repeat(4 << 20)});
    assert!(
        server.post("/ingest", huge.clone()).await.refused(413, "limit_exceeded").contains("CROSSFOOT_MAX_FILE_MB")
    );
    let mcp = server.request(Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
    Answer::to(mcp.json(&huge)).await.refused(413, "limit_exceeded");
    assert!(
        server.post("/extract", json!({"doc_id": "x".repeat(500_000)})).await.refused(404, "not_found").len() < 2_000
    );
}

#[tokio::test]
async fn the_docs_page_needs_nothing_but_the_server() {
    let home = Home::new();
    let server = home.serve();
    let page = server.get("/docs").await;
    assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'self';"));
    let html = page.text();
    let assets: Vec<&str> = html.split('"').filter(|part| part.ends_with(".js") || part.ends_with(".css")).collect();
    assert_eq!(assets.len(), 3);
    for asset in assets {
        assert!(asset.starts_with("/docs/"), "{asset}");
        assert_eq!(server.get(asset).await.status, 200, "{asset}");
    }
    assert_eq!(server.get("/openapi.json").await.ok(), crossfoot::rest::openapi());
}

#[tokio::test]
async fn health_names_the_providers() {
    let home = Home::new();
    let health = home.serve().get("/health").await.ok();
    assert_eq!([&health["status"], &health["database"], &health["ocr"]], ["ok", "sqlite", "off"]);
    assert!(health["search"].to_string().contains("hashing"), "{health}");
}

#[tokio::test]
async fn each_call_logs_one_line_under_its_request_id() {
    let home = Home::new();
    let server = home.serve();
    let answers =
        [(server.get("/documents").await, "ok"), (server.get("/documents?limit=0").await, "invalid_argument")];
    let log = server.log();
    for (answer, status) in answers {
        let id = answer.headers["x-request-id"].to_str().unwrap();
        let line = format!("id={id} caller=(local) operation=list_documents version=1 status={status} ms=");
        assert_eq!(log.matches(&line).count(), 1, "{log}");
    }
    assert_eq!(log.matches("operation=").count(), 2, "{log}");
}

#[tokio::test]
async fn the_server_stops_cleanly_on_a_signal() {
    let home = Home::new();
    let server = home.serve();
    server.upload("/ingest", "a.pdf", &letter("A letter")).await.ok();
    assert!(server.terminate().success());
}
