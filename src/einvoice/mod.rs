//! Reads UBL and CII e-invoices into drafts. Values are taken as stated, each with its XML path; no DTD is read.

mod cii;
mod codes;
mod element;
mod hybrid;
mod printed;
mod read;
mod syntax;
mod ubl;
mod values;

use roxmltree::{Document, Node};

use crate::domain::Draft;
use crate::error::{Code, Error, Result};
use element::Element;
pub use hybrid::merge;
use syntax::Syntax;

const UBL_NAMESPACES: &str = "urn:oasis:names:specification:ubl:schema:xsd:";

/// Fails with `unsupported_file` for XML that is no e-invoice, and with `damaged_file` for what is not XML.
pub fn parse(bytes: &[u8]) -> Result<Draft> {
    let (text, encoding, malformed) = xmldecl::parse(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    if malformed {
        return Err(damaged(format!("The XML file is not valid {}, the encoding that it claims.", encoding.name())));
    }
    let document = Document::parse(text.trim_start()).map_err(|error| match error {
        roxmltree::Error::DtdDetected => {
            damaged("The XML file has a DOCTYPE, which no e-invoice format allows.".into())
        }
        error => damaged(format!("The XML file is not well-formed: {error}.")),
    })?;
    let root = Element::root(&document);
    let name = root.node.tag_name().name();
    let candidates = if name == "StandardBusinessDocument" { root.all("*") } else { vec![root] };
    candidates.iter().find_map(|element| Some(read::draft(element, syntax_of(element.node)?))).ok_or_else(|| {
        Error::new(
            Code::UnsupportedFile,
            format!("The XML file holds a <{name:.60}> that is neither a UBL nor a CII invoice."),
            "Send a UBL Invoice or CreditNote, a CII invoice (Factur-X, ZUGFeRD, XRechnung), or the invoice as a PDF.",
        )
    })
}

fn syntax_of(node: Node) -> Option<&'static Syntax> {
    match node.tag_name().name() {
        "Invoice" | "CreditNote" if node.tag_name().namespace()?.starts_with(UBL_NAMESPACES) => Some(&ubl::UBL),
        "CrossIndustryInvoice" | "CrossIndustryDocument" => Some(&cii::CII),
        _ => None,
    }
}

fn damaged(cause: String) -> Error {
    Error::new(Code::DamagedFile, cause, "Ask the supplier to send the e-invoice again.")
}
