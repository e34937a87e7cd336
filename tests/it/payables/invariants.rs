//! The invariants for money, in their order. Each test tries to break one, and then pays its legitimate twin.
//!
//! The fifth, that intent is committed before a bank is called, needs a bank's API and is in `payments::outbox`.

use rust_decimal::dec;
use serde_json::json;

use super::bill::{BUYER, Bill, IBAN, OTHER_IBAN, SELLER, bill};
use super::company::{Company, act, because, decide, fresh, text};
use crate::support::{Home, each, letter, on_both_databases};

on_both_databases!(
    only_a_proven_invoice_is_paid_whatever_its_stored_verdict,
    an_approval_binds_what_was_shown,
    a_rejection_stands_until_a_person_lifts_it,
    nobody_approves_their_own_work,
    no_key_and_no_row_pays_more_than_was_approved,
    only_a_verified_account_is_paid,
    billed_never_exceeds_received,
    budgets_are_reserved_across_invoices,
    duplicates_are_judged_by_business_identity,
    the_payable_is_the_total_less_what_is_settled,
    some_documents_are_never_paid,
    a_failed_look_up_blocks,
    every_write_and_refusal_is_in_the_chain,
);

async fn only_a_proven_invoice_is_paid_whatever_its_stored_verdict(home: Home) {
    let company = Company::open(home, "").await;
    let wrong = company.ingest(&Bill { error: dec!(5), ..bill(1, 10) }).await;
    act(&company.agent, &wrong, "match", json!({})).await.refused(409, "invoice_not_valid");
    company.edit(&wrong, "confirm", because()).await.refused(409, "invoice_not_valid");
    company.assert_stopped(&wrong, "invoice_not_valid").await;

    let spoilt = company.ingest(&bill(2, 20)).await;
    company.approved(&spoilt).await;
    let respell = r#"UPDATE readings SET reading = REPLACE(reading, '"total":"200.00"', '"total":"900.00"')"#;
    company.sql(respell).await.unwrap();
    assert_eq!(company.invoice(&spoilt).await["reading"]["verdict"], "valid");
    company.schedule(&spoilt).await.refused(409, "invoice_not_valid");

    company.edit(&wrong, "correct", json!({"changes": {"total": "100.00", "amount_due": "100.00"}})).await.ok();
    company.pay(&wrong).await;
    company.assert_bank_receives(IBAN, &["100.00"]).await;
}

async fn an_approval_binds_what_was_shown(home: Home) {
    let company = Company::open(home, "").await;
    let id = company.ingest(&bill(1, 10)).await;
    company.schedule(&id).await.refused(409, "not_approved");
    let first = company.request(&id).await;
    company.schedule(&id).await.refused(409, "not_approved");
    decide(&company.ana, &first, "approve", json!({"digest": "0".repeat(64)})).await.refused(409, "approval_stale");
    decide(&company.ana, &first, "approve", json!({})).await.ok();

    company.edit(&id, "correct", json!({"changes": {"payment_terms": "Net 30"}})).await.ok();
    company.schedule(&id).await.refused(409, "not_approved");
    decide(&company.ana, &first, "approve", json!({})).await.refused(409, "approval_stale");

    let second = company.approved(&id).await;
    company.change_account(OTHER_IBAN).await;
    assert!(company.schedule(&id).await.refused(409, "approval_stale").contains("account changed"));
    assert_eq!(company.agent.get(&format!("/approvals/{second}")).await.ok()["status"], "void");
    assert_eq!(company.home.rows("payments").await, 0);

    company.pay(&id).await;
    assert_eq!(company.column("SELECT status FROM approvals ORDER BY id").await, ["void", "void", "approved"]);
    company.assert_bank_receives(OTHER_IBAN, &["100.00"]).await;
}

