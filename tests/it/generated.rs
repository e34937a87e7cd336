//! Invented invoices with a known truth: a sound one reads right, and one wrong amount keeps it from passing.

use std::path::Path;
use std::{env, fs};

use crossfoot::domain::{Evidence, Limits, Locale, Page, Reading, Rect, Verdict};
use crossfoot::layout::PageLayout;
use crossfoot::pdf::PdfFile;
use crossfoot::reader::{self, ReadOptions};
use crossfoot::{extract, validate};
use rust_decimal::{Decimal, dec};
use serde_json::{Value, json};

use crate::generator::{Bill, draw, invent, samples};

const SEEDS: u64 = 60;
const MISPRINTS_PER_SEED: usize = 5;

fn read(bytes: &[u8]) -> Vec<Reading> {
    reader::read(bytes, &ReadOptions::default()).unwrap().readings
}

fn pages(pdf: &[u8]) -> Vec<Page> {
    PdfFile::open(pdf, &Limits::default()).unwrap().pages().into_iter().map(|read| read.page).collect()
}

pub fn layouts(pdf: &[u8]) -> Vec<PageLayout> {
    pages(pdf).into_iter().map(PageLayout::of).collect()
}

/// Each way in which `readings` departs from the truth about `bill`.
fn misses(bill: &Bill, readings: &[Reading]) -> Vec<String> {
    let [reading] = readings else { return vec![format!("{} readings", readings.len())] };
    let (label, invoice) = (bill.label(), json!(reading.invoice));
    let mut answers = vec![
        ("verdict".to_owned(), label["verdict"].clone(), json!(reading.verdict)),
        ("lines".to_owned(), json!(bill.items.len()), json!(reading.invoice.lines.len())),
    ];
    for (field, wanted) in label["fields"].as_object().unwrap() {
        let got = match (field.as_str(), field.split_once('_')) {
            (_, Some((party @ ("seller" | "buyer"), key))) => invoice[party][key].clone(),
            ("iban", _) => invoice["payment"]["iban"].clone(),
            ("amount_due", _) => json!(reading.invoice.amount_due.or(reading.invoice.total)),
            ("tax_total", _) => json!(reading.invoice.tax_total.unwrap_or_default()),
            _ => invoice[field].clone(),
        };
        answers.push((field.clone(), wanted.clone(), got));
    }
    for (index, line) in label["lines"].as_array().unwrap().iter().enumerate() {
        for (key, wanted) in line.as_object().unwrap() {
            answers.push((format!("lines[{index}].{key}"), wanted.clone(), invoice["lines"][index][key].clone()));
        }
    }
    answers.retain(|(_, wanted, got)| !accepts(wanted, got, bill.credit_note));
    answers.iter().take(3).map(|(field, wanted, got)| format!("{field} is {got}, not {wanted}")).collect()
}

fn accepts(wanted: &Value, got: &Value, either_sign: bool) -> bool {
    match (wanted, got) {
        (Value::Array(choices), _) => choices.iter().any(|choice| accepts(choice, got, either_sign)),
        (Value::String(wanted), Value::String(got)) => match (wanted.parse::<Decimal>(), got.parse::<Decimal>()) {
            (Ok(wanted), Ok(got)) => wanted == got || (either_sign && wanted == -got),
            _ => wanted.chars().filter(|c| c.is_alphanumeric()).eq(got.chars().filter(|c| c.is_alphanumeric())),
        },
        _ => wanted == got,
    }
}

fn assert_none(failures: &[String]) {
    assert!(failures.is_empty(), "{} failures:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn the_samples_read_as_their_labels_say() {
    let mut failures = Vec::new();
    for (name, bill) in samples::all() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name);
        let label: Value = serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap();
        assert_eq!(label, bill.label(), "{name} is stale: run `cargo run --example make_samples`");
        failures.extend(misses(&bill, &read(&fs::read(path).unwrap())).iter().map(|miss| format!("{name}: {miss}")));
    }
    assert_none(&failures);
}

