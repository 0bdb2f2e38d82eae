//! `tine run`

use std::io::ErrorKind;
use std::process::{Command, ExitCode};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use nix::libc;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use tempfile::TempDir;
use tine_template::Ending;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::cli::RunOptions;
use crate::listeners::{Listener, allow_many_descriptors};
use crate::status::Status;
use crate::supervisor::Supervisor;

/// For the forks whose clients have just left, so that the summary counts them.
const LAST_FORKS_LIMIT: Duration = Duration::from_millis(500);

/// A socket's whole path may have 107 bytes.
const MAX_FOLDER_LENGTH: usize = 80;

/// As a shell's.
const NOT_FOUND: u8 = 127;
const NOT_EXECUTABLE: u8 = 126;
const SIGNAL_BASE: u8 = 128;

pub fn run(options: &RunOptions) -> Result<ExitCode> {
    let signals = catch_signals()?;
    let folder = private_folder()?;
    let status = Supervisor::run(&options.daemon, None, false, async |supervisor| {
        let query =
            options.profile.as_ref().map(|name| supervisor.templates.named(name).map(|_| format!("?profile={name}")));
        let listener = Listener::unix(&folder.path().join("socket"))?;
        let endpoint = format!("{}playwright{}", listener.endpoint(), query.transpose()?.unwrap_or_default());
        listener.serve(supervisor.clone());
        run_command(supervisor, options, &endpoint, signals).await
    })?;
    Ok(status.into())
}

/// The socket's path becomes part of a URL.
fn private_folder() -> Result<TempDir> {
    let is_plain = |path: &str| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte));
    let fits =
        |path: &std::path::PathBuf| path.to_str().is_some_and(|path| path.len() <= MAX_FOLDER_LENGTH && is_plain(path));
    let parent = std::path::absolute(std::env::temp_dir()).ok().filter(fits).unwrap_or("/tmp".into());
    Ok(tempfile::Builder::new().prefix("tine-").tempdir_in(parent)?)
}

/// With each comes whether the terminal sent it, in which case the command has got it too.
fn catch_signals() -> Result<UnboundedReceiver<(i32, bool)>> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let (sender, receiver) = unbounded_channel();
    let is_key_press = |info: &libc::siginfo_t| info.si_code == libc::SI_KERNEL && info.si_signo != SIGHUP;
    std::thread::spawn(move || {
        signals.forever().try_for_each(|info| sender.send((info.si_signo, is_key_press(&info))))
    });
    Ok(receiver)
}

async fn run_command(
    supervisor: &Rc<Supervisor>,
    options: &RunOptions,
    endpoint: &str,
    mut signals: UnboundedReceiver<(i32, bool)>,
) -> Result<u8> {
    // Profiles boot when they are first asked for, since the command may be what starts the app's server.
    tokio::select! {
        Some((signal, _)) = signals.recv() => return Ok(SIGNAL_BASE + signal as u8),
        booted = supervisor.boot(true) => booted?,
    }
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]).env("TINE_ENDPOINT", endpoint);
    if !options.endpoint_only {
        command.env("PW_TEST_CONNECT_WS_ENDPOINT", endpoint);
    }
    let pid = match command.spawn() {
        Ok(child) => child.id() as i32,
        Err(error) => {
            eprintln!("tine: cannot run {}: {error}", options.command[0].display());
            return Ok(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE });
        }
    };
    allow_many_descriptors();
    let exit = loop {
        tokio::select! {
            biased;
            exit = supervisor.processes.wait_for(pid) => break exit,
            Some((signal, is_key_press)) = signals.recv() => if !is_key_press {
                let _ = kill(Pid::from_raw(pid), Signal::try_from(signal)?);
            }
        }
    };
    supervisor.drain(LAST_FORKS_LIMIT).await;
    eprintln!("{}", summary(&supervisor.status()));
    Ok(match exit.ending {
        Ending::Status(status) => status as u8,
        Ending::Signal(signal) => SIGNAL_BASE + signal as u8,
    })
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn summary(Status { connections, forks, adoption, templates, uptime_seconds, .. }: &Status) -> String {
    if connections.accepted + connections.refused == 0 {
        return "tine: the command never connected, so nothing ran on Tine".into();
    }
    let mut parts = vec![format!(
        "tine: {} on {} in {uptime_seconds:.1} s, which used {:.1} s of CPU",
        counted(connections.accepted, "connection"),
        counted(forks.started, "fork"),
        forks.cpu_seconds
    )];
    parts.extend((forks.died > 0).then(|| format!("{} died", counted(forks.died, "fork"))));
    parts.extend((connections.refused > 0).then(|| format!("{} refused", counted(connections.refused, "connection"))));
    let profiles =
        templates.iter().skip(1).filter(|profile| profile.boots > 0 && !profile.name.starts_with("(learned"));
    parts.extend(
        profiles.map(|own| format!("{}: {} for {}", own.name, counted(own.boots, "boot"), counted(own.forks, "fork"))),
    );
    parts.extend(adoption.describe());
    parts.join("; ")
}
