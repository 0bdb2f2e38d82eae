//! Interface objects, prototypes and wrappers. A realm builds each interface when it is first used.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::call::{CallClosure, RawFn};
use super::{exotic, named_globals};
use crate::object::UniqueName;
use crate::string::EngineString;
use crate::{
    AnyGc, Attributes, Call, Exotic, Held, Key, Local, Object, Realm, Result, Throw, Trace, Value, Vm, WellKnown,
};

/// A Rust value that script can see. Derive it.
pub trait Native: Any + Trace {
    #[doc(hidden)]
    fn class(&self) -> &'static Class;
    /// The value itself, or the `base` within it that has this type.
    #[doc(hidden)]
    fn part(&self, wanted: TypeId) -> Option<&dyn Any>;
    #[doc(hidden)]
    fn exotic(&self) -> Option<&dyn Exotic>;
}

/// A native whose interface is known at compile time.
pub trait Interface: Native + Sized {
    #[doc(hidden)]
    const CLASS: &'static Class;
}

/// Where an interface shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// A constructor on the global object.
    Interface,
    /// The same, and its instance is the global object, which holds its members.
    Global,
    /// A plain object on the global object.
    Namespace,
    /// Not even in a prototype chain: its members are those of the interfaces that derive from it.
    Transparent,
}

pub struct Class {
    pub name: &'static str,
    pub parent: Option<&'static Class>,
    pub placement: Placement,
    /// It has no global property, and its prototype does not lead to its constructor.
    pub is_hidden: bool,
    /// `[SecureContext]`.
    pub is_secure: bool,
    pub members: OnceLock<Members>,
}

/// Adds members to a class. `#[interface]` and [`extend!`](crate::extend) submit these, from any module.
pub struct Extension {
    pub class: &'static Class,
    pub describe: fn(&mut Members),
}

