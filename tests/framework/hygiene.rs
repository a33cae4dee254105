//! Generated code depends on no name around it, and takes none of the user's.

use opcodec::{Instruction, List};

/// One item of each class, with every attribute that generates code of its own.
macro_rules! declare_all {
    ($($runtime:ident)::+) => {
        /// A context.
        #[derive(Debug, Clone, Copy, Default)]
        pub struct State(pub ::core::primitive::u8);

        impl $($runtime)::+::Context for State {}

        /// A newtype.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, ::opcodec::Operand)]
        #[op(crate = $($runtime)::+)]
        pub struct Reg(pub ::core::primitive::u8);

        /// An enum.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, ::opcodec::Operand)]
        #[op(crate = $($runtime)::+)]
        pub enum Mode {
            /// Known.
            Fast(#[op(fold = 0..2, escape)] Reg),
            /// Unknown.
            #[op(unknown)]
            Other(Reg),
        }

        /// A mask.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, ::opcodec::Operand)]
        #[op(crate = $($runtime)::+, mask = ::core::primitive::u8)]
        pub struct Flags {
            hot: ::core::primitive::bool,
            mode: ::core::option::Option<Mode>,
            #[op(unknown)]
            other: Reg,
        }

        /// A set.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, ::opcodec::Instruction)]
        #[op(crate = $($runtime)::+, format = ::opcodec::ToEnd<::opcodec::Bytes>)]
        #[op(context = State, data = Reg)]
        pub enum Op<'a> {
            /// Known.
            #[op(versions = 1.., data = Reg(1), then = cx.0 = _0.0)]
            Set(Reg, #[op(when = _0.0 > cx.0)] ::core::option::Option<Flags>),
            /// Unknown.
            #[op(unknown, fallback)]
            Other(Reg, ::opcodec::List<'a, Reg>),
        }
    };
}

/// Nothing is in scope but what the items need themselves.
#[no_implicit_prelude]
pub mod no_prelude {
    use ::core::prelude::v1::{Clone, Copy, Debug, Default, Eq, PartialEq};
    use ::opcodec as renamed;

    declare_all!(renamed);
}

/// The usual names mean something else.
#[allow(dead_code, non_camel_case_types, unused_macros, reason = "these exist to be in the way")]
pub mod shadowed {
    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    macro_rules! panic {
        () => {};
    }

    shadow!(Result Option Ok Err Some None Error Reader Writer Value core std fmt);
    shadow!(u8 u16 u32 u64 usize i128 bool str);
    declare_all!(opcodec_again);
    use ::opcodec as opcodec_again;
}

/// Public, so that lints about exported items apply.
#[deny(
    warnings,
    let_underscore,
    rust_2018_idioms,
    unused,
    missing_copy_implementations,
    missing_debug_implementations,
    missing_docs,
    single_use_lifetimes,
    trivial_casts,
    trivial_numeric_casts,
    unused_lifetimes,
    unused_qualifications,
    unused_results,
    clippy::pedantic,
    clippy::nursery,
    clippy::indexing_slicing,
    clippy::as_conversions
)]
pub mod strict_lints {
    declare_all!(opcodec);

    #[derive(Debug, Clone, Copy, opcodec::Operand)]
    struct Private(u8);

    /// Its visitor has to name a private type.
    #[derive(Debug, Clone, Copy, opcodec::Instruction)]
    #[op(format = opcodec::Bytes)]
    pub struct Public(Private);
}

#[test]
fn the_same_code_works_in_hostile_surroundings() {
    macro_rules! check {
        ($($module:ident)*) => {$({
            use $module::{Op, Reg};
            assert_bytes!(Op::Other(Reg(9), List::new(&[Reg(1)])) => [9, 1]);
            assert_eq!(Op::decode(&[0, 1, 3, 1]).unwrap().to_string(), "Set 1, hot|mode(Fast(1))");
        })*};
    }
    check!(no_prelude shadowed strict_lints);
}

#[test]
fn fields_can_have_any_name() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = opcodec::Bytes)]
    struct Op {
        reader: u8,
        writer: u8,
        cx: u8,
        r#type: u8,
        #[op(len = cx + r#type)]
        value: Vec<u8>,
    }

    let op = Op { reader: 7, writer: 8, cx: 1, r#type: 1, value: vec![5, 6] };
    assert_eq!(op.variant().fields[3].name, "type");
    assert_bytes!(op => [0, 7, 8, 1, 1, 5, 6]);
}

#[test]
#[allow(
    non_camel_case_types,
    clippy::upper_case_acronyms,
    clippy::enum_variant_names,
    reason = "the names are the test"
)]
fn variants_can_have_the_names_of_generated_items() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = opcodec::Bytes)]
    enum Op {
        ALL,
        At,
        OpCode,
        Output,
        Format,
        Context,
        Error,
        Otherwise,
        r#loop,
    }

    assert_bytes!(Op::ALL => [0], Op::At => [1], Op::r#loop => [8]);
    assert_eq!((Op::OpCode.opcode(), OpCode::r#loop.name()), (OpCode::OpCode, "loop"));
}

#[test]
fn a_macro_can_supply_any_part() {
    macro_rules! set {
        ($name:ident, $format:ty, $code:expr, $text:literal, $field:ident: $ty:ty, $when:expr) => {
            #[derive(Debug, PartialEq, Instruction)]
            #[op(format = $format, code = $code * 2, name = $text)]
            struct $name {
                $field: u8,
                #[op(when = $when)]
                extra: $ty,
            }
        };
    }
    set!(Load, opcodec::Bytes, 1 + 2, "load", size: Option<u8>, size > 1);

    assert_bytes!(Load { size: 2, extra: Some(9) } => [6, 2, 9]);
    assert_eq!(LoadCode::Load.name(), "load");
}
