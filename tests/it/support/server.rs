//! `crossfoot serve` on a free port, and a REST client for it.

use std::fs;
use std::ops::Deref;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::multipart::{Form, Part};
use reqwest::{Method, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::Home;

/// Derefs to a client without a key. Dropping it kills the process.
pub struct Server {
    process: Child,
    log: NamedTempFile,
    api: Api,
}

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub key: Option<String>,
    client: reqwest::Client,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Home {
    pub fn serve(&self) -> Server {
        self.serve_on("127.0.0.1:0")
    }

    pub fn serve_on(&self, address: &str) -> Server {
        let log = NamedTempFile::new().unwrap();
        let process = self.command(&["serve", "--bind", address]).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut server = Server { process, log, api: Api::at(String::new()) };
        let port = |log: &str| {
            Some(log.split_once("listening on http://")?.1.split_once(' ')?.0.rsplit_once(':')?.1.to_owned())
        };
        loop {
            if let Some(port) = port(&server.log()) {
                server.api.url = format!("http://127.0.0.1:{port}");
                return server;
            }
            assert!(server.process.try_wait().unwrap().is_none(), "the server stopped: {}", server.log());
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Server {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// With SIGKILL, so that it tidies nothing up.
    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }

    pub fn terminate(mut self) -> ExitStatus {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        self.process.wait().unwrap()
    }
}

impl Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

impl Api {
    pub fn at(url: String) -> Self {
        Self { url, key: None, client: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap() }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: Some(key.into()), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn upload(&self, path: &str, filename: &str, bytes: &[u8]) -> Answer {
        let form = Form::new().part("file", Part::bytes(bytes.to_vec()).file_name(filename.to_owned()));
        Answer::to(self.request(Method::POST, path).multipart(form)).await
    }

    pub(super) fn client(&self) -> reqwest::Client {
        self.client.clone()
    }
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, bytes: response.bytes().await.unwrap().into() }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("{} with no JSON: {}", self.status, self.text()))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    /// Checks the status, the code and the error's shape, and returns its message and next step.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> String {
        let body = self.json();
        assert_eq!((self.status, body["error"]["code"].as_str()), (status, Some(code)), "{body}");
        let [message, next] = ["message", "next"].map(|field| body["error"][field].as_str().unwrap_or_default());
        assert!(!message.is_empty() && !next.is_empty(), "{body}");
        format!("{message} {next}")
    }
}
