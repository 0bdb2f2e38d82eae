use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum, value_parser};
use tine_template::recipe::{Mistake, check_name, parse_page_url};
use url::Url;

use crate::folders::Folder;

pub const DEFAULT_PORT: u16 = 9222;

const EXAMPLES: &str = "Examples:
  tine run -- npx playwright test
  tine serve --fork --prepare http://localhost:3000/";

const SERVE_EXAMPLES: &str = "Examples:
  tine serve --fork --prepare http://localhost:3000/
  tine serve --fork --config tine.toml --static http://localhost:3000=dist
  tine serve --fork --host 0.0.0.0 --token-file /run/secrets/tine --log-format json";

const RUN_EXAMPLES: &str = "Examples:
  tine run -- npx playwright test
  tine run --config tine.toml --profile admin -- npx playwright test admin/
  tine run --endpoint-only -- npx playwright test    # for a project whose connectOptions read TINE_ENDPOINT";

/// A headless browser that boots an app once and forks it for every test.
#[derive(Parser)]
#[command(name = "tine", version, after_help = EXAMPLES)]
pub enum Command {
    /// Run a test command against a daemon of its own
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunOptions),
    /// Listen for Playwright, Puppeteer and other clients
    #[command(after_help = SERVE_EXAMPLES)]
    Serve(ServeOptions),
    /// Show what a running daemon holds
    Status(StatusOptions),
    /// Check whether this machine can run a daemon
    Doctor,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(tine completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// What the daemon starts itself as
    #[command(hide = true)]
    RootTemplate { log_format: LogFormat },
}

#[derive(Args)]
pub struct ServeOptions {
    /// Tune for tests: every connection is a short-lived fork, and can start from a booted page
    #[arg(long)]
    pub fork: bool,

    /// The address to listen on. Any but a loopback address needs --token-file
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: String,

    /// The TCP port; 0 picks a free one [default: 9222, or none with --socket]
    #[arg(long)]
    pub port: Option<u16>,

    /// Also listen on this Unix socket, which only its owner can use
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,

    /// Admit TCP clients by the token in this file, and keep all clients from this machine's files
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// Boot each profile when it is first asked for, and not at the start
    #[arg(long)]
    pub lazy: bool,

    /// How long open connections get to finish after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub drain_timeout: u32,

    /// Exit when this process does
    #[arg(long, value_name = "PID", value_parser = value_parser!(i32).range(1..))]
    pub parent_pid: Option<i32>,

    #[command(flatten)]
    pub daemon: DaemonOptions,
}

#[derive(Args)]
pub struct RunOptions {
    /// Start every browser context from this profile
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    pub profile: Option<String>,

    /// Set only TINE_ENDPOINT, and not PW_TEST_CONNECT_WS_ENDPOINT, which overrides every Playwright project
    #[arg(long)]
    pub endpoint_only: bool,

    #[command(flatten)]
    pub daemon: DaemonOptions,

    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    pub command: Vec<OsString>,
}

/// What `serve` and `run` have in common.
#[derive(Parser)]
pub struct DaemonOptions {
    /// How many forks of each template wait for a connection
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..=256))]
    pub spares: u16,

    /// Load every page for real, even where a learned boot would be the same
    #[arg(long)]
    pub no_adopt: bool,

    /// While a step waits only for the page's own clock, jump to the next timer or frame
    #[arg(long)]
    pub fast_forward: bool,

    /// How the log on stderr is written
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    /// Boot this page once, for every connection to start from. Repeat it for more pages
    #[arg(long, value_name = "URL", value_parser = parse_page_url, help_heading = "Pages")]
    pub prepare: Vec<Url>,

    /// Read profiles from this TOML file
    #[arg(long, value_name = "FILE", help_heading = "Pages")]
    pub config: Option<PathBuf>,

    /// Answer an origin's requests from a build folder. Repeat it for more origins
    #[arg(long = "static", value_name = "ORIGIN=DIR", help_heading = "Pages")]
    pub folders: Vec<Folder>,

    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
}

#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// How many clients are served at once
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u16).range(1..))]
    pub max_connections: u16,

    /// How many more may wait for their turn
    #[arg(long, value_name = "N", default_value_t = 1024)]
    pub max_queue: u16,

    /// The memory of one fork, with what it shares with its template
    #[arg(long, value_name = "MB", default_value_t = 4096, value_parser = value_parser!(u32).range(64..))]
    pub max_memory: u32,

    /// How many profiles clients may define. The least recently used makes room
    #[arg(long, value_name = "N", default_value_t = 32)]
    pub max_profiles: u16,

    /// How long a client's profile is kept while nobody uses it
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    pub retire_after: u32,
}

#[derive(Args)]
pub struct StatusOptions {
    /// The daemon's address
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: String,

    /// Its TCP port
    #[arg(long, default_value_t = DEFAULT_PORT)]
    pub port: u16,

    /// Its Unix socket, in place of the port
    #[arg(long, value_name = "PATH", conflicts_with_all = ["host", "port"])]
    pub socket: Option<PathBuf>,

    /// The file with its token
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// Print JSON, and not a table
    #[arg(long)]
    pub json: bool,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum LogFormat {
    Text,
    Json,
}

fn parse_name(name: &str) -> Result<String, Mistake> {
    check_name(name).map(|()| name.into())
}

impl ServeOptions {
    pub fn tcp_port(&self) -> Option<u16> {
        self.port.or(self.socket.is_none().then_some(DEFAULT_PORT))
    }
}

impl DaemonOptions {
    pub fn defaults() -> DaemonOptions {
        DaemonOptions::parse_from(["tine"])
    }
}

impl Limits {
    pub fn max_memory_bytes(&self) -> u64 {
        u64::from(self.max_memory) << 20
    }
}
