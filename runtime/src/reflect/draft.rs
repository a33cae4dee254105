//! A value, built from its parts as the schema asks for them.

use core::fmt;

use crate::error::{Error, ErrorKind};
use crate::reflect::{Reborrow, Recorder, Scalar, Value};
use crate::schema::{Class, Field, Kind, Schema, Variant, field_at, unknown_bits, variant_at};
use crate::stream::{MOST_DEPTH, Stored, TOO_DEEP, out_of_range};

/// Gives the parts of a value, in the order in which a visitor would see them. See [`Draft`].
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait OperandSource {
    /// What stops the building. Every method can return it.
    type Error: From<Error>;

    /// A number, string or the like, of this `kind`. For a branch target, it is the stored number.
    /// For a body it is the bytes, and unless there are none, the parts of its context follow.
    fn scalar(&mut self, kind: Kind) -> Result<Scalar<'_>, Self::Error>;

    /// Starts a derived value, and gives the index of its variant. That of a struct is 0.
    fn enter(&mut self, schema: &'static Schema) -> Result<usize, Self::Error>;

    /// All the bits of the mask just entered. The parameters of those that are set follow as fields.
    fn flags(&mut self, schema: &'static Schema) -> Result<u64, Self::Error>;

    /// Whether the `Option` or list of this `kind` has a value after the first `taken`.
    fn has_more(&mut self, kind: Kind, taken: usize) -> Result<bool, Self::Error>;

    /// Says that the parts of this field come next.
    #[inline]
    fn field(&mut self, field: &'static Field) {}
}

/// Builds typed values, and is where their lists and strings live. Use one for many values.
///
/// ```
/// use opcodec::reflect::{Draft, OperandSource};
/// use opcodec::schema::{Kind, Schema};
/// use opcodec::{Bytes, Error, Instruction, List, Scalar};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// struct Call<'a> { callee: u16, #[op(count = u8)] args: List<'a, u8> }
///
/// struct Count(u64);
///
/// impl OperandSource for Count {
///     type Error = Error;
///
///     fn scalar(&mut self, _: Kind) -> Result<Scalar<'_>, Error> {
///         self.0 += 1;
///         Ok(Scalar::Unsigned(self.0))
///     }
///
///     fn enter(&mut self, _: &'static Schema) -> Result<usize, Error> { Ok(0) }
///     fn flags(&mut self, _: &'static Schema) -> Result<u64, Error> { Ok(0) }
///     fn has_more(&mut self, _: Kind, taken: usize) -> Result<bool, Error> { Ok(taken < 2) }
/// }
///
/// let mut draft = Draft::new();
/// assert_eq!(draft.build::<Call, _>(&mut Count(0))?.to_string(), "Call 1, [2, 3]");
/// assert!(draft.build::<Call, _>(&mut Count(254)).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct Draft {
    /// Holds what it would after a visit of the value.
    pub(crate) recorder: Recorder,
    /// How many recursive values the next part lies inside.
    pub(crate) depth: u8,
}

const OTHER_KIND: Error = Error::invalid("the operand is of another kind");

impl Draft {
    /// An empty draft.
    pub fn new() -> Self {
        Self::default()
    }

    /// The value whose parts `source` gives.
    ///
    /// # Errors
    ///
    /// The source's error, or one for a part that its type cannot hold.
    pub fn build<T: Value + Reborrow, S: OperandSource>(
        &mut self,
        source: &mut S,
    ) -> Result<T::At<'_>, S::Error> {
        self.recorder.bytes.clear();
        self.fill(T::KIND, source)?;
        Ok(self.finish::<T>()?)
    }

    pub(crate) fn finish<T: Reborrow>(&self) -> Result<T::At<'_>, Error> {
        self.finish_with(T::__rebuild)
    }

    #[inline]
    pub(crate) fn finish_with<'d, T>(
        &'d self,
        rebuild: impl FnOnce(&mut Stored<'d>) -> Option<T>,
    ) -> Result<T, Error> {
        let reason = "an operand's type cannot hold its value: a string is not UTF-8, say";
        rebuild(&mut Stored::new(&self.recorder.bytes)).ok_or(Error::invalid(reason))
    }

    pub(crate) fn fill<S: OperandSource>(
        &mut self,
        kind: Kind,
        source: &mut S,
    ) -> Result<(), S::Error> {
        match kind {
            Kind::Derived(schema) => self.fill_derived(schema, source),
            Kind::Optional(inner) => {
                let is_present = source.has_more(kind, 0)?;
                self.number(is_present.into());
                if is_present { self.fill(*inner, source) } else { Ok(()) }
            }
            Kind::List(element) => {
                let (start, mut count) = (self.open_list(), 0);
                while source.has_more(kind, count)? {
                    self.fill(*element, source)?;
                    count += 1;
                }
                self.close_list(start, count);
                Ok(())
            }
            Kind::Array { element, length } => {
                self.number(length as u64);
                (0..length).try_for_each(|_| self.fill(*element, source))
            }
            Kind::Recursive(inner) => self.deeper(|draft| draft.fill(inner(), source))?,
            Kind::Body(body) => {
                let Scalar::Bytes(code) = source.scalar(kind)? else {
                    return Err(OTHER_KIND.into());
                };
                let has_context = !code.is_empty();
                self.start_body();
                self.bytes(code);
                self.number(has_context.into());
                if has_context { self.fill(body.context, source) } else { Ok(()) }
            }
            _ => Ok(self.scalar(kind, source.scalar(kind)?)?),
        }
    }

    /// Runs `fill` one level deeper, unless that is past the limit.
    pub(crate) fn deeper<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> Result<T, Error> {
        if self.depth >= MOST_DEPTH {
            return Err(TOO_DEEP.into());
        }
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        Ok(outcome)
    }

    /// What comes before a body's bytes, and the `Option` of its context.
    pub(crate) fn start_body(&mut self) {
        self.number(0);
        self.number(0);
    }

    fn fill_derived<S: OperandSource>(
        &mut self,
        schema: &'static Schema,
        source: &mut S,
    ) -> Result<(), S::Error> {
        let variant = self.variant(schema, source.enter(schema)?)?;
        if schema.class == Class::Mask {
            return self.mask(schema, source.flags(schema)?, Into::into, |draft, field, kind| {
                source.field(field);
                draft.fill(kind, source)
            });
        }
        if schema.is_kept_width() {
            // A width that the value fills is read back as none, so a source is not asked for one.
            return self.fill(field_at(variant, 0).kind, source).map(|()| self.number(0));
        }
        variant.fields.iter().try_for_each(|field| {
            source.field(field);
            self.fill(field.kind, source)
        })
    }

    #[inline]
    pub(crate) fn number(&mut self, number: u64) {
        let Ok(()) = self.recorder.number(number);
    }

    #[inline]
    pub(crate) fn variant(
        &mut self,
        schema: &'static Schema,
        index: usize,
    ) -> Result<&'static Variant, Error> {
        self.number(index as u64);
        let missing = || ErrorKind::UnknownValue { of: "variant", value: index as u64 }.into();
        schema.variants.get(index).ok_or_else(missing)
    }

    /// A mask's bits, and from `parameter` the parameter of each flag that is set.
    pub(crate) fn mask<E>(
        &mut self,
        schema: &'static Schema,
        bits: u64,
        refuse: impl FnOnce(Error) -> E,
        mut parameter: impl FnMut(&mut Self, &'static Field, Kind) -> Result<(), E>,
    ) -> Result<(), E> {
        let (fields, unknown) = (variant_at(schema, 0).fields, unknown_bits(schema, bits));
        if unknown != 0 && fields.iter().all(|field| field.bit.is_some()) {
            return Err(refuse(ErrorKind::UnknownBits { of: schema.name, bits: unknown }.into()));
        }
        self.number(bits);
        for field in fields {
            let (Some(bit), Kind::Optional(kind)) = (field.bit, field.kind) else { continue };
            self.number(bits >> bit & 1);
            if bits >> bit & 1 != 0 {
                parameter(self, field, *kind)?;
            }
        }
        Ok(())
    }

    /// Leaves room for a short count, and gives its place.
    #[inline]
    pub(crate) fn open_list(&mut self) -> usize {
        self.recorder.bytes.push(0);
        self.recorder.bytes.len() - 1
    }

    pub(crate) fn close_list(&mut self, start: usize, count: usize) {
        if let (Some(place), Ok(short @ ..0x80)) =
            (self.recorder.bytes.get_mut(start), count.try_into())
        {
            *place = short;
            return;
        }
        let mut long = Self::new();
        long.number(count as u64);
        self.recorder.bytes.splice(start..=start, long.recorder.bytes);
    }

    /// An integer or the number of a branch target, inside any newtypes that `kind` has.
    #[inline]
    pub(crate) fn integer(&mut self, mut kind: Kind, value: i128) -> Result<(), Error> {
        while let Some(inner) = kind.inside_newtype() {
            self.number(0);
            kind = inner;
        }
        let (bits, is_signed) = match kind {
            Kind::Unsigned { bits: 128 } if value < 0 => {
                return Err(Error::invalid("the number cannot be negative"));
            }
            Kind::Unsigned { bits: 128 } | Kind::Signed { bits: 128 } => {
                let Ok(()) = self.recorder.wide(value as u128);
                return Ok(());
            }
            Kind::Unsigned { bits } => (bits, false),
            Kind::Signed { bits } => (bits, true),
            Kind::Target(addressing) => {
                self.number(0);
                (addressing.bits, addressing.signed)
            }
            _ => return Err(OTHER_KIND),
        };
        self.number(fitted(value, bits, is_signed)?);
        Ok(())
    }

    #[inline]
    pub(crate) fn scalar(&mut self, kind: Kind, scalar: Scalar<'_>) -> Result<(), Error> {
        match (kind, scalar) {
            (_, Scalar::Unsigned(value)) => return self.integer(kind, value.into()),
            (_, Scalar::Signed(value)) => return self.integer(kind, value.into()),
            (_, Scalar::Signed128(value)) => return self.integer(kind, value),
            (Kind::Unsigned { bits: 128 }, Scalar::Unsigned128(value)) => {
                _ = self.recorder.wide(value)
            }
            (_, Scalar::Unsigned128(value)) => {
                let value = value
                    .try_into()
                    .map_err(|_| Error::invalid("the number is too large for its type"))?;
                return self.integer(kind, value);
            }
            (Kind::Bool, Scalar::Bool(value)) => self.number(value.into()),
            (Kind::Float { bits: 32 }, Scalar::F32(value)) => self.number(value.to_bits().into()),
            (Kind::Float { bits: 64 }, Scalar::F64(value)) => self.number(value.to_bits()),
            (Kind::Text, Scalar::Text(text)) => self.bytes(text.as_bytes()),
            (Kind::Bytes, Scalar::Bytes(bytes)) => self.bytes(bytes),
            _ => return Err(OTHER_KIND),
        }
        Ok(())
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let Ok(()) = self.recorder.byte_string(bytes);
    }

    #[cfg(feature = "serde")]
    pub(crate) fn append(&mut self, part: &Self) {
        self.recorder.bytes.extend_from_slice(&part.recorder.bytes);
    }
}

/// The bits that a recording has for `value`, if an integer of this width and sign holds it.
#[inline]
pub(crate) fn fitted(value: i128, bits: u32, is_signed: bool) -> Result<u64, Error> {
    let least = if is_signed { -(1 << bits >> 1) } else { 0 };
    if (least..least + (1 << bits)).contains(&value) {
        Ok(value as u64)
    } else {
        Err(too_wide(value, bits))
    }
}

#[cold]
fn too_wide(value: i128, bits: u32) -> Error {
    if (i128::from(i64::MIN)..=u64::MAX.into()).contains(&value) {
        out_of_range(value, bits)
    } else {
        Error::invalid("the number does not fit in 64 bits")
    }
}

impl fmt::Debug for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draft").finish_non_exhaustive()
    }
}
