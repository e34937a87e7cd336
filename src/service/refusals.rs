//! Refusals in the audit log. A change records itself in its own transaction; a refusal has none, so it gets one here.

use serde_json::json;

use super::Service;
use crate::domain::Caller;
use crate::error::{Error, Result};
use crate::store::Event;

impl Service {
    /// Passes on the result of an attempted change. If it was turned down, that is recorded; a fault of ours is not.
    pub async fn audited<T>(&self, caller: &Caller, operation: &str, result: Result<T>) -> Result<T> {
        if let Err(refusal @ Error { code, message, .. }) = &result
            && refusal.is_refusal()
        {
            let detail = json!({"operation": operation, "code": code, "message": message});
            // The refusal stands even if it cannot be recorded.
            if let Err(error) = self.store.record(Event::new(caller, "refused", detail)).await {
                tracing::error!("the refusal of {operation} is not in the audit log: {error}");
            }
        }
        result
    }
}