#[test]
fn a_sound_invoice_reads_right_and_is_valid() {
    let mut failures = Vec::new();
    for seed in 0..SEEDS {
        let bill = invent(seed);
        let readings = read(&draw(&bill, |_, amount| amount));
        failures.extend(misses(&bill, &readings).iter().map(|miss| format!("seed {seed}: {miss}")));
    }
    assert_none(&failures);
}

#[test]
fn an_invoice_with_one_misprinted_amount_is_never_valid() {
    let mut failures = Vec::new();
    for seed in 0..SEEDS {
        let bill = invent(seed);
        let mut names = Vec::new();
        draw(&bill, |name, amount| {
            names.push(name.to_owned());
            amount
        });
        // The sums come last, and each deserves more of the tries than one of many lines.
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut targets: Vec<usize> = (0..names.len()).rev().take(MISPRINTS_PER_SEED + 2).collect();
        rng.shuffle(&mut targets);
        targets.truncate(MISPRINTS_PER_SEED - 1);
        targets.push(rng.usize(..names.len()));
        for target in targets {
            let error = rng.choice([dec!(0.10), dec!(-0.10), dec!(1), dec!(9), dec!(100)]).unwrap();
            let mut errors = (0..).map(|index| if index == target { error } else { Decimal::ZERO });
            let pdf = draw(&bill, |_, amount| amount + errors.next().unwrap());
            if read(&pdf).iter().any(|reading| reading.verdict == Verdict::Valid) {
                failures.push(format!("seed {seed}: valid with {} off by {error}", names[target]));
            }
        }
    }
    assert_none(&failures);
}

#[test]
#[ignore = "needs INVOICE_FOLDER to name a folder of real PDFs; without it, runs on samples/"]
fn a_real_invoice_with_one_changed_digit_is_never_valid() {
    let judge = |pages: Vec<Page>| -> Vec<Reading> {
        let layouts: Vec<PageLayout> = pages.into_iter().map(PageLayout::of).collect();
        extract::drafts(&layouts, Locale::default()).into_iter().map(validate::judge).collect()
    };
    let folder = env::var_os("INVOICE_FOLDER").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/samples").into());
    let (mut tries, mut failures) = (0, Vec::new());
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "pdf") {
            continue;
        }
        let pages = pages(&fs::read(&path).unwrap());
        for reading in judge(pages.clone()).iter().filter(|reading| reading.verdict == Verdict::Valid) {
            for (field, evidence) in reading.evidence.iter().filter(|(field, _)| is_amount(field)) {
                let Evidence::Page { page, rect, text } = evidence else { continue };
                let is_valid_with = |step: u8| {
                    let mut changed = pages.clone();
                    change_digit(&mut changed[*page as usize - 1], *rect, step)?;
                    Some(
                        judge(changed)
                            .iter()
                            .any(|other| other.verdict == Verdict::Valid && other.pages == reading.pages),
                    )
                };
                let Some(is_valid) = is_valid_with(1) else { continue };
                tries += 1;
                // One change may give another sound invoice by chance, as when it equals the line's discount. Two cannot.
                if is_valid && is_valid_with(2) == Some(true) {
                    failures.push(format!("{}: valid with {field} ({text}) changed", path.display()));
                }
            }
        }
    }
    println!("{tries} amounts changed");
    assert!(tries > 0, "no invoice in the folder is valid to begin with");
    assert_none(&failures);
}

fn is_amount(field: &str) -> bool {
    let endings = ["total", "amount", "amount_due", "price", "base", "discount", "prepaid", "withholding", "balance"];
    endings.iter().any(|ending| field.ends_with(ending))
}

/// Changes the leading digit of the last number within `rect`.
fn change_digit(page: &mut Page, rect: Rect, step: u8) -> Option<()> {
    let within =
        page.words.iter_mut().filter(|word| word.rect.holds_center_of(rect) || rect.holds_center_of(word.rect));
    let numbers = within.filter_map(|word| Some((word.text.find(|sign: char| sign.is_ascii_digit())?, word)));
    let (at, word) = numbers.max_by(|(_, a), (_, b)| a.rect.left.total_cmp(&b.rect.left))?;
    let digit = word.text.as_bytes()[at] - b'0';
    word.text.replace_range(at..=at, &((digit + step - 1) % 9 + 1).to_string());
    Some(())
}
