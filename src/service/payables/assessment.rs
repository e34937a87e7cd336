//! Judges an invoice from the start: proof, supplier, match, duplicates, holds, amount and budget. It writes nothing.
//!
//! A look-up that fails is an error here. It never counts as "nothing found".

use rust_decimal::Decimal;

use super::related::{credited_among, duplicates, pending_credit, repeat};
use crate::controls::{self, Involved, Owed};
use crate::domain::{
    Allocation, Approval, ApprovalPolicy, ApprovalStatus, BankAccount, Exception, ExceptionType, Match, Payable,
    PayeeAccount, Purchase, Supplier, Terms, TermsKind,
};
use crate::error::{Code, Error, Result};
use crate::service::Service;
use crate::validate::{Validated, show};

pub(super) struct Assessment {
    pub result: Match,
    /// `None` while the supplier is not known.
    pub basis: Option<Basis>,
}

/// What an approval of the invoice would bind, and who had a hand in it.
pub(super) struct Basis {
    pub terms: Terms,
    pub digest: String,
    pub spend: Decimal,
    pub account: Option<BankAccount>,
    /// The invoices that it may repeat, with their versions.
    pub suspects: Vec<(String, u32)>,
    supplier: Supplier,
    purchases: Vec<Purchase>,
}

impl Service {
    pub(super) async fn assess(&self, payable: &Payable) -> Result<Assessment> {
        let proof = self.proof(payable)?;
        let supplier = match self.supplier_for(payable).await? {
            Ok(supplier) => supplier,
            Err(unknown) => return Ok(Assessment { result: Match::default().with([unknown]), basis: None }),
        };
        let accounts = self.erp.accounts(&supplier.supplier_id).await?;
        let related = self.related(payable, &proof, &supplier).await?;
        let credited = credited_among(&related, &proof);
        let (result, orders) = self.match_orders(payable, &proof, &supplier, credited).await?;

        let (owed, unclear) = Owed::of(&proof);
        let (mut exceptions, suspects) = duplicates(payable, &related);
        exceptions.extend(unclear.into_iter().chain(pending_credit(payable, &proof, &related)));
        exceptions.extend(self.store.returned_payments(&payable.stored.invoice_id).await?.iter().filter_map(repeat));
        exceptions.extend(controls::wrong_buyer(&proof.invoice().buyer, &self.settings.policy.company));
        exceptions.extend(supplier.hold.as_ref().map(|hold| {
            Exception::hold(ExceptionType::SupplierHold, format!("{} is on hold: {}", supplier.name, hold.reason))
        }));
        // A bill that is collected may well show our own account.
        if owed.kind == TermsKind::Transfer {
            exceptions.extend(controls::changed_account(&proof.invoice().payment, &accounts));
        }

        let mut cost_centre = None;
        if orders.found.is_empty() && orders.missing.is_empty() {
            let mut assigned = [Some(payable), credited].into_iter().flatten();
            let chosen = assigned.find_map(|payable| payable.handling.assigned.cost_centre.as_ref());
            let chosen = chosen.or(supplier.cost_centre.as_ref());
            let (found, exception) = self.charge(payable, &proof, owed, chosen).await?;
            cost_centre = found;
            exceptions.extend(exception);
        }

        let (invoice_id, currency) = (&payable.stored.invoice_id, proof.currency());
        // One way to write each amount, since the digest and the payment's foreign key compare text.
        let written = |mut amount: Decimal| {
            amount.rescale(currency.decimals());
            amount
        };
        let open = self.store.open_credits(&supplier.supplier_id, currency, invoice_id).await?;
        let mut credits = controls::net_credits(payable, owed, &open);
        credits.iter_mut().for_each(|credit| credit.amount = written(credit.amount));
        let amount = written(owed.amount - credits.iter().map(|credit| credit.amount).sum::<Decimal>());

        let transfers = owed.kind == TermsKind::Transfer && amount > Decimal::ZERO;
        let verified = || accounts.iter().find(|account| account.is_verified());
        let account = BankAccount::payee(&accounts, currency).or_else(verified).filter(|_| transfers).cloned();
        if transfers && account.is_none() {
            let message =
                format!("{} has no verified bank account. One person proposes it, another verifies it.", supplier.name);
            exceptions.push(Exception::hold(ExceptionType::UnverifiedAccount, message));
        }

        let result = result.with(exceptions);
        let mut variances: Vec<String> = result.exceptions.iter().filter_map(|found| found.variance.clone()).collect();
        variances.sort();
        variances.dedup();
        let terms = Terms {
            invoice_id: invoice_id.clone(),
            version: payable.stored.version,
            invoice_number: proof.number().into(),
            issue_date: proof.issue_date(),
            kind: owed.kind,
            supplier_id: supplier.supplier_id.clone(),
            payee: supplier.name.clone(),
            account: account.clone().map(|BankAccount { account_id, holder, number, .. }| PayeeAccount {
                account_id,
                holder,
                number: Some(number),
            }),
            payment_reference: proof.invoice().payment.reference.clone(),
            currency,
            total: written(proof.total().abs()),
            tax: written(owed.tax),
            credits,
            amount,
            allocations: result.allocations.iter().map(normalised).collect(),
            cost_centre,
            credited_invoice_id: credited.map(|credited| credited.stored.invoice_id.clone()),
            variances,
        };
        let digest = controls::digest(&terms)?;
        let basis = Basis { terms, digest, spend: owed.spend, account, suspects, supplier, purchases: orders.found };
        Ok(Assessment { result, basis: Some(basis) })
    }

