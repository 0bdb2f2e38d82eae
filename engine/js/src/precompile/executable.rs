//! The engine's records of a function's code.
//!
//! All closures of a function in one realm share an *executable*, which has a *code block* once it is linked to their
//! scope. All realms share its *unlinked* form, which holds the bytecode and the baseline compiler's machine code.

use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::fork::set_flag;
use crate::sys::{self, Bits, CallData, Ptr, SourceCode};
use crate::{Object, Realm, Value, Vm, probe};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    Source,
    Bytecode,
    Baseline,
}

/// A function has separate code for each. In every record, that for `new` follows that for a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Call,
    Construct,
}

impl Use {
    pub const ALL: [Use; 2] = [Use::Call, Use::Construct];
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Unlinked(Bits);

/// That of a function or a whole script.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Bytecode(pub Bits);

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
    /// The list of function expressions follows.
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

impl Bytecode {
    /// Those that are written directly inside it.
    pub fn functions(self) -> impl Iterator<Item = Unlinked> {
        // SAFETY: live bytecode.
        let lists = [0, 1].map(|next| unsafe { word(self.0, Layout::get().declarations + next) });
        // SAFETY: a list is null, or a length and that many functions.
        let items = |list| unsafe { (1..=word(list, 0) as u32 as usize).map(move |index| Unlinked(word(list, index))) };
        lists.into_iter().filter(|&list| list != 0).flat_map(items)
    }
}

impl Unlinked {
    fn bytecode(self, usage: Use) -> Option<Bytecode> {
        // SAFETY: a live function.
        Some(Bytecode(unsafe { word(self.0, Layout::get().bytecode + usage as usize) })).filter(|own| own.0 != 0)
    }

    pub fn tier(self, usage: Use) -> Tier {
        match self.bytecode(usage) {
            None => Tier::Source,
            // SAFETY: a live function keeps its bytecode.
            Some(Bytecode(own)) if unsafe { word(own, Layout::get().baseline) } == 0 => Tier::Bytecode,
            Some(_) => Tier::Baseline,
        }
    }

    /// A new executable, for the function that is written inside `outer`.
    pub fn link(self, outer: &SourceCode) -> Executable {
        // SAFETY: a live function and source.
        Executable(unsafe { sys::link_function(self.0, Vm::current().raw, null_mut(), outer, 0, 0, false) })
    }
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

    fn source_field(self, layout: &Layout) -> *mut SourceCode {
        (self.0 as *mut Bits).wrapping_add(layout.source).cast()
    }

    pub fn source(self) -> SourceCode {
        // SAFETY: a live executable.
        unsafe { self.source_field(Layout::get()).read() }
    }

    /// Of the whole text of its script.
    pub fn script_hash(self) -> u32 {
        /// It follows the two destructors.
        const HASH: usize = 2;
        let provider = self.source().provider;
        // SAFETY: a live provider, whose first word is its table of methods.
        unsafe { provider.cast::<*const extern "C" fn(Ptr) -> u32>().read().add(HASH).read()(provider) }
    }

    pub fn unlinked(self) -> Unlinked {
        // SAFETY: a live executable.
        Unlinked(unsafe { word(self.0, Layout::get().code_block - 1) })
    }

    pub fn body(self, usage: Use) -> Option<(Bytecode, SourceCode)> {
        Some((self.unlinked().bytecode(usage)?, self.source()))
    }

    pub fn bodies(self) -> impl Iterator<Item = (Bytecode, SourceCode)> {
        Use::ALL.into_iter().filter_map(move |usage| self.body(usage))
    }

    /// Collections must be off.
    pub fn compile(self, scope: Option<Scope>, usage: Use, tier: Tier) {
        let layout = Layout::get();
        // SAFETY: a live executable.
        let is_linked = unsafe { word(self.0, layout.code_block + usage as usize) != 0 };
        // Any scope gives the same bytecode, but a code block is good only for the one that it was linked to.
        let linked = if scope.is_none() || is_linked { self.copy(layout) } else { self };
        if usage == Use::Call || self.copy(layout).is_constructor() {
            linked.enter(scope.unwrap_or_else(Scope::pristine), usage, tier);
        }
    }

