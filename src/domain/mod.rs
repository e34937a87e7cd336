//! The vocabulary that every layer shares. Money is a decimal, and a string in JSON; never a float.

mod account;
mod caller;
mod catalogue;
mod collection;
mod contents;
mod currency;
mod entries;
mod finding;
mod geometry;
mod invoice;
mod keys;
mod limits;
mod matched;
mod names;
mod order;
mod page;
mod payable;
mod payout;
mod policy;
mod reading;
mod stored;
mod supplier;

pub use account::{AccountNumber, AccountStatus, BankAccount};
pub use caller::{Caller, Key, Scope, User};
pub use catalogue::{Budget, CostCentre, Item};
pub use collection::Collection;
pub use contents::{Chunk, ChunkKind, Contents, MediaType};
pub use currency::Currency;
pub use entries::{
    NewAccount, NewCostCentre, NewItem, NewOrder, NewOrderLine, NewReceipt, NewReceiptLine, NewSupplier, OrderChange,
    SupplierChange,
};
pub use finding::{Finding, FindingCode, Severity};
pub use geometry::Rect;
pub use invoice::{
    Adjustment, DocumentType, Invoice, LineItem, Party, Payment, PaymentMethod, Period, Reference, ReferenceKind, Tax,
};
pub use keys::{code_key, name_key, order_key, words};
pub use limits::{DateOrder, Limits, Locale};
pub use matched::{Comparison, Exception, ExceptionType, Match, MatchedLine, PairedBy, Pairing, Tolerances};
pub use names::{name_of, named};
pub use order::{
    Allocation, LineKind, NamedOrders, Order, OrderLine, OrderStatus, Purchase, Receipt, ReceiptKind, ReceiptLine,
};
pub use page::{Concealment, HiddenText, Page, TextSource, Word};
pub use payable::{
    AppliedCredit, Approval, ApprovalStatus, Assignment, Claim, Decision, Handling, OpenCredit, OpenInvoice, Payable,
    PayeeAccount, Terms, TermsKind,
};
pub use payout::{
    FileFormat, IncreasePayer, NachaPayer, Payers, PaymentRun, Payout, PayoutMethod, PayoutStatus, PostalAddress,
    SepaPayer,
};
pub use policy::{ApprovalPolicy, Company, Policy, Tier};
pub use reading::{Check, Confirmation, Draft, Evidence, Extractor, PageRange, Reading, Verdict};
pub use stored::{ChunkCounts, CollectionSummary, Document, InvoiceStatus, InvoiceSummary, StoredInvoice};
pub use supplier::{Hold, Supplier};