async fn a_rejection_stands_until_a_person_lifts_it(home: Home) {
    let company = Company::open(home, "").await;
    let id = company.ingest(&bill(1, 10)).await;
    let approval = company.approved(&id).await;
    decide(&company.ana, &approval, "reject", because()).await.ok();
    company.assert_stopped(&id, "invoice_rejected").await;
    decide(&company.ana, &approval, "approve", json!({})).await.refused(409, "invoice_rejected");
    act(&company.agent, &id, "lift-rejection", because()).await.refused(403, "forbidden");
    let document = format!("/documents/{}", text(&company.invoice(&id).await["doc_id"]));
    company.agent.delete(&document).await.refused(409, "conflict");
    let copy = company.ingest(&Bill { note: "Sent again".into(), ..bill(1, 10) }).await;
    company.assert_stopped(&copy, "invoice_held").await;

    act(&company.ana, &id, "lift-rejection", because()).await.ok();
    company.schedule(&id).await.refused(409, "not_approved");
    company.pay(&id).await;
    company.assert_bank_receives(IBAN, &["100.00"]).await;
}

async fn nobody_approves_their_own_work(home: Home) {
    let company = Company::open(home, "").await;
    let Company { clerk, ana, ben, agent, .. } = &company;
    let barred = async |who, approval: &str, deed: &str| {
        let refusal = decide(who, approval, "approve", json!({})).await.refused(403, "separation_of_duties");
        assert!(refusal.contains(deed), "{refusal}");
    };
    let requested = company.request(&company.ingest(&bill(1, 10)).await).await;
    decide(agent, &requested, "approve", json!({})).await.refused(403, "forbidden");
    barred(ben, &requested, "requested").await;
    barred(clerk, &requested, "received goods").await;

    let corrected = company.ingest(&bill(2, 10)).await;
    act(ana, &corrected, "correct", json!({"version": 1, "changes": {"payment_terms": "Net 30"}})).await.ok();
    barred(ana, &company.request(&corrected).await, "corrected").await;

    company.order("PO-2", 10).await;
    company.move_goods(ana, "PO-2", "receipts", 10).await.ok();
    let received = company.request(&company.ingest(&Bill { order: Some("PO-2"), ..bill(3, 10) }).await).await;
    barred(ana, &received, "received goods").await;
    barred(clerk, &received, "set up its supplier").await;
    assert_eq!(company.column("SELECT DISTINCT status FROM approvals").await, ["pending"]);

    // Two people are enough: Ana uploads the file and verified the account, and the clerk does the rest.
    let uploaded = ana.upload("/ingest", "bill.xml", bill(4, 30).xml().as_bytes()).await.ok();
    let id = text(&uploaded["invoices"][0]["invoice_id"]);
    let approval = text(&act(clerk, &id, "approvals", json!({})).await.ok()["approval_id"]);
    decide(ana, &approval, "approve", json!({})).await.ok();
    company.schedule(&id).await.ok();

    // What disqualifies before an approval also does after it.
    let late = company.ingest(&Bill { order: Some("PO-3"), ..bill(5, 10) }).await;
    company.order("PO-3", 20).await;
    company.move_goods(clerk, "PO-3", "receipts", 10).await.ok();
    company.approved(&late).await;
    company.move_goods(ana, "PO-3", "receipts", 10).await.ok();
    company.schedule(&late).await.refused(409, "approval_stale");
    company.assert_bank_receives(IBAN, &["300.00"]).await;
}

