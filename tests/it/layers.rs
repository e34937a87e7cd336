//! Imports point down the layers of `docs/architecture.md`, and each library stays in the layer that it belongs to.

use std::fs;

use walkdir::WalkDir;

use crate::support::repository;

const FRONT_ENDS: &[&str] = &["cli", "rest", "mcp", "main"];
const PURE: &[&str] =
    &["pdf", "layout", "chunk", "einvoice", "specimen", "extract", "validate", "controls", "import", "matching"];
const VOCABULARY: &[&str] = &["domain", "error"];

/// From the top down.
const LAYERS: &[&[&str]] = &[
    FRONT_ENDS,
    &["ops"],
    &["service"],
    &["erp", "store", "search", "embed", "reader", "ocr", "payout", "settings", "lock"],
    PURE,
    VOCABULARY,
];

/// A library, and the only modules that may name it.
const CONFINED: &[(&str, &[&str])] = &[
    ("axum::", FRONT_ENDS),
    ("rmcp::", FRONT_ENDS),
    ("clap::", FRONT_ENDS),
    ("sqlx::", &["store"]),
    ("hayro", &["pdf"]),
];

const IMPURE: &[&str] = &["async ", "tokio::", "reqwest::", "std::fs", "std::net", "std::process", "::now()"];

fn depth(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The top-level modules that follow each `crate::`, whether alone or in braces.
fn imports(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let path = if rest.starts_with('{') { rest.split(';').next() } else { rest.split("::").next() };
        let words = path.unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_');
        found.extend(
            words.take(if rest.starts_with('{') { usize::MAX } else { 1 }).filter(|word| depth(word).is_some()),
        );
    }
    found
}

fn faults(module: &str, source: &str) -> Vec<String> {
    let Some(own) = depth(module) else { return vec!["belongs to no layer".into()] };
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let code: String = product.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect();
    let upward = imports(&code).into_iter().filter(|import| depth(import) < Some(own));
    let escaped = CONFINED.iter().filter(|(_, homes)| !homes.contains(&module)).map(|(library, _)| *library);
    let impure = IMPURE.iter().copied().filter(|_| PURE.contains(&module) || VOCABULARY.contains(&module));
    upward.chain(escaped.chain(impure).filter(|name| code.contains(name))).map(|name| format!("uses {name}")).collect()
}

#[test]
fn every_module_keeps_to_its_layer() {
    let root = repository("src");
    let mut found = Vec::new();
    for entry in WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        if name.ends_with(".rs") && name != "lib.rs" && !name.ends_with("/tests.rs") && !name.contains("/tests/") {
            let module = name.split(['/', '.']).next().unwrap();
            found.extend(
                faults(module, &fs::read_to_string(&path).unwrap()).iter().map(|fault| format!("{name} {fault}")),
            );
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_check_catches_each_kind_of_fault() {
    assert_eq!(faults("store", "use crate::service::Service;"), ["uses service"]);
    assert_eq!(faults("store", "use crate::{domain, ops};"), ["uses ops"]);
    assert_eq!(faults("service", "sqlx::query(sql)"), ["uses sqlx::"]);
    assert_eq!(faults("validate", "Timestamp::now()"), ["uses ::now()"]);
    assert_eq!(faults("newcomer", ""), ["belongs to no layer"]);
    assert!(faults("service", "use crate::store::Store;").is_empty());
}
