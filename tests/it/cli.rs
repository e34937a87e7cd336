//! The command line as scripts and people use it.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Home, base64, each, letter, sample};

#[test]
fn extract_answers_in_argument_order_goes_on_after_a_bad_file_and_creates_nothing() {
    let home = Home::new();
    let files = ["long.pdf", "empty.pdf", "missing.pdf", "wrong.pdf", "e.xml"];
    home.file("long.pdf", sample("multi-page.pdf"));
    home.file("empty.pdf", "");
    home.file("wrong.pdf", sample("wrong-subtotal.pdf"));
    home.file("e.xml", sample("peppol-ubl.xml"));

    let run = home.run(&[&["extract", "--json"], &files[..]].concat());
    let lines = run.lines();
    assert_eq!((run.code, each(&lines, "file")), (1, files.to_vec()));
    assert_eq!([&lines[1]["error"]["code"], &lines[2]["error"]["code"]], ["empty_file", "not_found"]);
    assert_eq!([&lines[3]["verdict"], &lines[4]["invoice"]["total"]], ["invalid", "709.06"]);

    let text = home.run(&["extract", "wrong.pdf"]).success().stdout;
    assert!(["QP-88213", "invalid", "7080.00", "lines_sum"].iter().all(|part| text.contains(part)), "{text}");
    assert!(!home.path().exists());
}

#[test]
fn ingest_takes_folders_goes_on_after_a_bad_file_and_waits_for_vectors() {
    let home = Home::new();
    home.file("in/a.PDF", letter("A letter about pelicans"));
    home.file("in/b.pdf", "not a PDF");
    home.file("in/later/c.xml", sample("peppol-ubl.xml"));
    home.file("in/._a.PDF", "a resource fork");
    home.file("in/notes.txt", "no document");

    let run = home.run(&["ingest", "--json", "in"]);
    let lines = run.lines();
    assert_eq!((run.code, each(&lines, "file")), (1, vec!["in/a.PDF", "in/b.pdf", "in/later/c.xml"]));
    assert_eq!(lines[1]["error"]["code"], "unsupported_file");
    assert!(run.stderr.contains("skipped 1"), "{run:?}");
    let answer = home.json(&["search", "--top-k", "1", "--", "pelicans"]);
    assert_eq!((each(&answer["hits"], "filename"), &answer["pending_vectors"]), (vec!["a.PDF"], &json!(0)));

    let again = home.run(&["ingest", "in/a.PDF", "in/later"]).success();
    assert!(again.stdout.contains("2026-00764") && again.stderr.contains("0 new, 2 already stored"), "{again:?}");
    fs::create_dir(home.scratch().join("nothing")).unwrap();
    assert_eq!(home.run(&["ingest", "nothing"]).code, 1);
}

#[test]
fn ingest_reports_a_page_without_text() {
    let mut pdf = lopdf::Document::load_mem(&sample("terms-page.pdf")).unwrap();
    pdf.get_dictionary_mut(pdf.get_pages()[&2]).unwrap().remove(b"Contents");
    let home = Home::new();
    pdf.save(home.file("gap.pdf", "")).unwrap();
    let run = home.run(&["ingest", "gap.pdf"]).success();
    assert!(run.stderr.contains("gap.pdf: warning (page_without_text): Page 2 is blank."), "{run:?}");
}

#[test]
fn search_takes_every_filter_and_survives_a_reindex() {
    let home = Home::new();
    home.file("in/alder.pdf", sample("alder-supply.pdf"));
    home.file("in/wrong.pdf", sample("wrong-subtotal.pdf"));
    let doc_id = home.run(&["ingest", "--json", "-c", "north", "in"]).success().lines()[1]["doc_id"].take();
    home.run(&["reindex"]).success();
    let filters = "--collection north --kind totals --supplier quillon --date-from 2026-04-14 --date-to 2026-04-14 \
                   --amount-min -5 --amount-max 7080 --verdict invalid --doc-id";
    let mut arguments: Vec<&str> = filters.split(' ').collect();
    arguments.push(doc_id.as_str().unwrap());
    let answer = home.json(&[&["search", "total"], &arguments[..]].concat());
    assert_eq!(each(&answer["hits"], "filename"), ["wrong.pdf"]);
}

#[test]
fn a_download_is_the_original_and_never_overwrites_unasked() {
    let home = Home::new();
    let pdf = letter("A letter about pelicans");
    home.file("in/.a.pdf", &pdf);
    let document = home.json(&["ingest", "in/.a.pdf"]);
    let download = ["documents", "download", document["doc_id"].as_str().unwrap()];
    assert!(home.command(&[&download[..], &["-o", "-"]].concat()).output().unwrap().stdout == pdf);

    let existing = home.file("a.pdf", "precious");
    assert_eq!(home.run(&download).code, 1);
    assert_eq!(fs::read(&existing).unwrap(), b"precious");
    fs::remove_file(&existing).unwrap();
    home.run(&download).success();
    assert!(fs::read(&existing).unwrap() == pdf);
}

#[test]
fn inspect_writes_a_png_of_the_page() {
    let home = Home::new();
    home.file("terms.pdf", sample("terms-page.pdf"));
    assert_eq!(home.json(&["inspect", "terms.pdf", "--page", "2"])["output"], "terms-page-2.png");
    assert!(fs::read(home.scratch().join("terms-page-2.png")).unwrap().starts_with(b"\x89PNG"));
    assert_ne!(home.run(&["inspect", "terms.pdf", "--page", "99"]).code, 0);
}

#[test]
fn text_from_documents_and_file_names_cannot_steer_the_terminal() {
    let home = Home::new();
    let xml = String::from_utf8(sample("peppol-ubl.xml")).unwrap().replace("Duinroos", "Duin\u{9b}2J\u{202e}roos");
    home.file("in/\u{1b}[2Ja.xml", &xml);
    home.file("in/\u{1b}[2Jempty.pdf", "");
    let document = home.json(&["call", "ingest_document", &json!({"pdf_base64": base64(xml.as_bytes())}).to_string()]);
    let get = ["documents", "get", document["doc_id"].as_str().unwrap()];
    for command in [&["extract", "in"][..], &["ingest", "in"], &["search", "Logistiek"], &get] {
        for format in [&[][..], &["--json"]] {
            let run = home.run(&[command, format].concat());
            assert!(run.stdout.contains("Duin"), "{run:?}");
            assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{command:?}");
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let home = Home::new();
    home.file("a.pdf", letter("A letter"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = home.command(&["extract", "a.pdf"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}

#[test]
fn call_prints_errors_as_json_and_reads_arguments_from_stdin() {
    let home = Home::new();
    let unknown = home.run(&["call", "list_everything"]);
    assert!(unknown.code == 2 && unknown.lines()[0]["error"]["next"].as_str().unwrap().contains("list_documents"));
    assert_eq!(home.run(&["call", "list_documents", "{limit: 1}"]).code, 2);
    assert_eq!(home.run(&["call", "get_document", r#"{"doc_id": "none"}"#]).code, 1);

    let input = home.file("input", json!({"pdf_base64": base64(&letter("A letter"))}).to_string());
    let output =
        home.command(&["call", "ingest_document", "-"]).stdin(fs::File::open(input).unwrap()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(home.json(&["call", "list_collections"])["collections"][0]["documents"], 1);
}
