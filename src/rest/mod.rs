//! HTTP. Routes are made from the list of operations and only translate; every error has the one error shape.

mod docs;
mod guard;
mod openapi;
mod request;
mod response;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use axum::{Extension, Router};
use tokio::net::TcpListener;

pub use openapi::document as openapi;

use crate::error::{Code, Error, Result};
use crate::mcp;
use crate::ops::{Arguments, Client, Dispatcher, Entry, OPERATIONS, Route};
use crate::service::Service;

/// Refuses an address beyond loopback until a key exists.
pub async fn bind(service: &Service, address: SocketAddr) -> Result<TcpListener> {
    if !address.ip().to_canonical().is_loopback() && !service.has_keys().await? {
        return Err(Error::new(
            Code::Forbidden,
            format!("No key exists yet, so the server will not listen on {address}, beyond this machine."),
            "Run `crossfoot users add NAME` and `crossfoot keys create --user NAME --scopes read,ingest` first.",
        ));
    }
    TcpListener::bind(address).await.map_err(|error| {
        Error::new(Code::Unavailable, format!("Cannot listen on {address}: {error}."), "Choose another with --bind.")
    })
}

/// Once `stop` resolves, it finishes the calls under way and returns.
pub async fn serve(
    dispatcher: Dispatcher,
    listener: TcpListener,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let app = router(dispatcher).into_make_service_with_connect_info::<SocketAddr>();
    // Otherwise a reply written in two parts waits for the client's delayed acknowledgement.
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, app).with_graceful_shutdown(stop).await
}

fn router(dispatcher: Dispatcher) -> Router {
    let settings = dispatcher.service().settings();
    let mcp = Router::new()
        .route_service("/mcp", mcp::http_service(dispatcher.clone()))
        .route_layer(middleware::from_fn_with_state(dispatcher.clone(), authenticate));
    OPERATIONS
        .iter()
        .fold(Router::new(), |router, entry| with_operation(router, *entry, dispatcher.clone()))
        .merge(mcp)
        .merge(docs::routes())
        .fallback(no_such_route)
        .method_not_allowed_fallback(no_such_method)
        .layer(DefaultBodyLimit::max(Arguments::max_message_bytes(&settings.limits)))
        .layer(middleware::map_request(request::lingering))
        .layer(middleware::from_fn_with_state(Arc::from(settings.allowed_hosts.as_slice()), guard::admit))
}

fn with_operation(router: Router, entry: Entry, dispatcher: Dispatcher) -> Router {
    let method = match entry.spec.route {
        Route::Get(_) => MethodFilter::GET,
        Route::Post(_) | Route::Upload(_) => MethodFilter::POST,
        Route::Delete(_) => MethodFilter::DELETE,
    };
    let reader = Arc::new(request::Reader::new(&entry, dispatcher.service().settings().limits));
    let handler = move |Extension(client): Extension<Client>, request: Request| async move {
        response::of_outcome(dispatcher.call(entry, client, async move { reader.arguments(request).await }).await)
    };
    router.route(entry.spec.route.path(), on(method, handler))
}

/// MCP clients expect a 401 from HTTP itself, before any message is read.
async fn authenticate(
    State(dispatcher): State<Dispatcher>,
    Extension(client): Extension<Client>,
    request: Request,
    next: Next,
) -> Response {
    match dispatcher.authenticate(&client).await {
        Ok(_) => response::in_error_shape(next.run(request).await).await,
        Err(error) => {
            tracing::warn!("refused an MCP request: {}", error.message);
            response::of_error(&error)
        }
    }
}

async fn no_such_route(uri: Uri) -> Response {
    response::of_error(&Error::new(Code::NotFound, format!("There is no route {}.", uri.path()), docs::SEE_DOCS))
}

async fn no_such_method(method: Method, uri: Uri) -> Response {
    let error = Error::new(Code::InvalidArgument, format!("{} does not take {method}.", uri.path()), docs::SEE_DOCS);
    response::of_error_with(StatusCode::METHOD_NOT_ALLOWED, &error)
}
