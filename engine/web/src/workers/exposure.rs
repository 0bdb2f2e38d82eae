//! Web IDL's `[Exposed]`. An interface that is listed nowhere here is for windows alone.

const WORKER_ONLY: [&str; 5] =
    ["DedicatedWorkerGlobalScope", "FileReaderSync", "WorkerGlobalScope", "WorkerLocation", "WorkerNavigator"];

#[rustfmt::skip]
const EVERYWHERE: &[&str] = &[
    "AbortController", "AbortSignal", "Blob", "BroadcastChannel", "ByteLengthQueuingStrategy", "CloseEvent",
    "CompressionStream", "CountQueuingStrategy", "Crypto", "CryptoKey", "CustomEvent", "DOMException", "DOMMatrix",
    "DOMMatrixReadOnly", "DOMPoint", "DOMPointReadOnly", "DOMQuad", "DOMRect", "DOMRectReadOnly", "DOMStringList",
    "DecompressionStream", "ErrorEvent", "Event", "EventSource", "EventTarget", "File", "FileList", "FileReader",
    "FormData", "Headers", "ImageData", "MessageChannel", "MessageEvent", "MessagePort", "Performance",
    "PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver", "PerformanceObserverEntryList",
    "ProgressEvent", "PromiseRejectionEvent", "Request", "Response", "SubtleCrypto", "URL", "URLSearchParams",
    "WebSocket", "Worker", "console",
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

pub(crate) fn exposes(is_worker: bool, name: &str) -> bool {
    match is_worker {
        true => {
            WORKER_ONLY.contains(&name)
                || EVERYWHERE.contains(&name)
                || FAMILIES.iter().any(|family| name.starts_with(family))
        }
        false => !WORKER_ONLY.contains(&name),
    }
}
