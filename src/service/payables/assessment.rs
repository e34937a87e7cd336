//! Judges an invoice from the start: proof, supplier, match, duplicates, holds, amount and budget. It writes nothing.
//!
//! A look-up that fails is an error here. It never counts as "nothing found".

use rust_decimal::Decimal;

use crate::controls::{self, Involved, Likeness, Owed};
use crate::domain::{
    Allocation, Approval, ApprovalPolicy, ApprovalStatus, BankAccount, Claim, Exception, ExceptionType, InvoiceStatus,
    Match, NamedOrders, Payable, PayeeAccount, Purchase, Supplier, Terms, TermsKind, name_key,
};
use crate::error::{Code, Error, Result};
use crate::matching::{self, Case};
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

    /// The same supplier's other documents that share a number, or a date and total, with this one.
    async fn related(&self, payable: &Payable, proof: &Validated, supplier: &Supplier) -> Result<Vec<Payable>> {
        let mut related = Vec::new();
        for other in self.store.related(proof, &supplier.supplier_id).await? {
            let is_payable = self.feeds_payables(&other.stored.collection) || other.handling.approval_id.is_some();
            if other.position == payable.position || !is_payable {
                continue;
            }
            let (ours, theirs) = (&proof.invoice().seller, &other.stored.reading.invoice);
            let same_supplier = match &other.handling.supplier_id {
                Some(linked) if *linked == supplier.supplier_id => true,
                // One company may have been set up twice.
                Some(_) => ours.name.as_deref().map(name_key) == theirs.seller.name.as_deref().map(name_key),
                None => self.erp.identify(&theirs.seller, &theirs.payment).await?.contains(supplier),
            };
            related.extend(same_supplier.then_some(other));
        }
        Ok(related)
    }

    /// A credit note that names no order is tried against those of the invoice that it names. If its lines are not
    /// theirs, it credits money and releases no quantity.
    async fn match_orders(
        &self,
        payable: &Payable,
        proof: &Validated,
        supplier: &Supplier,
        credited: Option<&Payable>,
    ) -> Result<(Match, NamedOrders)> {
        let pairings = &payable.handling.assigned.pairings;
        let three_way = |orders: NamedOrders, billed: &[Allocation]| {
            let case = Case { invoice: proof, supplier_id: &supplier.supplier_id, orders: &orders, billed, pairings };
            (matching::three_way(&case, &self.settings.policy.matching), orders)
        };

        let own = proof.invoice().po_number.as_deref();
        let inherited = credited.and_then(|credited| credited.stored.reading.invoice.po_number.as_deref());
        let orders = self.erp.purchases_named(own.or(inherited)).await?;
        let mut billed = Vec::new();
        for purchase in &orders.found {
            let mut claims = self.store.claims(&purchase.order.order_number).await?;
            // A credit note may be the very thing that its invoice is held for.
            for claim in &mut claims {
                claim.counted |= credited.is_some_and(|credited| credited.stored.invoice_id == claim.invoice_id);
            }
            let counted = Claim::counted_for(&claims, Some(&payable.stored.invoice_id));
            billed.extend(counted.map(|claim| claim.allocation.clone()));
        }
        let matched = three_way(orders, &billed);
        let guessed_wrong = own.is_none() && inherited.is_some() && matched.0.is_held();
        Ok(if guessed_wrong { three_way(NamedOrders::default(), &[]) } else { matched })
    }

    /// The cost centre of an invoice with no order, and what keeps it from being charged there.
    async fn charge(
        &self,
        payable: &Payable,
        proof: &Validated,
        owed: Owed,
        chosen: Option<&String>,
    ) -> Result<(Option<String>, Option<Exception>)> {
        let centre = match chosen {
            Some(code) => self.erp.cost_centre(code).await?,
            None => None,
        };
        let Some(centre) = centre else {
            let message =
                "It names no order and has no known cost centre. A person must add the one or assign the other.";
            return Ok((None, (!proof.is_credit()).then(|| Exception::hold(ExceptionType::MissingOrder, message))));
        };
        let (code, date, currency) = (centre.cost_centre.clone(), proof.issue_date(), proof.currency());
        let problem = match centre.budget_on(date).filter(|budget| budget.currency == currency) {
            _ if proof.is_credit() || centre.budgets.is_empty() => None,
            None => Some(format!("{code} has no budget in {currency} for {date}.")),
            Some(budget) => {
                let spent = self.store.spent_by_others(&code, budget, &payable.stored.invoice_id).await?;
                let left = budget.amount - self.erp.committed(&code, budget).await? - spent;
                (owed.spend > left).then(|| {
                    format!("It takes {} of the budget of {code}, which has {} left.", show(owed.spend), show(left))
                })
            }
        };
        Ok((Some(code), problem.map(|message| Exception::hold(ExceptionType::Budget, message))))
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

/// The invoice that a credit note names. Of several copies, the one that is being paid.
fn credited_among<'a>(related: &'a [Payable], proof: &Validated) -> Option<&'a Payable> {
    let key = controls::credited_key(proof.invoice())?;
    let named = related.iter().filter(|other| {
        let invoice = &other.stored.reading.invoice;
        !controls::is_credit(invoice)
            && invoice.invoice_number.as_deref().is_some_and(|n| controls::number_key(n) == key)
    });
    named.min_by_key(|other| (other.stored.status == InvoiceStatus::Rejected, other.handling.approval_id.is_none()))
}

/// Paying in full while a credit note for the invoice awaits a decision would be paying too much.
fn pending_credit(payable: &Payable, proof: &Validated, related: &[Payable]) -> Option<Exception> {
    let key = Some(controls::number_key(proof.number()));
    let waiting =
        related.iter().filter(|_| !proof.is_credit() && !payable.stored.status.is_committed()).find(|other| {
            let decided = matches!(other.stored.status, InvoiceStatus::Settled | InvoiceStatus::Rejected);
            !decided && controls::credited_key(&other.stored.reading.invoice) == key
        })?;
    let message =
        format!("The credit note {} names it, and must be approved or rejected first.", waiting.stored.invoice_id);
    Some(Exception::hold(ExceptionType::CreditPending, message))
}

fn duplicates(payable: &Payable, related: &[Payable]) -> (Vec<Exception>, Vec<(String, u32)>) {
    let (mut exceptions, mut suspects) = (Vec::new(), Vec::new());
    for other in related {
        let id = &other.stored.invoice_id;
        match controls::likeness(payable, other) {
            Some(Likeness::Same) => {
                let message = format!("It has the same supplier, number and total as invoice {id}.");
                exceptions.push(Exception::hold(ExceptionType::Duplicate, message));
            }
            Some(Likeness::Suspect(likeness)) => {
                let message = format!("It has {likeness} invoice {id}. A person must clear or reject it.");
                exceptions.push(Exception::hold(ExceptionType::PossibleDuplicate, message));
                suspects.push((id.clone(), other.stored.version));
            }
            None => {}
        }
    }
    (exceptions, suspects)
}
