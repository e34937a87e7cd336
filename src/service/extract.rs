//! The readings of a stored document, or of a file that is not kept.

use schemars::JsonSchema;
use serde::Serialize;

use super::{File, Service};
use crate::domain::{Caller, Collection, Finding, Reading};
use crate::error::Result;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Extraction {
    pub doc_id: String,
    /// One reading for each invoice in the file.
    pub results: Vec<Reading>,
    /// About the file rather than one invoice, such as a page without text.
    pub findings: Vec<Finding>,
}

impl Service {
    pub async fn extract_stored(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        doc_id: &str,
    ) -> Result<Extraction> {
        let collection = caller.collection(collection)?;
        let results = self.store.readings(&collection, doc_id).await?;
        // Looked up second, so that a deletion in between gives `not_found` and never an empty success.
        let document = self.document(caller, Some(collection), doc_id).await?;
        Ok(Extraction { doc_id: document.doc_id, results, findings: document.findings })
    }

    pub async fn extract_file(&self, file: &File) -> Result<Extraction> {
        let contents = self.readers.extract(file).await?;
        Ok(Extraction { doc_id: file.doc_id(), results: contents.readings, findings: contents.findings })
    }
}
