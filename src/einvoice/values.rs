//! Turns elements into typed values. Each value leaves evidence, and each one that cannot be used leaves a finding.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rust_decimal::{Decimal, dec};

use super::element::Element;
use crate::domain::{Currency, Evidence, Finding, FindingCode};

/// Beyond any real figure, and small enough that the product of two cannot overflow.
const LARGEST_NUMBER: Decimal = dec!(100_000_000_000_000);

#[derive(Default)]
pub struct Values {
    /// The invoice's currency, once it is known.
    pub currency: Option<Currency>,
    pub findings: Vec<Finding>,
    pub evidence: BTreeMap<String, Evidence>,
}

impl Values {
    pub fn text(&mut self, field: &str, element: Option<Element>) -> Option<String> {
        let element = element?;
        self.evidence.insert(field.to_owned(), element.evidence());
        Some(element.text())
    }

    /// Evidence for a value that several elements make up.
    pub fn joint_evidence(&mut self, field: &str, parts: &[Element]) {
        let paths: Vec<&str> = parts.iter().map(|part| part.path.as_str()).collect();
        let texts: Vec<String> = parts.iter().map(Element::text).collect();
        self.evidence.insert(field.to_owned(), Evidence::Xml { path: paths.join(" | "), text: texts.join(" | ") });
    }

    /// A value that may be stated only once. Programs differ in which of two they take, so two hold the invoice.
    pub fn single<T: PartialEq>(&mut self, field: &str, found: &[Element], parse: fn(&str) -> Option<T>) -> Option<T> {
        let (first, rest) = found.split_first()?;
        let Some(value) = parse(&first.text()) else {
            let message =
                format!("{} holds \"{:.60}\", which the format does not allow there.", first.path, first.text());
            self.findings.push(Finding::review(FindingCode::XmlUnreadable, message).on(field));
            return None;
        };
        if let Some(other) = rest.iter().find(|other| parse(&other.text()).as_ref() != Some(&value)) {
            self.conflict(field, format!("The XML states both {:.60} and {:.60}.", first.text(), other.text()));
        }
        self.evidence.insert(field.to_owned(), first.evidence());
        Some(value)
    }

    /// Figures repeated in a second currency, as tax often is, are passed over.
    pub fn number(&mut self, field: &str, at: &Element, paths: &str) -> Option<Decimal> {
        let (own, foreign): (Vec<_>, Vec<_>) = at.filled(paths).into_iter().partition(|found| !self.is_foreign(found));
        if let ([], [first, ..]) = (own.as_slice(), foreign.as_slice()) {
            self.conflict(field, format!("{} is not in the invoice's currency.", first.path));
        }
        self.single(field, &own, decimal)
    }

    pub fn is_foreign(&self, amount: &Element) -> bool {
        let stated = amount.node.attribute("currencyID").map(str::trim).filter(|code| !code.is_empty());
        stated.zip(self.currency).is_some_and(|(stated, own)| !stated.eq_ignore_ascii_case(own.code()))
    }

    pub fn conflict(&mut self, field: &str, message: String) {
        self.findings.push(Finding::review(FindingCode::ConflictingValues, message).on(field));
    }
}

pub fn decimal(text: &str) -> Option<Decimal> {
    let plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte));
    text.parse().ok().filter(|number: &Decimal| plain && number.abs() < LARGEST_NUMBER)
}

/// `20260321` or `2026-03-21`, whatever time or zone follows.
pub fn date(text: &str) -> Option<Date> {
    text.get(..if text.get(4..5)? == "-" { 10 } else { 8 })?.parse().ok()
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}
