//! <https://w3c.github.io/resource-timing/>

use super::Performance;
use super::entries::PerformanceEntry;
use crate::event_loop::clock;
use crate::fetch::{Destination, Exchange, Requester};
use crate::html::event_handlers::event_handlers;
use crate::prelude::*;

pub(super) const DEFAULT_BUFFER_SIZE: u32 = 250;

/// What the standard adds to a body's size for the headers, so as not to give their size away.
const HEADER_SIZE: usize = 300;

#[derive(Native)]
struct PerformanceResourceTiming {
    base: PerformanceEntry,
    initiator: &'static str,
    /// Zero for another origin that has not allowed timing, as are the members after it.
    request_start: f64,
    response_start: f64,
    status: u16,
    transfer_size: usize,
    encoded_size: usize,
    decoded_size: usize,
}

/// Adds the entry of a request that has ended.
pub(crate) fn note_resource(exchange: &Exchange) {
    let (request, progress) = (&exchange.request, &exchange.progress);
    let initiator = match request.destination {
        _ if request.requester == Requester::RunningWorker || !request.url.scheme().starts_with("http") => return,
        Destination::Preflight => return,
        Destination::Document => "iframe",
        Destination::Script => "script",
        Destination::Style => "link",
        Destination::Image => "img",
        Destination::Font => "css",
        Destination::Fetch => "fetch",
        Destination::Xhr => "xmlhttprequest",
        Destination::Ping => "beacon",
        Destination::EventSource | Destination::Other => "other",
    };
    let frame = if initiator == "iframe" { exchange.frame.parent() } else { Some(exchange.frame.clone()) };
    let Some(window) = frame.map(|frame| frame.window()).filter(|window| window.time_origin <= progress.started_at)
    else {
        return;
    };
    let start = window.relative_time(progress.started_at);
    let duration = Cell::new(window.relative_time(clock::real()) - start);
    let base = PerformanceEntry { name: progress.first_url.to_string(), kind: "resource", start, duration };
    let shown = usize::from(progress.allows_timing);
    let time = |time| window.relative_time(time) * shown as f64;
    let entry = PerformanceResourceTiming {
        base,
        initiator,
        request_start: time(progress.hop_started_at),
        response_start: time(progress.answered_at),
        status: progress.status * shown as u16,
        transfer_size: if progress.is_from_cache { 0 } else { (progress.wire_size + HEADER_SIZE) * shown },
        encoded_size: progress.wire_size * shown,
        decoded_size: progress.decoded_size * shown,
    };
    let (performance, entry) = (GlobalScope::performance(window.upcast()), Gc::new(entry).upcast::<PerformanceEntry>());
    Performance::buffer_resource(&performance, entry.clone());
    performance.tell_observers(&entry);
}

getters!(PerformanceResourceTiming, |entry| {
    initiatorType: entry.initiator,
    fetchStart: entry.start,
    domainLookupStart: entry.request_start,
    domainLookupEnd: entry.request_start,
    connectStart: entry.request_start,
    connectEnd: entry.request_start,
    requestStart: entry.request_start,
    responseStart: entry.response_start,
    responseEnd: entry.start + entry.duration.get(),
    responseStatus: entry.status,
    transferSize: entry.transfer_size,
    encodedBodySize: entry.encoded_size,
    decodedBodySize: entry.decoded_size,
});

impl Performance {
    fn has_room(&self) -> bool {
        self.resource_count.get() < self.resource_limit.get()
    }

    /// <https://w3c.github.io/resource-timing/#dfn-add-a-performanceresourcetiming-entry>
    fn buffer_resource(this: &Gc<Self>, entry: Gc<PerformanceEntry>) {
        let mut overflow = this.resource_overflow.borrow_mut();
        if overflow.is_empty() && this.has_room() {
            this.resource_count.update(|count| count + 1);
            return this.entries.borrow_mut().push(entry);
        }
        overflow.push(entry);
        if overflow.len() == 1 {
            let performance = this.clone();
            this.scope.queue_task(move || Performance::offer_overflow(&performance));
        }
    }

    /// Gives the page a chance to make room, and drops what then does not fit.
    fn offer_overflow(this: &Gc<Self>) {
        if !this.has_room() {
            Event::fire(this, "resourcetimingbufferfull", EventInit::PLAIN);
        }
        for entry in this.resource_overflow.take().into_iter().take_while(|_| this.has_room()) {
            Performance::buffer_resource(this, entry);
        }
    }
}

extend!(Performance, |members| event_handlers(members, &["resourcetimingbufferfull"]));

#[interface]
impl Performance {
    fn clear_resource_timings(&self) {
        self.clear("resource", None);
        self.resource_count.set(0);
    }

    fn set_resource_timing_buffer_size(&self, size: u32) {
        self.resource_limit.set(size);
    }
}
