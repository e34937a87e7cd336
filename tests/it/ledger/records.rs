//! The rules about each kind of record.

use crossfoot::domain::{Party, Payment};
use crossfoot::erp::Erp;
use serde_json::{Value, json};

use super::{import_samples, lines, staff};
use crate::support::{Api, Home, Mcp, Revision, each, on_both_databases, sample};

on_both_databases!(
    an_account_takes_two_people_to_set_and_to_change,
    an_agent_cannot_keep_the_ledger_or_see_an_account,
    one_company_is_not_set_up_twice,
    orders_stay_within_their_budget,
    a_receipt_counts_once_and_binds_its_line,
    a_return_of_billed_goods_is_reported_and_holds_the_invoice,
);

const IBANS: [&str; 2] = ["DE89370400440532013000", "GB82WEST12345698765432"];

async fn statuses(api: &Api, supplier: &str) -> Vec<String> {
    let accounts = api.get(&format!("/suppliers/{supplier}/bank-accounts")).await.ok();
    each(&accounts["accounts"], "status").into_iter().map(Into::into).collect()
}

fn verification(account: &Value) -> String {
    format!("/bank-accounts/{}/verify", account.as_str().unwrap())
}

async fn an_account_takes_two_people_to_set_and_to_change(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let (ana, ben) = (server.with_key(&keys.ana), server.with_key(&keys.ben));
    let supplier = ana.post("/suppliers", json!({"supplier_id": "S-1", "name": "Alder"})).await.ok();
    assert_eq!(supplier["set_up_by"], "ana");
    let accounts = "/suppliers/s-1/bank-accounts";
    for wrong in [
        json!({"iban": "DE89370400440532013001"}),
        json!({"routing_number": "11000015", "account_number": "12345"}),
        json!({"routing_number": "011000015", "account_number": "****4321"}),
        json!({"account_number": "12345"}),
    ] {
        ana.post(accounts, wrong).await.refused(400, "invalid_argument");
    }

    let first = ana.post(accounts, json!({"iban": "de89 3704 0044 0532 0130 00"})).await.ok();
    assert_eq!(first["number"]["iban"], IBANS[0]);
    let second_key = home.run(&["keys", "create", "--user", "ana", "--scopes", "approve"]).success().stdout;
    for own in [&ana, &server.with_key(second_key.trim())] {
        own.post(&verification(&first["account_id"]), json!({})).await.refused(403, "separation_of_duties");
    }
    assert_eq!(statuses(&ana, "S-1").await, ["proposed"]);
    assert_eq!(ben.post(&verification(&first["account_id"]), json!({})).await.ok()["verified_by"], "ben");

    let second = ben.post(accounts, json!({"iban": IBANS[1]})).await.ok();
    assert_eq!(statuses(&ana, "S-1").await, ["verified", "proposed"]);
    ana.post(&verification(&second["account_id"]), json!({})).await.ok();
    assert_eq!(statuses(&ana, "S-1").await, ["retired", "verified"]);
    ben.post(&verification(&first["account_id"]), json!({})).await.refused(409, "conflict");

    let audit = home.audit().await.to_string();
    assert!(audit.contains("bank_account_verified") && IBANS.iter().all(|iban| !audit.contains(&iban[4..20])));
}

async fn an_agent_cannot_keep_the_ledger_or_see_an_account(home: Home) {
    let home = home.with("CROSSFOOT_PROFILE", "all");
    let (keys, server) = (staff(&home), home.serve());
    let (ana, agent) = (server.with_key(&keys.ana), server.with_key(&keys.agent));
    import_samples(&ana).await;
    for (path, body) in [
        ("/suppliers", json!({"name": "Birch"})),
        ("/suppliers/S-100", json!({"aliases": ["Birch"]})),
        ("/suppliers/S-100/bank-accounts", json!({"iban": IBANS[1]})),
        ("/suppliers/S-400/release", json!({"reason": "Told to."})),
        ("/orders/PO-7731", json!({"status": "closed"})),
        ("/cost-centres", json!({"cost_centre": "X"})),
    ] {
        agent.post(path, body.clone()).await.refused(403, "forbidden");
        ana.post(path, if path.ends_with("S-100") { json!({"aliases": ["Aldar"]}) } else { body }).await.ok();
    }
    agent.upload("/import/items", "a.csv", &sample("ledger/items.csv")).await.refused(403, "forbidden");
    agent.get("/suppliers/S-100/bank-accounts").await.refused(403, "forbidden");
    assert!(!agent.get("/suppliers").await.ok().to_string().contains("FNDL"));
    agent.post("/orders/PO-7732/receipts", json!({"reference": "A", "lines": lines(1, "5")})).await.ok();

    let tools = Mcp::over_http(&ana, Revision::Of2025).await.tools().await;
    assert!(each(&tools, "name").iter().all(|name| !name.contains("bank") && !name.contains("import")));
    let elsewhere = home.key("dee", &["--scopes", "read", "--collections", "archive"]);
    server.with_key(&elsewhere).get("/suppliers").await.refused(403, "forbidden");
}

