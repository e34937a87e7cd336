//! Payables as an agent meets them over MCP, and as an approver does at the terminal.

use std::process::Output;

use serde_json::json;

use super::bill::{BUYER, IBAN, bill};
use super::company::{Company, act, text};
use crate::support::{Api, Home, Mcp, Revision, each};

fn at_terminal(company: &Company, who: &Api, arguments: &[&str], typed: &str) -> (bool, String) {
    let mut command = company.home.command(arguments);
    command.env("CROSSFOOT_API_KEY", who.key.as_ref().unwrap());
    let Output { status, stdout, stderr } =
        command.stdin(std::fs::File::open(company.home.file("typed", typed)).unwrap()).output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[tokio::test]
async fn an_agent_does_everything_but_decide() {
    let company = Company::open(Home::new().with("CROSSFOOT_PROFILE", "all"), "").await;
    let id = company.ingest(&bill(1, 10)).await;
    // Ben's own key, which holds every scope.
    let mcp = Mcp::over_http(&company.ben, Revision::Of2026).await;
    for tool in ["approve", "reject", "lift_rejection", "correct_invoice", "confirm_invoice", "clear_duplicate"] {
        assert!(mcp.try_call(tool, json!({})).await.is_err(), "{tool}");
    }
    let invoice = json!({"invoice_id": id});
    let open = mcp.call("list_open_invoices", json!({})).await;
    assert_eq!(open, company.agent.get("/open-invoices").await.ok());
    assert_eq!(each(&open["invoices"], "invoice_id"), [&id]);
    let result = mcp.call("three_way_match", invoice.clone()).await;
    assert_eq!(result["matched"], true);
    let requested = mcp.call("request_approval", invoice.clone()).await;
    assert!(!requested.to_string().contains(IBAN), "{requested}");

    let events = company.home.rows("audit_log").await;
    assert_eq!(act(&company.agent, &id, "match", json!({})).await.ok(), result);
    assert_eq!(act(&company.agent, &id, "approvals", json!({})).await.ok(), requested);
    assert_eq!(company.home.rows("audit_log").await, events);

    let approval = text(&requested["approval_id"]);
    let status = async || mcp.call("get_approval_status", json!({"approval_id": approval})).await["status"].take();
    assert!(!at_terminal(&company, &company.agent, &["approve", &approval, "--yes"], "").0);
    for typed in ["", "n\n"] {
        let (done, shown) = at_terminal(&company, &company.ana, &["approve", &approval], typed);
        assert!(
            !done && ["Heron Paper Ltd", IBAN, "100.00", "PO-1"].iter().all(|fact| shown.contains(fact)),
            "{shown}"
        );
    }
    assert_eq!(status().await, "pending");
    assert!(at_terminal(&company, &company.ana, &["approve", &approval], "y\n").0);
    assert_eq!(status().await, "approved");
    let payment = mcp.call("schedule_payment", json!({"invoice_id": id, "idempotency_key": "one"})).await;
    assert!(payment["payment_id"].is_string(), "{payment}");

    let other = company.ingest(&bill(2, 20)).await;
    assert!(at_terminal(&company, &company.ana, &["reject", &company.request(&other).await, "--yes"], "").0);
    assert_eq!(company.invoice(&other).await["status"], "rejected");
    company.assert_bank_receives(IBAN, &["100.00"]).await;
}

#[tokio::test]
async fn the_resources_need_a_key_and_show_no_account() {
    let company = Company::open(Home::new(), "").await;
    let id = company.ingest(&bill(1, 10)).await;
    company.pay(&id).await;
    for revision in [Revision::Of2025, Revision::Of2026] {
        let mcp = Mcp::over_http(&company.agent, revision).await;
        assert_eq!(each(&mcp.resources().await, "uri"), ["crossfoot://policy", "crossfoot://audit/recent"]);
        let policy = mcp.read("crossfoot://policy").await.unwrap();
        assert_eq!([&policy["company"]["name"], &policy["matching"]["price_percent"]], [BUYER, "2"]);
        let recent = mcp.read("crossfoot://audit/recent").await.unwrap();
        assert_eq!(each(&recent["events"], "action")[..2], ["payment_scheduled", "approval_given"]);
        assert_eq!(recent["events"][1]["detail"]["invoice_id"], id);
        assert!(!recent.to_string().contains(IBAN) && !policy.to_string().contains("NL91"));
    }
    let keyless = Mcp::over_stdio(company.home.command(&["mcp"]), Revision::Of2025).await;
    assert_eq!(keyless.resources().await, json!([]));
    assert!(keyless.read("crossfoot://audit/recent").await.is_err());
}

#[test]
fn a_policy_that_cannot_be_read_stops_the_program() {
    let home = Home::new();
    home.file("home/policy.toml", "\u{feff}[approval]\r\nsecond_aprover_above = 5\r\n");
    let run = home.run(&["documents", "list"]);
    assert!(run.code == 2 && run.stderr.contains("unknown field `second_aprover_above`"), "{run:?}");
}
