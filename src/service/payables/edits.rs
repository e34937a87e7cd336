//! What a person with `correct` does to an invoice. Each edit voids its approval and bars them from giving the next.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{InvoiceDetail, stated, user_with};
use crate::controls::{self, Changes};
use crate::domain::{
    Assignment, Caller, Collection, Contents, DocumentType, Draft, Extractor, Handling, Invoice, MediaType, Payable,
    Scope,
};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::store::{Event, NewDocument, Write};
use crate::{chunk, validate};

/// An edit in progress, of the version that the person was looking at.
struct Edit<'a> {
    caller: &'a Caller,
    user: &'a str,
    write: Write,
    payable: Payable,
}

impl Service {
    pub async fn correct_invoice(
        &self,
        caller: &Caller,
        invoice_id: &str,
        version: u32,
        changes: &Changes,
        reason: Option<&str>,
    ) -> Result<InvoiceDetail> {
        if changes.is_empty() {
            let next = r#"Give new values by field, such as {"total": "1250.50"}."#;
            return Err(Error::new(Code::InvalidArgument, "The correction changes nothing.", next));
        }
        let reason = reason.map(stated).transpose()?;
        let mut edit = self.begin_edit(caller, invoice_id, version).await?;
        let Payable { stored, handling, .. } = &mut edit.payable;
        let reading = controls::correct(&stored.reading, changes, edit.user, edit.write.now())?;
        // A person's choices were about what the invoice said then.
        handling.not_duplicate_of.clear();
        if reading.invoice.lines != stored.reading.invoice.lines {
            handling.assigned.pairings.clear();
        }
        if reading.invoice.seller != stored.reading.invoice.seller {
            handling.assigned.supplier_id = None;
        }
        (stored.version, stored.reading) = (version + 1, reading);
        edit.write.save_version(&edit.payable).await?;
        self.finish_edit(edit, "invoice_corrected", json!({"changes": changes, "reason": reason})).await
    }

    pub async fn confirm_invoice(
        &self,
        caller: &Caller,
        invoice_id: &str,
        version: u32,
        reason: &str,
    ) -> Result<InvoiceDetail> {
        let reason = stated(reason)?;
        let mut edit = self.begin_edit(caller, invoice_id, version).await?;
        let reading = &mut edit.payable.stored.reading;
        *reading = controls::confirm(reading, edit.user, edit.write.now(), reason)?;
        let detail = json!({"confirmation": reading.confirmation});
        edit.write.save_version(&edit.payable).await?;
        self.finish_edit(edit, "invoice_confirmed", detail).await
    }

    /// What `chosen` leaves out stays as it was.
    pub async fn assign_invoice(
        &self,
        caller: &Caller,
        invoice_id: &str,
        version: u32,
        chosen: Assignment,
    ) -> Result<InvoiceDetail> {
        if chosen == Assignment::default() {
            let next = "Give a supplier_id, a cost_centre or pairings.";
            return Err(Error::new(Code::InvalidArgument, "The call assigns nothing.", next));
        }
        let unknown = |what: &str, code: &str| {
            Error::new(
                Code::NotFound,
                format!("There is no {what} {code:?}."),
                format!("Take one from the list of {what}s."),
            )
        };
        let mut edit = self.begin_edit(caller, invoice_id, version).await?;
        let assigned = &mut edit.payable.handling.assigned;
        if let Some(id) = &chosen.supplier_id {
            assigned.supplier_id =
                Some(self.erp.supplier(id).await?.ok_or_else(|| unknown("supplier", id))?.supplier_id);
        }
        if let Some(code) = &chosen.cost_centre {
            let centre = self.erp.cost_centre(code).await?.ok_or_else(|| unknown("cost centre", code))?;
            assigned.cost_centre = Some(centre.cost_centre);
        }
        if !chosen.pairings.is_empty() {
            assigned.pairings = chosen.pairings;
        }
        let detail = json!({"assigned": assigned});
        self.finish_edit(edit, "invoice_assigned", detail).await
    }

