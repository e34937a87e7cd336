//! `/openapi.json`, and Swagger UI at `/docs`. All of it is in the binary, and the page may load nothing else.

use axum::Router;
use axum::body::Bytes;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{Html, Redirect};
use axum::routing::{get, get_service};
use swagger_ui_dist::{ApiDefinition, OpenApiSource};

pub const SEE_DOCS: &str = "See /docs for the routes and what they take.";

const POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; \
    frame-ancestors 'none'";

const PAGE: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Crossfoot API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<div id="api"></div>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>
"#;

const START: &str =
    r##"SwaggerUIBundle({url: "/openapi.json", dom_id: "#api", tryItOutEnabled: true, validatorUrl: null});"##;

pub fn routes() -> Router {
    let openapi = Bytes::from(super::openapi().to_string());
    // Only the assets are taken from this router; its own page copies the request's URL into HTML unescaped.
    let assets = get_service(swagger_ui_dist::generate_routes(ApiDefinition {
        uri_prefix: "/docs",
        api_definition: OpenApiSource::Uri("/openapi.json"),
        title: None,
    }));
    Router::new()
        .route("/", get(Redirect::temporary("/docs")))
        .route("/openapi.json", get(([(CONTENT_TYPE, "application/json")], openapi)))
        .route("/docs", get(([(CONTENT_SECURITY_POLICY, POLICY)], Html(PAGE))))
        .route("/docs/start.js", get(([(CONTENT_TYPE, "text/javascript")], START)))
        .route("/docs/swagger-ui.css", assets.clone())
        .route("/docs/swagger-ui-bundle.js", assets)
}
