//! Operations on the ledger. None is offered over MCP.

mod catalogue;
mod import;
mod orders;
mod suppliers;

pub use catalogue::{GetCostCentre, GetItem, ListCostCentres, ListItems};
pub use import::{ImportCostCentres, ImportItems, ImportOrders, ImportReceipts, ImportSuppliers};
pub use orders::{GetOrder, ListOrders, RecordReceipt, RecordReturn};
pub use suppliers::{
    GetSupplier, HoldSupplier, ListBankAccounts, ListSuppliers, ReleaseSupplier, RetireBankAccount, VerifyBankAccount,
};
