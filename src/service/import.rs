//! Importing a file into the ledger: all of it in one transaction, or nothing.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{File, Service};
use crate::domain::{AccountStatus, Caller, NewAccount, ReceiptKind};
use crate::erp::{Edit, Refusal};
use crate::error::{Code, Error, Result};
use crate::import::{self, Entry, Kind, Located, Options, Parsed};
use crate::store::Event;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Imported {
    /// False after a dry run.
    pub stored: bool,
    pub rows: usize,
    /// The suppliers, items, budgets, orders or receipts that are new or differ.
    pub changed: usize,
    pub unchanged: usize,
    /// The headings that name no field.
    pub ignored_columns: Vec<String>,
    /// The file's bank accounts that another person has yet to verify.
    pub accounts_to_verify: Vec<String>,
    /// Each order line on which returns leave more billed than kept.
    pub warnings: Vec<String>,
}

#[derive(Default)]
struct Progress {
    imported: Imported,
    suppliers_with_account: HashSet<String>,
    accounts: HashSet<String>,
    orders_with_returns: BTreeSet<String>,
}

impl Service {
    pub async fn import(
        &self,
        caller: &Caller,
        kind: Kind,
        file: File,
        mut options: Options,
        dry_run: bool,
    ) -> Result<Imported> {
        let user = if kind == Kind::Receipts { self.ledger_user(caller)? } else { self.ledger_keeper(caller)? };
        options.date_order = options.date_order.or(self.settings.locale.date_order);
        options.currency = options.currency.or(self.settings.locale.currency);
        let (filename, sha256) = (file.name().to_owned(), file.doc_id());
        let parsing = tokio::task::spawn_blocking(move || import::parse(&file.into_bytes(), kind, &options));
        let Parsed { table, entries, mut faults } = parsing.await.map_err(Error::internal)??;

        let mut write = self.store.write().await?;
        let (mut edit, mut progress) = (self.erp.edit(&mut write, user), Progress::default());
        for Located { entry, rows } in entries {
            let before = edit.change_count();
            match progress.apply(&mut edit, entry).await {
                Ok(()) if edit.change_count() == before => progress.imported.unchanged += 1,
                Ok(()) => progress.imported.changed += 1,
                Err(Refusal { error, .. }) if matches!(error.code, Code::Internal | Code::Unavailable) => {
                    return Err(error);
                }
                Err(Refusal { error, field, line }) => {
                    faults.push(table.fault(rows[line.unwrap_or_default()], field, error.to_string()));
                }
            }
        }
        if let Some(refusal) = import::refusal(faults) {
            return Err(refusal);
        }
        let mut imported = Imported {
            stored: !dry_run,
            rows: table.row_count(),
            ignored_columns: table.ignored_columns(),
            ..progress.imported
        };
        if dry_run {
            imported.accounts_to_verify.clear();
            return Ok(imported);
        }
        let detail = json!({"kind": kind, "filename": filename, "sha256": sha256, "changes": edit.into_changes()});
        write.commit(Event::new(caller, "ledger_imported", detail)).await?;
        for order_number in progress.orders_with_returns {
            imported.warnings.extend(self.order_state(caller, &order_number).await?.warnings);
        }
        Ok(imported)
    }
}

impl Progress {
    async fn apply(&mut self, edit: &mut Edit<'_>, entry: Entry) -> Result<(), Refusal> {
        match entry {
            Entry::Supplier { supplier, account, hold } => {
                let supplier_id = edit.merge_supplier(supplier).await?.supplier_id;
                if let Some(reason) = hold {
                    edit.hold_supplier(&supplier_id, &reason).await?;
                }
                let Some(account) = account else { return Ok(()) };
                let additional = !self.suppliers_with_account.insert(supplier_id.clone());
                let account = edit.merge_account(NewAccount { supplier_id, additional, ..account }).await?;
                if account.status == AccountStatus::Proposed && self.accounts.insert(account.account_id.clone()) {
                    self.imported.accounts_to_verify.push(account.account_id);
                }
            }
            Entry::Item(item) => drop(edit.save_item(item).await?),
            Entry::CostCentre(centre) => drop(edit.save_cost_centre(centre).await?),
            Entry::Order(order, status) => drop(edit.merge_order(order, status).await?),
            Entry::Receipt(kind, receipt) => {
                let receipt = edit.record_receipt(kind, receipt).await?;
                self.orders_with_returns.extend((kind == ReceiptKind::Return).then_some(receipt.order_number));
            }
        }
        Ok(())
    }
}
