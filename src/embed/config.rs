//! Which embedder an operator chose.

use std::fmt;
use std::path::PathBuf;

pub const DEFAULT_MODEL: &str = "Xenova/all-MiniLM-L6-v2";
pub const DEFAULT_HUB: &str = "https://huggingface.co";
pub const OPENAI_URL: &str = "https://api.openai.com/v1";

#[derive(Debug, Clone)]
pub enum Config {
    /// An ONNX model run in this process. `model` is a folder, or a name on `hub` that is downloaded into `cache`.
    Local {
        model: String,
        cache: PathBuf,
        hub: String,
    },
    Remote(Remote),
    /// Hashed words: no model, no network, and no sense of meaning.
    Hashing,
}

#[derive(Clone)]
pub struct Remote {
    pub service: Service,
    pub url: String,
    pub key: Option<String>,
    /// On Azure, the deployment.
    pub model: String,
    pub dimensions: Option<u32>,
}

#[derive(Debug, Clone)]
pub enum Service {
    /// OpenAI, or any server that speaks its protocol.
    OpenAi,
    /// With an `api_version`, the dated paths; without, the v1 API.
    Azure { api_version: Option<String> },
}

impl Config {
    pub fn provider(&self) -> &'static str {
        match self {
            Self::Local { .. } => "local",
            Self::Remote(Remote { service: Service::OpenAi, .. }) => "openai",
            Self::Remote(Remote { service: Service::Azure { .. }, .. }) => "azure",
            Self::Hashing => "hashing",
        }
    }

    pub fn model(&self) -> &str {
        match self {
            Self::Local { model, .. } | Self::Remote(Remote { model, .. }) => model,
            Self::Hashing => "hashing",
        }
    }
}

/// Leaves out the key, and the address, which may hold a password.
impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("service", &self.service).field("model", &self.model).finish_non_exhaustive()
    }
}