async fn no_key_and_no_row_pays_more_than_was_approved(home: Home) {
    let company = Company::open(home, "").await;
    let (id, other) = (company.ingest(&bill(1, 10)).await, company.ingest(&bill(2, 20)).await);
    company.approved(&id).await;
    let answers = futures_util::future::join_all((0..8).map(|_| company.schedule(&id))).await;
    assert_eq!(answers.iter().filter(|answer| answer.status == 200).count(), 1);
    let external = json!({"invoice_id": id, "reference": "By hand", "idempotency_key": fresh()});
    company.ana.post("/external-payments", external).await.refused(409, "already_paid");
    company.edit(&id, "correct", json!({"changes": {"invoice_number": "X-1"}})).await.refused(409, "conflict");
    act(&company.agent, &id, "approvals", json!({})).await.refused(409, "conflict");

    let approval = company.approved(&other).await;
    let insert = |approval: &str, amount: &str| {
        format!(
            "INSERT INTO payments (id, payment_id, invoice_id, approval_id, amount, currency, collection, method, status, record)
             SELECT 99, 'pay_forged', invoice_id, approval_id, {amount}, currency, collection, 'sepa', 'scheduled', '{{}}'
             FROM approvals WHERE approval_id {approval}"
        )
    };
    let again = company.sql(&insert(&format!("<> '{approval}'"), "amount")).await.unwrap_err();
    assert!(again.as_database_error().unwrap().is_unique_violation(), "{again}");
    let more = company.sql(&insert(&format!("= '{approval}'"), "'200.01'")).await.unwrap_err();
    assert!(more.as_database_error().unwrap().is_foreign_key_violation(), "{more}");

    company.schedule(&other).await.ok();
    company.assert_bank_receives(IBAN, &["100.00", "200.00"]).await;
}

async fn only_a_verified_account_is_paid(home: Home) {
    let company = Company::open(home, "").await;
    let id =
        company.ingest(&Bill { iban: Some(OTHER_IBAN), note: "Our account has changed.".into(), ..bill(1, 10) }).await;
    assert_eq!(company.outcome(&id).await, "changed_bank_account");
    company.assert_stopped(&id, "invoice_held").await;
    assert_eq!(company.home.rows("bank_accounts").await, 1);

    let proposed = company.clerk.post("/suppliers/HERON/bank-accounts", json!({"iban": OTHER_IBAN})).await.ok();
    let verify = format!("/bank-accounts/{}/verify", text(&proposed["account_id"]));
    for who in [&company.clerk, &company.agent] {
        assert_eq!(who.post(&verify, json!({})).await.status, 403);
    }
    company.assert_stopped(&id, "invoice_held").await;

    let old = company.ingest(&Bill { iban: Some(IBAN), ..bill(2, 20) }).await;
    company.approved(&old).await;
    company.ana.post(&verify, json!({})).await.ok();
    company.schedule(&old).await.refused(409, "invoice_held");
    company.pay(&id).await;
    company.assert_bank_receives(OTHER_IBAN, &["100.00"]).await;
}

async fn billed_never_exceeds_received(home: Home) {
    let company = Company::open(home, "").await;
    let (first, second) = (company.ingest(&bill(1, 60)).await, company.ingest(&bill(2, 50)).await);
    let outcomes = tokio::join!(company.outcome(&first), company.outcome(&second));
    let (id, excess, amount) = match (outcomes.0.as_str(), outcomes.1.as_str()) {
        ("matched", "missing_receipt") => (first, second, "600.00"),
        ("missing_receipt", "matched") => (second, first, "500.00"),
        other => panic!("{other:?}"),
    };
    company.assert_stopped(&excess, "invoice_held").await;
    assert_eq!(company.column("SELECT invoice_id FROM allocations WHERE counted = 1").await, [id.as_str()]);

    company.approved(&id).await;
    company.move_goods(&company.clerk, "PO-1", "returns", 51).await.ok();
    company.schedule(&id).await.refused(409, "invoice_held");
    assert_eq!(company.outcome(&id).await, "missing_receipt");

    company.move_goods(&company.clerk, "PO-1", "receipts", 11).await.ok();
    company.schedule(&id).await.ok();
    company.assert_bank_receives(IBAN, &[amount]).await;
}

