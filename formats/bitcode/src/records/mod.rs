//! Typed records: one derived enum for each block of LLVM's IR.
//!
//! Records have grown at their ends from release to release. A field that an older one lacks is an
//! `Option`, operands that a newer one adds are kept in the item's [`tail`](crate::Item::tail), and
//! what cannot be understood is kept as `Unknown`.
//!
//! ```
//! use opcodec::Instruction;
//! use opcodec_bitcode::records::{TypeId, TypeRecord};
//!
//! let operands: [u64; 3] = [12, 4, 7];
//! let vector = TypeRecord::decode(bytemuck::cast_slice(&operands))?;
//! assert_eq!(vector, TypeRecord::Vector { length: 4, element: TypeId(7), scalable: None });
//! assert_eq!(vector.to_string(), "Vector 4, t7");
//! # Ok::<(), opcodec::Error>(())
//! ```

#![allow(missing_docs, reason = "fields and enumerants bear the names that LLVM's manual explains")]
#![allow(clippy::large_enum_variant, reason = "a box would be an allocation for each record")]

/// Enumerations that later releases of LLVM may add to. `Other` keeps a number that is not known.
macro_rules! open_enums {
    ($($(#[$doc:meta])* enum $name:ident { $($variants:tt)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Operand)]
        #[op(tag = u32)]
        #[non_exhaustive]
        pub enum $name {
            $($variants)*
            #[op(unknown)]
            Other(u32),
        }
    )*};
}

mod any;
mod arguments;
mod attribute_kinds;
mod attributes;
mod calls;
mod codecs;
mod constants;
mod control;
mod debug;
mod function;
mod ids;
mod linkage;
mod metadata;
mod module;
mod operators;
mod strings;
mod summary;
mod tables;
mod text;
mod types;

pub use any::*;
pub use arguments::*;
pub use attribute_kinds::*;
pub use attributes::*;
pub use calls::*;
pub use constants::*;
pub use control::*;
pub use debug::*;
pub use function::*;
pub use ids::*;
pub use linkage::*;
pub use metadata::*;
pub use module::*;
pub use operators::*;
pub use summary::*;
pub use tables::*;
pub use text::Text;
pub use types::*;
