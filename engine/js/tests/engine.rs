use std::cell::{Cell, RefCell};
use std::rc::Rc;

use tine_js::*;

struct TestHost;

impl Host for TestHost {
    fn dom_exception(&self, _: Realm, name: &str, message: &str) -> Value {
        Value::string(&format!("{name}: {message}"))
    }

    fn home_realm(&self, _: &AnyGc, asking: Realm) -> Realm {
        asking
    }

    fn exposes(&self, _: &str) -> bool {
        true
    }

    fn trusted_code(&self, _: Value) -> Option<String> {
        None
    }

    fn may_compile(&self, _: Realm, _: &str) -> bool {
        true
    }

    fn has_named_globals(&self) -> bool {
        true
    }

    fn named_global(&self, _: Realm, name: &str) -> Result<Option<Value>> {
        Ok((name == "answer").then_some(Value::int(42)))
    }

    fn track_rejection(&self, _: Promise, _: Rejection) {}

    fn resolve_module(&self, _: Realm, specifier: &str, _: &str) -> Result<String> {
        Ok(specifier.replace("./", "http://site.test/"))
    }

    fn fetch_module(&self, realm: Realm, url: &str, _: bool) -> Promise {
        let source = match url {
            "http://site.test/a.js" => {
                "import { count, add } from './b.js'; export const name = 'a'; add();
                 log.push(count, import.meta.url, (await import('./c.js')).default);"
            }
            "http://site.test/b.js" => "import './a.js'; export let count = 0; export const add = () => count++;",
            "http://site.test/c.js" => "export default 'é'",
            _ => return Promise::settled(realm, Err::<(), _>(Throw::type_error("missing"))),
        };
        Promise::settled(realm, Ok(Object::new(realm).with(realm, "url", url).with(realm, "source", source)))
    }
}

#[derive(Native)]
struct Named;

#[derive(Native)]
#[native(global)]
struct Scope {
    base: Named,
    shared: Gc<Shape>,
}

#[interface]
impl Scope {
    #[get]
    fn shared(&self) -> Gc<Shape> {
        self.shared.clone()
    }
}

static DROPPED: Local<Cell<u32>> = Local::new(Cell::default);

#[derive(Native, Default)]
struct Shape {
    listener: RefCell<Option<Callback>>,
}

impl Drop for Shape {
    fn drop(&mut self) {
        DROPPED.get().set(DROPPED.get().get() + 1);
    }
}

#[interface]
impl Shape {
    const SIDES: u32 = 4;

    fn listen(&self, listener: Callback) {
        self.listener.replace(Some(listener));
    }

    fn notify(&self, realm: Realm) -> Result<Value> {
        let listener = self.listener.borrow().clone().ok_or(Throw::dom("NotFoundError", "No listener."))?;
        listener.get().call(realm, Value::UNDEFINED, &[])
    }

    fn fail(&self) {
        panic!("on purpose")
    }
}

#[derive(Dictionary)]
struct RowInit {
    #[member(default = 2)]
    cell_count: u32,
}

#[derive(Native)]
#[native(exotic)]
struct Row {
    base: Shape,
    length: u32,
}

#[interface]
impl Row {
    #[constructor]
    fn construct(init: RowInit) -> Row {
        Row { base: Shape::default(), length: init.cell_count }
    }

    #[get]
    fn length(&self) -> u32 {
        self.length
    }
}

impl Exotic for Row {
    fn kinds(&self) -> u8 {
        exotic::INDEXED
    }

    fn index_count(&self) -> u32 {
        self.length
    }

    fn get_index(&self, realm: Realm, index: u32) -> Option<Value> {
        (index < self.length).then(|| (index * 10).to_js(realm))
    }
}

extend!(Row, Members::value_iterable);

fn new_scope() -> Gc<Scope> {
    Gc::new(Scope { base: Named, shared: Gc::new(Shape::default()) })
}

fn start() -> Realm {
    Vm::start(TestHost).unwrap();
    Realm::new(World::MAIN, &new_scope(), None)
}

fn run(realm: Realm, source: &str) -> String {
    let value = realm.evaluate(source, "", 1).unwrap_or_else(|thrown| thrown.to_value(realm));
    let text = value.to_text(realm).unwrap();
    Vm::current().run_microtasks();
    text
}

