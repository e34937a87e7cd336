//! The commands that only read files. They open no store, load no model and write nothing into the home.

use std::path::{Path, PathBuf};

use clap::Args;
use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::json;

use super::output::{self, Format};
use super::{Exit, Failure, inputs, reading};
use crate::domain::Reading;
use crate::service::{File, Readers};
use crate::settings::Settings;

#[derive(Args)]
pub struct Extract {
    /// Files, or folders to search for documents
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    reading: &'a Reading,
}

impl Extract {
    pub async fn run(self, settings: &Settings, format: Format) -> Exit {
        let readers = &Readers::new(settings);
        let read = |input: inputs::Input| async move {
            (input.label(), async { readers.extract(&input.load(settings.limits).await?).await }.await)
        };
        let in_hand = settings.workers.get() * inputs::FILES_PER_WORKER;
        let mut results = stream::iter(inputs::expand(self.paths)).map(read).buffered(in_hand);
        let mut exit = Ok(());
        while let Some((file, result)) = results.next().await {
            match result {
                Ok(contents) => {
                    for reading in &contents.readings {
                        format.show(&Line { file: &file, reading }, |line| reading::describe(line) + "\n")?;
                    }
                }
                Err(error) => {
                    inputs::report_failure(format, &file, &error)?;
                    exit = Err(Failure::Reported);
                }
            }
        }
        exit
    }
}

#[derive(Args)]
pub struct Inspect {
    file: PathBuf,
    /// The page to draw, from 1
    #[arg(long, short, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    page: u32,
    /// The PNG to write [default: NAME-page-N.png in the current folder]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Inspect {
    pub async fn run(self, settings: &Settings, format: Format) -> Exit {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let default = format!("{stem}-page-{}.png", self.page);
        let file = File::load(self.file, settings.limits).await?;
        let png = Readers::new(settings).inspect(&file, self.page).await?;
        let path = output::save(self.output.as_deref(), Path::new(&default), &png)?.to_string_lossy();
        format.show(&json!({"output": path}), |_| format!("Wrote {path}"))
    }
}
