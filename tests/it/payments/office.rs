//! A company with a running server, three suppliers, and as many approved invoices as a test asks for.

use std::fs;

use crossfoot::specimen::bill::{Item, Scheme, company};
use crossfoot::specimen::words::Words;
use crossfoot::specimen::{Bill, draw};
use rust_decimal::Decimal;
use serde_json::{Value, json};

use crate::generator::samples;
use crate::support::{Answer, Api, Home, Server};

const POLICY: &str = "
    [company]
    name = 'Lakeside Works Ltd'
    [payments.sepa]
    name = 'Lakeside'
    iban = 'DE89370400440532013000'
    [payments.nacha]
    name = 'Lakeside'
    company_id = '1234567890'
    bank_name = 'Prairie Bank'
    routing_number = '123456780'
";

pub struct Vendor {
    name: &'static str,
    currency: &'static str,
    /// Without one, it banks in the United States.
    pub iban: Option<&'static str>,
}

pub const EUR: Vendor = Vendor { name: "Alder Supply Ltd", currency: "EUR", iban: Some("NL74FNDL0417164300") };
pub const USD: Vendor = Vendor { name: "Corvid Networks Inc", currency: "USD", iban: None };
pub const GBP: Vendor = Vendor { name: "Quillon Print Ltd", currency: "GBP", iban: Some("IE02FNDL99012700417265") };

pub struct Office {
    server: Server,
    pub home: Home,
    pub keys: Keys,
}

pub struct Keys {
    pub agent: String,
    pub approver: String,
    buyer: String,
}

impl Office {
    pub async fn open(home: Home) -> Self {
        home.file("home/policy.toml", POLICY);
        let keys = Keys {
            agent: home.key("robot", &["--scopes", "read,ingest,pay", "--agent"]),
            approver: home.key("ben", &["--scopes", "read,approve,pay"]),
            buyer: home.key("ana", &["--scopes", "read,purchase,receive"]),
        };
        let office = Self { server: home.serve(), home, keys };
        for Vendor { name, currency, iban } in [EUR, USD, GBP] {
            office.buyer().post("/suppliers", json!({"supplier_id": currency, "name": name})).await.ok();
            let ach = json!({"routing_number": "222222226", "account_number": "4455"});
            let number = iban.map_or(ach, |iban| json!({"iban": iban}));
            let account = office.buyer().post(&format!("/suppliers/{currency}/bank-accounts"), number).await.ok();
            let path = format!("/bank-accounts/{}/verify", account["account_id"].as_str().unwrap());
            office.approver().post(&path, json!({})).await.ok();
        }
        office
    }

    pub fn agent(&self) -> Api {
        self.server.with_key(&self.keys.agent)
    }

    pub fn approver(&self) -> Api {
        self.server.with_key(&self.keys.approver)
    }

    fn buyer(&self) -> Api {
        self.server.with_key(&self.keys.buyer)
    }

    pub fn log(&self) -> String {
        self.server.log()
    }

    pub fn crash_and_restart(&mut self) {
        self.server.kill();
        self.server = self.home.serve();
    }

    pub fn set_policy(&mut self, change: impl FnOnce(String) -> String) {
        let path = self.home.path().join("policy.toml");
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
        self.crash_and_restart();
    }

    /// Orders, receives and is billed `n` lamps at 101.00 each. Returns the invoice's id.
    pub async fn ingested(&self, vendor: &Vendor, n: u32) -> String {
        let (order, currency) = (format!("PO-700{n}"), vendor.currency);
        let lines = json!([{"description": "Desk lamp", "quantity": n.to_string(), "unit_price": "101.00"}]);
        let new = json!({"order_number": order, "supplier_id": currency, "currency": currency, "lines": lines});
        self.buyer().post("/orders", new).await.ok();
        self.move_goods(n, "receipts").await;

        let [(_, sample), ..] = samples::all();
        let lamp = Item {
            description: "Desk lamp".into(),
            quantity: n.into(),
            price: Decimal::new(10_100, 2),
            ..sample.items[0].clone()
        };
        let money = match currency {
            "EUR" => "EUR {}",
            "USD" => "USD {}",
            _ => "GBP {}",
        };
        let bill = Bill {
            words: Words::of("uk", |_| 0).with("currency", currency).with("money", money),
            number: format!("INV-500{n}"),
            order: Some(order),
            seller: company(vendor.name, ["14 Foundry Lane", "Leeds"], None),
            iban: vendor.iban.map(Into::into),
            items: vec![lamp],
            scheme: Scheme::Untaxed,
            ..sample
        };
        let document = self.agent().upload("/ingest", "invoice.pdf", &draw(&bill, |_, amount| amount)).await.ok();
        document["invoices"][0]["invoice_id"].as_str().unwrap().into()
    }

    pub async fn send_goods_back(&self, n: u32) {
        self.move_goods(n, "returns").await;
    }

    async fn move_goods(&self, n: u32, way: &str) {
        let note = json!({"reference": format!("{way}-{n}"), "lines": [{"line": 1, "quantity": n.to_string()}]});
        self.buyer().post(&format!("/orders/PO-700{n}/{way}"), note).await.ok();
    }

    pub async fn approve(&self, invoice_id: &str) {
        let approval = self.agent().post(&format!("/invoices/{invoice_id}/approvals"), json!({})).await.ok();
        let path = format!("/approvals/{}/approve", approval["approval_id"].as_str().unwrap());
        self.approver().post(&path, json!({"digest": approval["digest"]})).await.ok();
    }

    pub async fn approved(&self, vendor: &Vendor, n: u32) -> String {
        let invoice_id = self.ingested(vendor, n).await;
        self.approve(&invoice_id).await;
        invoice_id
    }

    pub async fn schedule(&self, invoice_id: &str, key: &str) -> Answer {
        self.agent().post("/payments", json!({"invoice_id": invoice_id, "idempotency_key": key})).await
    }

    pub async fn scheduled(&self, vendor: &Vendor, n: u32) -> Value {
        self.schedule(&self.approved(vendor, n).await, &format!("payment-{n}")).await.ok()
    }

    pub async fn release(&self, format: &str) -> Answer {
        self.approver().post("/payment-runs", json!({"format": format})).await
    }

    /// The approver cancels, confirms or returns it.
    pub async fn act(&self, payment: &Value, step: &str, body: Value) -> Answer {
        self.approver().post(&format!("/payments/{}/{step}", payment["payment_id"].as_str().unwrap()), body).await
    }

    pub async fn now(&self, payment: &Value) -> Value {
        self.agent().get(&format!("/payments/{}", payment["payment_id"].as_str().unwrap())).await.ok()
    }

    pub async fn status_of(&self, invoice_id: &str) -> String {
        self.agent().get(&format!("/invoices/{invoice_id}")).await.ok()["status"].as_str().unwrap().into()
    }
}
