//! An operation as an MCP tool. The annotations follow from its effect, so they cannot flatter it.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::Value;

use crate::ops::{Effect, Entry, output_settings, tidy};

pub fn describe(entry: &Entry) -> Tool {
    let spec = entry.spec;
    let annotations = ToolAnnotations::new()
        .read_only(spec.effect == Effect::Read)
        .destructive(spec.effect == Effect::Delete)
        .idempotent(spec.effect != Effect::Write { idempotent: false })
        .open_world(false);
    let tool = Tool::new(spec.name, spec.description, object(entry.input_schema())).with_title(spec.title);
    let tool = tool.with_annotations(annotations);

    let mut generator = output_settings().with(|settings| settings.inline_subschemas = true).into_generator();
    let Some(mut output) = entry.output_schema(&mut generator) else { return tool };
    tidy(&mut output);
    tool.with_raw_output_schema(object(output.to_value()))
}

fn object(mut schema: Value) -> Arc<JsonObject> {
    Arc::new(schema.as_object_mut().map(std::mem::take).unwrap_or_default())
}
