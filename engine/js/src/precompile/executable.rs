//! The engine's records of a function's code.
//!
//! All closures of a function in one realm share an *executable*, which has a *code block* once it is linked to their
//! scope. All realms share its *unlinked* form, which holds the bytecode and the baseline compiler's machine code.

use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::fork::set_flag;
use crate::sys::{self, Bits, CallData, SourceCode};
use crate::{Object, Realm, Value, Vm, probe};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Source,
    Bytecode,
    Baseline,
}

impl Tier {
    pub fn from_note(note: u8) -> Tier {
        [Tier::Source, Tier::Bytecode, Tier::Baseline][usize::from(note.min(2))]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Executable(Bits);

#[derive(Clone, Copy)]
pub(super) struct Scope(Bits);

/// Where the records keep their fields, in words.
pub(super) struct Layout {
    function_type: u8,
    executable_type: u8,
    /// Of an executable. The unlinked form comes just before the code block.
    source: usize,
    code_block: usize,
    /// Of the unlinked form.
    bytecode: usize,
    /// Of the bytecode.
    baseline: usize,
    /// Of a code block. The list of function expressions follows.
    declarations: usize,
}

static LAYOUT: OnceLock<Option<Layout>> = OnceLock::new();

/// # Safety
/// The object must be alive, and have that many words.
unsafe fn word(object: Bits, index: usize) -> Bits {
    // SAFETY: promised by the caller.
    unsafe { (object as *const Bits).add(index).read() }
}

fn call_data(function: Bits) -> CallData {
    // SAFETY: callers pass a live function.
    unsafe { sys::call_data(function) }
}

impl Executable {
    /// For an executable, or a closure of a script's function.
    pub fn of_cell(cell: Bits) -> Option<(Executable, Option<Scope>)> {
        let (layout, kind) = (Layout::get(), Value::from_bits(cell).cell_type()?);
        if kind == layout.executable_type {
            return Some((Executable(cell), None));
        }
        let data =
            (kind == layout.function_type).then(|| call_data(cell)).filter(|data| data.kind == CallData::SCRIPT)?;
        Some((Executable(data.executable), Some(Scope(data.scope))))
    }

    pub fn cell(self) -> Value {
        Value::from_bits(self.0)
    }

    fn source(self, layout: &Layout) -> *mut SourceCode {
        (self.0 as *mut Bits).wrapping_add(layout.source).cast()
    }

    pub fn source_length(self) -> usize {
        // SAFETY: a live executable.
        let source = unsafe { &*self.source(Layout::get()) };
        (source.end - source.start) as usize
    }

    pub fn tier(self) -> Tier {
        let layout = Layout::get();
        // SAFETY: a live executable keeps its unlinked form, and that its bytecode.
        unsafe {
            match word(word(self.0, layout.code_block - 1), layout.bytecode) {
                0 => Tier::Source,
                bytecode if word(bytecode, layout.baseline) == 0 => Tier::Bytecode,
                _ => Tier::Baseline,
            }
        }
    }

    /// Returns the functions that are written inside it. Collections must be off.
    pub fn compile(self, scope: Option<Scope>, tier: Tier) -> Vec<Executable> {
        let layout = Layout::get();
        // SAFETY: a live executable.
        let is_linked = unsafe { word(self.0, layout.code_block) != 0 };
        // Any scope gives the same bytecode, but a code block is good only for the one that it was linked to.
        let linked = if scope.is_none() || is_linked { self.copy(layout) } else { self };
        linked.link(scope.unwrap_or_else(|| Scope(call_data(Vm::current().intrinsic("idle").bits()).scope)), tier);
        // SAFETY: a list is null, or a length and that many executables.
        unsafe {
            let block = Some(word(linked.0, layout.code_block)).filter(|&block| block != 0);
            let lists = block.into_iter().flat_map(|block| [0, 1].map(|next| word(block, layout.declarations + next)));
            let items = |list| (1..=word(list, 0) as u32 as usize).map(move |index| Executable(word(list, index)));
            lists.filter(|&list| list != 0).flat_map(items).collect()
        }
    }

    /// Another executable for the same unlinked form.
    fn copy(self, layout: &Layout) -> Executable {
        // SAFETY: a live executable. The copy gets the same provider, but a place measured from the wrong start.
        unsafe {
            let (unlinked, source) = (word(self.0, layout.code_block - 1), self.source(layout));
            let copy = Executable(sys::link_function(unlinked, Vm::current().raw, null_mut(), source, 0, 0, false));
            std::ptr::copy_nonoverlapping(source, copy.source(layout), 1);
            copy
        }
    }

    /// The engine compiles a function just before it is called, and only then finds that its arguments do not fit on
    /// the stack. So this call runs none of its code.
    fn link(self, scope: Scope, tier: Tier) {
        const MOST_ARGUMENTS: usize = 0x10_0000;
        static ARGUMENTS: OnceLock<Vec<Bits>> = OnceLock::new();
        let arguments = ARGUMENTS.get_or_init(|| vec![0; MOST_ARGUMENTS]);
        let arguments = sys::ArgList { values: arguments.as_ptr(), count: MOST_ARGUMENTS as u32 };
        let data = CallData { kind: CallData::SCRIPT, executable: self.0, scope: scope.0 };
        let (callee, none) = (Vm::current().intrinsic("idle").bits(), Value::UNDEFINED.0);
        if tier == Tier::Baseline {
            set_flag(c"useLLInt", false);
        }
        // SAFETY: a live executable, scope and function. The self-test has seen that such a call is refused.
        unsafe { sys::call(Realm::pristine().0, callee, &data, none, &arguments, &mut null_mut()) };
        if tier == Tier::Baseline {
            set_flag(c"useLLInt", true);
        }
    }
}

/// Reads words that may lie outside any mapping.
pub(super) fn peek<const N: usize>(address: Bits) -> Option<[Bits; N]> {
    /// Any pipe holds this much.
    const WORDS_AT_ONCE: usize = 512;
    let (reader, writer) = std::io::pipe().ok()?;
    let mut words = [0; N];
    let copy = |(index, part): (usize, &mut [Bits])| {
        let (source, length) = ((address as *const Bits).wrapping_add(index * WORDS_AT_ONCE), size_of_val(part));
        // SAFETY: the kernel checks the source, and the target has room.
        unsafe {
            libc::write(writer.as_raw_fd(), source.cast(), length) == length as isize
                && libc::read(reader.as_raw_fd(), part.as_mut_ptr().cast(), length) > 0
        }
    };
    words.chunks_mut(WORDS_AT_ONCE).enumerate().all(copy).then_some(words)
}

impl Layout {
    fn get() -> &'static Layout {
        LAYOUT.get().and_then(Option::as_ref).expect("the self-test has run")
    }

    /// Returns whether the fields were found, and a function can be compiled without being run.
    pub fn probe() -> bool {
        LAYOUT.get_or_init(Layout::find).is_some()
    }

    fn find() -> Option<Layout> {
        /// An executable keeps its machine code after its header.
        const MACHINE_CODE: usize = 1;
        let realm = Realm::pristine();
        let source =
            "(function outer() { function inner() {} outer.runs = (outer.runs ?? 0) + 1; return [inner, () => {}] })";
        let outer = Object(probe::evaluate(realm.0, source));
        let made = outer.call(realm, outer.value(), &[]).ok()?.as_object()?;
        let inner = [0, 1].map(|index| made.get_index(realm, index).map_or(0, |inner| call_data(inner.0).executable));
        let CallData { executable, scope, .. } = call_data(outer.bits());
        // SAFETY: a live function that has run.
        let (source, block) = unsafe { (sys::source_of(outer.bits()), sys::code_block_of(outer.bits())) };
        let (own, block_words) = (peek::<16>(executable)?, peek::<32>(block)?);
        let code_block = own.iter().position(|&word| word == block)?;
        let unlinked = peek::<12>(own[code_block - 1])?;
        let is_bytecode =
            |word: &Bits| word.is_multiple_of(8) && peek::<1>(*word).is_some() && block_words.contains(word);
        let lists = |index: usize| [0, 1].map(|next| peek::<2>(block_words[index + next]).map(|list| list[1]));
        let mut layout = Layout {
            function_type: outer.value().cell_type()?,
            executable_type: Value::from_bits(executable).cell_type()?,
            source: (source as Bits - executable) as usize / 8,
            code_block,
            bytecode: unlinked.iter().position(is_bytecode)?,
            declarations: (0..block_words.len() - 1).find(|&index| lists(index) == inner.map(Some))?,
            baseline: 0,
        };
        let copy = Executable(executable).copy(&layout);
        copy.link(Scope(scope), Tier::Baseline);
        let machine_code = Some(peek::<2>(copy.0)?[MACHINE_CODE]).filter(|&code| code != 0)?;
        layout.baseline = peek::<40>(unlinked[layout.bytecode])?.iter().position(|&word| word == machine_code)?;
        (outer.get::<u32>(realm, "runs").ok()? == 1).then_some(layout)
    }
}
