//! A call's arguments. Anything unknown or mistyped is refused by name, never ignored.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Map, Value};

use super::{Operation, schema};
use crate::domain::Limits;
use crate::error::{Code, Error, Result};
use crate::service::File;

#[derive(Default)]
pub struct Arguments {
    pub fields: Map<String, Value>,
    /// A file that came beside the fields, as in a multipart form.
    pub upload: Option<File>,
}

impl Arguments {
    /// Empty text is a call without arguments.
    pub fn from_json(text: &[u8]) -> Result<Self> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        if text.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        Self::from_value(
            serde_json::from_slice(text).map_err(|error| not_an_object(&format!("not valid JSON: {error}")))?,
        )
    }

    pub fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Object(fields) => Ok(Self { fields, upload: None }),
            _ => Err(not_an_object("not a JSON object")),
        }
    }

    /// The size of a message that carries the largest allowed file as base64, line breaks and envelope included.
    pub fn max_message_bytes(limits: &Limits) -> usize {
        usize::try_from(limits.file_bytes + limits.file_bytes / 2 + (1 << 16)).unwrap_or(usize::MAX)
    }
}

fn not_an_object(problem: &str) -> Error {
    let next = r#"Send one JSON object, such as {"name": "value"}."#;
    Error::new(Code::InvalidArgument, format!("The arguments are {problem}."), next)
}

/// Forms and models send null or a blank for an optional argument that they mean to leave out.
pub fn parse<O: Operation>(mut fields: Map<String, Value>) -> Result<O> {
    fields.retain(|name, value| match value {
        Value::Null => false,
        Value::String(text) if text.trim().is_empty() => schema::is_required(&schema::of_input::<O>(), name),
        _ => true,
    });
    let refuse = |problem: String, name: &str| Error::new(Code::InvalidArgument, problem, usage::<O>(name));
    if let Some((name, _)) = fields.iter().find(|(_, value)| holds_nul(value)) {
        return Err(refuse(format!("The argument `{name}` holds a NUL character."), name));
    }
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| match error.path().iter().next() {
        Some(name) => {
            refuse(format!("The argument `{}` is wrong: {}.", error.path(), error.inner()), &name.to_string())
        }
        None => refuse(format!("The arguments are wrong: {}.", error.inner()), ""),
    })
}

/// No name or query has one, and PostgreSQL's text cannot.
fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(fields) => fields.values().any(holds_nul),
        _ => false,
    }
}

/// What the argument is for or, if there is no such argument, which ones there are.
fn usage<O: Operation>(argument: &str) -> String {
    let schema = schema::of_input::<O>();
    if let Some(description) = schema["properties"][argument]["description"].as_str() {
        return format!("Correct `{argument}`: {description}");
    }
    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let names: Vec<String> = names
        .map(|name| if schema::is_required(&schema, name) { format!("{name} (required)") } else { name.clone() })
        .collect();
    let takes = if names.is_empty() { "no arguments".to_owned() } else { names.join(", ") };
    format!("{} takes {takes}.", O::SPEC.name)
}

/// Takes the line breaks that `base64` and mail programs add.
pub fn decode_base64(mut text: String) -> Result<Vec<u8>> {
    text.retain(|c| !c.is_ascii_whitespace());
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&base64::alphabet::STANDARD, config).decode(text).map_err(|error| {
        Error::new(
            Code::InvalidArgument,
            format!("The argument `pdf_base64` is not base64: {error}"),
            "Send the file's bytes in standard base64, without a data: prefix.",
        )
    })
}
