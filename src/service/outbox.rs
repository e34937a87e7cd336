//! Sends payments through the bank's API, and follows them. Each visit is: look up, commit the attempt, send, record.
//!
//! The bank is never called inside a transaction, and nothing is sent unless the bank has just said that it does not
//! know the key. A process may die at any point, and several may visit one payment at once: the stored key makes the
//! bank take it once, and each record starts from the payment as it is then.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::Service;
use super::payments::visible;
use crate::domain::PayoutStatus::{Failed, Paid, Returned, Scheduled, Sending, Stalled, Submitted};
use crate::domain::{Caller, Payout, PayoutStatus};
use crate::error::{Code, Error, Result};
use crate::payout::increase::{Fault, Held, Increase, Instruction, Progress};
use crate::settings::IncreaseSettings;
use crate::store::{Event, Write};

/// How long a settled payment is watched for a return.
const WATCH: SignedDuration = SignedDuration::from_hours(90 * 24);
const LONGEST_PAUSE: Duration = Duration::from_secs(6 * 3600);

#[derive(Default, Serialize, JsonSchema)]
pub struct Synced {
    /// How many payments the bank was asked about.
    pub checked: usize,
    /// Those that are held up, or about which the bank gave no clear answer. Each has a note.
    pub unresolved: Vec<String>,
    /// If the bank asked for a pause, its length. The rest of the outbox was then not looked at.
    pub retry_after_seconds: Option<u64>,
}

struct Outbox<'a> {
    service: &'a Service,
    caller: &'a Caller,
    bank: &'a Increase,
    poll: Duration,
}

impl Service {
    /// Visits the whole outbox now, whatever is due.
    pub async fn sync_payments(&self, caller: &Caller) -> Result<Synced> {
        let settings = self.settings.increase.as_ref().ok_or_else(|| {
            let next = "Set CROSSFOOT_INCREASE_URL and CROSSFOOT_INCREASE_API_KEY.";
            Error::new(Code::Conflict, "This process has no bank API to ask.", next)
        })?;
        Outbox { service: self, caller, bank: &Increase::new(settings)?, poll: settings.poll }
            .pass(Timestamp::MAX)
            .await
    }

    pub fn pay_in_background(self: &Arc<Self>) -> Result<()> {
        match &self.settings.increase {
            Some(settings @ IncreaseSettings { poll, .. }) => {
                tokio::spawn(self.clone().keep_paying(Increase::new(settings)?, *poll));
            }
            None if self.settings.policy.payments.increase.is_some() => {
                tracing::warn!("CROSSFOOT_INCREASE_URL is not set, so this process sends no payment to Increase");
            }
            None => {}
        }
        Ok(())
    }

    async fn keep_paying(self: Arc<Self>, bank: Increase, poll: Duration) {
        let outbox = Outbox { service: &self, caller: &Caller::outbox(), bank: &bank, poll };
        loop {
            tokio::time::sleep(poll).await;
            match outbox.pass(Timestamp::now()).await {
                Ok(synced) => tokio::time::sleep(Duration::from_secs(synced.retry_after_seconds.unwrap_or(0))).await,
                Err(error) => tracing::warn!("the outbox waits: {error}"),
            }
        }
    }
}