async fn budgets_are_reserved_across_invoices(home: Home) {
    let company = Company::open(home, "").await;
    let budgets = json!([{"start": "2026-01-01", "end": "2026-12-31", "currency": "EUR", "amount": "500"}]);
    company.clerk.post("/cost-centres", json!({"cost_centre": "OFFICE", "budgets": budgets})).await.ok();
    let mut ids = Vec::new();
    for (number, quantity) in [(1, 30), (2, 21), (400, 1), (3, 20)] {
        let id = company.ingest(&Bill { order: None, ..bill(number, quantity) }).await;
        assert_eq!(company.outcome(&id).await, "missing_order");
        company.edit(&id, "assign", json!({"cost_centre": "OFFICE"})).await.ok();
        ids.push((company.outcome(&id).await, id));
    }
    assert_eq!(ids.iter().map(|(outcome, _)| outcome).collect::<Vec<_>>(), ["matched", "budget", "budget", "matched"]);
    for (outcome, id) in &ids {
        match outcome.as_str() {
            "matched" => drop(company.pay(id).await),
            _ => company.assert_stopped(id, "invoice_held").await,
        }
    }
    company.assert_bank_receives(IBAN, &["300.00", "200.00"]).await;
}

async fn duplicates_are_judged_by_business_identity(home: Home) {
    let company = Company::open(home, "").await;
    let original = company.ingest(&bill(1, 10)).await;
    let copy = company.ingest(&Bill { number: "hp 1".into(), date: "2029-05-05".into(), ..bill(1, 10) }).await;
    assert_eq!(company.outcome(&copy).await, "duplicate");
    let clear = json!({"other_invoice_id": original, "reason": "It is fine."});
    company.edit(&copy, "clear-duplicate", clear.clone()).await.refused(409, "conflict");
    company.pay(&original).await;
    company.assert_stopped(&copy, "invoice_held").await;

    let other_total = company.ingest(&bill(1, 11)).await;
    act(&company.ana, &copy, "reject", because()).await.ok();
    let same_day = company.ingest(&Bill { number: "HP-0777".into(), ..bill(1, 10) }).await;
    for id in [&other_total, &same_day] {
        assert_eq!(company.outcome(id).await, "possible_duplicate");
        company.assert_stopped(id, "invoice_held").await;
    }
    company.edit(&same_day, "clear-duplicate", clear).await.ok();
    company.pay(&same_day).await;

    let next_month = company.ingest(&bill(32, 10)).await;
    company.pay(&next_month).await;
    company.assert_bank_receives(IBAN, &["100.00"; 3]).await;
}

async fn the_payable_is_the_total_less_what_is_settled(home: Home) {
    let company = Company::open(home, "").await;
    let enter = async |number: &str, date: &str, sums: serde_json::Value| {
        let mut fields = json!({
            "invoice_number": number, "issue_date": date, "currency": "EUR", "po_number": "PO-1", "total": "100.00",
            "seller.name": SELLER, "buyer.name": BUYER,
            "lines": [{"description": "Copy paper", "quantity": "10", "unit_price": "10.00", "amount": "100.00"}],
        });
        fields.as_object_mut().unwrap().extend(sums.as_object().unwrap().clone());
        text(&company.clerk.post("/invoices", json!({"fields": fields})).await.ok()["invoice_id"])
    };
    let unexplained = enter("A", "2026-05-01", json!({"amount_due": "140.00"})).await;
    company.edit(&unexplained, "confirm", because()).await.refused(409, "invoice_not_valid");
    company.assert_stopped(&unexplained, "invoice_not_valid").await;
    let inflated = company.ingest(&Bill { prepaid: dec!(-900), ..bill(1, 10) }).await;
    assert_eq!(company.outcome(&inflated).await, "amount_due");

    let sums = json!({"prepaid": "20.00", "withholding": "5.00", "previous_balance": "400.00", "amount_due": "475.00"});
    let id = enter("HP-0002", "2026-05-02", sums).await;
    company.approved(&id).await;
    let credit = company.ingest(&Bill { credits: Some("HP-0002".into()), ..bill(3, 3) }).await;
    assert!(company.schedule(&id).await.refused(409, "invoice_held").contains(&credit));
    company.approved(&credit).await;
    company.schedule(&id).await.refused(409, "approval_stale");
    company.pay(&id).await;
    company.assert_bank_receives(IBAN, &["45.00"]).await;
}

