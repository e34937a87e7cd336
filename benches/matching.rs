//! Times `three_way_match`, from the invoice's id to the durable commit, in a small and a large SQLite store.
//!
//! `cargo bench --bench matching [-- INVOICES]`; the large store has 100,000 by default. The two are timed in turns, so
//! that other work on the machine disturbs both alike.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use crossfoot::domain::{
    Allocation, Caller, Collection, Contents, Draft, Handling, Key, MediaType, NewAccount, OrderStatus, ReceiptKind,
    Scope, Terms, TermsKind,
};
use crossfoot::erp::Erp;
use crossfoot::service::Service;
use crossfoot::settings::Settings;
use crossfoot::store::{Event, NewDocument, Store, Write};
use crossfoot::validate::judge;
use jiff::civil::{Date, date};
use jiff::{Timestamp, ToSpan};
use rust_decimal::Decimal;
use serde_json::{Value, from_value, json};
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SMALL: usize = 1_000;
const TIMED: usize = 500;
const INVOICES_PER_ORDER: usize = 2;
const INVOICES_PER_SUPPLIER: usize = 100;
const BATCH: usize = 500;
const GOODS: [&str; 5] = ["Desk lamp", "Office chair", "Standing desk", "Cable tray", "Monitor arm"];

struct Books {
    _home: TempDir,
    service: Arc<Service>,
    /// Spread evenly over the store. Every other invoice has its allocations already.
    unmatched: Vec<String>,
}

#[tokio::main]
async fn main() -> Result<()> {
    let asked = env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let sizes = [SMALL, asked.map_or(Ok(100_000), |size| size.parse())?.max(SMALL)];
    let stores = [fill(sizes[0]).await?, fill(sizes[1]).await?];
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..TIMED {
        for (books, times) in stores.iter().zip(&mut times) {
            let started = Instant::now();
            let result = books.service.three_way_match(&clerk(), &books.unmatched[turn]).await?;
            times.push(started.elapsed().as_secs_f64() * 1e3);
            if !result.matched || result.allocations.len() != GOODS.len() {
                return Err(result.explanation.into());
            }
        }
    }
    println!("{:>10}{:>12}{:>10}", "invoices", "median ms", "p95 ms");
    for (size, mut times) in sizes.into_iter().zip(times) {
        times.sort_by(f64::total_cmp);
        println!("{size:>10}{:>12.2}{:>10.2}", times[TIMED / 2], times[TIMED * 95 / 100]);
    }
    Ok(())
}

fn clerk() -> Caller {
    Caller::holder_of(Key {
        key_id: "key_bench".into(),
        user: "ana".into(),
        scopes: [Scope::Pay].into(),
        agent: false,
        collections: [].into(),
        created_at: Timestamp::UNIX_EPOCH,
        revoked_at: None,
    })
}

async fn fill(size: usize) -> Result<Books> {
    let home = TempDir::new()?;
    fs::write(home.path().join("policy.toml"), "[company]\nname = \"Lakeside Works\"")?;
    let settings = || Settings::read(home.path().into(), &std::iter::empty::<(&str, &str)>().collect());
    let store = Store::open(&settings()?).await?;
    let (erp, suppliers) = (Erp::built_in(store.clone()), size.div_ceil(INVOICES_PER_SUPPLIER));
    let mut unmatched = Vec::new();
    for first in (0..size).step_by(BATCH) {
        let mut write = store.write().await?;
        for n in first..size.min(first + BATCH) {
            let order = n / INVOICES_PER_ORDER;
            let supplier = order % suppliers;
            if n % INVOICES_PER_ORDER == 0 {
                add_order(&erp, &mut write, order, supplier).await?;
            }
            let is_timed = n % (size / TIMED) == 0;
            let invoice_id = add_invoice(&mut write, n, order, supplier, !is_timed).await?;
            unmatched.extend(is_timed.then_some(invoice_id));
        }
        write.commit(Event::new(&clerk(), "filled", json!({}))).await?;
    }
    store.close().await;
    fastrand::Rng::with_seed(1).shuffle(&mut unmatched);
    Ok(Books { service: Service::open(settings()?).await?, unmatched, _home: home })
}

