//! Search as users see it: what is found, what filters leave, and that the index can always be thrown away.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Api, Home, each, letter, on_both_databases, repository, sample};

on_both_databases!(
    filters_leave_only_matching_invoices,
    a_supplier_is_the_same_in_a_search_and_in_a_list,
    deletion_and_collections_keep_documents_apart,
    an_index_of_another_store_is_not_believed,
);

async fn files(api: &Api, request: Value) -> Vec<String> {
    let answer = api.post("/search", request).await.ok();
    let mut names: Vec<String> = each(&answer["hits"], "filename").into_iter().map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

fn ingest_letter(home: &Home, name: &str, text: &str) {
    home.file(name, letter(text));
    home.run(&["ingest", name]).success();
}

fn best(home: &Home, query: &str) -> Value {
    home.json(&["search", query])["hits"][0].clone()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::remove_dir_all(to).ok();
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            // With its time, or the copy would be rebuilt for that reason alone.
            fs::copy(entry.path(), &target).unwrap();
            let modified = fs::metadata(entry.path()).unwrap().modified().unwrap();
            fs::File::options().write(true).open(target).unwrap().set_modified(modified).unwrap();
        }
    }
}

#[test]
fn a_clause_a_number_and_a_supplier_each_find_their_passage() {
    let home = Home::new();
    home.run(&["ingest", repository("samples").to_str().unwrap()]).success();
    let clause = best(&home, "late payment penalty");
    let place = json!([clause["filename"], clause["page"], clause["kind"], clause["section"]]);
    assert_eq!(place, json!(["terms-page.pdf", 2, "text", "Late payment"]));
    for typed in ["invoice BH/26/0417", "bh260417", "BH-26-0417", "invoices from Birchmoor Heating"] {
        assert_eq!(best(&home, typed)["filename"], "terms-page.pdf", "{typed}");
    }
    assert_eq!(best(&home, "7080")["filename"], "wrong-subtotal.pdf");
    assert_eq!(best(&home, "Birchmoor warranty")["section"], "Warranty");
    assert_eq!(best(&home, "siebtragermaschine")["kind"], "table");
    assert_eq!(best(&home, "pallet storage")["filename"], "peppol-ubl.xml");
}

async fn filters_leave_only_matching_invoices(home: Home) {
    let server = home.serve();
    let mut ingested = Vec::new();
    for name in ["terms-page.pdf", "wrong-subtotal.pdf", "peppol-ubl.xml"] {
        ingested.push(server.upload("/ingest", name, &sample(name)).await.ok());
    }
    let filtered = async |mut filter: Value| {
        (filter["query"], filter["top_k"]) = (json!("invoice total"), json!(100));
        files(&server, filter).await
    };
    assert_eq!(filtered(json!({})).await.len(), 3);
    let (doc_id, invoice) = (&ingested[0]["doc_id"], &ingested[0]["invoices"][0]);
    let (date, total) = (&invoice["issue_date"], &invoice["total"]);
    for filter in [
        json!({"doc_id": doc_id}),
        json!({"supplier": "heating BIRCHMÖOR"}),
        json!({"date_from": date, "date_to": date}),
        json!({"amount_min": total, "amount_max": total}),
    ] {
        assert_eq!(filtered(filter.clone()).await, ["terms-page.pdf"], "{filter}");
    }
    assert_eq!(filtered(json!({"verdict": "invalid"})).await, ["wrong-subtotal.pdf"]);
    for filter in [
        json!({"doc_id": doc_id, "verdict": "invalid"}),
        json!({"supplier": "Birchmoor Plumbing"}),
        json!({"supplier": "%"}),
        json!({"date_to": "1999-12-31"}),
        json!({"amount_min": "99999999999999999999999"}),
    ] {
        assert_eq!(filtered(filter.clone()).await, [""; 0], "{filter}");
    }
    let totals = server.post("/search", json!({"query": "total", "kind": "totals"})).await.ok();
    assert_eq!(each(&totals["hits"], "kind"), ["totals"; 3]);
}

