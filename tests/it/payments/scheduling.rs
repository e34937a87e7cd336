//! One invoice, one payment: under races, retries and the database's own rules.

use futures_util::future::join_all;
use serde_json::json;
use sqlx::AssertSqlSafe;

use super::office::{EUR, GBP, Office};
use crate::support::{Home, Mcp, Revision, each, on_both_databases};

on_both_databases!(
    sixty_four_calls_from_two_processes_make_one_payment,
    a_repeated_key_replays_and_is_refused_with_other_arguments,
    the_database_itself_refuses_to_pay_more_than_was_approved,
    another_currency_is_recorded_by_a_person_under_the_same_gates,
    a_key_for_another_collection_neither_sees_nor_moves_a_payment,
);

async fn sixty_four_calls_from_two_processes_make_one_payment(home: Home) {
    let office = Office::open(home).await;
    let (invoice, other) = (office.approved(&EUR, 1).await, office.approved(&EUR, 2).await);
    let second = office.home.serve();
    let agents = [office.agent(), second.with_key(&office.keys.agent)];
    let race = async |invoice: &str, key: fn(usize) -> String| {
        let call =
            |n: usize| agents[n % 2].post("/payments", json!({"invoice_id": invoice, "idempotency_key": key(n)}));
        join_all((0..64).map(call)).await
    };

    let (won, lost): (Vec<_>, Vec<_>) =
        race(&invoice, |n| format!("key-{n}")).await.into_iter().partition(|answer| answer.status == 200);
    assert_eq!((won.len(), office.home.rows("payments").await), (1, 1));
    let payment_id = won[0].ok()["payment_id"].as_str().unwrap().to_owned();
    assert!(lost.iter().all(|answer| answer.refused(409, "already_paid").contains(&payment_id)));
    let audit = office.home.audit().await;
    let count = |action| each(&audit, "action").into_iter().filter(|logged| *logged == action).count();
    assert_eq!((count("payment_scheduled"), count("refused")), (1, 63));

    let same = race(&other, |_| "one key".into()).await;
    assert!(same.iter().all(|answer| answer.ok() == same[0].ok()));
    assert_eq!(office.release("sepa").await.ok()["count"], 2);
    office.home.run(&["verify-audit"]).success();
}

async fn a_repeated_key_replays_and_is_refused_with_other_arguments(home: Home) {
    let office = Office::open(home).await;
    let (invoice, other) = (office.approved(&EUR, 1).await, office.ingested(&EUR, 2).await);
    let mut command = office.home.command(&["mcp"]);
    command.env("CROSSFOOT_API_KEY", &office.keys.approver);
    let mcp = Mcp::over_stdio(command, Revision::Of2025).await;
    let tools = mcp.tools().await;
    let offered: Vec<_> = each(&tools, "name").into_iter().filter(|name| name.contains("payment")).collect();
    assert_eq!(offered, ["schedule_payment", "get_payment", "list_payments"]);

    let first = office.schedule(&invoice, "k").await.ok();
    assert_eq!((&first["status"], &first["amount"]), (&json!("scheduled"), &json!("101.00")));
    office.release("sepa").await.ok();
    assert_eq!(office.schedule(&invoice, "k").await.ok(), first);
    office.schedule(&other, "k").await.refused(409, "idempotency_conflict");
    office.schedule(&other, " ").await.refused(400, "invalid_argument");

    // Each user has their own keys, and a refusal does not use one up.
    let request = json!({"invoice_id": other, "idempotency_key": "k"});
    office.approver().post("/payments", request).await.refused(409, "not_approved");
    assert_eq!(office.home.rows("payments").await, 1);
    office.approve(&other).await;
    let scheduled = mcp.call("schedule_payment", json!({"invoice_id": other, "idempotency_key": "k"})).await;
    assert!(scheduled.to_string().contains("pay_"), "{scheduled}");
    assert_eq!(office.home.rows("payments").await, 2);
}

