//! Files into the ledger: all or nothing, and never more than a call could do.

use serde_json::{Value, json};

use super::{import_samples, staff};
use crate::support::{Home, each, on_both_databases, repository, sample};

on_both_databases!(
    a_file_with_faults_stores_nothing_and_names_each,
    importing_again_changes_nothing_and_lifts_nothing,
    a_workbook_holds_the_same_ledger_as_the_csv_files,
);

async fn a_file_with_faults_stores_nothing_and_names_each(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let ana = server.with_key(&keys.ana);
    import_samples(&ana).await;
    let file = "PO;Vendor;Currency;Cost Center;Date;Description;Qty;Price\n\
        1;S-100;GBP;OFFICE;2026-05-01;Sofa;1;30000\n\
        2;S-999;GBP;;2026-05-01;Rug;1;10\n\
        3;S-100;GBP;OFFICE;2026-05-01;Piano;1;30000\n\
        4;S-100;GBP;;2026-05-01;Rug;1;10\n\
        4;S-100;GBP;;2026-05-01;Mat;-1;10\n\
        5;S-100;GBP;;2026-02-30;Mat;1;10\n";
    let error = ana.upload("/import/orders", "a.csv", file.as_bytes()).await.refused(400, "invalid_argument");
    for expected in [
        "Nothing was imported. Row 3, column B (Vendor): There is no supplier \"S-999\".",
        "Row 4, column D (Cost Center): The order takes 30,000.00 GBP of the budget of OFFICE, which has 6,928.50 left.",
        "Row 6, column G (Qty): The quantity -1 is below zero.",
        "Row 7, column E (Date): \"2026-02-30\" is not a date",
    ] {
        assert!(error.contains(expected), "{error}");
    }
    let good: String = file.split_inclusive('\n').take(2).collect();
    assert_eq!(ana.upload("/import/orders?dry_run=true", "a.csv", good.as_bytes()).await.ok()["changed"], 1);
    assert_eq!((home.rows("orders").await, home.rows("commitments").await), (2, 2));
    ana.upload("/import/orders", "a.csv", good.as_bytes()).await.ok();
    assert_eq!(home.rows("orders").await, 3);
}

async fn importing_again_changes_nothing_and_lifts_nothing(home: Home) {
    let (keys, server) = (staff(&home), home.serve());
    let (ana, ben) = (server.with_key(&keys.ana), server.with_key(&keys.ben));
    let account = import_samples(&ana).await["accounts_to_verify"][0].as_str().unwrap().to_owned();
    ben.post(&format!("/bank-accounts/{account}/verify"), json!({})).await.ok();
    ana.post("/orders/PO-7732", json!({"status": "closed"})).await.ok();
    for kind in ["cost-centres", "suppliers", "items", "orders", "receipts"] {
        let again = ben.upload(&format!("/import/{kind}"), "a.csv", &sample(&format!("ledger/{kind}.csv"))).await.ok();
        assert_eq!((&again["changed"], &again["ignored_columns"]), (&json!(0), &json!([])), "{kind}");
    }

    let file =
        "id,name,iban,hold,verified\nS-100,Alder Supply Ltd,GB82WEST12345698765432,,yes\nS-400,Rowan Couriers,,no,";
    assert_eq!(
        ben.upload("/import/suppliers", "a.csv", file.as_bytes()).await.ok()["ignored_columns"],
        json!(["verified"])
    );
    let accounts = ana.get("/suppliers/S-100/bank-accounts").await.ok();
    assert_eq!(each(&accounts["accounts"], "status"), ["verified", "proposed"]);
    assert!(ana.get("/suppliers/S-400").await.ok()["hold"].is_object());
    let unnumbered = ben.upload("/import/receipts", "a.csv", b"po,date,line,qty\nPO-7732,2026-04-07,1,15000").await;
    assert!(unnumbered.refused(400, "invalid_argument").contains("same day, as LS-88120"));
    let stranger = ben.upload("/import/suppliers", "a.csv", b"id,name\nS-100,Someone Else").await;
    assert!(stranger.refused(400, "invalid_argument").contains("Row 2, column B (name)"));
}

async fn a_workbook_holds_the_same_ledger_as_the_csv_files(home: Home) {
    let ledger = |home: Home, file: fn(&str) -> String| {
        let key = staff(&home).ana;
        let home = home.with("CROSSFOOT_API_KEY", &key);
        for kind in ["cost-centres", "suppliers", "items", "orders", "receipts"] {
            let run = home.run(&["import", kind, repository(&file(kind)).to_str().unwrap()]).success();
            assert!(run.stdout.contains("Unchanged: 0."), "{run:?}");
        }
        let calls = [
            ("list_cost_centres", "{}"),
            ("list_suppliers", "{}"),
            ("list_items", "{}"),
            ("list_bank_accounts", r#"{"supplier_id": "S-300"}"#),
            ("get_order", r#"{"order_number": "PO-7731"}"#),
            ("get_order", r#"{"order_number": "PO-7732"}"#),
        ];
        calls.map(|(name, arguments)| timeless(home.json(&["call", name, arguments])))
    };
    let from_workbook = ledger(home, |_| "samples/ledger/ledger.xlsx".into());
    assert_eq!(from_workbook[3]["accounts"][0]["number"]["account_number"], "0044120987");
    assert_eq!(from_workbook[5]["order"]["lines"][0]["unit_price"], "7.40");
    assert_eq!(from_workbook[5]["receipts"][1]["date"], "2026-04-09");
    assert_eq!(from_workbook, ledger(Home::new(), |kind| format!("samples/ledger/{kind}.csv")));
}

fn timeless(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(timeless).collect(),
        Value::Object(fields) => {
            let lasting = fields.into_iter().filter(|(name, _)| !name.ends_with("_at") && name != "account_id");
            lasting.map(|(name, value)| (name, timeless(value))).collect()
        }
        other => other,
    }
}
