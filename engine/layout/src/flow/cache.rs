//! Remembers what a box answered, until something in it changes.

use taffy::{AvailableSpace, LayoutInput, LayoutOutput, RequestedAxis, RunMode, Size};

const MEASUREMENTS: usize = 16;

#[derive(Default)]
pub struct Cache {
    performed: Option<Box<(LayoutInput, LayoutOutput)>>,
    measured: Vec<(LayoutInput, LayoutOutput)>,
}

impl Cache {
    /// Blanks out the inputs that cannot change the answer.
    pub(super) fn key(mut input: LayoutInput, uses_parent_size: bool, uses_available_height: bool) -> LayoutInput {
        let (known, is_width_only) = (input.known_dimensions, input.axis == RequestedAxis::Horizontal);
        if known.width.is_some() {
            input.available_space.width = AvailableSpace::MaxContent;
        }
        if known.height.is_some() || !uses_available_height {
            input.available_space.height = AvailableSpace::MaxContent;
        }
        if !uses_parent_size {
            input.parent_size = Size::NONE;
        }
        if is_width_only {
            input.vertical_margins_are_collapsible = taffy::Line::FALSE;
        }
        input.known_dimensions_are_definite.width |= known.width.is_none();
        input.known_dimensions_are_definite.height |= known.height.is_none();
        input
    }

    pub(super) fn get(&self, key: &LayoutInput) -> Option<LayoutOutput> {
        let found = match key.run_mode {
            RunMode::PerformLayout => self.performed.as_deref().filter(|entry| entry.0 == *key),
            _ => self.measured.iter().find(|entry| entry.0 == *key),
        };
        found.map(|entry| entry.1.clone())
    }

    pub(super) fn store(&mut self, key: LayoutInput, output: LayoutOutput) {
        if key.run_mode == RunMode::PerformLayout {
            self.performed = Some(Box::new((key, output)));
            return;
        }
        if self.measured.len() == MEASUREMENTS {
            self.measured.remove(0);
        }
        self.measured.push((key, output));
    }

    /// For when the boxes inside no longer lie where the last layout put them.
    pub(super) fn forget_performed(&mut self) {
        self.performed = None;
    }

    pub fn clear(&mut self) {
        self.performed = None;
        self.measured.clear();
    }
}
