//! What is wrong or doubtful about a reading. `docs/readings.md` explains each code.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    /// The field concerned, such as `total` or `lines[2].amount`.
    pub field: Option<String>,
    pub message: String,
}

/// `error` makes a reading `invalid`, `review` makes it `needs_review`, and `warning` changes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Review,
    Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingCode {
    LineAmount,
    LinesSum,
    TaxAmount,
    TaxSum,
    TotalSum,
    AmountDue,
    TotalUnproven,
    ConflictingValues,
    UnexplainedAmount,

    MissingField,
    NotPayable,
    InvalidDate,
    DueBeforeIssue,
    AmbiguousDate,
    AmbiguousCurrency,
    AmbiguousNumberFormat,
    IbanChecksum,

    HiddenText,
    UnreadableText,
    PageWithoutText,
    OcrUnavailable,

    XmlMismatch,
    XmlUnreadable,
}

impl Finding {
    pub fn error(code: FindingCode, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Error, message)
    }

    pub fn review(code: FindingCode, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Review, message)
    }

    pub fn warning(code: FindingCode, message: impl Into<String>) -> Self {
        Self::new(code, Severity::Warning, message)
    }

    pub fn new(code: FindingCode, severity: Severity, message: impl Into<String>) -> Self {
        Self { code, severity, field: None, message: message.into() }
    }

    pub fn on(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }
}
