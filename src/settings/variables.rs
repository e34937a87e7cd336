//! The `CROSSFOOT_*` variables: the environment first, then the home's `.env`. An empty value counts as unset.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs, io};

use crate::error::{Code, Error, Result};

const PREFIX: &str = "CROSSFOOT_";
/// Lists every variable, which a test checks.
const EXAMPLE: &str = include_str!("../../.env.example");

#[derive(Default)]
pub struct Variables(BTreeMap<String, String>);

/// A value that `Debug` does not show.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(secret)")
    }
}

/// Of two values for one name, the later one wins.
impl<N: Into<String>, V: AsRef<str>> FromIterator<(N, V)> for Variables {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().map(|(name, value)| (name.into(), value.as_ref().trim().to_owned()));
        Self(pairs.filter(|(_, value)| !value.is_empty()).collect())
    }
}

impl Variables {
    pub(super) fn load(home: &Path) -> Result<Self> {
        let environment = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        let variables: Self = env_file(&home.join(".env"))?.into_iter().chain(environment).collect();
        for name in variables.0.keys().filter(|name| is_misspelt(name)) {
            tracing::warn!("{name} is not a setting and has no effect; .env.example lists those that exist");
        }
        Ok(variables)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn secret(&self, name: &str) -> Option<Secret> {
        self.text(name).map(|value| Secret(value.into()))
    }

    /// `expected` completes the sentence "Set it to …".
    pub fn parse<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>> {
        self.text(name).map(|value| value.parse().map_err(|_| bad_value(name, value, expected))).transpose()
    }

    /// The value that stands beside the given word, whatever its case.
    pub fn choice<T: Clone>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value));
        chosen.map(|(_, choice)| Some(choice.clone())).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            bad_value(name, value, &format!("one of {}", words.join(", ")))
        })
    }
}

pub(super) fn bad_value(name: &str, value: &str, expected: &str) -> Error {
    Error::new(
        Code::InvalidSetting,
        format!("{name} cannot be {value:?}."),
        format!("Set it to {expected}, or unset it."),
    )
}

fn is_misspelt(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|rest| !rest.starts_with("TEST_")) && !EXAMPLE.contains(&format!("{name}="))
}

fn env_file(path: &Path) -> Result<Vec<(String, String)>> {
    let unreadable = |cause: String, next: &str| {
        Error::new(Code::InvalidSetting, format!("{} cannot be read: {cause}.", path.display()), next)
    };
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Err(error) => return Err(unreadable(error.to_string(), "Check the file and the folder that holds it.")),
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // The parser's own message quotes the line, which may hold a secret.
    let malformed = |number: usize| {
        let next = "Write each setting as NAME=value, with single quotes around a value that has spaces or $.";
        unreadable(format!("setting number {} is malformed", number + 1), next)
    };
    dotenvy::from_read_iter(text.as_bytes()).enumerate().map(|(at, pair)| pair.map_err(|_| malformed(at))).collect()
}
