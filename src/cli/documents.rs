//! `crossfoot documents`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::{Value, json};

use super::output::{self, Column, Format, cell, fields, items, table};
use super::reading::{findings, paragraphs};
use super::{Exit, Session};
use crate::domain::Collection;
use crate::error::{Code, Error};
use crate::ops::{DeleteDocument, DownloadDocument, GetDocument, ListDocuments, Reply};

const LIST: &[Column] = &[("File", "/filename"), (">Pages", "/pages"), ("Verdict", "/verdicts"), ("Id", "/doc_id")];

const DETAILS: &[Column] = &[
    ("File", "/filename"),
    ("Id", "/doc_id"),
    ("Collection", "/collection"),
    ("Type", "/media_type"),
    ("Bytes", "/size_bytes"),
    ("Pages", "/pages"),
    ("Ingested", "/ingested_at"),
];

const INVOICES: &[Column] = &[
    ("Invoice", "/invoice_id"),
    ("Verdict", "/verdict"),
    ("Number", "/invoice_number"),
    ("Supplier", "/supplier"),
    ("Issued", "/issue_date"),
    (">Total", "/total"),
    ("", "/currency"),
];

#[derive(Subcommand)]
pub enum Documents {
    /// List documents, newest first
    List(List),
    /// Show a document and its invoices
    Get(One),
    /// Save a document as it was ingested
    Download {
        #[command(flatten)]
        document: One,
        /// The file to write, or - for stdout [default: its own name, in the current folder]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Delete a document with its invoices, for good
    Delete(One),
}

#[derive(Args, Serialize)]
pub struct List {
    /// The collection to list
    #[arg(long, short)]
    collection: Option<Collection>,
    /// The most documents to show [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Go on from where an earlier list stopped
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Args, Serialize)]
pub struct One {
    /// The id from `documents list`
    doc_id: String,
    /// The collection that holds it
    #[arg(long, short)]
    collection: Option<Collection>,
}

impl Documents {
    pub async fn run(self, session: &Session) -> Exit {
        let format = session.format;
        match self {
            Self::List(list) => {
                let answer = session.call::<ListDocuments>(json!(list)).await?;
                format.show(&answer, |answer| listing(items(&answer["documents"])))?;
                if let (Format::Text, Some(cursor)) = (format, answer["next_cursor"].as_str()) {
                    output::note(&format!("There are more: add --cursor {cursor}"));
                }
                Ok(())
            }
            Self::Get(one) => format.show(&session.call::<GetDocument>(json!(one)).await?, |document| {
                let invoices = table(INVOICES, items(&document["invoices"]));
                paragraphs([fields(DETAILS, document), invoices, findings(&document["findings"])])
            }),
            Self::Download { document, output } => download(session, document, output.as_deref()).await,
            Self::Delete(one) => format.show(&session.call::<DeleteDocument>(json!(one)).await?, |answer| {
                format!("Deleted {}", cell(&answer["deleted"]["filename"]))
            }),
        }
    }
}

fn listing(documents: &[Value]) -> String {
    let with_verdicts = |document: &Value| {
        let mut row = document.clone();
        row["verdicts"] = items(&document["invoices"]).iter().map(|invoice| invoice["verdict"].clone()).collect();
        row
    };
    match documents {
        [] => "No documents.".into(),
        _ => table(LIST, &documents.iter().map(with_verdicts).collect::<Vec<_>>()),
    }
}

async fn download(session: &Session, document: One, chosen: Option<&Path>) -> Exit {
    let Reply::File(original) = session.reply::<DownloadDocument>(json!(document)).await? else {
        return Err(Error::internal("a download gave no file").into());
    };
    if chosen == Some(Path::new("-")) {
        if std::io::stdout().is_terminal() {
            let next = "Redirect it, or name a file with --output.";
            return Err(Error::new(Code::InvalidArgument, "A document is not written to a terminal.", next).into());
        }
        return output::print_bytes(&original.bytes);
    }
    // Whoever uploaded the file chose its name, and must not get to plant a dotfile here.
    let name = Path::new(original.filename.trim_start_matches('.'));
    let path = output::save(chosen, name, &original.bytes)?.to_string_lossy();
    session.format.show(&json!({"output": path}), |_| format!("Wrote {path}"))
}
