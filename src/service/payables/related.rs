//! The other documents that bear on an invoice: those that it may repeat, and credit notes.

use crate::controls::{self, Likeness};
use crate::domain::{Exception, ExceptionType, InvoiceStatus, Payable, Payout, PayoutMethod, Supplier, name_key};
use crate::error::Result;
use crate::service::Service;
use crate::validate::Validated;

impl Service {
    /// The same supplier's other documents that share a number, or a date and total, with this one.
    pub(super) async fn related(
        &self,
        payable: &Payable,
        proof: &Validated,
        supplier: &Supplier,
    ) -> Result<Vec<Payable>> {
        let mut related = Vec::new();
        for other in self.store.related(proof, &supplier.supplier_id).await? {
            let is_payable = self.feeds_payables(&other.stored.collection) || other.handling.approval_id.is_some();
            if other.position == payable.position || !is_payable {
                continue;
            }
            let (ours, theirs) = (&proof.invoice().seller, &other.stored.reading.invoice);
            let same_supplier = match &other.handling.supplier_id {
                Some(linked) if *linked == supplier.supplier_id => true,
                // One company may have been set up twice.
                Some(linked) => {
                    ours.name.as_deref().map(name_key) == theirs.seller.name.as_deref().map(name_key)
                        || self.erp.are_one_company(supplier, linked).await?
                }
                None => self.erp.identify(&theirs.seller, &theirs.payment).await?.contains(supplier),
            };
            related.extend(same_supplier.then_some(other));
        }
        Ok(related)
    }
}

/// The invoice that a credit note names. Of several copies, the one that is being paid.
pub(super) fn credited_among<'a>(related: &'a [Payable], proof: &Validated) -> Option<&'a Payable> {
    let key = controls::credited_key(proof.invoice())?;
    let named = related.iter().filter(|other| {
        let invoice = &other.stored.reading.invoice;
        !controls::is_credit(invoice)
            && invoice.invoice_number.as_deref().is_some_and(|n| controls::number_key(n) == key)
    });
    named.min_by_key(|other| (other.stored.status == InvoiceStatus::Rejected, other.handling.approval_id.is_none()))
}

/// Paying in full while a credit note for the invoice awaits a decision would be paying too much.
pub(super) fn pending_credit(payable: &Payable, proof: &Validated, related: &[Payable]) -> Option<Exception> {
    let key = Some(controls::number_key(proof.number()));
    let waiting =
        related.iter().filter(|_| !proof.is_credit() && !payable.stored.status.is_committed()).find(|other| {
            let decided = matches!(other.stored.status, InvoiceStatus::Settled | InvoiceStatus::Rejected);
            !decided && controls::credited_key(&other.stored.reading.invoice) == key
        })?;
    let message =
        format!("The credit note {} names it, and must be approved or rejected first.", waiting.stored.invoice_id);
    Some(Exception::hold(ExceptionType::CreditPending, message))
}

/// Only a person's word says that a payment by file, or made elsewhere, came back. If it did not, this pays twice.
pub(super) fn repeat(returned: &Payout) -> Option<Exception> {
    let (id, reason) = (&returned.payment_id, returned.note.as_deref().unwrap_or_default());
    (returned.method != PayoutMethod::Increase).then(|| Exception {
        kind: ExceptionType::PossibleDuplicate,
        variance: Some(format!("repeat:{id}")),
        message: format!(
            "It was paid before, by {id}, which a person marked as returned ({reason}). Check that the money is back."
        ),
    })
}

pub(super) fn duplicates(payable: &Payable, related: &[Payable]) -> (Vec<Exception>, Vec<(String, u32)>) {
    let (mut exceptions, mut suspects) = (Vec::new(), Vec::new());
    for other in related {
        let id = &other.stored.invoice_id;
        match controls::likeness(payable, other) {
            Some(Likeness::Same) => {
                let message = format!("It has the same supplier, number and total as invoice {id}.");
                exceptions.push(Exception::hold(ExceptionType::Duplicate, message));
            }
            Some(Likeness::Suspect(likeness)) => {
                let message = format!("It has {likeness} invoice {id}. A person must clear or reject it.");
                exceptions.push(Exception::hold(ExceptionType::PossibleDuplicate, message));
                suspects.push((id.clone(), other.stored.version));
            }
            None => {}
        }
    }
    (exceptions, suspects)
}
