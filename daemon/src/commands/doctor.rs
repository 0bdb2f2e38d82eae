//! `tine doctor`

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use nix::sys::resource::{Resource, getrlimit};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tine_template::recipe::{Profile, Recipe};
use tokio::task::spawn_blocking;

use crate::cli::DaemonOptions;
use crate::http::{Head, Stream};
use crate::supervisor::Supervisor;

const TIME_LIMIT: Duration = Duration::from_secs(20);

/// For the default limits on connections.
const WANTED_DESCRIPTORS: u64 = 4096;

/// Each family, and the Debian package that has it or one of the same widths.
const FONTS: [(&str, &str); 4] = [
    ("Arial", "fonts-liberation"),
    ("Times New Roman", "fonts-liberation"),
    ("Courier New", "fonts-liberation"),
    ("DejaVu Sans Mono", "fonts-dejavu-core"),
];

/// Leaves in the title the families whose text is as wide as its fallback's.
const FIND_MISSING_FONTS: &str = "(families) => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    const width = (list) => (context.font = `99px ${list}`, context.measureText('Wide iii').width);
    const exists = (family) => ['serif', 'monospace'].some((other) => width(`'${family}', ${other}`) !== width(other));
    document.title = families.filter((family) => !exists(family));
}";

enum Finding {
    Fine(&'static str),
    Warning(String),
    Fault(String),
}

pub fn doctor() -> Result<ExitCode> {
    let mut findings =
        Supervisor::run(&DaemonOptions::defaults(), None, false, async |supervisor| Ok(try_engine(supervisor).await))?;
    findings.extend([
        ("certificates", warn_unless(tine_template::trusts_any_server(), "found", "none found, so HTTPS fails. Install ca-certificates, or set SSL_CERT_FILE")),
        ("sandbox", warn_unless(tine_template::sandbox::has_landlock(), "the kernel has Landlock", "no Landlock, so page code is not kept from files. It needs Linux 5.13, with `landlock` in the boot parameter `lsm`")),
        ("descriptors", warn_unless(getrlimit(Resource::RLIMIT_NOFILE)?.1 >= WANTED_DESCRIPTORS, "enough", &format!("too few for many connections. Raise `ulimit -Hn` to {WANTED_DESCRIPTORS}"))),
    ]);
    for (subject, finding) in &findings {
        let (verdict, text) = match finding {
            Finding::Fine(text) => ("ok", *text),
            Finding::Warning(text) => ("warning", &**text),
            Finding::Fault(text) => ("FAULT", &**text),
        };
        super::print(&format!("{verdict:8}{subject}: {text}\n"));
    }
    Ok(if findings.iter().any(|(_, finding)| matches!(finding, Finding::Fault(_))) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn warn_unless(holds: bool, fine: &'static str, advice: &str) -> Finding {
    if holds { Finding::Fine(fine) } else { Finding::Warning(advice.into()) }
}

async fn try_engine(supervisor: &Supervisor) -> Vec<(&'static str, Finding)> {
    if let Err(error) = supervisor.boot(true).await {
        return vec![("engine", Finding::Fault(format!("{error:#}")))];
    }
    let engine = ("engine", Finding::Fine("JavaScriptCore passed its self-test"));
    let missing = match ask_fork(supervisor).await {
        Ok(missing) => missing,
        Err(error) => {
            return vec![
                engine,
                (
                    "forking",
                    Finding::Fault(format!("{error:#}. Look at `ulimit -u`, free memory, and a container's limits")),
                ),
            ];
        }
    };
    let mut packages: Vec<_> =
        FONTS.iter().filter(|(family, _)| missing.split(',').any(|own| own == *family)).map(|font| font.1).collect();
    packages.dedup();
    let advice = format!(
        "nothing stands in for {}, so text is laid out unlike Chromium's. Install {}",
        missing.replace(',', ", "),
        packages.join(" and ")
    );
    let fonts = if packages.is_empty() {
        Finding::Fine("Chromium's default families have stand-ins")
    } else {
        Finding::Fault(advice)
    };
    vec![engine, ("forking", Finding::Fine("a page was booted, frozen and forked")), ("fonts", fonts)]
}

/// Goes the way of a real client, and gives the title of its page.
async fn ask_fork(supervisor: &Supervisor) -> Result<String> {
    let setup = vec![json!({ "evaluate": FIND_MISSING_FONTS, "arg": FONTS.map(|font| font.0) })];
    let recipe = Recipe { url: Some("about:blank".into()), setup, ..Recipe::default() };
    let slot = supervisor.templates.define(Profile { name: "doctor".into(), recipe })?;
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(TIME_LIMIT))?;
    let title = spawn_blocking(move || read_title(ours));
    theirs.set_nonblocking(true)?;
    let mut theirs = tokio::net::UnixStream::from_std(theirs)?;
    let head = Head::read(&mut theirs).await.map_err(|reply| anyhow!(reply.body))?;
    head.accept_upgrade(&mut theirs).await?;
    let _fork = slot
        .fork(theirs.release()?.as_fd(), head.bytes, Instant::now())
        .await
        .map_err(|failure| anyhow!(failure.message))?;
    title.await?
}

fn read_title(socket: UnixStream) -> Result<String> {
    let (mut socket, _) = tungstenite::client("ws://localhost/", socket)?;
    socket.send(json!({ "id": 1, "method": "Target.getTargets" }).to_string().into())?;
    let reply: Json = serde_json::from_str(socket.read()?.to_text()?)?;
    String::deserialize(&reply["result"]["targetInfos"][0]["title"]).context("the fork has no page")
}
