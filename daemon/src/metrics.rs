//! <https://prometheus.io/docs/instrumenting/exposition_formats/>

use crate::status::{Phase, Status, TemplateState, TemplateStatus};

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

type Reading = fn(&TemplateStatus) -> Option<f64>;

const OF_EACH_TEMPLATE: [(&str, &str, Reading); 8] = [
    ("template_up", "Whether the template can serve", |own| Some((own.state == TemplateState::Ready).into())),
    ("template_spares", "Forks that wait for a connection", |own| Some(own.spares as f64)),
    ("template_age_seconds", "Time since the template froze", |own| own.age_seconds),
    ("template_boot_seconds", "How long its last boot took", |own| own.boot_seconds),
    ("template_memory_bytes", "Its memory that no file backs", |own| own.memory_bytes.map(|bytes| bytes as f64)),
    ("template_boots_total", "Boots that succeeded", |own| Some(own.boots as f64)),
    ("template_failed_boots_total", "Boots that failed", |own| Some(own.failed_boots as f64)),
    ("template_forks_total", "Forks that it has served", |own| Some(own.forks as f64)),
];

fn head(name: &str, help: &str) -> String {
    format!(
        "# HELP tine_{name} {help}.\n# TYPE tine_{name} {}\n",
        if name.ends_with("_total") { "counter" } else { "gauge" }
    )
}

pub fn render(Status { phase, connections, forks, adoption, templates, .. }: &Status) -> String {
    let of_daemon = [
        ("ready", "Whether the daemon takes connections", (*phase == Phase::Ready).into()),
        ("connections_open", "Clients that are being served", connections.open as f64),
        ("connections_queued", "Clients that wait for their turn", connections.queued as f64),
        ("connections_limit", "The value of --max-connections", connections.limit as f64),
        ("connections_total", "Clients that got their turn", connections.accepted as f64),
        ("connections_refused_total", "Connections that were answered with 503", connections.refused as f64),
        ("forks_open", "Forks that are serving", (forks.started - forks.ended) as f64),
        ("forks_total", "Forks that have taken a connection", forks.started as f64),
        ("forks_died_total", "Forks that crashed or were killed", forks.died as f64),
        ("fork_wait_seconds_total", "Time from requests to their forks", forks.wait_seconds),
        ("fork_cpu_seconds_total", "CPU time of the forks that have ended", forks.cpu_seconds),
        ("fork_peak_bytes", "Resident memory of the largest fork that has ended", forks.peak_bytes as f64),
        ("boots_adopted_total", "First loads that took a learned boot", adoption.adopted as f64),
        ("boots_refused_total", "First loads that were real", adoption.refused() as f64),
    ];
    let mut text: String =
        of_daemon.map(|(name, help, value)| format!("{}tine_{name} {value}\n", head(name, help))).concat();
    for (name, help, read) in OF_EACH_TEMPLATE {
        text += &head(name, help);
        // No name has a character that a label must escape.
        text.extend(
            templates
                .iter()
                .filter_map(|own| Some(format!("tine_{name}{{template=\"{}\"}} {}\n", own.name, read(own)?))),
        );
    }
    text
}
