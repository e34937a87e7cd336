//! A rejection is of the invoice, not of one request. It stands until a person lifts it.

use serde_json::json;

use super::approvals::stale;
use super::{ApprovalState, InvoiceDetail, stated, user_with};
use crate::domain::{Approval, ApprovalStatus, Caller, Decision, InvoiceStatus, Payable, Scope};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::store::{Event, Write};

impl Service {
    /// Also takes back an approval that was given, until its payment is scheduled.
    pub async fn reject(&self, caller: &Caller, approval_id: &str, reason: Option<&str>) -> Result<ApprovalState> {
        let write = self.store.write().await?;
        let approval = self.find_approval(caller, approval_id).await?;
        let payable = self.undecided(caller, &approval.invoice_id).await?;
        if payable.handling.approval_id.as_deref() != Some(approval_id) {
            let next = "Reject the invoice itself, with reject_invoice.".into();
            return Err(Error { next, ..stale(approval_id, approval.void_because.as_deref().unwrap_or_default()) });
        }
        self.record_rejection(write, caller, payable, reason).await?;
        self.approval_state(caller, approval_id).await
    }

    pub async fn reject_invoice(&self, caller: &Caller, invoice_id: &str, reason: &str) -> Result<InvoiceDetail> {
        let write = self.store.write().await?;
        let payable = self.undecided(caller, invoice_id).await?;
        self.record_rejection(write, caller, payable, Some(reason)).await.map(InvoiceDetail::from)
    }

    /// The invoice starts again, and needs a new approval.
    pub async fn lift_rejection(&self, caller: &Caller, invoice_id: &str, reason: &str) -> Result<InvoiceDetail> {
        user_with(caller, Scope::Approve)?;
        let reason = stated(reason)?;
        let mut write = self.store.write().await?;
        let mut payable = self.visible(caller, invoice_id).await?;
        if payable.handling.rejection.take().is_none() {
            return Err(Error::new(Code::Conflict, format!("Invoice {invoice_id} is not rejected."), "Check the id."));
        }
        self.reopen(&mut write, &mut payable, "The invoice was rejected.").await?;
        write.save_payable(&payable).await?;
        write
            .commit(Event::new(caller, "rejection_lifted", json!({"invoice_id": invoice_id, "reason": reason})))
            .await?;
        Ok(payable.into())
    }

    async fn record_rejection(
        &self,
        mut write: Write,
        caller: &Caller,
        mut payable: Payable,
        reason: Option<&str>,
    ) -> Result<Payable> {
        let (user, reason) = (user_with(caller, Scope::Approve)?.into(), reason.map(stated).transpose()?);
        let (invoice_id, approval_id) = (&payable.stored.invoice_id, &payable.handling.approval_id);
        let detail = json!({"invoice_id": invoice_id, "approval_id": approval_id, "reason": reason});
        let rejection = Some(Decision { user, at: write.now(), reason });
        if let Some(approval) = self.approval_of(&payable).await? {
            write
                .put_approval(&Approval { status: ApprovalStatus::Rejected, rejection: rejection.clone(), ..approval })
                .await?;
        }
        write.release(invoice_id).await?;
        (payable.stored.status, payable.handling.rejection) = (InvoiceStatus::Rejected, rejection);
        write.save_payable(&payable).await?;
        write.commit(Event::new(caller, "invoice_rejected", detail)).await?;
        Ok(payable)
    }
}
