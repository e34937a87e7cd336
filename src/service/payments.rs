//! Making a payment, and recording how it ended. The gate, the payment, the answer to its idempotency key and the
//! audit event share one transaction, and nothing here calls a bank.

use serde_json::{Value, json};

use super::Service;
use super::payables::{Cleared, PaymentStep, Settlement, user_with};
use crate::domain::{Caller, Collection, Payout, PayoutMethod, PayoutStatus, Scope, name_of};
use crate::error::{Code, Error, Result};
use crate::payout::Transfer;
use crate::payout::increase::Instruction;
use crate::store::{Event, Listed, PaymentFilter, Window, Write, random_hex};

const MAX_TEXT_LENGTH: usize = 200;

impl Service {
    pub async fn schedule_payment(&self, caller: &Caller, invoice_id: &str, idempotency_key: &str) -> Result<Payout> {
        self.pay_once(caller, invoice_id, idempotency_key, None).await
    }

    pub async fn record_external_payment(
        &self,
        caller: &Caller,
        invoice_id: &str,
        idempotency_key: &str,
        reference: &str,
    ) -> Result<Payout> {
        self.pay_once(caller, invoice_id, idempotency_key, Some(short_text("reference", reference)?)).await
    }

    /// `external` is the reference of a payment that was made without us.
    async fn pay_once(&self, caller: &Caller, invoice_id: &str, key: &str, external: Option<&str>) -> Result<Payout> {
        let (scope, settlement) = match external {
            Some(_) => (Scope::Approve, Settlement::External),
            None => (Scope::Pay, Settlement::Transfer),
        };
        let (user, key) = (user_with(caller, scope)?, short_text("idempotency_key", key)?);
        let request = json!({"invoice_id": invoice_id, "external": external}).to_string();
        let mut write = self.store.write().await?;
        if let Some((first, answer)) = write.answer(user, key).await? {
            if first == request {
                return visible(caller, Some(answer));
            }
            let next = "Repeat the first call unchanged, or use a new key for a new payment.";
            return Err(Error::new(
                Code::IdempotencyConflict,
                "This idempotency key was used with other arguments.",
                next,
            ));
        }
        if let Some(live) = write.payments_of(invoice_id).await?.into_iter().find(|payment| payment.status.is_live()) {
            let Payout { payment_id, status, .. } = visible(caller, Some(live))?;
            let message = format!("Invoice {invoice_id} already has the payment {payment_id} ({}).", name_of(&status));
            return Err(Error::new(Code::AlreadyPaid, message, "Do not pay it again. Follow it with get_payment."));
        }

        let cleared = self.clear(&mut write, caller, invoice_id, settlement).await?;
        let mut payment = Payout {
            payment_id: format!("pay_{}", random_hex::<10>()?),
            invoice_id: cleared.invoice_id().to_owned(),
            collection: cleared.collection().clone(),
            approval_id: cleared.approval_id().to_owned(),
            status: PayoutStatus::Paid,
            method: PayoutMethod::External,
            amount: cleared.amount(),
            currency: cleared.currency(),
            payee: cleared.payee().to_owned(),
            account_id: None,
            invoice_number: cleared.invoice_number().to_owned(),
            due_date: cleared.due_date(),
            run_id: None,
            bank_reference: external.map(str::to_owned),
            sends: 0,
            note: None,
            scheduled_by: user.to_owned(),
            scheduled_at: write.now(),
            updated_at: write.now(),
        };
        let (action, instruction) = if external.is_some() {
            self.payment_moved(&mut write, invoice_id, PaymentStep::Paid).await?;
            ("external_payment_recorded", None)
        } else {
            self.payment_moved(&mut write, invoice_id, PaymentStep::Scheduled).await?;
            ("payment_scheduled", self.route(&mut payment, &cleared)?)
        };
        write.add_payment(&payment, instruction.as_ref()).await?;
        write.add_answer(key, &request, &payment).await?;
        let detail = json!({"payment": payment, "digest": cleared.digest(), "idempotency_key": key});
        write.commit(Event::new(caller, action, detail)).await?;
        Ok(payment)
    }

    /// The gate, and that no payment that was given up has reached the bank after all.
    async fn clear(&self, write: &mut Write, caller: &Caller, invoice_id: &str, way: Settlement) -> Result<Cleared> {
        let cleared = self.clear_for_payment(write, caller, invoice_id, way).await?;
        let earlier = write.payments_of(invoice_id).await?;
        if let Some(found) = earlier.iter().find(|payment| payment.was_given_up() && payment.bank_reference.is_some()) {
            let message = format!("The payment {} was given up, but the bank holds it after all.", found.payment_id);
            return Err(Error::new(Code::AlreadyPaid, message, "Do not pay it again. Cancel any newer payment."));
        }
        Ok(cleared)
    }

    /// Chooses the way out. For a bank's API, it also fixes what will be sent.
    fn route(&self, payment: &mut Payout, cleared: &Cleared) -> Result<Option<Instruction>> {
        let (payers, transfer) = (&self.settings.policy.payments, transfer(&payment.payment_id, cleared)?);
        payment.status = PayoutStatus::Scheduled;
        payment.method = transfer.method(payers)?;
        payment.account_id = cleared.account().map(|account| account.account_id.clone());
        let payer = payers.increase.as_ref().filter(|_| payment.method == PayoutMethod::Increase);
        payer.map(|payer| Instruction::new(payer, &transfer, format!("crossfoot-{}", random_hex::<16>()?))).transpose()
    }

