//! The pages of a PNG, JPEG or TIFF file, turned as its metadata says and laid on white paper.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::domain::{Limits, MediaType};
use crate::error::{Code, Error, Result};

pub struct ImageFile<'a> {
    bytes: &'a [u8],
    format: ImageFormat,
    limits: Limits,
    /// Where each page's directory starts, in a TIFF file.
    directories: Vec<u64>,
}

impl<'a> ImageFile<'a> {
    pub fn open(bytes: &'a [u8], media_type: MediaType, limits: &Limits) -> Result<Self> {
        let (format, directories) = match media_type {
            MediaType::Tiff => (ImageFormat::Tiff, tiff_directories(bytes, limits)?),
            MediaType::Jpeg if !jpeg_is_whole(bytes) => return Err(Error::damaged("The JPEG image is truncated.")),
            MediaType::Jpeg => (ImageFormat::Jpeg, Vec::new()),
            _ => (ImageFormat::Png, Vec::new()),
        };
        Ok(Self { bytes, format, limits: *limits, directories })
    }

    pub fn page_count(&self) -> u32 {
        self.directories.len().max(1) as u32
    }

    /// A page, counted from 1, and its width in points: the shorter side is taken to be that of A4.
    pub fn page(&self, number: u32) -> Result<(RgbImage, f32)> {
        let picture = self.decode(number).map_err(|error| match error {
            ImageError::Limits(_) => self.limits.memory_exceeded(),
            ImageError::Unsupported(cause) => Error::new(
                Code::UnsupportedFile,
                format!("This kind of image cannot be read: {cause}."),
                "Save it as PNG, JPEG or PDF and send that.",
            ),
            cause => damaged(cause),
        })?;
        let width = 595.0 * picture.width() as f32 / picture.width().min(picture.height()) as f32;
        Ok((on_paper(picture), width))
    }

    fn decode(&self, number: u32) -> Result<DynamicImage, ImageError> {
        let relinked = self.directories.get(number as usize - 1).map(|&directory| starting_at(self.bytes, directory));
        let mut reader = ImageReader::with_format(Cursor::new(relinked.as_deref().unwrap_or(self.bytes)), self.format);
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.limits.memory_bytes / 2);
        reader.limits(limits.clone());
        let mut decoder = reader.into_decoder()?;
        limits.reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(picture)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("The image is damaged or truncated: {cause}."))
}

/// The decoder paints the missing part of a cut-off JPEG grey. A whole one has an end marker after its main scan,
/// which is the first one outside the metadata segments, where thumbnails live.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, b"\xff\xd9").is_some()
}

fn tiff_directories(bytes: &[u8], limits: &Limits) -> Result<Vec<u64>> {
    const THUMBNAIL: u32 = 1;
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut directories = Vec::new();
    loop {
        let kind: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(damaged)?;
        if kind.unwrap_or(0) & THUMBNAIL == 0 {
            directories.extend(decoder.ifd_pointer().map(|pointer| pointer.0));
        }
        limits.check_pages(directories.len())?;
        if !decoder.more_images() {
            return Ok(directories);
        }
        decoder.next_image().map_err(damaged)?;
    }
}

/// The `image` crate reads only the first page of a TIFF file, so this copy's header names another as the first.
fn starting_at(tiff: &[u8], directory: u64) -> Vec<u8> {
    let is_big_tiff = tiff[2..4].contains(&43);
    let width = if is_big_tiff { 8 } else { 4 };
    let mut pointer = directory.to_le_bytes()[..width].to_vec();
    if tiff.starts_with(b"MM") {
        pointer.reverse();
    }
    [&tiff[..width], &pointer, &tiff[2 * width..]].concat()
}

fn on_paper(picture: DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0;
        Rgb([red, green, blue].map(|level| 255 - (u32::from(255 - level) * u32::from(alpha) / 255) as u8))
    })
}
