//! The tables of the built-in ERP. A record is read and written whole; the rules about it are in `erp`.

use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{Any, AssertSqlSafe, Executor, Row};

use super::attested::Attested;
use super::columns::{Columns, scaled, to_json};
use super::{Listed, Store, Window, Write};
use crate::domain::{
    BankAccount, Budget, CostCentre, Item, Order, OrderStatus, Receipt, Supplier, code_key, name_of, order_key,
};
use crate::error::Result;

pub trait Record: Serialize + DeserializeOwned + Send + Sync {
    const TABLE: &'static str;
    /// What messages call one.
    const NOUN: &'static str;
    /// What storing one does if its code is taken.
    const ON_CONFLICT: &'static str = "ON CONFLICT (code) DO UPDATE SET parent = $2, record = $3";

    /// The code under which an id, as a person types it, is kept.
    fn code_of(id: &str) -> String {
        id.trim().to_uppercase()
    }

    fn code(&self) -> String;

    /// The code of the record that it belongs to.
    fn parent(&self) -> Option<String> {
        None
    }
}

impl Record for Supplier {
    const TABLE: &'static str = "suppliers";
    const NOUN: &'static str = "supplier";

    fn code(&self) -> String {
        Self::code_of(&self.supplier_id)
    }
}

impl Record for BankAccount {
    const TABLE: &'static str = "bank_accounts";
    const NOUN: &'static str = "bank account";

    fn code(&self) -> String {
        Self::code_of(&self.account_id)
    }

    fn parent(&self) -> Option<String> {
        Some(Supplier::code_of(&self.supplier_id))
    }
}

impl Record for Item {
    const TABLE: &'static str = "items";
    const NOUN: &'static str = "item";

    fn code(&self) -> String {
        Self::code_of(&self.item_code)
    }
}

impl Record for CostCentre {
    const TABLE: &'static str = "cost_centres";
    const NOUN: &'static str = "cost centre";

    fn code(&self) -> String {
        Self::code_of(&self.cost_centre)
    }
}

impl Record for Order {
    const TABLE: &'static str = "orders";
    const NOUN: &'static str = "order";

    fn code_of(number: &str) -> String {
        order_key(number)
    }

    fn code(&self) -> String {
        Self::code_of(&self.order_number)
    }

    fn parent(&self) -> Option<String> {
        Some(Supplier::code_of(&self.supplier_id))
    }
}

impl Record for Receipt {
    const TABLE: &'static str = "receipts";
    const NOUN: &'static str = "receipt";
    /// It fails, since the table is append-only.
    const ON_CONFLICT: &'static str = "";

    fn code(&self) -> String {
        format!(
            "{}/{}/{}",
            order_key(&self.order_number),
            name_of(&self.kind).to_uppercase(),
            code_key(&self.reference)
        )
    }

    fn parent(&self) -> Option<String> {
        Some(Order::code_of(&self.order_number))
    }
}

impl Store {
    pub async fn find<R: Record>(&self, id: &str) -> Result<Option<R>> {
        Ok(select(&self.pool, "code", R::code_of(id)).await?.pop())
    }

    /// Every record that belongs to the one with the code `parent`, oldest first.
    pub async fn children<R: Record>(&self, parent: String) -> Result<Vec<R>> {
        select(&self.pool, "parent", parent).await
    }

    /// All records, or those that belong to the one with the code `parent`.
    pub async fn list<R: Record>(&self, parent: Option<String>, window: Window) -> Result<Listed<R>> {
        let filter = if parent.is_some() { "AND parent = $3" } else { "" };
        let sql = format!("SELECT id, record FROM {} WHERE id < $1 {filter} ORDER BY id DESC LIMIT $2", R::TABLE);
        let mut query = sqlx::query(AssertSqlSafe(sql)).bind(window.upper_bound()).bind(window.rows_to_fetch());
        if let Some(parent) = parent {
            query = query.bind(parent);
        }
        let rows = query.fetch_all(&self.pool).await?;
        Ok(window.cut(rows.iter().map(|row| Ok((row.try_get("id")?, row.json("record")?))).collect::<Result<_>>()?))
    }

