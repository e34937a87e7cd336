//! The public contract, pinned. After a change that you meant, run with `UPDATE_SNAPSHOTS=1` and review the diff:
//! anything but a new optional field raises the operation's version.

use std::collections::BTreeSet;

use crossfoot::ops::OPERATIONS;
use serde_json::Value;

use crate::support::{Home, Mcp, Revision, repository};

#[track_caller]
fn assert_snapshot(name: &str, value: &Value) {
    let (path, text) = (repository("tests/snapshots").join(name), format!("{value:#}\n"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let pinned = std::fs::read_to_string(&path).unwrap();
    assert!(pinned == text, "{name} changed; if you meant it: UPDATE_SNAPSHOTS=1 cargo test --test it schemas");
}

#[test]
fn openapi_is_as_pinned() {
    assert_snapshot("openapi.json", &crossfoot::rest::openapi());
}

#[tokio::test]
async fn mcp_tools_are_as_pinned() {
    let home = Home::new().with("CROSSFOOT_PROFILE", "all");
    let key = home.key("ana", &["--scopes", "read,ingest,correct,purchase,receive,sell,pay,approve,admin"]);
    let home = home.with("CROSSFOOT_API_KEY", &key);
    let mut tools = Mcp::over_stdio(home.command(&["mcp"]), Revision::Of2025).await.tools().await;
    for tool in tools.as_array_mut().unwrap() {
        // The OpenAPI snapshot pins the same types, once each instead of inlined in every tool.
        let output = tool.as_object_mut().unwrap().shift_remove("outputSchema").unwrap();
        assert!(output["type"] == "object" && !output.to_string().contains("$ref"), "{output}");
    }
    assert_snapshot("mcp-tools.json", &tools);
}

#[test]
fn every_operation_is_well_formed() {
    let names: BTreeSet<_> = OPERATIONS.iter().map(|entry| entry.spec.name).collect();
    assert_eq!(names.len(), OPERATIONS.len());
    let manual = std::fs::read_to_string(repository("docs/api.md")).unwrap();
    for entry in OPERATIONS {
        let (name, input) = (entry.spec.name, entry.input_schema());
        assert!(name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'), "{name}");
        assert!(manual.contains(&format!("`{name}`")), "docs/api.md lacks {name}");
        assert!(
            input["type"] == "object" && input["additionalProperties"] == false,
            "{name} ignores unknown arguments"
        );
        for (argument, schema) in input["properties"].as_object().unwrap() {
            assert!(schema["description"].is_string(), "{name} does not describe {argument}");
        }
        for parameter in entry.spec.route.path().split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        {
            assert!(input["properties"].get(parameter).is_some(), "{name} has no argument {parameter}");
        }
    }
}
