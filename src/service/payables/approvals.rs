//! Requesting and giving approval. It binds the digest of the terms that the approver was shown, and nothing else.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::assessment::Basis;
use super::matches::matched_event;
use super::{stated, user_with, voided};
use crate::domain::{
    Approval, ApprovalStatus, Caller, Decision, InvoiceStatus, Match, Payable, Scope, Terms, TermsKind, name_of,
};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::store::{Event, Write, random_hex};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ApprovalState {
    #[serde(flatten)]
    pub approval: Approval,
    pub invoice_status: InvoiceStatus,
    /// The invoice's match as of now. Null once the approval is void or rejected, or the invoice is past it.
    #[serde(rename = "match")]
    pub result: Option<Match>,
}

/// What an approver says besides yes.
#[derive(Debug, Default)]
pub struct Consent {
    /// The digest that they were shown.
    pub digest: Option<String>,
    /// The variances that they accept, by name.
    pub accept: Vec<String>,
    pub reason: Option<String>,
}

impl Service {
    /// Matches first. If an approval of the same terms is pending or given, that is the answer.
    pub async fn request_approval(&self, caller: &Caller, invoice_id: &str) -> Result<ApprovalState> {
        let user = user_with(caller, Scope::Pay)?;
        let mut write = self.store.write().await?;
        let mut payable = self.undecided(caller, invoice_id).await?;
        let before = payable.clone();
        let (assessment, standing) = self.rematch(&mut write, &mut payable).await?;
        let basis = match assessment.unheld(invoice_id) {
            Ok(basis) => basis,
            Err(held) => {
                if payable != before {
                    write.save_payable(&payable).await?;
                    write.commit(matched_event(caller, &payable, &assessment.result)).await?;
                }
                return Err(held);
            }
        };
        let mut approval = match standing.clone() {
            Some(approval) => approval,
            None => self.open_approval(&mut write, &mut payable, basis).await?,
        };
        // Whoever asks again has requested it too, unless their decision came first.
        if approval.status == ApprovalStatus::Pending && approval.approved_by.iter().all(|given| given.user != user) {
            approval.requested_by.insert(user.into());
        }
        if payable != before || standing.as_ref() != Some(&approval) {
            write.put_approval(&approval).await?;
            write.save_payable(&payable).await?;
            let detail =
                json!({"invoice_id": invoice_id, "approval_id": approval.approval_id, "digest": approval.digest});
            write.commit(Event::new(caller, "approval_requested", detail)).await?;
        }
        let approval = approval.shown_to(caller);
        Ok(ApprovalState { approval, invoice_status: payable.stored.status, result: Some(assessment.result) })
    }

    async fn open_approval(&self, write: &mut Write, payable: &mut Payable, basis: &Basis) -> Result<Approval> {
        let terms = &basis.terms;
        write.allocate(terms, (terms.kind != TermsKind::Credit).then_some(basis.spend)).await?;
        write.use_credits(terms).await?;
        let approval = Approval {
            approval_id: format!("apr_{}", random_hex::<12>()?),
            invoice_id: terms.invoice_id.clone(),
            collection: payable.stored.collection.clone(),
            status: ApprovalStatus::Pending,
            digest: basis.digest.clone(),
            terms: terms.clone(),
            requested_by: [].into(),
            requested_at: write.now(),
            approvers_needed: self.settings.policy.approval.approvers_needed(terms.total, terms.currency),
            approved_by: Vec::new(),
            rejection: None,
            void_because: None,
        };
        payable.stored.status = InvoiceStatus::InApproval;
        payable.handling.approval_id = Some(approval.approval_id.clone());
        Ok(approval)
    }

    /// As of now: an approval whose terms no longer hold is reported void, though no write has yet found it so.
    pub async fn approval_state(&self, caller: &Caller, approval_id: &str) -> Result<ApprovalState> {
        let approval = self.find_approval(caller, approval_id).await?;
        let payable = self.visible(caller, &approval.invoice_id).await?;
        let status = payable.stored.status;
        if matches!(approval.status, ApprovalStatus::Void | ApprovalStatus::Rejected) || status.is_committed() {
            return Ok(ApprovalState { approval: approval.shown_to(caller), invoice_status: status, result: None });
        }
        let assessment = self.assess(&payable).await?;
        let outdated = assessment.outdates(&payable, &approval, &self.settings.policy.approval);
        let invoice_status = match (&outdated, approval.status) {
            _ if assessment.result.is_held() => InvoiceStatus::Held,
            (Some(_), _) => InvoiceStatus::Received,
            (None, ApprovalStatus::Approved) => InvoiceStatus::Approved,
            (None, _) => InvoiceStatus::InApproval,
        };
        let approval = approval.shown_to(caller);
        Ok(match outdated {
            Some(because) => ApprovalState { approval: voided(approval, &because), invoice_status, result: None },
            None => ApprovalState { approval, invoice_status, result: Some(assessment.result) },
        })
    }

