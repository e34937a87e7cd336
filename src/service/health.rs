//! Whether the service works, and with which providers. Anyone may ask, so it names no data and no secret.

use schemars::JsonSchema;
use serde::Serialize;

use super::{SearchHealth, Service};
use crate::error::{Error, Result};
use crate::reader::ocr_languages;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Health {
    pub status: Status,
    pub version: &'static str,
    /// `sqlite` or `postgresql`.
    pub database: &'static str,
    /// `tesseract`, `off` or `not_installed`.
    pub ocr: &'static str,
    pub search: SearchHealth,
}

/// `degraded`: everything works but search by meaning.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Degraded,
}

impl Service {
    /// Fails when the database does not answer.
    pub async fn health(&self) -> Result<Health> {
        self.store.ping().await?;
        let search = self.search_health().await;
        let ocr = if self.settings.ocr {
            // The first time, this runs tesseract.
            let languages = tokio::task::spawn_blocking(ocr_languages).await.map_err(Error::internal)?;
            languages.map_or("not_installed", |_| "tesseract")
        } else {
            "off"
        };
        Ok(Health {
            status: if search.problem.is_some() { Status::Degraded } else { Status::Ok },
            version: env!("CARGO_PKG_VERSION"),
            database: self.store.backend(),
            ocr,
            search,
        })
    }
}
