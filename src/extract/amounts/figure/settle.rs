//! What only the whole page shows about its taxes.

use rust_decimal::{Decimal, dec};

use super::{Figure, HIGHEST_TAX_RATE};
use crate::extract::amounts::label::Class;
use crate::extract::text::{Tag, Tags};
use crate::validate::{percent_of, rounds_to};

/// Service charges and levies stay below this rate; VAT rarely does.
const LOWEST_UNNAMED_RATE: Decimal = dec!(15);

pub fn settle_taxes(figures: &mut [Figure]) {
    find_included(figures);
    find_unnamed(figures);
    attach_bases(figures);
    sign_like_the_sums(figures);
}

/// "Including VAT" captions either the total or the tax in it. Its size tells which.
fn find_included(figures: &mut [Figure]) {
    let largest = figures.iter().filter(|figure| figure.class().is_sum()).map(|figure| figure.value.abs()).max();
    for figure in figures.iter_mut().filter(|figure| figure.class() == Class::GrandTotal && !figure.label.says_total())
    {
        let says_including = figure.label.tags.has(Tag::Tax) && figure.label.tags.has(Tag::Gross);
        if says_including
            && (!figure.in_column || figure.rate.is_some())
            && Some(figure.value.abs() * dec!(4)) <= largest
        {
            (figure.label.class, figure.label.tags) = (Class::Tax, Tags::of(&[Tag::Tax, Tag::Included]));
        }
    }
}

/// With no known tax on the page, a usual rate of the subtotal is one under a name that we do not know.
fn find_unnamed(figures: &mut [Figure]) {
    if figures.iter().any(|figure| figure.class() == Class::Tax) {
        return;
    }
    for index in 1..figures.len() {
        let (sum, figure) = (&figures[index - 1], &figures[index]);
        let is_share = |rate: Decimal| {
            rate > LOWEST_UNNAMED_RATE
                && rate <= HIGHEST_TAX_RATE
                && rounds_to(percent_of(sum.value, rate), figure.value, 2)
        };
        if sum.class().is_sum() && figure.class() == Class::Unknown && figure.rate.is_some_and(is_share) {
            figures[index].label.class = Class::Tax;
        }
    }
}

/// "Base 21%" may be printed apart from "VAT 21%", and "Base 0%" with no tax at all.
fn attach_bases(figures: &mut [Figure]) {
    for index in 0..figures.len() {
        let base = &figures[index];
        let Some(rate) = base.rate.filter(|_| base.class() == Class::Net && !base.label.says_total()) else { continue };
        let own = Some((base.value, base.spot));
        let near = index.saturating_sub(4)..figures.len().min(index + 5);
        match figures[near].iter_mut().find(|tax| tax.class() == Class::Tax && tax.rate == Some(rate)) {
            Some(tax) => tax.base = tax.base.or(own),
            None if rate.is_zero() => {
                let untaxed = &mut figures[index];
                (untaxed.label.class, untaxed.value, untaxed.base) = (Class::Tax, Decimal::ZERO, own);
            }
            None => {}
        }
    }
}

/// Some credit notes leave the sign off the tax alone.
fn sign_like_the_sums(figures: &mut [Figure]) {
    let sums = || figures.iter().filter(|figure| figure.class().is_sum() && !figure.loose && !figure.value.is_zero());
    if sums().count() > 1 && sums().all(|sum| sum.value.is_sign_negative()) {
        for tax in figures.iter_mut().filter(|figure| figure.class() == Class::Tax && !figure.value.is_zero()) {
            tax.value = -tax.value.abs();
        }
    }
}
