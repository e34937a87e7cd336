//! Refusals in the audit log. A change records itself in its own transaction; a refusal has none, so it gets one here.

use serde_json::json;

use super::Service;
use crate::domain::Caller;
use crate::error::Error;
use crate::store::Event;

impl Service {
    /// The refusal stands even if it cannot be recorded.
    pub async fn record_refusal(&self, caller: &Caller, operation: &str, error: &Error) {
        let detail = json!({"operation": operation, "code": error.code, "message": error.message});
        if let Err(error) = self.store.record(Event::new(caller, "refused", detail)).await {
            tracing::error!("the refusal of {operation} is not in the audit log: {error}");
        }
    }
}
