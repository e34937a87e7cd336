//! Operations on invoices and their readings.

use std::path::PathBuf;

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::documents::DOCUMENT_PROFILES;
use super::paging::{Cursor, Limit, window};
use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::domain::{Collection, Currency, DocumentType, InvoiceSummary, Scope, Verdict};
use crate::error::{Code, Error, Result};
use crate::service::{Extraction, InvoiceDetail, InvoiceFilter};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtractInvoice {
    /// A stored document. Give either this or a file.
    doc_id: Option<String>,
    /// The collection that holds doc_id. Leave it out for the default.
    collection: Option<Collection>,
    /// A file's absolute path on the machine that runs Crossfoot. Not available over HTTP.
    path: Option<PathBuf>,
    /// A file's bytes in base64: a PDF, an XML e-invoice or an image.
    pdf_base64: Option<String>,
    /// May accompany pdf_base64, as in ingest_document. It has no effect on the reading.
    filename: Option<String>,
}

impl Operation for ExtractInvoice {
    type Output = Extraction;
    const SPEC: Spec = Spec {
        name: "extract_invoice",
        version: 1,
        title: "Extract and check invoices",
        description: "Get the exact fields of each invoice in a stored document (doc_id) or in a file, which is not \
            stored: parties, dates, line items, taxes and totals as printed, with the arithmetic checked. Use it rather \
            than search_documents whenever a figure matters. Trust the figures only if the verdict is `valid`; for \
            `invalid` and `needs_review`, report the findings and do not correct the figures yourself.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Upload("/extract"),
    };

    async fn run(self, mut cx: Context<'_>) -> Result<Extraction> {
        match (self.doc_id, cx.file(self.pdf_base64, self.path, self.filename).await?) {
            (Some(doc_id), None) => cx.service.extract_stored(cx.caller, self.collection, &doc_id).await,
            (None, Some(file)) => cx.service.extract_file(&file).await,
            _ => Err(Error::new(
                Code::InvalidArgument,
                "The call needs either a doc_id or a file, and not both.",
                "Send one of doc_id, multipart `file`, pdf_base64 and path.",
            )),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListInvoices {
    /// Leave it out for the default.
    collection: Option<Collection>,
    /// Only readings with this verdict.
    verdict: Option<Verdict>,
    /// Only this type of document; `other` is anything that is no invoice or credit note.
    document_type: Option<DocumentType>,
    /// The whole number as printed.
    invoice_number: Option<String>,
    /// Whole words from the seller's name, in any order. Case, accents and punctuation do not matter.
    supplier: Option<String>,
    /// The earliest issue date, as YYYY-MM-DD.
    date_from: Option<Date>,
    /// The latest issue date, as YYYY-MM-DD.
    date_to: Option<Date>,
    /// An ISO 4217 code such as EUR.
    currency: Option<Currency>,
    /// The least total, in the invoice's own currency, written like 1250.50.
    amount_min: Option<Decimal>,
    /// The greatest total, in the invoice's own currency, written like 1250.50.
    amount_max: Option<Decimal>,
    /// The most invoices to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct InvoiceList {
    invoices: Vec<InvoiceSummary>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListInvoices {
    type Output = InvoiceList;
    const SPEC: Spec = Spec {
        name: "list_invoices",
        version: 1,
        title: "List invoices",
        description: "List every stored invoice that meets the filters, last ingested first, with number, supplier, \
            dates, total and verdict. Use it rather than search_documents to count, add up or find all invoices of a \
            supplier, period or verdict. The list is complete only once next_cursor is null.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Get("/invoices"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceList> {
        let filter = InvoiceFilter {
            verdict: self.verdict,
            document_type: self.document_type,
            invoice_number: self.invoice_number,
            supplier: self.supplier,
            date_from: self.date_from,
            date_to: self.date_to,
            currency: self.currency,
            amount_min: self.amount_min,
            amount_max: self.amount_max,
        };
        let listed = cx.service.invoices(cx.caller, self.collection, &filter, window(self.limit, self.cursor)).await?;
        Ok(InvoiceList { invoices: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetInvoice {
    /// Crossfoot's id, which starts with inv_. To find an invoice by its printed number, use list_invoices.
    invoice_id: String,
}

impl Operation for GetInvoice {
    type Output = InvoiceDetail;
    const SPEC: Spec = Spec {
        name: "get_invoice",
        version: 1,
        title: "Get an invoice",
        description: "Get one stored invoice in full: its status, every field as printed, the verdict, the findings \
            and where on the page each value stands; with a key, also its supplier, last match and approval.",
        access: Access::Local(Scope::Read),
        effect: Effect::Read,
        profiles: DOCUMENT_PROFILES,
        route: Route::Get("/invoices/{invoice_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<InvoiceDetail> {
        cx.service.invoice(cx.caller, &self.invoice_id).await
    }
}
