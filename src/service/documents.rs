//! Finding and deleting what is stored. A caller never learns of a collection that its key may not use.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde_json::json;

use super::Service;
use crate::domain::{Caller, Collection, CollectionSummary, Document, InvoiceSummary, Scope};
use crate::error::{Code, Error, Result};
use crate::store::{Event, InvoiceFilter, Listed, Original, Window};

impl Service {
    pub async fn collections(&self, caller: &Caller) -> Result<Vec<CollectionSummary>> {
        let mut collections = self.store.collections().await?;
        collections.retain(|collection| caller.may_use(&collection.name));
        Ok(collections)
    }

    pub async fn documents(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        window: Window,
    ) -> Result<Listed<Document>> {
        self.store.documents(&caller.collection(collection)?, window).await
    }

    pub async fn document(&self, caller: &Caller, collection: Option<Collection>, doc_id: &str) -> Result<Document> {
        let collection = caller.collection(collection)?;
        self.store.document(&collection, doc_id).await?.ok_or_else(|| no_document(&collection, doc_id))
    }

    pub async fn original(&self, caller: &Caller, collection: Option<Collection>, doc_id: &str) -> Result<Original> {
        let collection = caller.collection(collection)?;
        self.store.original(&collection, doc_id).await?.ok_or_else(|| no_document(&collection, doc_id))
    }

    /// Returns the document as it was.
    pub async fn delete_document(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        doc_id: &str,
    ) -> Result<Document> {
        let collection = caller.collection(collection)?;
        let mut write = self.store.write().await?;
        let may_drop_credit = !caller.is_agent() && (caller.key().is_none() || caller.holds(Scope::Correct));
        if !may_drop_credit && self.feeds_payables(&collection) && write.holds_credit_note(&collection, doc_id).await? {
            return Err(Error::new(
                Code::Forbidden,
                "This document holds a credit note, and without it more would be paid.",
                "A person with the scope correct may delete it.",
            ));
        }
        let document =
            write.delete_document(&collection, doc_id).await?.ok_or_else(|| no_document(&collection, doc_id))?;
        let detail = json!({"collection": collection, "doc_id": doc_id, "filename": document.filename});
        write.commit(Event::new(caller, "document_deleted", detail)).await?;
        self.after_change(&collection);
        Ok(document)
    }

    pub async fn invoices(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        filter: &InvoiceFilter,
        window: Window,
    ) -> Result<Listed<InvoiceSummary>> {
        check_ranges([filter.date_from, filter.date_to], [filter.amount_min, filter.amount_max])?;
        self.store.invoices(&caller.collection(collection)?, filter, window).await
    }
}

/// A range that is upside down would find nothing, and look like an answer.
pub(super) fn check_ranges(dates: [Option<Date>; 2], amounts: [Option<Decimal>; 2]) -> Result<()> {
    let problem = match (dates, amounts) {
        ([Some(from), Some(to)], _) if from > to => "date_from is after date_to.",
        (_, [Some(min), Some(max)]) if min > max => "amount_min is above amount_max.",
        _ => return Ok(()),
    };
    Err(Error::new(Code::InvalidArgument, problem, "Swap them."))
}

fn no_document(collection: &Collection, doc_id: &str) -> Error {
    Error::new(
        Code::NotFound,
        format!("The collection {collection} has no document {doc_id:?}."),
        "Check the collection, and take the doc_id from the list of documents.",
    )
}
