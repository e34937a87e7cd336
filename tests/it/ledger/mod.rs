//! The ledger and its import, over REST and the CLI, judged by what is stored.

mod import;
mod records;

use serde_json::{Value, json};

use crate::support::{Api, Home, sample};

const EVERY_SCOPE: &[&str] = &["--scopes", "read,ingest,correct,purchase,receive,pay,approve,admin"];

/// A company of two people, who each hold every scope, and an agent with all that an agent may hold.
struct Keys {
    ana: String,
    ben: String,
    agent: String,
}

fn staff(home: &Home) -> Keys {
    home.file("home/policy.toml", "[company]\nname = \"Lakeside Works Ltd\"");
    let agent = home.key("cy", &["--agent", "--scopes", "read,ingest,purchase,receive,pay"]);
    Keys { ana: home.key("ana", EVERY_SCOPE), ben: home.key("ben", EVERY_SCOPE), agent }
}

/// Imports all of `samples/ledger`, and returns what the import of suppliers said.
async fn import_samples(api: &Api) -> Value {
    let mut answers = Vec::new();
    for kind in ["cost-centres", "suppliers", "items", "orders", "receipts"] {
        answers
            .push(api.upload(&format!("/import/{kind}"), "a.csv", &sample(&format!("ledger/{kind}.csv"))).await.ok());
    }
    answers.swap_remove(1)
}

fn lines(line: u32, quantity: &str) -> Value {
    json!([{"line": line, "quantity": quantity}])
}
