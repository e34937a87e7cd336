//! A lock that processes share through a file. It ends when the file is dropped or its process dies.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(5);

/// Polls, since a thread blocked in the kernel could be neither cancelled nor left behind at exit.
pub async fn exclusive(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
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
