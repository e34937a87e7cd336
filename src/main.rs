use std::process::ExitCode;

use crossfoot::{cli, reader};

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == reader::WORKER_ARGUMENT) {
        reader::serve_worker();
    }
    cli::main()
}
