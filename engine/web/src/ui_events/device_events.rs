//! <https://w3c.github.io/deviceorientation/>. There are no sensors, so only script fires these.

use crate::dom::events::event_constructor;
use crate::prelude::*;

type Reading = Nullable<f64>;

#[derive(Dictionary, Default)]
struct DeviceOrientationEventInit {
    base: EventInit,
    alpha: Reading,
    beta: Reading,
    gamma: Reading,
    absolute: bool,
}

#[derive(Native)]
struct DeviceOrientationEvent {
    base: Event,
    facts: DeviceOrientationEventInit,
}

impl DeviceOrientationEvent {
    fn new(kind: &str, facts: DeviceOrientationEventInit) -> DeviceOrientationEvent {
        DeviceOrientationEvent { base: Event::new(kind, facts.base), facts }
    }
}

event_constructor!(DeviceOrientationEvent, DeviceOrientationEventInit);
getters!(DeviceOrientationEvent, |event| {
    alpha: event.facts.alpha.0,
    beta: event.facts.beta.0,
    gamma: event.facts.gamma.0,
    absolute: event.facts.absolute,
});

#[derive(Dictionary)]
struct AccelerationInit {
    x: Reading,
    y: Reading,
    z: Reading,
}

#[derive(Native)]
struct DeviceMotionEventAcceleration {
    axes: AccelerationInit,
}

getters!(DeviceMotionEventAcceleration, |this| { x: this.axes.x.0, y: this.axes.y.0, z: this.axes.z.0 });

#[derive(Dictionary)]
struct RotationRateInit {
    alpha: Reading,
    beta: Reading,
    gamma: Reading,
}

#[derive(Native)]
struct DeviceMotionEventRotationRate {
    axes: RotationRateInit,
}

getters!(DeviceMotionEventRotationRate, |this| { alpha: this.axes.alpha.0, beta: this.axes.beta.0, gamma: this.axes.gamma.0 });

#[derive(Dictionary, Default)]
struct DeviceMotionEventInit {
    base: EventInit,
    acceleration: Option<AccelerationInit>,
    acceleration_including_gravity: Option<AccelerationInit>,
    rotation_rate: Option<RotationRateInit>,
    interval: f64,
}

#[derive(Native)]
struct DeviceMotionEvent {
    base: Event,
    acceleration: Option<Gc<DeviceMotionEventAcceleration>>,
    with_gravity: Option<Gc<DeviceMotionEventAcceleration>>,
    rotation_rate: Option<Gc<DeviceMotionEventRotationRate>>,
    interval: f64,
}

impl DeviceMotionEvent {
    fn new(kind: &str, init: DeviceMotionEventInit) -> DeviceMotionEvent {
        let acceleration = |axes| Gc::new(DeviceMotionEventAcceleration { axes });
        DeviceMotionEvent {
            base: Event::new(kind, init.base),
            acceleration: init.acceleration.map(acceleration),
            with_gravity: init.acceleration_including_gravity.map(acceleration),
            rotation_rate: init.rotation_rate.map(|axes| Gc::new(DeviceMotionEventRotationRate { axes })),
            interval: init.interval,
        }
    }
}

event_constructor!(DeviceMotionEvent, DeviceMotionEventInit);
getters!(DeviceMotionEvent, |event| {
    acceleration: event.acceleration.clone(),
    accelerationIncludingGravity: event.with_gravity.clone(),
    rotationRate: event.rotation_rate.clone(),
    interval: event.interval,
});

submit!(crate::dom::events::LegacyEvent {
    names: &["DeviceOrientationEvent"],
    create: || Gc::new(DeviceOrientationEvent::blank()).upcast()
});
submit!(crate::dom::events::LegacyEvent {
    names: &["DeviceMotionEvent"],
    create: || Gc::new(DeviceMotionEvent::blank()).upcast()
});
