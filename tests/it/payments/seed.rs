//! `crossfoot seed`: each scenario does what its name says.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Home, each, on_both_databases};

on_both_databases!(each_scenario_is_what_its_name_says, a_home_in_use_is_left_alone);

const MATCHING: [&str; 6] =
    ["clean", "price_within_tolerance", "part_delivery", "service", "no_order", "duplicate_original"];

async fn each_scenario_is_what_its_name_says(home: Home) {
    let seeded = home.json(&["seed"]);
    let keys = home.json(&["keys", "list"]);
    assert_eq!(BTreeSet::from_iter(each(&keys["keys"], "user")), ["admin", "agent", "approver", "buyer"].into());
    assert_eq!((home.rows("orders").await, home.rows("documents").await), (15, 19));
    let server = home.serve();
    let [agent, approver] = ["agent", "approver"].map(|user| server.with_key(seeded["keys"][user].as_str().unwrap()));

    for (id, scenario) in each(&seeded["invoices"], "invoice_id").into_iter().zip(each(&seeded["invoices"], "scenario"))
    {
        let answer = agent.post(&format!("/invoices/{id}/match"), json!({})).await;
        let schedule = async || agent.post("/payments", json!({"invoice_id": id, "idempotency_key": id})).await;
        assert_eq!(schedule().await.status, 409, "{scenario}");
        if scenario == "bad_arithmetic" {
            assert!(answer.refused(409, "invoice_not_valid").contains("5,700.00"));
        } else if MATCHING.contains(&scenario) {
            assert_eq!(answer.ok()["matched"], true, "{scenario}: {}", answer.text());
            let approval = agent.post(&format!("/invoices/{id}/approvals"), json!({})).await.ok();
            approver
                .post(&format!("/approvals/{}/approve", approval["approval_id"].as_str().unwrap()), json!({}))
                .await
                .ok();
            schedule().await.ok();
        } else {
            assert_eq!(answer.ok()["exception_type"], scenario, "{}", answer.text());
        }
    }
    let run = approver.post("/payment-runs", json!({"format": "sepa"})).await.ok();
    // 1,738 + 408 + 747 + 370 + 1,450 + 387, and 23% on that.
    assert_eq!((&run["count"], &run["total"]), (&json!(6), &json!("6273.00")));
    assert!(home.run(&["verify-audit"]).success().stdout.starts_with("OK: "));
}

async fn a_home_in_use_is_left_alone(home: Home) {
    let policy = home.file("home/policy.toml", "# Ours\n");
    assert_eq!(home.run(&["seed"]).code, 1);
    assert_eq!((std::fs::read_to_string(&policy).unwrap().as_str(), home.rows("users").await), ("# Ours\n", 0));

    std::fs::remove_file(&policy).unwrap();
    home.run(&["users", "add", "ana"]).success();
    assert!(home.run(&["seed"]).stderr.contains("not empty"));
    assert_eq!((policy.exists(), home.rows("users").await), (false, 1));
}
