//! Who may approve, and what an approval binds. Users are compared, never keys, and no scope is a way round.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use crate::domain::{BankAccount, Purchase, Supplier, Terms};
use crate::error::{Error, Result};

/// Everyone who had a hand in an invoice.
pub struct Involved<'a> {
    pub requested_by: &'a BTreeSet<String>,
    pub edited_by: &'a BTreeSet<String>,
    pub purchases: &'a [Purchase],
    pub supplier: &'a Supplier,
    pub account: Option<&'a BankAccount>,
}

impl Involved<'_> {
    /// What the user did that bars them from approving.
    pub fn bars(&self, user: &str) -> Option<&'static str> {
        let deeds = [
            (self.requested_by.contains(user), "requested this approval, in person or through an agent"),
            (self.edited_by.contains(user), "entered, corrected, confirmed or assigned this invoice"),
            (self.purchases.iter().any(|purchase| purchase.was_received_by(user)), "received goods on its order"),
            (self.supplier.set_up_by == user, "set up its supplier"),
            (self.account.is_some_and(|account| account.proposed_by == user), "proposed the account to be paid"),
        ];
        deeds.into_iter().find_map(|(done, deed)| done.then_some(deed))
    }
}

pub fn digest(terms: &Terms) -> Result<String> {
    Ok(hex::encode(Sha256::digest(serde_json::to_vec(terms).map_err(Error::internal)?)))
}
