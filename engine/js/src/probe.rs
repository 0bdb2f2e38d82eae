//! Finds, by experiment, the few layout facts that JavaScriptCore does not export, and tests the private interface.

use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::code_policy::{STACK_TRACE_LIMIT, WASM_MESSAGE};
use crate::sys::{self, Bits, Ptr};
use crate::{Attributes, Object, Promise, PromiseState, Realm, Throw, Value};

const TESTED_SERIES: (u32, u32) = (2, 50);

/// How far into a global object its fields are looked for.
pub(crate) const GLOBAL_WORDS: usize = 500;

#[derive(Clone, Debug)]
pub struct StartError(String);

impl std::fmt::Display for StartError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (major, minor) = TESTED_SERIES;
        let found = (sys::jsc_get_major_version(), sys::jsc_get_minor_version(), sys::jsc_get_micro_version());
        write!(formatter, "JavaScriptCore {}.{}.{} cannot be used: {}. ", found.0, found.1, found.2, self.0)?;
        write!(formatter, "Install libjavascriptcoregtk-4.1 from the {major}.{minor} series")
    }
}

impl std::error::Error for StartError {}

fn require(holds: bool, what: &str) -> Result<(), StartError> {
    holds.then_some(()).ok_or_else(|| StartError(format!("it failed the self-test of {what}")))
}

pub(crate) fn check_version() -> Result<(), StartError> {
    let known = (sys::jsc_get_major_version(), sys::jsc_get_minor_version()) == TESTED_SERIES;
    known.then_some(()).ok_or_else(|| StartError("Tine calls private functions that differ between releases".into()))
}

/// Evaluates an expression that cannot throw, through the public API alone.
pub(crate) fn evaluate(context: Ptr, source: &str) -> Value {
    let units: Vec<u16> = source.encode_utf16().collect();
    // SAFETY: a live realm, and a string that is released after use.
    unsafe {
        let source = sys::JSStringCreateWithCharacters(units.as_ptr(), units.len());
        let value = sys::JSEvaluateScript(context, source, 0, null_mut(), 1, null_mut());
        sys::JSStringRelease(source);
        assert!(value != 0, "a built-in expression threw");
        Value::from_bits(value)
    }
}

/// The type bytes of the cells that Tine tells apart.
pub(crate) struct CellTypes {
    pub string: u8,
    pub symbol: u8,
    pub big_int: u8,
    /// One past the first type of an object.
    pub plain_object: u8,
    pub error: u8,
    pub date: u8,
    pub proxy: u8,
    pub promise: u8,
    /// The views follow it.
    pub array_buffer: u8,
    /// The four kinds of scope object follow it.
    pub global: u8,
    pub global_proxy: u8,
}

impl CellTypes {
    pub fn probe(context: Ptr) -> Result<CellTypes, StartError> {
        let of = |source| evaluate(context, source).cell_type().unwrap_or_default();
        let types = CellTypes {
            string: of("'text'"),
            symbol: of("Symbol()"),
            big_int: of("1n << 80n"),
            plain_object: of("({})"),
            error: of("new Error"),
            date: of("new Date"),
            proxy: of("new Proxy({}, {})"),
            promise: of("Promise.resolve()"),
            array_buffer: of("new ArrayBuffer(0)"),
            global: Value::from_bits(context as Bits).cell_type().unwrap_or_default(),
            global_proxy: of("globalThis"),
        };
        let primitives_come_first = types.string.max(types.symbol).max(types.big_int) + 1 < types.plain_object;
        let views_follow = of("new DataView(new ArrayBuffer(0))") == types.array_buffer + 13;
        require(primitives_come_first && views_follow, "cell types")?;
        Ok(types)
    }
}

/// Where a global object keeps some of its fields, in words.
pub(crate) struct GlobalLayout {
    pub global_this: usize,
    pub method_table: usize,
    pub random_state: [usize; 2],
    pub eval_message: usize,
    pub eval_flag_byte: usize,
}

static GLOBAL_LAYOUT: OnceLock<GlobalLayout> = OnceLock::new();

