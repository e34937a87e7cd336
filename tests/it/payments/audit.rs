//! `crossfoot verify-audit` against changes made straight in the test's own database.

use std::fs;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use sqlx::{AssertSqlSafe, Executor};

use super::office::{EUR, Office};
use crate::support::{Home, on_both_databases};

on_both_databases!(
    a_sound_log_passes_and_exports_as_lines_that_others_can_check,
    a_changed_missing_or_cut_off_event_is_named,
    a_row_that_the_log_does_not_bear_out_is_named,
);

async fn execute(home: &Home, sql: &str) {
    home.database().await.execute(AssertSqlSafe(sql.to_owned())).await.unwrap();
}

#[track_caller]
fn assert_broken(home: &Home, options: &[&str], fault: &str) {
    let run = home.run(&[&["verify-audit"], options].concat());
    assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(fault), "{fault}: {run:?}");
}

fn add_users(home: &Home, names: &[&str]) {
    for name in names {
        home.run(&["users", "add", name]).success();
    }
}

async fn a_sound_log_passes_and_exports_as_lines_that_others_can_check(home: Home) {
    let key = "k".repeat(32);
    let home = home.with("CROSSFOOT_AUDIT_KEY", &key).with("CROSSFOOT_AUDIT_CHECKPOINTS", "../kept");
    add_users(&home, &["ana", "ben", "cy"]);
    let run = home.run(&["verify-audit", "--export", "audit.jsonl"]).success();
    assert_eq!(run.stdout, "OK: 3 audit events, chain intact\n");

    let (export, mut previous) = (fs::read_to_string(home.scratch().join("audit.jsonl")).unwrap(), String::new());
    for line in export.lines() {
        let mac = serde_json::from_str::<serde_json::Value>(line).unwrap()["mac"].as_str().unwrap().to_owned();
        let signed = format!("{previous}\n{}", line.replace(&format!(",\"mac\":\"{mac}\""), ""));
        let hmac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).unwrap().chain_update(signed);
        assert_eq!(hex::encode(hmac.finalize().into_bytes()), mac);
        previous = mac;
    }
    assert_eq!(export.lines().count(), 3);

    fs::rename(home.scratch().join("kept"), home.scratch().join("copy")).unwrap();
    assert_broken(&home, &[], "holds no checkpoint");
    assert_eq!(home.json(&["verify-audit", "--checkpoints", "copy"]), json!({"intact": true, "events": 4}));
    assert_broken(&home.with("CROSSFOOT_AUDIT_KEY", &"x".repeat(32)), &[], "Audit event 1 was signed with another key");
}

async fn a_changed_missing_or_cut_off_event_is_named(home: Home) {
    add_users(&home, &["ana", "ben", "cy", "di", "ed"]);
    let unlock = match home.variables().contains_key("CROSSFOOT_DATABASE_URL") {
        true => "DROP TRIGGER audit_log_refuses ON audit_log",
        false => "DROP TRIGGER audit_log_refuses_UPDATE; DROP TRIGGER audit_log_refuses_DELETE",
    };
    execute(&home, unlock).await;
    // Each fault lies before the last, and so is the first to be found.
    execute(&home, "DELETE FROM audit_log WHERE seq = 5").await;
    assert_broken(&home, &[], "Audit event 5 is missing: the log was cut off");
    add_users(&home, &["flo", "gus"]);
    assert_broken(&home, &[], "Audit event 5 is not the one in its checkpoint");
    execute(&home, "DELETE FROM audit_log WHERE seq = 4").await;
    assert_broken(&home, &[], "Audit event 4 is missing");
    execute(&home, "UPDATE audit_log SET event = REPLACE(event, 'ben', 'eve')").await;
    assert_broken(&home, &["--export", "audit.jsonl"], "Audit event 2 was altered");
    assert_eq!(fs::read_to_string(home.scratch().join("audit.jsonl")).unwrap().lines().count(), 1);
    execute(&home, "DELETE FROM audit_log").await;
    assert_broken(&home, &[], "Audit event 1 is missing");
}

async fn a_row_that_the_log_does_not_bear_out_is_named(home: Home) {
    let office = Office::open(home).await;
    let (home, payment) = (&office.home, office.scheduled(&EUR, 1).await);
    let [payment_id, approval_id] = ["payment_id", "approval_id"].map(|id| payment[id].as_str().unwrap());
    home.file("server.log", office.log());
    home.run(&["verify-audit", "--checkpoints", "server.log"]).success();

    execute(home, "CREATE TABLE kept AS SELECT * FROM payments").await;
    let restore = "DELETE FROM payments; INSERT INTO payments SELECT * FROM kept";
    let forge = "UPDATE payments SET payment_id = 'pay_forged'";
    let widen = "UPDATE approvals SET record = record || ' '";
    for (change, undo, fault) in [
        ("UPDATE payments SET status = 'cancelled'", restore, format!("payment {payment_id} differs")),
        ("DELETE FROM payments", restore, format!("payment {payment_id} is in the audit log but not in the database")),
        (forge, restore, "payment pay_forged is in the database but not in the audit log".into()),
        (widen, "UPDATE approvals SET record = TRIM(record)", format!("approval {approval_id} differs")),
    ] {
        execute(home, change).await;
        assert_broken(home, &[], &fault);
        execute(home, undo).await;
        home.run(&["verify-audit"]).success();
    }

    execute(home, "UPDATE payments SET record = REPLACE(record, 'robot', 'ana')").await;
    office.release("sepa").await.ok();
    assert_broken(home, &[], &format!("payment {payment_id} was changed outside Crossfoot before audit event"));
}
