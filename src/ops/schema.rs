//! JSON Schemas in the plain form that every MCP client and OpenAPI tool accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

/// Describes what is written, so a field that is always present is required even if it may be null.
pub fn output_settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().for_serialize()
}

/// Drops the names of Rust's number types, at which strict validators balk.
pub fn tidy(schema: &mut Schema) {
    RecursiveTransform(|schema: &mut Schema| {
        let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
        if ["int", "uint", "float", "double"].iter().any(|number| format.starts_with(number)) {
            schema.remove("format");
        }
    })
    .transform(schema);
}

pub fn of_input<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().subschema_for::<T>();
    tidy(&mut schema);
    RecursiveTransform(without_null).transform(&mut schema);
    RecursiveTransform(as_one_enum).transform(&mut schema);
    let object = schema.ensure_object();
    object.shift_remove("description");
    object.entry("properties").or_insert_with(|| Value::Object(Map::new()));
    schema.to_value()
}

/// An optional argument is one that may be left out. Null is still taken, but is not advertised.
fn without_null(schema: &mut Schema) {
    let Some(object) = schema.as_object_mut() else { return };
    if let Some(Value::Array(options)) = object.get("anyOf")
        && let [Value::Object(value), null] = options.as_slice()
        && null["type"] == "null"
    {
        let value = value.clone();
        object.shift_remove("anyOf");
        for (key, value) in value {
            object.entry(key).or_insert(value);
        }
    }
    if let Some(Value::Array(values)) = object.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = object.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_slice() {
            object["type"] = only.clone();
        }
    }
    if object.get("default").is_some_and(Value::is_null) {
        object.shift_remove("default");
    }
}

/// An enum with comments on its variants comes out as a `oneOf`, which forms and function calling handle badly.
fn as_one_enum(schema: &mut Schema) {
    let names = |option: &Value| match option.get("const") {
        Some(name) => name.is_string().then(|| vec![name.clone()]),
        None => option.get("enum")?.as_array().cloned(),
    };
    let options = schema.get("oneOf").and_then(Value::as_array);
    if let Some(names) = options.and_then(|options| options.iter().map(names).collect::<Option<Vec<_>>>()) {
        schema.remove("oneOf");
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), names.concat().into());
    }
}

pub fn is_required(object: &Value, name: &str) -> bool {
    object["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name))
}
