//! The one way to suppliers, items, cost centres, orders and receipts. Allocations, approvals and payments are never
//! kept here.
//!
//! An answer is complete or it is an error: a failed look-up is never "nothing found". The built-in ERP reads what is
//! committed, which cannot change while the caller holds a write transaction.

mod accounts;
mod catalogue;
mod edit;
mod marks;
mod orders;
mod receipts;
mod suppliers;

pub use edit::{Edit, Refusal};

use rust_decimal::Decimal;

use crate::domain::{
    AccountNumber, BankAccount, Budget, CostCentre, Item, NamedOrders, Order, Party, Payment, Purchase, Supplier,
};
use crate::error::{Code, Error, Result};
use crate::store::{Listed, Record, Store, Window, Write};

/// More than any real invoice names, and few enough to look up one by one.
const MAX_ORDERS_NAMED: usize = 200;

#[derive(Clone)]
pub struct Erp {
    store: Store,
}

impl Erp {
    pub fn built_in(store: Store) -> Self {
        Self { store }
    }

    /// Changes made by `user`. They count once the transaction is committed.
    pub fn edit<'a>(&'a self, write: &'a mut Write, user: &'a str) -> Edit<'a> {
        Edit::new(write, &self.store, user)
    }

    pub async fn supplier(&self, supplier_id: &str) -> Result<Option<Supplier>> {
        self.store.find(supplier_id).await
    }

    pub async fn suppliers(&self, window: Window) -> Result<Listed<Supplier>> {
        self.store.list(None, window).await
    }

    /// The suppliers that a seller may be, by tax id, verified account and name. More than one means that these fit
    /// several suppliers, or point to different ones.
    pub async fn identify(&self, seller: &Party, payment: &Payment) -> Result<Vec<Supplier>> {
        let accounts = AccountNumber::keys_shown(payment);
        let marks = seller.tax_id.iter().map(|id| marks::tax_id(id));
        let mut groups = Vec::new();
        for mark in marks.chain(accounts.iter().map(|key| marks::account(key))).collect::<Vec<_>>() {
            groups.push(self.store.suppliers_marked(&mark).await?);
        }
        if let Some(name) = &seller.name {
            let mut named = self.store.suppliers_marked(&marks::name(name)).await?;
            // A namesake with another tax id is another company.
            named.retain(|supplier| seller.tax_id.as_deref().is_none_or(|id| marks::may_have(supplier, id)));
            groups.push(named);
        }
        groups.retain(|group| !group.is_empty());
        let mut all = groups.concat();
        all.sort_by(|a, b| a.supplier_id.cmp(&b.supplier_id));
        all.dedup();
        let fits_all = |supplier: &&Supplier| groups.iter().all(|group| group.contains(supplier));
        let agreed: Vec<Supplier> = all.iter().filter(fits_all).cloned().collect();
        Ok(if agreed.is_empty() { all } else { agreed })
    }

    /// Whether two suppliers share a tax id or a verified account.
    pub async fn are_one_company(&self, supplier: &Supplier, other_id: &str) -> Result<bool> {
        let accounts = self.accounts(&supplier.supplier_id).await?;
        let accounts = accounts
            .iter()
            .filter(|account| account.is_verified())
            .map(|account| marks::account(&account.number.key()));
        for mark in supplier.tax_ids.iter().map(|id| marks::tax_id(id)).chain(accounts).collect::<Vec<_>>() {
            if self.store.suppliers_marked(&mark).await?.iter().any(|other| other.supplier_id == other_id) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// In every status, oldest first.
    pub async fn accounts(&self, supplier_id: &str) -> Result<Vec<BankAccount>> {
        self.store.children(Supplier::code_of(supplier_id)).await
    }

    pub async fn item(&self, item_code: &str) -> Result<Option<Item>> {
        self.store.find(item_code).await
    }

    pub async fn items(&self, window: Window) -> Result<Listed<Item>> {
        self.store.list(None, window).await
    }

    pub async fn cost_centre(&self, cost_centre: &str) -> Result<Option<CostCentre>> {
        self.store.find(cost_centre).await
    }

    pub async fn cost_centres(&self, window: Window) -> Result<Listed<CostCentre>> {
        self.store.list(None, window).await
    }

    /// What orders have taken of one of the cost centre's budgets. Cancelled ones take nothing.
    pub async fn committed(&self, cost_centre: &str, budget: &Budget) -> Result<Decimal> {
        self.store.committed(cost_centre, budget).await
    }

    pub async fn orders(&self, supplier_id: Option<&str>, window: Window) -> Result<Listed<Order>> {
        self.store.list(supplier_id.map(Supplier::code_of), window).await
    }

    pub async fn purchase(&self, order_number: &str) -> Result<Option<Purchase>> {
        let Some(order) = self.store.find::<Order>(order_number).await? else { return Ok(None) };
        Ok(Some(Purchase { receipts: self.store.children(order.code()).await?, order }))
    }

    /// The orders that an invoice's `po_number` names: one, or a list such as `PO-7, PO-9`.
    pub async fn purchases_named(&self, po_number: Option<&str>) -> Result<NamedOrders> {
        let mut named = NamedOrders::default();
        let Some(text) = po_number else { return Ok(named) };
        if let Some(purchase) = self.purchase(text).await?.filter(|found| {
            // `10, 11` is two orders, even if there is an order 1011.
            listed(text).len() == 1 || listed(&found.order.order_number).len() > 1
        }) {
            named.found.push(purchase);
            return Ok(named);
        }
        let numbers = listed(text);
        if numbers.len() > MAX_ORDERS_NAMED {
            let message = format!("The invoice names more than {MAX_ORDERS_NAMED} orders.");
            return Err(Error::new(Code::LimitExceeded, message, "Correct its po_number."));
        }
        for number in numbers {
            match self.purchase(number).await? {
                Some(purchase) if named.found.contains(&purchase) => {}
                Some(purchase) => named.found.push(purchase),
                None => named.missing.push(number.to_owned()),
            }
        }
        Ok(named)
    }
}

pub fn unknown<R: Record>(id: &str) -> Error {
    let message = format!("There is no {} {id:?}.", R::NOUN);
    Error::new(Code::NotFound, message, format!("Check the spelling, or record the {} first.", R::NOUN))
}

fn listed(text: &str) -> Vec<&str> {
    let parts = text.split([',', ';', '&', '+', '|', '\n']).flat_map(|part| part.split(" / "));
    let parts = parts.flat_map(|part| part.split(" and ")).flat_map(|part| part.split(" und "));
    parts.map(str::trim).filter(|part| part.contains(char::is_alphanumeric)).collect()
}
