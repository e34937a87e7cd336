//! Embeddings from OpenAI, Azure OpenAI or a compatible server.
//!
//! async-openai supplies addresses, headers and message types. Requests are sent from here, because its own
//! retries ignore `retry-after-ms` and `x-should-retry`, repeat some billing refusals and wait without limit.

use std::time::Duration;

use async_openai::config::{AzureConfig, Config, OpenAIConfig};
use async_openai::types::embeddings::{CreateEmbeddingRequest, Embedding, EmbeddingInput, EncodingFormat};
use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, Url};
use serde::Deserialize;

use super::{Remote, Service, root_cause, unavailable};
use crate::error::{Error, Result};

const MOST_INPUTS: usize = 2_048;
/// The service counts tokens, and a token is at least one byte.
const MOST_BYTES: usize = 300_000;
const TIMEOUT: Duration = Duration::from_secs(60);
const BACKOFF: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const BILLING: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "billing_not_active",
];

pub(super) struct Client {
    http: reqwest::Client,
    url: Url,
    settings: Remote,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

struct Failure {
    error: Error,
    retry: bool,
    asked_to_wait: Option<Duration>,
}

impl Client {
    pub fn new(settings: Remote) -> Result<Self> {
        let key = settings.key.as_deref().unwrap_or_default();
        HeaderValue::from_str(key).map_err(|_| {
            unavailable("The embedding key holds characters that no key has.", "Correct CROSSFOOT_EMBEDDING_API_KEY.")
        })?;
        let base = settings.url.trim_end_matches('/');
        let openai = |base: &str| {
            Box::new(OpenAIConfig::new().with_api_base(base).with_api_key(key).with_org_id("").with_project_id(""))
        };
        // The Azure portal shows an endpoint both with and without its path.
        let resource = base.trim_end_matches("/v1").trim_end_matches("/openai");
        let config: Box<dyn Config> = match &settings.service {
            Service::OpenAi => openai(base),
            Service::Azure { api_version: None } => openai(&format!("{resource}/openai/v1")),
            Service::Azure { api_version: Some(version) } => {
                let config = AzureConfig::new().with_api_base(resource).with_api_key(key);
                Box::new(config.with_deployment_id(&settings.model).with_api_version(version))
            }
        };
        let mut url = Url::parse(&config.url("/embeddings")).map_err(|error| {
            unavailable(format!("The embedding address is no URL: {error}."), "Correct CROSSFOOT_EMBEDDING_URL.")
        })?;
        for (name, value) in config.query() {
            url.query_pairs_mut().append_pair(name, value);
        }
        let headers = if key.is_empty() { HeaderMap::new() } else { config.headers() };
        // A redirect would carry Azure's `api-key` header to another host.
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
        let http = http.default_headers(headers).timeout(TIMEOUT).build().map_err(Error::internal)?;
        Ok(Self { http, url, settings })
    }

    pub async fn embed(&self, mut texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        while !texts.is_empty() {
            let mut bytes = 0;
            let fitting = texts.iter().take(MOST_INPUTS).take_while(|text| {
                bytes += text.len();
                bytes <= MOST_BYTES
            });
            let (batch, rest) = texts.split_at(fitting.count().max(1));
            vectors.extend(self.embed_batch(batch).await?);
            texts = rest;
        }
        Ok(vectors)
    }

    async fn embed_batch(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let request = CreateEmbeddingRequest {
            model: self.settings.model.clone(),
            input: EmbeddingInput::StringArray(texts.to_vec()),
            encoding_format: Some(EncodingFormat::Float),
            dimensions: self.settings.dimensions,
            user: None,
        };
        let mut backoff = BACKOFF.into_iter();
        let body = loop {
            let failure = match self.send(&request).await {
                Ok(body) => break body,
                Err(failure) => failure,
            };
            match backoff.next().map(|usual| failure.asked_to_wait.unwrap_or(usual)) {
                Some(wait) if failure.retry && wait <= LONGEST_WAIT => tokio::time::sleep(wait).await,
                _ => return Err(failure.error),
            }
        };
        let mut data = serde_json::from_str::<Answer>(&body).map(|answer| answer.data).unwrap_or_default();
        data.sort_by_key(|embedding| embedding.index);
        if !data.iter().map(|embedding| embedding.index as usize).eq(0..texts.len()) {
            return Err(unavailable(
                "The embedding service did not answer with one vector for each text.",
                "Check that CROSSFOOT_EMBEDDING_URL is the base address of an OpenAI-compatible API.",
            ));
        }
        Ok(data.into_iter().map(|embedding| embedding.embedding).collect())
    }

    async fn send(&self, request: &CreateEmbeddingRequest) -> Result<String, Failure> {
        let unreachable = |error| Failure {
            error: unavailable(
                format!("The embedding service cannot be reached: {}.", root_cause(error)),
                "Check CROSSFOOT_EMBEDDING_URL and the network.",
            ),
            retry: true,
            asked_to_wait: None,
        };
        let response = self.http.post(self.url.clone()).json(request).send().await.map_err(unreachable)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(unreachable)?;
        if status.is_success() { Ok(body) } else { Err(refusal(status, &headers, &body)) }
    }
}

fn refusal(status: StatusCode, headers: &HeaderMap, body: &str) -> Failure {
    let body: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let field = |name: &str| body["error"][name].as_str().unwrap_or_default();
    let billing = BILLING.contains(&field("type")) || BILLING.contains(&field("code"));
    let transient = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let next = match status.as_u16() {
        _ if billing => "Check the account's credit and spending limits.",
        401 | 403 => "Check CROSSFOOT_EMBEDDING_API_KEY and the service's network rules.",
        _ if transient => "Try again later.",
        _ => "Check CROSSFOOT_EMBEDDING_URL, CROSSFOOT_EMBEDDING_MODEL and CROSSFOOT_EMBEDDING_DIMENSIONS.",
    };
    // The service's own message stays out: it may quote the key or a document, and /health shows this to anyone.
    let code = Some(field("code")).filter(|code| !code.is_empty()).map(|code| format!(" ({code:.60})"));
    Failure {
        error: unavailable(format!("The embedding service answered {status}{}.", code.unwrap_or_default()), next),
        retry: !billing && header("x-should-retry").and_then(|value| value.parse().ok()).unwrap_or(transient),
        asked_to_wait: header("retry-after-ms")
            .and_then(|millis| Duration::try_from_secs_f64(millis.parse::<f64>().ok()? / 1000.0).ok())
            .or_else(|| retry_after(header(RETRY_AFTER.as_str())?)),
    }
}

/// Seconds, or a date.
fn retry_after(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let when = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
    when.duration_since(jiff::Timestamp::now()).try_into().ok()
}
