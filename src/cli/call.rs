//! `crossfoot call`: any operation, with JSON in and out.

use clap::Args;
use tokio::io::AsyncReadExt;

use super::{Exit, Session, output, search};
use crate::error::{Code, Error, Result};
use crate::ops::{self, Arguments, IngestDocument, OPERATIONS, Operation};

#[derive(Args)]
pub struct Call {
    /// The operation's name, such as list_invoices
    tool: String,
    /// Its arguments as a JSON object, or - to read them from stdin
    #[arg(default_value = "{}", value_name = "JSON")]
    arguments: String,
}

impl Call {
    pub async fn run(self, session: &Session) -> Exit {
        let entry = ops::find(&self.tool).ok_or_else(|| {
            let names: Vec<_> = OPERATIONS.iter().map(|entry| entry.spec.name).collect();
            let next = format!("Use one of: {}.", names.join(", "));
            Error::new(Code::InvalidArgument, format!("There is no operation {:?}.", self.tool), next)
        })?;
        let result = session.dispatch(*entry, arguments(self.arguments)).await?.into_json();
        output::print_json(&result)?;
        if entry.spec.name == IngestDocument::SPEC.name {
            let collection = serde_json::from_value(result["collection"].clone()).map_err(Error::internal)?;
            search::finish_embedding(session, &collection).await?;
        }
        Ok(())
    }
}

async fn arguments(text: String) -> Result<Arguments> {
    if text != "-" {
        return Arguments::from_json(text.as_bytes());
    }
    let mut bytes = Vec::new();
    tokio::io::stdin().read_to_end(&mut bytes).await.map_err(Error::internal)?;
    Arguments::from_json(&bytes)
}
