//! The OpenAPI 3.1 document, made from the same list of operations as the routes, so the two cannot disagree.

use schemars::SchemaGenerator;
use serde_json::{Map, Value, json};

use crate::error::Error;
use crate::ops::{Access, Entry, OPERATIONS, Route, is_required, output_settings, tidy};

pub fn document() -> Value {
    let mut generator = output_settings()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .with_transform(tidy)
        .into_generator();
    let failure = json!({
        "description": "A stable code, the cause, and what to do about it.",
        "content": {"application/json": {"schema": {
            "type": "object",
            "properties": {"error": generator.subschema_for::<Error>()},
            "required": ["error"],
        }}},
    });
    let mut paths = json!({});
    for entry in OPERATIONS {
        let method = match entry.spec.route {
            Route::Get(_) => "get",
            Route::Post(_) | Route::Upload(_) => "post",
            Route::Delete(_) => "delete",
        };
        paths[entry.spec.route.path()][method] = operation(entry, &mut generator);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Crossfoot",
            "version": env!("CARGO_PKG_VERSION"),
            "description": env!("CARGO_PKG_DESCRIPTION"),
        },
        "paths": paths,
        "components": {
            "schemas": generator.take_definitions(true),
            "responses": {"Failure": failure},
            "securitySchemes": {"key": {
                "type": "http",
                "scheme": "bearer",
                "description": "A key from `crossfoot keys create`. Until one exists, loopback callers need none.",
            }},
        },
    })
}

fn operation(entry: &Entry, generator: &mut SchemaGenerator) -> Value {
    let spec = entry.spec;
    let content = match entry.output_schema(generator) {
        Some(schema) => json!({"application/json": {"schema": schema}}),
        None => json!({"*/*": {"schema": {"type": "string", "format": "binary"}}}),
    };
    let security = match spec.access {
        Access::Public => json!([]),
        Access::Local(scope) | Access::Key(scope) => json!([{"key": [scope]}]),
    };
    let mut operation = json!({
        "operationId": spec.name,
        "summary": spec.title,
        "description": spec.description,
        "x-version": spec.version,
        "security": security,
        "responses": {
            "200": {"description": "Success.", "content": content},
            "default": {"$ref": "#/components/responses/Failure"},
        },
    });

    let mut body = entry.input_schema();
    let parameters = take_parameters(&mut body, spec.route);
    if !parameters.is_empty() {
        operation["parameters"] = parameters.into();
    }
    match spec.route {
        Route::Get(_) | Route::Delete(_) => {}
        Route::Post(_) => {
            operation["requestBody"] = json!({"required": true, "content": {"application/json": json(body)}})
        }
        Route::Upload(_) => {
            remove_property(&mut body, "path");
            let content =
                json!({"multipart/form-data": {"schema": form(body.clone())}, "application/json": json(body)});
            operation["requestBody"] = json!({"required": true, "content": content});
        }
    }
    operation
}

/// Moves out of `body` the arguments that stand in the path or, on a route without a body, in the query.
fn take_parameters(body: &mut Value, route: Route) -> Vec<Value> {
    let in_query = matches!(route, Route::Get(_) | Route::Delete(_));
    let names: Vec<String> = body["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect();
    names
        .into_iter()
        .filter_map(|name| {
            let in_path = route.path().contains(&format!("{{{name}}}"));
            let required = is_required(body, &name);
            let mut schema = (in_path || in_query).then(|| remove_property(body, &name))??;
            let description = schema.as_object_mut()?.shift_remove("description").unwrap_or_else(|| "".into());
            let place = if in_path { "path" } else { "query" };
            Some(json!({"name": name, "in": place, "required": required, "description": description, "schema": schema}))
        })
        .collect()
}

/// The example holds only what is required. Swagger UI would invent a value for every optional filter.
fn json(body: Value) -> Value {
    let names = body["properties"].as_object().into_iter().flat_map(Map::keys);
    let example: Map<String, Value> = names
        .filter(|name| is_required(&body, name))
        .map(|name| (name.clone(), body["properties"][name]["examples"].get(0).cloned().unwrap_or_else(|| "".into())))
        .collect();
    json!({"schema": body, "example": example})
}

/// The same arguments with a real file in place of base64.
fn form(mut body: Value) -> Value {
    remove_property(&mut body, "pdf_base64");
    remove_property(&mut body, "filename");
    if let Some(properties) = body["properties"].as_object_mut() {
        // Swagger UI fills a text field with the word "string" unless it has an example.
        properties.values_mut().for_each(|property| property["examples"] = json!([""]));
        let file = json!({"type": "string", "format": "binary", "description": "A PDF, an XML e-invoice or an image."});
        properties.shift_insert(0, "file".into(), file);
    }
    body
}

fn remove_property(body: &mut Value, name: &str) -> Option<Value> {
    if let Some(Value::Array(required)) = body.get_mut("required") {
        required.retain(|required| required != name);
    }
    body["properties"].as_object_mut()?.shift_remove(name)
}