async fn the_database_itself_refuses_to_pay_more_than_was_approved(home: Home) {
    let office = Office::open(home).await;
    let invoice = office.approved(&EUR, 1).await;
    let cancelled = office.schedule(&invoice, "first").await.ok();
    office.act(&cancelled, "cancel", json!({"reason": "Too early"})).await.ok();
    office.schedule(&invoice, "second").await.refused(409, "not_approved");
    office.approve(&invoice).await;
    office.schedule(&invoice, "second").await.ok();

    let mut database = office.home.database().await;
    let copy = "INSERT INTO payments (id, payment_id, invoice_id, approval_id, amount, currency, collection, method, status,
                record) SELECT 9, 'pay_9', invoice_id, approval_id, amount, currency, collection, method, 'failed', record
                FROM payments WHERE id = 1";
    for (sql, constraint) in [
        ("UPDATE payments SET status = 'paid' WHERE id = 1", "unique"),
        (copy, "unique"),
        ("UPDATE payments SET amount = '102.00' WHERE id = 2", "foreign key"),
        ("UPDATE payments SET currency = 'USD' WHERE id = 2", "foreign key"),
        ("UPDATE payments SET approval_id = 'apr_none' WHERE id = 2", "foreign key"),
    ] {
        let error = sqlx::query(AssertSqlSafe(sql)).execute(&mut database).await.unwrap_err();
        assert!(error.to_string().to_lowercase().contains(constraint), "{sql}: {error}");
    }
    sqlx::query("UPDATE payments SET status = 'paid' WHERE id = 2").execute(&mut database).await.unwrap();
}

async fn another_currency_is_recorded_by_a_person_under_the_same_gates(home: Home) {
    let office = Office::open(home).await;
    let invoice = office.ingested(&GBP, 1).await;
    let record = |key| json!({"invoice_id": invoice, "reference": "Statement 14", "idempotency_key": key});
    office.approver().post("/external-payments", record("a")).await.refused(409, "not_approved");
    office.approve(&invoice).await;
    assert!(office.schedule(&invoice, "a").await.refused(409, "not_payable").contains("record_external_payment"));
    office.agent().post("/external-payments", record("a")).await.refused(403, "forbidden");
    assert_eq!((office.home.rows("payments").await, office.status_of(&invoice).await.as_str()), (0, "approved"));

    let payment = office.approver().post("/external-payments", record("a")).await.ok();
    assert_eq!([&payment["status"], &payment["method"], &payment["currency"]], ["paid", "external", "GBP"]);
    assert_eq!(office.approver().post("/external-payments", record("a")).await.ok(), payment);
    office.approver().post("/external-payments", record("b")).await.refused(409, "already_paid");
    assert_eq!((office.home.rows("payments").await, office.status_of(&invoice).await.as_str()), (1, "paid"));
}

async fn a_key_for_another_collection_neither_sees_nor_moves_a_payment(home: Home) {
    let office = Office::open(home).await;
    let payment = office.scheduled(&EUR, 1).await;
    let other =
        office.agent().with_key(&office.home.key("cy", &["--scopes", "read,pay,approve", "--collections", "other"]));
    let path = format!("/payments/{}", payment["payment_id"].as_str().unwrap());
    other.get(&path).await.refused(404, "not_found");
    other.post(&format!("{path}/cancel"), json!({"reason": "Mine"})).await.refused(404, "not_found");
    other
        .post("/payments", json!({"invoice_id": payment["invoice_id"], "idempotency_key": "k"}))
        .await
        .refused(404, "not_found");
    other.post("/payment-runs", json!({"format": "sepa"})).await.refused(403, "forbidden");
    assert_eq!(other.get("/payments").await.ok()["payments"], json!([]));

    let listed = async |query: &str| office.agent().get(&format!("/payments?{query}")).await.ok()["payments"].take();
    assert_eq!(listed("status=scheduled").await, json!([payment]));
    for query in ["status=paid", "invoice_id=inv_none", "run_id=run_none"] {
        assert_eq!(listed(query).await, json!([]), "{query}");
    }
}
