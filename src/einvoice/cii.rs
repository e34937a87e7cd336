//! UN/CEFACT Cross Industry Invoices: Factur-X, ZUGFeRD 2 and XRechnung.
//!
//! ZUGFeRD 1 has the same shape under other names, which `*` and the second of two choices cover.

use super::syntax::{AdjustmentPaths, LinePaths, PartyPaths, SettlementPaths, Syntax};
use crate::domain::ReferenceKind;

pub const CII: Syntax = Syntax {
    number: "ExchangedDocument|HeaderExchangedDocument/ID",
    type_code: "ExchangedDocument|HeaderExchangedDocument/TypeCode",
    issue_date: "ExchangedDocument|HeaderExchangedDocument/IssueDateTime/*",
    test_indicator: "*/TestIndicator/Indicator",
    order: "*/*/BuyerOrderReferencedDocument/IssuerAssignedID|ID",
    references: [
        (ReferenceKind::CustomerNumber, "*/*/BuyerTradeParty/ID"),
        (ReferenceKind::BuyerReference, "*/*/BuyerReference"),
        (ReferenceKind::Contract, "*/*/ContractReferencedDocument/IssuerAssignedID|ID"),
        (
            ReferenceKind::DeliveryNote,
            "*/*/DespatchAdviceReferencedDocument/IssuerAssignedID|ID \
             */*/DeliveryNoteReferencedDocument/IssuerAssignedID|ID",
        ),
        (ReferenceKind::PrecedingInvoice, "*/*/InvoiceReferencedDocument/IssuerAssignedID"),
    ],
    seller: "*/*/SellerTradeParty",
    buyer: "*/*/BuyerTradeParty",
    party: PartyPaths {
        name: "Name",
        tax_ids: "SpecifiedTaxRegistration/ID",
        tax_scheme: "",
        address: &[
            &["PostalTradeAddress/LineOne"],
            &["PostalTradeAddress/LineTwo"],
            &["PostalTradeAddress/LineThree"],
            &["PostalTradeAddress/PostcodeCode", "PostalTradeAddress/CityName"],
            &["PostalTradeAddress/CountrySubDivisionName"],
            &["PostalTradeAddress/CountryID"],
        ],
    },
    settlement: Some("*/ApplicableHeaderTradeSettlement|ApplicableSupplyChainTradeSettlement"),
    settled: SettlementPaths {
        currency: "InvoiceCurrencyCode",
        due_dates: "SpecifiedTradePaymentTerms/DueDateDateTime/*",
        terms: "SpecifiedTradePaymentTerms/Description",
        period: ["BillingSpecifiedPeriod/StartDateTime/*", "BillingSpecifiedPeriod/EndDateTime/*"],
        payment_reference: "PaymentReference",
        means: "SpecifiedTradeSettlementPaymentMeans",
        means_code: "TypeCode",
        payee_account: "PayeePartyCreditorFinancialAccount/IBANID PayeePartyCreditorFinancialAccount/ProprietaryID",
        payee_bank: "PayeeSpecifiedCreditorFinancialInstitution/BICID \
            PayeeSpecifiedCreditorFinancialInstitution/GermanBankleitzahlID",
        adjustments: "SpecifiedTradeAllowanceCharge|SpecifiedLogisticsServiceCharge",
        taxes: "ApplicableTradeTax",
        tax_name: "TypeCode",
        tax_rate: "RateApplicablePercent|ApplicablePercent",
        tax_base: "BasisAmount",
        tax_amount: "CalculatedAmount",
        withholding: "",
        tax_total: "*/TaxTotalAmount",
        totals: "SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation",
        line_total: "LineTotalAmount",
        allowance_total: "AllowanceTotalAmount",
        charge_total: "ChargeTotalAmount",
        net_total: "TaxBasisTotalAmount",
        total: "GrandTotalAmount",
        prepaid: "TotalPrepaidAmount",
        rounding: "RoundingAmount",
        amount_due: "DuePayableAmount",
    },
    adjustment: AdjustmentPaths {
        is_charge: "ChargeIndicator/* ChargeIndicator",
        reason: "Reason Description",
        percent: "CalculationPercent",
        amount: "ActualAmount AppliedAmount",
    },
    lines: "*/IncludedSupplyChainTradeLineItem",
    line: LinePaths {
        status: "AssociatedDocumentLineDocument/LineStatusReasonCode",
        description: "SpecifiedTradeProduct/Name SpecifiedTradeProduct/Description",
        item_code: "SpecifiedTradeProduct/SellerAssignedID SpecifiedTradeProduct/GlobalID",
        quantity: "*/BilledQuantity",
        price: "*/NetPriceProductTradePrice/ChargeAmount",
        price_base_quantity: "*/NetPriceProductTradePrice/BasisQuantity",
        adjustments: "*/SpecifiedTradeAllowanceCharge",
        tax_rate: "*/ApplicableTradeTax/RateApplicablePercent|ApplicablePercent",
        amount: "*/SpecifiedTradeSettlementLineMonetarySummation|SpecifiedTradeSettlementMonetarySummation/LineTotalAmount",
    },
};
