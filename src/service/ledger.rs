//! Keeping the ledger. People keep the master data and the orders; an agent may only record goods that moved.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::Service;
use crate::domain::{
    BankAccount, Budget, Caller, CostCentre, Item, LineKind, NewAccount, NewCostCentre, NewItem, NewOrder, NewReceipt,
    NewSupplier, Order, OrderChange, OrderStatus, Receipt, ReceiptKind, Supplier, SupplierChange,
};
use crate::erp::{Erp, unknown};
use crate::error::{Code, Error, Result};
use crate::store::Event;

#[derive(Debug, Serialize, JsonSchema)]
pub struct OrderState {
    pub order: Order,
    pub receipts: Vec<Receipt>,
    /// One for each of the order's lines.
    pub balances: Vec<Balance>,
    /// Each line on which more is billed than was received and kept.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Balance {
    pub line: u32,
    /// Less returns.
    pub received: Decimal,
    /// Less credit notes.
    pub billed: Decimal,
    pub billed_amount: Decimal,
    pub invoice_ids: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CostCentreState {
    pub cost_centre: String,
    pub name: String,
    pub budgets: Vec<BudgetState>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BudgetState {
    #[serde(flatten)]
    pub budget: Budget,
    /// Taken by orders.
    pub ordered: Decimal,
    /// Taken by invoices that name no order.
    pub invoiced: Decimal,
    pub left: Decimal,
}

/// Runs one change to the ledger in a transaction, and commits it with its audit event.
macro_rules! edited {
    ($service:expr, $caller:expr, $user:expr, $action:literal, |$edit:ident| $change:expr) => {{
        let user = $user;
        let mut write = $service.store.write().await?;
        let mut $edit = $service.erp.edit(&mut write, user);
        let result = $change.await?;
        let detail = json!({"changes": $edit.into_changes()});
        write.commit(Event::new($caller, $action, detail)).await?;
        Ok::<_, Error>(result)
    }};
}

impl Service {
    /// The ledger belongs to the collections that feed payables, so a key that may use none of them cannot see it.
    pub fn ledger(&self, caller: &Caller) -> Result<&Erp> {
        self.ledger_user(caller).map(|_| &self.erp)
    }

    pub(super) fn ledger_user<'a>(&self, caller: &'a Caller) -> Result<&'a str> {
        let is_admitted = self.settings.policy.collections.iter().any(|collection| caller.may_use(collection));
        caller.key().filter(|_| is_admitted).map(|key| key.user.as_str()).ok_or_else(|| {
            let message = "The ledger needs a key that may use a collection that feeds payables.";
            Error::new(Code::Forbidden, message, "Use such a key; policy.toml names the collections.")
        })
    }

