//! hayro repairs what it can and says nothing. These checks keep a part of a file from passing as the whole.

use std::io;

use flate2::bufread::DeflateDecoder;
use hayro_syntax::Filter;
use hayro_syntax::object::dict::keys::{CONTENTS, COUNT, PAGES};
use hayro_syntax::object::{Dict, MaybeRef, Object, Stream};
use hayro_syntax::page::Page;
use memchr::memmem;

use crate::error::{Error, Result};

/// A whole file closes after its last object. Whatever else a mailer or a web server appended does no harm.
pub fn check_ending(bytes: &[u8]) -> Result<()> {
    let last_object = memmem::rfind(bytes, b" obj").max(memmem::rfind(bytes, b"endobj")).unwrap_or(0);
    let closed = [&b"startxref"[..], b"%%EOF"].iter().any(|end| memmem::find(&bytes[last_object..], end).is_some());
    if closed { Ok(()) } else { Err(Error::damaged("The PDF is truncated: it stops before its end marker.")) }
}

pub fn check_page_count(catalog: &Dict<'_>, found: usize) -> Result<()> {
    match catalog.get::<Dict<'_>>(PAGES).and_then(|tree| tree.get::<usize>(COUNT)) {
        _ if found == 0 => Err(Error::damaged("The PDF has no pages.")),
        Some(declared) if declared > found => {
            Err(Error::damaged(format!("The PDF is damaged: only {found} of its {declared} pages are there.")))
        }
        _ => Ok(()),
    }
}

pub fn content_is_whole(page: &Page<'_>) -> bool {
    match page.raw().get::<Object<'_>>(CONTENTS) {
        Some(Object::Stream(stream)) => inflates(&stream),
        Some(Object::Array(parts)) => {
            parts.filter_iter::<Stream<'_>>().filter(inflates).count() == parts.raw_iter().count()
        }
        _ => !matches!(page.raw().get_raw::<Object<'_>>(CONTENTS), Some(MaybeRef::Ref(_))),
    }
}

/// The checksum is left out, since many writers get it wrong.
fn inflates(stream: &Stream<'_>) -> bool {
    let data = stream.raw_data();
    match (stream.filters().first(), data.get(2..)) {
        (Some(Filter::FlateDecode), Some(body)) => io::copy(&mut DeflateDecoder::new(body), &mut io::sink()).is_ok(),
        _ => true,
    }
}
