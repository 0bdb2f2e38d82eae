use std::any::Any;
use std::sync::{Arc, Mutex};

use crate::event_loop::locked;

use crate::prelude::*;

/// State that another module keeps on a context, page or frame, found by its type.
#[derive(Default)]
pub struct Extensions(RefCell<Vec<Rc<dyn Any>>>);

impl Extensions {
    pub fn get<T: Any + Default>(&self) -> Rc<T> {
        let found = self.0.borrow().iter().find(|state| state.is::<T>()).cloned();
        found.and_then(|state| state.downcast().ok()).unwrap_or_else(|| {
            let state = Rc::new(T::default());
            self.0.borrow_mut().push(state.clone());
            state
        })
    }

    /// Shares the other's state of each type that this has none of.
    pub fn inherit(&self, other: &Extensions) {
        let mut own = self.0.borrow_mut();
        let is_new = |state: &&Rc<dyn Any>| own.iter().all(|known| (**known).type_id() != (***state).type_id());
        let inherited: Vec<_> = other.0.borrow().iter().filter(is_new).cloned().collect();
        own.extend(inherited);
    }

    pub fn remove<T: Any>(&self) {
        self.0.borrow_mut().retain(|state| !state.is::<T>());
    }
}

/// The same for state that a context's workers reach too, from their own threads.
#[derive(Default, Clone)]
pub struct SharedExtensions(Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>);

impl SharedExtensions {
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut states = locked(&self.0);
        states.iter().find_map(|state| state.clone().downcast().ok()).unwrap_or_else(|| {
            let state = Arc::new(T::default());
            states.push(state.clone());
            state
        })
    }
}
