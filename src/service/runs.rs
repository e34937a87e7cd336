//! Payment runs. A person's release runs the gate again for each payment, and stores the file with the same commit
//! that marks its payments exported. So no payment is in two files, and no file exists before its release.

use std::collections::BTreeSet;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Service;
use super::payables::user_with;
use super::payments::visible;
use crate::domain::{Caller, FileFormat, PaymentRun, Payout, PayoutStatus, Scope, name_of};
use crate::error::{Code, Error, Result};
use crate::payout::{BankFile, Heading, Transfer, nacha, sepa};
use crate::store::{Event, Listed, Original, Window, Write, random_hex};

const FURTHEST_DAYS: i32 = 365;

pub struct Release {
    pub format: FileFormat,
    /// Exactly these, or no run. Without it, all that are scheduled and still pass the gate.
    pub payment_ids: Option<BTreeSet<String>>,
    pub due_by: Option<Date>,
    pub execution_date: Option<Date>,
}

#[derive(Serialize, JsonSchema)]
pub struct Released {
    #[serde(flatten)]
    pub run: PaymentRun,
    /// Payments that no longer pass the gate. They stay scheduled.
    pub left_out: Vec<LeftOut>,
}

#[derive(Serialize, JsonSchema)]
pub struct LeftOut {
    pub payment_id: String,
    pub error: Error,
}

