//! What the caption of an amount says that the amount is.

use std::ops::Range;

use rust_decimal::Decimal;

use super::heading::{Head, Role};
use crate::extract::text::{Caption, Cell, SUMS, Tag, Tags, Token, text_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Class {
    /// A total that says it is final or includes tax.
    GrandTotal,
    /// A bare "Total", which may turn out to be the subtotal.
    Total,
    Subtotal,
    Net,
    Due,
    Tax,
    Discount,
    Charge,
    Rounding,
    Paid,
    Withholding,
    Previous,
    Carried,
    /// Printed for information: a weight, a saving, an amount for paying early or late.
    Aside,
    #[default]
    Unknown,
}

impl Class {
    pub fn is_sum(self) -> bool {
        matches!(self, Self::GrandTotal | Self::Total | Self::Subtotal | Self::Net | Self::Due)
    }

    pub fn is_adjustment(self) -> bool {
        matches!(self, Self::Discount | Self::Charge | Self::Unknown)
    }

    pub fn is_settlement(self) -> bool {
        matches!(self, Self::Paid | Self::Withholding | Self::Previous)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Label {
    pub class: Class,
    pub text: String,
    /// Every tag of its captions.
    pub tags: Tags,
    /// The share of its letters that are captions: 1 for "Total", less for "Total care plan".
    pub purity: f32,
    /// Whether it starts with a caption, or ends in "subtotal".
    pub opens: bool,
    pub words: usize,
    /// The last percentage in it.
    pub rate: Option<Decimal>,
}

impl Label {
    pub fn of(parts: &[(&Cell, Range<usize>)]) -> Self {
        let mut label = Self::default();
        let (mut captions, mut letters, mut known, mut fillers) = (Vec::new(), 0, 0, 0);
        for (cell, tokens) in parts {
            let bracket = tokens
                .clone()
                .find(|token| *token > tokens.start && cell.tokens[*token].text.starts_with('('))
                .unwrap_or(tokens.end);
            let within =
                cell.captions(SUMS.and(Tags::of(&[Tag::Percent, Tag::CreditColumn, Tag::Filler, Tag::ChargedOn])));
            // In "90 days at 29p per day", the remark is on the number before it and not on the amount.
            let is_remark = |caption: &Caption| {
                caption.tags.has(Tag::Aside)
                    && cell.tokens[..caption.tokens.start]
                        .last()
                        .is_some_and(|before| before.number().is_some_and(|number| number.value.scale() > 0))
            };
            for caption in within.filter(|caption| tokens.contains(&caption.tokens.start) && !is_remark(caption)) {
                let counts = caption.tokens.start < bracket;
                if !caption.tags.meets(SUMS.and(Tags::of(&[Tag::Percent, Tag::CreditColumn]))) {
                    fillers += if counts { caption.letters() } else { 0 };
                    continue;
                }
                label.opens |= letters + cell.letters(tokens.start..caption.tokens.start) <= fillers;
                label.opens |=
                    caption.tags.has(Tag::Subtotal) && cell.letters(caption.tokens.end.min(bracket)..bracket) == 0;
                label.tags = label.tags | caption.tags;
                known += if counts { caption.letters() } else { 0 };
                captions.push(caption.tags);
            }
            letters += cell.letters(tokens.start..bracket);
            label.rate = percent_in(&cell.tokens[tokens.clone()]).or(label.rate);
            label.words += cell.tokens[tokens.clone()].iter().filter(|token| token.is_word()).count();
        }
        let texts: Vec<_> = parts.iter().map(|(cell, tokens)| text_of(&cell.tokens[tokens.clone()])).collect();
        label.text = texts.join(" ").trim_matches([':', ' ', '•', '·', '-']).to_owned();
        label.purity = known as f32 / letters.saturating_sub(fillers).max(known).max(1) as f32;
        label.class = classify(&captions, label.tags);
        if label.tags.has(Tag::Gross) && parts.iter().any(|(cell, _)| cell.mentions(Tag::Tax)) {
            label.tags = label.tags | Tag::Tax.into();
        }
        // "Total gas charges" sums a section up, where "Total charges" may sum up freight and fees.
        if label.class == Class::Charge && label.opens && captions[0].has(Tag::Total) && letters >= known + fillers + 3
        {
            label.class = Class::Total;
        }
        label
    }

    /// The label that a column's heading gives the amounts under it.
    pub fn of_head(head: &Head) -> Self {
        let class = match head.role {
            Role::Tax => Class::Tax,
            Role::Credit => Class::Paid,
            Role::Amount if head.tags.has(Tag::Included) => Class::GrandTotal,
            Role::Amount if !head.tags.meets(SUMS.without(Tag::Charge.into())) => Class::Total,
            Role::Amount | Role::Discount | Role::Charge | Role::Balance | Role::Unknown => {
                classify(&[head.tags], head.tags)
            }
            _ => Class::Unknown,
        };
        Self { class, text: head.text.clone(), tags: head.tags, purity: 1.0, opens: true, words: 1, rate: head.rate }
    }

    pub fn is_pure(&self) -> bool {
        self.purity >= 0.75
    }

    /// Whether it calls itself a total of something, as "Total discounts" does.
    pub fn says_total(&self) -> bool {
        self.tags.has_any(&[Tag::Total, Tag::Subtotal, Tag::GrandTotal])
    }
}

pub fn percent_in(tokens: &[Token]) -> Option<Decimal> {
    tokens.iter().filter_map(Token::number).rfind(|number| number.is_percent()).map(|number| number.value)
}

fn classify(captions: &[Tags], all: Tags) -> Class {
    const HEADS: [(Tag, Class); 6] = [
        (Tag::Due, Class::Due),
        (Tag::Rounding, Class::Rounding),
        (Tag::Tax, Class::Tax),
        (Tag::Paid, Class::Paid),
        (Tag::Discount, Class::Discount),
        (Tag::Charge, Class::Charge),
    ];
    let decisive = [
        (Tag::Aside, Class::Aside),
        (Tag::Previous, Class::Previous),
        (Tag::Carried, Class::Carried),
        (Tag::Withholding, Class::Withholding),
    ];
    // "Payments since last bill" are payments, and a "Climate change levy" is a levy.
    let is_overruled = |tag: Tag| match tag {
        Tag::Previous => captions[0].has(Tag::Paid) && !captions[0].has(Tag::Previous),
        Tag::Aside => captions.last().is_some_and(|last| last.has(Tag::Charge) && !last.has(Tag::Aside)),
        _ => false,
    };
    if let Some((_, class)) = decisive.into_iter().find(|(tag, _)| all.has(*tag) && !is_overruled(*tag)) {
        return class;
    }
    let head = captions
        .iter()
        .enumerate()
        .find_map(|(index, tags)| HEADS.into_iter().find(|(tag, _)| tags.has(*tag)).map(|(_, class)| (index, class)));
    // What stands before the first head word governs it: "Total excl. 20% VAT" is no tax.
    let before =
        captions[..head.map_or(captions.len(), |(index, _)| index)].iter().fold(Tags::default(), |a, b| a | *b);
    let totals = before.has_any(&[Tag::Total, Tag::GrandTotal]);
    match head.map(|(_, class)| class) {
        Some(Class::Due) if all.has(Tag::Net) && captions.len() > 1 && !before.has(Tag::Net) => Class::Net,
        Some(Class::Due) => Class::Due,
        Some(Class::Discount) if all.has(Tag::Paid) => Class::Paid,
        Some(Class::Discount) if all.has(Tag::Rounding) => Class::Rounding,
        Some(Class::Paid | Class::Charge) if all.has(Tag::Charge) && all.has(Tag::Paid) => {
            let last = captions.iter().rfind(|tags| tags.has_any(&[Tag::Paid, Tag::Charge]));
            if last.is_some_and(|last| last.has(Tag::Paid)) { Class::Paid } else { Class::Charge }
        }
        Some(class @ (Class::Paid | Class::Discount | Class::Charge))
            if !before.has_any(&[Tag::Subtotal, Tag::Included, Tag::Gross]) =>
        {
            class
        }
        _ if before.has(Tag::Subtotal) && !before.has(Tag::Net) => Class::Subtotal,
        _ if before.has_any(&[Tag::Net, Tag::Base]) => Class::Net,
        _ if before.has(Tag::Gross) || all.has(Tag::GrandTotal) && !before.has(Tag::Included) => Class::GrandTotal,
        Some(_) if totals && before.has(Tag::Included) => Class::GrandTotal,
        Some(Class::Rounding) if totals => Class::GrandTotal,
        Some(class) => class,
        None if totals => Class::Total,
        None => Class::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::text::loose_cell;

    #[test]
    fn the_governing_word_decides() {
        let cases = [
            ("Total excl. 20% VAT", Class::Net),
            ("Total incl. 20% VAT", Class::GrandTotal),
            ("Total VAT", Class::Tax),
            ("Shipping excl. VAT", Class::Charge),
            ("Less: deposit received", Class::Paid),
            ("Gesamtbetrag der Abschläge", Class::Discount),
            ("Net à payer TTC", Class::Due),
            ("Previous balance due", Class::Previous),
            ("Garden gnome", Class::Unknown),
        ];
        for (text, class) in cases {
            let cell = loose_cell(text);
            assert_eq!(Label::of(&[(&cell, 0..cell.tokens.len())]).class, class, "{text}");
        }
    }
}
