//! A reading for a person: verdict and header, lines, sums, findings.

use serde_json::Value;

use super::output::{Column, cell, fields, items, table};

const HEADER: &[Column] = &[
    ("File", "/file"),
    ("Verdict", "/verdict"),
    ("Type", "/invoice/document_type"),
    ("Number", "/invoice/invoice_number"),
    ("Issued", "/invoice/issue_date"),
    ("Due", "/invoice/due_date"),
    ("Order", "/invoice/po_number"),
    ("Seller", "/invoice/seller/name"),
    ("Buyer", "/invoice/buyer/name"),
    ("IBAN", "/invoice/payment/iban"),
    ("Currency", "/invoice/currency"),
];

const LINES: &[Column] = &[
    ("Description", "/description"),
    (">Quantity", "/quantity"),
    (">Unit price", "/unit_price"),
    (">Amount", "/amount"),
];

/// Each names an amount of the invoice, or a list of adjustments.
const SUMS: &[(&str, &str)] = &[
    ("Subtotal", "subtotal"),
    ("Less", "allowances"),
    ("Plus", "charges"),
    ("Net total", "net_total"),
    ("Tax", "tax_total"),
    ("Rounding", "rounding"),
    ("Total", "total"),
    ("Prepaid", "prepaid"),
    ("Withholding", "withholding"),
    ("Previous balance", "previous_balance"),
    ("Amount due", "amount_due"),
];

pub fn describe(reading: &Value) -> String {
    let invoice = &reading["invoice"];
    let mut rows = items(&invoice["lines"]).to_vec();
    for (name, field) in SUMS {
        let row = |detail: &Value, amount: &Value| serde_json::json!({"description": format!("  {name} {}", cell(detail)), "amount": amount});
        match &invoice[field] {
            Value::Null => {}
            Value::Array(parts) => rows.extend(parts.iter().map(|part| row(&part["description"], &part["amount"]))),
            amount => rows.push(row(&Value::Null, amount)),
        }
    }
    let amounts = if rows.is_empty() { String::new() } else { table(LINES, &rows) };
    paragraphs([fields(HEADER, reading), amounts, findings(&reading["findings"])])
}

pub fn findings(findings: &Value) -> String {
    let line = |finding: &Value| {
        format!("{} ({}): {}", cell(&finding["severity"]), cell(&finding["code"]), cell(&finding["message"]))
    };
    items(findings).iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
