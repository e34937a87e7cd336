//! `crossfoot search` and `reindex`, and waiting for vectors.

use clap::Args;
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::{Value, json};

use super::output::{self, Format, cell, items};
use super::reading::paragraphs;
use super::{Exit, Session};
use crate::domain::Collection;
use crate::service::{SearchRequest, Service};

/// The operation checks the values, so that they are refused in the same words everywhere.
#[derive(Args, Serialize)]
pub struct Search {
    /// A question, phrase, invoice number or supplier
    #[arg(required = true)]
    #[serde(skip)]
    query: Vec<String>,
    /// The most hits to show
    #[arg(long, short = 'k', value_name = "N")]
    top_k: Option<u32>,
    /// The collection to search
    #[arg(long, short)]
    collection: Option<Collection>,
    /// Only this document
    #[arg(long)]
    doc_id: Option<String>,
    /// Only passages of this kind: header, table, totals or text
    #[arg(long)]
    kind: Option<String>,
    /// Only invoices from this supplier
    #[arg(long)]
    supplier: Option<String>,
    /// Only invoices issued on or after this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    date_from: Option<String>,
    /// Only invoices issued on or before this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    date_to: Option<String>,
    /// Only invoices with at least this total
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    amount_min: Option<String>,
    /// Only invoices with at most this total
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    amount_max: Option<String>,
    /// Only invoices that are valid, needs_review or invalid
    #[arg(long)]
    verdict: Option<String>,
}

impl Search {
    pub async fn run(self, session: &Session) -> Exit {
        let mut fields = json!(self);
        fields["query"] = self.query.join(" ").into();
        let answer = session.call::<SearchRequest>(fields).await?;
        session.format.show(&answer, |answer| match items(&answer["hits"]) {
            [] => "No hits.".into(),
            hits => paragraphs((1..).zip(hits).map(|(rank, hit)| describe(rank, hit))),
        })?;
        if session.format == Format::Text {
            if let Some(warning) = answer["warning"].as_str() {
                output::note(warning);
            } else if answer["pending_vectors"] != 0 {
                output::note(&format!("{} passages can so far be found by keyword only.", answer["pending_vectors"]));
            }
        }
        Ok(())
    }
}

fn describe(rank: u32, hit: &Value) -> String {
    let place = [cell(&hit["filename"]), format!("page {}", hit["page"]), cell(&hit["kind"]), cell(&hit["section"])];
    let place: Vec<_> = place.into_iter().filter(|part| !part.is_empty()).collect();
    let text = hit["text"].as_str().unwrap_or_default().replace('\n', "\n   ");
    format!("{rank}. {}\n   {text}", place.join(", "))
}

pub async fn reindex(service: &Service, format: Format) -> Exit {
    let bar = output::progress("Embedding", 0);
    let done = service.reindex(advance(&bar)).await?;
    bar.finish_and_clear();
    format.show(&done, |_| {
        format!("Made {} vectors in {} collections with {}", done.vectors, done.collections, done.model)
    })
}

/// A command has no background in which vectors could follow.
pub async fn finish_embedding(session: &Session, collection: &Collection) -> Exit {
    let bar = output::progress("Embedding", 0);
    let embedded = session.dispatcher.service().embed_pending(collection, advance(&bar)).await;
    bar.finish_and_clear();
    // Not on stdout, where the result already stands.
    embedded.map_err(|error| {
        output::note(&format!("error: Stored and findable by keyword, but not yet by meaning. {error}"));
        super::Failure::Reported
    })
}

fn advance(bar: &ProgressBar) -> impl Fn(u64, u64) + Send + Sync + use<> {
    let bar = bar.clone();
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
