//! <https://w3c.github.io/geolocation/>. The position is whatever the client emulates.

use std::collections::BTreeMap;

use crate::event_loop::clock;
use crate::html::navigator::Navigator;
use crate::html::rendering::{RenderingStep, Stage};
use crate::html::script;
use crate::permissions::{PermissionState, state_of};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

#[derive(Native)]
struct GeolocationCoordinates {
    position: Position,
}

getters!(GeolocationCoordinates, |coordinates| {
    latitude: coordinates.position.latitude,
    longitude: coordinates.position.longitude,
    accuracy: coordinates.position.accuracy,
    altitude: Value::NULL,
    altitudeAccuracy: Value::NULL,
    heading: Value::NULL,
    speed: Value::NULL,
});

#[derive(Native)]
struct GeolocationPosition {
    coordinates: Gc<GeolocationCoordinates>,
    timestamp: f64,
}

getters!(GeolocationPosition, |position| { coords: &position.coordinates, timestamp: position.timestamp });

#[derive(Native)]
struct GeolocationPositionError {
    code: u16,
    message: &'static str,
}

#[interface]
impl GeolocationPositionError {
    const PERMISSION_DENIED: u16 = 1;
    const POSITION_UNAVAILABLE: u16 = 2;
    const TIMEOUT: u16 = 3;
}

getters!(GeolocationPositionError, |error| { code: error.code, message: error.message });

#[derive(Trace, Clone)]
struct Request {
    on_position: Callback,
    on_error: Option<Callback>,
}

impl Request {
    fn answer(self, window: &Gc<Window>) {
        use GeolocationPositionError as Error;
        let outcome = match window.page().and_then(|page| page.emulation.borrow().position) {
            _ if state_of(window, "geolocation") != PermissionState::Granted => {
                Err(Error { code: Error::PERMISSION_DENIED, message: "User denied Geolocation" })
            }
            None => Err(Error { code: Error::POSITION_UNAVAILABLE, message: "Position unavailable" }),
            Some(position) => Ok(GeolocationPosition {
                coordinates: Gc::new(GeolocationCoordinates { position }),
                timestamp: clock::wall().floor(),
            }),
        };
        window.queue_task(move || {
            match outcome {
                Ok(position) => script::call(&self.on_position, (), |realm| [position.to_js(realm)]),
                Err(error) => {
                    self.on_error.and_then(|on_error| script::call(&on_error, (), |realm| [error.to_js(realm)]))
                }
            };
        });
    }
}

#[derive(Native)]
struct Geolocation {
    window: Gc<Window>,
    watches: RefCell<BTreeMap<u64, Request>>,
    reported: Cell<Option<Position>>,
}

#[interface]
impl Geolocation {
    fn get_current_position(&self, on_position: Callback, on_error: Option<Nullable<Callback>>) {
        Request { on_position, on_error: on_error.and_then(|callback| callback.0) }.answer(&self.window);
    }

    fn watch_position(&self, on_position: Callback, on_error: Option<Nullable<Callback>>) -> u64 {
        let (id, request) =
            (crate::browser::Id::next().0, Request { on_position, on_error: on_error.and_then(|callback| callback.0) });
        self.reported.set(self.window.page().and_then(|page| page.emulation.borrow().position));
        self.watches.borrow_mut().insert(id, request.clone());
        request.answer(&self.window);
        id
    }

    fn clear_watch(&self, id: u64) {
        self.watches.borrow_mut().remove(&id);
    }
}

getters!(Navigator, |navigator| {
    geolocation: navigator.window.attached("geolocation", || {
        Geolocation { window: navigator.window.clone(), watches: RefCell::default(), reported: Cell::default() }
    }),
});

// A change of emulation brings a frame.
submit!(RenderingStep {
    stage: Stage::MediaQueries,
    run: |window| {
        let Some((geolocation, page)) = window.attachment::<Geolocation>("geolocation").zip(window.page()) else {
            return;
        };
        let position = page.emulation.borrow().position;
        if geolocation.reported.replace(position) != position {
            geolocation.watches.borrow().values().for_each(|request| request.clone().answer(window));
        }
    },
});
