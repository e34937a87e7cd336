//! Looking at payables. A key sees only its own collections, and a caller without one sees only documents.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::domain::{
    Approval, ApprovalStatus, Caller, Collection, Handling, InvoiceStatus, OpenInvoice, Payable, StoredInvoice,
};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::store::{Listed, Window};

const RECENT_EVENTS: u32 = 50;
const SHOWN_DETAILS: [&str; 7] = ["doc_id", "invoice_id", "approval_id", "payment_id", "run_id", "operation", "code"];

#[derive(Debug, Serialize, JsonSchema)]
pub struct InvoiceDetail {
    #[serde(flatten)]
    pub stored: StoredInvoice,
    /// Its supplier, match, approval and rejection. Null for a caller without a key.
    pub handling: Option<Handling>,
}

/// An audit event without its amounts, accounts and free text.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RecentEvent {
    seq: u64,
    at: Timestamp,
    caller: String,
    action: String,
    /// The ids of what it concerns and, for a refusal, the operation and the code.
    detail: Map<String, Value>,
}

impl RecentEvent {
    fn of(stored: &str) -> Result<Self> {
        let mut event: Self = serde_json::from_str(stored).map_err(Error::internal)?;
        if let Some(Value::Object(payment)) = event.detail.remove("payment") {
            event.detail.extend(payment);
        }
        event.detail.retain(|name, _| SHOWN_DETAILS.contains(&name.as_str()));
        Ok(event)
    }
}

impl From<Payable> for InvoiceDetail {
    fn from(Payable { stored, handling, .. }: Payable) -> Self {
        Self { stored, handling: Some(handling) }
    }
}

impl Service {
    pub async fn invoice(&self, caller: &Caller, invoice_id: &str) -> Result<InvoiceDetail> {
        let Payable { stored, handling, .. } = self.visible(caller, invoice_id).await?;
        Ok(InvoiceDetail { stored, handling: caller.key().map(|_| handling) })
    }

    pub async fn open_invoices(
        &self,
        caller: &Caller,
        status: Option<InvoiceStatus>,
        window: Window,
    ) -> Result<Listed<OpenInvoice>> {
        self.store.open_invoices(&self.payable_collections(caller), status, window).await
    }

    pub async fn approvals(
        &self,
        caller: &Caller,
        status: Option<ApprovalStatus>,
        window: Window,
    ) -> Result<Listed<Approval>> {
        let Listed { items, next } = self.store.approvals(&self.payable_collections(caller), status, window).await?;
        Ok(Listed { items: items.into_iter().map(|approval| approval.shown_to(caller)).collect(), next })
    }

    /// Newest first.
    pub async fn recent_events(&self, caller: &Caller) -> Result<Vec<RecentEvent>> {
        if caller.key().is_some_and(|key| !key.collections.is_empty()) {
            let message = "The audit log covers every collection, and this key is limited to some.";
            return Err(Error::new(Code::Forbidden, message, "Use a key that is not limited."));
        }
        let events = self.store.last_events(RECENT_EVENTS).await?;
        events.iter().map(|event| RecentEvent::of(event)).collect()
    }

    fn payable_collections(&self, caller: &Caller) -> Vec<Collection> {
        self.settings.policy.collections.iter().filter(|collection| caller.may_use(collection)).cloned().collect()
    }
}
