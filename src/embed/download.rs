//! Finds a model's files in a folder, in the user's cache or on the hub.
//!
//! A file enters the cache whole or not at all, and the default model's files only with their known hashes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::StatusCode;
use sha2::{Digest, Sha256};

use super::{DEFAULT_MODEL, root_cause, unavailable};
use crate::error::{Error, Result};

const TOKENIZER: &str = "tokenizer.json";
/// In order of preference.
const WEIGHTS: [&str; 3] = ["onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
const DEFAULT_HASHES: [(&str, &str); 2] = [
    (TOKENIZER, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    (WEIGHTS[0], "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Files {
    pub folder: PathBuf,
    pub tokenizer: Blob,
    pub weights: Blob,
}

pub(super) struct Blob {
    pub bytes: Vec<u8>,
    pub sha256: String,
}

/// Calls `downloading` before it turns to the network.
pub(super) async fn locate(model: &str, cache: &Path, hub: &str, downloading: impl FnOnce()) -> Result<Files> {
    if Path::new(model).is_dir() || !is_hub_name(model) {
        return read(PathBuf::from(model), model).await?.ok_or_else(|| {
            unavailable(
                format!("{model} is not a folder that holds {TOKENIZER} and one of {}.", WEIGHTS.join(", ")),
                "Set CROSSFOOT_EMBEDDING_MODEL to such a folder, or to a hub name of the form owner/model.",
            )
        });
    }
    let folder = cache.join(model);
    if let Some(files) = read(folder.clone(), model).await? {
        return Ok(files);
    }
    downloading();
    download(model, &folder, hub).await.map_err(|cause| {
        unavailable(
            format!("The embedding model {model} could not be downloaded: {cause}."),
            "Allow access to the model hub, or set CROSSFOOT_EMBEDDING_MODEL to a folder that holds the model.",
        )
    })
}

fn is_hub_name(model: &str) -> bool {
    let plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    model.split_once('/').is_some_and(|(owner, name)| plain(owner) && plain(name))
}

fn as_published(model: &str, file: &str, sha256: &str) -> bool {
    model != DEFAULT_MODEL || DEFAULT_HASHES.contains(&(file, sha256))
}

/// `None` if a file is missing or is not the one published.
async fn read(folder: PathBuf, model: &str) -> Result<Option<Files>> {
    let model = model.to_owned();
    let files = tokio::task::spawn_blocking(move || {
        let blob = |file: &str| {
            let bytes = fs::read(folder.join(file)).ok()?;
            let sha256 = hex::encode(Sha256::digest(&bytes));
            as_published(&model, file, &sha256).then_some(Blob { bytes, sha256 })
        };
        Some(Files { tokenizer: blob(TOKENIZER)?, weights: WEIGHTS.into_iter().find_map(blob)?, folder })
    });
    files.await.map_err(Error::internal)
}

async fn download(model: &str, folder: &Path, hub: &str) -> io::Result<Files> {
    let cached = async || read(folder.to_owned(), model).await.map_err(io::Error::other);
    fs::create_dir_all(folder.join("onnx"))
        .map_err(|error| io::Error::other(format!("{} cannot be created ({error})", folder.display())))?;
    let _lock = crate::lock::exclusive(&folder.join("download.lock")).await?;
    // Another process may have finished while this one waited for the lock.
    if let Some(files) = cached().await? {
        return Ok(files);
    }
    let client = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(STALL_TIMEOUT);
    let client = client.build().map_err(network)?;
    for choices in [&[TOKENIZER][..], &WEIGHTS] {
        let (file, response) = first_offered(&client, hub, model, choices).await?;
        save(response, model, file, folder).await?;
    }
    cached().await?.ok_or_else(|| io::Error::other("its files vanished from the cache"))
}

async fn first_offered<'a>(
    client: &reqwest::Client,
    hub: &str,
    model: &str,
    choices: &[&'a str],
) -> io::Result<(&'a str, reqwest::Response)> {
    for file in choices {
        let url = format!("{}/{model}/resolve/main/{file}", hub.trim_end_matches('/'));
        let response = client.get(url).send().await.map_err(network)?;
        match response.status() {
            StatusCode::OK => return Ok((file, response)),
            StatusCode::NOT_FOUND => {}
            status => return Err(io::Error::other(format!("the hub answered {status} for {file}"))),
        }
    }
    Err(io::Error::other(format!("the hub has no {}", choices.join(" or "))))
}

async fn save(mut response: reqwest::Response, model: &str, file: &str, folder: &Path) -> io::Result<()> {
    let style = ProgressStyle::with_template("Downloading {msg} {wide_bar} {bytes}/{total_bytes}");
    let bar = response.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style.map_err(io::Error::other)?).with_message(format!("{model}/{file}"));
    if bar.is_hidden() {
        tracing::info!("downloading {model}/{file}");
    }
    // The lock makes one name enough, so an interrupted download leaves one file at most.
    let partial = folder.join("download.part");
    let (mut output, mut hash) = (File::create(&partial)?, Sha256::new());
    while let Some(bytes) = response.chunk().await.map_err(network)? {
        output.write_all(&bytes)?;
        hash.update(&bytes);
        bar.inc(bytes.len() as u64);
    }
    bar.finish_and_clear();
    if !as_published(model, file, &hex::encode(hash.finalize())) {
        fs::remove_file(&partial)?;
        return Err(io::Error::other(format!("{file} does not have the expected SHA-256 hash")));
    }
    output.sync_all()?;
    fs::rename(partial, folder.join(file))
}

fn network(error: reqwest::Error) -> io::Error {
    io::Error::other(root_cause(error))
}
