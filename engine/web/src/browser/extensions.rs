use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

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
}

/// The same for state that a context's workers reach too, from their own threads.
#[derive(Default, Clone)]
pub struct SharedExtensions(Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>);

impl SharedExtensions {
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut states = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        states.iter().find_map(|state| state.clone().downcast().ok()).unwrap_or_else(|| {
            let state = Arc::new(T::default());
            states.push(state.clone());
            state
        })
    }
}
