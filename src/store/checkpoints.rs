//! Signed notes, outside the database, of how far the audit chain has come. A chain cannot show that its own end was
//! cut off; a checkpoint can. The file and the log hold the same line, so either can be checked against.

use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::audit::AuditKey;
use crate::error::{Code, Error, Result};

const OPENING: &str = "audit checkpoint ";
const MAC_LENGTH: usize = 64;

pub struct Checkpoint {
    pub seq: i64,
    /// That of event `seq`.
    pub mac: String,
    signature: String,
}

impl Checkpoint {
    pub fn new(key: &AuditKey, seq: i64, mac: String) -> Self {
        Self { signature: key.sign(&format!("checkpoint {seq} {mac}")), seq, mac }
    }

    pub fn is_signed_by(&self, key: &AuditKey) -> bool {
        Self::new(key, self.seq, self.mac.clone()).signature == self.signature
    }

    /// One write in append mode, so that the lines of several processes do not mix.
    pub fn append_to(&self, path: &Path) -> Result<()> {
        open(path)?.write_all(format!("{self}\n").as_bytes()).map_err(|error| unusable(path, &error))
    }

    /// `None` for any other line of a log, and for one that a crash cut short.
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.rsplit_once(OPENING)?.1.split(|c: char| !c.is_ascii_alphanumeric() && c != '=');
        let mut value = |name| words.next()?.strip_prefix(name);
        let (seq, mac, signature) = (value("seq=")?.parse().ok()?, value("mac=")?, value("signature=")?);
        (signature.len() == MAC_LENGTH).then(|| Self { seq, mac: mac.into(), signature: signature.into() })
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPENING}seq={} mac={} signature={}", self.seq, self.mac, self.signature)
    }
}

pub fn open(path: &Path) -> Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path).map_err(|error| unusable(path, &error))
}

pub fn read(path: &Path) -> Result<Vec<Checkpoint>> {
    let read = || {
        let lines = BufReader::new(File::open(path)?).split(b'\n');
        let parsed = lines.map(|line| line.map(|line| Checkpoint::parse(&String::from_utf8_lossy(&line))));
        parsed.filter_map(Result::transpose).collect::<io::Result<_>>()
    };
    read().map_err(|error| unusable(path, &error))
}

fn unusable(path: &Path, error: &io::Error) -> Error {
    Error::new(
        Code::InvalidSetting,
        format!("The checkpoint file {} cannot be used: {error}.", path.display()),
        "Check the path and its permissions. CROSSFOOT_AUDIT_CHECKPOINTS names the file that Crossfoot writes.",
    )
}
