//! What an operator sets. Everything is read and checked once, at start; a bad value stops the program.

mod increase;
mod policy;
mod search;
mod variables;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

pub use increase::IncreaseSettings;
pub use search::SearchSettings;
pub use variables::{Secret, Variables};

use crate::domain::{DateOrder, Limits, Locale, Policy};
use crate::error::{Code, Error, Result};
use variables::bad_value;

const MB: u64 = 1024 * 1024;
const MIN_AUDIT_KEY_LENGTH: usize = 32;

#[derive(Debug, Clone)]
pub struct Settings {
    pub home: PathBuf,
    /// A PostgreSQL URL; without one the store is SQLite in the home.
    pub database_url: Option<Secret>,
    /// Whom the CLI and MCP over stdio act as.
    pub api_key: Option<Secret>,
    pub audit_key: Option<Secret>,
    /// The file to which signed checkpoints of the audit log are appended.
    pub audit_checkpoints: PathBuf,
    /// The names, besides loopback, by which the server may be reached. Lower case and without a port.
    pub allowed_hosts: Vec<String>,
    pub profile: Profile,
    pub limits: Limits,
    pub locale: Locale,
    /// Whether to use OCR where it is installed.
    pub ocr: bool,
    /// How many documents are read at once.
    pub workers: NonZeroUsize,
    pub search: SearchSettings,
    pub increase: Option<IncreaseSettings>,
    pub policy: Policy,
}

/// Which tools a process offers over MCP. It grants nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Documents,
    Payables,
    Purchase,
    Sales,
    Accounts,
    All,
}

const PROFILES: [(&str, Profile); 6] = [
    ("documents", Profile::Documents),
    ("payables", Profile::Payables),
    ("purchase", Profile::Purchase),
    ("sales", Profile::Sales),
    ("accounts", Profile::Accounts),
    ("all", Profile::All),
];

impl Settings {
    /// Reads the environment and the home's `.env`. It creates nothing.
    pub fn load(home: Option<PathBuf>) -> Result<Self> {
        let from_environment = || std::env::var_os("CROSSFOOT_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = resolve_home(home.or_else(from_environment))?;
        let variables = Variables::load(&home)?;
        Self::read(home, &variables)
    }

    pub fn read(home: PathBuf, variables: &Variables) -> Result<Self> {
        let date_orders = [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Ok(Self {
            search: SearchSettings::read(&home, variables)?,
            policy: policy::load(&home)?,
            audit_checkpoints: home.join(variables.text("CROSSFOOT_AUDIT_CHECKPOINTS").unwrap_or("audit.checkpoints")),
            increase: IncreaseSettings::read(variables)?,
            home,
            database_url: checked_secret(variables, "CROSSFOOT_DATABASE_URL", "a postgres:// URL", |url| {
                url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "postgres" | "postgresql"))
            })?,
            api_key: variables.secret("CROSSFOOT_API_KEY"),
            audit_key: checked_secret(variables, "CROSSFOOT_AUDIT_KEY", "at least 32 random characters", |key| {
                key.len() >= MIN_AUDIT_KEY_LENGTH
            })?,
            allowed_hosts: allowed_hosts(variables)?,
            profile: variables.choice("CROSSFOOT_PROFILE", &PROFILES)?.unwrap_or(Profile::Payables),
            limits: limits(variables)?,
            locale: Locale {
                currency: variables.parse("CROSSFOOT_DEFAULT_CURRENCY", "an ISO 4217 code such as EUR")?,
                date_order: variables.choice("CROSSFOOT_DATE_ORDER", &date_orders)?,
            },
            ocr: variables.choice("CROSSFOOT_OCR", &[("auto", true), ("off", false)])?.unwrap_or(true),
            workers: variables.parse("CROSSFOOT_WORKERS", "a whole number above 0")?.unwrap_or_else(cores),
        })
    }

    /// The truth: the database and the audit key.
    pub fn data_dir(&self) -> PathBuf {
        self.home.join("data")
    }

    /// Derived from the store, and rebuilt when it is missing.
    pub fn index_dir(&self) -> PathBuf {
        self.home.join("index")
    }
}

fn resolve_home(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let user = directories::BaseDirs::new();
    let home = match chosen {
        // No shell expands the `~` in an MCP client's configuration.
        Some(path) => match path.strip_prefix("~") {
            Ok(rest) => user.map(|user| user.home_dir().join(rest)),
            Err(_) => std::path::absolute(path).ok(),
        },
        None => user.map(|user| user.data_local_dir().join("crossfoot")),
    };
    home.ok_or_else(|| {
        Error::new(Code::InvalidSetting, "No home folder could be found.", "Pass --home or set CROSSFOOT_HOME.")
    })
}

/// The error leaves the value out.
fn checked_secret(
    variables: &Variables,
    name: &str,
    expected: &str,
    sound: fn(&str) -> bool,
) -> Result<Option<Secret>> {
    match variables.secret(name) {
        Some(secret) if !sound(secret.expose()) => {
            Err(Error::new(Code::InvalidSetting, format!("{name} is not {expected}."), "Correct it, or unset it."))
        }
        secret => Ok(secret),
    }
}

fn allowed_hosts(variables: &Variables) -> Result<Vec<String>> {
    const NAME: &str = "CROSSFOOT_ALLOWED_HOSTS";
    let entries = variables.text(NAME).unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries
        .map(|entry| match url::Host::parse(entry) {
            Ok(host) if !entry.contains('*') => Ok(host.to_string()),
            _ => Err(bad_value(NAME, entry, "host names separated by commas, without scheme, port or wildcard")),
        })
        .collect()
}

fn limits(variables: &Variables) -> Result<Limits> {
    let count = |name| variables.parse::<NonZeroU32>(name, "a whole number above 0").map(|n| n.map(NonZeroU32::get));
    let megabytes = |name| count(name).map(|n| n.map(|n| u64::from(n) * MB));
    let seconds = |name| count(name).map(|n| n.map(|n| Duration::from_secs(n.into())));
    let default = Limits::default();
    Ok(Limits {
        file_bytes: megabytes("CROSSFOOT_MAX_FILE_MB")?.unwrap_or(default.file_bytes),
        pages: count("CROSSFOOT_MAX_PAGES")?.unwrap_or(default.pages),
        memory_bytes: megabytes("CROSSFOOT_MAX_MEMORY_MB")?.unwrap_or(default.memory_bytes),
        read_time: seconds("CROSSFOOT_MAX_READ_SECONDS")?.unwrap_or(default.read_time),
        ocr_time_per_page: seconds("CROSSFOOT_MAX_OCR_SECONDS")?.unwrap_or(default.ocr_time_per_page),
    })
}
