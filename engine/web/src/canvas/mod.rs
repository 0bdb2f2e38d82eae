//! <https://html.spec.whatwg.org/multipage/canvas.html>. There is a 2D and a bitmap context, and no WebGL.

mod attributes;
mod context;
mod element;
mod image_bitmap;
mod image_data;
mod offscreen;
mod path;
mod sources;
mod styles;
mod text;

use tine_js::AnyGc;
use tine_layout::scene::{Encoding, Surface};

use self::context::{CanvasRenderingContext2D, Context2D, OffscreenCanvasRenderingContext2D};
use self::image_bitmap::ImageBitmapRenderingContext;
use crate::file_api::BlobData;
use crate::prelude::*;

/// The bitmap of an element or an `OffscreenCanvas`.
#[derive(Clone, Default)]
struct Canvas {
    surface: Surface,
    /// Whether pixels from another origin have been drawn on it.
    is_tainted: Rc<Cell<bool>>,
}

impl Canvas {
    fn check_origin(&self) -> Result<()> {
        let tainted = || Throw::dom("SecurityError", "The canvas has been tainted by cross-origin data.");
        if self.is_tainted.get() { Err(tainted()) } else { Ok(()) }
    }

    /// <https://html.spec.whatwg.org/#a-serialisation-of-the-bitmap-as-a-file>. `None` if it has no pixels.
    fn to_file(&self, kind: Option<String>, quality: Option<f64>) -> Result<Option<BlobData>> {
        self.check_origin()?;
        let quality = quality.filter(|quality| (0.0..=1.0).contains(quality)).unwrap_or(0.92);
        let (kind, encoding) = match &*kind.unwrap_or_default().to_ascii_lowercase() {
            "image/jpeg" => ("image/jpeg", Encoding::Jpeg { quality: (quality * 100.0).round() as u8 }),
            "image/webp" => ("image/webp", Encoding::WebP),
            _ => ("image/png", Encoding::Png),
        };
        Ok(self
            .surface
            .snapshot()
            .and_then(|bitmap| bitmap.encode(encoding).ok())
            .map(|file| BlobData::new(file, kind)))
    }
}

/// The one context that a canvas can have.
#[derive(Default, Trace)]
struct ContextSlot {
    context: RefCell<Option<AnyGc>>,
}

impl ContextSlot {
    fn get(&self, realm: Realm, owner: AnyGc, canvas: &Canvas, kind: &str, options: Value) -> Result<Option<AnyGc>> {
        if self.context.borrow().is_none() {
            let options = if options.as_object().is_some() { options } else { Value::UNDEFINED };
            let made = match kind {
                "2d" => {
                    let is_element = owner.cast::<Element>().is_some();
                    let base = Context2D::new(owner, canvas.clone(), FromJs::from_js(realm, options)?);
                    match is_element {
                        true => Gc::new(CanvasRenderingContext2D { base }).as_any().clone(),
                        false => Gc::new(OffscreenCanvasRenderingContext2D { base }).as_any().clone(),
                    }
                }
                "bitmaprenderer" => Gc::new(ImageBitmapRenderingContext::new(owner, canvas.clone())).as_any().clone(),
                _ => return Ok(None),
            };
            self.context.borrow_mut().get_or_insert(made);
        }
        let own_kind = if self.flat().is_some() { "2d" } else { "bitmaprenderer" };
        Ok(self.context.borrow().clone().filter(|_| kind == own_kind))
    }

    fn flat(&self) -> Option<Gc<Context2D>> {
        self.context.borrow().as_ref()?.cast()
    }

    fn is_empty(&self) -> bool {
        self.context.borrow().is_none()
    }

    /// Gives a canvas a size, which clears it and resets its context.
    fn resize(&self, canvas: &Canvas, width: u32, height: u32) {
        canvas.surface.resize(tine_layout::Size::new(width.into(), height.into()));
        canvas.is_tainted.set(false);
        self.flat().into_iter().for_each(|context| context.reset());
    }
}

fn are_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

fn index_size_error<T>(message: &str) -> Result<T> {
    Err(Throw::dom("IndexSizeError", message))
}

/// Some arguments in a row, as numbers.
fn numbers<const COUNT: usize>(call: &Call, first: usize) -> Result<[f64; COUNT]> {
    call.require(first + COUNT)?;
    let mut numbers = [0.0; COUNT];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = call.convert(first + index)?;
    }
    Ok(numbers)
}

/// Adds methods that take only numbers, and do nothing if one is not finite.
macro_rules! numeric_methods {
    ($interface:ty, |$this:ident| { $($name:ident($($argument:ident),*) $body:block)* }) => {
        extend!($interface, |members| {$(
            members.method(stringify!($name), [$(stringify!($argument)),*].len(), |call| {
                let ($this, all @ [$($argument),*]) = (call.this::<$interface>()?, $crate::canvas::numbers(call, 0)?);
                if $crate::canvas::are_finite(&all) $body
                Ok(Value::UNDEFINED)
            });
        )*});
    };
}

use numeric_methods;
