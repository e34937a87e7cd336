//! The command line. Results go to stdout; progress, logs and errors go to stderr.

mod admin;
mod approvals;
mod audit;
mod call;
mod documents;
mod extract;
mod import;
mod ingest;
mod inputs;
mod output;
mod reading;
mod search;
mod serve;

use std::future::ready;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::Value;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::error::{Code, Error, Result};
use crate::ops::{Arguments, Client, Dispatcher, Entry, Operation, Reply};
use crate::service::Service;
use crate::settings::Settings;
use output::Format;

/// Reads supplier invoices, makes them searchable and proves their arithmetic.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// The folder for data, index and .env [default: CROSSFOOT_HOME, or else the user's data directory]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Print JSON instead of tables
    #[arg(long, global = true)]
    json: bool,
    /// Log each call to stderr, as serve, mcp and call always do
    #[arg(long, short, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  crossfoot extract invoice.pdf
  crossfoot ingest invoices/
  crossfoot search late payment penalty
  crossfoot call list_invoices '{\"verdict\": \"invalid\"}'";

#[derive(Subcommand)]
enum Command {
    /// Read invoices and check their arithmetic, storing nothing
    Extract(extract::Extract),
    /// Draw what was found on a page over it, as a PNG
    Inspect(extract::Inspect),
    #[command(flatten)]
    InHome(HomeCommand),
}

/// The commands that open the store.
#[derive(Subcommand)]
enum HomeCommand {
    /// Store files and folders, and make them searchable
    Ingest(ingest::Ingest),
    /// Search stored documents by keyword and meaning
    Search(search::Search),
    /// List, show, download or delete stored documents
    #[command(subcommand)]
    Documents(documents::Documents),
    /// Load suppliers, items, cost centres, orders or receipts from CSV or XLSX
    Import(import::Import),
    /// Serve REST, MCP at /mcp and Swagger UI at /docs
    Serve(serve::Serve),
    /// Serve MCP over stdin and stdout
    Mcp,
    /// Run any operation and print its result or error as JSON
    Call(call::Call),
    /// Show what an approval covers, and approve it; needs a person's CROSSFOOT_API_KEY
    Approve(approvals::Approve),
    /// Show what an approval covers, and reject its invoice; needs a person's CROSSFOOT_API_KEY
    Reject(approvals::Decision),
    /// Add or list the people who may hold keys
    #[command(subcommand)]
    Users(admin::Users),
    /// Create, list or revoke API keys
    #[command(subcommand)]
    Keys(admin::Keys),
    /// Rebuild the index from the store, and embed again with the current model
    Reindex,
    /// Fill an empty home with an invented company, its keys and its invoices
    Seed,
    /// Check the audit log, its checkpoints, and the approvals and payments that it records
    VerifyAudit(audit::VerifyAudit),
}

enum Failure {
    Error(Error),
    /// Some inputs failed, and each was reported in its place.
    Reported,
    /// Whoever was reading stdout has stopped, as `head` does.
    PipeClosed,
}

type Exit = Result<(), Failure>;

/// An open home, and who is at the keyboard.
struct Session {
    dispatcher: Dispatcher,
    client: Client,
    format: Format,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let (is_call, is_server) = match cli.command {
        Command::InHome(HomeCommand::Call(_)) => (true, false),
        Command::InHome(HomeCommand::Serve(_) | HomeCommand::Mcp) => (false, true),
        _ => (false, false),
    };
    // A server's stdout is never for errors: over stdio it is the protocol.
    let format = if is_call || (cli.json && !is_server) { Format::Json } else { Format::Text };
    log_to_stderr(if is_call || is_server || cli.verbose { Level::INFO } else { Level::WARN });
    match run(cli, format) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        // What a shell reports for a process that SIGPIPE ended.
        Err(Failure::PipeClosed) => ExitCode::from(141),
        Err(Failure::Error(error)) => {
            format.report(&error);
            ExitCode::from(if matches!(error.code, Code::InvalidArgument | Code::InvalidSetting) { 2 } else { 1 })
        }
    }
}

fn run(cli: Cli, format: Format) -> Exit {
    let settings = Settings::load(cli.home)?;
    let mut builder = match cli.command {
        Command::InHome(_) => tokio::runtime::Builder::new_multi_thread(),
        // Child processes do all the work.
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build().map_err(Error::internal)?;
    let exit = runtime.block_on(async {
        match cli.command {
            Command::Extract(command) => command.run(&settings, format).await,
            Command::Inspect(command) => command.run(&settings, format).await,
            Command::InHome(command) => command.run(settings, format).await,
        }
    });
    // Waiting would mean waiting for a read of stdin, or for vectors that the next process will make.
    runtime.shutdown_background();
    exit
}

impl HomeCommand {
    async fn run(self, settings: Settings, format: Format) -> Exit {
        let service = Service::open(settings).await?;
        let client = Client::of_process(&service, false);
        let session = Session { dispatcher: Dispatcher::new(service.clone()), client, format };
        let exit = match self {
            Self::Ingest(command) => command.run(&session).await,
            Self::Search(command) => command.run(&session).await,
            Self::Documents(command) => command.run(&session).await,
            Self::Import(command) => command.run(&session).await,
            Self::Serve(command) => command.run(session.dispatcher).await,
            Self::Mcp => serve::stdio(session.dispatcher).await,
            Self::Call(command) => command.run(&session).await,
            Self::Approve(command) => command.run(&session).await,
            Self::Reject(command) => command.reject(&session).await,
            Self::Users(command) => command.run(&service, format).await,
            Self::Keys(command) => command.run(&service, format).await,
            Self::VerifyAudit(command) => command.run(&service, format).await,
            Self::Seed => admin::seed(&service, format).await,
            Self::Reindex => search::reindex(&service, format).await,
        };
        service.close().await;
        exit
    }
}

impl Session {
    async fn dispatch(
        &self,
        entry: Entry,
        arguments: impl Future<Output = Result<Arguments>> + Send + 'static,
    ) -> Result<Reply> {
        self.dispatcher.call(entry, self.client.clone(), arguments).await.result
    }

    async fn reply<O: Operation>(&self, fields: Value) -> Result<Reply> {
        self.dispatch(Entry::of::<O>(), ready(Arguments::from_value(fields))).await
    }

    async fn call<O: Operation>(&self, fields: Value) -> Result<Value> {
        self.reply::<O>(fields).await.map(Reply::into_json)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

fn log_to_stderr(level: Level) {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let filter = Targets::new().with_target("crossfoot", level).with_default(Level::ERROR);
    tracing_subscriber::registry().with(lines).with(filter).init();
}