impl GlobalLayout {
    pub fn get() -> &'static GlobalLayout {
        GLOBAL_LAYOUT.get().expect("the self-test has run")
    }

    fn probe(context: Ptr) -> Option<GlobalLayout> {
        // SAFETY: a global object is longer than this.
        let words = || unsafe { context.cast::<[Bits; GLOBAL_WORDS]>().read() };
        let draw = Object(evaluate(context, "Math.random"));
        let before = words();
        draw.call(Realm(context), draw.value(), &[]).ok()?;
        let after = words();
        let changed: Vec<usize> = (0..GLOBAL_WORDS).filter(|&word| before[word] != after[word]).collect();
        Realm(context).forbid_eval(Some("probe"));
        let forbidden = words();
        Realm(context).forbid_eval(None);
        let byte = |words: &[Bits], index: usize| words[index / 8].to_ne_bytes()[index % 8];
        let is_flag =
            |&index: &usize| [byte(&after, index), byte(&forbidden, index), byte(&forbidden, index + 1)] == [1, 0, 1];
        let eval_flag_byte = (0..(GLOBAL_WORDS - 8) * 8).find(is_flag)?;
        let eval_message = eval_flag_byte / 8 + 1;
        let has_neighbours = after[eval_message] != forbidden[eval_message]
            && after[eval_message + WASM_MESSAGE] == 0
            && after[eval_message + STACK_TRACE_LIMIT] as u32 == 100;
        let proxy = evaluate(context, "globalThis").0;
        Some(GlobalLayout {
            global_this: after.iter().position(|&word| word == proxy)?,
            method_table: after.iter().position(|&word| is_method_table(word))?,
            eval_message: has_neighbours.then_some(eval_message)?,
            eval_flag_byte,
            random_state: changed.try_into().ok()?,
        })
    }
}

pub(crate) fn is_in_library(address: Bits) -> bool {
    let library_of = |address: Bits| {
        // SAFETY: `dladdr` accepts any address, and fills a plain struct.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(address as _, &mut info) != 0).then_some(info.dli_fbase)
        }
    };
    library_of(address) == library_of(sys::JSLock as *const () as Bits)
}

/// The default table lies in the library, starts with three of its functions, and has no module hooks.
fn is_method_table(address: Bits) -> bool {
    if !address.is_multiple_of(8) || !is_in_library(address) {
        return false;
    }
    // SAFETY: the address lies inside the mapped library.
    let table = unsafe { (address as *const [Bits; 12]).read() };
    [0, 1, 2, 4, 11].iter().all(|&entry| is_in_library(table[entry])) && table[5..9] == [0; 4]
}

/// Runs each private call once and compares the outcome with what script sees.
/// The first VM does that for all.
pub(crate) fn self_test() -> Result<(), StartError> {
    static OUTCOME: OnceLock<Result<(), StartError>> = OnceLock::new();
    OUTCOME.get_or_init(test_private_calls).clone()
}

fn test_private_calls() -> Result<(), StartError> {
    let realm = Realm::pristine();
    let layout = GlobalLayout::probe(realm.0);
    require(layout.is_some(), "the global object's layout")?;
    GLOBAL_LAYOUT.get_or_init(|| layout.expect("checked above"));

    let holds = |test: &str, value: Value| {
        let outcome = Object(evaluate(realm.0, test)).call(realm, Value::UNDEFINED, &[value]);
        matches!(outcome, Ok(Value::TRUE))
    };
    let shout = realm.function("shout", 1, |call| match call.argument(0).as_string() {
        Some(text) => Ok(Value::string(&text.to_uppercase())),
        None => Err(Throw::range_error("no text")),
    });
    let strings = "(shout) => ['a', 'é', '語'].every((c) => shout(c.repeat(40) + c) === c.toUpperCase().repeat(41))";
    require(holds(strings, shout.value()), "strings and host functions")?;
    let throws = "(shout) => { try { shout(1) } catch (error) { return error instanceof RangeError } }";
    require(holds(throws, shout.value()), "exceptions")?;

    let object = Object::new(realm);
    object.define("half", Value::number(0.5), Attributes::HIDDEN);
    require(holds("(object) => object.half === 0.5 && !Object.keys(object).length", object.value()), "properties")?;

    require(crate::binding::globals::can_be_lazy(), "lazy properties")?;

    require(crate::precompile::self_test(), "compiling ahead")?;

    let bytes = Object::uint8_array(realm, &[1, 2, 3]).map_or(Value::NULL, Value::from);
    require(holds("(bytes) => String(bytes) === '1,2,3'", bytes), "typed arrays")?;

    let promise = Promise::settled(realm, Ok(7));
    require(matches!(promise.state(), PromiseState::Fulfilled(value) if value == Value::int(7)), "promises")
}
