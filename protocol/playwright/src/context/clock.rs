//! <https://playwright.dev/docs/clock>. Each document has a clock of its own, which starts as the context's stands.

use tine_web::event_loop::clock;

use crate::prelude::*;
use crate::script::{settle, thrown_in};

methods!(["BrowserContext"] {
    "clockInstall" => async |call: &Call, time: Time| change(call, Change::Install, time.parse()?.unwrap_or(clock::wall().floor())).await,
    "clockSetSystemTime" => async |call: &Call, time: Time| change(call, Change::SetSystemTime, time.parse()?.unwrap_or(0.0)).await,
    "clockSetFixedTime" => async |call: &Call, time: Time| change(call, Change::SetFixedTime, time.parse()?.unwrap_or(0.0)).await,
    "clockPauseAt" => async |call: &Call, time: Time| change(call, Change::PauseAt, time.parse()?.unwrap_or(0.0)).await,
    "clockResume" => async |call: &Call, _: NoParams| change(call, Change::Resume, 0.0).await,
    "clockRunFor" => async |call: &Call, span: Span| change(call, Change::RunFor, span.parse()?).await,
    "clockFastForward" => async |call: &Call, span: Span| change(call, Change::FastForward, span.parse()?).await,
});

/// <https://tc39.es/ecma262/#sec-time-values-and-time-range>
const MAX_TIME: f64 = 8.64e15;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Time {
    time_number: Option<f64>,
    time_string: Option<String>,
}

impl Time {
    fn parse(&self) -> Result<Option<f64>> {
        let Some(text) = &self.time_string else {
            return match self.time_number {
                Some(time) if time.abs() > MAX_TIME => Err(format!("Invalid date: {time}").into()),
                time => Ok(time),
            };
        };
        let parsed =
            Realm::pristine().evaluate(&format!("Date.parse({})", json!(text)), "", 1).ok().and_then(Value::as_number);
        parsed.filter(|time| time.is_finite()).map(Some).ok_or_else(|| format!("Invalid date: {text}").into())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Span {
    ticks_number: Option<f64>,
    ticks_string: Option<String>,
}

impl Span {
    fn parse(&self) -> Result<f64> {
        let Some(text) = self.ticks_string.as_ref().filter(|text| !text.is_empty()) else {
            return Ok(self.ticks_number.unwrap_or(0.0));
        };
        let parts: Vec<&str> = text.split(':').collect();
        let is_number = |part: &&str| (1..=2).contains(&part.len()) && part.bytes().all(|digit| digit.is_ascii_digit());
        if parts.len() > 3 || !parts.iter().all(is_number) || parts[..parts.len() - 1].iter().any(|part| part.len() < 2)
        {
            return Err("Clock only understands numbers, 'mm:ss' and 'hh:mm:ss'".into());
        }
        let add = |sum: f64, part: &&str| Some(sum * 60.0 + part.parse::<f64>().ok().filter(|&count| count < 60.0)?);
        Ok(parts.iter().try_fold(0.0, add).ok_or_else(|| format!("Invalid time {text}"))? * 1000.0)
    }
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "camelCase")]
enum Change {
    Install,
    SetSystemTime,
    SetFixedTime,
    PauseAt,
    Resume,
    RunFor,
    FastForward,
}

#[derive(Serialize, Clone, Copy, Default)]
#[serde(rename_all = "camelCase")]
struct Reading {
    /// What `Date.now()` gives.
    time: f64,
    /// What `performance.now()` gives.
    ticks: f64,
    /// The first time that was set.
    origin: Option<f64>,
    is_fixed: bool,
    is_paused: bool,
}

impl Reading {
    fn advance(&mut self, span: f64) {
        self.ticks += span;
        self.time += if self.is_fixed { 0.0 } else { span };
    }

    fn apply(&mut self, change: Change, amount: f64) {
        match change {
            Change::Resume => self.is_paused = false,
            Change::RunFor | Change::FastForward => self.advance(amount),
            _ => {
                (self.time, self.origin, self.is_fixed) =
                    (amount, self.origin.or(Some(amount)), change == Change::SetFixedTime)
            }
        }
        self.is_paused |= change == Change::PauseAt;
    }
}

/// With the real time at which it was so. `None` until the client first uses the clock.
static LAST_READING: Local<Cell<Option<(Reading, f64)>>> = Local::new(Cell::default);

fn read() -> Option<Reading> {
    let (mut reading, then) = LAST_READING.get().get()?;
    reading.advance(if reading.is_paused { 0.0 } else { (clock::running() - then).floor() });
    Some(reading)
}

fn tell(realm: Realm, method: &'static str, message: Json) -> Result<Value> {
    let run = |message| realm.glue(include_str!("clock.js"))?.call_method(realm, method, &[message]);
    realm.parse_json(&message.to_string()).and_then(run).map_err(thrown_in(realm))
}

pub(super) fn prepare_document(frame: &Frame) {
    read().map(|reading| tell(frame.window().main_realm(), "start", json!(reading)));
}

async fn change(call: &Call, change: Change, amount: f64) -> Result<()> {
    if amount < 0.0 && matches!(change, Change::RunFor | Change::FastForward) {
        return Err(if change == Change::RunFor {
            "Negative ticks are not supported"
        } else {
            "Cannot fast-forward to the past"
        }
        .into());
    }
    let mut reading = read().unwrap_or_default();
    let (before, mut pending) = (json!(reading), Vec::new());
    reading.apply(change, amount);
    LAST_READING.get().set(Some((reading, clock::running())));
    for frame in call.pages().iter().filter(|page| PageState::of(page).is_tab()).flat_map(|page| page.frames()) {
        let realm = Held::new(frame.window().main_realm());
        tell(realm.get(), "start", before.clone())?;
        let outcome = Held::new(tell(realm.get(), "change", json!([change, amount]))?);
        pending.push((frame.window(), realm, outcome));
    }
    for (window, realm, outcome) in pending {
        // A timer may lead away from its document.
        settle(&realm, outcome).await.err().filter(|_| window.is_active()).map_or(Ok(()), Err)?;
    }
    Ok(())
}
