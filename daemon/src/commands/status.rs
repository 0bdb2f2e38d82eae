//! `tine status`

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::access::Token;
use crate::cli::StatusOptions;
use crate::status::{Status, TemplateStatus, word};

const TIME_LIMIT: Option<Duration> = Some(Duration::from_secs(10));
const HEADINGS: [&str; 8] = ["TEMPLATE", "STATE", "AGE", "BOOT", "MEMORY", "SPARES", "BOOTS", "FORKS"];

pub fn status(options: &StatusOptions) -> Result<()> {
    let token = options.token_file.as_deref().map(Token::read).transpose()?;
    let place = options
        .socket
        .as_ref()
        .map_or_else(|| format!("{}:{}", options.host, options.port), |path| path.display().to_string());
    let json = fetch(options, token).with_context(|| format!("cannot ask the daemon at {place}"))?;
    let status =
        serde_json::from_str(&json).with_context(|| format!("what answers at {place} is not this version of Tine"))?;
    super::print(&if options.json { json } else { describe(&status) });
    Ok(())
}

fn fetch(options: &StatusOptions, token: Option<Token>) -> Result<String> {
    let advise = |error| anyhow!("{error}. Start one with `tine serve --fork`, or name it with --port or --socket");
    if let Some(path) = &options.socket {
        let stream = UnixStream::connect(path).map_err(advise)?;
        stream.set_read_timeout(TIME_LIMIT)?;
        get(stream, token)
    } else {
        let stream = TcpStream::connect((&*options.host, options.port)).map_err(advise)?;
        stream.set_read_timeout(TIME_LIMIT)?;
        get(stream, token)
    }
}

fn get(mut stream: impl Read + Write, token: Option<Token>) -> Result<String> {
    let authorization = token.map(|Token(token)| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    stream.write_all(format!("GET /status HTTP/1.0\r\nHost: localhost\r\n{authorization}\r\n").as_bytes())?;
    let reply = std::io::read_to_string(stream)?;
    let (head, body) = reply.split_once("\r\n\r\n").context("the answer is not HTTP")?;
    let code = head.split(' ').nth(1);
    ensure!(code != Some("401"), "The token is missing or wrong. Give its file with --token-file");
    ensure!(code == Some("200"), "{}", body.trim());
    Ok(body.into())
}

fn span(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1} ms", seconds * 1000.0),
        ..1.0 => format!("{:.0} ms", seconds * 1000.0),
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
}

fn megabytes(bytes: u64) -> String {
    format!("{} MB", bytes >> 20)
}

fn row(own: &TemplateStatus) -> [String; 8] {
    let [age, boot, memory] = [own.age_seconds.map(span), own.boot_seconds.map(span), own.memory_bytes.map(megabytes)]
        .map(|cell| cell.unwrap_or("-".into()));
    [
        own.name.clone(),
        word(own.state),
        age,
        boot,
        memory,
        own.spares.to_string(),
        own.boots.to_string(),
        own.forks.to_string(),
    ]
}

fn describe(Status { version, phase, uptime_seconds, connections, forks, adoption, templates }: &Status) -> String {
    let mean = |sum: f64, count: u64| span(sum / count.max(1) as f64);
    let mut lines = vec![
        format!("Tine {version}, {}, up {}", word(phase), span(*uptime_seconds)),
        format!(
            "Connections: {} of {} open, {} queued, {} so far, {} refused",
            connections.open, connections.limit, connections.queued, connections.accepted, connections.refused
        ),
        format!(
            "Forks: {} so far, {} died; on average {} of waiting and {} of CPU; the largest had {}\n",
            forks.started,
            forks.died,
            mean(forks.wait_seconds, forks.started),
            mean(forks.cpu_seconds, forks.ended),
            megabytes(forks.peak_bytes)
        ),
    ];
    adoption.describe().into_iter().for_each(|text| lines.insert(2, format!("Adoption: {text}")));
    let rows: Vec<_> = [HEADINGS.map(String::from)].into_iter().chain(templates.iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let align = |row: &[String; 8]| {
        row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column))).collect::<String>()
    };
    lines.extend(rows.iter().map(|row| align(row).trim_end().into()));
    // An error can quote a page, which must not steer the terminal.
    let plain = |error: &String| error.replace(|c: char| c.is_control() && c != '\n', " ");
    lines.extend(templates.iter().filter_map(|own| Some(format!("\n{}", plain(own.error.as_ref()?)))));
    lines.join("\n") + "\n"
}
