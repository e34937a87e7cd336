//! Judges a draft. A check that could not run is not a pass, and a derived value proves nothing.

use crate::domain::{Draft, Reading, Verdict};

pub fn judge(draft: Draft) -> Reading {
    let Draft { extractor, pages, invoice, findings, evidence } = draft;
    Reading { verdict: Verdict::NeedsReview, extractor, pages, invoice, findings, checks: Vec::new(), evidence }
}
