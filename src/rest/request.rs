//! From a request to arguments. Path, query and body all count, and a name may be given only once.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, FromRequestParts, Multipart, RawPathParams, Request};
use axum::http::{StatusCode, header};
use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};

use super::docs::SEE_DOCS;
use crate::domain::Limits;
use crate::error::{Code, Error, Result};
use crate::ops::{Arguments, Entry, Route};
use crate::service::File;

const LINGER: Duration = Duration::from_secs(10);

/// Reads the requests of one operation.
pub struct Reader {
    properties: Value,
    takes_upload: bool,
    limits: Limits,
}

impl Reader {
    pub fn new(entry: &Entry, limits: Limits) -> Self {
        let properties = entry.input_schema()["properties"].take();
        Self { properties, takes_upload: matches!(entry.spec.route, Route::Upload(_)), limits }
    }

    pub async fn arguments(&self, request: Request) -> Result<Arguments> {
        let (mut parts, body) = request.into_parts();
        let path =
            RawPathParams::from_request_parts(&mut parts, &()).await.map_err(|error| malformed(error.body_text()))?;
        let query = parts.uri.query().unwrap_or_default().to_owned();
        let content_type = parts.headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_form = content_type.is_some_and(|name| name.to_ascii_lowercase().starts_with("multipart/"));

        let request = Request::from_parts(parts, body);
        let mut arguments = if is_form { self.form(request).await? } else { self.json(request).await? };
        for (name, text) in &path {
            self.add_text(&mut arguments.fields, name, text)?;
        }
        for (name, text) in url::form_urlencoded::parse(query.as_bytes()) {
            self.add_text(&mut arguments.fields, &name, &text)?;
        }
        Ok(arguments)
    }

    /// Whatever the content type claims, since `curl -d` calls JSON a form.
    async fn json(&self, request: Request) -> Result<Arguments> {
        let body = Bytes::from_request(request, &())
            .await
            .map_err(|error| self.rejected(error.status(), error.body_text()))?;
        Arguments::from_json(&body).map_err(|error| match self.takes_upload {
            true => Error { next: format!("{} A file goes in the multipart field `file`.", error.next), ..error },
            false => error,
        })
    }

    async fn form(&self, request: Request) -> Result<Arguments> {
        let rejected = |error: MultipartError| self.rejected(error.status(), error.body_text());
        let mut form = Multipart::from_request(request, &()).await.map_err(|error| malformed(error.body_text()))?;
        let mut arguments = Arguments::default();
        while let Some(field) = form.next_field().await.map_err(rejected)? {
            let name = field.name().unwrap_or_default().to_owned();
            // Browsers and curl write a quotation mark in a file's name as %22.
            let filename = field.file_name().map(|name| name.replace("%22", "\""));
            if !(self.takes_upload && name == "file") {
                if filename.is_some() && self.properties.get(&name).is_none() {
                    return Err(malformed(format!("no file is taken in the field `{name}`; uploads go in `file`")));
                }
                self.add_text(&mut arguments.fields, &name, &field.text().await.map_err(rejected)?)?;
                continue;
            }
            let bytes = field.bytes().await.map_err(rejected)?;
            let filename = filename.unwrap_or_default();
            // What a browser sends for a file input that was left empty.
            if bytes.is_empty() && filename.is_empty() {
                continue;
            }
            if arguments.upload.replace(File::new(&filename, bytes.into(), &self.limits)?).is_some() {
                return Err(Error::new(
                    Code::InvalidArgument,
                    "The form holds several files.",
                    "Send one file a call.",
                ));
            }
        }
        Ok(arguments)
    }

    /// Text takes the type that the schema gives its name.
    fn add_text(&self, fields: &mut Map<String, Value>, name: &str, text: &str) -> Result<()> {
        let typed = match self.properties[name]["type"].as_str() {
            Some("integer" | "number" | "boolean" | "array" | "object") => serde_json::from_str(text).ok(),
            _ => None,
        };
        match fields.insert(name.to_owned(), typed.unwrap_or_else(|| text.into())) {
            None => Ok(()),
            Some(_) => Err(Error::new(Code::InvalidArgument, format!("`{name}` is given twice."), "Give it once.")),
        }
    }

    fn rejected(&self, status: StatusCode, cause: String) -> Error {
        if status == StatusCode::PAYLOAD_TOO_LARGE { self.limits.file_too_large() } else { malformed(cause) }
    }
}

fn malformed(cause: String) -> Error {
    Error::new(Code::InvalidArgument, format!("The request is malformed: {cause}."), SEE_DOCS)
}

/// Discards an unread body for a while after an early refusal. Closing the connection on a client that is still
/// sending would show it a broken pipe instead of our answer.
pub async fn lingering(request: Request) -> Request {
    struct Unread(Option<BodyDataStream>);

    impl Drop for Unread {
        fn drop(&mut self) {
            if let (Some(mut rest), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
                runtime
                    .spawn(tokio::time::timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
            }
        }
    }

    request.map(|body| {
        if body.is_end_stream() {
            return body;
        }
        let mut unread = Unread(Some(body.into_data_stream()));
        Body::from_stream(stream::poll_fn(move |cx| {
            let unread = &mut unread;
            let next = unread.0.as_mut().map_or(std::task::Poll::Ready(None), |rest| rest.poll_next_unpin(cx));
            if matches!(next, std::task::Poll::Ready(None)) {
                unread.0 = None;
            }
            next
        }))
    })
}
