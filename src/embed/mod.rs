//! Text becomes vectors of unit length.

mod config;

pub use config::{Config, DEFAULT_HUB, DEFAULT_MODEL, OPENAI_URL, Remote, Service};
