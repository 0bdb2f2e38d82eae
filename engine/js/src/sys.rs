//! Every JavaScriptCore and GLib symbol that Tine uses.
//!
//! The mangled ones are private C++ exports, which a release can change: `probe` checks them at start. A context is a
//! `JSGlobalObject*`, a group is a `VM*`, and a value is an `EncodedJSValue`. C++ classes with a destructor are
//! returned through a leading pointer.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub type Ptr = *mut c_void;
pub type Bits = u64;
pub type HostFunction = unsafe extern "C" fn(Ptr, *const Bits) -> Bits;

#[repr(C)]
#[derive(Default)]
pub struct ArrayBufferContents {
    data_and_destructor: [usize; 2],
    pub shared: Ptr,
    pub memory_handle: Ptr,
    sizes: [usize; 4],
}

#[repr(C)]
pub struct StringImpl {
    /// Counts in steps of two; the low bit marks a static string.
    pub references: u32,
    pub length: u32,
    pub data: *const c_void,
    pub flags: u32,
}

#[repr(C)]
#[derive(Default)]
pub struct PropertyDescriptor([u64; 4]);

#[repr(C)]
pub struct StringView {
    pub characters: *const u8,
    pub length: u32,
    pub is_latin1: bool,
}

#[repr(C)]
pub struct StringVector {
    pub strings: *const *mut StringImpl,
    pub capacity: u32,
    pub length: u32,
}

#[repr(C)]
pub struct Marker {
    pub is_marked: unsafe extern "C" fn(*mut Marker, Bits) -> bool,
    pub mark: unsafe extern "C" fn(*mut Marker, Bits),
}

#[repr(C)]
pub struct SourceCode {
    pub provider: Ptr,
    pub start: c_int,
    pub end: c_int,
    pub line: c_int,
    pub column: c_int,
}

#[repr(C)]
pub struct CallData {
    pub kind: u8,
    pub executable: Bits,
    pub scope: Bits,
}

impl CallData {
    pub const SCRIPT: u8 = 2;
}

#[repr(C)]
pub struct ArgList {
    pub values: *const Bits,
    pub count: u32,
}

#[repr(C)]
pub struct ParkedThreadVisitor {
    pub visit: unsafe extern "C" fn(Ptr, Ptr, *const c_void),
    pub argument: Ptr,
}

#[repr(C)]
#[derive(Default)]
pub struct ClassDefinition {
    pub version: c_int,
    pub attributes: c_uint,
    /// The name, parent, static values, static functions, `initialize`, `finalize` and `hasProperty`.
    pub leading: [usize; 7],
    pub get_property: Option<unsafe extern "C" fn(Ptr, Bits, Ptr, *mut Bits) -> Bits>,
    pub trailing: [usize; 7],
}

#[repr(C)]
#[derive(Default)]
pub struct PollFd {
    pub fd: c_int,
    pub events: u16,
    pub returned_events: u16,
}

