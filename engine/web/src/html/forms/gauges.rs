//! <https://html.spec.whatwg.org/#the-progress-element> and <https://html.spec.whatwg.org/#the-meter-element>

use tine_dom::ElementState;

use crate::dom::tree::{ElementSteps, Step};
use crate::html::microsyntax::{format_float, parse_float};
use crate::html::{html_element, reflect};
use crate::prelude::*;
use crate::webidl::finite;

fn number(element: &Element, name: &str) -> Option<f64> {
    parse_float(dom()[element.id].attribute(&name.into())?)
}

fn number_setters<T: Native>(members: &mut Members, names: &[&'static str]) {
    for &name in names {
        members.setter(name, move |call| {
            call.this::<T>()?.upcast::<Element>().put(name.into(), Some(format_float(finite(call.convert(0)?)?)));
            Ok(())
        });
    }
}

html_element!(HTMLProgressElement, ["progress"]);
reflect!(HTMLProgressElement { max: PositiveDouble(1.0) });

impl HTMLProgressElement {
    fn max(&self) -> f64 {
        number(self, "max").filter(|&max| max > 0.0).unwrap_or(1.0)
    }

    fn value(&self) -> f64 {
        number(self, "value").unwrap_or(0.0).clamp(0.0, self.max())
    }
}

getters!(HTMLProgressElement, |bar| {
    value: bar.value(),
    position: if bar.has(&local_name!("value")) { bar.value() / bar.max() } else { -1.0 },
});
extend!(HTMLProgressElement, |members| number_setters::<HTMLProgressElement>(members, &["value"]));

fn follow_progress(element: NodeId, step: Step) {
    if matches!(step, Step::Created | Step::Attribute { .. }) {
        let has_value = dom()[element].attribute(&local_name!("value")).is_some();
        write(|dom| dom.set_state(element, ElementState::INDETERMINATE, !has_value));
    }
}

submit!(ElementSteps { namespace: ns!(html), tags: &["progress"], run: follow_progress });

html_element!(HTMLMeterElement, ["meter"]);

impl HTMLMeterElement {
    fn min(&self) -> f64 {
        number(self, "min").unwrap_or(0.0)
    }

    fn max(&self) -> f64 {
        number(self, "max").unwrap_or(1.0).max(self.min())
    }

    fn point(&self, name: &str, default: f64) -> f64 {
        number(self, name).unwrap_or(default).clamp(self.min(), self.max())
    }
}

getters!(HTMLMeterElement, |meter| {
    value: meter.point("value", 0.0),
    min: meter.min(),
    max: meter.max(),
    low: meter.point("low", f64::MIN),
    high: meter.point("high", f64::MAX).max(meter.point("low", f64::MIN)),
    optimum: meter.point("optimum", meter.min().midpoint(meter.max())),
});
extend!(HTMLMeterElement, |members| {
    number_setters::<HTMLMeterElement>(members, &["value", "min", "max", "low", "high", "optimum"])
});
