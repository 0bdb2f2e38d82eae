//! Pages ask for `en-CA` to get dates such as 2024-01-05. ICU 72, which Debian 12 has, is the one version that writes
//! 1/5/2024 there, so the process has its own definition of that version's `udat_open`.

use std::ffi::{CStr, c_char, c_void};

/// A pattern comes before those that it contains.
const PATTERNS: [(&str, &str); 8] = [
    ("MM/dd/yy", "yy-MM-dd"),
    ("MM/dd/y", "y-MM-dd"),
    ("MM/d/y", "y-MM-dd"),
    ("M/dd/y", "y-MM-dd"),
    ("M/d/yy", "y-MM-dd"),
    ("M/d/y", "y-MM-dd"),
    ("MM/dd", "MM-dd"),
    ("M/d", "MM-dd"),
];

fn in_iso_order(pattern: &[u16]) -> Option<Vec<u16>> {
    let pattern = String::from_utf16_lossy(pattern);
    let (old, new) = PATTERNS.into_iter().find(|(old, _)| pattern.contains(old))?;
    Some(pattern.replace(old, new).encode_utf16().collect())
}

/// # Safety
/// As for ICU's.
#[unsafe(no_mangle)]
unsafe extern "C" fn udat_open_72(
    time_style: i32,
    date_style: i32,
    locale: *const c_char,
    zone: *const u16,
    zone_length: i32,
    pattern: *const u16,
    length: i32,
    status: *mut i32,
) -> *mut c_void {
    type Open =
        unsafe extern "C" fn(i32, i32, *const c_char, *const u16, i32, *const u16, i32, *mut i32) -> *mut c_void;
    // SAFETY: only a library that is linked to ICU 72 calls this, so the next definition is ICU's. A pattern with a
    // positive length has that many units.
    unsafe {
        let open = std::mem::transmute::<*mut c_void, Open>(libc::dlsym(libc::RTLD_NEXT, c"udat_open_72".as_ptr()));
        let applies = length > 0 && !locale.is_null() && CStr::from_ptr(locale).to_bytes().starts_with(b"en-CA");
        let changed = applies.then(|| in_iso_order(std::slice::from_raw_parts(pattern, length as usize))).flatten();
        let (pattern, length) =
            changed.as_ref().map_or((pattern, length), |units| (units.as_ptr(), units.len() as i32));
        open(time_style, date_style, locale, zone, zone_length, pattern, length, status)
    }
}
