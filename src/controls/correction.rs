//! A person's edits and confirmations. An edited reading is judged anew, and what was printed stays in its evidence.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::domain::{Confirmation, Evidence, Finding, FindingCode, Invoice, Reading, Severity, Verdict, code_key};
use crate::error::{Code, Error, Result};
use crate::validate::{Validated, draft_of, is_confirmable, judge};

/// New values by field, such as `total`, `seller.name`, `lines[0].amount` or `lines`. Null removes a value.
pub type Changes = serde_json::Map<String, Value>;

/// The next version of a reading. Giving a field the value that it has settles a doubt about it.
pub fn correct(reading: &Reading, changes: &Changes, user: &str, at: Timestamp) -> Result<Reading> {
    let mut draft = draft_of(reading);
    let before = leaves("", &json!(draft.invoice));
    draft.invoice = changed(&draft.invoice, changes)?;
    let after = leaves("", &json!(draft.invoice));

    let mut edited: BTreeSet<&String> =
        before.keys().chain(after.keys()).filter(|field| text(before.get(*field)) != text(after.get(*field))).collect();
    edited.extend(changes.keys().filter(|field| after.contains_key(*field)));
    for &field in &edited {
        let printed = match draft.evidence.remove(field) {
            Some(Evidence::Edit { printed, .. }) => printed,
            read => read.map(Box::new),
        };
        let edit = Evidence::Edit { edited_by: user.into(), at, text: text(after.get(field)), printed };
        draft.evidence.insert(field.clone(), edit);
    }
    draft.findings.retain(|doubt| !is_settled(doubt, &edited));
    Ok(judge(draft))
}

/// The same version, with its doubts confirmed. All of them must be doubts that a person's word can clear.
pub fn confirm(reading: &Reading, user: &str, at: Timestamp, reason: String) -> Result<Reading> {
    let Err(findings) = Validated::prove(reading) else {
        return Err(Error::new(Code::Conflict, "This invoice is valid already.", "Go on with three_way_match."));
    };
    if let Some(finding) = findings.iter().find(|finding| !is_confirmable(finding, &reading.invoice)) {
        let message = format!("A confirmation cannot clear this: {}", finding.message);
        return Err(Error::new(Code::InvoiceNotValid, message, "Use correct_invoice, or reject the invoice."));
    }
    let earlier = reading.confirmation.iter().flat_map(|confirmation| confirmation.findings.clone());
    let confirmation =
        Confirmation { confirmed_by: user.into(), at, reason, findings: earlier.chain(findings).collect() };
    Ok(Reading { verdict: Verdict::Valid, confirmation: Some(confirmation), ..reading.clone() })
}

/// Hidden text is about the document, whichever field it sits near.
fn is_settled(doubt: &Finding, edited: &BTreeSet<&String>) -> bool {
    let Some(field) = doubt.field.as_deref().filter(|_| doubt.code != FindingCode::HiddenText) else { return false };
    let within = |path: &str| path.strip_prefix(field).is_some_and(|rest| rest.starts_with(['.', '[']));
    edited.iter().any(|path| *path == field || doubt.severity == Severity::Error && within(path))
}

fn changed(invoice: &Invoice, changes: &Changes) -> Result<Invoice> {
    let mut tree = json!(invoice);
    for (field, value) in changes {
        let blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        *slot(&mut tree, field).ok_or_else(|| no_field(field))? = if blank { Value::Null } else { value.clone() };
    }
    let mut invoice: Invoice = serde_path_to_error::deserialize(tree).map_err(|error| {
        let message = format!("The value for `{}` is wrong: {}.", error.path(), error.inner());
        Error::new(Code::InvalidArgument, message, r#"Write amounts like "1250.50" and dates like "2026-03-21"."#)
    })?;
    // Reading an invoice ignores a field that it does not know, which would lose a mistyped one in silence.
    let known = leaves("", &json!(invoice));
    let mut given = changes.iter().flat_map(|(field, value)| leaves(field, value));
    if let Some((field, _)) = given.find(|(field, _)| !known.contains_key(field) && !holds_fields(&known, field)) {
        return Err(no_field(&field));
    }
    invoice.payment.iban = invoice.payment.iban.as_deref().map(code_key);
    Ok(invoice)
}

fn holds_fields(known: &BTreeMap<String, Value>, field: &str) -> bool {
    known.keys().any(|path| path.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
}

/// Where a field's value goes. The index just past a list's end adds an item.
fn slot<'a>(tree: &'a mut Value, field: &str) -> Option<&'a mut Value> {
    field.split(['.', '[']).try_fold(tree, |node, step| match step.strip_suffix(']') {
        Some(index) => {
            let (items, index) = (node.as_array_mut()?, index.parse::<usize>().ok()?);
            if index == items.len() {
                items.push(Value::Null);
            }
            items.get_mut(index)
        }
        None => {
            if node.is_null() {
                *node = json!({});
            }
            Some(node.as_object_mut()?.entry(step).or_insert(Value::Null))
        }
    })
}

/// Every single value, by its field.
fn leaves(path: &str, value: &Value) -> BTreeMap<String, Value> {
    let dot = if path.is_empty() { "" } else { "." };
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, value)| leaves(&format!("{path}{dot}{name}"), value)).collect()
        }
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(item, at)| leaves(&format!("{path}[{at}]"), item)).collect()
        }
        _ => [(path.to_owned(), value.clone())].into(),
    }
}

fn text(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

fn no_field(field: &str) -> Error {
    let next = "Name a field as get_invoice shows it, such as total, seller.name or lines[0].amount.";
    Error::new(Code::InvalidArgument, format!("An invoice has no field `{field}`."), next)
}
