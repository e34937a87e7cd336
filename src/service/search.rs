//! Search. It answers by keyword, and says so, when vectors cannot be had; it refuses when they are another model's.

use std::time::Duration;

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Service;
use super::documents::check_ranges;
use crate::domain::{Caller, ChunkKind, Collection, Verdict};
use crate::embed::ModelId;
use crate::error::{Code, Error, Result};
use crate::search::{Filter, Hit, Query};
use crate::store::scaled;

const USUAL_HITS: u32 = 5;
const MOST_HITS: u32 = 100;
const LONGEST_QUERY: usize = 2_000;
/// How long a search waits for the vectors of documents that have just arrived.
const VECTOR_WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchRequest {
    /// What to look for, in plain words: a topic, a supplier, an invoice number or an amount. There are no operators.
    #[schemars(length(min = 1, max = LONGEST_QUERY), example = "late payment penalty")]
    pub query: String,
    /// How many passages to return; 5 unless given.
    #[schemars(range(min = 1, max = MOST_HITS))]
    pub top_k: Option<u32>,
    /// The collection to search; `default` unless given.
    pub collection: Option<Collection>,
    /// Only this document.
    pub doc_id: Option<String>,
    /// Only passages of this kind.
    pub kind: Option<ChunkKind>,
    /// Only invoices whose seller's name holds all of these words, whatever their case and accents.
    pub supplier: Option<String>,
    /// Only invoices issued on or after this day (YYYY-MM-DD).
    pub date_from: Option<Date>,
    /// Only invoices issued on or before this day (YYYY-MM-DD).
    pub date_to: Option<Date>,
    /// Only invoices with at least this total, in their own currency.
    pub amount_min: Option<Decimal>,
    /// Only invoices with at most this total, in their own currency.
    pub amount_max: Option<Decimal>,
    /// Only invoices with this verdict.
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchResponse {
    /// Best first.
    pub hits: Vec<Hit>,
    /// How many of the collection's passages can so far be found only by keyword.
    pub pending_vectors: u64,
    /// Present when search by meaning did not work, with the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Service {
    pub async fn search(&self, caller: &Caller, request: SearchRequest) -> Result<SearchResponse> {
        let collection = caller.collection(request.collection.clone())?;
        let mut query = request.into_query()?;
        let embedder = &self.retrieval.embedding.embedder;
        // The index opens while the model loads.
        let (mut meaning, waited, caught_up) = tokio::join!(
            self.meaning_of(&query.text),
            self.wait_for_vectors(&collection),
            self.retrieval.indexes.catch_up(&collection)
        );
        let (pending_vectors, stalled) = caught_up.and(waited)?;
        if matches!(meaning, Ok(None)) {
            // The store's first vectors may have come during the wait.
            meaning = self.meaning_of(&query.text).await;
        }
        let problem = meaning.map(|meaning| query.meaning = meaning).err().or(stalled).or_else(|| embedder.state().1);
        let warning = match problem {
            Some(error) if error.code == Code::ModelMismatch => return Err(error),
            Some(error) if query.meaning.is_some() => Some(format!("New documents are found by keyword only. {error}")),
            Some(error) => Some(format!("Only keywords were searched. {error}")),
            None if query.meaning.is_none() && pending_vectors > 0 => {
                Some("Only keywords were searched. The embedding model is not ready yet; try again shortly.".to_owned())
            }
            None => None,
        };
        let hits = self.retrieval.indexes.search(&collection, query).await?;
        Ok(SearchResponse { hits, pending_vectors, warning })
    }

    /// The query's vector; `None` while the store has none to compare it with.
    async fn meaning_of(&self, query: &str) -> Result<Option<(ModelId, Vec<f32>)>> {
        let Some(stored) = self.store.embedding_model().await? else { return Ok(None) };
        self.see_download_through().await?;
        let mut embedded = self.retrieval.embedding.embedder.embed_query(query).await?;
        stored.admit(&embedded.model)?;
        Ok(embedded.vectors.pop().map(|vector| (embedded.model, vector)))
    }

    /// Gives pending vectors a moment. Returns how many are left, and why if they are not on their way.
    async fn wait_for_vectors(&self, collection: &Collection) -> Result<(u64, Option<Error>)> {
        if self.store.count_pending(Some(collection)).await? == 0 {
            return Ok((0, None));
        }
        let drained = async {
            self.see_download_through().await?;
            let drained = self.retrieval.working().drained(Some(collection), |_, _| ());
            tokio::time::timeout(VECTOR_WAIT, drained).await.unwrap_or(Ok(()))
        };
        let stalled = drained.await.err();
        Ok((self.store.count_pending(Some(collection)).await?, stalled))
    }

    /// A download that a command did not wait for would end with it.
    async fn see_download_through(&self) -> Result<()> {
        if self.retrieval.is_resident() { Ok(()) } else { self.retrieval.embedding.embedder.ready().await }
    }
}

impl SearchRequest {
    fn into_query(self) -> Result<Query> {
        let require = |holds: bool, message: &str, next: &str| {
            if holds { Ok(()) } else { Err(Error::new(Code::InvalidArgument, message, next)) }
        };
        let (text, top_k) = (self.query.trim().to_owned(), self.top_k.unwrap_or(USUAL_HITS));
        require(
            !text.is_empty(),
            "The query is empty.",
            "Say what to look for, such as a topic or an invoice number.",
        )?;
        let too_long = format!("The query is longer than {LONGEST_QUERY} characters.");
        require(text.chars().count() <= LONGEST_QUERY, &too_long, "Shorten it to the words that matter.")?;
        let between = format!("Ask for 1 to {MOST_HITS} hits.");
        require((1..=MOST_HITS).contains(&top_k), &format!("top_k cannot be {top_k}."), &between)?;
        let (dates, amounts) = ([self.date_from, self.date_to], [self.amount_min, self.amount_max]);
        check_ranges(dates, amounts)?;
        let filter = Filter {
            doc_id: self.doc_id,
            kind: self.kind,
            supplier: self.supplier,
            dates,
            scaled_totals: amounts.map(|amount| amount.map(scaled)),
            verdict: self.verdict,
        };
        Ok(Query { text, meaning: None, filter, top_k: top_k as usize })
    }
}
