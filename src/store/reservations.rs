//! What invoices have taken of order lines, budgets and credit notes. It is ours, whichever ERP holds the orders.

use rust_decimal::Decimal;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::columns::{Columns, scaled};
use super::{Store, Write};
use crate::domain::{Allocation, Budget, Claim, Currency, OpenCredit, Terms, name_of};
use crate::error::Result;

fn unscaled(ten_thousandths: i64) -> Decimal {
    Decimal::new(ten_thousandths, 4)
}

impl Store {
    pub async fn claims(&self, order_number: &str) -> Result<Vec<Claim>> {
        let sql = "SELECT * FROM allocations WHERE order_number = $1";
        let claim = |row: &AnyRow| {
            let allocation = Allocation {
                order_number: row.try_get("order_number")?,
                line: row.number("line")?,
                quantity: row.required("quantity")?,
                amount: row.required("amount")?,
            };
            let counted = row.number::<i64>("counted")? == 1;
            Ok(Claim { invoice_id: row.try_get("invoice_id")?, allocation, counted, offsets: row.try_get("offsets")? })
        };
        sqlx::query(sql).bind(order_number).fetch_all(&self.pool).await?.iter().map(claim).collect()
    }

    /// What counts as billed on an order, by invoice.
    pub async fn billed(&self, order_number: &str) -> Result<Vec<(String, Allocation)>> {
        let claims = self.claims(order_number).await?;
        Ok(Claim::counted_for(&claims, None)
            .map(|claim| (claim.invoice_id.clone(), claim.allocation.clone()))
            .collect())
    }

    /// What invoices with no order take of a budget.
    pub async fn spent_without_order(&self, cost_centre: &str, budget: &Budget) -> Result<Decimal> {
        self.spent_by_others(cost_centre, budget, "").await
    }

    pub async fn spent_by_others(&self, cost_centre: &str, budget: &Budget, invoice_id: &str) -> Result<Decimal> {
        let sql = "SELECT spend_scaled FROM invoices
                   WHERE cost_centre = $1 AND issue_date BETWEEN $2 AND $3 AND currency = $4 AND invoice_id <> $5";
        let amounts: Vec<i64> = sqlx::query_scalar(sql)
            .bind(cost_centre)
            .bind(name_of(&budget.start))
            .bind(name_of(&budget.end))
            .bind(budget.currency.code())
            .bind(invoice_id)
            .fetch_all(&self.pool)
            .await?;
        // Added here, since absurd amounts would overflow the database's sum.
        Ok(amounts.into_iter().map(unscaled).sum())
    }

    /// The supplier's approved credit notes that other invoices have not used up, oldest first.
    /// One that names a rejected invoice passes to a new copy of it.
    pub async fn open_credits(
        &self,
        supplier_id: &str,
        currency: Currency,
        invoice_id: &str,
    ) -> Result<Vec<OpenCredit>> {
        let sql = "SELECT * FROM (
                     SELECT c.id, c.credit_id, i.status,
                       CASE WHEN i.status = 'rejected'
                             AND i.number_key = (SELECT number_key FROM invoices WHERE invoice_id = $3)
                            THEN $3 ELSE i.invoice_id END AS credited,
                       c.amount_scaled - (SELECT CAST(COALESCE(SUM(u.amount_scaled), 0) AS BIGINT) FROM credit_uses u
                                          WHERE u.credit_id = c.credit_id AND u.invoice_id <> $3) AS available,
                       COALESCE(own.amount_scaled, 0) AS reserved
                     FROM credits c LEFT JOIN invoices i ON i.invoice_id = c.credited
                     LEFT JOIN credit_uses own ON own.credit_id = c.credit_id AND own.invoice_id = $3
                     WHERE c.supplier_id = $1 AND c.currency = $2
                   ) AS balances WHERE available > 0 ORDER BY id";
        let credit = |row: &AnyRow| {
            Ok(OpenCredit {
                credit_id: row.try_get("credit_id")?,
                available: unscaled(row.try_get("available")?),
                reserved: unscaled(row.try_get("reserved")?),
                credited: row.try_get::<Option<String>, _>("credited")?.zip(row.optional("status")?),
            })
        };
        let query = sqlx::query(sql).bind(supplier_id).bind(currency.code()).bind(invoice_id);
        query.fetch_all(&self.pool).await?.iter().map(credit).collect()
    }
}

impl Write {
    /// Gives back all that the invoice had taken.
    pub async fn release(&mut self, invoice_id: &str) -> Result<()> {
        for sql in [
            "DELETE FROM allocations WHERE invoice_id = $1",
            "DELETE FROM credit_uses WHERE invoice_id = $1",
            "UPDATE invoices SET cost_centre = NULL, spend_scaled = NULL WHERE invoice_id = $1",
        ] {
            sqlx::query(sql).bind(invoice_id).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// Stores its allocations in place of all that it had taken. With a `spend`, they count, and so does that.
    pub async fn allocate(&mut self, terms: &Terms, spend: Option<Decimal>) -> Result<()> {
        self.release(&terms.invoice_id).await?;
        let sql = "INSERT INTO allocations (invoice_id, order_number, line, quantity, amount, counted, offsets)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)";
        for allocation in &terms.allocations {
            sqlx::query(sql)
                .bind(&terms.invoice_id)
                .bind(&allocation.order_number)
                .bind(i64::from(allocation.line))
                .bind(name_of(&allocation.quantity))
                .bind(name_of(&allocation.amount))
                .bind(i64::from(spend.is_some()))
                .bind(terms.credited_invoice_id.as_deref())
                .execute(&mut *self.tx)
                .await?;
        }
        if let Some((cost_centre, spend)) = terms.cost_centre.as_deref().zip(spend) {
            let sql = "UPDATE invoices SET cost_centre = $1, spend_scaled = $2 WHERE invoice_id = $3";
            sqlx::query(sql)
                .bind(cost_centre)
                .bind(scaled(spend))
                .bind(&terms.invoice_id)
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }

    pub async fn use_credits(&mut self, terms: &Terms) -> Result<()> {
        let sql = "INSERT INTO credit_uses (credit_id, invoice_id, amount_scaled) VALUES ($1, $2, $3)";
        for credit in &terms.credits {
            let query = sqlx::query(sql).bind(&credit.credit_id).bind(&terms.invoice_id).bind(scaled(credit.amount));
            query.execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    pub async fn add_credit(&mut self, terms: &Terms) -> Result<()> {
        let sql = "INSERT INTO credits (id, credit_id, supplier_id, currency, amount_scaled, credited)
                   VALUES ($1, $2, $3, $4, $5, $6)";
        sqlx::query(sql)
            .bind(self.take_ids("credits", 1).await?)
            .bind(&terms.invoice_id)
            .bind(&terms.supplier_id)
            .bind(terms.currency.code())
            .bind(scaled(terms.amount))
            .bind(terms.credited_invoice_id.as_deref())
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }
}