impl Outbox<'_> {
    async fn pass(&self, due_by: Timestamp) -> Result<Synced> {
        let mut synced = Synced::default();
        for (payment_id, instruction) in self.service.store.outbox(due_by).await? {
            let Some(payment) = self.claim(&payment_id, due_by).await? else { continue };
            synced.checked += 1;
            match self.visit(payment, &instruction).await? {
                None => continue,
                Some(Fault::Busy(wait)) => synced.retry_after_seconds = Some(wait.as_secs()),
                Some(Fault::Refused(cause) | Fault::Unknown(cause)) => tracing::warn!("payment {payment_id}: {cause}"),
            }
            synced.unresolved.push(payment_id);
            if synced.retry_after_seconds.is_some() {
                break;
            }
        }
        Ok(synced)
    }

    /// Sets the next visit before this one starts, so that a crash loses nothing. Visits thin out with age.
    async fn claim(&self, payment_id: &str, due_by: Timestamp) -> Result<Option<Payout>> {
        let mut write = self.service.store.write().await?;
        let Ok(payment) = visible(self.caller, write.payment(payment_id).await?) else { return Ok(None) };
        let now = write.now();
        let is_over = match payment.status {
            status if status == Paid || payment.was_given_up() => now.duration_since(payment.updated_at) > WATCH,
            status => !status.is_live(),
        };
        let pause = (now.duration_since(payment.scheduled_at).unsigned_abs() / 10).min(LONGEST_PAUSE).max(self.poll);
        let claimed = write.postpone(payment_id, due_by, now.checked_add(pause).map_err(Error::internal)?).await?;
        if is_over {
            write.leave_outbox(payment_id).await?;
        }
        write.commit_derived().await?;
        Ok((claimed && !is_over).then_some(payment))
    }

    /// What, if anything, leaves the payment unresolved.
    async fn visit(&self, payment: Payout, instruction: &Instruction) -> Result<Option<Fault>> {
        let found = match &payment.bank_reference {
            Some(id) => self.bank.fetch(instruction, id).await.map(Some),
            None => self.bank.find(instruction).await,
        };
        if let Some(answer) = found.transpose() {
            return self.record(&payment, answer).await;
        }
        for (earlier, instruction) in self.service.store.cancelled_instructions(&payment.invoice_id).await? {
            if payment.status.is_live()
                && earlier.was_given_up()
                && let Some(answer) = self.bank.find(&instruction).await.transpose()
                && let Some(fault) = self.record(&earlier, answer).await?
            {
                return Ok(Some(fault));
            }
        }
        let (write, mut current) = self.reopen(&payment).await?;
        // If it has moved since the look-up began, that look-up is too old to send on.
        if !matches!(current.status, Scheduled | Sending | Stalled) || current.sends != payment.sends {
            return Ok(None);
        }
        match self.attempt(write, &mut current).await? {
            None => self.record(&current, self.bank.send(instruction).await).await,
            refusal => Ok(refusal),
        }
    }

    /// Commits that the payment is about to be sent or, if the gate no longer allows that, why not.
    async fn attempt(&self, mut write: Write, payment: &mut Payout) -> Result<Option<Fault>> {
        match self.service.clear_again(&mut write, self.caller, payment).await {
            Ok(_) => {
                payment.sends += 1;
                let detail = self.service.move_payment(&mut write, payment, Sending, None).await?;
                write.commit(Event::new(self.caller, "payment_sending", detail)).await?;
                Ok(None)
            }
            Err(error) if error.is_refusal() => {
                let status = if payment.sends == 0 { Scheduled } else { Stalled };
                self.save(write, payment.clone(), status, Some(error.message.clone())).await?;
                Ok(Some(Fault::Refused(error.message)))
            }
            Err(error) => Err(error),
        }
    }

    /// `asked` is the payment as it was when the bank was called.
    async fn record(&self, asked: &Payout, answer: Result<Held, Fault>) -> Result<Option<Fault>> {
        let (write, mut payment) = self.reopen(asked).await?;
        let was = payment.status;
        let (status, note, fault) = match answer {
            Ok(Held { id, progress }) => {
                let (status, note) = match progress {
                    Progress::UnderWay(status) => (Submitted, format!("Increase has it as {status}.")),
                    Progress::Settled => (Paid, "Increase has settled it.".to_owned()),
                    Progress::Stopped(status) => (Failed, format!("Increase has it as {status}.")),
                    Progress::Returned(reason) => (Returned, format!("The supplier's bank returned it: {reason}.")),
                };
                match (was, status) {
                    // A slower visit's answer must not undo a quicker one's.
                    (Paid, Submitted) => return Ok(None),
                    _ if was.is_live() || (payment.was_given_up() && !status.is_live()) => {
                        payment.bank_reference = Some(id);
                        (status, note, None)
                    }
                    _ if payment.was_given_up() => {
                        let alarm = format!("It was given up, but Increase now holds it as {id}. Do not pay it again.");
                        payment.bank_reference = Some(id);
                        (was, alarm.clone(), Some(Fault::Unknown(alarm)))
                    }
                    _ => return Ok(None),
                }
            }
            Err(busy @ Fault::Busy(_)) => return Ok(Some(busy)),
            // Only the refusal of the one request ever sent proves that no money will move.
            Err(Fault::Refused(cause)) if was == Sending && payment.sends == 1 => (Failed, cause, None),
            Err(Fault::Refused(cause)) if was == Sending && payment.sends == asked.sends => {
                (Stalled, cause.clone(), Some(Fault::Refused(cause)))
            }
            Err(fault) if was == Paid || !was.is_live() => return Ok(Some(fault)),
            Err(Fault::Refused(cause) | Fault::Unknown(cause)) => (was, cause.clone(), Some(Fault::Unknown(cause))),
        };
        self.save(write, payment, status, Some(note)).await?;
        Ok(fault)
    }

    async fn reopen(&self, payment: &Payout) -> Result<(Write, Payout)> {
        let mut write = self.service.store.write().await?;
        let current = visible(self.caller, write.payment(&payment.payment_id).await?)?;
        Ok((write, current))
    }

    /// The same news twice is no event.
    async fn save(
        &self,
        mut write: Write,
        mut payment: Payout,
        status: PayoutStatus,
        note: Option<String>,
    ) -> Result<()> {
        if (payment.status, &payment.note) == (status, &note) {
            return Ok(());
        }
        let detail = self.service.move_payment(&mut write, &mut payment, status, note).await?;
        write.commit(Event::new(self.caller, "payment_updated", detail)).await
    }
}
