//! Increase, played by the sandbox bank. Each test counts at the bank.

#[path = "../../../examples/sandbox_bank/bank.rs"]
mod bank;

use std::time::Duration;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::office::{Office, USD};
use crate::support::{Answer, Api, Home, on_both_databases};

on_both_databases!(
    a_crash_at_any_step_leaves_one_transfer,
    no_fault_of_the_bank_doubles_or_loses_a_payment,
    a_refusal_ends_a_payment_only_if_nothing_else_was_sent,
    the_gate_runs_again_before_each_send,
    a_key_that_the_bank_knows_is_never_replaced,
    a_payment_that_was_given_up_is_still_watched,
    two_servers_send_once_and_watch_for_a_return,
);

struct Bank(Api);

impl Bank {
    async fn open() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let api = Api::at(format!("http://{}", listener.local_addr().unwrap())).with_key(bank::API_KEY);
        tokio::spawn(axum::serve(listener, bank::router()).into_future());
        Self(api)
    }

    async fn office(&self, home: Home, poll_seconds: &str) -> Office {
        let home = home
            .with("CROSSFOOT_INCREASE_URL", &self.0.url)
            .with("CROSSFOOT_INCREASE_API_KEY", bank::API_KEY)
            .with("CROSSFOOT_INCREASE_POLL_SECONDS", poll_seconds);
        let mut office = Office::open(home).await;
        let payer = format!("[payments.increase]\nname = 'Lakeside'\naccount_id = '{}'\n", bank::ACCOUNT_ID);
        office.set_policy(|policy| policy + &payer);
        office
    }

    async fn inject(&self, on: &str, fault: &str) {
        self.0.post("/sandbox/faults", json!({"on": on, "fault": fault})).await.ok();
    }

    async fn state(&self) -> Value {
        self.0.get("/sandbox").await.ok()
    }

    async fn until_paused(&self) {
        until(async || self.state().await["paused"] == 1).await;
    }

    async fn resume(&self) {
        self.0.post("/sandbox/resume", json!({})).await.ok();
        until(async || self.state().await["busy"] == 0).await;
    }

    async fn simulate(&self, payment: &Value, step: &str) {
        let id = payment["bank_reference"].as_str().unwrap();
        self.0.post(&format!("/simulations/ach_transfers/{id}/{step}"), json!({})).await.ok();
    }

    /// How many lamps each transfer pays for, which tells the invoices apart.
    async fn received(&self) -> Vec<u64> {
        let state = self.state().await;
        state["transfers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|transfer| transfer["amount"].as_u64().unwrap() / 10_100)
            .collect()
    }
}

async fn until(holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.expect("it never happened");
}

async fn sync(office: &Office) -> Value {
    office.agent().post("/outbox/sync", json!({})).await.ok()
}

/// Starts a visit of the outbox whose answer nobody waits for.
fn start_sync(office: &Office) {
    tokio::spawn(office.agent().request(Method::POST, "/outbox/sync").send());
}

/// A payment whose first request the bank has yet to act on, and whose second it refused.
async fn stalled(office: &mut Office, bank: &Bank, n: u32) -> Value {
    let payment = office.scheduled(&USD, n).await;
    bank.inject("create", "pause_before").await;
    bank.inject("create", "refuse").await;
    start_sync(office);
    bank.until_paused().await;
    office.crash_and_restart();
    sync(office).await;
    assert_eq!(office.now(&payment).await["status"], "stalled");
    payment
}

async fn a_crash_at_any_step_leaves_one_transfer(home: Home) {
    let bank = Bank::open().await;
    let mut office = bank.office(home, "3600").await;
    // Where the bank stops; whether it then answers a process that cannot commit; the status left; requests in all.
    let steps = [
        ("before any call", None, false, "scheduled", 1),
        ("during the look-up", Some(("look_up", "pause_before")), false, "scheduled", 1),
        ("after the look-up", Some(("look_up", "pause_after")), true, "scheduled", 1),
        ("with the request lost", Some(("create", "lose")), false, "sending", 2),
        ("with the request arriving after its repeat", Some(("create", "pause_before")), false, "sending", 2),
        ("before the answer", Some(("create", "pause_after")), false, "sending", 1),
        ("before the record", Some(("create", "pause_after")), true, "sending", 1),
    ];
    for (n, (step, fault, answers, left, requests)) in (1..).zip(steps) {
        let before = bank.state().await["creates"].as_u64().unwrap();
        let payment = office.scheduled(&USD, n).await;
        if let Some((on, fault)) = fault {
            bank.inject(on, fault).await;
            start_sync(&office);
            bank.until_paused().await;
        }
        let store = office.home.store().await;
        let blocker = store.write().await.unwrap();
        if answers {
            bank.resume().await;
        }
        office.crash_and_restart();
        drop(blocker);
        store.close().await;
        assert_eq!(office.now(&payment).await["status"], left, "{step}");

        sync(&office).await;
        bank.resume().await;
        bank.simulate(&office.now(&payment).await, "settle").await;
        sync(&office).await;
        assert_eq!(office.now(&payment).await["status"], "paid", "{step}");
        assert_eq!(bank.received().await, Vec::from_iter(1..=u64::from(n)), "{step}");
        assert_eq!(bank.state().await["creates"], before + requests, "{step}");
    }
    office.home.run(&["verify-audit"]).success();
}