async fn a_supplier_is_the_same_in_a_search_and_in_a_list(home: Home) {
    let server = home.serve();
    let xml = String::from_utf8(sample("peppol-ubl.xml")).unwrap();
    for name in ["H &amp; M", "Birchmoor Heating", "ABB", "Abbott", "Rolls Royce", "Weiß Søn B.V."] {
        server.upload("/ingest", "a.xml", xml.replace("Duinroos Logistiek B.V.", name).as_bytes()).await.ok();
    }
    let cases: [(&str, &[&str]); 7] = [
        ("H&M", &["H & M"]),
        ("abb", &["ABB"]),
        ("Rolls-Royce", &["Rolls Royce"]),
        ("heating birchmoor", &["Birchmoor Heating"]),
        ("WEISS son bv", &["Weiß Søn B.V."]),
        ("Rolls Heating", &[]),
        ("&", &[]),
    ];
    for (supplier, names) in cases {
        let typed: String = url::form_urlencoded::byte_serialize(supplier.as_bytes()).collect();
        let listed = server.get(&format!("/invoices?supplier={typed}")).await.ok();
        assert_eq!(each(&listed["invoices"], "supplier"), names, "{supplier}");
        let found = server.post("/search", json!({"query": "total", "kind": "totals", "supplier": supplier})).await;
        assert_eq!(each(&found.ok()["hits"], "supplier"), names, "{supplier}");
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_meant_is_refused() {
    let home = Home::new();
    let server = home.serve();
    for (request, cause) in [
        (json!({"query": " "}), "empty"),
        (json!({"query": "x".repeat(2_001)}), "2000 characters"),
        (json!({"query": "x", "top_k": 0}), "top_k"),
        (json!({"query": "x", "date_from": "2026-02-01", "date_to": "2026-01-01"}), "date_from is after"),
        (json!({"query": "x", "amount_min": "2", "amount_max": "1"}), "amount_min is above"),
    ] {
        assert!(server.post("/search", request).await.refused(400, "invalid_argument").contains(cause), "{cause}");
    }
    let nothing = server.post("/search", json!({"query": "x", "collection": "unheard-of"})).await.ok();
    assert_eq!(nothing, json!({"hits": [], "pending_vectors": 0}));
    assert!(!home.path().join("index/unheard-of").exists());
}

async fn deletion_and_collections_keep_documents_apart(home: Home) {
    let server = home.serve();
    let (first, twin) = (letter("Quarterly gutter cleaning 1"), letter("Quarterly gutter cleaning 2"));
    let id = |ingested: Value| ingested["doc_id"].as_str().unwrap().to_owned();
    let first_id = id(server.upload("/ingest", "first.pdf", &first).await.ok());
    let twin_id = id(server.upload("/ingest", "twin.pdf", &twin).await.ok());
    home.file("other.pdf", &first);
    home.run(&["ingest", "--collection", "other", "other.pdf"]).success();
    home.run(&["reindex"]).success();
    // The twins differ only in a figure, so they share a vector.
    assert_eq!(home.rows("vectors").await, 2);

    // No word matches, so only a vector can find it.
    let by_vector = |collection: &str| json!({"query": "quarterlyguttercleaning", "collection": collection});
    assert_eq!(files(&server, by_vector("default")).await, ["first.pdf", "twin.pdf"]);
    server.delete(&format!("/documents/{first_id}")).await.ok();
    assert_eq!(files(&server, by_vector("default")).await, ["twin.pdf"]);
    server.delete(&format!("/documents/{twin_id}")).await.ok();
    assert_eq!(files(&server, json!({"query": "gutter"})).await, [""; 0]);
    assert_eq!(home.rows("vectors WHERE collection = 'default' AND (text <> '' OR vector IS NOT NULL)").await, 0);
    assert_eq!(files(&server, by_vector("other")).await, ["other.pdf"]);

    home.file("again.pdf", &first);
    home.run(&["ingest", "again.pdf"]).success();
    assert_eq!(files(&server, by_vector("default")).await, ["again.pdf"]);
}

#[tokio::test]
async fn a_deleted_or_truncated_index_is_rebuilt_under_a_running_server() {
    let home = Home::new();
    home.run(&["ingest", repository("samples").to_str().unwrap()]).success();
    let (server, index) = (home.serve(), home.path().join("index"));
    let search = async || server.post("/search", json!({"query": "late payment penalty"})).await.ok();
    let before = search().await;
    assert_eq!(before["hits"][0]["filename"], "terms-page.pdf");

    fs::remove_dir_all(&index).unwrap();
    assert_eq!(search().await, before);
    for file in walkdir::WalkDir::new(&index).into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file())
    {
        fs::write(file.path(), "").unwrap();
    }
    assert_eq!(search().await, before);
    let manifest: Value = serde_json::from_slice(&fs::read(index.join("default/manifest.json")).unwrap()).unwrap();
    assert_eq!(manifest["model"], json!({"name": "hashing", "weights_sha256": null, "dimension": 256}));
    assert_eq!(manifest["chunker_version"], crossfoot::chunk::VERSION);
}

async fn an_index_of_another_store_is_not_believed(home: Home) {
    let stranger = Home::new();
    ingest_letter(&stranger, "theirs.pdf", "Window cleaning");
    ingest_letter(&home, "ours.pdf", "Carpet cleaning");
    copy_folder(&stranger.path().join("index"), &home.path().join("index"));
    assert_eq!(each(&home.json(&["search", "cleaning"])["hits"], "filename"), ["ours.pdf"]);
}

#[test]
fn an_index_follows_a_store_that_was_restored_and_went_another_way() {
    let home = Home::new();
    let (data, index) = (home.path().join("data"), home.path().join("index"));
    let (saved_data, saved_index) = (home.scratch().join("saved-data"), home.scratch().join("saved-index"));
    ingest_letter(&home, "kept.pdf", "Carpet cleaning");
    copy_folder(&data, &saved_data);
    ingest_letter(&home, "lost.pdf", "Window cleaning");
    copy_folder(&index, &saved_index);
    copy_folder(&saved_data, &data);
    ingest_letter(&home, "new.pdf", "Gutter cleaning");
    copy_folder(&saved_index, &index);
    let found = home.json(&["search", "gutter cleaning"]);
    assert_eq!(each(&found["hits"], "filename"), ["new.pdf", "kept.pdf"]);
}

#[tokio::test]
async fn a_large_collection_gets_a_graph_that_outlives_restarts_and_deletions() {
    let home = Home::new().with("CROSSFOOT_HNSW_FROM", "5");
    home.run(&["ingest", repository("samples").to_str().unwrap()]).success();
    let request = json!({"query": "late payment penalty"});
    let seal = home.path().join("index/default/graph/seal.json");
    let server = home.serve();
    let exact = server.post("/search", request.clone()).await.ok();
    while fs::read(&seal).unwrap_or_default().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    assert_eq!(server.post("/search", request.clone()).await.ok(), exact);
    server.delete(&format!("/documents/{}", exact["hits"][0]["doc_id"].as_str().unwrap())).await.ok();
    drop(server);
    let found = files(&home.serve(), request).await;
    assert!(!found.is_empty() && !found.contains(&"terms-page.pdf".to_owned()), "{found:?}");
}