    pub async fn clear_duplicate(
        &self,
        caller: &Caller,
        invoice_id: &str,
        version: u32,
        other_id: &str,
        reason: &str,
    ) -> Result<InvoiceDetail> {
        let reason = stated(reason)?;
        let mut edit = self.begin_edit(caller, invoice_id, version).await?;
        let mut suspects = self.assess(&edit.payable).await?.basis.into_iter().flat_map(|basis| basis.suspects);
        let (other, other_version) = suspects.find(|(id, _)| id == other_id).ok_or_else(|| {
            Error::new(
                Code::Conflict,
                format!("Invoice {invoice_id} is not held as a possible duplicate of {other_id:?}."),
                "Take the id from three_way_match. An invoice with the same number and total cannot be cleared.",
            )
        })?;
        edit.payable.handling.not_duplicate_of.insert(other, other_version);
        self.finish_edit(edit, "duplicate_cleared", json!({"other_invoice_id": other_id, "reason": reason})).await
    }

    /// For an invoice that has no file. Its document is the JSON of what was typed, so typing it twice stores it once.
    pub async fn enter_invoice(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        fields: &Changes,
    ) -> Result<InvoiceDetail> {
        let (user, collection) = (user_with(caller, Scope::Correct)?, caller.collection(collection)?);
        let mut write = self.store.write().await?;
        let invoice = Invoice { document_type: DocumentType::Invoice, ..Invoice::default() };
        let blank = validate::judge(Draft { extractor: Extractor::Manual, invoice, ..Draft::default() });
        let reading = controls::correct(&blank, fields, user, write.now())?;
        let bytes = serde_json::to_vec_pretty(&reading.invoice).map_err(Error::internal)?;
        let doc_id = hex::encode(Sha256::digest(&bytes));
        let (stored, is_new) = match write.document(&collection, &doc_id).await? {
            Some(document) => (document, false),
            None => {
                let (chunks, readings) = (chunk::of_reading(&reading), vec![reading.clone()]);
                let contents =
                    Contents { media_type: MediaType::Json, pages: 1, readings, chunks, findings: Vec::new() };
                let new = NewDocument {
                    collection: &collection,
                    doc_id: &doc_id,
                    filename: "entered.json",
                    bytes,
                    contents: &contents,
                };
                (write.add_document(new).await?, true)
            }
        };
        let invoice_id = &stored.invoices.first().ok_or_else(|| Error::internal("an entry has no invoice"))?.invoice_id;
        if is_new {
            let supplier_id = self.only_supplier(&reading.invoice).await?;
            write
                .set_handling(
                    invoice_id,
                    &Handling { supplier_id, edited_by: [user.into()].into(), ..Handling::default() },
                )
                .await?;
            let detail = json!({"collection": collection, "doc_id": doc_id, "invoice_id": invoice_id, "verdict": reading.verdict});
            write.commit(Event::new(caller, "invoice_entered", detail)).await?;
            self.after_change(&collection);
        }
        self.invoice(caller, invoice_id).await
    }

    async fn begin_edit<'a>(&self, caller: &'a Caller, invoice_id: &str, version: u32) -> Result<Edit<'a>> {
        let user = user_with(caller, Scope::Correct)?;
        let write = self.store.write().await?;
        let payable = self.undecided(caller, invoice_id).await?;
        if payable.stored.version != version {
            let message = format!("Invoice {invoice_id} is at version {}, not {version}.", payable.stored.version);
            return Err(Error::new(Code::Conflict, message, "Look at it again with get_invoice."));
        }
        Ok(Edit { caller, user, write, payable })
    }

    async fn finish_edit(&self, edit: Edit<'_>, action: &'static str, mut detail: Value) -> Result<InvoiceDetail> {
        let Edit { caller, user, mut write, mut payable } = edit;
        self.reopen(&mut write, &mut payable, &format!("{user} edited the invoice.")).await?;
        let Payable { stored, handling, .. } = &mut payable;
        handling.edited_by.insert(user.into());
        handling.supplier_id = match &handling.assigned.supplier_id {
            Some(assigned) => Some(assigned.clone()),
            None => self.only_supplier(&stored.reading.invoice).await?,
        };
        detail["invoice_id"] = json!(stored.invoice_id);
        detail["version"] = json!(stored.version);
        detail["verdict"] = json!(stored.reading.verdict);
        write.save_payable(&payable).await?;
        write.commit(Event::new(caller, action, detail)).await?;
        self.after_change(&payable.stored.collection);
        Ok(payable.into())
    }
}
