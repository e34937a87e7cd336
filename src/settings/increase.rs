//! How to reach Increase. There is no default address, so a real bank is called only by someone who typed its name.

use std::num::NonZeroU32;
use std::time::Duration;

use url::{Host, Url};

use super::variables::{Secret, Variables};
use crate::error::{Code, Error, Result};

#[derive(Debug, Clone)]
pub struct IncreaseSettings {
    pub url: Url,
    pub api_key: Secret,
    pub timeout: Duration,
    /// How often the outbox is looked at.
    pub poll: Duration,
}

impl IncreaseSettings {
    pub(super) fn read(variables: &Variables) -> Result<Option<Self>> {
        let seconds = |name, default| -> Result<Duration> {
            let given = variables.parse::<NonZeroU32>(name, "a whole number above 0")?;
            Ok(Duration::from_secs(given.map_or(default, NonZeroU32::get).into()))
        };
        let refusal = |message| {
            Error::new(Code::InvalidSetting, message, "Set both CROSSFOOT_INCREASE_URL and CROSSFOOT_INCREASE_API_KEY.")
        };
        let url = variables.parse::<Url>("CROSSFOOT_INCREASE_URL", "an https:// address")?;
        match (url, variables.secret("CROSSFOOT_INCREASE_API_KEY")) {
            (None, None) => Ok(None),
            (Some(url), Some(api_key)) if is_private(&url) => Ok(Some(Self {
                url,
                api_key,
                timeout: seconds("CROSSFOOT_INCREASE_TIMEOUT_SECONDS", 30)?,
                poll: seconds("CROSSFOOT_INCREASE_POLL_SECONDS", 10)?,
            })),
            (Some(_), Some(_)) => Err(refusal("CROSSFOOT_INCREASE_URL must start with https://, except on loopback.")),
            _ => Err(refusal("Increase needs an address and a key, and only one is set.")),
        }
    }
}

fn is_private(url: &Url) -> bool {
    let loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    };
    url.scheme() == "https" || (url.scheme() == "http" && loopback)
}
