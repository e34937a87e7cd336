//! The Rust SDK's MCP client, over either transport and in either revision.

use std::process::{Command, Stdio};

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion, ReadResourceRequestParams};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use serde_json::{Value, json};

use super::Api;

pub struct Mcp(RunningService<RoleClient, ()>);

#[derive(Debug, Clone, Copy)]
pub enum Revision {
    Of2025,
    Of2026,
}

impl Revision {
    fn lifecycle(self) -> ClientLifecycleMode {
        match self {
            Self::Of2025 => ClientLifecycleMode::Initialize,
            Self::Of2026 => ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] },
        }
    }
}

impl Mcp {
    pub async fn over_stdio(command: Command, revision: Revision) -> Self {
        let command = tokio::process::Command::from(command);
        let (transport, _) = TokioChildProcess::builder(command).stderr(Stdio::null()).spawn().unwrap();
        Self(().serve_with_lifecycle(transport, revision.lifecycle()).await.unwrap())
    }

    pub async fn over_http(api: &Api, revision: Revision) -> Self {
        let config = StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", api.url));
        let config = api.key.iter().fold(config, StreamableHttpClientTransportConfig::auth_header);
        let transport = StreamableHttpClientTransport::with_client(api.client(), config);
        Self(().serve_with_lifecycle(transport, revision.lifecycle()).await.unwrap())
    }

    pub async fn tools(&self) -> Value {
        json!(self.0.list_all_tools().await.unwrap())
    }

    pub async fn resources(&self) -> Value {
        json!(self.0.list_all_resources().await.unwrap())
    }

    pub async fn read(&self, uri: &str) -> Result<Value, ServiceError> {
        let result = json!(self.0.read_resource(ReadResourceRequestParams::new(uri)).await?);
        Ok(serde_json::from_str(result["contents"][0]["text"].as_str().unwrap()).unwrap())
    }

    /// The result, or the error in its JSON shape. The outer error is the protocol's own.
    pub async fn try_call(&self, tool: &'static str, arguments: Value) -> Result<Value, ServiceError> {
        let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.0.call_tool(request).await?;
        let text: Value = serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
        let failed = result.is_error == Some(true);
        assert_eq!(failed, text.get("error").is_some(), "{text}");
        assert_eq!(result.structured_content.as_ref(), (!failed).then_some(&text));
        Ok(text)
    }

    pub async fn call(&self, tool: &'static str, arguments: Value) -> Value {
        self.try_call(tool, arguments).await.unwrap()
    }
}
