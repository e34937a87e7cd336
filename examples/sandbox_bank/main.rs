//! A bank on loopback that speaks Increase's ACH API, moves no money, and can be told to misbehave.
//!
//! `cargo run --example sandbox_bank -- [PORT]`. docs/payments.md lists its routes.

mod bank;

use std::error::Error;
use std::net::Ipv4Addr;

use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).map_or(Ok(8766), |port| port.parse())?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("CROSSFOOT_INCREASE_URL=http://{}", listener.local_addr()?);
    println!("CROSSFOOT_INCREASE_API_KEY={}", bank::API_KEY);
    eprintln!("In policy.toml, set payments.increase.account_id to {}.", bank::ACCOUNT_ID);
    Ok(axum::serve(listener, bank::router()).await?)
}