    /// Runs the gate again for a payment that is about to leave, which must still be the one that it allows.
    pub(super) async fn clear_again(&self, write: &mut Write, caller: &Caller, payment: &Payout) -> Result<Transfer> {
        let cleared = self.clear(write, caller, &payment.invoice_id, Settlement::Transfer).await?;
        if cleared.approval_id() != payment.approval_id
            || (cleared.amount(), cleared.currency()) != (payment.amount, payment.currency)
            || cleared.account().map(|account| &account.account_id) != payment.account_id.as_ref()
        {
            let message = format!("The payment {} is no longer what was approved.", payment.payment_id);
            return Err(Error::new(Code::ApprovalStale, message, "Call cancel_payment, then request approval again."));
        }
        transfer(&payment.payment_id, &cleared)
    }

    pub async fn payment(&self, caller: &Caller, payment_id: &str) -> Result<Payout> {
        visible(caller, self.store.payment(payment_id).await?)
    }

    pub async fn payments(
        &self,
        caller: &Caller,
        collection: Option<Collection>,
        filter: &PaymentFilter,
        window: Window,
    ) -> Result<Listed<Payout>> {
        self.store.payments(&caller.collection(collection)?, filter, window).await
    }

    pub async fn cancel_payment(&self, caller: &Caller, payment_id: &str, reason: &str) -> Result<Payout> {
        self.conclude(caller, payment_id, PayoutStatus::Cancelled, Some(short_text("reason", reason)?)).await
    }

    pub async fn confirm_payment(&self, caller: &Caller, payment_id: &str, note: Option<&str>) -> Result<Payout> {
        let note = note.map(|note| short_text("note", note)).transpose()?;
        self.conclude(caller, payment_id, PayoutStatus::Paid, note).await
    }

    pub async fn return_payment(&self, caller: &Caller, payment_id: &str, reason: &str) -> Result<Payout> {
        self.conclude(caller, payment_id, PayoutStatus::Returned, Some(short_text("reason", reason)?)).await
    }

    /// A caller's word never ends a payment whose fate the bank's API has yet to tell.
    async fn conclude(
        &self,
        caller: &Caller,
        payment_id: &str,
        to: PayoutStatus,
        note: Option<&str>,
    ) -> Result<Payout> {
        use PayoutStatus::{Cancelled, Exported, Paid, Returned, Scheduled, Stalled};
        user_with(caller, if to == Cancelled { Scope::Pay } else { Scope::Approve })?;
        let mut write = self.store.write().await?;
        let mut payment = visible(caller, write.payment(payment_id).await?)?;
        let (action, to) = match (payment.status, to) {
            (from, to) if from == to || (to == Returned && payment.was_given_up()) => return Ok(payment),
            (Scheduled, Cancelled) => ("payment_cancelled", to),
            (Exported, Paid) => ("payment_confirmed", to),
            (Stalled, Returned) => ("payment_given_up", Cancelled),
            (Paid, Returned) if payment.method == PayoutMethod::Increase => {
                let next = "Call sync_payments: a return is recorded when Increase reports it.";
                return Err(Error::new(Code::Conflict, "Increase says that this payment has settled.", next));
            }
            (Exported | Paid, Returned) => ("payment_returned", to),
            (from, to) => {
                let (from, to) = (name_of(&from), name_of(&to));
                let next = "Cancel only what is scheduled, confirm only what is exported, and return only what is \
                    exported, stalled or paid.";
                return Err(Error::new(Code::Conflict, format!("A payment that is {from} cannot become {to}."), next));
            }
        };
        let detail = self.move_payment(&mut write, &mut payment, to, note.map(str::to_owned)).await?;
        write.commit(Event::new(caller, action, detail)).await?;
        Ok(payment)
    }

    /// Stores the payment with its new status, takes its invoice along, and returns the audit event's detail.
    pub(super) async fn move_payment(
        &self,
        write: &mut Write,
        payment: &mut Payout,
        to: PayoutStatus,
        note: Option<String>,
    ) -> Result<Value> {
        let from = payment.status;
        (payment.status, payment.note, payment.updated_at) = (to, note, write.now());
        write.update_payment(payment).await?;
        if from != to && to == PayoutStatus::Paid {
            self.payment_moved(write, &payment.invoice_id, PaymentStep::Paid).await?;
        } else if from.is_live() && !to.is_live() {
            self.payment_moved(write, &payment.invoice_id, PaymentStep::Undone).await?;
        }
        Ok(json!({"from": from, "payment": payment}))
    }
}

fn transfer(payment_id: &str, cleared: &Cleared) -> Result<Transfer> {
    let account = cleared.account().ok_or_else(|| Error::internal("the gate cleared a transfer with no account"))?;
    Ok(Transfer {
        payment_id: payment_id.to_owned(),
        holder: account.holder.clone(),
        account: account.number.clone(),
        amount: cleared.amount(),
        currency: cleared.currency(),
        invoice_number: cleared.invoice_number().to_owned(),
        reference: cleared.payment_reference().map(str::to_owned),
    })
}

/// A payment in a collection that the key may not use does not exist for it.
pub(super) fn visible(caller: &Caller, payment: Option<Payout>) -> Result<Payout> {
    payment
        .filter(|payment| caller.may_use(&payment.collection))
        .ok_or_else(|| Error::new(Code::NotFound, "There is no such payment.", "Take a payment_id from list_payments."))
}

fn short_text<'a>(argument: &str, text: &'a str) -> Result<&'a str> {
    if text.trim().is_empty() || text.chars().count() > MAX_TEXT_LENGTH {
        let message = format!("The argument `{argument}` is blank or too long.");
        return Err(Error::new(Code::InvalidArgument, message, format!("Send 1 to {MAX_TEXT_LENGTH} characters.")));
    }
    Ok(text)
}
