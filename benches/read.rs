//! Times reading, extracting and validating a folder of PDFs against pdf-extract's plain text, in one run.
//!
//! `cargo bench --bench read [-- FOLDER]`; the default folder is `samples`.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, io, panic};

use crossfoot::reader::{self, ReadOptions};

/// Each file counts with its fastest round, which other work on the machine disturbs least.
const ROUNDS: usize = 5;

fn main() -> io::Result<()> {
    let folder = env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_else(|| "samples".into());
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pdf")) {
            files.push(fs::read(path)?);
        }
    }
    if files.is_empty() {
        return Err(io::Error::other(format!("{folder} holds no PDF")));
    }
    // pdf-extract panics on some files; they are counted as failed.
    panic::set_hook(Box::new(|_| {}));
    let options = ReadOptions { ocr: false, ..ReadOptions::default() };
    let rows = [
        ("crossfoot: read, extract, validate", time(&files, |bytes| black_box(reader::read(bytes, &options)).is_ok())),
        (
            "pdf-extract: text only",
            time(&files, |bytes| {
                panic::catch_unwind(|| black_box(pdf_extract::extract_text_from_mem(bytes)))
                    .is_ok_and(|text| text.is_ok())
            }),
        ),
    ];
    println!("{} PDFs in {folder}\n{:36}{:>10}{:>10}{:>8}", files.len(), "", "median ms", "mean ms", "failed");
    for (name, (times, failed)) in rows {
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        println!("{name:36}{:>10.2}{mean:>10.2}{failed:>8}", times[times.len() / 2]);
    }
    Ok(())
}

/// Milliseconds for each file, sorted, and how many files failed.
fn time(files: &[Vec<u8>], read: impl Fn(&[u8]) -> bool) -> (Vec<f64>, usize) {
    let failed = files.iter().filter(|bytes| !read(bytes)).count();
    let once = |bytes: &[u8]| {
        let started = Instant::now();
        read(bytes);
        started.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> =
        files.iter().map(|bytes| (0..ROUNDS).map(|_| once(bytes)).fold(f64::MAX, f64::min)).collect();
    times.sort_by(f64::total_cmp);
    (times, failed)
}
