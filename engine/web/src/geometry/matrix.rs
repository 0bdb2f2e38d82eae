//! <https://drafts.fxtf.org/geometry/#DOMMatrix>

use euclid::default::Transform3D;
use euclid::{Angle, vec3};
use style::properties::PropertyDeclaration;
use tine_js::LazyGlobal;

use super::point::{DOMPoint, DOMPointInit};
use super::{numbers, to_json};
use crate::html::structured_clone::serializable_by_copy;
use crate::prelude::*;

const NAMES: [(&str, usize); 22] = [
    ("a", 0),
    ("b", 1),
    ("c", 4),
    ("d", 5),
    ("e", 12),
    ("f", 13),
    ("m11", 0),
    ("m12", 1),
    ("m13", 2),
    ("m14", 3),
    ("m21", 4),
    ("m22", 5),
    ("m23", 6),
    ("m24", 7),
    ("m31", 8),
    ("m32", 9),
    ("m33", 10),
    ("m34", 11),
    ("m41", 12),
    ("m42", 13),
    ("m43", 14),
    ("m44", 15),
];

/// The indices of the numbers that a matrix in two dimensions has.
const FLAT: [usize; 6] = [0, 1, 4, 5, 12, 13];

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    transform: Transform3D<f64>,
    is_flat: bool,
}

impl Matrix {
    fn new(transform: Transform3D<f64>) -> Matrix {
        Matrix { transform, is_flat: transform.is_2d() }
    }

    fn from_numbers(numbers: &[f64]) -> Result<Matrix> {
        match (numbers, numbers.try_into()) {
            (&[a, b, c, d, e, f], _) => Ok(Matrix::new(Transform3D::new_2d(a, b, c, d, e, f))),
            (_, Ok(all)) => Ok(Matrix { transform: Transform3D::from_array(all), is_flat: false }),
            _ => Err(Throw::type_error("A matrix takes 6 or 16 numbers.")),
        }
    }

    fn parse(realm: Realm, text: &str) -> Result<Matrix> {
        let css = format!("transform: {}", if text.is_empty() { "none" } else { text });
        let window = realm.global_native::<Window>();
        let window =
            window.ok_or_else(|| Throw::type_error("DOMMatrix can't be constructed with strings on workers."))?;
        let block = dom().parse_declarations(window.document().id, &css);
        let parsed = match block.read_with(&dom().style_lock().read()).declarations() {
            [PropertyDeclaration::Transform(list)] if !text.contains(';') => list.to_transform_3d_matrix_f64(None).ok(),
            _ => None,
        };
        let (transform, is_deep) =
            parsed.ok_or_else(|| Throw::dom("SyntaxError", format!("Failed to parse '{text}'.")))?;
        Ok(Matrix { transform, is_flat: !is_deep })
    }

    fn construct(realm: Realm, init: Option<Either<Vec<f64>, String>>) -> Result<Matrix> {
        match init {
            None => Ok(Matrix::new(Transform3D::identity())),
            Some(Either::Left(numbers)) => Matrix::from_numbers(&numbers),
            Some(Either::Right(text)) => Matrix::parse(realm, &text),
        }
    }

    /// `inner` applies to a point first.
    fn times(self, inner: Matrix) -> Matrix {
        Matrix { transform: inner.transform.then(&self.transform), is_flat: self.is_flat && inner.is_flat }
    }

    fn then(self, inner: Transform3D<f64>) -> Matrix {
        self.times(Matrix::new(inner))
    }

    fn scale(self, [x, y, z]: [f64; 3], origin: [f64; 3]) -> Matrix {
        let origin = vec3(origin[0], origin[1], origin[2]);
        self.then(Transform3D::identity().then_translate(-origin).then_scale(x, y, z).then_translate(origin))
    }

    fn rotate(self, [x, y, z]: [f64; 3], degrees: f64) -> Matrix {
        let Some(axis) = euclid::default::Vector3D::new(x, y, z).try_normalize().filter(|_| degrees != 0.0) else {
            return self;
        };
        self.then(Transform3D::rotation(axis.x, axis.y, axis.z, Angle::degrees(degrees)))
    }

    pub fn apply(self, point: [f64; 4]) -> DOMPoint {
        let rows = self.transform.to_arrays();
        DOMPoint::new(std::array::from_fn(|column| (0..4).map(|row| point[row] * rows[row][column]).sum()))
    }
}

/// <https://drafts.fxtf.org/geometry/#dommatrixinit-dictionary>
pub(super) struct MatrixInit(pub Matrix);