impl Service {
    pub async fn release_payment_run(&self, caller: &Caller, release: Release) -> Result<Released> {
        let user = user_with(caller, Scope::Approve)?;
        sees_every_collection(caller)?;
        let mut write = self.store.write().await?;
        let created = write.now().to_zoned(TimeZone::system()).datetime();
        let execution_date = execution_date(created, release.execution_date)?;
        let (mut payments, mut transfers, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for payment in candidates(&mut write, caller, &release).await? {
            match self.clear_again(&mut write, caller, &payment).await {
                Ok(transfer) => {
                    transfers.push(transfer);
                    payments.push(payment);
                }
                Err(error) if release.payment_ids.is_none() && error.is_refusal() => {
                    left_out.push(LeftOut { payment_id: payment.payment_id, error });
                }
                Err(error) => return Err(naming(&payment.payment_id, error)),
            }
        }
        let Some(currency) = payments.first().map(|payment| payment.currency) else {
            return Err(left_out.pop().map_or_else(nothing_scheduled, |last| naming(&last.payment_id, last.error)));
        };

        let run_id = format!("run_{}", random_hex::<10>()?);
        let heading = Heading { run_id: &run_id, created, execution_date };
        let (file, extension) = self.bank_file(&mut write, release.format, &heading, &transfers).await?;
        let run = PaymentRun {
            filename: format!("{run_id}.{extension}"),
            run_id,
            format: release.format,
            execution_date,
            count: payments.len(),
            total: payments.iter().map(|payment| payment.amount).sum(),
            currency,
            payment_ids: payments.iter().map(|payment| payment.payment_id.clone()).collect(),
            sha256: hex::encode(Sha256::digest(&file.bytes)),
            released_by: user.to_owned(),
            released_at: write.now(),
        };
        write.add_run(&run, created.date(), file.bytes).await?;
        for (mut payment, reference) in payments.into_iter().zip(file.references) {
            (payment.run_id, payment.bank_reference) = (Some(run.run_id.clone()), Some(reference));
            self.move_payment(&mut write, &mut payment, PayoutStatus::Exported, None).await?;
        }
        let released = Released { run, left_out };
        write.commit(Event::new(caller, "payment_run_released", json!(released))).await?;
        Ok(released)
    }

    async fn bank_file(
        &self,
        write: &mut Write,
        format: FileFormat,
        heading: &Heading<'_>,
        transfers: &[Transfer],
    ) -> Result<(BankFile, &'static str)> {
        let payers = &self.settings.policy.payments;
        let no_payer = || {
            let message =
                format!("policy.toml has no [payments.{}], so there is no account to pay from.", name_of(&format));
            Error::new(Code::Conflict, message, "Add it, as docs/payments.md shows, and start Crossfoot again.")
        };
        Ok(match format {
            FileFormat::Sepa => (sepa::write(payers.sepa.as_ref().ok_or_else(no_payer)?, heading, transfers)?, "xml"),
            FileFormat::Nacha => {
                let earlier = write.earlier_nacha_files(heading.created.date()).await?;
                (nacha::write(payers.nacha.as_ref().ok_or_else(no_payer)?, heading, earlier, transfers)?, "ach")
            }
        })
    }

    pub async fn payment_runs(&self, caller: &Caller, window: Window) -> Result<Listed<PaymentRun>> {
        sees_every_collection(caller)?;
        self.store.runs(window).await
    }

    /// Each export is recorded, because a bank that is given the file twice may pay twice.
    pub async fn export_payment_run(&self, caller: &Caller, run_id: &str) -> Result<Original> {
        sees_every_collection(caller)?;
        let (run, bytes) = self.store.run(run_id).await?.ok_or_else(|| {
            Error::new(Code::NotFound, "There is no such payment run.", "Take a run_id from list_payment_runs.")
        })?;
        let detail = json!({"run_id": run_id, "sha256": hex::encode(Sha256::digest(&bytes))});
        self.store.record(Event::new(caller, "payment_run_exported", detail)).await?;
        let media_type = if run.format == FileFormat::Sepa { "application/xml" } else { "text/plain" };
        Ok(Original { filename: run.filename, media_type: media_type.into(), bytes })
    }
}

async fn candidates(write: &mut Write, caller: &Caller, release: &Release) -> Result<Vec<Payout>> {
    let Some(ids) = &release.payment_ids else {
        let mut scheduled = write.scheduled_payments(release.format.into()).await?;
        scheduled.retain(|payment| payment.due_date.zip(release.due_by).is_none_or(|(due, limit)| due <= limit));
        return Ok(scheduled);
    };
    if release.due_by.is_some() {
        return Err(Error::new(
            Code::InvalidArgument,
            "The call has both payment_ids and due_by.",
            "Send one of them.",
        ));
    }
    let mut named = Vec::new();
    for id in ids {
        let payment = visible(caller, write.payment(id).await?).map_err(|error| naming(id, error))?;
        if (payment.status, payment.method) != (PayoutStatus::Scheduled, release.format.into()) {
            let (status, method) = (name_of(&payment.status), name_of(&payment.method));
            let message = format!("The payment {id} is {status}, by {method}, and cannot join this run.");
            return Err(Error::new(
                Code::Conflict,
                message,
                "If it was released before, list_payment_runs has its file.",
            ));
        }
        named.push(payment);
    }
    Ok(named)
}

/// The next weekday unless one is asked for. The bank moves a date that falls on its holiday.
fn execution_date(now: DateTime, asked: Option<Date>) -> Result<Date> {
    let today = now.date();
    let is_weekday = |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
    let date = asked.or_else(|| today.series(1.day()).skip(1).find(is_weekday));
    date.filter(|date| (today..=today.saturating_add(FURTHEST_DAYS.days())).contains(date)).ok_or_else(|| {
        let next = format!("Choose a day from {today} on, or leave it out.");
        Error::new(Code::InvalidArgument, "The execution_date is past, or more than a year away.", next)
    })
}

fn sees_every_collection(caller: &Caller) -> Result<()> {
    if caller.key().is_some_and(|key| key.collections.is_empty()) {
        return Ok(());
    }
    Err(Error::new(
        Code::Forbidden,
        "A payment run spans collections.",
        "Use a key that is not limited to collections.",
    ))
}

fn naming(payment_id: &str, error: Error) -> Error {
    Error { message: format!("Nothing was released. {payment_id}: {}", error.message), ..error }
}

fn nothing_scheduled() -> Error {
    let next = "Schedule one with schedule_payment, or find an earlier release with list_payment_runs.";
    Error::new(Code::Conflict, "No scheduled payment belongs in this run.", next)
}
