//! Settings as operators write them.

use std::collections::BTreeSet;
use std::fs;

use walkdir::WalkDir;

use crate::support::{Home, letter, repository, sample};

fn variables_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_setting = |word: &&str| word.starts_with("CROSSFOOT_") && !word.ends_with('_') && !word.contains("_TEST_");
    words.filter(is_setting).map(str::to_owned).collect()
}

#[test]
fn the_example_and_the_manual_list_exactly_the_variables_that_exist() {
    let read = |path| fs::read_to_string(repository(path)).unwrap();
    let sources =
        WalkDir::new(repository("src")).into_iter().filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let in_code = variables_in(&sources.collect::<String>());
    let example = read(".env.example");
    let assigned: Vec<_> = example.lines().filter_map(|line| Some(line.split_once('=')?.0)).collect();
    assert_eq!(variables_in(&assigned.join(" ")), in_code);
    assert_eq!(variables_in(&read("docs/configuration.md")), in_code);
}

#[test]
fn a_bad_value_stops_the_program_and_names_the_variable() {
    let cases = [
        ("CROSSFOOT_MAX_FILE_MB", "50MB"),
        ("CROSSFOOT_MAX_PAGES", "0"),
        ("CROSSFOOT_OCR", "yes"),
        ("CROSSFOOT_DEFAULT_CURRENCY", "EURO"),
        ("CROSSFOOT_DATE_ORDER", "ymd"),
        ("CROSSFOOT_PROFILE", "everything"),
        ("CROSSFOOT_ALLOWED_HOSTS", "https://ap.example.test"),
        ("CROSSFOOT_ALLOWED_HOSTS", "*"),
        ("CROSSFOOT_AUDIT_KEY", "hunter2"),
        ("CROSSFOOT_DATABASE_URL", "mysql://ana:hunter2@localhost/db"),
    ];
    for (name, value) in cases {
        let home = Home::new().with(name, value);
        let run = home.run(&["documents", "list"]);
        assert!(run.code == 2 && run.stderr.contains(name) && !run.stderr.contains("hunter2"), "{run:?}");
        assert!(!home.path().exists());
    }
}

#[test]
fn the_env_file_is_read_however_an_editor_saved_it_and_the_environment_wins() {
    let text = "\u{feff}# Limits\r\nexport CROSSFOOT_MAX_PAGES=\"1\" # one page\r\n\r\nCROSSFOOT_DATE_ORDER=\r\nCROSSFOOT_WORKERS=1\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.as_bytes(), &utf16] {
        let home = Home::new();
        home.file("home/.env", saved);
        home.file("long.pdf", sample("multi-page.pdf"));
        assert_eq!(home.run(&["extract", "--json", "long.pdf"]).lines()[0]["error"]["code"], "limit_exceeded");
        home.with("CROSSFOOT_MAX_PAGES", "9").json(&["extract", "long.pdf"]);
    }
}

#[test]
fn a_malformed_env_file_is_refused_without_quoting_it() {
    let home = Home::new();
    home.file("home/.env", "CROSSFOOT_OCR=off\nCROSSFOOT_API_KEY=hunter2 and more\n");
    let run = home.run(&["documents", "list"]);
    assert!(run.code == 2 && run.stderr.contains(".env") && !run.stderr.contains("hunter2"), "{run:?}");
}

#[test]
fn a_misspelt_variable_is_pointed_out() {
    assert_eq!(Home::new().run(&["documents", "list"]).success().stderr, "");
    let run = Home::new().with("CROSSFOOT_DATABASE", "postgres://localhost/db").run(&["documents", "list"]).success();
    assert!(run.stderr.contains("CROSSFOOT_DATABASE is not a setting"), "{run:?}");
}

#[test]
fn the_home_may_have_any_name_and_the_option_wins() {
    let home = Home::new();
    home.file("a.pdf", letter("A letter"));
    for (given, meant) in [("50% off? #1/ü", "50% off? #1/ü"), ("~/tilde", "tilde"), ("tilde/../up", "up")] {
        home.json(&["--home", given, "ingest", "a.pdf"]);
        assert!(fs::metadata(home.scratch().join(meant).join("data/crossfoot.db")).unwrap().len() > 0);
    }
    assert!(!home.path().exists());
    assert_eq!(home.run(&["--home", "a.pdf", "documents", "list"]).code, 2);
}