unsafe extern "C" {
    pub safe fn jsc_get_major_version() -> c_uint;
    pub safe fn jsc_get_minor_version() -> c_uint;
    pub safe fn jsc_get_micro_version() -> c_uint;
    pub fn jsc_options_set_boolean(name: *const c_char, value: c_int) -> c_int;
    pub fn jsc_options_set_uint(name: *const c_char, value: c_uint) -> c_int;
    pub fn jsc_options_set_int(name: *const c_char, value: c_int) -> c_int;
    pub safe fn pas_scavenger_suspend();
    pub safe fn JSDisableGCTimer();

    pub safe fn g_main_context_new() -> Ptr;
    pub fn g_main_context_push_thread_default(context: Ptr);
    pub fn g_main_context_pop_thread_default(context: Ptr);
    pub fn g_main_context_unref(context: Ptr);
    pub fn g_main_context_iteration(context: Ptr, may_block: c_int) -> c_int;
    pub fn g_main_context_query(
        context: Ptr,
        priority: c_int,
        timeout: *mut c_int,
        fds: *mut PollFd,
        count: c_int,
    ) -> c_int;

    pub safe fn JSContextGroupCreate() -> Ptr;
    pub fn JSContextGroupAddMarkingConstraint(vm: Ptr, constraint: unsafe extern "C" fn(*mut Marker, Ptr), data: Ptr);
    pub fn JSContextGroupRelease(vm: Ptr);
    pub fn JSContextGroupSetExecutionTimeLimit(
        vm: Ptr,
        seconds: f64,
        should_end: unsafe extern "C" fn(Ptr, Ptr) -> bool,
        data: Ptr,
    );
    pub fn JSGlobalContextCreateInGroup(vm: Ptr, class: Ptr) -> Ptr;
    pub fn JSGlobalContextRelease(context: Ptr);
    pub fn JSGlobalContextSetEvalEnabled(context: Ptr, enabled: bool, message: Ptr);
    pub fn JSContextGetGlobalObject(context: Ptr) -> Bits;
    pub fn JSContextCreateBacktrace(context: Ptr, depth: c_uint) -> Ptr;
    pub fn JSLock(context: Ptr);
    pub fn JSUnlock(context: Ptr);
    pub fn JSSynchronousGarbageCollectForDebugging(context: Ptr);
    pub fn JSSynchronousEdenCollectForDebugging(context: Ptr);
    pub fn JSEvaluateScript(context: Ptr, source: Ptr, this: Bits, url: Ptr, line: c_int, thrown: *mut Bits) -> Bits;
    pub fn JSScriptCreateFromString(vm: Ptr, url: Ptr, line: c_int, source: Ptr, message: Ptr, error_line: Ptr) -> Ptr;
    pub fn JSCheckScriptSyntax(context: Ptr, source: Ptr, url: Ptr, line: c_int, thrown: *mut Bits) -> bool;
    pub fn JSScriptRelease(script: Ptr);
    pub fn JSClassCreate(definition: *const ClassDefinition) -> Ptr;
    pub fn JSStringRelease(string: Ptr);

    pub fn JSValueMakeString(context: Ptr, string: Ptr) -> Bits;
    pub fn JSStringCreateWithCharacters(units: *const u16, length: usize) -> Ptr;
    pub fn JSValueMakeFromJSONString(context: Ptr, string: Ptr) -> Bits;
    pub fn JSValueCreateJSONString(context: Ptr, value: Bits, indent: c_uint, thrown: *mut Bits) -> Ptr;
    pub fn JSValueToStringCopy(context: Ptr, value: Bits, thrown: *mut Bits) -> Ptr;
    pub fn JSValueToNumber(context: Ptr, value: Bits, thrown: *mut Bits) -> f64;
    pub fn JSValueToBoolean(context: Ptr, value: Bits) -> bool;
    pub fn JSValueIsArray(context: Ptr, value: Bits) -> bool;
    pub fn JSValueIsStrictEqual(context: Ptr, left: Bits, right: Bits) -> bool;

    pub fn JSObjectMake(context: Ptr, class: Ptr, data: Ptr) -> Bits;
    pub fn JSObjectMakeArray(context: Ptr, count: usize, items: *const Bits, thrown: *mut Bits) -> Bits;
    pub fn JSObjectMakeDate(context: Ptr, count: usize, arguments: *const Bits, thrown: *mut Bits) -> Bits;
    pub fn JSObjectMakeDeferredPromise(context: Ptr, resolve: *mut Bits, reject: *mut Bits, thrown: *mut Bits) -> Bits;
    pub fn JSObjectMakeFunction(
        context: Ptr,
        name: Ptr,
        count: c_uint,
        parameters: *const Ptr,
        body: Ptr,
        url: Ptr,
        line: c_int,
        thrown: *mut Bits,
    ) -> Bits;
    pub fn JSObjectMakeTypedArray(context: Ptr, kind: c_uint, length: usize, thrown: *mut Bits) -> Bits;
    pub fn JSObjectGetTypedArrayBuffer(context: Ptr, view: Bits, thrown: *mut Bits) -> Bits;
    pub fn JSObjectGetTypedArrayByteLength(context: Ptr, view: Bits, thrown: *mut Bits) -> usize;
    pub fn JSObjectGetGlobalContext(object: Bits) -> Ptr;
    pub fn JSObjectGetPrototype(context: Ptr, object: Bits) -> Bits;
    pub fn JSObjectGetPropertyForKey(context: Ptr, object: Bits, key: Bits, thrown: *mut Bits) -> Bits;
    pub fn JSObjectGetPropertyAtIndex(context: Ptr, object: Bits, index: c_uint, thrown: *mut Bits) -> Bits;
    pub fn JSObjectSetPropertyAtIndex(context: Ptr, object: Bits, index: c_uint, value: Bits, thrown: *mut Bits);
    pub fn JSObjectSetPropertyForKey(
        context: Ptr,
        object: Bits,
        key: Bits,
        value: Bits,
        flags: c_uint,
        thrown: *mut Bits,
    );
    pub fn JSObjectHasPropertyForKey(context: Ptr, object: Bits, key: Bits, thrown: *mut Bits) -> bool;
    pub fn JSObjectDeletePropertyForKey(context: Ptr, object: Bits, key: Bits, thrown: *mut Bits) -> bool;
    pub fn JSObjectIsFunction(context: Ptr, object: Bits) -> bool;
    pub fn JSObjectIsConstructor(context: Ptr, object: Bits) -> bool;
    pub fn JSObjectCallAsFunction(
        context: Ptr,
        function: Bits,
        this: Bits,
        count: usize,
        arguments: *const Bits,
        thrown: *mut Bits,
    ) -> Bits;
    pub fn JSObjectCallAsConstructor(
        context: Ptr,
        constructor: Bits,
        count: usize,
        arguments: *const Bits,
        thrown: *mut Bits,
    ) -> Bits;

    #[link_name = "_ZN3WTF6Config25disableFreezingForTestingEv"]
    pub safe fn keep_options_writable();
    #[link_name = "_ZN3WTF27releaseFastMallocFreeMemoryEv"]
    pub safe fn release_free_memory();
    #[link_name = "_ZN3WTF19setTimeZoneOverrideENS_10StringViewE"]
    pub fn override_time_zone(name: StringView) -> bool;
    #[link_name = "_ZN3WTF15isTimeZoneValidENS_10StringViewE"]
    pub fn is_time_zone(name: StringView) -> bool;
    #[link_name = "_ZN3WTF30overrideUserPreferredLanguagesERKNS_6VectorINS_6StringELm0ENS_15CrashOnOverflowELm16ENS_10FastMallocEEE"]
    pub fn override_languages(languages: *const StringVector);
    #[link_name = "_ZN3WTF7RunLoop16currentSingletonEv"]
    pub safe fn current_run_loop() -> Ptr;
    #[link_name = "_ZN3WTF10ParkingLot11forEachImplERKNS_12ScopedLambdaIFvRNS_6ThreadEPKvEEE"]
    pub fn for_each_parked_thread(visitor: *const ParkedThreadVisitor);
    #[link_name = "_ZN3WTF10ParkingLot9unparkAllEPKv"]
    pub fn unpark_all(address: *const c_void);

    #[link_name = "_ZN3WTF10StringImpl6createESt4spanIKhLm18446744073709551615EE"]
    pub fn string_from_latin1(out: *mut *mut StringImpl, characters: *const u8, length: usize);
    #[link_name = "_ZN3WTF10StringImpl20create8BitIfPossibleESt4spanIKDsLm18446744073709551615EE"]
    pub fn string_from_utf16(out: *mut *mut StringImpl, units: *const u16, length: usize);
    #[link_name = "_ZN3WTF14AtomStringImpl3addESt4spanIKhLm18446744073709551615EE"]
    pub fn atom_from_latin1(out: *mut *mut StringImpl, characters: *const u8, length: usize);
    #[link_name = "_ZN3WTF14AtomStringImpl3addESt4spanIKDsLm18446744073709551615EE"]
    pub fn atom_from_utf16(out: *mut *mut StringImpl, units: *const u16, length: usize);
    #[link_name = "_ZN3WTF10StringImpl7destroyEPS0_"]
    pub fn string_destroy(string: *mut StringImpl);
    #[link_name = "_ZN3JSC25jsStringWithCacheSlowCaseERNS_2VMERN3WTF10StringImplE"]
    pub fn string_cell(vm: Ptr, string: *mut StringImpl) -> Bits;
    #[link_name = "_ZNK3JSC12JSRopeString11resolveRopeEPNS_14JSGlobalObjectE"]
    pub fn resolve_rope(string: Bits, context: Ptr) -> Ptr;

    #[link_name = "_ZN3JSC11ArrayBuffer9shareWithERNS_19ArrayBufferContentsE"]
    pub fn share_buffer(buffer: Ptr, into: *mut ArrayBufferContents) -> bool;
    #[link_name = "_ZN3JSC11ArrayBuffer12createSharedEON3WTF3RefINS_25SharedArrayBufferContentsENS1_12RawPtrTraitsIS3_EENS1_21DefaultRefDerefTraitsIS3_EEEE"]
    pub fn create_shared_buffer(out: *mut Ptr, contents: *mut Ptr);
    #[link_name = "_ZN3JSC13JSArrayBuffer6createERNS_2VMEPNS_9StructureEON3WTF6RefPtrINS_11ArrayBufferENS5_12RawPtrTraitsIS7_EENS5_21DefaultRefDerefTraitsIS7_EEEE"]
    pub fn wrap_buffer(vm: Ptr, structure: Ptr, buffer: *mut Ptr) -> Bits;
    #[link_name = "_ZN3JSC25SharedArrayBufferContentsD1Ev"]
    pub fn destroy_shared_contents(contents: Ptr);
    #[link_name = "_ZN3JSC19JSWebAssemblyModule6moduleEv"]
    pub fn wasm_module_of(wrapper: Bits) -> Ptr;
    #[link_name = "_ZN3JSC19JSWebAssemblyModule6createERNS_2VMEPNS_9StructureEON3WTF3RefINS_4Wasm6ModuleENS5_12RawPtrTraitsIS8_EENS5_21DefaultRefDerefTraitsIS8_EEEE"]
    pub fn create_wasm_module(vm: Ptr, structure: Ptr, module: *mut Ptr) -> Bits;
    #[link_name = "_ZN3JSC4Wasm6ModuleD1Ev"]
    pub fn destroy_wasm_module(module: Ptr);
    #[link_name = "_ZN3JSC4Wasm6Memory6createERNS_2VMEON3WTF3RefINS_25SharedArrayBufferContentsENS4_12RawPtrTraitsIS6_EENS4_21DefaultRefDerefTraitsIS6_EEEEONS4_8FunctionIFvNS1_11GrowSuccessENS_9PageCountESF_EEE"]
    pub fn create_wasm_memory(out: *mut Ptr, vm: Ptr, contents: *mut Ptr, on_growth: *mut Ptr);
    #[link_name = "_ZN3JSC19JSWebAssemblyMemory5adoptEON3WTF3RefINS_4Wasm6MemoryENS1_12RawPtrTraitsIS4_EENS1_21DefaultRefDerefTraitsIS4_EEEE"]
    pub fn adopt_wasm_memory(wrapper: Bits, memory: *mut Ptr);
    #[link_name = "_ZN3JSC4Wasm6MemoryD1Ev"]
    pub fn destroy_wasm_memory(memory: Ptr);
    #[link_name = "_ZN3WTF8fastFreeEPv"]
    pub fn fast_free(allocation: Ptr);

    #[link_name = "_ZN3JSC10JSFunction11getCallDataEPNS_6JSCellE"]
    pub fn call_data(function: Bits) -> CallData;
    #[link_name = "_ZNK3JSC10JSFunction10sourceCodeEv"]
    pub fn source_of(function: Bits) -> *const SourceCode;
    #[link_name = "_ZN3JSC35getSomeBaselineCodeBlockForFunctionENS_7JSValueE"]
    pub fn code_block_of(function: Bits) -> Bits;
    #[link_name = "_ZN3JSC26UnlinkedFunctionExecutable4linkERNS_2VMEPNS_16ScriptExecutableERKNS_10SourceCodeESt8optionalIiENS_9IntrinsicEb"]
    pub fn link_function(
        unlinked: Bits,
        vm: Ptr,
        top_level: Ptr,
        parent_source: *const SourceCode,
        optional_line: u64,
        intrinsic: u8,
        is_inside_function: bool,
    ) -> Bits;
    #[link_name = "_ZN3JSC10JSFunction6createERNS_2VMEPNS_14JSGlobalObjectEPNS_18FunctionExecutableEPNS_7JSScopeE"]
    pub fn create_closure(vm: Ptr, context: Ptr, executable: Bits, scope: Bits) -> Bits;
    #[link_name = "_ZN3JSC9constructEPNS_14JSGlobalObjectENS_7JSValueERKNS_8CallDataERKNS_7ArgListES2_"]
    pub fn construct(
        context: Ptr,
        function: Bits,
        data: *const CallData,
        arguments: *const ArgList,
        target: Bits,
    ) -> Bits;
    #[link_name = "_ZN3JSC4callEPNS_14JSGlobalObjectENS_7JSValueERKNS_8CallDataES2_RKNS_7ArgListERN3WTF8NakedPtrINS_9ExceptionEEE"]
    pub fn call(
        context: Ptr,
        function: Bits,
        data: *const CallData,
        this: Bits,
        arguments: *const ArgList,
        thrown: *mut Ptr,
    ) -> Bits;

    #[link_name = "_ZN3JSC2VM15drainMicrotasksEv"]
    pub fn drain_microtasks(vm: Ptr);
    #[link_name = "_ZN3JSC14JSGlobalObject14queueMicrotaskEPNS_10JSFunctionENS_7JSValueES3_S3_S3_"]
    pub fn queue_microtask(context: Ptr, function: Bits, a: Bits, b: Bits, c: Bits, d: Bits);
    #[link_name = "_ZN3JSC2VM14throwExceptionEPNS_14JSGlobalObjectENS_7JSValueE"]
    pub fn throw(vm: Ptr, context: Ptr, value: Bits) -> Ptr;
    #[link_name = "_ZN3JSC11createErrorEPNS_14JSGlobalObjectERKN3WTF6StringE"]
    pub fn create_error(context: Ptr, message: *const *mut StringImpl) -> Bits;
    #[link_name = "_ZN3JSC15createTypeErrorEPNS_14JSGlobalObjectERKN3WTF6StringE"]
    pub fn create_type_error(context: Ptr, message: *const *mut StringImpl) -> Bits;
    #[link_name = "_ZN3JSC16createRangeErrorEPNS_14JSGlobalObjectERKN3WTF6StringE"]
    pub fn create_range_error(context: Ptr, message: *const *mut StringImpl) -> Bits;
    #[link_name = "_ZN3JSC17createSyntaxErrorEPNS_14JSGlobalObjectERKN3WTF6StringE"]
    pub fn create_syntax_error(context: Ptr, message: *const *mut StringImpl) -> Bits;

    #[link_name = "_ZN3JSC10JSFunction6createERNS_2VMEPNS_14JSGlobalObjectEjRKN3WTF6StringENS5_11FunctionPtrILNS5_6PtrTagE1EFlS4_PNS_9CallFrameEELNS5_18FunctionAttributesE2EEENS_24ImplementationVisibilityENS_9IntrinsicESF_PKNS_6DOMJIT9SignatureE"]
    pub fn create_function(
        vm: Ptr,
        context: Ptr,
        length: c_uint,
        name: *const *mut StringImpl,
        call: HostFunction,
        visibility: u8,
        intrinsic: u8,
        construct: HostFunction,
        signature: Ptr,
    ) -> Bits;
    #[link_name = "_ZN3JSC16InternalFunction40createFunctionThatMasqueradesAsUndefinedERNS_2VMEPNS_14JSGlobalObjectEjRKN3WTF6StringENS5_11FunctionPtrILNS5_6PtrTagE1EFlS4_PNS_9CallFrameEELNS5_18FunctionAttributesE2EEE"]
    pub fn create_undetectable(
        vm: Ptr,
        context: Ptr,
        length: c_uint,
        name: *const *mut StringImpl,
        call: HostFunction,
    ) -> Bits;
    #[link_name = "_ZN3JSC29callHostFunctionAsConstructorEPNS_14JSGlobalObjectEPNS_9CallFrameE"]
    pub fn not_a_constructor(context: Ptr, frame: *const Bits) -> Bits;
    #[link_name = "_ZN3JSC9CallFrame30globalObjectOfClosestCodeBlockERNS_2VMEPS0_"]
    pub fn calling_context(vm: Ptr, frame: *const Bits) -> Ptr;

    #[link_name = "_ZN3JSC8JSObject18setPrototypeDirectERNS_2VMENS_7JSValueE"]
    pub fn set_prototype(object: Bits, vm: Ptr, prototype: Bits);
    #[link_name = "_ZN3JSC8JSObject17defineOwnPropertyEPS0_PNS_14JSGlobalObjectENS_12PropertyNameERKNS_18PropertyDescriptorEb"]
    pub fn define_property(
        object: Bits,
        context: Ptr,
        name: *mut StringImpl,
        descriptor: *const PropertyDescriptor,
        throws: bool,
    ) -> bool;
    #[link_name = "_ZN3JSC8JSObject23putDirectCustomAccessorERNS_2VMENS_12PropertyNameENS_7JSValueEj"]
    pub fn define_custom_value(object: Bits, vm: Ptr, name: *mut StringImpl, hooks: Bits, attributes: c_uint) -> bool;
    #[link_name = "_ZN3JSC18PropertyDescriptor13setDescriptorENS_7JSValueEj"]
    pub fn describe_value(descriptor: *mut PropertyDescriptor, value: Bits, attributes: c_uint);
    #[link_name = "_ZN3JSC18PropertyDescriptor9setGetterENS_7JSValueE"]
    pub fn describe_getter(descriptor: *mut PropertyDescriptor, getter: Bits);
    #[link_name = "_ZN3JSC18PropertyDescriptor9setSetterENS_7JSValueE"]
    pub fn describe_setter(descriptor: *mut PropertyDescriptor, setter: Bits);
    #[link_name = "_ZN3JSC18PropertyDescriptor13setEnumerableEb"]
    pub fn describe_enumerable(descriptor: *mut PropertyDescriptor, enumerable: bool);
    #[link_name = "_ZN3JSC18PropertyDescriptor15setConfigurableEb"]
    pub fn describe_configurable(descriptor: *mut PropertyDescriptor, configurable: bool);
    #[link_name = "_ZN3JSC13JSGlobalProxy9setTargetERNS_2VMEPNS_14JSGlobalObjectE"]
    pub fn set_proxy_target(proxy: Bits, vm: Ptr, context: Ptr);

    #[link_name = "_ZN3JSC9JSPromise7resolveEPNS_14JSGlobalObjectENS_7JSValueE"]
    pub fn promise_resolve(promise: Bits, context: Ptr, value: Bits);
    #[link_name = "_ZN3JSC9JSPromise6rejectEPNS_14JSGlobalObjectENS_7JSValueE"]
    pub fn promise_reject(promise: Bits, context: Ptr, reason: Bits);
    #[link_name = "_ZN3JSC9JSPromise18performPromiseThenEPNS_14JSGlobalObjectEPNS_10JSFunctionES4_NS_7JSValueE"]
    pub fn promise_then(promise: Bits, context: Ptr, fulfilled: Bits, rejected: Bits, capability: Bits);
    #[link_name = "_ZN3JSC9JSPromise13markAsHandledEPNS_14JSGlobalObjectE"]
    pub fn promise_mark_handled(promise: Bits, context: Ptr);
    #[link_name = "_ZNK3JSC9JSPromise9isHandledERNS_2VME"]
    pub fn promise_is_handled(promise: Bits, vm: Ptr) -> bool;
    #[link_name = "_ZNK3JSC9JSPromise6statusERNS_2VME"]
    pub fn promise_status(promise: Bits, vm: Ptr) -> c_uint;
    #[link_name = "_ZNK3JSC9JSPromise6resultERNS_2VME"]
    pub fn promise_result(promise: Bits, vm: Ptr) -> Bits;

    #[link_name = "_ZN3JSC10loadModuleEPNS_14JSGlobalObjectERKNS_10SourceCodeENS_7JSValueE"]
    pub fn load_module(context: Ptr, source: *const SourceCode, fetcher: Bits) -> Ptr;
}
