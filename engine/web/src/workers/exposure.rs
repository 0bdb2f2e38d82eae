//! Web IDL's `[Exposed]`. An interface that is listed nowhere here is for windows alone.

use super::WorkerKind::{self, Dedicated, Service, Shared};

/// The interfaces that windows lack, by the kinds of worker that have them.
#[rustfmt::skip]
const WORKER_ONLY: &[(&[WorkerKind], &[&str])] = &[
    (&[Dedicated, Shared, Service], &["WorkerGlobalScope", "WorkerLocation", "WorkerNavigator"]),
    (&[Dedicated, Shared], &["FileReaderSync"]),
    (&[Dedicated], &["DedicatedWorkerGlobalScope"]),
    (&[Shared], &["SharedWorkerGlobalScope"]),
    (&[Service], &[
        "Client", "Clients", "ExtendableEvent", "ExtendableMessageEvent", "FetchEvent", "ServiceWorkerGlobalScope", "WindowClient",
    ]),
];

#[rustfmt::skip]
const EVERYWHERE: &[&str] = &[
    "AbortController", "AbortSignal", "Blob", "BroadcastChannel", "ByteLengthQueuingStrategy", "CloseEvent",
    "CompressionStream", "CountQueuingStrategy", "Crypto", "CryptoKey", "CustomEvent", "DOMException", "DOMMatrix",
    "DOMMatrixReadOnly", "DOMPoint", "DOMPointReadOnly", "DOMQuad", "DOMRect", "DOMRectReadOnly", "DOMStringList",
    "DecompressionStream", "ErrorEvent", "Event", "EventSource", "EventTarget", "File", "FileList", "FileReader",
    "FormData", "Headers", "ImageData", "MessageChannel", "MessageEvent", "MessagePort", "Performance",
    "PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver", "PerformanceObserverEntryList",
    "ProgressEvent", "PromiseRejectionEvent", "Request", "Response", "SubtleCrypto", "URL", "URLSearchParams",
    "Cache", "CacheStorage", "WebSocket", "Worker", "console",
    "Lock", "LockManager", "Scheduler", "StorageManager", "TaskController", "TaskPriorityChangeEvent", "TaskSignal",
    "URLPattern",
    "CanvasGradient", "CanvasPattern", "ImageBitmap", "ImageBitmapRenderingContext", "OffscreenCanvas",
    "OffscreenCanvasRenderingContext2D", "Path2D", "TextMetrics",
];

/// Every interface of these families is exposed everywhere.
const FAMILIES: [&str; 9] = [
    "IDB",
    "ReadableByteStream",
    "ReadableStream",
    "TextDecoder",
    "TextEncoder",
    "TransformStream",
    "Trusted",
    "WritableStream",
    "XMLHttpRequest",
];

/// `kind` is `None` for a window.
pub(crate) fn exposes(kind: Option<WorkerKind>, name: &str) -> bool {
    match (kind, WORKER_ONLY.iter().find(|(_, names)| names.contains(&name))) {
        // The stand-in for a window of another origin is a global object without an interface object.
        _ if name == "CrossOriginWindow" => false,
        (kind, Some((kinds, _))) => kind.is_some_and(|kind| kinds.contains(&kind)),
        (None, None) => true,
        (Some(Service), None) if matches!(name, "ServiceWorker" | "ServiceWorkerRegistration") => true,
        (Some(Service), None) if name == "Worker" || name.starts_with("XMLHttpRequest") => false,
        (Some(_), None) => EVERYWHERE.contains(&name) || FAMILIES.iter().any(|family| name.starts_with(family)),
    }
}
