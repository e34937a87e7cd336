//! Every operation, defined once. REST routes, OpenAPI, MCP tools and `crossfoot call` all derive from [`OPERATIONS`].
//!
//! To add one, write a struct for its arguments, implement [`Operation`] for it and list it below.

mod access;
mod approvals;
mod arguments;
mod dispatch;
mod documents;
mod edits;
mod health;
mod invoices;
mod ledger;
mod operation;
mod paging;
mod payables;
mod payments;
mod runs;
mod schema;
mod search;

pub use access::{Access, Client, Transport};
pub use approvals::{Approve, Reject, ReviewApproval};
pub use arguments::Arguments;
pub use dispatch::{Dispatcher, Outcome};
pub use documents::{DeleteDocument, DownloadDocument, GetDocument, IngestDocument, ListCollections, ListDocuments};
pub use invoices::{ExtractInvoice, GetInvoice, ListInvoices};
pub use ledger::{ImportCostCentres, ImportItems, ImportOrders, ImportReceipts, ImportSuppliers};
pub use operation::{Context, Effect, Entry, Operation, Output, Reply, Route, Spec};
pub use payables::{GetPolicy, ListRecentEvents};
pub use schema::{is_required, output_settings, tidy};

use crate::domain::{NewAccount, NewCostCentre, NewItem, NewOrder, NewSupplier, OrderChange, SupplierChange};
use crate::service::SearchRequest;

/// In the order in which they are listed to callers.
pub static OPERATIONS: &[Entry] = &[
    Entry::of::<IngestDocument>(),
    Entry::of::<SearchRequest>(),
    Entry::of::<ExtractInvoice>(),
    Entry::of::<ListInvoices>(),
    Entry::of::<GetInvoice>(),
    Entry::of::<ListDocuments>(),
    Entry::of::<GetDocument>(),
    Entry::of::<DownloadDocument>(),
    Entry::of::<DeleteDocument>(),
    Entry::of::<ListCollections>(),
    Entry::of::<payables::ListOpenInvoices>(),
    Entry::of::<payables::ThreeWayMatch>(),
    Entry::of::<approvals::RequestApproval>(),
    Entry::of::<approvals::GetApprovalStatus>(),
    Entry::of::<approvals::ListApprovals>(),
    Entry::of::<ReviewApproval>(),
    Entry::of::<Approve>(),
    Entry::of::<Reject>(),
    Entry::of::<approvals::RejectInvoice>(),
    Entry::of::<approvals::LiftRejection>(),
    Entry::of::<edits::CorrectInvoice>(),
    Entry::of::<edits::EnterInvoice>(),
    Entry::of::<edits::ConfirmInvoice>(),
    Entry::of::<edits::AssignInvoice>(),
    Entry::of::<edits::ClearDuplicate>(),
    Entry::of::<payments::SchedulePayment>(),
    Entry::of::<payments::GetPayment>(),
    Entry::of::<payments::ListPayments>(),
    Entry::of::<payments::CancelPayment>(),
    Entry::of::<payments::ConfirmPayment>(),
    Entry::of::<payments::ReturnPayment>(),
    Entry::of::<payments::RecordExternalPayment>(),
    Entry::of::<payments::SyncPayments>(),
    Entry::of::<runs::ReleasePaymentRun>(),
    Entry::of::<runs::ListPaymentRuns>(),
    Entry::of::<runs::ExportPaymentRun>(),
    Entry::of::<GetPolicy>(),
    Entry::of::<ListRecentEvents>(),
    Entry::of::<ledger::ListSuppliers>(),
    Entry::of::<ledger::GetSupplier>(),
    Entry::of::<NewSupplier>(),
    Entry::of::<SupplierChange>(),
    Entry::of::<ledger::HoldSupplier>(),
    Entry::of::<ledger::ReleaseSupplier>(),
    Entry::of::<ledger::ListBankAccounts>(),
    Entry::of::<NewAccount>(),
    Entry::of::<ledger::VerifyBankAccount>(),
    Entry::of::<ledger::RetireBankAccount>(),
    Entry::of::<ledger::ListItems>(),
    Entry::of::<ledger::GetItem>(),
    Entry::of::<NewItem>(),
    Entry::of::<ledger::ListCostCentres>(),
    Entry::of::<ledger::GetCostCentre>(),
    Entry::of::<NewCostCentre>(),
    Entry::of::<ledger::ListOrders>(),
    Entry::of::<ledger::GetOrder>(),
    Entry::of::<NewOrder>(),
    Entry::of::<OrderChange>(),
    Entry::of::<ledger::RecordReceipt>(),
    Entry::of::<ledger::RecordReturn>(),
    Entry::of::<ImportSuppliers>(),
    Entry::of::<ImportItems>(),
    Entry::of::<ImportCostCentres>(),
    Entry::of::<ImportOrders>(),
    Entry::of::<ImportReceipts>(),
    Entry::of::<health::GetHealth>(),
];

pub fn find(name: &str) -> Option<&'static Entry> {
    OPERATIONS.iter().find(|entry| entry.spec.name == name)
}
