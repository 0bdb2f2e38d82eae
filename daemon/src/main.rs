//! The `tine` command.

#![forbid(unsafe_code)]

mod access;
mod cli;
mod commands;
mod config;
mod connections;
mod folders;
mod http;
mod listeners;
mod metrics;
mod peer_user;
mod processes;
mod profile_routes;
mod routes;
mod secrets;
mod status;
mod supervisor;
mod templates;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use cli::{Command, LogFormat};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn start_log(format: LogFormat, level: Level) {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    let filter = Targets::new().with_default(level).with_target(templates::PROGRESS_TARGET, Level::INFO);
    match format {
        LogFormat::Text => log.finish().with(filter).init(),
        LogFormat::Json => log.json().flatten_event(true).finish().with(filter).init(),
    }
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(options) => {
            start_log(options.daemon.log_format, Level::INFO);
            commands::serve(&options)?
        }
        Command::Run(options) => {
            start_log(options.daemon.log_format, Level::WARN);
            return commands::run(&options);
        }
        Command::Status(options) => commands::status(&options)?,
        Command::Doctor => return commands::doctor(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "tine", &mut script);
            commands::print(&String::from_utf8_lossy(&script))
        }
        Command::RootTemplate { log_format } => {
            start_log(log_format, Level::WARN);
            tine_template::run_root()?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    execute(Command::parse()).unwrap_or_else(|error| {
        eprintln!("tine: {error:#}");
        ExitCode::FAILURE
    })
}
