//! What tells one model's vectors from another's.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelId {
    pub name: String,
    /// `None` where the weights are not ours to read.
    pub weights_sha256: Option<String>,
    pub dimension: usize,
}

impl ModelId {
    /// Refuses vectors of `other` beside those of `self`. The same weights under another name are the same model.
    pub fn admit(&self, other: &Self) -> Result<()> {
        let named_alike = self.weights_sha256.is_some() || self.name == other.name;
        if named_alike && self.weights_sha256 == other.weights_sha256 && self.dimension == other.dimension {
            return Ok(());
        }
        Err(Error::new(
            Code::ModelMismatch,
            format!("The stored vectors were made by {self}, but the settings choose another model, {}.", other.name),
            "Run `crossfoot reindex` to embed everything with the chosen model, or restore the earlier settings.",
        ))
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} dimensions", self.name, self.dimension)?;
        if let Some(hash) = &self.weights_sha256 {
            write!(f, ", weights {hash:.12}")?;
        }
        f.write_str(")")
    }
}
