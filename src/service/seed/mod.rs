//! Fills an empty home with an invented company, by the workflows that its people would use. No gate is skipped.

mod company;

use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Write};

use jiff::civil::date;
use rust_decimal::dec;
use serde::Serialize;
use serde_json::json;

use super::{File, NewKey, Service};
use crate::domain::Scope::{Admin, Approve, Correct, Ingest, Pay, Purchase, Read, Receive, Sell};
use crate::domain::{
    Budget, Caller, Collection, Currency, NewAccount, NewCostCentre, NewOrder, NewOrderLine, NewReceipt,
    NewReceiptLine, NewSupplier, OrderChange, OrderStatus, Policy, ReceiptKind, Scope,
};
use crate::error::{Code, Error, Result};
use crate::settings::Settings;
use crate::specimen;
use crate::store::Event;
use company::{COST_CENTRE, Case, ORDERED_ON, POLICY, Placed};

#[derive(Serialize)]
pub struct Seeded {
    keys: Keys,
    invoices: Vec<SeededInvoice>,
}

/// Secrets, each of the user of that name.
#[derive(Serialize)]
struct Keys {
    agent: String,
    buyer: String,
    approver: String,
    admin: String,
}

#[derive(Serialize)]
struct SeededInvoice {
    invoice_id: String,
    scenario: &'static str,
}

impl Service {
    pub async fn seed(&self) -> Result<Seeded> {
        self.audited(&Caller::administrator(), "seed", self.claim_empty_home().await).await?;
        // A service keeps the policy that it started with.
        let policy = Policy::parse(POLICY).map_err(Error::internal)?;
        let service = Self::open(Settings { policy, ..self.settings.clone() }).await?;
        let seeded = service.fill().await;
        service.close().await;
        seeded
    }

    /// Of two commands at once, only one can create the policy's file.
    async fn claim_empty_home(&self) -> Result<()> {
        let in_use = || {
            let message = "This home is not empty: it has users, documents or a policy.toml.";
            Error::new(Code::Conflict, message, "Seed a new one, with --home.")
        };
        if !self.store.users().await?.is_empty() || !self.store.collections().await?.is_empty() {
            return Err(in_use());
        }
        let created = fs::File::create_new(self.settings.home.join("policy.toml"));
        created.and_then(|mut file| file.write_all(POLICY.as_bytes())).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => in_use(),
            _ => Error::internal(error),
        })?;
        self.store.record(Event::new(&Caller::administrator(), "seeding_began", json!({}))).await
    }

    async fn fill(&self) -> Result<Seeded> {
        let keys = Keys {
            agent: self.enrol("agent", &[Read, Ingest, Pay]).await?,
            buyer: self.enrol("buyer", &[Read, Correct, Purchase, Receive]).await?,
            approver: self.enrol("approver", &[Read, Approve]).await?,
            admin: self.enrol("admin", &[Read, Ingest, Correct, Purchase, Receive, Sell, Pay, Approve, Admin]).await?,
        };
        let (agent, buyer) = (self.key_holder(&keys.agent).await?, self.key_holder(&keys.buyer).await?);
        let (approver, admin) = (self.key_holder(&keys.approver).await?, self.key_holder(&keys.admin).await?);

        let currency = "EUR".parse().map_err(Error::internal)?;
        let budgets =
            vec![Budget { start: date(2026, 1, 1), end: date(2026, 12, 31), currency, amount: dec!(100_000) }];
        let centre = NewCostCentre { cost_centre: COST_CENTRE.into(), name: Some("Operations".into()), budgets };
        self.save_cost_centre(&admin, centre).await?;
        for (number, (seller, iban, without_orders)) in (1..).zip(company::suppliers()) {
            let new = NewSupplier {
                supplier_id: Some(format!("SUP-{number}")),
                name: seller.name,
                aliases: Vec::new(),
                tax_ids: seller.tax_id.into_iter().collect(),
                cost_centre: without_orders.then(|| COST_CENTRE.into()),
            };
            let supplier_id = self.create_supplier(&buyer, new).await?.supplier_id;
            let new = NewAccount { supplier_id, iban: Some(iban), ..NewAccount::default() };
            self.verify_bank_account(&approver, &self.propose_bank_account(&buyer, new).await?.account_id).await?;
        }

        let mut invoices = Vec::new();
        for Case { scenario, bill, order } in company::cases() {
            if let Some(order) = order {
                self.place(&buyer, order, currency).await?;
            }
            let pdf = specimen::draw(&bill, |_, amount| amount);
            let file = File::new(&format!("{scenario}.pdf"), pdf, &self.settings.limits)?;
            // Vectors are left to the first server or search, so that seeding needs no model.
            let found = self.store_once(&agent, &Collection::default(), file).await?.document.invoices;
            invoices
                .extend(found.into_iter().map(|invoice| SeededInvoice { invoice_id: invoice.invoice_id, scenario }));
        }
        Ok(Seeded { keys, invoices })
    }

    async fn enrol(&self, name: &str, scopes: &[Scope]) -> Result<String> {
        let (user, scopes) = (self.add_user(name).await?.name, scopes.iter().copied().collect());
        Ok(self.create_key(NewKey { user, scopes, agent: name == "agent", collections: BTreeSet::new() }).await?.secret)
    }

    async fn place(&self, buyer: &Caller, order: Placed, currency: Currency) -> Result<()> {
        let Placed { number, supplier, kind, items, received, closed } = order;
        let lines = items.into_iter().map(|item| NewOrderLine {
            kind: Some(kind),
            description: Some(item.description),
            quantity: item.quantity,
            unit_price: item.price,
            ..NewOrderLine::default()
        });
        let new = NewOrder {
            order_number: number.clone(),
            supplier_id: supplier,
            currency,
            cost_centre: Some(COST_CENTRE.into()),
            order_date: Some(ORDERED_ON),
            lines: lines.collect(),
        };
        self.create_order(buyer, new).await?;
        if !received.is_empty() {
            let lines = (1..).zip(received).map(|(line, quantity)| NewReceiptLine {
                line: Some(line),
                item_code: None,
                quantity,
            });
            let receipt = NewReceipt {
                order_number: number.clone(),
                reference: number.replace("PO", "DN"),
                date: Some(ORDERED_ON),
                received_by: None,
                lines: lines.collect(),
            };
            self.record_receipt(buyer, ReceiptKind::Receipt, receipt).await?;
        }
        if closed {
            let change =
                OrderChange { order_number: number, status: Some(OrderStatus::Closed), ..OrderChange::default() };
            self.update_order(buyer, change).await?;
        }
        Ok(())
    }
}
