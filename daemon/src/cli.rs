use std::path::PathBuf;

use clap::{Args, Parser};
use tine_template::Profile;
use url::Url;

const DEFAULT_PORT: u16 = 9222;

/// A headless browser that boots an app once and forks it for every test.
#[derive(Parser)]
#[command(name = "tine", version)]
pub enum Command {
    /// Listen for Playwright, Puppeteer and other CDP clients
    #[command(after_help = "Example:\n  tine serve --fork --prepare http://localhost:3000/")]
    Serve(ServeOptions),
}

#[derive(Args)]
pub struct ServeOptions {
    /// Give each connection a fork of its own
    #[arg(long, required = true)]
    pub fork: bool,

    /// Boot this page once, for every connection to start from. Repeat it for more pages
    #[arg(long, value_name = "URL", value_parser = parse_page_url)]
    pub prepare: Vec<Url>,

    /// The loopback address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,

    /// The TCP port; 0 picks a free one [default: 9222, or none with --socket]
    #[arg(long)]
    pub port: Option<u16>,

    /// Also listen on this Unix socket, which only its owner can use
    #[arg(long, value_name = "PATH")]
    pub socket: Option<PathBuf>,

    /// How many forks of each template wait for a connection
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub spares: u16,

    /// Exit when this process does
    #[arg(long, value_name = "PID", value_parser = clap::value_parser!(i32).range(1..))]
    pub parent_pid: Option<i32>,
}

fn parse_page_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "data" | "about"));
    url.ok_or_else(|| "expected a whole URL, such as http://localhost:3000/".into())
}

impl ServeOptions {
    pub fn tcp_port(&self) -> Option<u16> {
        self.port.or(self.socket.is_none().then_some(DEFAULT_PORT))
    }

    pub fn profiles(&self) -> Vec<Profile> {
        let name = |number| if number == 1 { "default".into() } else { format!("default-{number}") };
        self.prepare.iter().zip(1..).map(|(url, number)| Profile { name: name(number), url: url.to_string() }).collect()
    }
}