#[test]
fn interfaces_follow_web_idl() {
    let realm = start();
    assert_eq!(run(realm, "[...new Row({ cellCount: 3 })]"), "0,10,20");
    assert_eq!(run(realm, "[new Row instanceof Shape, Row.SIDES, Row.length, new Row]"), "true,4,0,[object Row]");
    assert_eq!(run(realm, "class Wide extends Row { get x() { return this[1] } }; new Wide().x"), "10");
    assert_eq!(run(realm, "Shape.prototype.notify.call({})"), "TypeError: Illegal invocation");
    assert_eq!(run(realm, "new Shape"), "TypeError: Failed to construct 'Shape': Illegal constructor");
    assert_eq!(run(realm, "shared.notify()"), "NotFoundError: Failed to execute 'notify' on 'Shape': No listener.");
    assert!(run(realm, "shared.listen()").ends_with("1 argument required, but only 0 present."));
    assert!(run(realm, "shared.fail()").ends_with("Internal error in Tine: on purpose"));
    assert_eq!(
        run(realm, "[answer, typeof unknown, this instanceof Scope, typeof Loader]"),
        "42,undefined,true,undefined"
    );
}

#[test]
fn microtasks_run_only_when_asked() {
    let realm = start();
    realm.evaluate("log = []; Promise.resolve().then(() => log.push('micro')); answer", "", 1).unwrap();
    assert_eq!(run(realm, "log.push('sync'); log"), "sync");
    assert_eq!(run(realm, "log"), "sync,micro");
}

#[test]
fn worlds_share_natives_but_not_wrappers() {
    let main = start();
    let isolated = Realm::new(World(1), &main.global_native::<Scope>().unwrap(), None);
    run(main, "shared.note = 1; shared.listen(() => 'from main')");
    assert_eq!(run(isolated, "[shared.note, shared.notify()]"), ",from main");
}

#[test]
fn a_global_proxy_moves_to_the_next_realm() {
    let first = start();
    let watcher = Realm::new(World::MAIN, &new_scope(), None);
    watcher.global().set(watcher, "other", first.global()).unwrap();
    run(first, "var page = 'first'");
    let second = Realm::new(World::MAIN, &new_scope(), Some(first.global()));
    assert_eq!(run(second, "var page = 'second'; this === globalThis"), "true");
    Collector::default().run();
    assert_eq!(run(watcher, "other.page"), "second");
}

#[test]
fn cycles_through_natives_are_freed_and_reachable_ones_are_not() {
    let realm = Held::new(start());
    run(realm.get(), "shared.note = 'kept'; shared.listen(() => shared.note)");
    run(realm.get(), "for (let i = 0; i < 1000; i++) { const row = new Row; row.listen(() => row) }");
    Collector::default().run();
    assert!(DROPPED.get().get() > 990, "{} were freed", DROPPED.get().get());
    assert_eq!(run(realm.get(), "Array.from({ length: 1e6 }, () => ({})); shared.notify()"), "kept");
}

#[test]
fn unused_realms_are_freed() {
    let _realm = Held::new(start());
    for _ in 0..50 {
        run(Realm::new(World::MAIN, &new_scope(), None), "shared.listen(() => Row)");
    }
    Collector::default().run();
    assert!(DROPPED.get().get() > 45, "{} were freed", DROPPED.get().get());
}

#[test]
fn modules_have_cycles_live_bindings_and_top_level_await() {
    let realm = start();
    run(realm, "log = []");
    let key = Rc::new(Cell::new(None));
    let loaded = key.clone();
    realm
        .load_inline_module("import { name } from './a.js'; log.push(name, import.meta.url)", "http://site.test/")
        .then(move |outcome| loaded.set(outcome.unwrap().as_string()));
    Vm::current().run_microtasks();
    realm.evaluate_module(&key.take().unwrap()).unwrap();
    run(realm, "import('./none.js').catch((error) => failure = error)");
    assert_eq!(run(realm, "log"), "1,http://site.test/a.js,é,a,http://site.test/");
    assert_eq!(run(realm, "failure instanceof TypeError"), "true");
}

#[test]
fn strings_keep_their_code_units() {
    let realm = start();
    let value = realm.evaluate("'a\\ud800\\0é'", "", 1).unwrap();
    assert_eq!(value.to_utf16(realm).unwrap().0, [0x61, 0xd800, 0, 0xe9]);
    assert_eq!(value.as_string().unwrap(), "a\u{fffd}\0é");
}
