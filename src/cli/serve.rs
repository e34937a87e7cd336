//! `crossfoot serve` and `crossfoot mcp`: the commands that stay running, and embed and pay in the background.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use clap::Args;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Exit;
use crate::error::Error;
use crate::ops::Dispatcher;
use crate::{mcp, rest};

/// How long calls under way may take to finish after a signal.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    /// The address to listen on; port 0 picks a free one. Beyond loopback, a key must exist
    #[arg(long, default_value = "127.0.0.1:8765", value_name = "HOST:PORT", value_parser = address)]
    bind: SocketAddr,
}

impl Serve {
    pub async fn run(self, dispatcher: Dispatcher) -> Exit {
        let service = dispatcher.service().clone();
        let listener = rest::bind(&service, self.bind).await?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::internal)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(Error::internal)?;
        service.embed_in_background();
        service.pay_in_background()?;
        let address = listener.local_addr().map_err(Error::internal)?;
        tracing::info!("listening on http://{address} with the home {}", service.settings().home.display());

        let stop = CancellationToken::new();
        let overdue = async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            stop.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = rest::serve(dispatcher, listener, stop.clone().cancelled_owned()) => served.map_err(Error::internal)?,
            () = overdue => tracing::warn!("stopped with calls still under way"),
        }
        Ok(())
    }
}

pub async fn stdio(dispatcher: Dispatcher) -> Exit {
    dispatcher.service().embed_in_background();
    dispatcher.service().pay_in_background()?;
    Ok(mcp::serve_stdio(dispatcher).await?)
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().map_err(|error| format!("{error}; write it like 127.0.0.1:8765"))?.next();
    first.ok_or_else(|| "the name has no address".into())
}
