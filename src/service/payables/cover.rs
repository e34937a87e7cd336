//! What covers an invoice: its orders, less what other invoices have billed of them, or else a cost centre's budget.

use std::collections::BTreeSet;

use crate::controls::Owed;
use crate::domain::{Allocation, Claim, Exception, ExceptionType, Match, NamedOrders, Payable, Supplier};
use crate::error::Result;
use crate::matching::{self, Case};
use crate::service::Service;
use crate::validate::{Validated, show};

impl Service {
    /// A credit note that names no order is tried against those of the invoice that it names. If its lines are not
    /// theirs, it credits money and releases no quantity.
    pub(super) async fn match_orders(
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
        let (mut billed, mut others) = (Vec::new(), BTreeSet::new());
        for purchase in &orders.found {
            let mut claims = self.store.claims(&purchase.order.order_number).await?;
            // A credit note may be the very thing that its invoice is held for.
            for claim in &mut claims {
                claim.counted |= credited.is_some_and(|credited| credited.stored.invoice_id == claim.invoice_id);
            }
            for claim in Claim::counted_for(&claims, Some(&payable.stored.invoice_id)) {
                billed.push(claim.allocation.clone());
                others.insert(claim.invoice_id.clone());
            }
        }
        let (result, orders) = three_way(orders, &billed);
        if own.is_none() && inherited.is_some() && result.is_held() {
            return Ok(three_way(NamedOrders::default(), &[]));
        }
        Ok((self.without_later_excess(payable, result, others).await?, orders))
    }

    /// A quantity over the order belongs to the invoice that went over. If that one's approval carries the variance,
    /// an approval that was requested within the order stands. A hold is never dropped.
    async fn without_later_excess(&self, payable: &Payable, result: Match, others: BTreeSet<String>) -> Result<Match> {
        let excess =
            |found: &Exception| found.variance.clone().filter(|_| found.kind == ExceptionType::QuantityVariance);
        let mut unexplained: BTreeSet<String> = result.exceptions.iter().filter_map(excess).collect();
        let Some(own) = self.approval_of(payable).await? else { return Ok(result) };
        unexplained.retain(|name| !own.terms.variances.contains(name));
        let mut carried = BTreeSet::new();
        for other in others {
            if unexplained.is_empty() {
                break;
            }
            let Some(other) = self.store.payable(&other).await? else { continue };
            let variances = self.approval_of(&other).await?.into_iter().flat_map(|approval| approval.terms.variances);
            carried.extend(variances.filter(|name| unexplained.remove(name)));
        }
        if carried.is_empty() {
            return Ok(result);
        }
        let is_own = |found: &&Exception| excess(found).is_none_or(|name| !carried.contains(&name));
        let kept: Vec<Exception> = result.exceptions.iter().filter(is_own).cloned().collect();
        let explanation = "It was within its order; a later invoice goes over the ordered quantity.".into();
        Ok(Match { matched: true, exception_type: None, explanation, exceptions: Vec::new(), ..result }.with(kept))
    }

    /// The cost centre of an invoice with no order, and what keeps it from being charged there.
    pub(super) async fn charge(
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
