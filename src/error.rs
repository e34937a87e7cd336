//! The one error type: a stable code, the cause, and what to do about it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What programs branch on. A code never changes its meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    EmptyFile,
    UnsupportedFile,
    DamagedFile,
    PasswordProtected,
    NoText,
    LimitExceeded,

    InvalidArgument,
    InvalidSetting,
    NotFound,
    Conflict,

    Unauthenticated,
    Forbidden,

    InvoiceNotValid,
    InvoiceHeld,
    InvoiceRejected,
    NotPayable,
    NotApproved,
    ApprovalStale,
    SeparationOfDuties,
    AlreadyPaid,
    IdempotencyConflict,

    AuditBroken,
    ModelMismatch,
    Unavailable,
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: Code,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub next: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { code, message: message.into(), next: next.into() }
    }

    pub fn damaged(message: impl Into<String>) -> Self {
        Self::new(Code::DamagedFile, message, "Download or export the file again, or ask its sender for a new copy.")
    }

    /// Whether the call was turned down, and did not fail through a fault of ours or of what we depend on.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.code, Code::Internal | Code::Unavailable | Code::InvalidSetting)
    }

    /// The shape in which every interface reports it.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"error": self})
    }

    /// A fault of ours. The cause goes to the log, since it may name paths or SQL.
    pub fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(Code::Internal, "Crossfoot hit an internal error.", "Try again; the log on stderr has the cause.")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.message, self.next)
    }
}

impl std::error::Error for Error {}
