//! The home's `policy.toml`. Only a missing file means the defaults; one that cannot be read stops the program.

use std::path::Path;
use std::{fs, io};

use crate::domain::Policy;
use crate::error::{Code, Error, Result};

pub(super) fn load(home: &Path) -> Result<Policy> {
    let path = home.join("policy.toml");
    let policy = match fs::read(&path) {
        Ok(bytes) => Policy::parse(&encoding_rs::UTF_8.decode(&bytes).0),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Policy::default()),
        Err(error) => Err(error.to_string()),
    };
    policy.map_err(|cause| {
        let message = format!("{} cannot be used: {cause}.", path.display());
        Error::new(Code::InvalidSetting, message, "Correct the file; docs/policy.md lists every rule.")
    })
}
