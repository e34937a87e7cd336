//! The gate in the paying transaction. It trusts no stored status or verdict: it judges the invoice from the start.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::approvals::stale;
use super::refuse_rejected;
use crate::domain::{
    ApprovalStatus, BankAccount, Caller, Collection, Currency, InvoiceStatus, Terms, TermsKind, name_of,
};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::store::Write;

/// Leave to pay one invoice. Its fields are private and it has no `Deserialize`, so only the gate makes one.
#[derive(Debug)]
pub struct Cleared {
    approval_id: String,
    digest: String,
    collection: Collection,
    terms: Terms,
    account: Option<BankAccount>,
    due_date: Option<Date>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settlement {
    /// We send the money.
    Transfer,
    /// A person records that it moved some other way.
    External,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaymentStep {
    Scheduled,
    Paid,
    /// Cancelled, failed or returned.
    Undone,
}

impl Service {
    /// Writes nothing, and reads what is committed. Holding `_write` keeps that from changing until the payment is.
    /// It passes a scheduled invoice too, so that a payment can be checked again before it leaves.
    pub async fn clear_for_payment(
        &self,
        _write: &mut Write,
        caller: &Caller,
        invoice_id: &str,
        settlement: Settlement,
    ) -> Result<Cleared> {
        let payable = self.visible(caller, invoice_id).await?;
        refuse_rejected(&payable)?;
        let never = |why: &str, next| Err(Error::new(Code::NotPayable, format!("Invoice {invoice_id} {why}."), next));
        if let status @ (InvoiceStatus::Paid | InvoiceStatus::Settled) = payable.stored.status {
            return never(&format!("is {}, and leaves nothing to pay", name_of(&status)), "Do nothing more.");
        }
        let assessment = self.assess(&payable).await?;
        let basis = assessment.unheld(invoice_id)?;
        match (basis.terms.kind, settlement) {
            (TermsKind::Credit, _) => {
                return never("is a credit note", "Once approved, it is netted against invoices.");
            }
            (TermsKind::Collected, Settlement::Transfer) => {
                let next = "Once it is approved, a person records it with record_external_payment.";
                return never("is collected by direct debit or card, or is marked as paid", next);
            }
            _ => {}
        }
        let unapproved =
            |why: String, next| Error::new(Code::NotApproved, format!("Invoice {invoice_id} {why}."), next);
        let approval = self.approval_of(&payable).await?;
        let approval = approval.ok_or_else(|| unapproved("has no approval".into(), "Call request_approval."))?;
        if let Some(because) = assessment.outdates(&payable, &approval, &self.settings.policy.approval) {
            return Err(stale(&approval.approval_id, &because));
        }
        if approval.status != ApprovalStatus::Approved {
            let next = "Wait until a person has approved it; get_approval_status tells.";
            return Err(unapproved(format!("awaits approval {}", approval.approval_id), next));
        }
        Ok(Cleared {
            approval_id: approval.approval_id,
            digest: approval.digest,
            collection: payable.stored.collection,
            terms: basis.terms.clone(),
            account: basis.account.clone(),
            due_date: payable.stored.reading.invoice.due_date,
        })
    }

    /// An undone payment uses up its approval, so paying again takes a new one.
    pub async fn payment_moved(&self, write: &mut Write, invoice_id: &str, step: PaymentStep) -> Result<()> {
        let payable = self.store.payable(invoice_id).await?;
        let mut payable =
            payable.ok_or_else(|| Error::internal(format_args!("a payment has no invoice {invoice_id}")))?;
        match step {
            PaymentStep::Scheduled => payable.stored.status = InvoiceStatus::Scheduled,
            PaymentStep::Paid => payable.stored.status = InvoiceStatus::Paid,
            PaymentStep::Undone => {
                self.reopen(write, &mut payable, "Its payment was cancelled, failed or came back.").await?;
            }
        }
        write.save_payable(&payable).await
    }
}

impl Cleared {
    pub fn invoice_id(&self) -> &str {
        &self.terms.invoice_id
    }

    pub fn collection(&self) -> &Collection {
        &self.collection
    }

    pub fn approval_id(&self) -> &str {
        &self.approval_id
    }

    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn supplier_id(&self) -> &str {
        &self.terms.supplier_id
    }

    pub fn payee(&self) -> &str {
        &self.terms.payee
    }

    /// Verified, and from the supplier's record. `None` only for a bill that the supplier collects.
    pub fn account(&self) -> Option<&BankAccount> {
        self.account.as_ref()
    }

    /// Above zero, with exactly the currency's decimals.
    pub fn amount(&self) -> Decimal {
        self.terms.amount
    }

    pub fn currency(&self) -> Currency {
        self.terms.currency
    }

    pub fn invoice_number(&self) -> &str {
        &self.terms.invoice_number
    }

    pub fn payment_reference(&self) -> Option<&str> {
        self.terms.payment_reference.as_deref()
    }

    pub fn due_date(&self) -> Option<Date> {
        self.due_date
    }
}
