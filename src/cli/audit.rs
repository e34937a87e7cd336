//! `crossfoot verify-audit`: local administration, straight on the database.

use std::fs::OpenOptions;
use std::io::{BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::Exit;
use super::output::{Format, unwritable};
use crate::error::Result;
use crate::service::Service;

#[derive(Args)]
pub struct VerifyAudit {
    /// Also check against this copy of the checkpoint file, or this log of a server. May be repeated
    #[arg(long, value_name = "FILE")]
    checkpoints: Vec<PathBuf>,
    /// Write the events to this file as JSON Lines, up to the first bad one
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

impl VerifyAudit {
    pub async fn run(self, service: &Service, format: Format) -> Exit {
        let events = match &self.export {
            None => service.verify_audit(&self.checkpoints, &mut |_| Ok(())).await?,
            Some(path) => self.export_to(service, path).await?,
        };
        format.show(&json!({"intact": true, "events": events}), |_| format!("OK: {events} audit events, chain intact"))
    }

    async fn export_to(&self, service: &Service, path: &Path) -> Result<i64> {
        let failed = |error| unwritable(path, &error);
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path);
        let mut file = BufWriter::new(file.map_err(failed)?);
        let events =
            service.verify_audit(&self.checkpoints, &mut |line| writeln!(file, "{line}").map_err(failed)).await;
        file.flush().map_err(failed)?;
        events
    }
}
