//! The rules for money that need no order: what is owed, what repeats, who may approve, and what a correction changes.

mod amount;
mod correction;
mod duplicates;
mod duties;
mod parties;

pub use amount::{Owed, net_credits};
pub use correction::{Changes, confirm, correct};
pub use duplicates::{Likeness, credited_key, is_credit, likeness, number_key};
pub use duties::{Involved, digest};
pub use parties::{changed_account, wrong_buyer};
