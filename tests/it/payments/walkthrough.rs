//! Runs the commands of `docs/walkthrough.md` as they are written, but on a free port.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use rust_decimal::dec;

use super::runs::{assert_schema_valid, sepa_credits};
use crate::support::{Home, repository};

#[test]
#[ignore = "needs bash, curl, jq, xmllint, and the schema in ../shared/contracts/xsd"]
fn a_sample_goes_from_curl_to_a_bank_file() {
    let page = fs::read_to_string(repository("docs/walkthrough.md")).unwrap();
    let commands: String = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let script =
        format!("trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{}", commands.replace("127.0.0.1:8765", &address));

    let home = Home::new();
    home.file("samples/german.pdf", fs::read(repository("samples/german.pdf")).unwrap());
    let binaries = Path::new(env!("CARGO_BIN_EXE_crossfoot")).parent().unwrap().display();
    let output = Command::new("bash")
        .args(["-euo", "pipefail", "-c", &script])
        .env_clear()
        .envs(home.variables())
        .env("PATH", format!("{binaries}:{}", home.variables()["PATH"]))
        .current_dir(home.scratch())
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.trim_end().ends_with("chain intact"), "{stdout}\n{stderr}");
    for shown in page.lines().filter_map(|line| line.strip_prefix("# → ")) {
        assert!(stdout.lines().any(|line| line == shown), "{shown} is not in:\n{stdout}");
    }

    let file = home.scratch().join("demo/payments.xml");
    assert_schema_valid(&file);
    assert_eq!(sepa_credits(&fs::read_to_string(file).unwrap()), [(dec!(4920.47), "DE50600917440038291055".into())]);
}