    /// What the orders dated in the budget's period and currency come to.
    pub async fn committed(&self, cost_centre: &str, budget: &Budget) -> Result<Decimal> {
        let sql = "SELECT CAST(COALESCE(SUM(amount_scaled), 0) AS BIGINT) FROM commitments
                   WHERE cost_centre = $1 AND currency = $2 AND order_date BETWEEN $3 AND $4";
        let query = sqlx::query_scalar(sql).bind(CostCentre::code_of(cost_centre)).bind(budget.currency.code());
        let sum: i64 = query.bind(name_of(&budget.start)).bind(name_of(&budget.end)).fetch_one(&self.pool).await?;
        Ok(Decimal::new(sum, 4).round_dp(budget.currency.decimals()))
    }

    pub async fn suppliers_marked(&self, mark: &str) -> Result<Vec<Supplier>> {
        marked(&self.pool, mark).await
    }
}

impl Write {
    pub async fn find<R: Record>(&mut self, id: &str) -> Result<Option<R>> {
        Ok(select(&mut *self.tx, "code", R::code_of(id)).await?.pop())
    }

    pub async fn children<R: Record>(&mut self, parent: String) -> Result<Vec<R>> {
        select(&mut *self.tx, "parent", parent).await
    }

    /// Adds the record, or replaces the one with its code.
    pub async fn put<R: Record>(&mut self, record: &R) -> Result<()> {
        let (table, on_conflict) = (R::TABLE, R::ON_CONFLICT);
        let sql = format!(
            "INSERT INTO {table} (id, code, parent, record)
             VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM {table}), $1, $2, $3) {on_conflict}"
        );
        let query = sqlx::query(AssertSqlSafe(sql)).bind(record.code()).bind(record.parent()).bind(to_json(record)?);
        query.execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn put_account(&mut self, account: &BankAccount) -> Result<()> {
        self.attest(Attested::BankAccount, &account.code()).await?;
        self.put(account).await
    }

    /// Stores the order together with what it takes of its cost centre's budget.
    pub async fn put_order(&mut self, order: &Order) -> Result<()> {
        self.put(order).await?;
        sqlx::query("DELETE FROM commitments WHERE order_code = $1").bind(order.code()).execute(&mut *self.tx).await?;
        if let Some(cost_centre) = order.cost_centre.as_deref().filter(|_| order.status != OrderStatus::Cancelled) {
            let sql = "INSERT INTO commitments (order_code, cost_centre, order_date, currency, amount_scaled)
                       VALUES ($1, $2, $3, $4, $5)";
            sqlx::query(sql)
                .bind(order.code())
                .bind(CostCentre::code_of(cost_centre))
                .bind(name_of(&order.order_date))
                .bind(order.currency.code())
                .bind(scaled(order.total()))
                .execute(&mut *self.tx)
                .await?;
        }
        Ok(())
    }

    pub async fn suppliers_marked(&mut self, mark: &str) -> Result<Vec<Supplier>> {
        marked(&mut *self.tx, mark).await
    }

    /// Replaces all that the supplier is recognised by.
    pub async fn mark_supplier(&mut self, supplier: &Supplier, marks: &[String]) -> Result<()> {
        let sql = "DELETE FROM supplier_marks WHERE supplier = $1";
        sqlx::query(sql).bind(supplier.code()).execute(&mut *self.tx).await?;
        for mark in marks {
            let sql = "INSERT INTO supplier_marks (mark, supplier) VALUES ($1, $2) ON CONFLICT DO NOTHING";
            sqlx::query(sql).bind(mark).bind(supplier.code()).execute(&mut *self.tx).await?;
        }
        Ok(())
    }
}

async fn select<R: Record>(
    executor: impl Executor<'_, Database = Any>,
    column: &'static str,
    value: String,
) -> Result<Vec<R>> {
    let sql = format!("SELECT record FROM {} WHERE {column} = $1 ORDER BY id", R::TABLE);
    let rows = sqlx::query(AssertSqlSafe(sql)).bind(value).fetch_all(executor).await?;
    rows.iter().map(|row| row.json("record")).collect()
}

async fn marked(executor: impl Executor<'_, Database = Any>, mark: &str) -> Result<Vec<Supplier>> {
    let sql = "SELECT record FROM supplier_marks JOIN suppliers ON code = supplier WHERE mark = $1 ORDER BY supplier";
    let rows = sqlx::query(sql).bind(mark).fetch_all(executor).await?;
    rows.iter().map(|row| row.json("record")).collect()
}
