//! The engine's cache of compiled scripts, in which every realm finds a script by its text and host.

use std::sync::OnceLock;

use super::executable::{Bytecode, peek};
use super::workbench::{self, Grammar};
use crate::sys::{Bits, Ptr, SourceCode};
use crate::{Value, Vm};

/// The cache's fields, in words.
const TABLE: usize = 0;
const SIZE: usize = 1;
const SIZE_WHEN_PRUNED: usize = 2;

#[repr(C)]
struct Bucket {
    /// Null if the bucket is empty, and all ones if it has been emptied.
    provider: Ptr,
    start: i32,
    end: i32,
    /// With the first word of the handle.
    rest_of_key: [Bits; 4],
    cell: *const Bits,
    age: i64,
}

struct Layout {
    /// Where a VM keeps the cache, in words.
    field: usize,
    /// Those of a classic script's bytecode and a module's.
    cell_types: [u8; 2],
}

static LAYOUT: OnceLock<Option<Layout>> = OnceLock::new();

fn cache_at(field: usize) -> *mut Bits {
    // SAFETY: callers pass a field of the VM.
    unsafe { Vm::current().raw.cast::<*mut Bits>().add(field).read() }
}

/// Nothing unless as many buckets are in use as the table says.
///
/// # Safety
/// The field must hold the cache.
unsafe fn entries(field: usize) -> Vec<(Bytecode, SourceCode)> {
    // SAFETY: the table's numbers come just before it.
    let (buckets, used) = unsafe {
        let table = cache_at(field).add(TABLE).read() as *const Bucket;
        if table.is_null() {
            return Vec::new();
        }
        let [used, _mask, length] = table.cast::<[u32; 3]>().sub(1).read();
        (std::slice::from_raw_parts(table, length as usize), used as usize)
    };
    let entry = |&Bucket { provider, start, end, cell, .. }: &Bucket| {
        // SAFETY: a bucket that is in use holds a handle.
        (Bytecode(unsafe { cell.read() }), SourceCode { provider, start, end, line: 0, column: 0 })
    };
    let in_use = buckets.iter().filter(|bucket| !matches!(bucket.provider.addr(), 0 | usize::MAX));
    if in_use.clone().count() == used { in_use.map(entry).collect() } else { Vec::new() }
}

fn layout() -> &'static Layout {
    LAYOUT.get().and_then(Option::as_ref).expect("the self-test has run")
}

/// The classic scripts and modules. They stay valid until another is compiled.
pub(super) fn scripts() -> Vec<(Bytecode, SourceCode)> {
    let Layout { field, cell_types } = layout();
    // SAFETY: the self-test has found the field.
    let mut scripts = unsafe { entries(*field) };
    scripts
        .retain(|(bytecode, _)| Value::from_bits(bytecode.0).cell_type().is_some_and(|own| cell_types.contains(&own)));
    scripts
}

/// Every ten seconds the cache keeps only as much as it has gained since, and drops scripts at random for that.
/// This makes it take all that it has as gained.
pub(super) fn keep_scripts() {
    // SAFETY: the self-test has found the cache.
    unsafe { cache_at(layout().field).add(SIZE_WHEN_PRUNED).write(0) }
}

/// The cache comes a little before the VM's field at `landmark`, and its size is the length of its scripts.
pub(super) fn probe(landmark: usize) -> bool {
    const REACH: usize = 200;
    let find = || {
        let size = |field: usize| peek::<2>(cache_at(field) as Bits).map(|words| words[SIZE]);
        let sizes: Vec<_> = (landmark.checked_sub(REACH)?..landmark).map(|field| (field, size(field))).collect();
        let samples = [(Grammar::Classic, 1001), (Grammar::Module, 1002)];
        for (grammar, length) in samples {
            workbench::compile(grammar, "", &format!("{:length$}", "if (1);"));
        }
        let growth = samples.iter().map(|(_, length)| *length as Bits).sum::<Bits>();
        let has_grown = |&&(field, before): &&(_, Option<Bits>)| {
            size(field).zip(before).is_some_and(|(now, before)| now.wrapping_sub(before) == growth)
        };
        let field = sizes.iter().find(has_grown)?.0;
        // SAFETY: nothing else grows by just that much.
        let entries = unsafe { entries(field) };
        let [classic, module] = samples.map(|(_, length)| {
            Value::from_bits(entries.iter().find(|(_, source)| source.end as usize == length)?.0.0).cell_type()
        });
        Some(Layout { field, cell_types: [classic?, module?] })
    };
    LAYOUT.get_or_init(find).is_some()
}
