//! Bank files, from a person's release to what the bank did.

use std::process::Command;

use rust_decimal::{Decimal, dec};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::office::{EUR, Office, USD};
use crate::support::{Home, on_both_databases, repository};

on_both_databases!(
    a_person_releases_each_payment_into_one_file_that_never_changes,
    the_gate_runs_again_at_release,
    a_returned_payment_takes_a_new_approval,
);

/// Checks the totals of a pain.001 file against its transactions, and returns their amounts and accounts.
pub fn sepa_credits(xml: &str) -> Vec<(Decimal, String)> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let texts = |node: roxmltree::Node, name| -> Vec<String> {
        node.descendants().filter(|node| node.has_tag_name(name)).map(|node| node.text().unwrap().into()).collect()
    };
    let credits: Vec<(Decimal, String)> = (document.descendants().filter(|node| node.has_tag_name("CdtTrfTxInf")))
        .map(|credit| (texts(credit, "InstdAmt").concat().parse().unwrap(), texts(credit, "IBAN").concat()))
        .collect();
    let sum: Decimal = credits.iter().map(|(amount, _)| amount).sum();
    assert_eq!(texts(document.root(), "CtrlSum"), vec![sum.to_string(); 2]);
    assert_eq!(texts(document.root(), "NbOfTxs"), vec![credits.len().to_string(); 2]);
    credits
}