    pub(super) fn ledger_keeper<'a>(&self, caller: &'a Caller) -> Result<&'a str> {
        if caller.is_agent() {
            let message = "An agent cannot change the ledger's master data or orders, or see bank accounts.";
            return Err(Error::new(Code::Forbidden, message, "Ask a person to do it."));
        }
        self.ledger_user(caller)
    }

    pub async fn supplier(&self, caller: &Caller, supplier_id: &str) -> Result<Supplier> {
        self.ledger(caller)?.supplier(supplier_id).await?.ok_or_else(|| unknown::<Supplier>(supplier_id))
    }

    pub async fn create_supplier(&self, caller: &Caller, new: NewSupplier) -> Result<Supplier> {
        edited!(self, caller, self.ledger_keeper(caller)?, "supplier_created", |edit| edit.add_supplier(new))
    }

    pub async fn update_supplier(&self, caller: &Caller, change: SupplierChange) -> Result<Supplier> {
        edited!(self, caller, self.ledger_keeper(caller)?, "supplier_updated", |edit| edit.change_supplier(change))
    }

    pub async fn hold_supplier(&self, caller: &Caller, id: &str, reason: &str) -> Result<Supplier> {
        edited!(self, caller, self.ledger_keeper(caller)?, "supplier_held", |edit| edit.hold_supplier(id, reason))
    }

    pub async fn release_supplier(&self, caller: &Caller, id: &str, reason: &str) -> Result<Supplier> {
        edited!(self, caller, self.ledger_keeper(caller)?, "supplier_released", |edit| edit
            .release_supplier(id, reason))
    }

    pub async fn bank_accounts(&self, caller: &Caller, supplier_id: &str) -> Result<Vec<BankAccount>> {
        self.ledger_keeper(caller)?;
        self.erp.accounts(&self.supplier(caller, supplier_id).await?.supplier_id).await
    }

    pub async fn propose_bank_account(&self, caller: &Caller, new: NewAccount) -> Result<BankAccount> {
        edited!(self, caller, self.ledger_keeper(caller)?, "bank_account_proposed", |edit| edit.propose_account(new))
    }

    pub async fn verify_bank_account(&self, caller: &Caller, id: &str) -> Result<BankAccount> {
        edited!(self, caller, self.ledger_keeper(caller)?, "bank_account_verified", |edit| edit.verify_account(id))
    }

    pub async fn retire_bank_account(&self, caller: &Caller, id: &str) -> Result<BankAccount> {
        edited!(self, caller, self.ledger_keeper(caller)?, "bank_account_retired", |edit| edit.retire_account(id))
    }

    pub async fn item(&self, caller: &Caller, item_code: &str) -> Result<Item> {
        self.ledger(caller)?.item(item_code).await?.ok_or_else(|| unknown::<Item>(item_code))
    }

    pub async fn save_item(&self, caller: &Caller, new: NewItem) -> Result<Item> {
        edited!(self, caller, self.ledger_keeper(caller)?, "item_saved", |edit| edit.save_item(new))
    }

    pub async fn save_cost_centre(&self, caller: &Caller, new: NewCostCentre) -> Result<CostCentre> {
        edited!(self, caller, self.ledger_keeper(caller)?, "cost_centre_saved", |edit| edit.save_cost_centre(new))
    }

    pub async fn cost_centre_state(&self, caller: &Caller, code: &str) -> Result<CostCentreState> {
        let found = self.ledger(caller)?.cost_centre(code).await?;
        let CostCentre { cost_centre, name, budgets } = found.ok_or_else(|| unknown::<CostCentre>(code))?;
        let mut states = Vec::new();
        for budget in budgets {
            let ordered = self.erp.committed(&cost_centre, &budget).await?;
            let invoiced = self.store.spent_without_order(&cost_centre, &budget).await?;
            let mut sums = [ordered, invoiced, budget.amount - ordered - invoiced];
            sums.iter_mut().for_each(|sum| sum.rescale(budget.amount.scale()));
            let [ordered, invoiced, left] = sums;
            states.push(BudgetState { budget, ordered, invoiced, left });
        }
        Ok(CostCentreState { cost_centre, name, budgets: states })
    }

    pub async fn create_order(&self, caller: &Caller, new: NewOrder) -> Result<Order> {
        edited!(self, caller, self.ledger_keeper(caller)?, "order_created", |edit| edit
            .add_order(new, OrderStatus::Open))
    }

    pub async fn update_order(&self, caller: &Caller, change: OrderChange) -> Result<Order> {
        edited!(self, caller, self.ledger_keeper(caller)?, "order_updated", |edit| edit.change_order(change))
    }

    pub async fn record_receipt(&self, caller: &Caller, kind: ReceiptKind, new: NewReceipt) -> Result<OrderState> {
        let receipt =
            edited!(self, caller, self.ledger_user(caller)?, "goods_moved", |edit| edit.record_receipt(kind, new))?;
        self.order_state(caller, &receipt.order_number).await
    }

    pub async fn order_state(&self, caller: &Caller, order_number: &str) -> Result<OrderState> {
        let found = self.ledger(caller)?.purchase(order_number).await?;
        let purchase = found.ok_or_else(|| unknown::<Order>(order_number))?;
        let (received, number) = (purchase.received(), &purchase.order.order_number);
        let mut claims: BTreeMap<u32, Vec<_>> = BTreeMap::new();
        for (invoice_id, allocation) in self.store.billed(number).await? {
            claims.entry(allocation.line).or_default().push((invoice_id, allocation));
        }
        let (mut balances, mut warnings) = (Vec::new(), Vec::new());
        for ordered in &purchase.order.lines {
            let (line, claims) = (ordered.line, claims.remove(&ordered.line).unwrap_or_default());
            let received = received.get(&line).copied().unwrap_or_default().normalize();
            let billed = claims.iter().map(|(_, claim)| claim.quantity).sum::<Decimal>().normalize();
            let billed_amount = claims.iter().map(|(_, claim)| claim.amount).sum();
            let invoice_ids: Vec<String> = claims.into_iter().map(|(invoice_id, _)| invoice_id).collect();
            if ordered.kind == LineKind::Goods && billed > received {
                warnings.push(format!(
                    "{number} line {line}: {billed} are billed by {} but only {received} were kept. What is unpaid is \
                     held; ask the supplier for a credit note for {}.",
                    invoice_ids.join(", "),
                    billed - received,
                ));
            }
            balances.push(Balance { line, received, billed, billed_amount, invoice_ids });
        }
        Ok(OrderState { order: purchase.order, receipts: purchase.receipts, balances, warnings })
    }
}
