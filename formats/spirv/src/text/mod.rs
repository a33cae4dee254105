//! The text of `spirv-dis` and `spirv-as`. It needs the feature `text`.
//!
//! ```
//! use opcodec_spirv::Module;
//! use opcodec_spirv::text::{Assembler, Disassembler};
//!
//! let bytes = Assembler::new().assemble("%f = OpTypeFloat 32  %half = OpConstant %f .5")?;
//! let listing = Disassembler::new().header(false).indent(false).list(&Module::new(&bytes)?)?;
//! assert_eq!(listing, b"%float = OpTypeFloat 32\n%float_0_5 = OpConstant %float 0.5\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembler;
mod disassembler;
mod environment;
mod float;
mod friendly;
mod hex;
mod ids;
mod nesting;
mod number;
mod outline;
mod parser;
mod printer;
mod reorder;
mod tokens;

use opcodec::schema::{Class, Kind, Role, Schema, Variant};

pub use assembler::Assembler;
pub use disassembler::Disassembler;
pub use environment::Environment;
pub use hex::{from_hex, is_hex};

type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

/// What starts the name of a set whose operands are all ids, even if no grammar describes it.
const NON_SEMANTIC: &[u8] = b"NonSemantic.";

/// `Id` is the only operand with a prefix.
#[inline]
const fn is_id(kind: Kind) -> bool {
    matches!(kind, Kind::Derived(Schema { class: Class::Group { prefix }, .. }) if !prefix.is_empty())
}

/// Whether `schema` is that of the type whose kind is `kind`. Each type's schema is one `static`.
#[inline]
fn describes(schema: &Schema, kind: Kind) -> bool {
    matches!(kind, Kind::Derived(own) if core::ptr::eq(own, schema))
}

/// Which word of an instruction is its result. Only a result type can come before it.
#[inline]
fn result_word(variant: &Variant) -> Option<usize> {
    match variant.fields.first()?.role()? {
        Role::Def => Some(1),
        Role::Type => Some(2),
        _ => None,
    }
}

/// A catch-all has no code.
#[inline]
fn code_of(variant: &Variant) -> u32 {
    *variant.encodings[0].codes.start() as u32
}

fn declares_type(variant: &Variant) -> bool {
    result_word(variant).is_some() && crate::generated::spellings::is_of_type(code_of(variant))
}
