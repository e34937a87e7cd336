//! Checks the audit chain against its key, its checkpoints and the rows that it vouches for. It changes nothing.

use std::path::PathBuf;

use futures_util::TryStreamExt;
use serde::Deserialize;
use sqlx::AnyConnection;

use super::Store;
use super::attested::{Attested, Digests, RowChange};
use super::audit::AuditKey;
use super::checkpoints::{self, Checkpoint};
use crate::domain::name_of;
use crate::error::{Code, Error, Result};

/// Is given each event that has passed, as a line of JSON without its line break.
pub type Export<'a> = &'a mut (dyn FnMut(&str) -> Result<()> + Send);

struct Walk<'a> {
    key: &'a AuditKey,
    export: Export<'a>,
    /// Those not reached yet, the nearest last.
    checkpoints: Vec<Checkpoint>,
    seq: i64,
    mac: String,
    vouched: Digests,
}

#[derive(Deserialize)]
struct Recorded {
    seq: i64,
    #[serde(default)]
    rows: Vec<RowChange>,
}

impl Store {
    /// The number of events, or an `audit_broken` error that names the first fault.
    pub async fn verify_audit(&self, more_checkpoints: &[PathBuf], export: Export<'_>) -> Result<i64> {
        // Read first: a checkpoint is written after its commit, so none of these can be ahead of an honest log.
        let mut checkpoints = checkpoints::read(&self.checkpoint_file)?;
        for path in more_checkpoints {
            let found = checkpoints::read(path)?;
            if found.is_empty() {
                let next = "Name a copy of the checkpoint file, or a server's log.";
                return Err(Error::new(
                    Code::InvalidArgument,
                    format!("{} holds no checkpoint.", path.display()),
                    next,
                ));
            }
            checkpoints.extend(found);
        }
        checkpoints.sort_by_key(|checkpoint| std::cmp::Reverse(checkpoint.seq));
        let anchored = !checkpoints.is_empty();
        let key = &self.audit_key;
        let mut walk = Walk { key, export, checkpoints, seq: 0, mac: String::new(), vouched: Digests::new() };
        walk.read_on(&mut *self.pool.acquire().await?).await?;

        // Writers wait only for what came meanwhile and for the rows, which must be seen at one moment with the log.
        let mut frozen = self.write().await?;
        walk.read_on(&mut frozen.tx).await?;
        let stored = frozen.stored_digests().await?;
        drop(frozen);

        if let Some(furthest) = walk.checkpoints.first() {
            walk.check_signature(furthest)?;
            let (missing, reached) = (walk.seq + 1, furthest.seq);
            return Err(broken(format!(
                "Audit event {missing} is missing: the log was cut off, and a checkpoint shows that it reached {reached}."
            )));
        }
        compare_rows(walk.vouched, stored)?;
        if walk.seq > 0 && !anchored {
            let file = self.checkpoint_file.display();
            let message = format!("{file} holds no checkpoint, so the log's last events may have been cut off.");
            let next = "Name a copy of the checkpoint file, or a server's log, with --checkpoints.";
            return Err(Error::new(Code::AuditBroken, message, next));
        }
        Ok(walk.seq)
    }
}

impl Walk<'_> {
    async fn read_on(&mut self, connection: &mut AnyConnection) -> Result<()> {
        // From the lowest number there is, so that no row can hide before the first event.
        let from = if self.seq == 0 { i64::MIN } else { self.seq + 1 };
        let sql = "SELECT seq, event, key_id, mac FROM audit_log WHERE seq >= $1 ORDER BY seq";
        let mut events = sqlx::query_as::<_, (i64, String, String, String)>(sql).bind(from).fetch(connection);
        while let Some((seq, text, key_id, mac)) = events.try_next().await? {
            self.check(seq, &text, &key_id, mac)?;
            (self.export)(&format!("{},\"mac\":\"{}\"}}", text.strip_suffix('}').unwrap_or(&text), self.mac))?;
        }
        Ok(())
    }

    fn check(&mut self, seq: i64, text: &str, key_id: &str, mac: String) -> Result<()> {
        let expected = self.seq + 1;
        if seq > expected {
            return Err(broken(format!("Audit event {expected} is missing: the next one is {seq}.")));
        }
        if key_id != self.key.id() {
            let message = format!("Audit event {seq} was signed with another key.");
            let next = "Check CROSSFOOT_AUDIT_KEY and data/audit.key. If they are right, the log was rewritten.";
            return Err(Error::new(Code::AuditBroken, message, next));
        }
        let sound = |recorded: &Recorded| recorded.seq == seq && self.key.chain(&self.mac, text) == mac;
        let Some(recorded) = serde_json::from_str(text).ok().filter(sound) else {
            return Err(broken(format!("Audit event {seq} was altered: it does not match its signature.")));
        };
        while let Some(checkpoint) = self.checkpoints.pop_if(|checkpoint| checkpoint.seq <= seq) {
            self.check_signature(&checkpoint)?;
            if checkpoint.mac != mac {
                return Err(broken(format!(
                    "Audit event {seq} is not the one in its checkpoint: the log was rewritten."
                )));
            }
        }
        for RowChange { kind, id, before, after } in recorded.rows {
            if self.vouched.insert((kind, id.clone()), after).flatten() != before {
                return Err(unvouched(kind, &id, &format!("was changed outside Crossfoot before audit event {seq}")));
            }
        }
        (self.seq, self.mac) = (seq, mac);
        Ok(())
    }

    fn check_signature(&self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.is_signed_by(self.key) {
            return Ok(());
        }
        let seq = checkpoint.seq;
        Err(broken(format!("The checkpoint of audit event {seq} was altered, or belongs to a log with another key.")))
    }
}

fn compare_rows(mut vouched: Digests, stored: Digests) -> Result<()> {
    for (row, digest) in stored {
        match vouched.remove(&row).flatten() {
            None => return Err(unvouched(row.0, &row.1, "is in the database but not in the audit log")),
            logged if logged != digest => return Err(unvouched(row.0, &row.1, "differs from the audit log")),
            _ => {}
        }
    }
    match vouched.into_iter().find(|(_, digest)| digest.is_some()) {
        Some(((kind, id), _)) => Err(unvouched(kind, &id, "is in the audit log but not in the database")),
        None => Ok(()),
    }
}

fn unvouched(kind: Attested, id: &str, fault: &str) -> Error {
    broken(format!("The {} {id} {fault}.", name_of(&kind).replace('_', " ")))
}

fn broken(message: String) -> Error {
    Error::new(Code::AuditBroken, message, "Stop paying, keep a copy of the database, and compare it with a backup.")
}
