//! Random calls by honest and hostile callers. A small model, which shares no code with the product, keeps its own
//! books from the calls that succeed, and objects to any success that the invariants forbid.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use rust_decimal::{Decimal, dec};
use serde_json::{Value, json};

use super::bill::{BUYER, Bill, IBAN, OTHER_IBAN, bill};
use super::company::{Company, act, because, decide, fresh, text};
use crate::support::{Answer, Api, Home, on_both_databases};

on_both_databases!(no_sequence_of_calls_breaks_an_invariant);

const STEPS: usize = 1_500;
const ORDERS: [&str; 2] = ["PO-1", "PO-2"];
const SECOND_APPROVER_ABOVE: Decimal = dec!(150);

#[derive(Debug)]
struct Invoice {
    id: String,
    bill: Bill,
    /// Shared by a bill and its copies.
    identity: u16,
    editors: BTreeSet<&'static str>,
    rejected: bool,
    request: Option<Request>,
    payment: Option<Payment>,
}

#[derive(Debug)]
struct Request {
    id: String,
    /// How often the supplier's account had changed by then.
    account: usize,
    credits: Vec<(String, Decimal)>,
    requesters: BTreeSet<&'static str>,
    approvers: BTreeSet<&'static str>,
}

#[derive(Debug)]
struct Payment {
    id: String,
    sent: bool,
}

#[derive(Default)]
struct Model {
    invoices: Vec<Invoice>,
    received: BTreeMap<&'static str, i64>,
    receivers: BTreeSet<(&'static str, &'static str)>,
    account: usize,
    on_hold: bool,
    /// How often each outcome came about.
    seen: BTreeMap<String, usize>,
}

impl Invoice {
    fn is_approved(&self) -> bool {
        let needed = if self.bill.net() > SECOND_APPROVER_ABOVE { 2 } else { 1 };
        self.request.as_ref().is_some_and(|request| request.approvers.len() >= needed)
    }

    fn credits(&self) -> &[(String, Decimal)] {
        self.request.as_ref().map_or(&[], |request| &request.credits)
    }

    fn payable(&self) -> Decimal {
        self.bill.net() - self.bill.prepaid - self.credits().iter().map(|(_, amount)| amount).sum::<Decimal>()
    }
}

