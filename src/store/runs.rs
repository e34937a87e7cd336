//! Payment runs and their files. A run is written once, with its bytes.

use jiff::civil::Date;
use sqlx::Row;

use super::attested::Attested;
use super::columns::{Columns, to_json};
use super::{Listed, Store, Window, Write};
use crate::domain::{PaymentRun, name_of};
use crate::error::Result;
use crate::payout::nacha::Earlier;

impl Store {
    pub async fn run(&self, run_id: &str) -> Result<Option<(PaymentRun, Vec<u8>)>> {
        let query = sqlx::query("SELECT record, file FROM payment_runs WHERE run_id = $1").bind(run_id);
        query.fetch_optional(&self.pool).await?.map(|row| Ok((row.json("record")?, row.try_get("file")?))).transpose()
    }

    pub async fn runs(&self, window: Window) -> Result<Listed<PaymentRun>> {
        let query = sqlx::query("SELECT id, record FROM payment_runs WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let rows = query.bind(window.upper_bound()).bind(window.rows_to_fetch()).fetch_all(&self.pool).await?;
        Ok(window.cut(rows.iter().map(|row| Ok((row.try_get("id")?, row.json("record")?))).collect::<Result<_>>()?))
    }
}

impl Write {
    pub async fn earlier_nacha_files(&mut self, today: Date) -> Result<Earlier> {
        let sql = "SELECT COUNT(CASE WHEN released_on = $1 THEN 1 END) AS files,
                   CAST(COALESCE(SUM(payments), 0) AS BIGINT) AS entries FROM payment_runs WHERE format = 'nacha'";
        let row = sqlx::query(sql).bind(today.to_string()).fetch_one(&mut *self.tx).await?;
        Ok(Earlier { files_today: row.number("files")?, entries: row.number("entries")? })
    }

    pub async fn add_run(&mut self, run: &PaymentRun, today: Date, file: Vec<u8>) -> Result<()> {
        self.attest(Attested::PaymentRun, &run.run_id).await?;
        let id = self.take_ids("payment_runs", 1).await?;
        let sql = "INSERT INTO payment_runs (id, run_id, format, released_on, payments, record, file)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)";
        sqlx::query(sql)
            .bind(id)
            .bind(&run.run_id)
            .bind(name_of(&run.format))
            .bind(today.to_string())
            .bind(run.count as i64)
            .bind(to_json(run)?)
            .bind(file)
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }
}
