//! The check in front of every route, so that no web page can use a browser to reach the server.
//!
//! `Host` must be a name that we answer to, which defeats DNS rebinding. `Origin`, if sent, must be our own.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use url::{Host, Url};

use super::response;
use crate::error::{Code, Error, Result};
use crate::ops::{Client, Transport};

const PROXY_HEADERS: [&str; 4] = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

/// Attaches the [`Client`] to an admitted request.
pub async fn admit(
    State(allowed): State<Arc<[String]>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match client(request.headers(), peer, &allowed) {
        Ok(client) => {
            request.extensions_mut().insert(client);
            next.run(request).await
        }
        Err(error) => {
            tracing::warn!("refused a request from {peer}: {}", error.message);
            response::of_error(&error)
        }
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn client(headers: &HeaderMap, peer: SocketAddr, allowed: &[String]) -> Result<Client> {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let is_listed = |url: &Url| url.host_str().is_some_and(|host| allowed.iter().any(|name| name == host));
    let refuse = |name: &str, value: &str| {
        let next = "If that host is this server, add its name to CROSSFOOT_ALLOWED_HOSTS.";
        Error::new(Code::Forbidden, format!("The {name} {value:?} is not allowed."), next)
    };

    let host = text(header::HOST).unwrap_or_default();
    // An address, unlike a name, cannot be pointed at us by someone else.
    let own = Url::parse(&format!("http://{host}"))
        .ok()
        .filter(|url| url.domain().is_none() || is_loopback(url) || is_listed(url))
        .ok_or_else(|| refuse("Host", &host))?;
    if let Some(origin) = text(header::ORIGIN) {
        let same = origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(&host));
        // A proxy may rewrite Host, but never Origin.
        if !same && !Url::parse(&origin).is_ok_and(|url| is_listed(&url)) {
            return Err(refuse("Origin", &origin));
        }
    }

    let proxied = PROXY_HEADERS.iter().any(|name| headers.contains_key(*name));
    let local = peer.ip().to_canonical().is_loopback() && is_loopback(&own) && !proxied;
    Ok(Client {
        transport: if local { Transport::Loopback } else { Transport::Network },
        over_mcp: false,
        key: text(header::AUTHORIZATION).map(|value| bearer(&value).to_owned()),
    })
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Any other kind of credential is kept whole, to be refused as an unknown key.
fn bearer(authorization: &str) -> &str {
    match authorization.split_once(' ') {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => key.trim(),
        _ => authorization,
    }
}