fn price(order: usize) -> usize {
    10 + order % 997
}

/// The first order of a supplier sets that up too.
async fn add_order(erp: &Erp, write: &mut Write, order: usize, supplier: usize) -> crossfoot::error::Result<()> {
    fn entry<T: serde::de::DeserializeOwned>(value: Value) -> crossfoot::error::Result<T> {
        from_value(value).map_err(crossfoot::error::Error::internal)
    }
    let (supplier_id, order_number) = (format!("S-{supplier}"), format!("PO-{order}"));
    if order == supplier {
        let mut edit = erp.edit(write, "ana");
        edit.add_supplier(entry(json!({"supplier_id": supplier_id, "name": format!("Supplier {supplier}")}))?).await?;
        let iban = Some("DE89370400440532013000".into());
        let account = edit
            .propose_account(NewAccount { supplier_id: supplier_id.clone(), iban, ..NewAccount::default() })
            .await?;
        erp.edit(write, "ben").verify_account(&account.account_id).await?;
    }
    let lines =
        GOODS.map(|name| json!({"description": name, "quantity": INVOICES_PER_ORDER, "unit_price": price(order)}));
    let new = json!({"order_number": order_number, "supplier_id": supplier_id, "currency": "EUR", "lines": lines});
    let mut edit = erp.edit(write, "ana");
    edit.add_order(entry(new)?, OrderStatus::Open).await?;
    let lines: Vec<Value> =
        (1..=GOODS.len()).map(|line| json!({"line": line, "quantity": INVOICES_PER_ORDER})).collect();
    let receipt = json!({"order_number": order_number, "reference": "DN-1", "lines": lines});
    edit.record_receipt(ReceiptKind::Receipt, entry(receipt)?).await?;
    Ok(())
}

async fn add_invoice(write: &mut Write, n: usize, order: usize, supplier: usize, is_matched: bool) -> Result<String> {
    let issue_date: Date = date(2023, 1, 1).checked_add(((n % 1_009) as i64).days())?;
    let (price, total) = (price(order), price(order) * GOODS.len());
    let (supplier_id, payee, number) = (format!("S-{supplier}"), format!("Supplier {supplier}"), format!("INV-{n}"));
    let invoice = from_value(json!({
        "document_type": "invoice", "invoice_number": number, "issue_date": issue_date, "currency": "EUR",
        "po_number": format!("PO-{order}"), "seller": {"name": payee}, "buyer": {"name": "Lakeside Works"},
        "lines": GOODS.map(|name| json!({"description": name, "quantity": 1, "unit_price": price, "amount": price})),
        "subtotal": total, "total": total,
    }))?;
    let readings = vec![judge(Draft { invoice, ..Draft::default() })];
    let contents =
        Contents { media_type: MediaType::Pdf, pages: 1, readings, chunks: Vec::new(), findings: Vec::new() };
    let (collection, doc_id) = (Collection::default(), format!("{n:064x}"));
    let new = NewDocument {
        collection: &collection,
        doc_id: &doc_id,
        filename: "a.pdf",
        bytes: vec![0],
        contents: &contents,
    };
    let invoice_id = write.add_document(new).await?.invoices.remove(0).invoice_id;
    write
        .set_handling(&invoice_id, &Handling { supplier_id: Some(supplier_id.clone()), ..Handling::default() })
        .await?;
    if is_matched {
        let allocation = |line| Allocation {
            order_number: format!("PO-{order}"),
            line,
            quantity: Decimal::ONE,
            amount: price.into(),
        };
        let terms = Terms {
            invoice_id: invoice_id.clone(),
            version: 1,
            invoice_number: number,
            issue_date,
            kind: TermsKind::Transfer,
            supplier_id,
            payee,
            account: None,
            payment_reference: None,
            currency: "EUR".parse()?,
            total: total.into(),
            tax: Decimal::ZERO,
            credits: Vec::new(),
            amount: total.into(),
            allocations: (1..=GOODS.len() as u32).map(allocation).collect(),
            cost_centre: None,
            credited_invoice_id: None,
            variances: Vec::new(),
        };
        write.allocate(&terms, Some(total.into())).await?;
    }
    Ok(invoice_id)
}
