//! From a reading to an approved payable. Every workflow here judges an invoice by one `assess`, on fresh data.
//!
//! A workflow opens its write transaction first. No other process can then change what it reads.

mod approvals;
mod assessment;
mod cover;
mod edits;
mod gate;
mod matches;
mod overview;
mod rejections;
mod related;

pub use approvals::{ApprovalState, Consent};
pub use gate::{Cleared, PaymentStep, Settlement};
pub use overview::{InvoiceDetail, RecentEvent};

use super::Service;
use crate::domain::{
    Approval, ApprovalStatus, Caller, Collection, Document, Handling, Invoice, InvoiceStatus, Payable, Reading, Scope,
    name_of,
};
use crate::error::{Code, Error, Result};
use crate::store::Write;

const MAX_REASON_CHARS: usize = 2_000;

impl Service {
    /// Links each invoice of a new document to its supplier, where exactly one fits. No document creates a supplier.
    pub(super) async fn link_suppliers(
        &self,
        write: &mut Write,
        document: &Document,
        readings: &[Reading],
    ) -> Result<()> {
        if !self.feeds_payables(&document.collection) {
            return Ok(());
        }
        for (summary, reading) in document.invoices.iter().zip(readings) {
            if let supplier_id @ Some(_) = self.only_supplier(&reading.invoice).await? {
                write.set_handling(&summary.invoice_id, &Handling { supplier_id, ..Handling::default() }).await?;
            }
        }
        Ok(())
    }

    async fn only_supplier(&self, invoice: &Invoice) -> Result<Option<String>> {
        let mut candidates = self.erp.identify(&invoice.seller, &invoice.payment).await?;
        Ok(candidates.pop().filter(|_| candidates.is_empty()).map(|supplier| supplier.supplier_id))
    }

    pub(super) fn feeds_payables(&self, collection: &Collection) -> bool {
        self.settings.policy.collections.contains(collection)
    }

    async fn visible(&self, caller: &Caller, invoice_id: &str) -> Result<Payable> {
        let payable = self.store.payable(invoice_id).await?;
        payable.filter(|payable| caller.may_use(&payable.stored.collection)).ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("There is no invoice with the id {invoice_id:?}."),
                "Use an invoice_id, which starts with inv_, from the list of invoices; it is not the printed number.",
            )
        })
    }

    /// An invoice that may still be changed or decided on.
    async fn undecided(&self, caller: &Caller, invoice_id: &str) -> Result<Payable> {
        let payable = self.visible(caller, invoice_id).await?;
        refuse_rejected(&payable)?;
        if payable.stored.status.is_committed() {
            let message = format!("Invoice {invoice_id} is {} already.", name_of(&payable.stored.status));
            let next = "Leave it as it is. It opens again only if its payment is cancelled or returned.";
            return Err(Error::new(Code::Conflict, message, next));
        }
        Ok(payable)
    }

    async fn approval_of(&self, payable: &Payable) -> Result<Option<Approval>> {
        let Some(approval_id) = &payable.handling.approval_id else { return Ok(None) };
        self.store.approval(approval_id).await
    }

    /// Back to `received`, with its approval void and all that it had reserved given back. The caller saves it.
    async fn reopen(&self, write: &mut Write, payable: &mut Payable, because: &str) -> Result<()> {
        if let Some(approval) = self.approval_of(payable).await?.filter(|approval| approval.rejection.is_none()) {
            write.put_approval(&voided(approval, because)).await?;
        }
        payable.stored.status = InvoiceStatus::Received;
        (payable.handling.approval_id, payable.handling.last_match) = (None, None);
        write.release(&payable.stored.invoice_id).await
    }
}

fn voided(approval: Approval, because: &str) -> Approval {
    Approval { status: ApprovalStatus::Void, void_because: Some(because.into()), ..approval }
}

fn refuse_rejected(payable: &Payable) -> Result<()> {
    let Some(rejection) = &payable.handling.rejection else { return Ok(()) };
    let reason = rejection.reason.as_deref().unwrap_or("no reason was given");
    let message = format!("{} rejected invoice {}: {reason}", rejection.user, payable.stored.invoice_id);
    Err(Error::new(Code::InvoiceRejected, message, "The rejection stands until a person calls lift_rejection."))
}

/// The user who is acting with this scope. The dispatcher has checked it too, but not every caller passes through there.
pub(super) fn user_with(caller: &Caller, scope: Scope) -> Result<&str> {
    caller.key().filter(|_| caller.holds(scope)).map(|key| key.user.as_str()).ok_or_else(|| {
        Error::new(Code::Forbidden, format!("This needs a key with the scope {scope}."), "Use a key that has it.")
    })
}

fn stated(reason: &str) -> Result<String> {
    let reason = reason.trim();
    (1..=MAX_REASON_CHARS).contains(&reason.chars().count()).then(|| reason.to_owned()).ok_or_else(|| {
        let message = format!("This needs a reason of 1 to {MAX_REASON_CHARS} characters.");
        Error::new(Code::InvalidArgument, message, "Say why in `reason`; it goes into the audit log.")
    })
}
