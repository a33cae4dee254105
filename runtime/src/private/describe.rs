//! What a schema says of the user's formats, codecs and contexts.

use core::marker::PhantomData;

use crate::operand::IntCodec;
use crate::schema::{Coding, FormatSchema};
use crate::set::Format;
use crate::stream::Stream;

/// The schema's description of the format `F`.
pub const fn frame_of<F: Format>() -> FormatSchema {
    FormatSchema {
        unit_bits: F::Stream::UNIT_BITS,
        big_endian: F::Stream::BIG_ENDIAN,
        framing: F::FRAMING,
    }
}

/// `Describe::<C>::CODING` is what the codec `C` says of itself, whatever name it goes by.
pub struct Describe<C>(PhantomData<C>);

impl<C: IntCodec> Describe<C> {
    /// An inherent constant wins over that of [`Undescribed`], where its bound holds.
    pub const CODING: Option<Coding> = C::__CODING;
}

/// The answer of [`Describe`] for any other codec.
pub trait Undescribed {
    /// Nothing is known.
    const CODING: Option<Coding> = None;
}

impl<C> Undescribed for Describe<C> {}

/// `DefaultOf::<C>::NEW` makes the default of `C`, if it has one.
pub struct DefaultOf<C>(PhantomData<C>);

impl<C: Default> DefaultOf<C> {
    /// An inherent constant wins over that of [`NoDefault`], where its bound holds.
    pub const NEW: Option<fn() -> C> = Some(C::default);
}

/// The answer of [`DefaultOf`] for any other type.
pub trait NoDefault<C> {
    /// There is no default.
    const NEW: Option<fn() -> C> = None;
}

impl<C> NoDefault<C> for DefaultOf<C> {}
