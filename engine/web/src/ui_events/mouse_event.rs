use crate::prelude::*;

#[derive(Native)]
pub struct MouseEvent {
    base: Event,
}
