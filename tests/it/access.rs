//! Who may call. Each refusal has a legitimate twin that succeeds.

use crossfoot::ops::{Access, OPERATIONS, Route};
use reqwest::Method;
use serde_json::json;

use crate::support::{Answer, Api, Home, Mcp, Revision, base64, each, letter, on_both_databases};

on_both_databases!(
    the_first_key_closes_a_running_server_and_revoking_it_does_not_reopen_it,
    a_key_does_what_its_scopes_say_and_refusals_are_audited,
    a_key_limited_to_a_collection_sees_nothing_else,
    secrets_are_neither_stored_nor_logged,
);

async fn get_with(api: &Api, path: &str, headers: &[(&str, &str)]) -> Answer {
    let request = api.request(Method::GET, path);
    Answer::to(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))).await
}

async fn the_first_key_closes_a_running_server_and_revoking_it_does_not_reopen_it(home: Home) {
    let server = home.serve();
    server.get("/documents").await.ok();
    server.with_key("cf_invented").get("/documents").await.refused(401, "unauthenticated");

    let ana = server.with_key(&home.key("ana", &["--scopes", "read"]));
    ana.get("/documents").await.ok();
    for entry in OPERATIONS.iter().filter(|entry| entry.spec.access != Access::Public) {
        let path = entry.spec.route.path();
        let answer = match entry.spec.route {
            Route::Get(_) => server.get(path).await,
            Route::Delete(_) => server.delete(path).await,
            Route::Post(_) | Route::Upload(_) => server.post(path, json!({})).await,
        };
        answer.refused(401, "unauthenticated");
    }
    let mcp = server.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).await;
    mcp.refused(401, "unauthenticated");
    assert!(mcp.headers["www-authenticate"].to_str().unwrap().starts_with("Bearer"));
    for open in ["/health", "/docs", "/openapi.json"] {
        assert_eq!(server.get(open).await.status, 200, "{open}");
    }

    home.json(&["keys", "revoke", each(&home.json(&["keys", "list"])["keys"], "key_id")[0]]);
    assert!(ana.get("/documents").await.refused(401, "unauthenticated").contains("revoked"));
    server.get("/documents").await.refused(401, "unauthenticated");
    home.serve().get("/documents").await.refused(401, "unauthenticated");
    assert_eq!(each(&home.audit().await, "action"), ["user_added", "key_created", "key_revoked", "refused"]);
}

async fn a_key_does_what_its_scopes_say_and_refusals_are_audited(home: Home) {
    let server = home.serve();
    let reader = server.with_key(&home.key("ana", &["--scopes", "read,admin"]));
    let uploader = server.with_key(&home.key("ben", &["--scopes", "ingest"]));
    let pdf = letter("A letter about paperclips");

    assert!(reader.upload("/ingest", "a.pdf", &pdf).await.refused(403, "forbidden").contains("ingest"));
    assert_eq!(home.rows("documents").await, 0);
    let path =
        format!("/documents/{}", uploader.upload("/ingest", "a.pdf", &pdf).await.ok()["doc_id"].as_str().unwrap());
    uploader.get(&path).await.refused(403, "forbidden");
    reader.delete(&path).await.refused(403, "forbidden");
    reader.get(&path).await.ok();
    uploader.delete(&path).await.ok();

    let audit = json!(home.audit().await.as_array().unwrap()[4..]);
    assert_eq!(each(&audit, "action"), ["refused", "document_ingested", "refused", "refused", "document_deleted"]);
    assert_eq!(each(&audit, "user"), ["ana", "ben", "ben", "ana", "ben"]);
}

async fn a_key_limited_to_a_collection_sees_nothing_else(home: Home) {
    let server = home.serve();
    let secret = server.upload("/ingest", "secret.pdf", &letter("A letter about salaries")).await.ok();
    let (doc_id, invoice_id) = (secret["doc_id"].as_str().unwrap(), each(&secret["invoices"], "invoice_id")[0]);
    let north = server.with_key(&home.key("ana", &["--scopes", "read,ingest", "--collections", "north"]));

    let own = north.upload("/ingest", "own.pdf", &letter("A letter about paperclips")).await.ok();
    assert_eq!(own["collection"], "north");
    north.get(&format!("/invoices/{}", each(&own["invoices"], "invoice_id")[0])).await.ok();
    assert_eq!(each(&north.get("/collections").await.ok()["collections"], "name"), ["north"]);
    assert_eq!(each(&north.post("/search", json!({"query": "letter"})).await.ok()["hits"], "filename"), ["own.pdf"]);

    north.get(&format!("/invoices/{invoice_id}")).await.refused(404, "not_found");
    north.get(&format!("/documents/{doc_id}")).await.refused(404, "not_found");
    let in_default = |path: &str| format!("{path}?collection=default").replace("{id}", doc_id);
    for path in ["/documents", "/invoices", "/documents/{id}", "/documents/{id}/file"] {
        north.get(&in_default(path)).await.refused(403, "forbidden");
    }
    north.delete(&in_default("/documents/{id}")).await.refused(403, "forbidden");
    north.post(&in_default("/search"), json!({"query": "salaries"})).await.refused(403, "forbidden");
    north.post(&in_default("/extract"), json!({"doc_id": doc_id})).await.refused(403, "forbidden");
    north.upload(&in_default("/ingest"), "a.pdf", &letter("A planted letter")).await.refused(403, "forbidden");
    assert_eq!(home.rows("documents").await, 2);
}

