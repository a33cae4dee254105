//! What a schema says of the user's formats, codecs and contexts.

use core::marker::PhantomData;

use crate::schema::{Coding, FormatSchema};
use crate::set::Format;
use crate::stream::Stream;
use crate::{Counted, Flagged, IntCodec, Natural, Width, WithSize};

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

impl<C: Described> Describe<C> {
    /// An inherent constant wins over that of [`Undescribed`], where its bound holds.
    pub const CODING: Option<Coding> = C::CODING;
}

/// A codec that the schema can have words for.
pub trait Described {
    /// It is `None` if any part of the codec is a user's.
    const CODING: Option<Coding>;
    /// The same, inside another codec.
    const AS_PART: &'static Option<Coding> = &Self::CODING;
}

impl<C: IntCodec> Described for C {
    const CODING: Option<Coding> = C::__CODING;
}

impl Described for Natural {
    const CODING: Option<Coding> = None;
    const AS_PART: &'static Option<Coding> = &Some(Coding::Natural);
}

impl Described for Width {
    const CODING: Option<Coding> = Some(Coding::Width);
}

impl<N: Described, E: Described> Described for Counted<N, E> {
    const CODING: Option<Coding> = match (N::AS_PART, E::AS_PART) {
        (Some(count), Some(element)) => Some(Coding::Counted { count, element }),
        _ => None,
    };
}

impl<N: Described, E: Described> Described for WithSize<N, E> {
    const CODING: Option<Coding> = match (N::AS_PART, E::AS_PART) {
        (Some(size), Some(value)) => Some(Coding::WithSize { size, value }),
        _ => None,
    };
}

impl<E: Described> Described for Flagged<E> {
    const CODING: Option<Coding> = match E::AS_PART {
        Some(value) => Some(Coding::Flagged(value)),
        None => None,
    };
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
