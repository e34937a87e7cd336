//! Long-lived child processes that read documents. A worker goes back to the pool only after a whole reply; one that
//! crashed, ran out of time or lost its caller is killed.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

use super::worker::{Reply, Request, WORKER_ARGUMENT};
use super::{Ocr, ReadOptions, check_size};
use crate::domain::{Contents, Limits};
use crate::error::{Code, Error, Result};

/// The worker stops tesseract itself, with a better message, if it is given this much longer.
const OCR_GRACE: Duration = Duration::from_secs(10);

pub struct Pool {
    /// Found once, since the answer changes when an upgrade replaces the file.
    program: io::Result<PathBuf>,
    turns: Semaphore,
    idle: Mutex<Vec<Worker>>,
}

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

enum Failure {
    Died,
    TimedOut(Duration),
}

impl Pool {
    /// Starts no process until one is needed.
    pub fn new(workers: usize) -> Self {
        Self { program: env::current_exe(), turns: Semaphore::new(workers.max(1)), idle: Mutex::default() }
    }

    pub async fn read(&self, bytes: &[u8], options: ReadOptions) -> Result<Contents> {
        match self.ask(bytes, options, None).await? {
            Reply::Contents(contents) => Ok(contents),
            _ => Err(Error::internal("a worker answered a read with something else")),
        }
    }

    /// A PNG of one page, counted from 1, with what was found drawn over it.
    pub async fn inspect(&self, bytes: &[u8], page: u32, options: ReadOptions) -> Result<Vec<u8>> {
        match self.ask(bytes, options, Some(page)).await? {
            Reply::Drawing(png) => BASE64_STANDARD.decode(png).map_err(Error::internal),
            _ => Err(Error::internal("a worker answered an inspection with something else")),
        }
    }

    async fn ask(&self, bytes: &[u8], options: ReadOptions, draw: Option<u32>) -> Result<Reply> {
        check_size(bytes.len() as u64, &options.limits)?;
        let mut request =
            serde_json::to_vec(&Request { length: bytes.len(), options, draw }).map_err(Error::internal)?;
        request.push(b'\n');
        let _turn = self.turns.acquire().await.map_err(Error::internal)?;
        let mut worker = self.worker()?;
        match worker.exchange(&request, bytes, &options.limits).await {
            Ok(reply) => {
                self.idle().push(worker);
                if let Reply::Refused(error) = reply { Err(error) } else { Ok(reply) }
            }
            Err(Failure::Died) => Err(worker.cause_of_death(&options.limits).await),
            Err(Failure::TimedOut(limit)) => Err(Error::new(
                Code::LimitExceeded,
                format!("Reading the file took more than {} s, which is the limit.", limit.as_secs_f32()),
                "Split the file or print it to a new PDF, or raise CROSSFOOT_MAX_READ_SECONDS.",
            )),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn worker(&self) -> Result<Worker> {
        while let Some(mut worker) = self.idle().pop() {
            if matches!(worker.process.try_wait(), Ok(None)) {
                return Ok(worker);
            }
        }
        let mut process = Command::new(self.program.as_ref().map_err(Error::internal)?)
            .arg(WORKER_ARGUMENT)
            // Printing a backtrace needs the memory that has just run out.
            .env_remove("RUST_BACKTRACE")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Ctrl-C is for the parent, which may want to finish the documents in hand.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()
            .map_err(|cause| Error::internal(format!("cannot start a reader process: {cause}")))?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).ok_or_else(|| Error::internal("a worker has no pipes"))?;
        Ok(Worker { process, input, output: BufReader::with_capacity(1 << 16, output) })
    }
}

impl Worker {
    async fn exchange(&mut self, request: &[u8], bytes: &[u8], limits: &Limits) -> Result<Reply, Failure> {
        let send = async {
            self.input.write_all(request).await?;
            self.input.write_all(bytes).await
        };
        let timed_out = |_| Failure::TimedOut(limits.read_time);
        timeout(limits.read_time, send).await.map_err(timed_out)?.map_err(|_| Failure::Died)?;
        let (mut remaining, mut in_ocr) = (limits.read_time, false);
        loop {
            let started = Instant::now();
            let allowed = if in_ocr { limits.ocr_time_per_page.saturating_add(OCR_GRACE) } else { remaining };
            let mut line = Vec::new();
            timeout(allowed, self.output.read_until(b'\n', &mut line))
                .await
                .map_err(timed_out)?
                .map_err(|_| Failure::Died)?;
            if !in_ocr {
                remaining = remaining.saturating_sub(started.elapsed());
            }
            match serde_json::from_slice(&line).map_err(|_| Failure::Died)? {
                Reply::Ocr(ocr) => in_ocr = matches!(ocr, Ocr::Started),
                reply => return Ok(reply),
            }
        }
    }

    async fn cause_of_death(mut self, limits: &Limits) -> Error {
        // If it is still alive, this ends it.
        drop(self.input);
        let mut last_words = String::new();
        if let Some(errors) = self.process.stderr.take() {
            errors.take(4096).read_to_string(&mut last_words).await.ok();
        }
        // What Rust's allocator prints before it aborts.
        if last_words.contains("memory allocation of") {
            return limits.memory_exceeded();
        }
        tracing::warn!("a reader process died: {last_words:?}");
        Error::new(
            Code::DamagedFile,
            "The file crashed the reader; it is probably damaged.",
            "Print it to a new PDF and send that.",
        )
    }
}