async fn secrets_are_neither_stored_nor_logged(home: Home) {
    let key = home.key("ana", &["--scopes", "read"]);
    let server = home.serve();
    server.with_key(&key).get("/documents").await.ok();
    let query = sqlx::query_scalar("SELECT secret_hash FROM api_keys");
    let stored: String = query.fetch_one(&mut home.database().await).await.unwrap();
    for place in [stored, home.audit().await.to_string(), server.log(), home.json(&["keys", "list"]).to_string()] {
        assert!(!place.contains(&key[3..]), "{place}");
    }
}

#[tokio::test]
async fn the_server_listens_beyond_loopback_only_once_a_key_exists() {
    let home = Home::new();
    let run = home.run(&["serve", "--bind", "0.0.0.0:0"]);
    assert!(run.code == 1 && run.stderr.contains("keys create"), "{run:?}");

    let key = home.key("ana", &["--scopes", "read"]);
    home.serve_on("0.0.0.0:0").with_key(&key).get("/documents").await.ok();
}

#[tokio::test]
async fn host_and_origin_are_checked_on_every_route() {
    let home = Home::new().with("CROSSFOOT_ALLOWED_HOSTS", "AP.example.test, other.example.test");
    let server = home.serve();
    for path in ["/documents", "/health", "/docs", "/openapi.json", "/mcp", "/no-such-route"] {
        for header in [
            ("host", "stranger.example.test"),
            ("host", "localhost.example.test"),
            ("origin", "https://stranger.example.test"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
        ] {
            get_with(&server, path, &[header]).await.refused(403, "forbidden");
        }
    }
    get_with(&server, "/documents", &[("origin", &server.url)]).await.ok();
    get_with(&server, "/documents", &[("host", "localhost:9"), ("origin", "http://localhost:9")]).await.ok();
    get_with(&server, "/health", &[("host", "ap.example.test"), ("origin", "https://ap.example.test")]).await.ok();
}

#[tokio::test]
async fn a_caller_behind_a_local_proxy_is_not_local() {
    let home = Home::new().with("CROSSFOOT_ALLOWED_HOSTS", "ap.example.test");
    let server = home.serve();
    let proxied = [("host", "ap.example.test"), ("x-forwarded-for", "192.0.2.1")];
    for header in proxied {
        get_with(&server, "/documents", &[header]).await.refused(401, "unauthenticated");
    }
    get_with(&server.with_key(&home.key("ana", &["--scopes", "read"])), "/documents", &proxied).await.ok();
}

#[tokio::test]
async fn a_path_works_for_a_process_and_never_over_http() {
    let home = Home::new();
    let server = home.serve();
    let by_path = json!({"path": home.file("a.pdf", letter("A letter about paperclips"))});
    server.post("/ingest", by_path.clone()).await.refused(403, "forbidden");
    server.post("/extract", by_path.clone()).await.refused(403, "forbidden");
    let over_http = Mcp::over_http(&server, Revision::Of2025).await;
    assert_eq!(over_http.call("ingest_document", by_path.clone()).await["error"]["code"], "forbidden");
    assert_eq!(home.rows("documents").await, 0);

    let over_stdio = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await;
    assert_eq!(over_stdio.call("ingest_document", by_path).await["filename"], "a.pdf");
}

#[tokio::test]
async fn an_agents_key_can_never_approve_or_correct() {
    let home = Home::new();
    home.key("ana", &["--scopes", "approve,correct"]);
    let create = |scopes| home.run(&["keys", "create", "--user", "ANA", "--agent", "--scopes", scopes]).code;
    assert_eq!(["read,approve", "correct", "read,pay"].map(create), [1, 1, 0]);
    assert_eq!(each(&home.json(&["keys", "list"])["keys"], "user"), ["ana", "ana"]);
    assert_eq!(home.run(&["users", "add", "Ana"]).code, 1);
    assert_eq!(each(&home.audit().await, "action")[2..], ["refused", "refused", "key_created", "refused"]);
}

#[tokio::test]
async fn over_mcp_a_key_is_its_owners_agent_and_sees_only_what_it_may_call() {
    let home = Home::new();
    let server = home.serve();
    let uploader = server.with_key(&home.key("ana", &["--scopes", "ingest,approve"]));
    let mcp = Mcp::over_http(&uploader, Revision::Of2026).await;
    assert_eq!(each(&mcp.tools().await, "name"), ["ingest_document", "delete_document"]);
    assert_eq!(mcp.call("list_documents", json!({})).await["error"]["code"], "forbidden");

    mcp.call("ingest_document", json!({"pdf_base64": base64(&letter("Sent by an agent"))})).await;
    uploader.upload("/ingest", "a.pdf", &letter("Sent by a person")).await.ok();
    let audit = home.audit().await;
    assert!(
        each(&audit, "caller")[3].starts_with("agent:ana/") && each(&audit, "caller")[4].starts_with("ana/"),
        "{audit}"
    );
}

#[tokio::test]
async fn the_cli_and_stdio_act_as_the_configured_key() {
    let home = Home::new();
    let key = home.key("ana", &["--scopes", "read"]);
    home.file("a.pdf", letter("A letter about paperclips"));
    home.json(&["ingest", "a.pdf"]);

    let home = home.with("CROSSFOOT_API_KEY", &key);
    assert_eq!(home.run(&["--json", "ingest", "a.pdf"]).lines()[0]["error"]["code"], "forbidden");
    assert_eq!(each(&home.json(&["documents", "list"])["documents"], "filename"), ["a.pdf"]);
    let tools = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await.tools().await;
    assert!(each(&tools, "name").contains(&"get_invoice") && !each(&tools, "name").contains(&"delete_document"));

    let home = home.with("CROSSFOOT_API_KEY", "cf_invented");
    assert_eq!([home.run(&["documents", "list"]).code, home.run(&["mcp"]).code], [1, 1]);
}
