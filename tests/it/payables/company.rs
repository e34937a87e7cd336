//! A running server with one supplier and one order. Its people hold every scope, so only their deeds bar them.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Executor};

use super::bill::{BUYER, Bill, IBAN, SELLER};
use crate::support::{Answer, Api, Home, Server, each};

const EVERY_SCOPE: &str = "read,ingest,correct,purchase,receive,pay,approve,admin";

pub struct Company {
    /// Set up the supplier and the order, and received the goods.
    pub clerk: Api,
    /// Verified the supplier's account.
    pub ana: Api,
    pub ben: Api,
    /// Ben's agent.
    pub agent: Api,
    pub server: Server,
    pub home: Home,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).to_owned()
}

impl Company {
    /// 100 reams at 10.00 are ordered on PO-1 and received. `rules` are added to the policy.
    pub async fn open(home: Home, rules: &str) -> Self {
        let payer = format!("[payments.sepa]\nname = '{BUYER}'\niban = 'NL91ABNA0417164300'");
        home.file("home/policy.toml", format!("{rules}\n[company]\nname = '{BUYER}'\n{payer}"));
        let server = home.serve();
        let [clerk, ana, ben] =
            ["clerk", "ana", "ben"].map(|user| server.with_key(&home.key(user, &["--scopes", EVERY_SCOPE])));
        let agent = home.json(&["keys", "create", "--user", "ben", "--agent", "--scopes", "read,ingest,pay"]);
        let company = Self { clerk, ana, ben, agent: server.with_key(&text(&agent["key"])), server, home };
        company.clerk.post("/suppliers", json!({"supplier_id": "HERON", "name": SELLER})).await.ok();
        company.change_account(IBAN).await;
        company.order("PO-1", 100).await;
        company.move_goods(&company.clerk, "PO-1", "receipts", 100).await.ok();
        company
    }

    pub async fn change_account(&self, iban: &str) {
        let proposed = self.clerk.post("/suppliers/HERON/bank-accounts", json!({"iban": iban})).await.ok();
        self.ana.post(&format!("/bank-accounts/{}/verify", text(&proposed["account_id"])), json!({})).await.ok();
    }

    pub async fn order(&self, number: &str, quantity: u32) {
        let lines = json!([{"description": "Copy paper", "quantity": quantity, "unit_price": "10.00"}]);
        let order = json!({"order_number": number, "supplier_id": "HERON", "currency": "EUR", "lines": lines});
        self.clerk.post("/orders", order).await.ok();
    }

    /// `kind` is `receipts` or `returns`.
    pub async fn move_goods(&self, who: &Api, order: &str, kind: &str, quantity: u32) -> Answer {
        let receipt = json!({"reference": fresh(), "lines": [{"line": 1, "quantity": quantity}]});
        who.post(&format!("/orders/{order}/{kind}"), receipt).await
    }

    pub async fn ingest(&self, bill: &Bill) -> String {
        self.ingest_file("/ingest", bill.xml().as_bytes()).await
    }

    pub async fn ingest_file(&self, path: &str, bytes: &[u8]) -> String {
        text(&self.agent.upload(path, "bill", bytes).await.ok()["invoices"][0]["invoice_id"])
    }

    pub async fn invoice(&self, id: &str) -> Value {
        self.ana.get(&format!("/invoices/{id}")).await.ok()
    }

    /// One of the clerk's edits, to the current version.
    pub async fn edit(&self, id: &str, action: &str, mut arguments: Value) -> Answer {
        arguments["version"] = self.invoice(id).await["version"].take();
        act(&self.clerk, id, action, arguments).await
    }

    /// The type of the match's gravest exception, or `matched`.
    pub async fn outcome(&self, id: &str) -> String {
        let result = act(&self.agent, id, "match", json!({})).await.ok();
        assert_eq!(result["matched"], result["exception_type"].is_null(), "{result}");
        result["exception_type"].as_str().unwrap_or("matched").to_owned()
    }

    pub async fn request(&self, id: &str) -> String {
        text(&act(&self.agent, id, "approvals", json!({})).await.ok()["approval_id"])
    }

    /// Requested by the agent and given by Ana.
    pub async fn approved(&self, id: &str) -> String {
        let approval = self.request(id).await;
        decide(&self.ana, &approval, "approve", json!({})).await.ok();
        approval
    }

    pub async fn schedule(&self, id: &str) -> Answer {
        self.agent.post("/payments", json!({"invoice_id": id, "idempotency_key": fresh()})).await
    }

    pub async fn pay(&self, id: &str) -> Value {
        self.approved(id).await;
        self.schedule(id).await.ok()
    }

    /// Neither the agent nor anyone else gets it any further.
    pub async fn assert_stopped(&self, id: &str, code: &str) {
        for who in [&self.agent, &self.clerk] {
            act(who, id, "approvals", json!({})).await.refused(409, code);
        }
        self.schedule(id).await.refused(409, code);
    }

    /// Releases all that may go, and returns each transfer of the bank's file as its id, IBAN and amount.
    pub async fn release(&self) -> Vec<[String; 3]> {
        let released = self.ana.post("/payment-runs", json!({"format": "sepa"})).await;
        if released.status != 200 {
            assert!(released.status < 500, "{}", released.text());
            return Vec::new();
        }
        let file = self.ana.get(&format!("/payment-runs/{}/file", text(&released.json()["run_id"]))).await.text();
        let document = roxmltree::Document::parse(&file).unwrap();
        let transfers = document.descendants().filter(|node| node.has_tag_name("CdtTrfTxInf"));
        let read = |transfer: roxmltree::Node| {
            ["EndToEndId", "IBAN", "InstdAmt"].map(|name| {
                transfer.descendants().find(|node| node.has_tag_name(name)).unwrap().text().unwrap().to_owned()
            })
        };
        transfers.map(read).collect()
    }

    /// The bank receives exactly these amounts, all for `iban`, and the audit log bears the tables out.
    pub async fn assert_bank_receives(&self, iban: &str, amounts: &[&str]) {
        let received: Vec<_> = self.release().await.into_iter().map(|[_, iban, amount]| (iban, amount)).collect();
        let expected: Vec<_> = amounts.iter().map(|amount| (iban.to_owned(), (*amount).to_owned())).collect();
        assert_eq!(received, expected);
        let exported = self.ana.get("/payments?status=exported").await.ok();
        assert_eq!(each(&exported["payments"], "payment_id").len(), amounts.len());
        self.home.run(&["verify-audit"]).success();
    }

    /// Goes around Crossfoot.
    pub async fn sql(&self, statement: &str) -> Result<(), sqlx::Error> {
        self.home.database().await.execute(AssertSqlSafe(statement.to_owned())).await.map(drop)
    }

    pub async fn column(&self, query: &str) -> Vec<String> {
        sqlx::query_scalar(AssertSqlSafe(query.to_owned())).fetch_all(&mut self.home.database().await).await.unwrap()
    }
}

pub async fn act(who: &Api, invoice_id: &str, action: &str, arguments: Value) -> Answer {
    who.post(&format!("/invoices/{invoice_id}/{action}"), arguments).await
}

pub async fn decide(who: &Api, approval_id: &str, action: &str, arguments: Value) -> Answer {
    who.post(&format!("/approvals/{approval_id}/{action}"), arguments).await
}

pub fn because() -> Value {
    json!({"reason": "Checked with the supplier."})
}

pub fn fresh() -> String {
    crossfoot::store::random_hex::<8>().unwrap()
}