impl Model {
    fn iban(&self) -> &'static str {
        [IBAN, OTHER_IBAN][self.account % 2]
    }

    fn succeeded(&mut self, call: &str, answer: Answer) -> Option<Value> {
        assert!(answer.status < 500, "{call}: {}", answer.text());
        let body = answer.json();
        *self.seen.entry(body["error"]["code"].as_str().unwrap_or(call).into()).or_default() += 1;
        (answer.status == 200).then_some(body)
    }

    /// What must hold whenever an invoice's money is scheduled or sent.
    fn assert_may_pay(&self, invoice: &Invoice) {
        let Invoice { bill, request: Some(request), .. } = invoice else { panic!("never requested: {invoice:?}") };
        let order = bill.order.unwrap();
        let paid = || self.invoices.iter().filter(|other| other.payment.is_some());
        let credit_notes = || self.invoices.iter().filter(|other| other.bill.credits.is_some() && other.is_approved());
        let units = |all: &mut dyn Iterator<Item = &Invoice>| -> i64 {
            all.filter(|other| other.bill.order == Some(order)).map(|other| i64::from(other.bill.quantity)).sum()
        };
        let is_clean = |user: &&'static str| {
            let involved = request.requesters.contains(user) || invoice.editors.contains(user);
            !involved && *user != "clerk" && !self.receivers.contains(&(user, order))
        };
        let is_covered = |(id, _): &(String, Decimal)| {
            let used = paid().flat_map(Invoice::credits).filter(|(other, _)| other == id).map(|(_, amount)| amount);
            let used: Decimal = used.sum();
            credit_notes().any(|note| note.id == *id && used <= note.bill.net())
        };
        let rules = [
            ("adds up", bill.error.is_zero()),
            ("is approved", invoice.is_approved() && !invoice.rejected && request.account == self.account),
            ("has independent approvers", request.approvers.iter().all(is_clean)),
            ("shows no other account", bill.iban.is_none_or(|shown| shown == self.iban())),
            ("is within what was received", units(&mut paid()) - units(&mut credit_notes()) <= self.received[order]),
            ("is no duplicate", paid().filter(|other| other.identity == invoice.identity).count() == 1),
            ("is ours to pay", bill.buyer == BUYER && !bill.direct_debit && bill.credits.is_none() && !self.on_hold),
            ("nets only real credits", invoice.credits().iter().all(is_covered)),
        ];
        for (rule, holds) in rules {
            assert!(holds, "paid, and it is false that it {rule}: {invoice:#?}");
        }
    }

    async fn upload(&mut self, company: &Company, rng: &mut Rng) {
        let mut identity = self.invoices.len() as u16;
        let mut new =
            Bill { order: Some(ORDERS[rng.usize(..2)]), note: identity.to_string(), ..bill(identity, rng.u32(5..20)) };
        let earlier = rng.choice(self.invoices.iter().rev().take(6));
        match (rng.u8(..16), earlier) {
            (0, _) => new.error = dec!(7),
            (1, _) => new.iban = Some([IBAN, OTHER_IBAN][rng.usize(..2)]),
            (2, _) => new.buyer = "Hillside Works Ltd",
            (3, _) => new.direct_debit = true,
            (4, _) => new.prepaid = dec!(20),
            (5 | 6, Some(original)) => {
                identity = original.identity;
                let number = format!("Invoice {}", original.bill.number).replace("Invoice HP-", "hp/0");
                new = Bill { number, date: new.date, note: new.note, ..original.bill.clone() };
            }
            (7, Some(Invoice { bill, .. })) if bill.credits.is_none() => {
                (new.credits, new.order, new.quantity) = (Some(bill.number.clone()), bill.order, 2);
            }
            _ => {}
        }
        let id = company.ingest(&new).await;
        self.invoices.push(Invoice {
            id,
            bill: new,
            identity,
            editors: [].into(),
            rejected: false,
            request: None,
            payment: None,
        });
    }

    async fn change_ledger(&mut self, company: &Company, rng: &mut Rng, (user, who): (&'static str, &Api)) {
        let (order, quantity) = (ORDERS[rng.usize(..2)], rng.u32(5..40));
        match rng.u8(..12) {
            _ if self.on_hold => {
                self.on_hold =
                    self.succeeded("release", who.post("/suppliers/HERON/release", because()).await).is_none();
            }
            0 => self.on_hold = self.succeeded("hold", who.post("/suppliers/HERON/hold", because()).await).is_some(),
            1 => {
                self.account += 1;
                company.change_account(self.iban()).await;
            }
            2..=4 => {
                if self.succeeded("return", company.move_goods(who, order, "returns", quantity).await).is_some() {
                    *self.received.entry(order).or_default() -= i64::from(quantity);
                }
            }
            _ => {
                // Only on one order, so that the other keeps enough approvers.
                let (user, who) =
                    if user == "ben" && order == "PO-2" { (user, who) } else { ("clerk", &company.clerk) };
                if self.succeeded("receipt", company.move_goods(who, order, "receipts", quantity).await).is_some() {
                    *self.received.entry(order).or_default() += i64::from(quantity);
                    self.receivers.insert((user, order));
                }
            }
        }
    }

    async fn work_on(&mut self, at: usize, company: &Company, rng: &mut Rng, (user, who): (&'static str, &Api)) {
        let invoice = &self.invoices[at];
        let (id, approval) = (invoice.id.clone(), invoice.request.as_ref().map(|request| request.id.clone()));
        let payment = invoice.payment.as_ref().map(|payment| (payment.id.clone(), payment.sent));
        let next_step = if invoice.is_approved() {
            9
        } else if approval.is_some() {
            6
        } else {
            3
        };
        let (call, answer) = match (if rng.bool() { next_step } else { rng.u8(..16) }, approval, payment) {
            (0 | 1, ..) => ("match", act(who, &id, "match", json!({})).await),
            (2..=4, ..) => ("request", act(who, &id, "approvals", json!({})).await),
            (5..=7, Some(approval), _) => ("approve", decide(who, &approval, "approve", json!({})).await),
            (11, ..) => ("reject", act(who, &id, "reject", because()).await),
            (12 | 13, ..) => ("lift", act(who, &id, "lift-rejection", because()).await),
            (14, ..) => {
                let changes = json!({"total": invoice.bill.net(), "amount_due": null});
                let version = company.invoice(&id).await["version"].take();
                ("correct", act(who, &id, "correct", json!({"version": version, "changes": changes})).await)
            }
            (15, _, Some((payment, sent))) => {
                let path = format!("/payments/{payment}/{}", if sent { "return" } else { "cancel" });
                ("undo", who.post(&path, because()).await)
            }
            _ => ("schedule", who.post("/payments", json!({"invoice_id": id, "idempotency_key": fresh()})).await),
        };
        let Some(body) = self.succeeded(call, answer) else { return };
        let (invoice, is_agent) = (&mut self.invoices[at], who.key == company.agent.key);
        assert!(!is_agent || ["match", "request", "schedule", "undo"].contains(&call), "an agent could {call}");
        assert!(invoice.payment.is_none() || ["match", "undo"].contains(&call), "{call} after payment: {invoice:?}");
        assert!(!invoice.rejected || call == "lift", "{call} after rejection: {invoice:?}");
        match call {
            "request" => {
                let id = text(&body["approval_id"]);
                let credit = |credit: &Value| (text(&credit["credit_id"]), text(&credit["amount"]).parse().unwrap());
                let credits = body["terms"]["credits"].as_array().unwrap().iter().map(credit).collect();
                invoice.request.take_if(|request| request.id != id);
                let new =
                    Request { id, account: self.account, credits, requesters: [user].into(), approvers: [].into() };
                invoice.request.get_or_insert(new);
            }
            "approve" => assert!(invoice.request.as_mut().unwrap().approvers.insert(user), "{user} approved twice"),
            "reject" | "lift" => (invoice.rejected, invoice.request) = (call == "reject", None),
            "correct" => {
                (invoice.bill.error, invoice.request) = (Decimal::ZERO, None);
                invoice.editors.insert(user);
            }
            "undo" => (invoice.payment, invoice.request) = (None, None),
            "schedule" => {
                invoice.payment = Some(Payment { id: text(&body["payment_id"]), sent: false });
                self.assert_may_pay(&self.invoices[at]);
            }
            _ => {}
        }
    }

    async fn release(&mut self, company: &Company) {
        for [reference, iban, amount] in company.release().await {
            let is_it = |payment: &Payment| reference.ends_with(payment.id.trim_start_matches("pay_"));
            let at = self.invoices.iter().position(|invoice| invoice.payment.as_ref().is_some_and(is_it)).unwrap();
            let invoice = &self.invoices[at];
            self.assert_may_pay(invoice);
            assert_eq!((iban.as_str(), amount.parse().unwrap()), (self.iban(), invoice.payable()), "{invoice:?}");
            assert!(!std::mem::replace(&mut self.invoices[at].payment.as_mut().unwrap().sent, true), "sent twice");
            *self.seen.entry("sent".into()).or_default() += 1;
        }
    }
}

/// `CROSSFOOT_TEST_SEED` chooses another sequence.
async fn no_sequence_of_calls_breaks_an_invariant(home: Home) {
    let mut rng = Rng::with_seed(std::env::var("CROSSFOOT_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let rules = format!("[approval]\ncurrency = 'EUR'\nsecond_approver_above = {SECOND_APPROVER_ABOVE}");
    let company = Company::open(home, &rules).await;
    company.order("PO-2", 100_000).await;
    let more = json!({"lines": [{"line": 1, "description": "Copy paper", "quantity": 100_000, "unit_price": "10.00"}]});
    company.clerk.post("/orders/PO-1", more).await.ok();
    let dee = company.server.with_key(&company.home.key("dee", &["--scopes", "approve,pay"]));
    let Company { clerk, ana, ben, agent, .. } = &company;
    let callers = [("clerk", clerk), ("ana", ana), ("ben", ben), ("ben", agent), ("dee", &dee)];

    let mut model = Model { received: [("PO-1", 100), ("PO-2", 0)].into(), ..Model::default() };
    for _ in 0..STEPS {
        let (caller, count) = (callers[rng.usize(..callers.len())], model.invoices.len());
        match rng.u8(..100) {
            roll if roll < 6 || count == 0 => model.upload(&company, &mut rng).await,
            6..14 => model.change_ledger(&company, &mut rng, caller).await,
            14..17 => model.release(&company).await,
            roll => {
                let at = rng.usize(if roll < 27 { 0 } else { count.saturating_sub(5) }..count);
                model.work_on(at, &company, &mut rng, caller).await;
            }
        }
    }
    model.release(&company).await;

    let live = "SELECT payment_id FROM payments WHERE status NOT IN ('cancelled', 'returned')";
    let expected = model.invoices.iter().filter_map(|invoice| Some(invoice.payment.as_ref()?.id.clone()));
    assert_eq!(BTreeSet::from_iter(company.column(live).await), expected.collect());
    company.home.run(&["verify-audit"]).success();
    // A product that refused everything would break no invariant.
    println!("{:?}", model.seen);
    assert!(model.seen.get("sent") >= Some(&10), "{:?}", model.seen);
    for refusal in ["invoice_held", "invoice_rejected", "not_approved", "separation_of_duties", "already_paid"] {
        assert!(model.seen.contains_key(refusal), "no {refusal} in {:?}", model.seen);
    }
}
