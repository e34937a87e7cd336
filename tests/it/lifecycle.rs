//! The life of a document, on both databases, judged through REST and by what is stored.

use futures_util::future::join_all;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Api, Home, base64, each, letter, on_both_databases, sample};

on_both_databases!(
    an_acknowledged_document_survives_a_kill_whole,
    the_same_bytes_make_one_document_even_in_a_race,
    collections_are_isolated_deletion_included,
    deletion_leaves_nothing_behind,
    paging_neither_skips_nor_repeats_while_the_list_changes,
    invoices_are_filtered_by_what_was_read,
    extracting_a_file_stores_nothing_and_agrees_with_ingesting_it,
    bad_files_leave_nothing_stored_and_the_server_answering,
    names_cannot_leave_the_home,
);

const DOCUMENT_TABLES: [&str; 5] = ["documents", "originals", "invoices", "readings", "chunks"];

async fn assert_no_document_is_stored(home: &Home) {
    for table in DOCUMENT_TABLES {
        assert_eq!(home.rows(table).await, 0, "{table}");
    }
}

async fn found(api: &Api, collection: &str, query: &str) -> Value {
    api.post("/search", json!({"query": query, "collection": collection})).await.ok()["hits"].take()
}

async fn an_acknowledged_document_survives_a_kill_whole(home: Home) {
    let pdf = sample("alder-supply.pdf");
    let mut ingested = home.serve().upload("/ingest", "Rechnung März.pdf", &pdf).await.ok();
    let doc_id = hex::encode(Sha256::digest(&pdf));
    assert_eq!(ingested.as_object_mut().unwrap().remove("already_stored"), Some(json!(false)));
    assert_eq!((&ingested["doc_id"], &ingested["pages"]), (&json!(doc_id), &json!(1)));
    assert_eq!(ingested["filename"], "Rechnung März.pdf");

    let server = home.serve();
    assert_eq!(server.get(&format!("/documents/{doc_id}")).await.ok(), ingested);
    assert_eq!(found(&server, "default", "INV-2041").await[0]["doc_id"], doc_id);

    let summary = &ingested["invoices"][0];
    assert_eq!((&summary["verdict"], &summary["total"]), (&json!("valid"), &json!("3685.80")));
    let invoice = server.get(&format!("/invoices/{}", summary["invoice_id"].as_str().unwrap())).await.ok();
    assert_eq!(invoice["reading"]["invoice"]["invoice_number"], "INV-2041");

    let download = server.get(&format!("/documents/{doc_id}/file")).await;
    assert!(download.bytes == pdf);
    assert_eq!(download.headers["content-type"], "application/pdf");
    assert!(download.headers["content-disposition"].to_str().unwrap().ends_with("UTF-8''Rechnung%20M%C3%A4rz.pdf"));
}

async fn the_same_bytes_make_one_document_even_in_a_race(home: Home) {
    let (servers, pdf) = ([home.serve(), home.serve()], sample("alder-supply.pdf"));
    let names: Vec<String> = (0..12).map(|n| format!("copy-{n}.pdf")).collect();
    let uploads = names.iter().zip(servers.iter().cycle()).map(|(name, server)| server.upload("/ingest", name, &pdf));
    let answers: Vec<Value> = join_all(uploads).await.iter().map(|answer| answer.ok()).collect();

    assert_eq!(answers.iter().filter(|answer| answer["already_stored"] == false).count(), 1);
    assert!(answers.iter().all(|answer| answer["invoices"] == answers[0]["invoices"]));
    assert_eq!((home.rows("documents").await, home.rows("invoices").await), (1, 1));
    assert_eq!(each(&home.audit().await, "action"), ["document_ingested"]);
}

async fn collections_are_isolated_deletion_included(home: Home) {
    let (server, pdf) = (home.serve(), sample("alder-supply.pdf"));
    let north = server.upload("/ingest?collection=north", "n.pdf", &pdf).await.ok();
    let south = server.upload("/ingest?collection=south", "s.pdf", &pdf).await.ok();
    assert_ne!(north["invoices"][0]["invoice_id"], south["invoices"][0]["invoice_id"]);
    let path = |collection| format!("/documents/{}?collection={collection}", north["doc_id"].as_str().unwrap());
    server.get(&path("default")).await.refused(404, "not_found");
    server.delete(&path("default")).await.refused(404, "not_found");

    server.delete(&path("north")).await.ok();
    server.get(&path("north")).await.refused(404, "not_found");
    assert_eq!(found(&server, "north", "Alder").await, json!([]));
    assert_eq!(server.get(&path("south")).await.ok()["filename"], "s.pdf");
    assert_eq!(found(&server, "south", "Alder").await[0]["filename"], "s.pdf");
    assert_eq!(server.get("/collections").await.ok(), json!({"collections": [{"name": "south", "documents": 1}]}));
}

async fn deletion_leaves_nothing_behind(home: Home) {
    let (server, pdf) = (home.serve(), sample("alder-supply.pdf"));
    let first = server.upload("/ingest", "a.pdf", &pdf).await.ok();
    server.delete(&format!("/documents/{}", first["doc_id"].as_str().unwrap())).await.ok();
    assert_no_document_is_stored(&home).await;

    let again = server.upload("/ingest", "a.pdf", &pdf).await.ok();
    assert_eq!((&again["already_stored"], &again["invoices"]), (&json!(false), &first["invoices"]));
    assert_eq!(each(&home.audit().await, "action"), ["document_ingested", "document_deleted", "document_ingested"]);
}

