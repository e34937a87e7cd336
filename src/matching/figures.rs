//! Arithmetic that no input can overflow.

use rust_decimal::{Decimal, RoundingStrategy, dec};

/// Far beyond any real figure, and small enough to be summed freely.
const BOUND: Decimal = dec!(1_000_000_000_000_000_000);

/// `value × numerator ÷ denominator`, or zero if the denominator is.
pub fn scaled(value: Decimal, numerator: Decimal, denominator: Decimal) -> Decimal {
    if denominator.is_zero() {
        return Decimal::ZERO;
    }
    let product = value.saturating_mul(numerator);
    let beyond = if product.is_sign_negative() == denominator.is_sign_negative() { BOUND } else { -BOUND };
    product.checked_div(denominator).unwrap_or(beyond).clamp(-BOUND, BOUND)
}

pub fn plus_percent(value: Decimal, percent: Decimal) -> Decimal {
    scaled(value, Decimal::ONE_HUNDRED.saturating_add(percent), Decimal::ONE_HUNDRED)
}

pub fn in_percent(part: Decimal, whole: Decimal) -> Option<Decimal> {
    (!whole.is_zero()).then(|| rounded(scaled(part, Decimal::ONE_HUNDRED, whole), 2).normalize())
}

/// With exactly so many decimals, so that equal amounts are written alike.
pub fn rounded(value: Decimal, decimals: u32) -> Decimal {
    let mut value = value.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize();
    value.rescale(decimals);
    value
}

/// Shares of `total` in proportion to `weights`, which add up to it exactly unless the weights add up to nothing.
pub fn shares(total: Decimal, weights: &[Decimal], decimals: u32) -> Vec<Decimal> {
    let whole: Decimal = weights.iter().sum();
    let (mut weight_so_far, mut given) = (Decimal::ZERO, Decimal::ZERO);
    let share = |weight: &Decimal| {
        weight_so_far += weight;
        let due = rounded(scaled(total, weight_so_far, whole), decimals);
        due - std::mem::replace(&mut given, due)
    };
    weights.iter().map(share).collect()
}
