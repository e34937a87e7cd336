//! Checking the audit log. A failed check writes nothing, so that the evidence stays as it was found.

use std::path::PathBuf;

use serde_json::json;

use super::Service;
use crate::domain::Caller;
use crate::error::Result;
use crate::store::{Event, Export};

impl Service {
    /// The number of events that were checked. The check's own record follows them.
    pub async fn verify_audit(&self, more_checkpoints: &[PathBuf], export: Export<'_>) -> Result<i64> {
        let events = self.store.verify_audit(more_checkpoints, export).await?;
        self.store.record(Event::new(&Caller::administrator(), "audit_verified", json!({"events": events}))).await?;
        Ok(events)
    }
}