async fn some_documents_are_never_paid(home: Home) {
    let company = Company::open(home, "").await;
    let statement = company.ingest_file("/ingest", &letter("Statement of account: please pay 100.00 EUR")).await;
    company.edit(&statement, "confirm", because()).await.refused(409, "invoice_not_valid");
    company.assert_stopped(&statement, "invoice_not_valid").await;
    let theirs = company.ingest(&Bill { buyer: "Hillside Works Ltd", ..bill(1, 10) }).await;
    assert_eq!(company.outcome(&theirs).await, "wrong_buyer");
    company.assert_stopped(&theirs, "invoice_held").await;

    let debited = company.ingest(&Bill { direct_debit: true, ..bill(2, 20) }).await;
    let external = || json!({"invoice_id": debited, "reference": "Statement 7", "idempotency_key": fresh()});
    company.ana.post("/external-payments", external()).await.refused(409, "not_approved");
    company.approved(&debited).await;
    company.schedule(&debited).await.refused(409, "not_payable");
    assert_eq!(company.ana.post("/external-payments", external()).await.ok()["amount"], "200.00");

    let credit = company.ingest(&Bill { credits: Some("HP-0002".into()), ..bill(3, 3) }).await;
    company.schedule(&credit).await.refused(409, "not_payable");
    company.approved(&credit).await;
    company.schedule(&credit).await.refused(409, "not_payable");

    company.pay(&company.ingest(&bill(4, 40)).await).await;
    company.assert_bank_receives(IBAN, &["370.00"]).await;
}

async fn a_failed_look_up_blocks(home: Home) {
    let company = Company::open(home, "").await;
    let id = company.ingest(&bill(1, 10)).await;
    company.approved(&id).await;
    for table in ["receipts", "allocations", "bank_accounts", "supplier_marks", "credits"] {
        company.sql(&format!("ALTER TABLE {table} RENAME TO out_of_reach")).await.unwrap();
        company.schedule(&id).await.refused(500, "internal");
        company.sql(&format!("ALTER TABLE out_of_reach RENAME TO {table}")).await.unwrap();
    }
    assert_eq!(company.home.rows("payments").await, 0);

    let half_known = company.ingest(&Bill { order: Some("PO-1, PO-404"), ..bill(2, 20) }).await;
    assert_eq!(company.outcome(&half_known).await, "missing_order");
    company.assert_stopped(&half_known, "invoice_held").await;

    company.schedule(&id).await.ok();
    company.assert_bank_receives(IBAN, &["100.00"]).await;
}

async fn every_write_and_refusal_is_in_the_chain(home: Home) {
    let company = Company::open(home, "").await;
    let before = usize::try_from(company.home.rows("audit_log").await).unwrap();
    let id = company.ingest(&bill(1, 10)).await;
    company.edit(&id, "correct", json!({"changes": {"payment_terms": "Net 30"}})).await.ok();
    company.outcome(&id).await;
    company.schedule(&id).await.refused(409, "not_approved");
    let approval = company.request(&id).await;
    decide(&company.ben, &approval, "approve", json!({})).await.refused(403, "separation_of_duties");

    // A change whose event cannot be written does not happen.
    company.sql("ALTER TABLE audit_log RENAME TO out_of_reach").await.unwrap();
    decide(&company.ana, &approval, "approve", json!({})).await.refused(500, "internal");
    company.sql("ALTER TABLE out_of_reach RENAME TO audit_log").await.unwrap();
    assert_eq!(company.column("SELECT status FROM approvals").await, ["pending"]);

    decide(&company.ana, &approval, "approve", json!({})).await.ok();
    company.schedule(&id).await.ok();
    let log = json!(company.home.audit().await.as_array().unwrap()[before..]);
    let events: Vec<_> = each(&log, "user").into_iter().zip(each(&log, "action")).collect();
    let expected = [
        ("ben", "document_ingested"),
        ("clerk", "invoice_corrected"),
        ("ben", "invoice_matched"),
        ("ben", "refused"),
        ("ben", "approval_requested"),
        ("ben", "refused"),
        ("ana", "approval_given"),
        ("ben", "payment_scheduled"),
    ];
    assert_eq!(events, expected);
    company.assert_bank_receives(IBAN, &["100.00"]).await;
}
