//! A file's type is told from its content, never from its name.

use crate::domain::{Limits, MediaType};
use crate::error::{Code, Error, Result};

pub fn check_size(length: u64, limits: &Limits) -> Result<()> {
    match length {
        0 => Err(Error::new(
            Code::EmptyFile,
            "The file is empty.",
            "Check the download or export, and send the file again.",
        )),
        _ if length > limits.file_bytes => Err(limits.file_too_large()),
        _ => Ok(()),
    }
}

pub fn media_type(bytes: &[u8]) -> Result<MediaType> {
    let head = &bytes[..bytes.len().min(1024)];
    let mark = encoding_rs::Encoding::for_bom(head);
    let (text, ..) = mark.map_or(encoding_rs::UTF_8, |(encoding, _)| encoding).decode(head);
    let text = text.trim_start().to_ascii_lowercase();
    let (kind, next) = match head {
        [0x89, b'P', b'N', b'G', ..] => return Ok(MediaType::Png),
        [0xff, 0xd8, 0xff, ..] => return Ok(MediaType::Jpeg),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => return Ok(MediaType::Tiff),
        [b'P', b'K', 3, 4, ..] => ("a ZIP archive or an Office document", "Unpack it, or export it as PDF."),
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => ("a HEIC or AVIF photo, or a video", "Export it as JPEG."),
        // Viewers accept other bytes before a PDF's header.
        _ if text.contains("%pdf-") && !text.starts_with("<?xml") => return Ok(MediaType::Pdf),
        _ if text.starts_with("<!doctype html") || text.starts_with("<html") => {
            ("a web page", "If it came from a download link, sign in and download the invoice itself.")
        }
        _ if text.starts_with('<') => return Ok(MediaType::Xml),
        _ => ("of an unknown type", "Export or print it as PDF."),
    };
    Err(Error::new(
        Code::UnsupportedFile,
        format!("The file is {kind}, not a PDF, XML e-invoice, PNG, JPEG or TIFF."),
        next,
    ))
}
