//! Payments, the answers to idempotency keys, and the outbox. Every change to a payment is attested.

use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, Row};

use super::attested::Attested;
use super::columns::{Columns, to_json};
use super::{Listed, Store, Window, Write};
use crate::domain::{Collection, Payout, PayoutMethod, PayoutStatus, name_of};
use crate::error::Result;
use crate::payout::increase::Instruction;

pub struct PaymentFilter {
    pub status: Option<PayoutStatus>,
    pub invoice_id: Option<String>,
    pub run_id: Option<String>,
}

impl Store {
    pub async fn payment(&self, payment_id: &str) -> Result<Option<Payout>> {
        payment(&mut *self.pool.acquire().await?, payment_id).await
    }

    pub async fn payments(
        &self,
        collection: &Collection,
        filter: &PaymentFilter,
        window: Window,
    ) -> Result<Listed<Payout>> {
        let sql = "SELECT id, record FROM payments WHERE collection = $1 AND id < $2 AND ($3 = '' OR status = $3)
                   AND ($4 = '' OR invoice_id = $4) AND ($5 = '' OR run_id = $5) ORDER BY id DESC LIMIT $6";
        let rows = sqlx::query(sql)
            .bind(collection.as_str())
            .bind(window.upper_bound())
            .bind(name_of(&filter.status))
            .bind(filter.invoice_id.as_deref().unwrap_or_default())
            .bind(filter.run_id.as_deref().unwrap_or_default())
            .bind(window.rows_to_fetch())
            .fetch_all(&self.pool)
            .await?;
        Ok(window.cut(rows.iter().map(|row| Ok((row.try_get("id")?, record(row)?))).collect::<Result<_>>()?))
    }

    pub async fn returned_payments(&self, invoice_id: &str) -> Result<Vec<Payout>> {
        let sql = "SELECT record FROM payments WHERE invoice_id = $1 AND status = 'returned' ORDER BY id";
        sqlx::query(sql).bind(invoice_id).fetch_all(&self.pool).await?.iter().map(record).collect()
    }

    pub async fn cancelled_instructions(&self, invoice_id: &str) -> Result<Vec<(Payout, Instruction)>> {
        let sql = "SELECT record, instruction FROM payments
                   WHERE invoice_id = $1 AND status = 'cancelled' AND instruction IS NOT NULL";
        let rows = sqlx::query(sql).bind(invoice_id).fetch_all(&self.pool).await?;
        rows.iter().map(|row| Ok((record(row)?, row.json("instruction")?))).collect()
    }

    /// The outbox's payments that are due by then, the newest first, so that watching never delays sending.
    pub async fn outbox(&self, due_by: Timestamp) -> Result<Vec<(String, Instruction)>> {
        let sql = "SELECT p.payment_id, p.instruction FROM outbox o JOIN payments p ON p.payment_id = o.payment_id
                   WHERE o.due_at <= $1 ORDER BY p.id DESC";
        let rows = sqlx::query(sql).bind(due_by.as_millisecond()).fetch_all(&self.pool).await?;
        rows.iter().map(|row| Ok((row.try_get("payment_id")?, row.json("instruction")?))).collect()
    }
}

impl Write {
    pub async fn payment(&mut self, payment_id: &str) -> Result<Option<Payout>> {
        payment(&mut self.tx, payment_id).await
    }

    pub async fn payments_of(&mut self, invoice_id: &str) -> Result<Vec<Payout>> {
        let query = sqlx::query("SELECT record FROM payments WHERE invoice_id = $1").bind(invoice_id);
        query.fetch_all(&mut *self.tx).await?.iter().map(record).collect()
    }

    /// Oldest first.
    pub async fn scheduled_payments(&mut self, method: PayoutMethod) -> Result<Vec<Payout>> {
        let sql = "SELECT record FROM payments WHERE status = 'scheduled' AND method = $1 ORDER BY id";
        sqlx::query(sql).bind(name_of(&method)).fetch_all(&mut *self.tx).await?.iter().map(record).collect()
    }

    /// With an instruction, it also enters the outbox.
    pub async fn add_payment(&mut self, payment: &Payout, instruction: Option<&Instruction>) -> Result<()> {
        self.attest(Attested::Payment, &payment.payment_id).await?;
        let id = self.take_ids("payments", 1).await?;
        let sql = "INSERT INTO payments (id, payment_id, invoice_id, approval_id, amount, currency, collection, method,
                   status, record, instruction) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
        sqlx::query(sql)
            .bind(id)
            .bind(&payment.payment_id)
            .bind(&payment.invoice_id)
            .bind(&payment.approval_id)
            .bind(name_of(&payment.amount))
            .bind(payment.currency.code())
            .bind(payment.collection.as_str())
            .bind(name_of(&payment.method))
            .bind(name_of(&payment.status))
            .bind(to_json(payment)?)
            .bind(instruction.map(to_json).transpose()?)
            .execute(&mut *self.tx)
            .await?;
        if instruction.is_some() {
            let sql = "INSERT INTO outbox (payment_id, due_at) VALUES ($1, 0)";
            sqlx::query(sql).bind(&payment.payment_id).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    pub async fn update_payment(&mut self, payment: &Payout) -> Result<()> {
        self.attest(Attested::Payment, &payment.payment_id).await?;
        sqlx::query("UPDATE payments SET status = $1, run_id = $2, record = $3 WHERE payment_id = $4")
            .bind(name_of(&payment.status))
            .bind(payment.run_id.as_deref())
            .bind(to_json(payment)?)
            .bind(&payment.payment_id)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }

    /// The request that the key was first used for, and its answer.
    pub async fn answer(&mut self, user: &str, idempotency_key: &str) -> Result<Option<(String, Payout)>> {
        let sql = "SELECT request, answer FROM payment_answers WHERE user_name = $1 AND idempotency_key = $2";
        let row = sqlx::query(sql).bind(user).bind(idempotency_key).fetch_optional(&mut *self.tx).await?;
        row.map(|row| Ok((row.try_get("request")?, row.json("answer")?))).transpose()
    }

    pub async fn add_answer(&mut self, idempotency_key: &str, request: &str, answer: &Payout) -> Result<()> {
        sqlx::query(
            "INSERT INTO payment_answers (user_name, idempotency_key, request, answer) VALUES ($1, $2, $3, $4)",
        )
        .bind(&answer.scheduled_by)
        .bind(idempotency_key)
        .bind(request)
        .bind(to_json(answer)?)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    /// Puts a payment of the outbox off until `next`, if it is due by `due_by`. Says whether it was.
    pub async fn postpone(&mut self, payment_id: &str, due_by: Timestamp, next: Timestamp) -> Result<bool> {
        let query = sqlx::query("UPDATE outbox SET due_at = $1 WHERE payment_id = $2 AND due_at <= $3");
        let query = query.bind(next.as_millisecond()).bind(payment_id).bind(due_by.as_millisecond());
        Ok(query.execute(&mut *self.tx).await?.rows_affected() == 1)
    }

    pub async fn leave_outbox(&mut self, payment_id: &str) -> Result<()> {
        sqlx::query("DELETE FROM outbox WHERE payment_id = $1").bind(payment_id).execute(&mut *self.tx).await?;
        Ok(())
    }
}

async fn payment(connection: &mut AnyConnection, payment_id: &str) -> Result<Option<Payout>> {
    let query = sqlx::query("SELECT record FROM payments WHERE payment_id = $1").bind(payment_id);
    query.fetch_optional(connection).await?.as_ref().map(record).transpose()
}

fn record(row: &AnyRow) -> Result<Payout> {
    row.json("record")
}
