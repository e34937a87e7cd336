//! The core: one file for each workflow. Transactions and gates live here, so every interface gets the same ones.

mod audit;
mod documents;
mod embedding;
mod extract;
mod files;
mod health;
mod import;
mod indexing;
mod ingest;
mod keys;
mod ledger;
mod outbox;
mod payables;
mod payments;
mod refusals;
mod retrieval;
mod runs;
mod search;
mod seed;

use std::sync::Arc;

pub use extract::Extraction;
pub use files::{File, Readers};
pub use health::Health;
pub use import::Imported;
pub use ingest::Ingested;
pub use keys::{CreatedKey, NewKey};
pub use ledger::{CostCentreState, OrderState};
pub use outbox::Synced;
pub use payables::{ApprovalState, Cleared, Consent, InvoiceDetail, PaymentStep, RecentEvent, Settlement};
pub use retrieval::{Reindexed, SearchHealth};
pub use runs::{Release, Released};
pub use search::{SearchRequest, SearchResponse};
pub use seed::Seeded;

pub use crate::store::{InvoiceFilter, Original, PaymentFilter, Window, random_hex};

use crate::erp::Erp;
use crate::error::Result;
use crate::settings::Settings;
use crate::store::Store;
use retrieval::Retrieval;

pub struct Service {
    settings: Settings,
    store: Store,
    erp: Erp,
    readers: Readers,
    retrieval: Retrieval,
}

impl Service {
    /// Opens the store. It starts no process and loads no model.
    pub async fn open(settings: Settings) -> Result<Arc<Self>> {
        crate::payout::check_payers(&settings.policy.payments)?;
        let store = Store::open(&settings).await?;
        let retrieval = Retrieval::new(&store, &settings);
        Ok(Arc::new(Self {
            readers: Readers::new(&settings),
            erp: Erp::built_in(store.clone()),
            settings,
            store,
            retrieval,
        }))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub async fn close(&self) {
        self.retrieval.stop();
        self.store.close().await;
    }
}
