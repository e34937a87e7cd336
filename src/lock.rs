//! A lock that processes share through a file. It ends when the file is dropped or its process dies.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(5);

/// Polls, since a thread blocked in the kernel could be neither cancelled nor left behind at exit.
/// A missing folder is created for its owner alone.
pub async fn exclusive(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    let file = File::options().create(true).append(true).open(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(POLL).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}
