//! `crossfoot ingest`. It succeeds only once every file and every vector is stored.

use std::path::PathBuf;

use clap::Args;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::output::{self, Column, Format, items};
use super::{Exit, Failure, Session, inputs, reading, search};
use crate::domain::Collection;
use crate::ops::{Arguments, Entry, IngestDocument, Operation};

const COLUMNS: &[Column] = &[
    ("File", "/file"),
    ("Stored", "/stored"),
    ("Verdict", "/verdict"),
    ("Number", "/invoice_number"),
    ("Supplier", "/supplier"),
    (">Total", "/total"),
    ("", "/currency"),
];

#[derive(Args)]
pub struct Ingest {
    /// Files, or folders to search for documents
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to store them
    #[arg(long, short)]
    collection: Option<Collection>,
}

impl Ingest {
    pub async fn run(self, session: &Session) -> Exit {
        // One refusal says as much as one for each file.
        let caller = session.dispatcher.authenticate(&session.client).await?;
        let allowed = IngestDocument::SPEC.authorise(&caller).and_then(|()| caller.collection(self.collection));
        let collection = session.dispatcher.service().audited(&caller, IngestDocument::SPEC.name, allowed).await?;
        let stored = store(session, &collection, inputs::expand(self.paths)).await;
        search::finish_embedding(session, &collection).await.and(stored)
    }
}

async fn store(session: &Session, collection: &Collection, inputs: Vec<inputs::Input>) -> Exit {
    let settings = session.dispatcher.service().settings();
    let ingest = |input: inputs::Input| {
        let (file, limits, fields) = (input.label(), settings.limits, json!({"collection": collection}));
        let arguments =
            async move { Ok(Arguments { upload: Some(input.load(limits).await?), ..Arguments::from_value(fields)? }) };
        async move { (file, session.dispatch(Entry::of::<IngestDocument>(), arguments).await) }
    };
    let bar = output::progress("Reading", inputs.len() as u64);
    let mut results = stream::iter(inputs).map(ingest).buffered(settings.workers.get() * inputs::FILES_PER_WORKER);
    let (mut rows, mut new, mut known, mut failed) = (Vec::new(), 0, 0, 0);
    while let Some((file, result)) = results.next().await {
        bar.inc(1);
        let mut document = match result {
            Ok(reply) => reply.into_json(),
            Err(error) => {
                failed += 1;
                bar.suspend(|| inputs::report_failure(session.format, &file, &error))?;
                continue;
            }
        };
        document["file"] = file.into();
        *if document["already_stored"] == true { &mut known } else { &mut new } += 1;
        match session.format {
            Format::Json => bar.suspend(|| output::print_json(&document))?,
            Format::Text => {
                rows.extend(invoice_rows(&document));
                for finding in reading::findings(&document["findings"]).lines() {
                    bar.suspend(|| output::note(&format!("{}: {finding}", output::cell(&document["file"]))));
                }
            }
        }
    }
    bar.finish_and_clear();
    if !rows.is_empty() {
        output::print(&output::table(COLUMNS, &rows))?;
    }
    if session.format == Format::Text {
        output::note(&format!("Collection {collection}: {new} new, {known} already stored, {failed} failed."));
    }
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}

fn invoice_rows(document: &Value) -> impl Iterator<Item = Value> {
    items(&document["invoices"]).iter().cloned().map(|mut row| {
        row["file"] = document["file"].clone();
        row["stored"] = if document["already_stored"] == true { "earlier" } else { "new" }.into();
        row
    })
}
