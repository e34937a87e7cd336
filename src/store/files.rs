//! The store's files in the home, which only their owner can read.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};

const OWNER_ONLY: u32 = 0o700;

pub fn create_private_dir(path: &Path) -> Result<()> {
    let create = || {
        DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)?;
        if fs::metadata(path)?.permissions().mode() & 0o077 != 0 {
            fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))?;
        }
        Ok(())
    };
    create().map_err(|error| unusable(path, error))
}

/// The real path of a file that, if it was missing, now exists whole and durably with these contents.
pub fn ensure_private_file(dir: &Path, name: &str, contents: &[u8]) -> Result<PathBuf> {
    let path = dir.join(name);
    let ensure = || {
        if !path.try_exists()? {
            let mut file = tempfile::NamedTempFile::new_in(dir)?;
            file.write_all(contents)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&path)?;
            File::open(dir)?.sync_all()?;
        }
        path.canonicalize()
    };
    ensure().map_err(|error| unusable(&path, error))
}

/// `BYTES` bytes from the system's secure generator.
pub fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(hex::encode(bytes))
}

pub fn unusable(path: &Path, error: io::Error) -> Error {
    Error::new(
        Code::InvalidSetting,
        format!("{} cannot be used: {error}.", path.display()),
        "Choose a home that you own and can write, with --home or CROSSFOOT_HOME.",
    )
}
