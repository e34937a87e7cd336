//! MCP through a real client, and the three interfaces side by side.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Mcp, Revision, base64, each, letter, on_both_databases, sample};

on_both_databases!(a_server_a_stdio_process_and_the_cli_share_one_home);

async fn a_server_a_stdio_process_and_the_cli_share_one_home(home: Home) {
    let server = home.serve();
    let mcp = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await;
    let by_mcp = json!({"pdf_base64": base64(&letter("A letter about walruses")), "filename": "walruses.pdf"});
    let by_rest = letter("A letter about pelicans");
    home.file("gazelles.pdf", letter("A letter about gazelles"));
    let (rest, _, cli) = tokio::join!(
        server.upload("/ingest", "pelicans.pdf", &by_rest),
        mcp.call("ingest_document", by_mcp),
        tokio::process::Command::from(home.command(&["ingest", "gazelles.pdf"])).output(),
    );
    assert!(cli.unwrap().status.success());

    let searches = async |query: &str| {
        let arguments = json!({"query": query});
        let rest = server.post("/search", arguments.clone()).await.ok();
        [rest, mcp.call("search_documents", arguments).await, home.json(&["search", query])]
    };
    for animal in ["pelicans", "walruses", "gazelles"] {
        for answer in searches(animal).await {
            assert_eq!(answer["hits"][0]["filename"], format!("{animal}.pdf"), "{answer}");
        }
    }
    mcp.call("delete_document", json!({"doc_id": rest.ok()["doc_id"]})).await;
    for answer in searches("pelicans").await {
        assert!(!each(&answer["hits"], "filename").contains(&"pelicans.pdf"), "{answer}");
    }
}

#[tokio::test]
async fn rest_mcp_and_the_cli_give_identical_results_and_errors() {
    let home = Home::new();
    let pdf = sample("terms-page.pdf");
    home.file("terms.pdf", &pdf);
    let stored = home.json(&["ingest", "terms.pdf"]);
    let (doc_id, invoice_id) = (stored["doc_id"].as_str().unwrap(), each(&stored["invoices"], "invoice_id")[0]);
    let server = home.serve();
    let mut clients = Vec::new();
    for revision in [Revision::Of2025, Revision::Of2026] {
        clients.push(Mcp::over_http(&server, revision).await);
        clients.push(Mcp::over_stdio(home.command(&["mcp"]), revision).await);
    }

    let search = json!({"query": "late payment penalty", "top_k": 3});
    let file = json!({"pdf_base64": base64(&pdf), "filename": "terms.pdf"});
    let cases = [
        ("ingest_document", file.clone(), server.upload("/ingest", "terms.pdf", &pdf).await, 200),
        (
            "ingest_document",
            json!({"pdf_base64": base64(b"text")}),
            server.upload("/ingest", "a.txt", b"text").await,
            415,
        ),
        ("search_documents", search.clone(), server.post("/search", search).await, 200),
        ("extract_invoice", file, server.upload("/extract", "terms.pdf", &pdf).await, 200),
        ("extract_invoice", json!({"doc_id": doc_id}), server.post("/extract", json!({"doc_id": doc_id})).await, 200),
        ("list_invoices", json!({"limit": 1}), server.get("/invoices?limit=1").await, 200),
        ("list_invoices", json!({"limt": "1"}), server.get("/invoices?limt=1").await, 400),
        ("get_invoice", json!({"invoice_id": invoice_id}), server.get(&format!("/invoices/{invoice_id}")).await, 200),
        ("list_documents", json!({}), server.get("/documents").await, 200),
        ("get_document", json!({"doc_id": doc_id}), server.get(&format!("/documents/{doc_id}")).await, 200),
        ("delete_document", json!({"doc_id": "none"}), server.delete("/documents/none").await, 404),
        ("list_collections", json!({}), server.get("/collections").await, 200),
    ];
    for tool in each(&clients[0].tools().await, "name") {
        assert!(cases.iter().any(|(name, ..)| *name == tool), "{tool} is not compared");
    }
    for (tool, arguments, rest, status) in cases {
        assert_eq!(rest.status, status, "{tool}: {}", rest.text());
        for client in &clients {
            assert_eq!(client.call(tool, arguments.clone()).await, rest.json(), "{tool}");
        }
        let cli = home.run(&["call", tool, &arguments.to_string()]);
        assert_eq!((cli.lines(), cli.code == 0), (json!([rest.json()]), status == 200), "{tool}");
    }
}

/// As a desktop client starts it. The `.env` is what keeps the test from downloading a model.
#[tokio::test]
async fn mcp_works_from_the_root_folder_with_only_home_set() {
    let user = Home::new();
    let home =
        if cfg!(target_os = "macos") { "Library/Application Support/crossfoot" } else { ".local/share/crossfoot" };
    let env_file = user.file(&format!("{home}/.env"), "CROSSFOOT_EMBEDDER=hashing\n");
    let mut command = Command::new(env!("CARGO_BIN_EXE_crossfoot"));
    command.arg("mcp").env_clear().env("HOME", user.scratch()).current_dir("/");

    let mcp = Mcp::over_stdio(command, Revision::Of2025).await;
    mcp.call("ingest_document", json!({"path": user.file("terms.pdf", sample("terms-page.pdf"))})).await;
    let answer = mcp.call("search_documents", json!({"query": "late payment penalty"})).await;
    assert_eq!(answer["hits"][0]["filename"], "terms.pdf", "{answer}");
    assert!(env_file.with_file_name("data").join("crossfoot.db").exists());
}

#[tokio::test]
async fn a_file_larger_than_the_transports_own_limits_gets_through() {
    let home = Home::new();
    let server = home.serve();
    let mut pdf = letter("A heavy letter");
    pdf.resize(13 << 20, b'\n');
    let arguments = json!({"pdf_base64": base64(&pdf)});
    let over_stdio = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await;
    for mcp in [Mcp::over_http(&server, Revision::Of2025).await, over_stdio] {
        assert_eq!(mcp.call("ingest_document", arguments.clone()).await["size_bytes"], pdf.len());
    }
}

#[tokio::test]
async fn a_profile_limits_both_listing_and_calling() {
    let offered = async |profile: &str, tool| {
        let home = Home::new().with("CROSSFOOT_PROFILE", profile);
        let mcp = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await;
        let listed = each(&mcp.tools().await, "name").contains(&tool);
        assert_eq!(listed, mcp.try_call(tool, json!({})).await.is_ok(), "{tool} in {profile}");
        listed
    };
    assert!(offered("documents", "list_documents").await);
    assert!(offered("all", "list_documents").await);
    assert!(!offered("sales", "list_documents").await);
    assert!(!offered("all", "download_document").await);
}

#[test]
fn each_revision_is_answered_in_kind_and_stdout_holds_only_the_protocol() {
    let home = Home::new();
    let ask = |request: Value| {
        let input = std::fs::File::open(home.file("input", format!("{request}\n"))).unwrap();
        let output = home.command(&["mcp"]).stdin(input).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["result"].take()
    };
    let params =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let initialised = ask(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}));
    assert_eq!(initialised["protocolVersion"], "2025-11-25");

    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let listed = ask(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}));
    assert_eq!([&listed["resultType"], &listed["cacheScope"]], ["complete", "private"]);
}