/// Lists a class among the global properties.
pub struct Declared(pub &'static Class);

inventory::collect!(Declared);
inventory::collect!(Extension);

/// Adds members that come from a table and not from one Rust function each:
/// `extend!(HTMLElement, |members| members.getter(…))`.
#[macro_export]
macro_rules! extend {
    ($interface:ty, $describe:expr) => {
        $crate::submit! {
            $crate::private::Extension { class: <$interface as $crate::Interface>::CLASS, describe: $describe }
        }
    };
}

type SharedBody = &'static (dyn Fn(&Call) -> Result<Value> + Send + Sync);

#[derive(Clone, Copy)]
enum Body {
    Raw(RawFn),
    Shared(usize, SharedBody),
}

enum Definition {
    Constant(f64),
    Method(Body),
    Accessor { getter: Option<Body>, setter: Option<Body> },
}

struct Member {
    name: Cow<'static, str>,
    is_static: bool,
    definition: Definition,
}

/// The members of one interface, collected once for the process.
#[derive(Default)]
pub struct Members {
    constructor: Option<RawFn>,
    list: Vec<Member>,
    finishers: Vec<fn(Realm, Object)>,
    secure_names: Vec<&'static str>,
    unforgeable: Option<&'static str>,
    permanent_names: Vec<&'static str>,
}

impl Members {
    pub fn constant(&mut self, name: &'static str, value: f64) {
        self.list.push(Member { name: name.into(), is_static: false, definition: Definition::Constant(value) });
    }

    pub fn method(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        length: usize,
        body: impl Fn(&Call) -> Result<Value> + Send + Sync + 'static,
    ) {
        let definition = Definition::Method(Body::Shared(length, Box::leak(Box::new(body))));
        self.list.push(Member { name: name.into(), is_static: false, definition });
    }

    pub fn getter(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        body: impl Fn(&Call) -> Result<Value> + Send + Sync + 'static,
    ) {
        *self.accessor(name.into(), false).0 = Some(Body::Shared(0, Box::leak(Box::new(body))));
    }

    pub fn setter(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        body: impl Fn(&Call) -> Result<()> + Send + Sync + 'static,
    ) {
        let body = move |call: &Call| call.require(1).and_then(|()| body(call)).map(|()| Value::UNDEFINED);
        *self.accessor(name.into(), false).1 = Some(Body::Shared(1, Box::leak(Box::new(body))));
    }

    /// `[PutForwards]`: assigning to `name` assigns to `target` of its value.
    pub fn forward_setter(&mut self, name: &'static str, target: &'static str) {
        self.setter(name, move |call| {
            let this = call.this_value().as_object().unwrap_or(call.realm().global());
            this.get::<Object>(call.realm(), name)?.set(call.realm(), target, call.argument(0))
        });
    }

    /// `[Replaceable]`: assigning to `name` hides the attribute behind a plain property.
    pub fn replaceable(&mut self, name: &'static str) {
        self.setter(name, move |call| {
            let this = call.this_value().as_object().unwrap_or(call.realm().global());
            this.define(name, call.argument(0), Attributes::NONE);
            Ok(())
        });
    }

    /// `[LegacyUnforgeable]`: a read-only attribute is each instance's own. One in a line of interfaces can be.
    pub fn unforgeable(&mut self, name: &'static str) {
        self.unforgeable = Some(name);
    }

    /// `[LegacyUnforgeable]` on a global object: no script can delete, redefine or redeclare the attribute.
    pub fn permanent(&mut self, name: &'static str) {
        self.permanent_names.push(name);
    }

    /// `[SecureContext]`: other realms lack the member.
    pub fn secure(&mut self, name: &'static str) {
        self.secure_names.push(name);
    }

    /// Runs on each realm's prototype once its members are defined.
    pub fn finish_with(&mut self, finisher: fn(Realm, Object)) {
        self.finishers.push(finisher);
    }

    #[doc(hidden)]
    pub fn raw_constructor(&mut self, function: RawFn) {
        self.constructor = Some(function);
    }

    #[doc(hidden)]
    pub fn raw_method(&mut self, name: &'static str, is_static: bool, function: RawFn) {
        self.list.push(Member { name: name.into(), is_static, definition: Definition::Method(Body::Raw(function)) });
    }

    #[doc(hidden)]
    pub fn raw_getter(&mut self, name: &'static str, is_static: bool, function: RawFn) {
        *self.accessor(name.into(), is_static).0 = Some(Body::Raw(function));
    }

    #[doc(hidden)]
    pub fn raw_setter(&mut self, name: &'static str, is_static: bool, function: RawFn) {
        *self.accessor(name.into(), is_static).1 = Some(Body::Raw(function));
    }

    fn unforgeable_getter(&self, realm: Realm) -> Option<(&'static str, Held<Object>)> {
        let name = self.unforgeable?;
        let Definition::Accessor { getter, .. } = self.list.iter().find(|member| member.name == name)?.definition
        else {
            return None;
        };
        Some((name, Held::new(getter?.prepare(&["get ", name].concat()).instantiate(realm))))
    }

    fn shown_in(&'static self, realm: Realm) -> impl Iterator<Item = &'static Member> {
        let hides_some = !self.secure_names.is_empty() && !Vm::current().host.is_secure(realm);
        self.list.iter().filter(move |member| !(hides_some && self.secure_names.contains(&&*member.name)))
    }

    fn accessor(&mut self, name: Cow<'static, str>, is_static: bool) -> (&mut Option<Body>, &mut Option<Body>) {
        let index = self.list.iter().rposition(|member| member.name == name && member.is_static == is_static);
        let index = index.unwrap_or_else(|| {
            self.list.push(Member { name, is_static, definition: Definition::Accessor { getter: None, setter: None } });
            self.list.len() - 1
        });
        match &mut self.list[index].definition {
            Definition::Accessor { getter, setter } => (getter, setter),
            _ => panic!("an attribute has the name of another member"),
        }
    }
}

impl Class {
    fn members(&'static self) -> &'static Members {
        self.members.get_or_init(|| {
            let mut members = Members::default();
            for extension in inventory::iter::<Extension>().filter(|extension| std::ptr::eq(extension.class, self)) {
                (extension.describe)(&mut members);
            }
            members
        })
    }
}

/// Whether an interface, or one that it derives from, has an attribute or an operation with this name.
pub fn has_member<T: Interface>(name: &str) -> bool {
    let mut classes = std::iter::successors(Some(T::CLASS), |class| class.parent);
    classes.any(|class| class.members().list.iter().any(|member| member.name == name))
}

#[derive(Trace)]
pub(crate) struct InterfaceObjects {
    constructor: Held<Object>,
    prototype: Held<Object>,
    /// The name and getter of the attribute that each instance has as its own.
    unforgeable: Option<(&'static str, Held<Object>)>,
}

/// What the functions of one body share in all realms.
struct Prepared {
    name: EngineString,
    function: RawFn,
    closure: Option<AnyGc>,
}

impl Body {
    fn prepare(self, name: &str) -> Prepared {
        let name = EngineString::atom(name);
        match self {
            Body::Raw(function) => Prepared { name, function, closure: None },
            Body::Shared(length, body) => {
                let function = RawFn { length, ..RawFn::of::<CallClosure>() };
                Prepared { name, function, closure: Some(super::call::closure_native(Box::new(body))) }
            }
        }
    }
}

impl Prepared {
    fn instantiate(&self, realm: Realm) -> Object {
        let function = realm.named_function(&self.name, self.function, None);
        self.closure.iter().for_each(|closure| Vm::current().heap.alias(function, closure));
        function
    }
}

/// A member's name, and its method or its getter and setter.
type PreparedMember = (EngineString, [Option<Prepared>; 2]);

impl Member {
    fn prepared(&'static self) -> Rc<PreparedMember> {
        static KNOWN: Local<RefCell<FxHashMap<*const Member, Rc<PreparedMember>>>> = Local::new(RefCell::default);
        let name = &*self.name;
        let functions = || match self.definition {
            Definition::Constant(_) => [None, None],
            Definition::Method(body) => [Some(body.prepare(name)), None],
            Definition::Accessor { getter, setter } => [("get ", getter), ("set ", setter)]
                .map(|(kind, body)| body.map(|body| body.prepare(&[kind, name].concat()))),
        };
        let prepare = || Rc::new((EngineString::atom(name), functions()));
        KNOWN.get().borrow_mut().entry(self).or_insert_with(prepare).clone()
    }

    fn define(&'static self, realm: Realm, holder: Object, attributes: Attributes) {
        let (name, functions) = &*self.prepared();
        let key = Key::Unique(UniqueName(name));
        match (&self.definition, functions.each_ref().map(|own| Some(own.as_ref()?.instantiate(realm)))) {
            (&Definition::Constant(value), _) => {
                holder.define(key, Value::number(value), Attributes::READ_ONLY | Attributes::PERMANENT);
            }
            (Definition::Method(_), [Some(method), _]) => holder.define(key, method.value(), attributes),
            (_, [Some(getter), setter]) => holder.define_accessor(key, getter, setter, attributes),
            _ => panic!("{} has a setter but no getter", self.name),
        }
    }
}

fn create_constructor(realm: Realm, class: &'static Class) -> Object {
    let (name, construct) = (class.name, class.members().constructor);
    let reason = match construct {
        Some(_) => "Please use the 'new' operator, this DOM object constructor cannot be called as a function.",
        None => "Illegal constructor",
    };
    let refuse = Box::new(move |_: &Call| Err(Throw::type_error(format!("Failed to construct '{name}': {reason}"))));
    let length = construct.map_or(0, |construct| construct.length);
    realm.closure(name, length, refuse, Some(construct.unwrap_or(RawFn::of::<CallClosure>())))
}

/// <https://webidl.spec.whatwg.org/#interface-object>
fn create_interface(realm: Realm, class: &'static Class) -> (Object, Object) {
    let members = class.members();
    let prototype = Object::new(realm);
    let constructor = match class.placement {
        Placement::Namespace => prototype,
        _ => create_constructor(realm, class),
    };
    let ancestors = std::iter::successors(class.parent, |class| class.parent);
    let mixed_in = ancestors.clone().take_while(|class| class.placement == Placement::Transparent);
    if let Some(parent) = ancestors.clone().find(|class| class.placement != Placement::Transparent) {
        let (parent_constructor, mut parent_prototype) = interface(realm, parent);
        if class.placement == Placement::Global && Vm::current().host.has_named_globals() {
            parent_prototype = named_globals::create(realm, parent_prototype);
        }
        constructor.set_prototype(parent_constructor.value());
        prototype.set_prototype(parent_prototype.value());
    }
    for member in std::iter::once(class).chain(mixed_in).flat_map(|class| class.members().shown_in(realm)) {
        let is_constant = matches!(member.definition, Definition::Constant(_));
        if member.is_static || is_constant {
            member.define(realm, constructor, Attributes::NONE);
        }
        if !member.is_static && members.unforgeable != Some(&member.name) {
            let on_instance = class.placement == Placement::Global && !is_constant;
            let is_permanent = on_instance && members.permanent_names.contains(&&*member.name);
            let attributes = if is_permanent { Attributes::PERMANENT } else { Attributes::NONE };
            member.define(realm, if on_instance { realm.global_object() } else { prototype }, attributes);
        }
    }
    prototype.define(WellKnown::ToStringTag, Value::interned(class.name), Attributes::READ_ONLY | Attributes::HIDDEN);
    if !class.is_hidden && matches!(class.placement, Placement::Interface | Placement::Global) {
        let fixed = Attributes::READ_ONLY | Attributes::HIDDEN | Attributes::PERMANENT;
        constructor.define("prototype", prototype.value(), fixed);
        prototype.define("constructor", constructor.value(), Attributes::HIDDEN);
    }
    members.finishers.iter().for_each(|finish| finish(realm, prototype));
    (constructor, prototype)
}

/// A class's constructor and prototype in `realm`.
pub(super) fn interface(realm: Realm, class: &'static Class) -> (Object, Object) {
    let (data, key) = (realm.data(), std::ptr::from_ref(class).addr());
    if let Some(objects) = data.interfaces.borrow().get(&key) {
        return (objects.constructor.get(), objects.prototype.get());
    }
    let (constructor, prototype) = create_interface(realm, class);
    let unforgeable = class
        .members()
        .unforgeable_getter(realm)
        .or_else(|| data.interfaces.borrow().get(&std::ptr::from_ref(class.parent?).addr())?.unforgeable.clone());
    let objects =
        InterfaceObjects { constructor: Held::new(constructor), prototype: Held::new(prototype), unforgeable };
    data.interfaces.borrow_mut().insert(key, objects);
    (constructor, prototype)
}

impl Realm {
    pub fn constructor<T: Interface>(self) -> Object {
        interface(self, T::CLASS).0
    }

    pub fn prototype<T: Interface>(self) -> Object {
        interface(self, T::CLASS).1
    }

    pub fn error_prototype(self) -> Value {
        self.data().error_prototype.get()
    }
}

/// Gives a new realm's global object its prototype and its members.
pub(crate) fn install_global(realm: Realm, class: &'static Class) {
    let prototype = interface(realm, class).1.value();
    realm.global_object().set_prototype(prototype);
    realm.global().set_prototype(prototype);
}

/// The wrapper of `native` in the world of `asking`. A new one gets `prototype`, or else its interface's.
pub(crate) fn wrap(native: &AnyGc, asking: Realm, prototype: Option<Object>) -> Object {
    let world = asking.world();
    if let Some(wrapper) = native.existing_wrapper(world) {
        return wrapper;
    }
    let vm = Vm::current();
    let realm = vm.host.home_realm(native, asking);
    // A global object gets its wrapper when the host makes its realm.
    if let Some(wrapper) = native.existing_wrapper(world) {
        return wrapper;
    }
    let class = native.native().class();
    let mut wrapper = Object::with_prototype(realm, prototype.unwrap_or_else(|| interface(realm, class).1).value());
    let own = realm
        .data()
        .interfaces
        .borrow()
        .get(&std::ptr::from_ref(class).addr())
        .and_then(|objects| objects.unforgeable.as_ref().map(|(name, getter)| (*name, getter.get())));
    if let Some((name, getter)) = own {
        wrapper.define_accessor(name, getter, None, Attributes::PERMANENT);
    }
    if let Some(behaviour) = native.native().exotic() {
        vm.heap.alias(wrapper, native);
        wrapper = exotic::create_proxy(realm, wrapper, behaviour);
    }
    vm.heap.bind(wrapper, world, native);
    wrapper
}
