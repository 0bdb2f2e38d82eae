//! Frees natives together with their wrappers, also when they form cycles through the JS heap.
//!
//! Tracing finds who owns each reference. A native with more references than owners is held by running Rust code, and
//! is a root. The engine then marks from the roots, and whenever it marks a wrapper, what its native owns follows.

use rustc_hash::FxHashMap;

use super::Heap;
use crate::sys::{self, Bits};
use crate::{AnyGc, Realm, Tracer, Vm};

/// Below this many wrappers a collection costs more than it frees.
const SMALLEST_COLLECTION: usize = 100_000;

/// A closed page has few wrappers, but they hold on to all of its scripts' memory.
const FEWEST_REALMS: usize = 64;

#[derive(Default)]
struct Vertex {
    /// The references to the native that have a known owner.
    claims: usize,
    natives: Vec<u32>,
    held: Vec<u32>,
    /// What the native keeps alive in the JS heap.
    cells: Vec<Bits>,
    alive: bool,
}

/// One full collection. Make it between tasks, when no bare [`Value`](crate::Value) or borrowed native is in use.
#[derive(Default)]
pub struct Collector {
    natives: Vec<AnyGc>,
    vertices: Vec<Vertex>,
    indices: FxHashMap<usize, u32>,
}

/// The state of a collection between the engine's calls.
pub(super) struct Marking {
    vertices: Vec<Vertex>,
    roots: Vec<Bits>,
    reached: Vec<u32>,
    unmarked_wrappers: Vec<(Bits, u32)>,
}

impl Collector {
    /// Whether the number of wrappers has doubled since the last collection.
    pub fn is_due() -> bool {
        let heap = &Vm::current().heap;
        heap.natives.borrow().len() > SMALLEST_COLLECTION.max(2 * heap.survivors.get())
            || heap.realms.borrow().len() > FEWEST_REALMS.max(2 * heap.surviving_realms.get())
    }

    /// Says that one reference to `native` lies in a table, from which the caller removes it if it dies.
    pub fn claim(&mut self, native: &AnyGc) {
        let index = self.index(native);
        self.vertices[index as usize].claims += 1;
    }

    /// Keeps `kept` alive as long as `keeper` is.
    pub fn tie(&mut self, keeper: &AnyGc, kept: &AnyGc) {
        let (keeper, kept) = (self.index(keeper), self.index(kept));
        self.vertices[keeper as usize].natives.push(kept);
    }

    /// Collects. Afterwards [`AnyGc::is_dead`] tells which claimed natives to forget.
    pub fn run(mut self) {
        let heap = &Vm::current().heap;
        let mut wrappers = Vec::new();
        for (&wrapper, native) in heap.natives.borrow().iter() {
            self.claim(native);
            wrappers.push((wrapper, self.index(native)));
        }
        self.trace_owners(heap);
        heap.marking.replace(Some(self.start_marking(heap, wrappers)));
        // SAFETY: a live realm.
        unsafe { sys::JSSynchronousGarbageCollectForDebugging(Realm::pristine().0) };
        let marking = heap.marking.take().expect("set above");
        self.sweep(heap, &marking);
    }

    fn index(&mut self, native: &AnyGc) -> u32 {
        *self.indices.entry(native.address()).or_insert_with(|| {
            self.natives.push(native.clone());
            self.vertices.push(Vertex { claims: 1, ..Vertex::default() });
            self.natives.len() as u32 - 1
        })
    }

    fn trace_owners(&mut self, heap: &Heap) {
        let held = heap.held.borrow();
        let mut next = 0;
        while let Some(native) = self.natives.get(next).cloned() {
            let mut tracer = Tracer::default();
            native.native().trace(&mut tracer);
            for owned in &tracer.natives {
                self.claim(owned);
                self.tie(&native, owned);
            }
            let vertex = &mut self.vertices[next];
            vertex.cells.extend(native.header().wrappers.borrow().iter().map(|(_, wrapper)| wrapper.bits()));
            vertex.cells.extend(tracer.held.iter().map(|&slot| held[slot as usize]));
            vertex.held = tracer.held;
            next += 1;
        }
    }

    fn start_marking(&mut self, heap: &Heap, unmarked_wrappers: Vec<(Bits, u32)>) -> Marking {
        let vertices = std::mem::take(&mut self.vertices);
        let mut unowned = heap.held.borrow().clone();
        for &slot in vertices.iter().flat_map(|vertex| &vertex.held) {
            unowned[slot as usize] = 0;
        }
        let is_root = |&index: &u32| self.natives[index as usize].reference_count() > vertices[index as usize].claims;
        Marking {
            roots: unowned.drain().collect(),
            reached: (0..vertices.len() as u32).filter(is_root).collect(),
            unmarked_wrappers,
            vertices,
        }
    }

    fn sweep(self, heap: &Heap, marking: &Marking) {
        for (native, vertex) in self.natives.iter().zip(&marking.vertices).filter(|(_, vertex)| !vertex.alive) {
            native.header().dead.set(true);
            native.header().wrappers.borrow_mut().clear();
            // A cycle that the next step cannot break is never dropped, and must not point at freed cells.
            vertex.held.iter().for_each(|&slot| heap.held.borrow_mut()[slot as usize] = 0);
            native.native().trace(&mut Tracer { empties_cells: true, ..Tracer::default() });
        }
        let mut natives = heap.natives.borrow_mut();
        for (wrapper, _) in &marking.unmarked_wrappers {
            natives.remove(wrapper);
        }
        heap.realms.borrow_mut().retain(|realm| natives.contains_key(&(realm.0 as Bits)));
        heap.survivors.set(natives.len());
        heap.surviving_realms.set(heap.realms.borrow().len());
    }
}

impl Marking {
    pub fn advance(&mut self, is_marked: impl Fn(Bits) -> bool, mark: &mut impl FnMut(Bits)) {
        self.roots.drain(..).for_each(&mut *mark);
        self.unmarked_wrappers.retain(|&(wrapper, index)| {
            let marked = is_marked(wrapper);
            self.reached.extend(marked.then_some(index));
            !marked
        });
        while let Some(index) = self.reached.pop() {
            let vertex = &mut self.vertices[index as usize];
            if !std::mem::replace(&mut vertex.alive, true) {
                vertex.cells.iter().copied().for_each(&mut *mark);
                self.reached.extend(&vertex.natives);
            }
        }
    }
}