impl FromJs for MatrixInit {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<MatrixInit> {
        let (mut given, mut says_flat) = ([None::<f64>; 16], None);
        if !value.is_nullish() {
            let source = Object::from_js(realm, value)?;
            says_flat = source.get::<Option<bool>>(realm, "is2D")?;
            for (name, index) in NAMES {
                let Some(number) = source.get::<Option<f64>>(realm, name)? else { continue };
                if given[index]
                    .replace(number)
                    .is_some_and(|alias| alias != number && !(alias.is_nan() && number.is_nan()))
                {
                    return Err(Throw::type_error(format!("'{name}' differs from its alias.")));
                }
            }
        }
        let identity = Transform3D::identity().to_array();
        let matrix =
            Matrix::new(Transform3D::from_array(std::array::from_fn(|index| given[index].unwrap_or(identity[index]))));
        match says_flat {
            Some(true) if !matrix.is_flat => Err(Throw::type_error("'is2D' is set on a matrix in three dimensions.")),
            _ => Ok(MatrixInit(Matrix { is_flat: says_flat.unwrap_or(matrix.is_flat), ..matrix })),
        }
    }
}

/// <https://drafts.fxtf.org/geometry/#dictdef-dommatrix2dinit>
pub struct FlatMatrixInit(pub tine_layout::Affine);

impl FromJs for FlatMatrixInit {
    const OPTIONAL: bool = true;

    fn from_js(realm: Realm, value: Value) -> Result<FlatMatrixInit> {
        let all = MatrixInit::from_js(realm, value)?.0.transform.to_array();
        Ok(FlatMatrixInit(tine_layout::Affine::new(FLAT.map(|index| all[index]))))
    }
}

#[derive(Native, Clone)]
pub struct DOMMatrixReadOnly {
    numbers: Cell<[f64; 16]>,
    is_flat: Cell<bool>,
}

#[derive(Native, Clone)]
pub struct DOMMatrix {
    base: DOMMatrixReadOnly,
}

impl From<Matrix> for DOMMatrixReadOnly {
    fn from(matrix: Matrix) -> Self {
        DOMMatrixReadOnly { numbers: matrix.transform.to_array().into(), is_flat: matrix.is_flat.into() }
    }
}

impl From<Matrix> for DOMMatrix {
    fn from(matrix: Matrix) -> Self {
        DOMMatrix { base: matrix.into() }
    }
}

impl From<tine_layout::Affine> for DOMMatrix {
    fn from(transform: tine_layout::Affine) -> Self {
        let [a, b, c, d, e, f] = transform.as_coeffs();
        Matrix::new(Transform3D::new_2d(a, b, c, d, e, f)).into()
    }
}

impl DOMMatrixReadOnly {
    fn get(&self) -> Matrix {
        Matrix { transform: Transform3D::from_array(self.numbers.get()), is_flat: self.is_flat.get() }
    }

    fn set(&self, matrix: Matrix) {
        self.numbers.set(matrix.transform.to_array());
        self.is_flat.set(matrix.is_flat);
    }

    fn put(&self, index: usize, number: f64) {
        self.numbers.as_array_of_cells()[index].set(number);
        self.is_flat.set(self.is_flat.get() && self.get().transform.is_2d());
    }
}

numbers!(DOMMatrixReadOnly, DOMMatrix, NAMES);

fn number(call: &Call, index: usize, default: f64) -> Result<f64> {
    Ok(call.convert::<Option<f64>>(index)?.unwrap_or(default))
}

fn vector(call: &Call, first: usize) -> Result<[f64; 3]> {
    Ok([number(call, first, 0.0)?, number(call, first + 1, 0.0)?, number(call, first + 2, 0.0)?])
}

type Operation = fn(Matrix, &Call) -> Result<Matrix>;

/// The name of the method that makes a new matrix, and of the one that changes its own. Either may be missing.
const OPERATIONS: [(&str, &str, Operation); 15] = [
    ("translate", "translateSelf", |own, call| {
        vector(call, 0).map(|[x, y, z]| own.then(Transform3D::translation(x, y, z)))
    }),
    ("scale", "scaleSelf", |own, call| {
        let x = number(call, 0, 1.0)?;
        Ok(own.scale([x, number(call, 1, x)?, number(call, 2, 1.0)?], vector(call, 3)?))
    }),
    ("scaleNonUniform", "", |own, call| Ok(own.scale([number(call, 0, 1.0)?, number(call, 1, 1.0)?, 1.0], [0.0; 3]))),
    ("scale3d", "scale3dSelf", |own, call| Ok(own.scale([number(call, 0, 1.0)?; 3], vector(call, 1)?))),
    ("rotate", "rotateSelf", |own, call| {
        let [x, y, z] = vector(call, 0)?;
        let [x, y, z] =
            if call.argument(1).is_undefined() && call.argument(2).is_undefined() { [0.0, 0.0, x] } else { [x, y, z] };
        Ok(own.rotate([0.0, 0.0, 1.0], z).rotate([0.0, 1.0, 0.0], y).rotate([1.0, 0.0, 0.0], x))
    }),
    ("rotateFromVector", "rotateFromVectorSelf", |own, call| {
        vector(call, 0).map(|[x, y, _]| own.rotate([0.0, 0.0, 1.0], y.atan2(x).to_degrees()))
    }),
    ("rotateAxisAngle", "rotateAxisAngleSelf", |own, call| Ok(own.rotate(vector(call, 0)?, number(call, 3, 0.0)?))),
    ("skewX", "skewXSelf", |own, call| {
        Ok(own.then(Transform3D::skew(Angle::degrees(number(call, 0, 0.0)?), Angle::zero())))
    }),
    ("skewY", "skewYSelf", |own, call| {
        Ok(own.then(Transform3D::skew(Angle::zero(), Angle::degrees(number(call, 0, 0.0)?))))
    }),
    ("multiply", "multiplySelf", |own, call| Ok(own.times(call.convert::<MatrixInit>(0)?.0))),
    ("", "preMultiplySelf", |own, call| Ok(call.convert::<MatrixInit>(0)?.0.times(own))),
    ("flipX", "", |own, _| Ok(own.then(Transform3D::scale(-1.0, 1.0, 1.0)))),
    ("flipY", "", |own, _| Ok(own.then(Transform3D::scale(1.0, -1.0, 1.0)))),
    ("inverse", "invertSelf", |own, _| {
        own.transform
            .inverse()
            .map_or(Matrix::from_numbers(&[f64::NAN; 16]), |transform| Ok(Matrix { transform, ..own }))
    }),
    ("", "setMatrixValue", |_, call| Matrix::parse(call.realm(), &call.convert::<String>(0)?)),
];