    /// Another executable for the same unlinked form.
    fn copy(self, layout: &Layout) -> Executable {
        // SAFETY: a live executable. The copy gets a place measured from the wrong start. It keeps the provider that
        // it has a reference to, which for a class's implicit constructor is a new one.
        unsafe {
            let source = self.source_field(layout);
            let copy = Unlinked(word(self.0, layout.code_block - 1)).link(&*source);
            let own = &mut *copy.source_field(layout);
            *own = SourceCode { provider: own.provider, ..source.read() };
            copy
        }
    }

    /// Asking makes a closure, of which the executable takes note.
    fn is_constructor(self) -> bool {
        let (realm, Scope(scope)) = (Realm::pristine().0, Scope::pristine());
        // SAFETY: a live executable and scope.
        unsafe { sys::JSObjectIsConstructor(realm, sys::create_closure(Vm::current().raw, realm, self.0, scope)) }
    }

    /// The engine compiles a function just before it is called, and only then finds that its arguments do not fit on
    /// the stack. So this call runs none of its code.
    fn enter(self, scope: Scope, usage: Use, tier: Tier) {
        const MOST_ARGUMENTS: usize = 0x10_0000;
        static ARGUMENTS: OnceLock<Vec<Bits>> = OnceLock::new();
        let arguments = ARGUMENTS.get_or_init(|| vec![0; MOST_ARGUMENTS]);
        let arguments = sys::ArgList { values: arguments.as_ptr(), count: MOST_ARGUMENTS as u32 };
        let data = CallData { kind: CallData::SCRIPT, executable: self.0, scope: scope.0 };
        let (realm, callee, none) = (Realm::pristine().0, Vm::current().intrinsic("idle").bits(), Value::UNDEFINED.0);
        if tier == Tier::Baseline {
            set_flag(c"useLLInt", false);
        }
        // SAFETY: a live executable, scope and function. The self-test has seen that such a call is refused.
        unsafe {
            if usage == Use::Call {
                sys::call(realm, callee, &data, none, &arguments, &mut null_mut());
            } else {
                sys::construct(realm, callee, &data, &arguments, callee);
                // The refusal is still pending, and the C API drops it.
                sys::JSValueToNumber(realm, none, null_mut());
            }
        }
        if tier == Tier::Baseline {
            set_flag(c"useLLInt", true);
        }
    }
}

impl Scope {
    fn pristine() -> Scope {
        Scope(call_data(Vm::current().intrinsic("idle").bits()).scope)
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
        let bytecode = unlinked.iter().position(is_bytecode)?;
        let bytecode_words = peek::<40>(unlinked[bytecode])?;
        let inner = inner.map(|executable| peek::<16>(executable).map(|words| words[code_block - 1]));
        let lists = |index: usize| [0, 1].map(|next| peek::<2>(bytecode_words[index + next]).map(|list| list[1]));
        let mut layout = Layout {
            function_type: outer.value().cell_type()?,
            executable_type: Value::from_bits(executable).cell_type()?,
            source: (source as Bits - executable) as usize / 8,
            code_block,
            bytecode,
            declarations: (0..bytecode_words.len() - 1).find(|&index| lists(index) == inner && inner[0].is_some())?,
            baseline: 0,
        };
        let copy = Executable(executable).copy(&layout);
        copy.enter(Scope(scope), Use::Construct, Tier::Bytecode);
        copy.enter(Scope(scope), Use::Call, Tier::Baseline);
        let machine_code = Some(peek::<2>(copy.0)?[MACHINE_CODE]).filter(|&code| code != 0)?;
        layout.baseline = peek::<40>(unlinked[layout.bytecode])?.iter().position(|&word| word == machine_code)?;
        let is_constructed = peek::<12>(own[code_block - 1])?[bytecode + 1] != unlinked[bytecode + 1];
        (is_constructed && outer.get::<u32>(realm, "runs").ok()? == 1).then_some(layout)
    }
}
