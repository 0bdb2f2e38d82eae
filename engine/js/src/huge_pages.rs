//! Moves the code and constants of Tine and its JavaScript engine into huge pages.
//!
//! A fork inherits no page table entries of a mapped file, so it would fault each part of the code in again, and take
//! thousands of entries apart when it ends. It does inherit those of anonymous memory, where one covers 2 MB.

use std::ffi::{c_int, c_void};
use std::ops::Range;

const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

struct Segment {
    addresses: Range<usize>,
    protection: c_int,
}

/// Does nothing where the kernel gives no huge pages.
pub fn move_code() {
    let setting = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
    // SAFETY: it only reads a flag.
    let is_disabled = unsafe { libc::prctl(libc::PR_GET_THP_DISABLE, 0, 0, 0, 0) } != 0;
    if !is_disabled && setting.is_ok_and(|setting| !setting.contains("[never]")) {
        read_only_segments().iter().for_each(Segment::replace_with_copy);
    }
}

fn read_only_segments() -> Vec<Segment> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _size: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader describes an object, and the argument is the vector below.
        let (base, headers, found) = unsafe {
            let headers = std::slice::from_raw_parts((*object).dlpi_phdr, (*object).dlpi_phnum.into());
            ((*object).dlpi_addr as usize, headers, &mut *found.cast::<Vec<Segment>>())
        };
        let loaded = headers.iter().filter(|header| header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0);
        let segments = loaded.map(|header| {
            let start = base + header.p_vaddr as usize;
            let runs = if header.p_flags & libc::PF_X != 0 { libc::PROT_EXEC } else { 0 };
            let addresses = start.next_multiple_of(PAGE)..(start + header.p_memsz as usize) / PAGE * PAGE;
            Segment { addresses, protection: libc::PROT_READ | runs }
        });
        let landmarks = [move_code as *const () as usize, crate::sys::JSLock as *const () as usize];
        if segments.clone().any(|segment| landmarks.iter().any(|landmark| segment.addresses.contains(landmark))) {
            found.extend(segments.filter(|segment| segment.addresses.len() > HUGE_PAGE));
        }
        0
    }

    let mut found: Vec<Segment> = Vec::new();
    // SAFETY: the callback gets the vector that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}

impl Segment {
    fn replace_with_copy(&self) {
        let (start, length) = (self.addresses.start, self.addresses.len());
        let (writable, private) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the copy has the same bytes and protection, and takes the original's place in one system call.
        unsafe {
            let room = libc::mmap(std::ptr::null_mut(), length + HUGE_PAGE, writable, private, -1, 0);
            if room == libc::MAP_FAILED {
                return;
            }
            // Huge pages stay whole only if they move by a multiple of their size.
            let before = start.wrapping_sub(room.addr()) % HUGE_PAGE;
            let copy = room.byte_add(before);
            libc::munmap(room, before);
            libc::munmap(copy.byte_add(length), HUGE_PAGE - before);
            libc::madvise(copy, length, libc::MADV_HUGEPAGE);
            std::ptr::copy_nonoverlapping(start as *const u8, copy.cast(), length);
            if libc::mprotect(copy, length, self.protection) != 0
                || libc::mremap(copy, length, length, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, start)
                    == libc::MAP_FAILED
            {
                libc::munmap(copy, length);
            }
        }
    }
}
