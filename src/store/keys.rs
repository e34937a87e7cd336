//! Users and their keys. Only a key's hash is stored, and a key is revoked but never removed.

use sqlx::Row;
use sqlx::any::AnyRow;

use super::columns::{Columns, timestamp, to_json};
use super::{Store, Write};
use crate::domain::{Key, User};
use crate::error::Result;

impl Store {
    pub async fn users(&self) -> Result<Vec<User>> {
        let rows: Vec<(String, i64)> = sqlx::query_as("SELECT name, created_at FROM users ORDER BY created_at, name")
            .fetch_all(&self.pool)
            .await?;
        rows.into_iter().map(|(name, created_at)| Ok(User { name, created_at: timestamp(created_at)? })).collect()
    }

    pub async fn keys(&self) -> Result<Vec<Key>> {
        let rows = sqlx::query("SELECT * FROM api_keys ORDER BY created_at, key_id").fetch_all(&self.pool).await?;
        rows.iter().map(key).collect()
    }

    pub async fn key_with_hash(&self, secret_hash: &str) -> Result<Option<Key>> {
        let sql = "SELECT * FROM api_keys WHERE secret_hash = $1";
        sqlx::query(sql).bind(secret_hash).fetch_optional(&self.pool).await?.as_ref().map(key).transpose()
    }

    /// Revoked keys count.
    pub async fn has_keys(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM api_keys LIMIT 1").fetch_optional(&self.pool).await?.is_some())
    }
}

impl Write {
    pub async fn has_user(&mut self, name: &str) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM users WHERE name = $1").bind(name).fetch_optional(&mut *self.tx).await?.is_some())
    }

    pub async fn add_user(&mut self, user: &User) -> Result<()> {
        let sql = "INSERT INTO users (name, created_at) VALUES ($1, $2)";
        sqlx::query(sql).bind(&user.name).bind(user.created_at.as_millisecond()).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn add_key(&mut self, key: &Key, secret_hash: &str) -> Result<()> {
        let sql = "INSERT INTO api_keys (key_id, secret_hash, user_name, scopes, agent, collections, created_at)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)";
        sqlx::query(sql)
            .bind(&key.key_id)
            .bind(secret_hash)
            .bind(&key.user)
            .bind(to_json(&key.scopes)?)
            .bind(i64::from(key.agent))
            .bind(to_json(&key.collections)?)
            .bind(key.created_at.as_millisecond())
            .execute(&mut *self.tx)
            .await?;
        Ok(())
    }

    /// A key that is already revoked keeps its first time.
    pub async fn revoke_key(&mut self, key_id: &str) -> Result<Option<Key>> {
        let sql = "UPDATE api_keys SET revoked_at = COALESCE(revoked_at, $1) WHERE key_id = $2 RETURNING *";
        let row = sqlx::query(sql).bind(self.now.as_millisecond()).bind(key_id).fetch_optional(&mut *self.tx).await?;
        row.as_ref().map(key).transpose()
    }
}

fn key(row: &AnyRow) -> Result<Key> {
    Ok(Key {
        key_id: row.try_get("key_id")?,
        user: row.try_get("user_name")?,
        scopes: row.json("scopes")?,
        agent: row.try_get::<i64, _>("agent")? != 0,
        collections: row.json("collections")?,
        created_at: timestamp(row.try_get("created_at")?)?,
        revoked_at: row.try_get::<Option<i64>, _>("revoked_at")?.map(timestamp).transpose()?,
    })
}
