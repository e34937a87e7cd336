//! Runs the tesseract program on one picture, on one thread and within a time budget. Nothing touches the disk.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use image::GrayImage;

use crate::domain::Rect;
use crate::error::{Code, Error, Result};

/// The languages whose captions the extractor knows.
const WANTED: [&str; 7] = ["eng", "deu", "fra", "nld", "spa", "ita", "por"];

/// The time for all readings of one page.
#[derive(Clone, Copy)]
pub struct Budget {
    pub started: Instant,
    pub allowed: Duration,
}

/// The values are tesseract's page segmentation modes.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Block = 6,
    Scattered = 11,
}

pub struct Found {
    pub text: String,
    /// Tight around the ink, in pixels.
    pub rect: Rect,
    /// From 0 to 100.
    pub confidence: f32,
    /// Mode, block, paragraph and line.
    pub line: [u32; 4],
}

/// The installed languages that scans are read in, such as `eng+deu`; `None` without tesseract or any of them.
pub fn languages() -> Option<&'static str> {
    static LANGUAGES: OnceLock<Option<String>> = OnceLock::new();
    let ask = || {
        let output = Command::new("tesseract").arg("--list-langs").stdin(Stdio::null()).output().ok()?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let installed: Vec<&str> =
            WANTED.into_iter().filter(|wanted| listing.lines().any(|line| line.trim() == *wanted)).collect();
        (!installed.is_empty()).then(|| installed.join("+"))
    };
    LANGUAGES.get_or_init(ask).as_deref()
}

pub fn recognise(picture: &GrayImage, mode: Mode, budget: Budget) -> Result<Vec<Found>> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(
            Code::Unavailable,
            format!("tesseract failed: {cause}."),
            "Check that tesseract runs, or set CROSSFOOT_OCR=off.",
        )
    };
    let mut child = Command::new("tesseract")
        .args([
            "stdin",
            "stdout",
            "--psm",
            &(mode as u8).to_string(),
            "--dpi",
            "300",
            "-l",
            languages().unwrap_or("eng"),
        ])
        .args(["-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"])
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|cause| failed(&cause))?;
    let (sender, receiver) = mpsc::channel();
    if let Some((input, output)) = child.stdin.take().zip(child.stdout.take()) {
        let picture = picture.clone();
        thread::spawn(move || sender.send(exchange(&picture, input, output)));
    }
    let table = receiver.recv_timeout(budget.allowed.saturating_sub(budget.started.elapsed()));
    if table.is_err() {
        child.kill().map_err(|cause| failed(&cause))?;
    }
    let status = child.wait().map_err(|cause| failed(&cause))?;
    match table {
        Ok(Ok(table)) if status.success() => Ok(table.lines().filter_map(|row| word(row, mode)).collect()),
        Ok(_) => Err(failed(&status)),
        Err(_) => Err(Error::new(
            Code::LimitExceeded,
            format!("OCR of one page took more than {} s, which is the limit.", budget.allowed.as_secs_f32()),
            "Send a cleaner scan, or raise CROSSFOOT_MAX_OCR_SECONDS.",
        )),
    }
}

fn exchange(picture: &GrayImage, mut input: impl Write, mut output: impl Read) -> io::Result<String> {
    write!(input, "P5\n{} {}\n255\n", picture.width(), picture.height())?;
    input.write_all(picture)?;
    drop(input);
    io::read_to_string(&mut output)
}

/// One row of tesseract's table; level 5 is a word.
fn word(row: &str, mode: Mode) -> Option<Found> {
    let ["5", _, block, paragraph, line, _, left, top, width, height, confidence, text] =
        row.split('\t').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let number = |field: &str| field.parse::<f32>().ok();
    let (left, top) = (number(left)?, number(top)?);
    Some(Found {
        text: Some(text.trim().to_owned()).filter(|text| !text.is_empty())?,
        rect: Rect::new(left, top, left + number(width)?, top + number(height)?),
        confidence: number(confidence)?,
        line: [mode as u32, block.parse().ok()?, paragraph.parse().ok()?, line.parse().ok()?],
    })
}
