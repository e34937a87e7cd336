//! Payable = total − prepaid − withholding − applied credits. An earlier balance is never part of it.

use rust_decimal::Decimal;

use crate::domain::{AppliedCredit, Exception, ExceptionType, OpenCredit, Payable, PaymentMethod, TermsKind};
use crate::validate::{Validated, show, tax_sum};

/// What a document asks for or, for a credit note, gives back, before credits are netted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Owed {
    pub kind: TermsKind,
    pub amount: Decimal,
    pub tax: Decimal,
    /// What it takes of a budget: the total without tax, and negative for a credit note.
    pub spend: Decimal,
}

impl Owed {
    /// With an exception if figures that add up still do not say what is owed.
    pub fn of(proof: &Validated) -> (Self, Option<Exception>) {
        let invoice = proof.invoice();
        let (total, tax) = (proof.total().abs(), tax_sum(invoice));
        let deductions = [invoice.prepaid, invoice.withholding].map(Option::unwrap_or_default);
        let amount = total - deductions.iter().map(Decimal::abs).sum::<Decimal>();
        let rounding = invoice.rounding.unwrap_or_default().abs();
        let fault = if !proof.is_credit() && deductions.iter().any(|deduction| *deduction < Decimal::ZERO) {
            Some("A negative prepayment or withholding would raise the amount above the total.".to_owned())
        } else if invoice.prepaid.is_some_and(|paid| !paid.is_zero() && Some(paid) == invoice.previous_balance) {
            Some("The prepayment equals the previous balance, and may be the payment of that.".to_owned())
        } else if amount < Decimal::ZERO {
            Some(format!("More than the total of {} is prepaid or withheld.", show(total)))
        } else if amount.normalize().scale() > proof.currency().decimals() {
            Some(format!("{} has more decimals than {} has.", show(amount), proof.currency()))
        } else if rounding > Decimal::ONE.max(total / Decimal::ONE_THOUSAND) {
            Some(format!("{} is too much to be rounding.", show(rounding)))
        } else {
            None
        };
        let owed = match (proof.is_credit(), invoice.payment.method) {
            (true, method) => {
                let refunded = method == Some(PaymentMethod::AlreadyPaid);
                let amount = if refunded { Decimal::ZERO } else { amount };
                Self { kind: TermsKind::Credit, amount, tax: tax.abs(), spend: tax.abs() - total }
            }
            (false, None | Some(PaymentMethod::Transfer)) => {
                Self { kind: TermsKind::Transfer, amount, tax, spend: total - tax }
            }
            (false, Some(_)) => Self { kind: TermsKind::Collected, amount, tax, spend: total - tax },
        };
        (owed, fault.map(|message| Exception::hold(ExceptionType::AmountDue, message)))
    }
}

/// The credits to net against an invoice: those that name it, then the oldest.
///
/// A credit that names an unpaid invoice waits for that invoice. Any other goes to the next transfer whose approval is
/// requested, so that one credit note does not void every approval of its supplier.
pub fn net_credits(payable: &Payable, owed: Owed, credits: &[OpenCredit]) -> Vec<AppliedCredit> {
    let names_it =
        |credit: &&OpenCredit| credit.credited.as_ref().is_some_and(|(id, _)| *id == payable.stored.invoice_id);
    let is_free = |credit: &OpenCredit| credit.credited.as_ref().is_none_or(|(_, status)| status.is_committed());
    let takes_free = owed.kind == TermsKind::Transfer && payable.handling.approval_id.is_none();
    let (named, others): (Vec<_>, Vec<_>) = credits.iter().partition(names_it);
    let mut left = if owed.kind == TermsKind::Credit { Decimal::ZERO } else { owed.amount };
    let mut applied = Vec::new();
    for credit in named.into_iter().chain(others) {
        let takes_all = !payable.stored.status.is_committed() && (names_it(&credit) || takes_free && is_free(credit));
        let amount = left.min(if takes_all { credit.available } else { credit.reserved });
        if amount > Decimal::ZERO {
            left -= amount;
            applied.push(AppliedCredit { credit_id: credit.credit_id.clone(), amount });
        }
    }
    applied
}