async fn no_fault_of_the_bank_doubles_or_loses_a_payment(home: Home) {
    let bank = Bank::open().await;
    let office = bank.office(home.with("CROSSFOOT_INCREASE_TIMEOUT_SECONDS", "5"), "3600").await;
    let faults = [
        ("look_up", "error_before", 0, 1),
        ("look_up", "garble", 0, 1),
        ("look_up", "rate_limit", 0, 1),
        ("create", "error_before", 1, 2),
        ("create", "rate_limit", 1, 2),
        ("create", "error_after", 1, 1),
        ("create", "garble", 1, 1),
        ("create", "pause_after", 1, 1),
    ];
    for (n, (on, fault, first_sends, sends)) in (1..).zip(faults) {
        let payment = office.scheduled(&USD, n).await;
        bank.inject(on, fault).await;
        assert_eq!(sync(&office).await["unresolved"], json!([payment["payment_id"]]), "{on} {fault}");
        assert_eq!(office.now(&payment).await["sends"], first_sends, "{on} {fault}");
        if first_sends > 0 {
            for step in ["cancel", "return"] {
                office.act(&payment, step, json!({"reason": "No news"})).await.refused(409, "conflict");
            }
        }
        sync(&office).await;
        let payment = office.now(&payment).await;
        assert_eq!((&payment["status"], &payment["sends"]), (&json!("submitted"), &json!(sends)), "{on} {fault}");
        assert_eq!(bank.received().await, Vec::from_iter(1..=u64::from(n)), "{on} {fault}");
    }
}

async fn a_refusal_ends_a_payment_only_if_nothing_else_was_sent(home: Home) {
    let bank = Bank::open().await;
    let mut office = bank.office(home, "3600").await;
    let refused = office.scheduled(&USD, 1).await;
    bank.inject("create", "refuse").await;
    sync(&office).await;
    assert_eq!(office.now(&refused).await["status"], "failed");
    office.schedule(refused["invoice_id"].as_str().unwrap(), "again").await.refused(409, "not_approved");

    let late = stalled(&mut office, &bank, 2).await;
    office.schedule(late["invoice_id"].as_str().unwrap(), "again").await.refused(409, "already_paid");
    bank.resume().await;
    sync(&office).await;
    assert_eq!((&office.now(&late).await["status"], bank.received().await), (&json!("submitted"), vec![2]));

    bank.simulate(&office.now(&late).await, "reject").await;
    sync(&office).await;
    assert_eq!(office.now(&late).await["status"], "failed");
}

async fn the_gate_runs_again_before_each_send(home: Home) {
    let bank = Bank::open().await;
    let office = bank.office(home, "3600").await;
    let tried = office.scheduled(&USD, 1).await;
    bank.inject("create", "error_before").await;
    sync(&office).await;
    let (held, cancelled) = (office.scheduled(&USD, 2).await, office.scheduled(&USD, 3).await);
    office.scheduled(&USD, 4).await;
    office.send_goods_back(1).await;
    office.send_goods_back(2).await;
    office.act(&cancelled, "cancel", json!({"reason": "Disputed"})).await.ok();

    assert_eq!(sync(&office).await["unresolved"], json!([held["payment_id"], tried["payment_id"]]));
    assert_eq!([&office.now(&tried).await["status"], &office.now(&held).await["status"]], ["stalled", "scheduled"]);
    office.act(&tried, "return", json!({"reason": "The bank has no such transfer"})).await.ok();
    sync(&office).await;
    assert_eq!(bank.received().await, [4]);
}

async fn a_key_that_the_bank_knows_is_never_replaced(home: Home) {
    let bank = Bank::open().await;
    let office = bank.office(home, "3600").await;
    // While our request waits, another with its key comes first: once for the same money, once for other money.
    for (n, field, value, status) in
        [(1, "individual_name", json!("Other"), "submitted"), (2, "amount", json!(30_300), "sending")]
    {
        let payment = office.scheduled(&USD, n).await;
        let query = sqlx::query_scalar("SELECT instruction FROM payments ORDER BY id DESC LIMIT 1");
        let stored: String = query.fetch_one(&mut office.home.database().await).await.unwrap();
        let mut stored: Value = serde_json::from_str(&stored).unwrap();
        stored["body"][field] = value;
        bank.inject("create", "pause_before").await;
        let come_first = async {
            bank.until_paused().await;
            let request = bank.0.request(Method::POST, "/ach_transfers").json(&stored["body"]);
            Answer::to(request.header("Idempotency-Key", stored["idempotency_key"].as_str().unwrap())).await.ok();
            bank.resume().await;
        };
        tokio::join!(sync(&office), come_first);
        assert_eq!(office.now(&payment).await["status"], status);
    }
    assert_eq!(sync(&office).await["unresolved"].as_array().unwrap().len(), 1);
    assert_eq!((bank.received().await, &bank.state().await["creates"]), (vec![1, 3], &json!(4)));
}

