//! One vector for each distinct passage of a collection, all made by the one model that the store is pinned to.
//!
//! A row is pending (`seq` = 0) from the transaction that stores its first document, so no crash can lose the work.
//! When its last document goes, it keeps only its key, for indexes to learn of that.

use std::collections::BTreeMap;

use sqlx::AnyConnection;
use sqlx::any::AnyRow;

use super::columns::{Columns, storable, to_json};
use super::{Store, Write};
use crate::domain::{Chunk, Collection};
use crate::embed::{Embedded, ModelId};
use crate::error::{Error, Result};
use crate::search::Key;

/// Passages of one collection that have no vector yet.
pub struct Pending {
    pub collection: Collection,
    pub keys: Vec<Key>,
    pub texts: Vec<String>,
}

impl Store {
    /// `None` until the first vector is stored.
    pub async fn embedding_model(&self) -> Result<Option<ModelId>> {
        embedding_model(&mut *self.pool.acquire().await?).await
    }

    /// In one collection, or in all.
    pub async fn count_pending(&self, collection: Option<&Collection>) -> Result<u64> {
        let sql = "SELECT COUNT(*) AS pending FROM vectors WHERE seq = 0 AND collection = COALESCE($1, collection)";
        sqlx::query(sql).bind(collection.map(Collection::as_str)).fetch_one(&self.pool).await?.number("pending")
    }

    /// From the collection whose turn comes after that of `last`, so that one backlog does not hold up the others.
    pub async fn next_pending(&self, last: Option<&Collection>, limit: usize) -> Result<Option<Pending>> {
        let sql = "SELECT collection, text_key, text FROM vectors WHERE seq = 0 AND collection = COALESCE(
                       (SELECT MIN(collection) FROM vectors WHERE seq = 0 AND collection > $1),
                       (SELECT MIN(collection) FROM vectors WHERE seq = 0)) LIMIT $2";
        let query = sqlx::query_as(sql).bind(last.map_or("", Collection::as_str)).bind(limit as i64);
        let rows: Vec<(String, i64, String)> = query.fetch_all(&self.pool).await?;
        let Some((collection, ..)) = rows.first() else { return Ok(None) };
        let collection = collection.parse().map_err(Error::internal)?;
        let (keys, texts) = rows.into_iter().map(|(_, key, text)| (Key(key), text)).unzip();
        Ok(Some(Pending { collection, keys, texts }))
    }

    /// The vectors that the changes in `after + 1 ..= last` stored or removed.
    pub(super) async fn vectors_between(
        &self,
        collection: &Collection,
        after: i64,
        last: i64,
    ) -> Result<Vec<(Key, Option<Vec<f32>>)>> {
        // Asking by change keeps the planner from reading the whole collection through the primary key.
        let sql = "SELECT text_key, vector FROM vectors
                   WHERE seq IN (SELECT seq FROM changes WHERE collection = $1 AND seq > $2 AND seq <= $3)";
        let query = sqlx::query_as(sql).bind(collection.as_str()).bind(after).bind(last);
        let rows: Vec<(i64, Option<Vec<u8>>)> = query.fetch_all(&self.pool).await?;
        let decode = |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect();
        Ok(rows.into_iter().map(|(key, bytes)| (Key(key), bytes.map(decode))).collect())
    }
}

impl Write {
    /// Refuses vectors of another model than the store's. One whose text was deleted meanwhile is dropped.
    pub async fn store_vectors(&mut self, collection: &Collection, keys: &[Key], embedded: &Embedded) -> Result<()> {
        match embedding_model(&mut self.tx).await? {
            Some(stored) => stored.admit(&embedded.model)?,
            None => self.pin(&embedded.model).await?,
        }
        let seq = self.log_change(collection, None, keys.len()).await?;
        let sql = "UPDATE vectors SET vector = $1, seq = $2 WHERE collection = $3 AND text_key = $4 AND seq = 0";
        for (key, vector) in keys.iter().zip(&embedded.vectors) {
            let bytes: Vec<u8> = vector.iter().flat_map(|value| value.to_le_bytes()).collect();
            sqlx::query(sql).bind(bytes).bind(seq).bind(collection.as_str()).bind(key.0).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// Drops every vector and pins the store to `model`. Returns how many are now pending.
    pub async fn start_over_with(&mut self, model: &ModelId) -> Result<u64> {
        self.pin(model).await?;
        self.void_positions().await?;
        sqlx::query("DELETE FROM vectors WHERE documents = 0").execute(&mut *self.tx).await?;
        Ok(sqlx::query("UPDATE vectors SET vector = NULL, seq = 0").execute(&mut *self.tx).await?.rows_affected())
    }

    /// Counts a new document among the holders of its passages, and queues those that the collection lacks.
    pub(super) async fn hold_passages(&mut self, collection: &Collection, chunks: &[Chunk]) -> Result<()> {
        let sql = "INSERT INTO vectors (collection, text_key, seq, documents, text) VALUES ($1, $2, 0, 1, $3)
                   ON CONFLICT (collection, text_key) DO UPDATE SET documents = vectors.documents + 1, text = $3,
                   seq = CASE WHEN vectors.documents = 0 THEN 0 ELSE vectors.seq END";
        for (key, text) in distinct(chunks.iter().flat_map(|chunk| &chunk.passages)) {
            sqlx::query(sql).bind(collection.as_str()).bind(key.0).bind(storable(text)).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// The reverse, as part of the change `seq`, for a document whose chunks are still there.
    pub(super) async fn release_passages(&mut self, collection: &Collection, doc_id: &str, seq: i64) -> Result<()> {
        let sql = "SELECT c.passages FROM documents d JOIN chunks c ON c.document = d.id
                   WHERE d.collection = $1 AND d.doc_id = $2";
        let rows = sqlx::query(sql).bind(collection.as_str()).bind(doc_id).fetch_all(&mut *self.tx).await?;
        let passages: Vec<Vec<String>> = rows.iter().map(|row| row.json("passages")).collect::<Result<_>>()?;
        let sql = "UPDATE vectors SET documents = documents - 1,
                   text = CASE WHEN documents = 1 THEN '' ELSE text END,
                   vector = CASE WHEN documents = 1 THEN NULL ELSE vector END,
                   seq = CASE WHEN documents = 1 THEN $3 ELSE seq END
                   WHERE collection = $1 AND text_key = $2";
        for key in distinct(passages.iter().flatten()).into_keys() {
            sqlx::query(sql).bind(collection.as_str()).bind(key.0).bind(seq).execute(&mut *self.tx).await?;
        }
        Ok(())
    }

    async fn pin(&mut self, model: &ModelId) -> Result<()> {
        let sql = "INSERT INTO meta (name, value) VALUES ('embedding_model', $1)
                   ON CONFLICT (name) DO UPDATE SET value = $1";
        sqlx::query(sql).bind(to_json(model)?).execute(&mut *self.tx).await?;
        Ok(())
    }
}

async fn embedding_model(connection: &mut AnyConnection) -> Result<Option<ModelId>> {
    let row = sqlx::query("SELECT value FROM meta WHERE name = 'embedding_model'").fetch_optional(connection).await?;
    row.map(|row: AnyRow| row.json("value")).transpose()
}

fn distinct<'a>(passages: impl Iterator<Item = &'a String>) -> BTreeMap<Key, &'a String> {
    passages.map(|text| (Key::of(text), text)).collect()
}
