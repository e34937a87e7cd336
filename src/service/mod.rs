//! The core: one file for each workflow. Transactions and gates live here, so every interface gets the same ones.

use std::sync::Arc;

use crate::error::Result;
use crate::settings::Settings;
use crate::store::Store;

pub struct Service {
    settings: Settings,
    store: Store,
}

impl Service {
    /// Opens the store. It starts no process and loads no model.
    pub async fn open(settings: Settings) -> Result<Arc<Self>> {
        let store = Store::open(&settings).await?;
        Ok(Arc::new(Self { settings, store }))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub async fn close(&self) {
        self.store.close().await;
    }
}