    fn proof(&self, Payable { stored, .. }: &Payable) -> Result<Validated> {
        if !self.feeds_payables(&stored.collection) {
            let message = format!("The collection {} does not feed payables.", stored.collection);
            return Err(Error::new(
                Code::NotPayable,
                message,
                "Ingest the file into a collection that policy.toml names.",
            ));
        }
        Validated::prove(&stored.reading).map_err(|findings| {
            let causes: Vec<&str> = findings.iter().map(|finding| finding.message.as_str()).collect();
            Error::new(
                Code::InvoiceNotValid,
                format!("Invoice {} is not valid. {}", stored.invoice_id, causes.join(" ")),
                "A person must correct or reject it or, for a doubt that is no error, confirm it.",
            )
        })
    }

    async fn supplier_for(&self, payable: &Payable) -> Result<Result<Supplier, Exception>> {
        let invoice = &payable.stored.reading.invoice;
        let candidates = match &payable.handling.assigned.supplier_id {
            Some(assigned) => self.erp.supplier(assigned).await?.into_iter().collect(),
            None => self.erp.identify(&invoice.seller, &invoice.payment).await?,
        };
        Ok(<[Supplier; 1]>::try_from(candidates).map(|[only]| only).map_err(|candidates| {
            let ids: Vec<&str> = candidates.iter().map(|supplier| supplier.supplier_id.as_str()).collect();
            let problem = match ids.as_slice() {
                [] => "No supplier has the seller's tax id, account or name.".to_owned(),
                ids => format!("The seller fits several suppliers: {}.", ids.join(", ")),
            };
            Exception::hold(ExceptionType::UnknownSupplier, format!("{problem} A person must assign one."))
        }))
    }
}

impl Assessment {
    /// Refuses an invoice with an exception that no approver may accept.
    pub fn unheld(&self, invoice_id: &str) -> Result<&Basis> {
        self.basis.as_ref().filter(|_| !self.result.is_held()).ok_or_else(|| {
            let message = format!("Invoice {invoice_id} is held. {}", self.result.explanation);
            Error::new(Code::InvoiceHeld, message, "A person must remove the cause; three_way_match has the details.")
        })
    }

    /// Why a pending or given approval no longer covers the invoice.
    pub fn outdates(&self, payable: &Payable, approval: &Approval, policy: &ApprovalPolicy) -> Option<String> {
        let Some(basis) = &self.basis else { return Some("The invoice's supplier is no longer known.".into()) };
        let (then, now) = (&approval.terms, &basis.terms);
        if approval.digest != basis.digest {
            let changes = [
                (then.supplier_id != now.supplier_id || then.payee != now.payee, "The payee"),
                (then.amount != now.amount, "The amount"),
                (then.account != now.account, "The payee's account"),
            ];
            let what = changes.into_iter().find_map(|(differs, what)| differs.then_some(what));
            return Some(format!("{} changed after it was requested.", what.unwrap_or("The invoice or its match")));
        }
        let needed = policy.approvers_needed(now.total, now.currency);
        if approval.status == ApprovalStatus::Approved && approval.approved_by.len() < needed {
            return Some(format!("The policy asks for {needed} approvers."));
        }
        let mut objections =
            approval.approved_by.iter().map(|given| basis.admit(&given.user, payable, approval, policy));
        objections.find_map(Result::err).map(|objection| objection.message)
    }
}

impl Basis {
    /// Whether this user may approve: by separation of duties, and by tier.
    pub fn admit(&self, user: &str, payable: &Payable, approval: &Approval, policy: &ApprovalPolicy) -> Result<()> {
        let involved = Involved {
            requested_by: &approval.requested_by,
            edited_by: &payable.handling.edited_by,
            purchases: &self.purchases,
            supplier: &self.supplier,
            account: self.account.as_ref(),
        };
        if let Some(deed) = involved.bars(user) {
            return Err(Error::new(
                Code::SeparationOfDuties,
                format!("{user} {deed}."),
                "Ask another person to approve it.",
            ));
        }
        let Terms { total, currency, .. } = self.terms;
        if !policy.admits(user, total, currency) {
            let message = format!("{user} is in no approval tier that reaches {} {currency}.", show(total));
            return Err(Error::new(Code::Forbidden, message, "Ask a person whose tier in policy.toml does."));
        }
        Ok(())
    }
}

fn normalised(allocation: &Allocation) -> Allocation {
    Allocation {
        quantity: allocation.quantity.normalize(),
        amount: allocation.amount.normalize(),
        ..allocation.clone()
    }
}
