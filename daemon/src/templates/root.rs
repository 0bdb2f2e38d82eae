//! Starts the root template, as a new run of this program that has none of the supervisor's secrets.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Context;
use clap::ValueEnum;
use tine_template::messages::StartRoot;
use tine_template::{Channel, sandbox};

use super::Workshop;
use super::process::{StartError, Template};
use crate::folders::Listing;

/// The bundle has these beside its `bin`.
fn bundled_fonts() -> Option<PathBuf> {
    let folder = std::env::current_exe().ok()?.parent()?.with_file_name("share/fonts");
    folder.join("fonts.conf").is_file().then_some(folder)
}

pub async fn start(name: &str, workshop: &Workshop, listing: &Listing) -> Result<Template, StartError> {
    let (sites, files) = listing.pack().await?;
    let (control, errands) = (Channel::pair()?, Channel::pair()?);
    let fds = [errands.1.as_fd(), workshop.processes.lifeline.as_fd(), files.as_fd()];
    control.0.send(&StartRoot { settings: workshop.settings, sites }, &fds)?;
    drop((errands.1, files));

    let environment = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(sandbox::needs_variable));
    // This path still leads to the running version after an upgrade has replaced the file.
    let root = Command::new("/proc/self/exe")
        .arg0("tine")
        .arg("root-template")
        .args(workshop.log_format.to_possible_value().map(|format| format.get_name().to_owned()))
        .env_clear()
        .envs(bundled_fonts().map(|folder| ("FONTCONFIG_PATH", folder)))
        .envs(environment)
        .stdin(OwnedFd::from(control.1))
        .stdout(Stdio::null())
        .spawn()
        .context("cannot start the root template")?;
    workshop.processes.add_group(root.id() as i32);
    Template::when_frozen(name, control.0, errands.0, workshop).await
}
