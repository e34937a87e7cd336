//! The business rules of `policy.toml`. Every rule has a default, and a key that is not known is refused.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Collection, Currency, Payers, Tolerances};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Only invoices in these collections can be matched, approved and paid.
    pub collections: BTreeSet<Collection>,
    pub company: Company,
    pub matching: Tolerances,
    pub approval: ApprovalPolicy,
    /// Never shown to callers, since it holds our account numbers.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub payments: Payers,
}

/// Whom invoices must be addressed to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Company {
    pub name: Option<String>,
    /// Other names that suppliers use for it.
    pub aliases: Vec<String>,
    pub tax_ids: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalPolicy {
    /// The currency of the limits.
    pub currency: Option<Currency>,
    /// What one unit of another currency is worth in it. An amount with no rate is above every limit.
    pub rates: BTreeMap<Currency, Decimal>,
    /// With none, any person with the scope `approve` may approve any amount.
    pub tiers: Vec<Tier>,
    /// A total above this needs two different approvers.
    pub second_approver_above: Option<Decimal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    /// The greatest total that these users may approve. Without it there is no limit.
    pub up_to: Option<Decimal>,
    pub approvers: Vec<String>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            collections: [Collection::default()].into(),
            company: Company::default(),
            matching: Tolerances::default(),
            approval: ApprovalPolicy::default(),
            payments: Payers::default(),
        }
    }
}

impl Policy {
    /// The error says which rule is wrong, and why.
    pub fn parse(text: &str) -> Result<Self, String> {
        let policy: Self = toml::from_str(text).map_err(|error| error.to_string().trim_end().to_owned())?;
        let Self { matching, approval, company, .. } = &policy;
        let limits = || approval.tiers.iter().filter_map(|tier| tier.up_to).chain(approval.second_approver_above);
        let Tolerances { price_percent, price_cap, quantity_percent, unordered_charges, tax_percent } = *matching;
        let tolerances = [price_percent, price_cap, quantity_percent, unordered_charges, tax_percent];
        let mut identities = company.name.iter().chain(&company.aliases).chain(&company.tax_ids);
        let faults = [
            (tolerances.into_iter().chain(limits()).any(|value| value < Decimal::ZERO), "a limit is below zero"),
            (limits().next().is_some() && approval.currency.is_none(), "approval has limits and no currency"),
            (approval.rates.values().any(|rate| *rate <= Decimal::ZERO), "a rate in approval.rates is not above zero"),
            (approval.tiers.iter().any(|tier| tier.approvers.is_empty()), "a tier in approval.tiers has no approvers"),
            (identities.any(|text| !text.chars().any(char::is_alphanumeric)), "a name or tax id in company is blank"),
        ];
        match faults.into_iter().find(|(present, _)| *present) {
            Some((_, fault)) => Err(fault.into()),
            None => Ok(policy),
        }
    }
}

impl ApprovalPolicy {
    /// Whether the user's tier reaches this total.
    pub fn admits(&self, user: &str, total: Decimal, currency: Currency) -> bool {
        let reaches = |tier: &Tier| tier.up_to.is_none_or(|limit| self.is_within(limit, total, currency));
        let lists = |tier: &Tier| tier.approvers.iter().any(|approver| approver.trim().eq_ignore_ascii_case(user));
        self.tiers.is_empty() || self.tiers.iter().any(|tier| lists(tier) && reaches(tier))
    }

    pub fn approvers_needed(&self, total: Decimal, currency: Currency) -> usize {
        if self.second_approver_above.is_none_or(|limit| self.is_within(limit, total, currency)) { 1 } else { 2 }
    }

    fn is_within(&self, limit: Decimal, total: Decimal, currency: Currency) -> bool {
        let rate = if self.currency == Some(currency) { Some(&Decimal::ONE) } else { self.rates.get(&currency) };
        rate.and_then(|rate| total.abs().checked_mul(*rate)).is_some_and(|value| value <= limit)
    }
}

#[cfg(test)]
mod tests {
    use rust_decimal::dec;

    use super::*;

    #[test]
    fn limits_include_their_end_and_an_amount_with_no_rate_is_above_them_all() {
        let text = r#"
            [approval]
            currency = "EUR"
            rates = { USD = 0.5 }
            second_approver_above = "1000.00"
            tiers = [{ up_to = 1000, approvers = ["Ana"] }, { approvers = ["ben"] }]
        "#;
        let approval = Policy::parse(text).unwrap().approval;
        let judged = |total, code| {
            let currency = Currency::from_code(code).unwrap();
            (
                ["ana", "ben", "cy"].map(|user| approval.admits(user, total, currency)),
                approval.approvers_needed(total, currency),
            )
        };
        assert_eq!(judged(dec!(1000), "EUR"), ([true, true, false], 1));
        assert_eq!(judged(dec!(1000.01), "EUR"), ([false, true, false], 2));
        assert_eq!(judged(dec!(2000), "USD"), ([true, true, false], 1));
        assert_eq!(judged(dec!(1), "KWD"), ([false, true, false], 2));
    }

    #[test]
    fn a_mistyped_or_senseless_rule_is_refused() {
        assert_eq!(Policy::parse(""), Ok(Policy::default()));
        for (text, cause) in [
            ("[matching]\nprice_precent = 3", "unknown field `price_precent`"),
            ("[matching]\nprice_cap = -1", "below zero"),
            ("[approval]\nsecond_approver_above = 5", "no currency"),
            ("[company]\nname = ' '", "blank"),
        ] {
            assert!(Policy::parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