extend!(DOMMatrixReadOnly, |members| for (name, _, operate) in
    OPERATIONS.into_iter().filter(|entry| !entry.0.is_empty())
{
    members.method(name, 0, move |call| {
        Ok(DOMMatrix::from(operate(call.this::<DOMMatrixReadOnly>()?.get(), call)?).to_js(call.realm()))
    });
});

extend!(DOMMatrix, |members| for (_, name, operate) in OPERATIONS.into_iter().filter(|entry| !entry.1.is_empty()) {
    members.method(name, 0, move |call| {
        let this = call.this::<DOMMatrix>()?;
        this.set(operate(this.get(), call)?);
        Ok(call.this_value())
    });
});

macro_rules! constructors {
    ($($interface:ident)*) => {$(
        #[interface]
        impl $interface {
            #[constructor]
            fn construct(realm: Realm, init: Option<Either<Vec<f64>, String>>) -> Result<Self> {
                Matrix::construct(realm, init).map(Into::into)
            }

            fn from_matrix(other: MatrixInit) -> Self {
                other.0.into()
            }

            fn from_float32_array(numbers: Vec<f64>) -> Result<Self> {
                Matrix::from_numbers(&numbers).map(Into::into)
            }

            fn from_float64_array(numbers: Vec<f64>) -> Result<Self> {
                Matrix::from_numbers(&numbers).map(Into::into)
            }
        }
    )*};
}

constructors!(DOMMatrixReadOnly DOMMatrix);

submit!(LazyGlobal { name: "WebKitCSSMatrix", create: |realm| Ok(realm.constructor::<DOMMatrix>().value()) });

impl DOMMatrixReadOnly {
    fn typed_array(&self, realm: Realm, kind: &'static str) -> Result<Object> {
        realm.global().get::<Object>(realm, kind)?.construct(realm, &[Object::array(realm, self.numbers.get()).value()])
    }
}

#[interface]
impl DOMMatrixReadOnly {
    #[get("is2D")]
    fn is_two_dimensional(&self) -> bool {
        self.is_flat.get()
    }

    #[get]
    fn is_identity(&self) -> bool {
        self.get().transform == Transform3D::identity()
    }

    fn transform_point(&self, point: DOMPointInit) -> DOMPoint {
        self.get().apply(point.numbers())
    }

    #[method("toFloat32Array")]
    fn float32_array(&self, realm: Realm) -> Result<Object> {
        self.typed_array(realm, "Float32Array")
    }

    #[method("toFloat64Array")]
    fn float64_array(&self, realm: Realm) -> Result<Object> {
        self.typed_array(realm, "Float64Array")
    }

    #[method("toString")]
    fn serialize(&self, realm: Realm) -> Result<String> {
        let all = self.numbers.get();
        if !all.iter().all(|number| number.is_finite()) {
            return Err(Throw::dom("InvalidStateError", "The matrix holds a number that is not finite."));
        }
        let (name, numbers) = if self.is_flat.get() {
            ("matrix", FLAT.map(|index| all[index]).to_vec())
        } else {
            ("matrix3d", all.to_vec())
        };
        let numbers: Result<Vec<String>> =
            numbers.into_iter().map(|number| String::from_js(realm, Value::number(number))).collect();
        Ok(format!("{name}({})", numbers?.join(", ")))
    }

    #[method("toJSON")]
    fn json(&self, realm: Realm) -> Object {
        let numbers = to_json(realm, NAMES.map(|(name, index)| (name, self.numbers.get()[index])));
        numbers.with(realm, "is2D", self.is_flat.get()).with(realm, "isIdentity", self.is_identity())
    }
}

serializable_by_copy!(DOMMatrix, DOMMatrixReadOnly);
