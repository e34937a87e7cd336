//! Doubts about the text itself, whatever it says: text that nobody can see, and text that may be misread.

use super::text::{Row, Tag, fold, loose_cell};
use crate::domain::{Finding, FindingCode, HiddenText, Severity};
use crate::layout::PageLayout;

const LONGEST_QUOTE: usize = 80;

/// One finding for all hidden text. The text itself is not repeated, since it may be meant for whoever reads this.
pub fn hidden_text(pages: &[PageLayout]) -> Option<Finding> {
    let mut worst: Option<(Option<&str>, u32, &HiddenText)> = None;
    for layout in pages.iter().filter(|layout| !layout.page.hidden.is_empty()) {
        let visible: String = layout.lines.iter().flat_map(|line| line.words()).map(|word| fold(&word.text)).collect();
        let unseen = layout.page.hidden.iter().take(500).filter(|hidden| !visible.contains(&fold(&hidden.text)));
        for hidden in unseen {
            let holds = what_it_holds(&hidden.text);
            if worst.is_none_or(|(worst, ..)| worst.is_none() && holds.is_some()) {
                worst = Some((holds, layout.page.number, hidden));
            }
        }
        if layout.page.hidden.len() > 500 {
            worst = Some((Some("more than can be examined"), layout.page.number, &layout.page.hidden[0]));
        }
    }
    let (holds, page, hidden) = worst?;
    let message = format!("Page {page} has text that a person cannot see, as it is {}.", hidden.how.describe());
    Some(match holds {
        Some(what) => Finding::new(
            FindingCode::HiddenText,
            Severity::Review,
            format!("{message} It holds {what}, and was not used."),
        ),
        None => Finding::new(FindingCode::HiddenText, Severity::Warning, format!("{message} It was not used.")),
    })
}

fn what_it_holds(text: &str) -> Option<&'static str> {
    let cell = loose_cell(text);
    let has_number = cell.tokens.iter().any(|token| token.number().is_some());
    let is_amount = !cell.mentions(Tag::Aside)
        && cell
            .tokens
            .iter()
            .any(|token| token.number().is_some_and(|number| number.is_money() && !number.value.is_zero()));
    let names = |tags: &[Tag]| tags.iter().any(|tag| cell.mentions(*tag));
    let digits = text.chars().filter(char::is_ascii_digit).count();
    if is_amount || has_number && names(&[Tag::Total, Tag::GrandTotal, Tag::Due]) {
        Some("an amount")
    } else if digits >= 6 && names(&[Tag::Iban, Tag::Account, Tag::BankCode])
        || crate::validate::iban_checksum_holds(&text.replace(' ', ""))
    {
        Some("an account")
    } else {
        (names(&[Tag::Instruction]) && cell.words() > 1).then_some("an instruction")
    }
}

/// Amounts that decode to nothing known cannot be checked, so their page cannot be passed.
pub fn undecodable(rows: &[Row]) -> Option<Finding> {
    let (page, token) =
        rows.iter().flat_map(|row| row.tokens().map(|token| (row.page, token))).find(|(_, token)| {
            let unknown = token.text.matches(char::REPLACEMENT_CHARACTER).count();
            unknown > 0
                && token.text.contains(['.', ','])
                && !token.text.contains(char::is_alphabetic)
                && token.text.chars().count() > 3
        })?;
    let text: String = token.text.chars().take(LONGEST_QUOTE).collect();
    Some(Finding::review(
        FindingCode::UnreadableText,
        format!("Page {page} has a figure whose characters cannot be decoded: {text}"),
    ))
}