pub fn assert_schema_valid(file: &std::path::Path) {
    let schema = repository("../shared/contracts/xsd/pain.001.001.09.xsd");
    let output =
        Command::new("xmllint").args(["--noout", "--nonet", "--schema"]).arg(schema).arg(file).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn file_of(run: &Value) -> String {
    format!("/payment-runs/{}/file", run["run_id"].as_str().unwrap())
}

async fn a_person_releases_each_payment_into_one_file_that_never_changes(home: Home) {
    let mut office = Office::open(home).await;
    for (vendor, n) in [(&EUR, 1), (&EUR, 2), (&USD, 3)] {
        office.scheduled(vendor, n).await;
    }
    office.agent().post("/payment-runs", json!({"format": "sepa"})).await.refused(403, "forbidden");
    let refused = async |body, status, code| office.approver().post("/payment-runs", body).await.refused(status, code);
    refused(json!({"format": "sepa", "execution_date": "2020-01-01"}), 400, "invalid_argument").await;
    refused(json!({"format": "sepa", "due_by": "2020-01-01"}), 409, "conflict").await;
    refused(json!({"format": "sepa", "payment_ids": []}), 409, "conflict").await;

    let run = office.release("sepa").await.ok();
    assert_eq!((&run["count"], &run["total"]), (&json!(2), &json!("303.00")));
    office.release("sepa").await.refused(409, "conflict");
    refused(json!({"format": "sepa", "payment_ids": run["payment_ids"]}), 409, "conflict").await;
    office.agent().get(&file_of(&run)).await.refused(403, "forbidden");
    let file = office.approver().get(&file_of(&run)).await;
    assert_eq!(
        sepa_credits(&file.text()),
        [(dec!(101), EUR.iban.unwrap().into()), (dec!(202), EUR.iban.unwrap().into())]
    );
    assert_eq!(run["sha256"], hex::encode(Sha256::digest(&file.bytes)));

    office.set_policy(|policy| policy.replace("name = 'Lakeside'", "name = 'Renamed'"));
    assert_eq!(office.approver().get(&file_of(&run)).await.bytes, file.bytes);

    let first = office.approver().get(&file_of(&office.release("nacha").await.ok())).await.text();
    office.scheduled(&USD, 4).await;
    let second = office.approver().get(&file_of(&office.release("nacha").await.ok())).await.text();
    for (file, modifier, cents, trace) in [(first, "A", 30_300, 1), (second, "B", 40_400, 2)] {
        let records: Vec<&str> = file.lines().collect();
        assert_eq!((records.len(), &records[0][33..34], records[2][3..29].trim()), (10, modifier, "2222222264455"));
        let numbers = [&records[2][29..39], &records[4][32..44], &records[5][43..55], &records[2][87..]];
        assert_eq!(numbers.map(|digits| digits.parse::<u64>().unwrap()), [cents, cents, cents, trace]);
    }
    assert_eq!(office.agent().get("/payment-runs").await.ok()["runs"].as_array().unwrap().len(), 3);
}

async fn the_gate_runs_again_at_release(home: Home) {
    let office = Office::open(home).await;
    let (held, sound) = (office.scheduled(&EUR, 1).await, office.scheduled(&EUR, 2).await);
    office.send_goods_back(1).await;
    let both = json!({"format": "sepa", "payment_ids": [held["payment_id"], sound["payment_id"]]});
    office.approver().post("/payment-runs", both).await.refused(409, "invoice_held");
    assert_eq!(office.home.rows("payment_runs").await, 0);

    let run = office.release("sepa").await.ok();
    assert_eq!(
        (&run["payment_ids"], &run["left_out"][0]["payment_id"]),
        (&json!([sound["payment_id"]]), &held["payment_id"])
    );
    assert_eq!(sepa_credits(&office.approver().get(&file_of(&run)).await.text()).len(), 1);
    office.release("sepa").await.refused(409, "invoice_held");
    assert_eq!(office.now(&held).await["status"], "scheduled");
}

async fn a_returned_payment_takes_a_new_approval(home: Home) {
    let office = Office::open(home).await;
    let payment = office.scheduled(&EUR, 1).await;
    let (invoice, reason) = (payment["invoice_id"].as_str().unwrap(), json!({"reason": "AC04, account closed"}));
    office.act(&payment, "confirm", json!({})).await.refused(409, "conflict");
    office.release("sepa").await.ok();
    office.act(&payment, "cancel", reason.clone()).await.refused(409, "conflict");
    let path = format!("/payments/{}/return", payment["payment_id"].as_str().unwrap());
    office.agent().post(&path, reason.clone()).await.refused(403, "forbidden");
    assert_eq!(office.status_of(invoice).await, "scheduled");

    assert_eq!(office.act(&payment, "confirm", json!({})).await.ok()["status"], "paid");
    assert_eq!(office.status_of(invoice).await, "paid");
    office.schedule(invoice, "again").await.refused(409, "already_paid");
    office.act(&payment, "return", reason.clone()).await.ok();
    office.act(&payment, "confirm", json!({})).await.refused(409, "conflict");
    office.schedule(invoice, "again").await.refused(409, "not_approved");

    let approval = office.agent().post(&format!("/invoices/{invoice}/approvals"), json!({})).await.ok();
    let approve = format!("/approvals/{}/approve", approval["approval_id"].as_str().unwrap());
    office.approver().post(&approve, json!({})).await.refused(409, "invoice_held");
    let repeat = format!("repeat:{}", payment["payment_id"].as_str().unwrap());
    office.approver().post(&approve, json!({"accept": [repeat], "reason": "It is on the statement."})).await.ok();
    let again = office.schedule(invoice, "again").await.ok();
    // Saying it twice must not reopen an invoice that has a new payment.
    office.act(&payment, "return", reason).await.ok();
    assert_eq!(office.release("sepa").await.ok()["payment_ids"], json!([again["payment_id"]]));
    office.home.run(&["verify-audit"]).success();
}

#[test]
#[ignore = "needs xmllint, and the schema in ../shared/contracts/xsd"]
fn every_optional_element_passes_the_schema() {
    use crossfoot::domain::{AccountNumber, Currency};
    use crossfoot::payout::{Heading, Transfer, sepa};

    let payer = "name = 'Seewerk'\niban = 'DE89370400440532013000'\nbic = 'ABCDDEFFXXX'
        address = { street = 'Uferweg 8', postcode = '78462', town = 'Konstanz', country = 'de' }";
    let transfer = |reference: &str| Transfer {
        payment_id: "pay_1".into(),
        holder: "Ünïcode & <Sons> ".repeat(9),
        account: AccountNumber::Iban { iban: EUR.iban.unwrap().into(), bic: Some("ABCDNL2A".into()) },
        amount: dec!(999999999.99),
        currency: Currency::from_code("EUR").unwrap(),
        invoice_number: "7".into(),
        reference: Some(reference.into()),
    };
    let day = jiff::civil::date(2026, 3, 2);
    let heading = Heading { run_id: "run_1", created: day.at(0, 0, 0, 0), execution_date: day };
    let transfers = ["RF18539007547034", "***", &"long ".repeat(50)].map(transfer);
    let file = sepa::write(&toml::from_str(payer).unwrap(), &heading, &transfers).unwrap();
    assert_schema_valid(&Home::new().file("run.xml", file.bytes));
}
