//! The match workflow. An invoice that matches reserves what it bills, so the next one sees only what is left.

use serde_json::json;

use super::assessment::Assessment;
use super::{refuse_rejected, user_with};
use crate::domain::{Approval, ApprovalStatus, Caller, InvoiceStatus, Match, Payable, Scope, TermsKind};
use crate::error::Result;
use crate::service::Service;
use crate::store::{Event, Write};

impl Service {
    /// For a paid or settled invoice, the match on which it was approved.
    pub async fn three_way_match(&self, caller: &Caller, invoice_id: &str) -> Result<Match> {
        user_with(caller, Scope::Pay)?;
        let mut write = self.store.write().await?;
        let mut payable = self.visible(caller, invoice_id).await?;
        refuse_rejected(&payable)?;
        match (payable.stored.status, &payable.handling.last_match) {
            (InvoiceStatus::Paid | InvoiceStatus::Settled, Some(last)) => return Ok(last.clone()),
            (status, _) if status.is_committed() => return Ok(self.assess(&payable).await?.result),
            _ => {}
        }
        let before = payable.clone();
        let (assessment, _) = self.rematch(&mut write, &mut payable).await?;
        write.save_payable(&payable).await?;
        if payable != before {
            write.commit(matched_event(caller, &payable, &assessment.result)).await?;
        }
        Ok(assessment.result)
    }

    /// Brings status and reservations up to date, and voids an approval that is out of date. Returns the one that
    /// stands. The caller saves the invoice.
    pub(super) async fn rematch(
        &self,
        write: &mut Write,
        payable: &mut Payable,
    ) -> Result<(Assessment, Option<Approval>)> {
        let mut assessment = self.assess(payable).await?;
        let mut approval = self.approval_of(payable).await?;
        let policy = &self.settings.policy.approval;
        if let Some(because) = approval.as_ref().and_then(|approval| assessment.outdates(payable, approval, policy)) {
            self.reopen(write, payable, &because).await?;
            // Without an approval it may net further credits.
            (assessment, approval) = (self.assess(payable).await?, None);
        }
        let Assessment { result, basis } = &assessment;
        match (&approval, basis) {
            // An approval keeps its reservations through a hold.
            (Some(_), _) => {}
            (None, Some(basis)) => {
                let counts = result.matched && basis.terms.kind != TermsKind::Credit;
                write.allocate(&basis.terms, counts.then_some(basis.spend)).await?;
            }
            (None, None) => write.release(&payable.stored.invoice_id).await?,
        }
        payable.stored.status = match approval.as_ref().map(|approval| approval.status) {
            None if result.matched => InvoiceStatus::Matched,
            Some(ApprovalStatus::Pending) if !result.is_held() => InvoiceStatus::InApproval,
            Some(ApprovalStatus::Approved) if !result.is_held() => InvoiceStatus::Approved,
            _ => InvoiceStatus::Held,
        };
        payable.handling.supplier_id = basis.as_ref().map(|basis| basis.terms.supplier_id.clone());
        payable.handling.last_match = Some(result.clone());
        Ok((assessment, approval))
    }
}

pub(super) fn matched_event(caller: &Caller, Payable { stored, handling, .. }: &Payable, result: &Match) -> Event {
    let detail = json!({
        "invoice_id": stored.invoice_id,
        "version": stored.version,
        "status": stored.status,
        "supplier_id": handling.supplier_id,
        "exception_type": result.exception_type,
        "allocations": result.allocations,
    });
    Event::new(caller, "invoice_matched", detail)
}
