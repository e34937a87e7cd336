//! From outcomes to responses. One table maps error codes to statuses.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::{Code, Error};
use crate::ops::{Outcome, Reply};
use crate::service::Original;

const ESCAPED_IN_FILENAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
const MAX_PLAIN_ERROR_BYTES: usize = 4096;

pub fn of_outcome(outcome: Outcome) -> Response {
    let response = match outcome.result {
        Ok(Reply::Json(value)) => Json(value).into_response(),
        Ok(Reply::File(original)) => attachment(original),
        Err(error) => of_error(&error),
    };
    ([("x-request-id", outcome.correlation_id)], response).into_response()
}

pub fn of_error(error: &Error) -> Response {
    of_error_with(status(error.code), error)
}

pub fn of_error_with(status: StatusCode, error: &Error) -> Response {
    let mut response = (status, Json(error.to_json())).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"crossfoot\""));
    }
    response
}

/// Gives the MCP transport's plain-text refusals our shape. Its JSON-RPC errors belong to the protocol and stay.
pub async fn in_error_shape(response: Response) -> Response {
    let is_json = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|name| name.as_bytes().starts_with(b"application/json"));
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let text = axum::body::to_bytes(body, MAX_PLAIN_ERROR_BYTES).await.unwrap_or_default();
    let (code, next) = match parts.status {
        StatusCode::PAYLOAD_TOO_LARGE => (Code::LimitExceeded, "Send a smaller file, or raise CROSSFOOT_MAX_FILE_MB."),
        _ => (Code::InvalidArgument, "/mcp takes POST requests from an MCP client that speaks Streamable HTTP."),
    };
    let error = Error::new(code, format!("{}.", String::from_utf8_lossy(&text)), next);
    parts.headers.remove(header::CONTENT_TYPE);
    parts.headers.remove(header::CONTENT_LENGTH);
    (parts, Json(error.to_json())).into_response()
}

fn status(code: Code) -> StatusCode {
    match code {
        Code::InvalidArgument => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::SeparationOfDuties => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Conflict | Code::AlreadyPaid | Code::IdempotencyConflict | Code::ModelMismatch => StatusCode::CONFLICT,
        Code::InvoiceNotValid | Code::InvoiceHeld | Code::InvoiceRejected | Code::NotPayable => StatusCode::CONFLICT,
        Code::NotApproved | Code::ApprovalStale => StatusCode::CONFLICT,
        Code::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
        Code::UnsupportedFile => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        Code::EmptyFile | Code::DamagedFile | Code::PasswordProtected | Code::NoText => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        Code::Internal | Code::InvalidSetting | Code::AuditBroken => StatusCode::INTERNAL_SERVER_ERROR,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// Never shown inline: an XML file may hold script, which would run with our origin.
fn attachment(original: Original) -> Response {
    // curl reads only the first form, and browsers prefer the second.
    let name = utf8_percent_encode(&original.filename, ESCAPED_IN_FILENAME);
    let headers = [
        (header::CONTENT_TYPE, original.media_type),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"; filename*=UTF-8''{name}")),
        (header::CONTENT_SECURITY_POLICY, "sandbox".to_owned()),
    ];
    (headers, original.bytes).into_response()
}
