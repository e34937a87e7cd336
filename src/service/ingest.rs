//! Taking a file in. It is read before anything is written, so a bad file leaves nothing behind.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{File, Service};
use crate::domain::{Caller, Collection, Document};
use crate::error::Result;
use crate::store::{Event, NewDocument};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ingested {
    #[serde(flatten)]
    pub document: Document,
    /// True when the collection already held these bytes. The document is then the earlier one, unchanged.
    pub already_stored: bool,
}

impl Service {
    /// On return the document is durable, extracted and findable by keyword.
    pub async fn ingest(&self, caller: &Caller, collection: Option<Collection>, file: File) -> Result<Ingested> {
        let collection = caller.collection(collection)?;
        let ingested = self.store_once(caller, &collection, file).await?;
        self.after_change(&collection);
        Ok(ingested)
    }

    /// All of an ingest but waking the embedder.
    pub(super) async fn store_once(&self, caller: &Caller, collection: &Collection, file: File) -> Result<Ingested> {
        let doc_id = file.doc_id();
        if let Some(document) = self.store.document(collection, &doc_id).await? {
            return Ok(Ingested { document, already_stored: true });
        }
        let contents = self.readers.extract_and_chunk(&file).await?;

        let mut write = self.store.write().await?;
        // Another caller may have stored the same bytes while these were being read.
        if let Some(document) = write.document(collection, &doc_id).await? {
            return Ok(Ingested { document, already_stored: true });
        }
        let filename = file.name().to_owned();
        let new = NewDocument {
            collection,
            doc_id: &doc_id,
            filename: &filename,
            bytes: file.into_bytes(),
            contents: &contents,
        };
        let document = write.add_document(new).await?;
        self.link_suppliers(&mut write, &document, &contents.readings).await?;
        let invoices: Vec<_> = document
            .invoices
            .iter()
            .map(|invoice| json!({"invoice_id": invoice.invoice_id, "verdict": invoice.verdict}))
            .collect();
        let detail = json!({"collection": collection, "doc_id": doc_id, "filename": filename, "invoices": invoices});
        write.commit(Event::new(caller, "document_ingested", detail)).await?;
        Ok(Ingested { document, already_stored: false })
    }
}
