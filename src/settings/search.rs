//! The embedder and the index.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use super::Variables;
use crate::embed::{self, Config, Remote, Service};
use crate::error::{Code, Error, Result};

const MODEL: &str = "CROSSFOOT_EMBEDDING_MODEL";
const URL: &str = "CROSSFOOT_EMBEDDING_URL";

#[derive(Debug, Clone)]
pub struct SearchSettings {
    pub embedder: Config,
    /// The number of chunks from which a collection gets an HNSW graph.
    pub hnsw_from: u64,
}

type ReadConfig = fn(&Path, &Variables) -> Result<Config>;

impl SearchSettings {
    pub(super) fn read(home: &Path, variables: &Variables) -> Result<Self> {
        let embedders: [(&str, ReadConfig); 4] = [
            ("local", local),
            ("openai", |_, variables| remote(variables, Service::OpenAi, Some(embed::OPENAI_URL))),
            ("azure", |_, variables| {
                let api_version = variables.text("CROSSFOOT_EMBEDDING_API_VERSION").map(str::to_owned);
                remote(variables, Service::Azure { api_version }, None)
            }),
            ("hashing", |_, _| Ok(Config::Hashing)),
        ];
        Ok(Self {
            embedder: variables.choice("CROSSFOOT_EMBEDDER", &embedders)?.unwrap_or(local)(home, variables)?,
            hnsw_from: variables.parse("CROSSFOOT_HNSW_FROM", "a number of chunks")?.unwrap_or(50_000),
        })
    }
}

fn local(home: &Path, variables: &Variables) -> Result<Config> {
    let user = directories::BaseDirs::new();
    // No shell expands the `~` in a .env file.
    let path = |text: &str| match (text.strip_prefix("~/"), &user) {
        (Some(rest), Some(user)) => user.home_dir().join(rest),
        _ => PathBuf::from(text),
    };
    let per_user = || user.as_ref().map(|user| user.cache_dir().join("crossfoot/models"));
    let cache = variables.text("CROSSFOOT_MODEL_CACHE").map(path).or_else(per_user);
    Ok(Config::Local {
        model: path(variables.text(MODEL).unwrap_or(embed::DEFAULT_MODEL)).display().to_string(),
        cache: cache.unwrap_or_else(|| home.join("models")),
        hub: address(variables, "CROSSFOOT_MODEL_HUB")?.unwrap_or(embed::DEFAULT_HUB).to_owned(),
    })
}

fn remote(variables: &Variables, service: Service, usual_url: Option<&str>) -> Result<Config> {
    let missing = |name: &str, what: &str| {
        Error::new(Code::InvalidSetting, format!("This embedder needs {name}."), format!("Set it to {what}."))
    };
    let url =
        address(variables, URL)?.or(usual_url).ok_or_else(|| missing(URL, "https://RESOURCE.openai.azure.com"))?;
    let model = variables.text(MODEL).ok_or_else(|| missing(MODEL, "the name of the model or deployment"))?;
    let dimensions = variables.parse("CROSSFOOT_EMBEDDING_DIMENSIONS", "a whole number above 0")?;
    Ok(Config::Remote(Remote {
        service,
        url: url.to_owned(),
        key: variables.text("CROSSFOOT_EMBEDDING_API_KEY").map(str::to_owned),
        model: model.to_owned(),
        dimensions: dimensions.map(NonZeroU32::get),
    }))
}

fn address<'a>(variables: &'a Variables, name: &str) -> Result<Option<&'a str>> {
    let sound = |url: &str| url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    super::checked_secret(variables, name, "an http:// or https:// address", sound).map(|_| variables.text(name))
}
