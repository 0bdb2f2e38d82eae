//! What a realm's script may compile.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use crate::binding::call::from_script;
use crate::probe::GlobalLayout;
use crate::string::{ApiString, EngineString};
use crate::sys::{self, Bits, Ptr, StringImpl};
use crate::{Realm, Value, Vm};

/// Where fields lie after the message that refuses `eval`, in words.
pub(crate) const WASM_MESSAGE: usize = 1;
pub(crate) const STACK_TRACE_LIMIT: usize = 4;
const TRUSTED_TYPES_ENFORCEMENT: usize = 6;

impl Realm {
    /// Makes `eval` and `Function` throw `refusal`, or with `None` work again.
    pub fn forbid_eval(self, refusal: Option<&str>) {
        let message = ApiString::new(refusal.unwrap_or_default());
        // SAFETY: a live realm and string.
        unsafe { sys::JSGlobalContextSetEvalEnabled(self.0, refusal.is_none(), message.0) };
    }

    /// Makes instantiating a WebAssembly module throw `refusal` from now on.
    pub fn forbid_wasm(self, refusal: &str) {
        let layout = GlobalLayout::get();
        // SAFETY: the flag follows that of `eval`, as the self-test has seen. Its message is null while it is set,
        // and the global object takes over our reference.
        unsafe {
            if self.0.cast::<bool>().add(layout.eval_flag_byte + 1).replace(false) {
                self.word(layout.eval_message + WASM_MESSAGE).cast::<EngineString>().write(EngineString::new(refusal));
            }
        }
    }

    /// From now on the host is asked before text that is not trusted code is compiled.
    pub fn check_code_with_host(self) {
        const ENFORCED: u32 = 2;
        // SAFETY: the field is an enum, and the self-test has seen its neighbours.
        unsafe { self.word(GlobalLayout::get().eval_message + TRUSTED_TYPES_ENFORCEMENT).cast::<u32>().write(ENFORCED) }
    }
}

/// The hook `codeForEval`, which returns its string through `result`.
pub(crate) extern "C" fn code_for_eval(result: *mut *mut StringImpl, _: Ptr, value: Bits) -> *mut *mut StringImpl {
    let code = Vm::current().host.trusted_code(Value::from_bits(value));
    // SAFETY: the caller has made room for a string, and takes over our reference.
    unsafe { result.write(code.map_or(null_mut(), |code| ManuallyDrop::new(EngineString::new(&code)).0)) };
    result
}

/// The hook `canCompileStrings`. Only the `Function` constructor passes arguments.
pub(crate) extern "C" fn can_compile(
    context: Ptr,
    _: u32,
    source: &*const StringImpl,
    arguments: &sys::ArgList,
) -> bool {
    let host = &Vm::current().host;
    // SAFETY: the list has this many values.
    let argument = |index| Value::from_bits(unsafe { arguments.values.add(index as usize).read() });
    if arguments.count > 0 && (0..arguments.count).all(|index| host.trusted_code(argument(index)).is_some()) {
        return true;
    }
    // SAFETY: a live string, or null.
    let source = unsafe { source.as_ref() }.map(StringImpl::to_text).unwrap_or_default();
    from_script(|| host.may_compile(Realm(context), &source)).unwrap_or(false)
}
