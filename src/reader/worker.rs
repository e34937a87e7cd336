//! The child's side of the pool. A request is a line of JSON and then the file; replies are lines of JSON.

use std::io::{self, BufRead, Read, Write};
use std::process::exit;
use std::sync::mpsc;
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::{Ocr, ReadOptions, drawing, pipeline};
use crate::domain::Contents;
use crate::error::{Error, Result};

/// The hidden first argument that makes the program a worker.
pub const WORKER_ARGUMENT: &str = "read-worker";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub length: usize,
    pub options: ReadOptions,
    /// The page to draw, in place of returning the contents.
    pub draw: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Ocr(Ocr),
    Contents(Contents),
    /// A PNG, in base64.
    Drawing(String),
    Refused(Error),
}

/// Serves requests until the parent closes the pipe or dies, even if that is in the middle of a document.
pub fn serve_worker() -> ! {
    let (sender, requests) = mpsc::sync_channel(0);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while receive(&mut input).is_some_and(|request| sender.send(request).is_ok()) {}
        exit(0)
    });
    limit(Resource::Core, 0);
    for (request, bytes) in requests {
        limit(Resource::Data, request.options.limits.memory_bytes);
        send(&answer(&request, &bytes).unwrap_or_else(Reply::Refused));
    }
    exit(0)
}

fn receive(input: &mut impl BufRead) -> Option<(Request, Vec<u8>)> {
    let mut line = String::new();
    input.read_line(&mut line).ok()?;
    let request: Request = serde_json::from_str(&line).ok()?;
    let mut bytes = Vec::with_capacity(request.length);
    (input.take(request.length as u64).read_to_end(&mut bytes).ok()? == request.length).then_some((request, bytes))
}

fn answer(request: &Request, bytes: &[u8]) -> Result<Reply> {
    let (contents, layouts) = pipeline::read(bytes, &request.options, &mut |ocr| send(&Reply::Ocr(ocr)))?;
    Ok(match request.draw {
        None => Reply::Contents(contents),
        Some(page) => Reply::Drawing(BASE64_STANDARD.encode(drawing::png(
            bytes,
            page,
            &contents,
            &layouts,
            &request.options.limits,
        )?)),
    })
}

fn send(reply: &Reply) {
    let sent = serde_json::to_vec(reply).map_err(io::Error::from).and_then(|mut line| {
        line.push(b'\n');
        io::stdout().write_all(&line)
    });
    if sent.is_err() {
        exit(1);
    }
}

fn limit(resource: Resource, most: u64) {
    let maximum = getrlimit(resource).maximum;
    // Linux cannot refuse a soft limit under the hard one. Systems that do refuse it still have the time limit.
    setrlimit(resource, Rlimit { current: Some(most.min(maximum.unwrap_or(u64::MAX))), maximum }).ok();
}
