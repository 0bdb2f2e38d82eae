//! The `tine` command.

#![forbid(unsafe_code)]

mod access;
mod cli;
mod http;
mod listeners;
mod routes;
mod supervisor;
mod templates;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli::Command::Serve(options) = cli::Command::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match supervisor::serve(options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("tine: {error:#}");
            ExitCode::FAILURE
        }
    }
}
