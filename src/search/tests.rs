use std::collections::HashSet;

use fastrand::Rng;
use tempfile::TempDir;

use super::*;
use crate::domain::ChunkKind;
use crate::embed::ModelId;

const DIMENSION: usize = 16;

fn model(name: &str) -> ModelId {
    ModelId { name: name.into(), weights_sha256: None, dimension: DIMENSION }
}

fn direction(seed: u64) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    let vector: Vec<f32> = (0..DIMENSION).map(|_| rng.f32() - 0.5).collect();
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.into_iter().map(|value| value / length).collect()
}

fn entry(doc_id: &str, text: &str) -> Entry {
    Entry {
        doc_id: doc_id.into(),
        filename: "file.pdf".into(),
        ordinal: 0,
        kind: ChunkKind::Text,
        page: 1,
        section: None,
        text: text.into(),
        passages: vec![text.into()],
        facts: Facts::default(),
    }
}

/// Documents named by numbers, each with one chunk and one vector; or their deletion.
fn numbered(numbers: impl Iterator<Item = u64>, present: bool) -> Batch {
    let mut batch = Batch { model: Some(model("a")), ..Batch::default() };
    for number in numbers {
        let name = number.to_string();
        batch.entries.extend(present.then(|| entry(&name, &name)));
        batch.vectors.push((Key::of(&name), present.then(|| direction(number))));
        batch.documents.push(name);
    }
    batch
}

/// The index as a process that has just started would see it, and whether it found it sound.
async fn start(root: &TempDir, hnsw_from: u64) -> (Arc<Index>, bool) {
    let index = Arc::new(Index::new(root.path(), "default", hnsw_from));
    let writer = index.lock().await.unwrap();
    let sound = writer.load().is_some();
    if !sound {
        writer.reset().unwrap();
    }
    (index, sound)
}

async fn apply(index: &Arc<Index>, batch: Batch) {
    let writer = index.lock().await.unwrap();
    writer.load().unwrap();
    writer.apply(&batch).unwrap();
}

fn found(index: &Index, text: &str, meaning: Option<u64>) -> Vec<String> {
    let meaning = meaning.map(|seed| (model("a"), direction(seed)));
    let hits = index
        .search(&Query { text: text.into(), meaning, filter: Filter::default(), top_k: 10 }, Position::default())
        .unwrap();
    hits.unwrap().into_iter().map(|hit| hit.doc_id).collect()
}

fn graph_rows(index: &Index) -> Option<usize> {
    index.read().as_ref().unwrap().graph.as_ref().map(Graph::rows)
}

/// Against an exact scan of the same files.
async fn assert_recall(root: &TempDir, index: &Index) {
    let (exact, _) = start(root, u64::MAX).await;
    let mut shared = 0;
    for seed in 10_000..10_020 {
        let truth: HashSet<String> = found(&exact, "?", Some(seed)).into_iter().collect();
        assert_eq!(truth.len(), 10);
        shared += found(index, "?", Some(seed)).iter().filter(|hit| truth.contains(*hit)).count();
    }
    assert!(shared >= 196, "{shared} of 200");
}

#[tokio::test]
async fn the_graph_agrees_with_the_scan_across_restarts_growth_and_deletions() {
    let root = TempDir::new().unwrap();
    let (index, _) = start(&root, 500).await;
    apply(&index, numbered(0..499, true)).await;
    assert_eq!(found(&index, "?", Some(7))[0], "7");
    assert!(!index.wants_graph());
    apply(&index, numbered(499..600, true)).await;
    assert!(index.wants_graph());
    index.tend_graph().await.unwrap();
    assert_recall(&root, &index).await;

    // A few later rows are scanned beside the graph, which a restart loads rather than builds.
    apply(&index, numbered(600..620, true)).await;
    apply(&index, numbered(0..50, false)).await;
    let (index, _) = start(&root, 500).await;
    index.tend_graph().await.unwrap();
    assert_eq!(graph_rows(&index), Some(600));
    assert_eq!(found(&index, "?", Some(610))[0], "610");
    assert!(!found(&index, "7", Some(7)).contains(&"7".to_owned()));
    assert_recall(&root, &index).await;

    apply(&index, numbered(620..700, true)).await;
    assert!(index.wants_graph());
    index.tend_graph().await.unwrap();
    assert_eq!(graph_rows(&index), Some(700));

    // With most of the graph deleted, the few that remain are still found.
    apply(&index, numbered(50..688, false)).await;
    apply(&index, numbered(700..720, true)).await;
    assert_eq!(found(&index, "?", Some(690))[0], "690");
}

