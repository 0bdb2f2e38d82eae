use std::any::Any;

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
