//! The figures that may be the total.

use super::Sheet;
use super::figure::Figure;
use super::label::Class;
use super::plan::CONTRADICTION;

const MOST_TOTALS: usize = 8;

/// Each with what it costs to take it, cheapest first.
pub fn candidates(sheet: &Sheet) -> Vec<(usize, f32)> {
    let has_decimals = sheet.figures.iter().any(|figure| figure.class().is_sum() && !figure.loose);
    let has_sum = sheet.figures.iter().any(|figure| figure.class().is_sum());
    let cost = |figure: &Figure| {
        let class = match figure.class() {
            Class::GrandTotal => 0.0,
            Class::Total => 0.1,
            Class::Due => 0.4,
            Class::Net | Class::Subtotal => 3.0,
            Class::Charge if figure.label.says_total() => 3.0,
            Class::Paid if figure.label.says_total() || figure.label.words > 1 && figure.label.is_pure() => 3.5,
            Class::Unknown if figure.label.words == 0 && sheet.closes_sums(figure) => 0.5,
            // A bill that is paid at once may print nothing but the payment.
            Class::Paid if !has_sum && figure.currency.is_some() => 4.0,
            _ => return None,
        };
        let later = sheet.figures[sheet.figures.partition_point(|other| other.spot <= figure.spot)..].iter().take(8);
        let is_outranked = class >= 3.0
            && later.clone().any(|other| {
                matches!(other.class(), Class::Total | Class::GrandTotal)
                    && other.label.is_pure()
                    && !other.loose
                    && !other.in_column
            });
        let is_repeated_below = later.clone().next().is_some_and(|next| {
            next.class() == figure.class() && next.value == figure.value && next.spot.row == figure.spot.row + 1
        });
        let doubts = [
            (is_outranked, CONTRADICTION),
            (figure.loose && has_decimals, 2.0),
            (!figure.label.is_pure(), 0.5),
            (!figure.label.opens, 1.0),
            (figure.value.is_zero(), 3.0),
            (figure.in_column, 0.2),
            (is_repeated_below, 0.01),
        ];
        Some(class + doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum::<f32>())
    };
    let free = sheet.figures.iter().enumerate().filter(|(_, figure)| !sheet.is_priced_row(figure.spot.row));
    let mut totals: Vec<(usize, f32)> = free.filter_map(|(index, figure)| Some((index, cost(figure)?))).collect();
    totals
        .sort_by(|a, b| a.1.total_cmp(&b.1).then(sheet.figures[b.0].value.abs().cmp(&sheet.figures[a.0].value.abs())));
    // Among many page or section totals, keep the best of each class.
    let mut kept: Vec<(usize, f32)> = Vec::new();
    for (index, cost) in totals {
        let same_class = kept.iter().filter(|(other, _)| sheet.figures[*other].class() == sheet.figures[index].class());
        if same_class.count() < 3 && kept.len() < MOST_TOTALS {
            kept.push((index, cost));
        }
    }
    kept
}