async fn a_payment_that_was_given_up_is_still_watched(home: Home) {
    let bank = Bank::open().await;
    let mut office = bank.office(home, "3600").await;
    let payment = stalled(&mut office, &bank, 1).await;
    office.act(&payment, "return", json!({"reason": "The bank has no such transfer"})).await.ok();
    assert_eq!(sync(&office).await["unresolved"], json!([]));
    let invoice = payment["invoice_id"].as_str().unwrap();
    office.approve(invoice).await;
    let second = office.schedule(invoice, "second").await.ok();
    bank.resume().await;
    assert_eq!(sync(&office).await["unresolved"], json!([second["payment_id"], payment["payment_id"]]));
    assert!(office.now(&payment).await["note"].as_str().unwrap().contains("Do not pay it again"));
    assert_eq!(bank.received().await, [1]);
    office.act(&second, "cancel", json!({"reason": "The first arrived"})).await.ok();
    office.approve(invoice).await;
    office.schedule(invoice, "third").await.refused(409, "already_paid");

    // Only the bank's own word frees the invoice.
    bank.simulate(&office.now(&payment).await, "reject").await;
    sync(&office).await;
    let third = office.schedule(invoice, "third").await.ok();
    sync(&office).await;
    bank.simulate(&office.now(&third).await, "settle").await;
    sync(&office).await;
    office.act(&third, "return", json!({"reason": "They say it never came"})).await.refused(409, "conflict");
    assert_eq!(office.now(&third).await["status"], "paid");
}

async fn two_servers_send_once_and_watch_for_a_return(home: Home) {
    let bank = Bank::open().await;
    let office = bank.office(home, "1").await;
    let second = office.home.serve();
    let agents = [office.agent(), second.with_key(&office.keys.agent)];
    let raced = office.scheduled(&USD, 1).await;
    let answers = join_all((0..8).map(|n| agents[n % 2].post("/outbox/sync", json!({})))).await;
    assert!(answers.iter().all(|answer| answer.status == 200));

    // From here on only the servers' own loops act.
    let payment = office.scheduled(&USD, 2).await;
    let invoice = payment["invoice_id"].as_str().unwrap();
    for (status, step) in [("submitted", "settle"), ("paid", "return")] {
        until(async || office.now(&payment).await["status"] == status).await;
        bank.simulate(&office.now(&payment).await, step).await;
    }
    until(async || office.now(&payment).await["status"] == "returned").await;
    assert!(office.now(&payment).await["note"].as_str().unwrap().contains("no_account"));
    office.schedule(invoice, "again").await.refused(409, "not_approved");
    assert_eq!((&office.now(&raced).await["status"], bank.received().await), (&json!("submitted"), vec![1, 2]));
    let transfer = &bank.state().await["transfers"][1];
    assert_eq!([&transfer["routing_number"], &transfer["account_number"]], ["222222226", "4455"]);
    assert_eq!(transfer["amount"], 20_200);
}

#[tokio::test]
async fn the_sandbox_refuses_what_the_bank_does() {
    let Bank(api) = Bank::open().await;
    let sound = json!({
        "account_id": bank::ACCOUNT_ID, "amount": 1250, "statement_descriptor": "INV-1",
        "routing_number": "222222226", "account_number": "4455",
    });
    let create = async |api: &Api, field: &str, value: Value| {
        let mut body = sound.clone();
        body[field] = value;
        Answer::to(api.request(Method::POST, "/ach_transfers").header("Idempotency-Key", "k").json(&body)).await
    };
    assert_eq!(create(&api.with_key("wrong"), "amount", json!(1250)).await.status, 401);
    for (field, value) in [
        ("amount", json!("12.50")),
        ("routing_number", json!("222222227")),
        ("statement_descriptor", Value::Null),
        ("individual_name", json!("x".repeat(23))),
        ("currency", json!("USD")),
    ] {
        assert_eq!(create(&api, field, value).await.json()["type"], "invalid_parameters_error", "{field}");
    }
    let first = create(&api, "amount", json!(1250)).await.ok();
    let replay = create(&api, "amount", json!(1250)).await;
    assert_eq!((replay.ok(), replay.headers["idempotent-replayed"].to_str().unwrap()), (first.clone(), "true"));
    let other = create(&api, "amount", json!(1251)).await;
    assert_eq!((other.status, &other.json()["resource_id"]), (409, &first["id"]));
}

#[test]
fn half_a_setting_for_the_bank_stops_the_program() {
    let run = Home::new().with("CROSSFOOT_INCREASE_API_KEY", "secret").run(&["users", "list"]);
    assert!(run.code == 2 && run.stderr.contains("CROSSFOOT_INCREASE_URL"), "{run:?}");
}
