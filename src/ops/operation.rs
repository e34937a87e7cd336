//! What an operation is: its arguments as a struct, a [`Spec`], and a call into the service.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::BoxFuture;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::access::{Access, Transport};
use super::{arguments, schema};
use crate::domain::Caller;
use crate::error::{Code, Error, Result};
use crate::service::{File, Original, Service};
use crate::settings::Profile;

/// Implemented by the struct of an operation's arguments, whose field comments become the schema's descriptions.
/// It must be `#[serde(deny_unknown_fields)]`, which a test checks.
pub trait Operation: DeserializeOwned + JsonSchema + Send + 'static {
    type Output: Output;
    const SPEC: Spec;

    /// Runs only once the caller is known and allowed.
    fn run(self, cx: Context<'_>) -> impl Future<Output = Result<Self::Output>> + Send;
}

#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub name: &'static str,
    /// Adding an optional field keeps it; any other change to the schemas raises it.
    pub version: u32,
    pub title: &'static str,
    /// Written for a model that is choosing between tools: what it does, and when to use another.
    pub description: &'static str,
    pub access: Access,
    pub effect: Effect,
    /// The profiles, besides `all`, that offer it as an MCP tool. Empty keeps it off MCP altogether.
    pub profiles: &'static [Profile],
    pub route: Route,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Adds or changes without destroying. `idempotent` if repeating the call changes nothing more.
    Write {
        idempotent: bool,
    },
    Delete,
}

/// A REST route. A `{name}` in the path is the argument of that name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Get(&'static str),
    Post(&'static str),
    /// A POST that also takes a multipart `file`.
    Upload(&'static str),
    Delete(&'static str),
}

pub struct Context<'a> {
    pub service: &'a Service,
    pub caller: &'a Caller,
    pub(super) transport: Transport,
    pub(super) upload: Option<File>,
}

pub enum Reply {
    Json(Value),
    File(Original),
}

/// What an operation may return: anything with a schema, or a file.
pub trait Output {
    /// `None` for a file.
    fn schema(generator: &mut SchemaGenerator) -> Option<Schema>;
    fn into_reply(self) -> Result<Reply>;
}

/// An operation with its types erased, so that all of them fit in one list.
#[derive(Clone, Copy)]
pub struct Entry {
    pub spec: Spec,
    input: fn() -> Value,
    output: fn(&mut SchemaGenerator) -> Option<Schema>,
    pub(super) run: for<'a> fn(Map<String, Value>, Context<'a>) -> BoxFuture<'a, Result<Reply>>,
}

impl Entry {
    pub const fn of<O: Operation>() -> Self {
        Self { spec: O::SPEC, input: schema::of_input::<O>, output: <O::Output as Output>::schema, run: run::<O> }
    }

    /// A plain object, without references.
    pub fn input_schema(&self) -> Value {
        (self.input)()
    }

    /// `None` for a file.
    pub fn output_schema(&self, generator: &mut SchemaGenerator) -> Option<Schema> {
        (self.output)(generator)
    }
}

fn run<O: Operation>(fields: Map<String, Value>, cx: Context<'_>) -> BoxFuture<'_, Result<Reply>> {
    Box::pin(async move { arguments::parse::<O>(fields)?.run(cx).await?.into_reply() })
}

impl Spec {
    pub fn is_offered_in(&self, profile: Profile) -> bool {
        self.profiles.iter().any(|offered| profile == Profile::All || profile == *offered)
    }
}

impl Route {
    pub fn path(self) -> &'static str {
        let (Self::Get(path) | Self::Post(path) | Self::Upload(path) | Self::Delete(path)) = self;
        path
    }
}

impl Context<'_> {
    /// The call's file, in whichever one way it was sent.
    pub async fn file(
        &mut self,
        base64: Option<String>,
        path: Option<PathBuf>,
        filename: Option<String>,
    ) -> Result<Option<File>> {
        let limits = self.service.settings().limits;
        let file = match (self.upload.take(), base64, path) {
            (None, None, None) => return Ok(None),
            (Some(upload), None, None) => upload,
            (None, Some(base64), None) => File::new("", arguments::decode_base64(base64)?, &limits)?,
            (None, None, Some(path)) if self.transport == Transport::Process => File::load(path, limits).await?,
            (None, None, Some(_)) => {
                let next = "Send the file itself, as multipart `file` or as pdf_base64.";
                return Err(Error::new(Code::Forbidden, "Over HTTP, `path` is off.", next));
            }
            _ => {
                let next = "Send only one of multipart `file`, pdf_base64 and path.";
                return Err(Error::new(Code::InvalidArgument, "The call holds more than one file.", next));
            }
        };
        match filename {
            Some(name) => File::new(&name, file.into_bytes(), &limits).map(Some),
            None => Ok(Some(file)),
        }
    }
}

impl Reply {
    pub fn into_json(self) -> Value {
        match self {
            Self::Json(value) => value,
            Self::File(Original { filename, media_type, bytes }) => {
                json!({"filename": filename, "media_type": media_type, "base64": BASE64_STANDARD.encode(bytes)})
            }
        }
    }
}

impl<T: Serialize + JsonSchema> Output for T {
    fn schema(generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<T>())
    }

    fn into_reply(self) -> Result<Reply> {
        serde_json::to_value(self).map(Reply::Json).map_err(Error::internal)
    }
}

impl Output for Original {
    fn schema(_: &mut SchemaGenerator) -> Option<Schema> {
        None
    }

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::File(self))
    }
}