async fn one_company_is_not_set_up_twice(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let ana = server.with_key(&keys.ana);
    ana.post("/suppliers", json!({"name": "Alder Supply Ltd", "tax_ids": ["GB482916305"]})).await.ok();
    for twin in [
        json!({"name": "ALDER SUPPLY LIMITED"}),
        json!({"name": "Other", "aliases": ["Alder-Supply"], "tax_ids": ["gb 482 916 305"]}),
    ] {
        ana.post("/suppliers", twin).await.refused(409, "conflict");
    }
    ana.post("/suppliers", json!({"name": "Birch", "tax_ids": ["none"]})).await.refused(400, "invalid_argument");
    ana.post("/suppliers", json!({"name": "Alder Supply GmbH", "tax_ids": ["DE811907980"]})).await.ok();
    assert_eq!(home.rows("suppliers").await, 2);
    let erp = Erp::built_in(home.store().await);
    for (tax_id, candidates) in
        [(None, 2), (Some("GB482916305"), 1), (Some("482 916 305"), 1), (Some("FR482916305"), 0)]
    {
        let seller = Party { name: Some("Alder Supply".into()), tax_id: tax_id.map(Into::into), address: None };
        assert_eq!(erp.identify(&seller, &Payment::default()).await.unwrap().len(), candidates, "{tax_id:?}");
    }
    let page = ana.get("/suppliers?limit=1").await.ok();
    let rest = ana.get(&format!("/suppliers?cursor={}", page["next_cursor"].as_str().unwrap())).await.ok();
    assert_eq!(each(&rest["suppliers"], "name"), ["Alder Supply Ltd"]);
}

async fn orders_stay_within_their_budget(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let ana = server.with_key(&keys.ana);
    import_samples(&ana).await;
    let order = |number: &str, price: &str| {
        json!({"order_number": number, "supplier_id": "Alder Office", "currency": "GBP", "cost_centre": "office",
            "order_date": "2026-12-31", "lines": [{"item_code": "fit", "quantity": 1, "unit_price": price}]})
    };
    let left = async || ana.get("/cost-centres/OFFICE").await.ok()["budgets"][0]["left"].clone();
    assert_eq!(left().await, "36928.50");
    ana.post("/orders", order("A/1", "36928.51")).await.refused(409, "conflict");
    let (one, other) =
        tokio::join!(ana.post("/orders", order("A/1", "36928.50")), ana.post("/orders", order("A/2", "36928.50")));
    assert_eq!(one.status + other.status, 200 + 409);
    assert_eq!(left().await, "0.00");

    let won = if one.status == 200 { one.ok() } else { other.ok() };
    assert_eq!((&won["lines"][0]["kind"], &won["supplier_id"]), (&json!("service"), &json!("S-100")));
    let path = format!("/orders/{}", won["order_number"].as_str().unwrap().replace('/', "%2F"));
    ana.post(&path, json!({"status": "cancelled"})).await.ok();
    assert_eq!(left().await, "36928.50");
    assert_eq!(ana.get("/orders?supplier_id=S-100").await.ok()["orders"].as_array().unwrap().len(), 2);
}

async fn a_receipt_counts_once_and_binds_its_line(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let ana = server.with_key(&keys.ana);
    import_samples(&ana).await;
    let receipt = |quantity| json!({"reference": "LS-2", "lines": [{"item_code": "screw m6", "quantity": quantity}]});
    for _ in 0..2 {
        let state = ana.post("/orders/7732/receipts", receipt("100")).await.ok();
        assert_eq!(
            (&state["balances"][0]["received"], &state["receipts"][2]["recorded_by"]),
            (&json!("14600"), &json!("ana"))
        );
    }
    ana.post("/orders/PO-7732/receipts", receipt("101")).await.refused(409, "conflict");
    ana.post("/orders/PO-7732/returns", receipt("14601")).await.refused(409, "conflict");
    ana.post("/orders/PO-7732/returns", receipt("-1")).await.refused(400, "invalid_argument");

    let line = |kind| json!({"lines": [{"line": 1, "kind": kind, "quantity": 30000, "unit_price": "7.40"}]});
    ana.post("/orders/PO-7732", line("service")).await.refused(409, "conflict");
    ana.post("/orders/PO-7732", json!({"status": "cancelled"})).await.refused(409, "conflict");
    let amended = ana.post("/orders/PO-7732", line("goods")).await.ok();
    assert_eq!(
        (&amended["lines"][0]["quantity"], &amended["lines"][0]["price_base_quantity"]),
        (&json!("30000"), &json!("100"))
    );
}

async fn a_return_of_billed_goods_is_reported_and_holds_the_invoice(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let (ana, ben) = (server.with_key(&keys.ana), server.with_key(&keys.ben));
    let imported = import_samples(&ana).await;
    let ingested = ana.upload("/ingest", "a.pdf", &sample("alder-supply.pdf")).await.ok();
    let invoice_id = ingested["invoices"][0]["invoice_id"].as_str().unwrap();
    let exception =
        async || ana.post(&format!("/invoices/{invoice_id}/match"), json!({})).await.ok()["exception_type"].clone();
    assert!(!exception().await.is_null(), "an imported account is not verified");
    ben.post(&verification(&imported["accounts_to_verify"][0]), json!({})).await.ok();
    assert_eq!(exception().await, Value::Null);

    let state = ana.post("/orders/PO-7731/returns", json!({"reference": "RMA-1", "lines": lines(2, "1")})).await.ok();
    let warning = state["warnings"][0].as_str().unwrap();
    assert!(warning.contains(&format!("4 are billed by {invoice_id} but only 3 were kept")), "{warning}");
    ana.post(&format!("/invoices/{invoice_id}/approvals"), json!({})).await.refused(409, "invoice_held");
    assert_eq!(exception().await, "missing_receipt");
    ana.post("/orders/PO-7731/receipts", json!({"reference": "DN-2", "lines": lines(2, "1")})).await.ok();
    assert_eq!(exception().await, Value::Null);
}