async fn paging_neither_skips_nor_repeats_while_the_list_changes(home: Home) {
    let server = home.serve();
    let add = async |name: &str| server.upload("/ingest", name, &letter(&format!("This is letter {name}"))).await.ok();
    for name in ["a", "b", "c", "d"] {
        add(name).await;
    }
    let first = server.get("/documents?limit=2").await.ok();
    assert_eq!(each(&first["documents"], "filename"), ["d", "c"]);
    add("e").await;
    server.delete(&format!("/documents/{}", first["documents"][1]["doc_id"].as_str().unwrap())).await.ok();

    let rest = server.get(&format!("/documents?limit=2&cursor={}", first["next_cursor"].as_str().unwrap())).await.ok();
    assert_eq!((each(&rest["documents"], "filename"), &rest["next_cursor"]), (vec!["b", "a"], &Value::Null));

    let invoices = server.get("/invoices?limit=3").await.ok();
    let rest = server.get(&format!("/invoices?cursor={}", invoices["next_cursor"].as_str().unwrap())).await.ok();
    assert_eq!([&invoices, &rest].map(|page| each(&page["invoices"], "doc_id").len()), [3, 1]);
}

async fn invoices_are_filtered_by_what_was_read(home: Home) {
    let server = home.serve();
    for name in ["alder-supply.pdf", "german.pdf", "wrong-subtotal.pdf", "credit-note.pdf", "peppol-ubl.xml"] {
        server.upload("/ingest", name, &sample(name)).await.ok();
    }
    let cases: [(&str, &[&str]); 9] = [
        ("verdict=invalid", &["QP-88213"]),
        ("document_type=credit_note", &["CN-0112"]),
        ("invoice_number=inv-2041", &["INV-2041"]),
        ("supplier=ROSTEREI+gmbh", &["RE-2026-0358"]),
        ("supplier=alder&document_type=invoice", &["INV-2041"]),
        ("supplier=a_x'%25", &[]),
        ("date_from=2026-03-21&date_to=2026-03-30", &["CN-0112", "INV-2041"]),
        ("amount_min=709.06&amount_max=3685.8", &["2026-00764", "INV-2041"]),
        ("currency=eur&amount_min=709.07", &["RE-2026-0358"]),
    ];
    for (filter, numbers) in cases {
        let listed = server.get(&format!("/invoices?{filter}")).await.ok();
        assert_eq!(each(&listed["invoices"], "invoice_number"), numbers, "{filter}");
    }
}

async fn extracting_a_file_stores_nothing_and_agrees_with_ingesting_it(home: Home) {
    let (server, pdf) = (home.serve(), sample("wrong-subtotal.pdf"));
    let unstored = server.upload("/extract", "w.pdf", &pdf).await.ok();
    assert_eq!(unstored["results"][0]["verdict"], "invalid");
    assert_no_document_is_stored(&home).await;
    let by_id = json!({"doc_id": unstored["doc_id"]});
    server.post("/extract", by_id.clone()).await.refused(404, "not_found");

    server.upload("/ingest", "w.pdf", &pdf).await.ok();
    assert_eq!(server.post("/extract", by_id).await.ok(), unstored);
}

async fn bad_files_leave_nothing_stored_and_the_server_answering(home: Home) {
    let home = home.with("CROSSFOOT_MAX_FILE_MB", "1").with("CROSSFOOT_MAX_PAGES", "1");
    let (server, pdf) = (home.serve(), sample("alder-supply.pdf"));
    let cases = [
        (Vec::new(), 422, "empty_file"),
        (pdf[..pdf.len() / 3].to_vec(), 422, "damaged_file"),
        (b"Dear supplier, this is plain text.".to_vec(), 415, "unsupported_file"),
        (letter(""), 422, "no_text"),
        (sample("multi-page.pdf"), 413, "limit_exceeded"),
        (vec![b' '; (1 << 20) + 1], 413, "limit_exceeded"),
        (vec![b' '; 20 << 20], 413, "limit_exceeded"),
    ];
    for (bytes, status, code) in &cases {
        server.upload("/ingest", "bad.pdf", bytes).await.refused(*status, code);
    }
    assert_no_document_is_stored(&home).await;
    assert_eq!(each(&home.audit().await, "action"), ["refused"; 7]);
    server.upload("/ingest", "good.pdf", &pdf).await.ok();
}

async fn names_cannot_leave_the_home(home: Home) {
    let server = home.serve();
    let ingest = async |filename: &str, collection: &str| {
        let pdf = base64(&letter(&format!("A letter of {} bytes", filename.len())));
        server.post("/ingest", json!({"pdf_base64": pdf, "filename": filename, "collection": collection})).await
    };
    for collection in ["..", "../outside", "a/b", "a\\b", ".hidden", "README.md", "é", &"x".repeat(65)] {
        assert!(ingest("a.pdf", collection).await.refused(400, "invalid_argument").contains("collection"));
    }
    ingest("a\0.pdf", "default").await.refused(400, "invalid_argument");
    for (given, kept) in
        [("../../a.pdf", "a.pdf"), ("C:\\Scans\\b b.pdf", "b b.pdf"), ("c\r\n.pdf", "c.pdf"), ("..", "document")]
    {
        assert_eq!(ingest(given, "Acme").await.ok()["filename"], kept);
    }
    assert_eq!(server.get("/collections").await.ok(), json!({"collections": [{"name": "acme", "documents": 4}]}));
    assert_eq!(server.get("/documents?collection=ACME").await.ok()["documents"].as_array().unwrap().len(), 4);
    assert_eq!(std::fs::read_dir(home.scratch()).unwrap().count(), 1);
}
