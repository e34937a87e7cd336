//! Runs the stages in order: pages, layout, extraction, embedded XML, validation, chunks.

use super::pages::Pages;
use super::{OnOcr, ReadOptions, sniff};
use crate::domain::{Contents, Draft, Finding, FindingCode, MediaType, Severity};
use crate::error::{Code, Error, Result};
use crate::layout::PageLayout;
use crate::ocr::ImageFile;
use crate::pdf::{Attachment, PdfFile};
use crate::{chunk, einvoice, extract, validate};

pub fn read(bytes: &[u8], options: &ReadOptions, on_ocr: OnOcr<'_>) -> Result<(Contents, Vec<PageLayout>)> {
    sniff::check_size(bytes.len() as u64, &options.limits)?;
    let media_type = sniff::media_type(bytes)?;
    let mut pages = Pages::new(options, on_ocr);
    let mut attachments = Vec::new();
    match media_type {
        MediaType::Xml => return Ok((read_xml(bytes, options)?, Vec::new())),
        MediaType::Json => return Err(Error::internal("an entered invoice is never read as a file")),
        MediaType::Pdf => {
            let file = PdfFile::open(bytes, &options.limits)?;
            pages.add_pdf(&file)?;
            attachments = file.xml_attachments();
        }
        MediaType::Png | MediaType::Jpeg | MediaType::Tiff => {
            pages.add_images(&ImageFile::open(bytes, media_type, &options.limits)?)?
        }
    }
    let Pages { pages, findings: page_findings, .. } = pages;
    let (embedded, xml_findings) = embedded_invoice(attachments);
    let has_words = pages.iter().any(|page| !page.words.is_empty());
    if !has_words && embedded.is_none() {
        return Err(no_text(&page_findings));
    }

    let layouts: Vec<PageLayout> = pages.into_iter().map(PageLayout::of).collect();
    let mut drafts = extract::drafts(&layouts, options.locale);
    if let Some(embedded) = embedded {
        drafts = einvoice::merge(embedded, drafts, &layouts);
    }
    for (page, finding) in &page_findings {
        add_to_drafts(&mut drafts, *page, finding);
    }
    for draft in &mut drafts {
        draft.findings.extend_from_slice(&xml_findings);
    }
    let readings: Vec<_> = drafts.into_iter().map(validate::judge).collect();
    let chunks = match (options.chunks, has_words) {
        (false, _) => Vec::new(),
        (true, true) => chunk::of_pages(&layouts, &readings),
        (true, false) => readings.first().map(chunk::of_reading).unwrap_or_default(),
    };
    let findings = page_findings.into_iter().map(|(_, finding)| finding).chain(xml_findings).collect();
    Ok((Contents { media_type, pages: layouts.len() as u32, readings, chunks, findings }, layouts))
}

fn read_xml(bytes: &[u8], options: &ReadOptions) -> Result<Contents> {
    let reading = validate::judge(einvoice::parse(bytes)?);
    let chunks = if options.chunks { chunk::of_reading(&reading) } else { Vec::new() };
    Ok(Contents { media_type: MediaType::Xml, pages: 1, readings: vec![reading], chunks, findings: Vec::new() })
}

/// The e-invoice among a PDF's attachments. Other XML, such as a timesheet, is none of our business.
fn embedded_invoice(attachments: Vec<Attachment>) -> (Option<Draft>, Vec<Finding>) {
    let (mut first, mut findings): (Option<Draft>, _) = (None, Vec::new());
    let key = |draft: &Draft| {
        let invoice = &draft.invoice;
        (invoice.invoice_number.clone(), invoice.total, invoice.currency, invoice.payment.iban.clone())
    };
    for Attachment { name, bytes } in attachments {
        match (einvoice::parse(&bytes), &first) {
            (Ok(draft), None) => first = Some(draft),
            (Ok(draft), Some(first)) if key(&draft) != key(first) => {
                let message =
                    format!("The file has more than one e-invoice attached, and {name:?} differs from the first.");
                findings.push(Finding::review(FindingCode::XmlMismatch, message));
            }
            (Err(error), _) if error.code != Code::UnsupportedFile || is_einvoice_name(&name) => {
                let message = format!("The attached e-invoice {name:?} cannot be read. {}", error.message);
                findings.push(Finding::review(FindingCode::XmlUnreadable, message));
            }
            _ => {}
        }
    }
    (first, findings)
}

/// The file names that Factur-X, ZUGFeRD and XRechnung prescribe.
fn is_einvoice_name(name: &str) -> bool {
    ["factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml"].iter().any(|standard| name.eq_ignore_ascii_case(standard))
}

/// A page that no invoice claims could belong to any of them.
fn add_to_drafts(drafts: &mut [Draft], page: u32, finding: &Finding) {
    let claims = |draft: &Draft| draft.pages.is_none_or(|pages| (pages.first..=pages.last).contains(&page));
    let unclaimed = !drafts.iter().any(claims);
    for draft in drafts.iter_mut().filter(|draft| unclaimed || claims(draft)) {
        draft.findings.push(finding.clone());
    }
}

fn no_text(findings: &[(u32, Finding)]) -> Error {
    match findings.iter().map(|(_, finding)| finding).find(|finding| finding.severity > Severity::Warning) {
        Some(finding) if finding.code == FindingCode::UnreadableText => {
            Error::damaged("The PDF is damaged: no page can be decoded.")
        }
        Some(finding) => Error::new(Code::NoText, "The file has no text that can be read.", &finding.message),
        None => Error::new(
            Code::NoText,
            "The file has no visible text: its pages are blank.",
            "Check that it is the right file, or export it again.",
        ),
    }
}
