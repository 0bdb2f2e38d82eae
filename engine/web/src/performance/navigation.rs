//! <https://w3c.github.io/navigation-timing/>

use super::Performance;
use super::entries::{PerformanceEntry, add_to_json};
use crate::html::navigation::HistoryMode;
use crate::prelude::*;

/// Points before the response, which Tine does not time apart. They all stand at the start.
#[rustfmt::skip]
const AT_START: [&str; 7] = [
    "navigationStart", "fetchStart", "domainLookupStart", "domainLookupEnd", "connectStart", "connectEnd", "requestStart",
];

#[rustfmt::skip]
const LATER: [&str; 14] = [
    "unloadEventStart", "unloadEventEnd", "redirectStart", "redirectEnd", "secureConnectionStart", "responseStart",
    "responseEnd", "domLoading", "domInteractive", "domContentLoadedEventStart", "domContentLoadedEventEnd",
    "domComplete", "loadEventStart", "loadEventEnd",
];

/// Records that a document's loading has reached a point.
pub(crate) fn note(window: &Gc<Window>, milestone: &'static str) {
    let performance = GlobalScope::performance(window.upcast());
    performance.milestones.borrow_mut().push((milestone, window.now()));
    if milestone == "responseStart" {
        let base = PerformanceEntry {
            name: window.document().current_url().into(),
            kind: "navigation",
            start: 0.0,
            duration: Cell::new(0.0),
        };
        let entry = Gc::new(PerformanceNavigationTiming { base, performance: performance.clone() });
        performance.entries.borrow_mut().push(entry.upcast());
    } else if milestone == "loadEventEnd" {
        for entry in performance.entries.borrow().iter().filter(|entry| entry.kind == "navigation") {
            entry.duration.set(window.now());
            performance.tell_observers(entry);
        }
    }
}

impl Performance {
    pub(super) fn milestone(&self, name: &str) -> Option<f64> {
        let name = match name {
            "domLoading" => "responseStart",
            "responseEnd" => "domInteractive",
            other => other,
        };
        self.milestones
            .borrow()
            .iter()
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
            .or(AT_START.contains(&name).then_some(0.0))
    }

    fn redirect_count(&self) -> u32 {
        self.scope
            .cast::<Window>()
            .and_then(|window| window.frame())
            .map_or(0, |frame| frame.loading.redirect_count.get())
    }

    /// The name and the legacy number of the way in which the document was reached.
    fn navigation_type(&self) -> (&'static str, u16) {
        match self.scope.cast::<Window>().and_then(|window| window.frame()).map(|frame| frame.loading.reached_by.get())
        {
            Some(HistoryMode::Reload) => ("reload", 1),
            Some(HistoryMode::Traverse) => ("back_forward", 2),
            _ => ("navigate", 0),
        }
    }
}

#[derive(Native)]
struct PerformanceNavigationTiming {
    base: PerformanceEntry,
    performance: Gc<Performance>,
}

#[derive(Native)]
struct PerformanceTiming {
    performance: Gc<Performance>,
}

#[derive(Native)]
struct PerformanceNavigation {
    performance: Gc<Performance>,
}

getters!(PerformanceNavigationTiming, |entry| { type: entry.performance.navigation_type().0, initiatorType: "navigation", redirectCount: entry.performance.redirect_count() });
getters!(PerformanceNavigation, |navigation| { type: navigation.performance.navigation_type().1, redirectCount: navigation.performance.redirect_count() });
getters!(Performance, |performance| {
    timing: performance.attached("timing", || PerformanceTiming { performance: performance.clone() }),
    navigation: performance.attached("navigation", || PerformanceNavigation { performance: performance.clone() }),
});

extend!(PerformanceNavigationTiming, |members| {
    for name in AT_START.into_iter().skip(1).chain(LATER).filter(|&name| name != "domLoading") {
        members.getter(name, move |call| {
            Ok(Value::number(call.this::<PerformanceNavigationTiming>()?.performance.milestone(name).unwrap_or(0.0)))
        });
    }
});

extend!(PerformanceTiming, |members| {
    add_to_json(members);
    for name in AT_START.into_iter().chain(LATER) {
        members.getter(name, move |call| {
            let performance = call.this::<PerformanceTiming>()?.performance.clone();
            Ok(Value::number(
                performance.milestone(name).map_or(0.0, |time| (performance.time_origin() + time).floor()),
            ))
        });
    }
});

extend!(PerformanceNavigation, |members| {
    add_to_json(members);
    (0..)
        .zip(["TYPE_NAVIGATE", "TYPE_RELOAD", "TYPE_BACK_FORWARD"])
        .for_each(|(code, name)| members.constant(name, code.into()));
});
