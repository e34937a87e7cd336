//! Writes invented invoices, each with its truth beside it as `NAME.json`.
//!
//! `cargo run --example make_samples` rewrites `samples/`.
//! `cargo run --example make_samples -- FOLDER COUNT` writes the random invoices of seeds 0 to COUNT - 1.

#[path = "../tests/it/generator/mod.rs"]
mod generator;

use std::error::Error;
use std::path::Path;
use std::{env, fs, io};

use generator::{Bill, samples, xml};

fn main() -> Result<(), Box<dyn Error>> {
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [] => {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
            for (name, bill) in samples::all() {
                write(&folder.join(name), &bill)?;
            }
        }
        [folder, count] => {
            fs::create_dir_all(folder)?;
            for seed in 0..count.parse()? {
                write(&Path::new(folder).join(format!("seed-{seed:04}.pdf")), &generator::invent(seed))?;
            }
        }
        _ => return Err("usage: make_samples [FOLDER COUNT]".into()),
    }
    Ok(())
}

fn write(path: &Path, bill: &Bill) -> io::Result<()> {
    let is_xml = path.extension().is_some_and(|extension| extension == "xml");
    fs::write(path, if is_xml { xml::ubl(bill).into_bytes() } else { generator::draw(bill, |_, amount| amount) })?;
    fs::write(path.with_extension("json"), format!("{:#}\n", bill.label()))
}
