//! The one operation that anyone may call.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Access, Context, Effect, Operation, Route, Spec};
use crate::error::Result;
use crate::service::Health;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetHealth {}

impl Operation for GetHealth {
    type Output = Health;
    const SPEC: Spec = Spec {
        name: "get_health",
        version: 1,
        title: "Check the service",
        description: "Say whether the service works, and name its database, OCR engine and embedding model.",
        access: Access::Public,
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/health"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Health> {
        cx.service.health().await
    }
}