    pub async fn approve(&self, caller: &Caller, approval_id: &str, consent: Consent) -> Result<ApprovalState> {
        let user = user_with(caller, Scope::Approve)?;
        let policy = &self.settings.policy.approval;
        let mut write = self.store.write().await?;
        let mut approval = self.find_approval(caller, approval_id).await?;
        let mut payable = self.undecided(caller, &approval.invoice_id).await?;
        refuse_unless_pending(&approval)?;
        let assessment = self.assess(&payable).await?;
        let basis = assessment.unheld(&approval.invoice_id)?;
        if let Some(because) = assessment.outdates(&payable, &approval, policy) {
            return Err(stale(approval_id, &because));
        }
        if consent.digest.as_ref().is_some_and(|shown| *shown != approval.digest) {
            let next = "Look at the approval again, and send its digest.";
            return Err(Error::new(Code::ApprovalStale, "That is not the digest of this approval.", next));
        }
        basis.admit(user, &payable, &approval, policy)?;
        if approval.approved_by.iter().any(|given| given.user == user) {
            let next = "Ask another person to be the second approver.";
            return Err(Error::new(Code::SeparationOfDuties, format!("{user} has approved this already."), next));
        }
        let terms = &basis.terms;
        let reason = accepted(terms, &consent)?;

        approval.approved_by.push(Decision { user: user.into(), at: write.now(), reason: reason.clone() });
        approval.approvers_needed = policy.approvers_needed(terms.total, terms.currency);
        payable.stored.status = InvoiceStatus::InApproval;
        if approval.approved_by.len() >= approval.approvers_needed {
            approval.status = ApprovalStatus::Approved;
            let nothing_to_pay = terms.kind == TermsKind::Credit || terms.amount.is_zero();
            payable.stored.status = if nothing_to_pay { InvoiceStatus::Settled } else { InvoiceStatus::Approved };
            if terms.kind == TermsKind::Credit {
                write.allocate(terms, Some(basis.spend)).await?;
                write.add_credit(terms).await?;
            }
        }
        payable.handling.last_match = Some(assessment.result.clone());
        write.put_approval(&approval).await?;
        write.save_payable(&payable).await?;
        let detail = json!({
            "invoice_id": approval.invoice_id,
            "approval_id": approval_id,
            "digest": approval.digest,
            "accepted": terms.variances,
            "reason": reason,
        });
        write.commit(Event::new(caller, "approval_given", detail)).await?;
        Ok(ApprovalState { approval, invoice_status: payable.stored.status, result: Some(assessment.result) })
    }

    pub(super) async fn find_approval(&self, caller: &Caller, approval_id: &str) -> Result<Approval> {
        let approval = self.store.approval(approval_id).await?;
        approval.filter(|approval| caller.may_use(&approval.collection)).ok_or_else(|| {
            let next = "Use an approval_id, which starts with apr_, from request_approval or list_approvals.";
            Error::new(Code::NotFound, format!("There is no approval with the id {approval_id:?}."), next)
        })
    }
}

pub(super) fn stale(approval_id: &str, because: &str) -> Error {
    let next = "Call request_approval again for the invoice as it is now.";
    Error::new(Code::ApprovalStale, format!("Approval {approval_id} is void. {because}"), next)
}

fn refuse_unless_pending(Approval { approval_id, status, void_because, .. }: &Approval) -> Result<()> {
    match (status, void_because) {
        (ApprovalStatus::Pending, _) => Ok(()),
        (_, Some(because)) => Err(stale(approval_id, because)),
        _ => {
            let message = format!("Approval {approval_id} is {} already.", name_of(status));
            Err(Error::new(Code::Conflict, message, "Take a pending one from list_approvals."))
        }
    }
}

/// The approver's reason, once they have named exactly the variances that there are.
fn accepted(terms: &Terms, Consent { accept, reason, .. }: &Consent) -> Result<Option<String>> {
    if let Some(unknown) = accept.iter().find(|name| !terms.variances.contains(name)) {
        let next = "Accept only the names under terms.variances.";
        return Err(Error::new(Code::InvalidArgument, format!("This invoice has no variance {unknown:?}."), next));
    }
    if terms.variances.iter().any(|name| !accept.contains(name)) {
        let message = format!("The invoice has variances that you must accept: {}.", terms.variances.join(", "));
        return Err(Error::new(Code::InvoiceHeld, message, "Name each in `accept` and give a `reason`, or reject it."));
    }
    match reason {
        None if accept.is_empty() => Ok(None),
        reason => stated(reason.as_deref().unwrap_or_default()).map(Some),
    }
}
