//! What the store promises, on both databases.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crossfoot::domain::{Caller, Collection, Document, InvoiceStatus};
use crossfoot::reader::{self, ReadOptions};
use crossfoot::store::{Event, NewDocument, Write};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;
use sqlx::Executor;

use crate::support::{Home, each, letter, on_both_databases, sample};

on_both_databases!(
    many_processes_may_be_first_and_their_writes_form_one_chain,
    deletion_is_refused_once_an_invoice_has_entered_approval,
    a_write_that_is_not_committed_leaves_nothing,
    text_with_a_nul_is_stored,
    collections_take_turns_at_being_embedded,
    a_store_from_a_newer_version_is_refused_untouched,
    the_audit_log_cannot_be_changed,
    another_audit_key_can_read_but_not_write,
);

async fn add(write: &mut Write, doc_id: &str, edit: fn(&mut String)) -> Document {
    let bytes = sample("alder-supply.pdf");
    let mut contents = reader::read(&bytes, &ReadOptions { chunks: true, ..ReadOptions::default() }).unwrap();
    edit(&mut contents.chunks[0].text);
    edit(contents.readings[0].invoice.seller.name.get_or_insert_default());
    let new = NewDocument { collection: &Collection::default(), doc_id, filename: "a.pdf", bytes, contents: &contents };
    write.add_document(new).await.unwrap()
}

fn event() -> Event {
    Event::new(&Caller::local(), "test", json!({}))
}

async fn many_processes_may_be_first_and_their_writes_form_one_chain(home: Home) {
    let start = |n| {
        let file = home.file(&format!("{n}.pdf"), letter(&format!("This is letter number {n}")));
        home.command(&["ingest", file.to_str().unwrap()]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for process in (0..8).map(start).collect::<Vec<_>>() {
        let output = process.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let mut database = home.database().await;
    let changes: Vec<i64> =
        sqlx::query_scalar("SELECT seq FROM changes ORDER BY seq").fetch_all(&mut database).await.unwrap();
    assert!(changes.len() >= 8 && changes.iter().copied().eq(1..=changes.len() as i64), "{changes:?}");

    let key = fs::read(home.path().join("data/audit.key")).unwrap();
    let query = sqlx::query_as("SELECT event, mac FROM audit_log ORDER BY seq");
    let events: Vec<(String, String)> = query.fetch_all(&mut database).await.unwrap();
    assert_eq!(events.len(), 8);
    let mut previous = String::new();
    for (event, mac) in events {
        let expected = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(format!("{previous}\n{event}"));
        assert_eq!(mac, hex::encode(expected.finalize().into_bytes()));
        previous = mac;
    }
}

async fn deletion_is_refused_once_an_invoice_has_entered_approval(home: Home) {
    let store = home.store().await;
    let mut write = store.write().await.unwrap();
    let held = add(&mut write, "held", |_| {}).await;
    add(&mut write, "free", |_| {}).await;
    assert!(write.set_invoice_status(&held.invoices[0].invoice_id, InvoiceStatus::InApproval).await.unwrap());
    write.commit(event()).await.unwrap();

    assert_eq!(home.run(&["--json", "documents", "delete", "held"]).lines()[0]["error"]["code"], "conflict");
    home.json(&["documents", "delete", "free"]);
    assert_eq!(each(&home.json(&["documents", "list"])["documents"], "doc_id"), ["held"]);
    assert_eq!(each(&home.audit().await, "action"), ["test", "refused", "document_deleted"]);
}

async fn a_write_that_is_not_committed_leaves_nothing(home: Home) {
    let store = home.store().await;
    let mut write = store.write().await.unwrap();
    add(&mut write, "dropped", |_| {}).await;
    drop(write);
    store.record(event()).await.unwrap();
    for table in ["documents", "originals", "invoices", "readings", "chunks", "changes"] {
        assert_eq!(home.rows(table).await, 0, "{table}");
    }
}

async fn text_with_a_nul_is_stored(home: Home) {
    let store = home.store().await;
    let mut write = store.write().await.unwrap();
    let document = add(&mut write, "nul", |text| *text = "Al\0der".into()).await;
    write.commit(event()).await.unwrap();
    assert_eq!(document.invoices[0].supplier.as_deref(), Some("Al\u{FFFD}der"));
}

async fn collections_take_turns_at_being_embedded(home: Home) {
    let store = home.store().await;
    let queue = "INSERT INTO vectors (collection, text_key, seq, documents, text)
                 VALUES ('archive', 1, 0, 1, 'old'), ('archive', 2, 0, 1, 'older'), ('inbox', 3, 0, 1, 'new')";
    home.database().await.execute(queue).await.unwrap();
    let mut last = None;
    for turn in ["archive", "inbox", "archive"] {
        let pending = store.next_pending(last.as_ref(), 1).await.unwrap().unwrap();
        assert_eq!(pending.collection.as_str(), turn);
        last = Some(pending.collection);
    }
}

async fn a_store_from_a_newer_version_is_refused_untouched(home: Home) {
    home.json(&["users", "add", "ana"]);
    let mut database = home.database().await;
    database.execute("INSERT INTO migrations (version) VALUES (999)").await.unwrap();
    sqlx::Connection::close(database).await.unwrap();
    let file = || fs::read(home.path().join("data/crossfoot.db")).ok();
    let before = file();

    let run = home.run(&["users", "add", "ben"]);
    assert!(run.code == 1 && run.stderr.contains("newer Crossfoot"), "{run:?}");
    assert!(file() == before);
    assert_eq!((home.rows("users").await, home.rows("audit_log").await), (1, 1));
}

async fn the_audit_log_cannot_be_changed(home: Home) {
    home.json(&["users", "add", "ana"]);
    let mut database = home.database().await;
    for change in ["UPDATE audit_log SET event = '{}'", "DELETE FROM audit_log"] {
        assert!(database.execute(change).await.unwrap_err().to_string().contains("append-only"));
    }
    home.json(&["users", "add", "ben"]);
    assert_eq!(each(&home.audit().await, "action"), ["user_added"; 2]);
}

async fn another_audit_key_can_read_but_not_write(home: Home) {
    home.json(&["users", "add", "ana"]);
    let generated = fs::read_to_string(home.path().join("data/audit.key")).unwrap();
    let home = home.with("CROSSFOOT_AUDIT_KEY", &"k".repeat(32));
    let run = home.run(&["users", "add", "ben"]);
    assert!(run.code == 2 && run.stderr.contains("CROSSFOOT_AUDIT_KEY"), "{run:?}");
    assert_eq!(each(&home.json(&["users", "list"])["users"], "name"), ["ana"]);

    home.with("CROSSFOOT_AUDIT_KEY", &generated).json(&["users", "add", "ben"]);
}

#[tokio::test]
async fn only_the_owner_can_read_what_is_stored() {
    let home = Home::new();
    fs::create_dir_all(home.path().join("data")).unwrap();
    fs::set_permissions(home.path().join("data"), fs::Permissions::from_mode(0o755)).unwrap();
    let server = home.serve();
    server.upload("/ingest", "a.pdf", &sample("alder-supply.pdf")).await.ok();
    for name in ["data", "index", "data/crossfoot.db", "data/crossfoot.db-wal", "data/audit.key"] {
        assert_eq!(fs::metadata(home.path().join(name)).unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}
