//! Operations on documents and collections.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{Cursor, Limit, window};
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{Collection, CollectionSummary, Document, Scope};
use crate::error::{Code, Error, Result};
use crate::service::{Ingested, Original};
use crate::settings::Profile;

/// Payables includes documents.
pub const DOCUMENT_PROFILES: &[Profile] = &[Profile::Documents, Profile::Payables];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IngestDocument {
    /// The file's absolute path on the machine that runs Crossfoot. Not available over HTTP.
    path: Option<PathBuf>,
    /// The file's bytes in base64: a PDF, an XML e-invoice or an image.
    pdf_base64: Option<String>,
    /// The name to list it under. Give it with pdf_base64.
    filename: Option<String>,
    /// Where to store it; created on first use. Leave it out for the default.
    collection: Option<Collection>,
}

impl Operation for IngestDocument {
    type Output = Ingested;
    const SPEC: Spec = Spec {
        name: "ingest_document",
        version: 1,
        title: "Store a document",
        description: "Store one PDF, XML e-invoice or scan, read its invoices and make it searchable. Returns its \
            doc_id and, for each invoice, an invoice_id and a verdict. Sending the same file again stores nothing new. \
            To read a file without keeping it, use extract_invoice.",
        access: Access::Local(Scope::Ingest),
        effect: Effect::Write { idempotent: true },
        profiles: DOCUMENT_PROFILES,
        route: Route::Upload("/ingest"),
    };

    async fn run(self, mut cx: Context<'_>) -> Result<Ingested> {
        let file = cx.file(self.pdf_base64, self.path, self.filename).await?.ok_or_else(|| {
            let next = "Send multipart `file`, or pdf_base64 with filename, or path.";
            Error::new(Code::InvalidArgument, "The call holds no file.", next)
        })?;
        cx.service.ingest(cx.caller, self.collection, file).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListDocuments {
    /// Leave it out for the default.
    collection: Option<Collection>,
    /// The most documents to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct DocumentList {
    documents: Vec<Document>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListDocuments {
    type Output = DocumentList;
    const SPEC: Spec = Spec {
        name: "list_documents",
        version: 1,
        title: "List documents",
        description: "List the files stored in a collection, newest first. The list is complete only once next_cursor \
            is null. To filter by supplier, date, amount or verdict use list_invoices; to find text use search_documents.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Get("/documents"),
    };

    async fn run(self, cx: Context<'_>) -> Result<DocumentList> {
        let listed = cx.service.documents(cx.caller, self.collection, window(self.limit, self.cursor)).await?;
        Ok(DocumentList { documents: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OneDocument {
    /// The id that ingesting, listing or searching returned.
    doc_id: String,
    /// Leave it out for the default.
    collection: Option<Collection>,
}

#[derive(Deserialize, JsonSchema)]
pub struct GetDocument(OneDocument);

impl Operation for GetDocument {
    type Output = Document;
    const SPEC: Spec = Spec {
        name: "get_document",
        version: 1,
        title: "Get a document",
        description: "Get one stored file's name, size and page count, with a summary of each invoice in it. For line \
            items, taxes and findings use extract_invoice.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Get("/documents/{doc_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Document> {
        cx.service.document(cx.caller, self.0.collection, &self.0.doc_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DownloadDocument(OneDocument);

impl Operation for DownloadDocument {
    type Output = Original;
    const SPEC: Spec = Spec {
        name: "download_document",
        version: 1,
        title: "Download a document",
        description: "Get the file byte for byte as it was ingested.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        // Megabytes of base64 are of no use in a model's context.
        profiles: &[],
        route: Route::Get("/documents/{doc_id}/file"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Original> {
        cx.service.original(cx.caller, self.0.collection, &self.0.doc_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteDocument(OneDocument);

#[derive(Serialize, JsonSchema)]
pub struct Deletion {
    /// The document as it was.
    deleted: Document,
}

impl Operation for DeleteDocument {
    type Output = Deletion;
    const SPEC: Spec = Spec {
        name: "delete_document",
        version: 1,
        title: "Delete a document",
        description: "Permanently delete one file, with its invoices and search entries, from one collection. Use it \
            only when the user asks for that. It is refused once an invoice in the file has entered approval.",
        access: Access::Local(Scope::Ingest),
        effect: Effect::Delete,
        profiles: DOCUMENT_PROFILES,
        route: Route::Delete("/documents/{doc_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Deletion> {
        Ok(Deletion { deleted: cx.service.delete_document(cx.caller, self.0.collection, &self.0.doc_id).await? })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListCollections {}

#[derive(Serialize, JsonSchema)]
pub struct CollectionList {
    collections: Vec<CollectionSummary>,
}

impl Operation for ListCollections {
    type Output = CollectionList;
    const SPEC: Spec = Spec {
        name: "list_collections",
        version: 1,
        title: "List collections",
        description: "List the collections that you may use, each with its number of documents. Every other tool works \
            in one collection, so look here when the default one lacks what you expect.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Get("/collections"),
    };

    async fn run(self, cx: Context<'_>) -> Result<CollectionList> {
        Ok(CollectionList { collections: cx.service.collections(cx.caller).await? })
    }
}
