//! Where a syntax keeps each business term of EN 16931, so that one reader serves them all.
//!
//! The notation is that of `Element::filled`. An empty path is a term that the syntax lacks.

use crate::domain::ReferenceKind;

type Path = &'static str;

/// Paths from the document's root element.
pub struct Syntax {
    pub number: Path,
    pub type_code: Path,
    pub issue_date: Path,
    pub test_indicator: Path,
    pub order: Path,
    pub references: [(ReferenceKind, Path); 5],
    pub seller: Path,
    pub buyer: Path,
    pub party: PartyPaths,
    /// The element that `settled` starts from; `None` for the root.
    pub settlement: Option<Path>,
    pub settled: SettlementPaths,
    pub adjustment: AdjustmentPaths,
    pub lines: Path,
    pub line: LinePaths,
}

pub struct PartyPaths {
    pub name: Path,
    pub tax_ids: Path,
    /// From the parent of a tax id, where its own `schemeID` does not name the tax.
    pub tax_scheme: Path,
    /// The lines of the address, each of them joined from its parts.
    pub address: &'static [&'static [Path]],
}

pub struct SettlementPaths {
    pub currency: Path,
    pub due_dates: Path,
    pub terms: Path,
    pub period: [Path; 2],
    pub payment_reference: Path,
    pub means: Path,
    /// This and the next two start from a payment means.
    pub means_code: Path,
    pub payee_account: Path,
    pub payee_bank: Path,
    pub adjustments: Path,
    pub taxes: Path,
    /// This and the next three start from a tax.
    pub tax_name: Path,
    pub tax_rate: Path,
    pub tax_base: Path,
    pub tax_amount: Path,
    pub withholding: Path,
    pub tax_total: Path,
    pub totals: Path,
    /// This and the rest start from `totals`.
    pub line_total: Path,
    pub allowance_total: Path,
    pub charge_total: Path,
    pub net_total: Path,
    pub total: Path,
    pub prepaid: Path,
    pub rounding: Path,
    pub amount_due: Path,
}

pub struct AdjustmentPaths {
    pub is_charge: Path,
    pub reason: Path,
    pub percent: Path,
    pub amount: Path,
}

pub struct LinePaths {
    pub status: Path,
    pub description: Path,
    pub item_code: Path,
    pub quantity: Path,
    pub price: Path,
    pub price_base_quantity: Path,
    pub adjustments: Path,
    pub tax_rate: Path,
    pub amount: Path,
}