#[tokio::test]
async fn a_damaged_graph_is_built_again() {
    let root = TempDir::new().unwrap();
    let (index, _) = start(&root, 1).await;
    apply(&index, numbered(0..200, true)).await;
    index.tend_graph().await.unwrap();
    apply(&index, numbered(200..205, true)).await;
    let dump = File::options().write(true).open(root.path().join("default/graph/vectors.hnsw.graph")).unwrap();
    dump.set_len(dump.metadata().unwrap().len() / 2).unwrap();
    let (index, sound) = start(&root, 1).await;
    index.tend_graph().await.unwrap();
    assert_eq!((sound, graph_rows(&index)), (true, Some(205)));
}

#[tokio::test]
async fn damage_to_any_file_is_noticed() {
    for victim in 0.. {
        let root = TempDir::new().unwrap();
        let (index, _) = start(&root, u64::MAX).await;
        apply(&index, numbered(0..3, true)).await;
        assert!(start(&root, u64::MAX).await.1);
        let files = walkdir::WalkDir::new(root.path()).into_iter().map(Result::unwrap);
        let mut files: Vec<PathBuf> = files
            .filter(|file| file.file_type().is_file() && file.metadata().unwrap().len() > 0)
            .map(|file| file.path().to_owned())
            .collect();
        files.sort_by_key(|path| (path.extension().map(ToOwned::to_owned), path.clone()));
        let Some(path) = files.get(victim) else { return assert!(victim > 8) };
        File::options().write(true).open(path).unwrap().set_len(1).unwrap();
        assert!(!start(&root, u64::MAX).await.1, "{}", path.display());
    }
}

#[tokio::test]
async fn vectors_of_another_model_are_refused() {
    let (root, other) = (TempDir::new().unwrap(), model("b"));
    let (index, _) = start(&root, u64::MAX).await;
    apply(&index, numbered(0..3, true)).await;
    let query =
        Query { text: "1".into(), meaning: Some((other.clone(), direction(1))), filter: Filter::default(), top_k: 1 };
    assert_eq!(index.search(&query, Position::default()).unwrap_err().code, Code::ModelMismatch);
    let batch = Batch { model: Some(other), ..numbered(3..4, true) };
    assert_eq!(index.lock().await.unwrap().apply(&batch).unwrap_err().code, Code::ModelMismatch);
}

#[tokio::test]
async fn words_are_found_however_they_are_typed() {
    let texts = [
        "Invoice No.QX-2031/0047 for 1.234,56 EUR",
        "Invoice QX-2031/0048 and 0047",
        "Crème brûlée, Große Straße",
        "Late pay-\nment penalties: title:(a OR b)",
        "請求書の支払期限",
        "Order INV103201, total 9,870.10",
    ];
    let root = TempDir::new().unwrap();
    let (index, _) = start(&root, u64::MAX).await;
    let entries: Vec<Entry> = texts.iter().enumerate().map(|(at, text)| entry(&at.to_string(), text)).collect();
    let documents = entries.iter().map(|entry| entry.doc_id.clone()).collect();
    apply(&index, Batch { documents, entries, ..Batch::default() }).await;
    for (query, wanted) in [
        ("qx-2031-0047", "0"),
        ("1,234.56", "0"),
        ("QX20310048", "1"),
        ("CREME BRULEE", "2"),
        ("strasse", "2"),
        ("payment", "3"),
        ("penalty", "3"),
        ("title:(\"a OR", "3"),
        ("-late", "3"),
        ("支払", "4"),
        ("103201", "5"),
        ("inv-103201", "5"),
        ("9870.10", "5"),
    ] {
        assert_eq!(found(&index, query, None), [wanted], "{query}");
    }
    assert_eq!(found(&index, "* ~ [", None), [""; 0]);
}

#[tokio::test]
async fn one_document_does_not_take_every_hit() {
    let root = TempDir::new().unwrap();
    let (index, _) = start(&root, u64::MAX).await;
    let mut entries: Vec<Entry> = (0..300).map(|_| entry("long", "freight freight")).collect();
    entries.push(entry("short", "a word about freight among a good many others"));
    apply(&index, Batch { documents: vec!["long".into(), "short".into()], entries, ..Batch::default() }).await;
    assert!(found(&index, "freight", None)[..4].contains(&"short".to_owned()));
}
