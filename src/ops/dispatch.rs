//! The one way to run an operation: authenticate, authorise, run, audit a refusal, log one line.

use std::sync::Arc;
use std::time::Instant;

use super::{Access, Arguments, Client, Context, Effect, Entry, Reply};
use crate::domain::{Caller, name_of};
use crate::error::{Code, Error, Result};
use crate::service::{Service, random_hex};

/// A message may quote an argument, which may be megabytes long.
const MAX_MESSAGE_BYTES: usize = 1_000;

#[derive(Clone)]
pub struct Dispatcher {
    service: Arc<Service>,
}

pub struct Outcome {
    /// Also in the call's log line.
    pub correlation_id: String,
    pub result: Result<Reply>,
}

impl Dispatcher {
    pub fn new(service: Arc<Service>) -> Self {
        Self { service }
    }

    pub fn service(&self) -> &Arc<Service> {
        &self.service
    }

    pub async fn authenticate(&self, client: &Client) -> Result<Caller> {
        client.authenticate(&self.service).await
    }

    /// `arguments` is awaited only once the caller is allowed, so a stranger's upload is never held in memory.
    /// The call runs to its end even if the client hangs up.
    pub async fn call(
        &self,
        entry: Entry,
        client: Client,
        arguments: impl Future<Output = Result<Arguments>> + Send + 'static,
    ) -> Outcome {
        let correlation_id = random_hex::<8>().unwrap_or_default();
        let (this, id) = (self.clone(), correlation_id.clone());
        let call = tokio::spawn(async move {
            let started = Instant::now();
            let (caller, result) = this.attempt(entry, client, arguments).await;
            let status = result.as_ref().map_or_else(|error| name_of(&error.code), |_| "ok".into());
            let (name, version, ms) = (entry.spec.name, entry.spec.version, started.elapsed().as_secs_f64() * 1e3);
            tracing::info!("id={id} caller={caller} operation={name} version={version} status={status} ms={ms:.1}");
            result
        });
        Outcome { correlation_id, result: call.await.unwrap_or_else(|panic| Err(Error::internal(panic))) }
    }

    async fn attempt(
        &self,
        entry: Entry,
        client: Client,
        arguments: impl Future<Output = Result<Arguments>>,
    ) -> (Caller, Result<Reply>) {
        let caller = match entry.spec.access {
            Access::Public => Caller::stranger(),
            _ => match self.authenticate(&client).await {
                Ok(caller) => caller,
                // Logged but not audited: a stranger must not be able to fill the disk.
                Err(error) => return (Caller::stranger(), Err(error)),
            },
        };
        let run = async {
            entry.spec.authorise(&caller)?;
            let Arguments { fields, upload } = arguments.await?;
            let cx = Context { service: &self.service, caller: &caller, transport: client.transport, upload };
            (entry.run)(fields, cx).await
        };
        let result = match run.await.map_err(shortened) {
            // A read that finds nothing or is mistyped was not refused.
            Err(error) if entry.spec.effect == Effect::Read && error.code != Code::Forbidden => Err(error),
            result => self.service.audited(&caller, entry.spec.name, result).await,
        };
        (caller, result)
    }
}

fn shortened(mut error: Error) -> Error {
    if error.message.len() > MAX_MESSAGE_BYTES {
        error.message.truncate(error.message.floor_char_boundary(MAX_MESSAGE_BYTES));
        error.message.push('…');
    }
    error
}
