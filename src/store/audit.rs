//! The audit log: an append-only chain in which each event's MAC covers the MAC before it.
//!
//! `mac = HMAC-SHA256(key, previous mac + "\n" + event)`, over the text exactly as stored. The key is never in the
//! database, so someone who can write the database alone cannot forge the chain.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::checkpoints::Checkpoint;
use super::{Store, Write, files};
use crate::domain::Caller;
use crate::error::{Code, Error, Result};
use crate::settings::Settings;

/// Something that a caller did or was refused.
#[derive(Debug, Clone)]
pub struct Event {
    caller: String,
    user: Option<String>,
    action: &'static str,
    detail: Value,
}

impl Event {
    pub fn new(caller: &Caller, action: &'static str, detail: Value) -> Self {
        Self { caller: caller.to_string(), user: caller.key().map(|key| key.user.clone()), action, detail }
    }
}

pub struct AuditKey(Hmac<Sha256>);

impl AuditKey {
    pub fn load(settings: &Settings) -> Result<Self> {
        let key = match &settings.audit_key {
            Some(key) => key.expose().to_owned(),
            None => {
                let fresh = files::random_hex::<32>()?;
                let path = files::ensure_private_file(&settings.data_dir(), "audit.key", fresh.as_bytes())?;
                std::fs::read_to_string(&path).map_err(|error| files::unusable(&path, error))?
            }
        };
        Hmac::new_from_slice(key.trim().as_bytes()).map(Self).map_err(Error::internal)
    }

    pub fn sign(&self, text: &str) -> String {
        hex::encode(self.0.clone().chain_update(text).finalize().into_bytes())
    }

    /// The MAC of an event that follows the one with `previous_mac`.
    pub fn chain(&self, previous_mac: &str, event: &str) -> String {
        self.sign(&format!("{previous_mac}\n{event}"))
    }

    /// Tells keys apart without revealing them.
    pub fn id(&self) -> String {
        self.sign("key id")[..16].to_owned()
    }
}

impl Store {
    /// The text of the last events, newest first.
    pub async fn last_events(&self, count: u32) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT event FROM audit_log ORDER BY seq DESC LIMIT $1");
        Ok(query.bind(i64::from(count)).fetch_all(&self.pool).await?)
    }

    /// Records an event that changes nothing else, such as a refusal.
    pub async fn record(&self, event: Event) -> Result<()> {
        self.write().await?.commit(event).await
    }
}

impl Write {
    pub(super) async fn append(&mut self, event: Event) -> Result<Checkpoint> {
        let key_id = self.audit_key.id();
        let last: Option<(i64, String, String)> =
            sqlx::query_as("SELECT seq, key_id, mac FROM audit_log ORDER BY seq DESC LIMIT 1")
                .fetch_optional(&mut *self.tx)
                .await?;
        let (seq, previous) = match last {
            None => (1, String::new()),
            Some((seq, signed_by, mac)) if signed_by == key_id => (seq + 1, mac),
            Some(_) => return Err(other_key()),
        };
        let Event { caller, user, action, detail } = event;
        let mut record =
            json!({"seq": seq, "at": self.now, "caller": caller, "user": user, "action": action, "detail": detail});
        if !self.attested.is_empty() {
            record["rows"] = json!(self.take_row_changes().await?);
        }
        let text = record.to_string();
        let mac = self.audit_key.chain(&previous, &text);
        sqlx::query("INSERT INTO audit_log (seq, event, key_id, mac) VALUES ($1, $2, $3, $4)")
            .bind(seq)
            .bind(text)
            .bind(key_id)
            .bind(&mac)
            .execute(&mut *self.tx)
            .await?;
        Ok(Checkpoint::new(&self.audit_key, seq, mac))
    }
}

/// Going on with a second key would leave a chain that neither key verifies.
fn other_key() -> Error {
    Error::new(
        Code::InvalidSetting,
        "The audit log was signed with another key than this process has, so nothing can be changed.",
        "Give every process the same CROSSFOOT_AUDIT_KEY; a generated one is in data/audit.key of the first home.",
    )
}
