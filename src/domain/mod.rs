//! The vocabulary that every layer shares. Money is a decimal, and a string in JSON; never a float.

mod caller;
mod collection;
mod contents;
mod currency;
mod finding;
mod geometry;
mod invoice;
mod limits;
mod names;
mod page;
mod policy;
mod reading;
mod stored;

pub use caller::{Caller, Key, Scope, User};
pub use collection::Collection;
pub use contents::{Chunk, ChunkKind, Contents, MediaType};
pub use currency::Currency;
pub use finding::{Finding, FindingCode, Severity};
pub use geometry::Rect;
pub use invoice::{
    Adjustment, DocumentType, Invoice, LineItem, Party, Payment, PaymentMethod, Period, Reference, ReferenceKind, Tax,
};
pub use limits::{DateOrder, Limits, Locale};
pub use names::{name_of, named};
pub use page::{Concealment, HiddenText, Page, TextSource, Word};
pub use policy::{ApprovalPolicy, Company, Policy, Tier, Tolerances};
pub use reading::{Check, Confirmation, Draft, Evidence, Extractor, PageRange, Reading, Verdict};
pub use stored::{ChunkCounts, CollectionSummary, Document, InvoiceStatus, InvoiceSummary, StoredInvoice};
