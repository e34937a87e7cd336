//! The Python MCP clients that users run, driven by the scripts in `tests/clients`. Each needs an interpreter that has
//! the script's requirements; the two cannot share one.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, base64, each, repository, sample};

async fn drive(interpreter: &str, script: &str, mode: &[&str]) {
    let python = std::env::var(interpreter).unwrap_or_else(|_| panic!("{interpreter} names a Python interpreter"));
    for transport in ["http", "stdio"] {
        let home = Home::new();
        let key = home.key("ana", &["--scopes", "read,ingest,pay"]);
        let home = home.with("CROSSFOOT_API_KEY", &key);
        let server = home.serve();
        let stored = server.with_key(&key).upload("/ingest", "wrong.pdf", &sample("wrong-subtotal.pdf")).await.ok();
        let (doc_id, invoice_id) = (&stored["doc_id"], &stored["invoices"][0]["invoice_id"]);
        let target = match transport {
            "http" => json!({"url": format!("{}/mcp", server.url), "key": key}),
            _ => json!({"command": env!("CARGO_BIN_EXE_crossfoot"), "env": home.variables()}),
        };
        let calls = json!([
            ["ingest_document", {"pdf_base64": base64(&sample("terms-page.pdf")), "filename": "terms.pdf"}],
            ["search_documents", {"query": "late payment penalty"}],
            ["extract_invoice", {"doc_id": doc_id}],
            ["list_invoices", {"verdict": "invalid"}],
            ["get_invoice", {"invoice_id": invoice_id}],
            ["list_documents", {"limit": 1}],
            ["get_document", {"doc_id": doc_id}],
            ["list_open_invoices", {}],
            ["three_way_match", {"invoice_id": invoice_id}],
            ["request_approval", {"invoice_id": invoice_id}],
            ["get_approval_status", {"approval_id": "apr_0"}],
            ["schedule_payment", {"invoice_id": invoice_id, "idempotency_key": "first-try"}],
            ["get_payment", {"payment_id": "pay_0"}],
            ["list_payments", {}],
            ["delete_document", {"doc_id": doc_id}],
            ["list_collections", {}],
            ["get_document", {"doc_id": doc_id}],
        ]);
        let plan = home.file("plan.json", json!({"server": target, "calls": calls}).to_string());
        let mut command = Command::new(&python);
        command.env_clear().arg("-B").arg(repository("tests/clients").join(script)).arg(plan).args(mode);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{transport}: {}", String::from_utf8_lossy(&output.stderr));

        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let (called, results) = (calls.as_array().unwrap(), &report["results"]);
        let listed: BTreeSet<_> = report["tools"].as_array().unwrap().iter().map(Value::as_str).collect();
        assert_eq!(listed, called.iter().map(|call| call[0].as_str()).collect());
        assert_eq!(results[0]["invoices"][0]["total"], "1391.52");
        assert_eq!(results[1]["hits"][0]["filename"], "terms.pdf");
        assert_eq!(results[2]["results"][0]["verdict"], "invalid");
        assert_eq!(each(&results[3]["invoices"], "invoice_number"), ["QP-88213"]);
        assert_eq!(results[4]["reading"], results[2]["results"][0]);
        assert_eq!(each(&results[5]["documents"], "filename"), ["terms.pdf"]);
        assert_eq!(each(&results[7]["invoices"], "invoice_number"), ["BH/26/0417", "QP-88213"]);
        let refusals = [8, 9, 10, 11, 12].map(|call| &results[call]["error"]["code"]);
        assert_eq!(refusals, ["invoice_not_valid", "invoice_not_valid", "not_found", "invoice_not_valid", "not_found"]);
        assert_eq!(results[13]["payments"], json!([]));
        assert_eq!(results[6], results[14]["deleted"]);
        assert_eq!(results[15]["collections"][0]["documents"], 1);
        assert_eq!(results[16]["error"]["code"], "not_found");
        if let [revision] = mode {
            assert_eq!(report["revision"], *revision);
        }
    }
}

#[tokio::test]
#[ignore = "needs CROSSFOOT_TEST_MCP_PYTHON, a Python with tests/clients/requirements-mcp.txt"]
async fn the_official_python_client_lists_and_calls_every_tool() {
    for revision in ["2025-11-25", "2026-07-28"] {
        drive("CROSSFOOT_TEST_MCP_PYTHON", "official_client.py", &[revision]).await;
    }
}

#[tokio::test]
#[ignore = "needs CROSSFOOT_TEST_LANGCHAIN_PYTHON, a Python with tests/clients/requirements-langchain.txt"]
async fn langchain_lists_and_calls_every_tool() {
    drive("CROSSFOOT_TEST_LANGCHAIN_PYTHON", "langchain_client.py", &[]).await;
}
