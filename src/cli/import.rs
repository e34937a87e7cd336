//! `crossfoot import`: one file into the ledger.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::output::{cell, items};
use super::{Exit, Session};
use crate::ops::{ImportCostCentres, ImportItems, ImportOrders, ImportReceipts, ImportSuppliers};

#[derive(Args)]
pub struct Import {
    /// What the file holds
    kind: Kind,
    /// A CSV or XLSX file
    file: PathBuf,
    /// Check everything and store nothing
    #[arg(long)]
    dry_run: bool,
    /// The workbook's sheet, if several could be meant
    #[arg(long)]
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// How to read 1.234, if no number in the file shows it
    #[arg(long, value_parser = ["point", "comma"])]
    decimal_mark: Option<String>,
    /// How to read 01/02/2026, if no date in the file shows it
    #[arg(long, value_parser = ["dmy", "mdy"])]
    date_order: Option<String>,
    /// The currency of rows that state none
    #[arg(long)]
    currency: Option<String>,
}

#[derive(Clone, ValueEnum)]
enum Kind {
    Suppliers,
    Items,
    #[value(aliases = ["cost-centers", "cost_centres", "budgets"])]
    CostCentres,
    Orders,
    Receipts,
}

impl Import {
    pub async fn run(self, session: &Session) -> Exit {
        let fields = json!({
            "path": self.file.to_string_lossy(),
            "dry_run": self.dry_run,
            "sheet": self.sheet,
            "encoding": self.encoding,
            "decimal_mark": self.decimal_mark,
            "date_order": self.date_order,
            "currency": self.currency,
        });
        let imported = match self.kind {
            Kind::Suppliers => session.call::<ImportSuppliers>(fields).await,
            Kind::Items => session.call::<ImportItems>(fields).await,
            Kind::CostCentres => session.call::<ImportCostCentres>(fields).await,
            Kind::Orders => session.call::<ImportOrders>(fields).await,
            Kind::Receipts => session.call::<ImportReceipts>(fields).await,
        };
        session.format.show(&imported?, summary)
    }
}

fn summary(imported: &Value) -> String {
    let [rows, changed, unchanged] = ["rows", "changed", "unchanged"].map(|count| &imported[count]);
    let mut lines = vec![format!("Rows: {rows}. New or changed: {changed}. Unchanged: {unchanged}.")];
    for (caption, list) in
        [("Columns not used", "ignored_columns"), ("Bank accounts for another person to verify", "accounts_to_verify")]
    {
        lines.extend((!items(&imported[list]).is_empty()).then(|| format!("{caption}: {}", cell(&imported[list]))));
    }
    lines.extend(items(&imported["warnings"]).iter().map(cell));
    lines.extend((imported["stored"] == false).then(|| "This was a dry run; nothing was stored.".into()));
    lines.join("\n")
}
