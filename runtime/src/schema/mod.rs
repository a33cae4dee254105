//! What a derive knows about its item, as constant data.
//!
//! ```
//! use opcodec::schema::{Kind, Role};
//! use opcodec::{Bytes, Instruction};
//!
//! #[derive(Instruction)]
//! #[op(format = Bytes)]
//! enum Op {
//!     /// Puts a constant in a register.
//!     #[op(code = 7)]
//!     Load { #[op(def)] dst: u8, value: i32 },
//! }
//!
//! let load = &Op::SCHEMA.variants[0];
//! assert_eq!((load.name, load.doc), ("Load", "Puts a constant in a register."));
//! assert_eq!(load.encodings[0].codes, 7..=7);
//! assert_eq!(load.fields[0].role(), Some(Role::Def));
//! assert!(matches!(load.fields[1].kind, Kind::Signed { bits: 32 }));
//! ```

mod conventions;
mod file;
mod lookup;
mod storage;

use core::ops::RangeInclusive;

#[cfg(feature = "text")]
pub(crate) use conventions::Operator;
pub use conventions::{Conventions, Directive, NumberStyle};
#[cfg(any(feature = "text", feature = "verify"))]
pub(crate) use file::TableKind;
pub use file::{BodyKind, Link};
#[cfg(feature = "alloc")]
pub(crate) use lookup::any_within;
#[cfg(any(feature = "text", feature = "verify", feature = "reference"))]
pub(crate) use lookup::reachable;
#[doc(hidden)]
pub use lookup::{field_at, variant_at};
pub(crate) use lookup::{flags_of, unknown_bits};
pub use storage::{
    Alignment, Coding, FormatSchema, Framing, Length, Presence, Source, Storage, Tag, Versions,
};

/// A derived type: an instruction set or an operand.
#[derive(Debug)]
#[non_exhaustive]
pub struct Schema {
    /// The type's name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// What sort of type it is.
    pub class: Class,
    /// Its variants in the order of declaration. A struct has one.
    pub variants: &'static [Variant],
    /// Whether the context picks the variant, so that no number for it is stored.
    pub selected: bool,
    /// Whether a value can end only where its instruction does.
    pub open_ended: bool,
    /// What tells its variants apart.
    pub tag: Tag,
    /// The format of a set. An operand has none.
    pub frame: Option<FormatSchema>,
    /// The bytes that it starts with, if it is a file.
    pub magic: Option<&'static [u8]>,
    /// Whether each of its numbers has one definition, as a value in SSA form has.
    pub defined_once: bool,
    /// What the text of a set or a file has beside its instructions.
    pub conventions: &'static Conventions,
    /// The other spellings of a set's instructions, and its pseudo-instructions, each as a variant.
    pub spellings: Option<&'static Schema>,
    /// The greatest common divisor of the widths of a set's patterns, if they hold every field, or 0.
    #[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only a listing asks"))]
    pub(crate) granule_bits: u32,
    /// The bits that choose a variant, if the set's catch-all can be shorter than those, or 0.
    pub(crate) lookahead_bits: u32,
}

/// The sort of type that a [`Schema`] describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// Instructions, printed in this syntax.
    Instructions(Syntax),
    /// An operand that is one of several variants.
    Enum,
    /// An operand that is a set of flags.
    Mask,
    /// An operand that is its fields, one after another.
    Group {
        /// The text before the value, such as `r` for a register.
        prefix: &'static str,
    },
}

/// How instructions are printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// `add r0, r1, r2`
    Commas,
    /// `%0 = add %1 %2`: what an instruction defines comes first.
    Assignment,
}

/// One instruction, one enumerant, or the only form of a struct.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variant {
    /// The name in text.
    pub name: &'static str,
    /// Its name, or if others of the same version share that, its name in Rust.
    pub key: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Its operands, in the order of the stream.
    pub fields: &'static [Field],
    /// Its numbers. In each version the first that applies is written, and all are read.
    pub encodings: &'static [Encoding],
    /// Other names for it.
    pub aliases: &'static [&'static str],
    /// Whether control never goes on to the next instruction.
    pub terminator: bool,
    /// Whether it is the catch-all for what no other variant describes.
    pub unknown: bool,
    /// The text of its operands, if `#[op(text = "...")]` gives one.
    pub template: Option<&'static [Piece]>,
    /// Whether its fields can have `name:` before them in text: it has several, or is `labelled`.
    pub labelled: bool,
    /// The condition of its `require`.
    pub requires: Option<&'static str>,
    /// The expression for the units of padding after its operands.
    pub pad: Option<&'static str>,
    /// It starts at a multiple of this many units.
    pub align: u32,
    /// Whether it has a `then`, which changes the context.
    pub has_then: bool,
    /// Where two patterns match the same bits, the higher rank wins.
    pub rank: i128,
    /// Whether it is a spelling that counts only once a directive has turned such spellings on.
    pub is_optional: bool,
}

/// A part of a [`Variant`]'s template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece {
    /// Text that stands as it is.
    Text(&'static str),
    /// The field at this index.
    Field(u16),
    /// This text and then the field at this index, or neither if that is absent or has its default.
    /// For a `bool` it is the text alone.
    Optional(&'static str, u16),
    /// Text that can be left out. A listing has it where the assembler would choose another variant.
    Mark(&'static str),
    /// The pieces before it are joined to the instruction's name.
    NameEnd,
}

/// How the integers of a [`Field`] are printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// `255`
    #[default]
    Plain,
    /// `0xff`
    Hex,
    /// A list of them is a string: `"abc"`.
    Quoted,
    /// A list has no brackets, and its runs are ranges: `r0-r3, r7`.
    Ranges,
}

/// The numbers that a [`Variant`] has in some versions of its set.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoding {
    /// One number, or several if an operand is folded into it.
    pub codes: RangeInclusive<u64>,
    /// The versions.
    pub versions: RangeInclusive<u32>,
    /// Its bit pattern, with layouts and numbers put in. The pattern is then all that is stored, and
    /// `codes` is empty for a catch-all or a group.
    pub pattern: Option<&'static str>,
}

/// One operand of a [`Variant`], or one flag of a mask.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    /// The name in text. A tuple's fields are named by their index.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// Its type.
    pub kind: Kind,
    /// The bit of a mask's flag. The field that holds a mask's unknown bits has none.
    pub bit: Option<u8>,
    /// Other names for it.
    pub aliases: &'static [&'static str],
    /// How its integers are printed.
    pub spelling: Spelling,
    /// How it is stored.
    pub storage: &'static Storage,
    /// What it is to the rest of its file.
    pub link: Option<&'static Link>,
    role: Option<Role>,
    /// If it is `signless`: the bits that it is stored in, or more than its type has.
    #[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only the assembler asks"))]
    pub(crate) signless_bits: Option<u8>,
    /// The number, or the index of the variant, that it has if a text leaves it out.
    default_number: Option<fn() -> i128>,
    /// Whether an expression reads it while its variant is being decoded.
    #[cfg_attr(not(feature = "std"), allow(dead_code, reason = "only `ReadDecoder` asks"))]
    pub(crate) is_read_back: bool,
}

/// What an operand is to its instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A register or id that the instruction defines.
    Def,
    /// A register or id that it reads.
    Use,
    /// The type of what it defines.
    Type,
    /// A place that it can branch to.
    Target,
    /// A place that it reads or writes, and does not branch to.
    Address,
}

/// The type of an operand.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Kind {
    /// `bool`.
    Bool,
    /// An unsigned Rust integer of `bits` bits.
    Unsigned { bits: u32 },
    /// A signed Rust integer of `bits` bits.
    Signed { bits: u32 },
    /// A float of `bits` bits.
    Float { bits: u32 },
    /// A string.
    Text,
    /// Bytes that are not text.
    Bytes,
    /// An operand that can be absent.
    Optional(&'static Kind),
    /// Any number of operands.
    List(&'static Kind),
    /// Exactly `length` operands of the kind `element`.
    Array { element: &'static Kind, length: usize },
    /// A branch target.
    Target(&'static Addressing),
    /// A derived type.
    Derived(&'static Schema),
    /// A `Box`, or an element of a list that can hold its own holder. Following these can go on
    /// without end, and following any other kind cannot.
    Recursive(fn() -> Kind),
    /// A [`Body`](crate::Body) of instructions.
    Body(&'static BodyKind),
}

/// How a branch target's number names a position: the anchor plus `offset`, rounded down to a
/// multiple of `align`, plus the number times `scale`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Addressing {
    /// What it counts from.
    pub anchor: Anchor,
    /// The units from the anchor to the position of a zero.
    pub offset: i32,
    /// The position of a zero is rounded down to a multiple of this many units.
    pub align: u32,
    /// Whether a label's position is rounded down in the same way.
    pub rounds_target: bool,
    /// The units in one step.
    pub scale: i32,
    /// The width of the number's Rust type.
    pub bits: u32,
    /// Whether that type is signed.
    pub signed: bool,
}

/// What a branch target counts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The start of the code.
    Zero,
    /// The start of its instruction.
    Start,
    /// The end of its instruction.
    End,
    /// A place that the instruction does not tell, such as the switch that uses a table.
    Elsewhere,
}

impl Kind {
    /// Whether, with no attribute to say otherwise, only the instruction's end ends the operand.
    pub const fn is_open_ended(self) -> bool {
        match self {
            Self::Optional(_) | Self::List(_) | Self::Bytes | Self::Body(_) => true,
            Self::Array { element, .. } => element.is_open_ended(),
            Self::Derived(schema) => schema.open_ended,
            _ => false,
        }
    }

    /// Whether it is an integer of up to 64 bits, alone or inside newtypes.
    pub const fn is_integer(self) -> bool {
        match self.inside_newtype() {
            Some(inner) => inner.is_integer(),
            None => matches!(self, Self::Unsigned { bits: ..=64 } | Self::Signed { bits: ..=64 }),
        }
    }

    #[inline]
    pub(crate) const fn inside_newtype(self) -> Option<Self> {
        match self {
            Self::Derived(Schema {
                class: Class::Group { .. },
                variants: [Variant { fields: [only], .. }],
                ..
            }) => Some(only.kind),
            _ => None,
        }
    }

    /// Whether it is an operand enum in which some variants have a template in place of their name.
    pub(crate) const fn has_forms(self) -> bool {
        let Self::Derived(&Schema { class: Class::Enum, mut variants, .. }) = self else {
            return false;
        };
        while let [Variant { template: None, .. }, rest @ ..] = variants {
            variants = rest;
        }
        !variants.is_empty()
    }

    /// The type inside any `Option`, list or array.
    pub(crate) const fn innermost(self) -> Self {
        match self {
            Self::Optional(element) | Self::List(element) | Self::Array { element, .. } => {
                element.innermost()
            }
            _ => self,
        }
    }

    /// Whether it is, or is a list of, instructions that can change the context.
    pub(crate) const fn changes_context(self) -> bool {
        let Self::Derived(Schema { variants, .. }) = self.innermost() else { return false };
        let mut variants = *variants;
        while let [variant, rest @ ..] = variants {
            if variant.changes_context() {
                return true;
            }
            variants = rest;
        }
        false
    }

    /// The role that a newtype gives its value, wherever it is used.
    const fn role(self) -> Option<Role> {
        match self {
            Self::Optional(element) | Self::List(element) | Self::Array { element, .. } => {
                element.role()
            }
            Self::Derived(Schema {
                class: Class::Group { .. },
                variants: [Variant { fields: [only], .. }],
                ..
            }) => only.role(),
            Self::Target(_) => Some(Role::Target),
            _ => None,
        }
    }
}

impl Field {
    /// The role declared on the field, or else the one declared inside its newtype. A literal has none.
    #[inline]
    pub const fn role(&self) -> Option<Role> {
        self.role
    }

    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        doc: &'static str,
        kind: Kind,
        declared_role: Option<Role>,
    ) -> Self {
        let (spelling, storage) = (Spelling::Plain, &Storage::NATURAL);
        let role = if declared_role.is_some() { declared_role } else { kind.role() };
        Self {
            name,
            doc,
            kind,
            bit: None,
            aliases: &[],
            spelling,
            storage,
            link: None,
            role,
            signless_bits: None,
            default_number: None,
            is_read_back: false,
        }
    }

    /// What it is if a text leaves it out. A variant with fields cannot be told by one number.
    #[inline]
    pub(crate) fn text_default(&self) -> Option<i128> {
        let number = self.default_number?();
        match self.kind {
            Kind::Derived(schema) if schema.class == Class::Enum => {
                variant_at(schema, number as usize).fields.is_empty().then_some(number)
            }
            _ => Some(number),
        }
    }

    #[doc(hidden)]
    pub const fn __signless(self, bits: u8) -> Self {
        Self { signless_bits: Some(bits), ..self }
    }

    #[doc(hidden)]
    pub const fn __default(self, number: fn() -> i128) -> Self {
        Self { default_number: Some(number), ..self }
    }

    #[doc(hidden)]
    pub const fn __read_back(self) -> Self {
        Self { is_read_back: true, ..self }
    }

    #[doc(hidden)]
    pub const fn __stored(self, storage: &'static Storage) -> Self {
        Self { storage, ..self }
    }

    #[doc(hidden)]
    pub const fn __linked(self, link: &'static Link) -> Self {
        Self { link: Some(link), ..self }
    }

    #[doc(hidden)]
    pub const fn __spelled(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    #[doc(hidden)]
    pub const fn __flag(self, bit: u8, aliases: &'static [&'static str]) -> Self {
        Self { bit: Some(bit), aliases, ..self }
    }
}

impl Encoding {
    #[doc(hidden)]
    pub const fn __new(first: u64, last: u64, since: u32, until: u32) -> Self {
        Self { codes: first..=last, versions: since..=until, pattern: None }
    }

    #[doc(hidden)]
    pub const fn __pattern(mut self, pattern: &'static str) -> Self {
        self.pattern = Some(pattern);
        self
    }

    #[doc(hidden)]
    pub const fn __always(code: u64) -> Self {
        Self::__new(code, code, 0, u32::MAX)
    }
}

impl Variant {
    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        doc: &'static str,
        fields: &'static [Field],
        encodings: &'static [Encoding],
    ) -> Self {
        Self {
            name,
            key: name,
            doc,
            fields,
            encodings,
            aliases: &[],
            terminator: false,
            labelled: fields.len() > 1,
            unknown: false,
            template: None,
            requires: None,
            pad: None,
            align: 1,
            has_then: false,
            rank: 0,
            is_optional: false,
        }
    }

    /// Whether it has a `then`, or a nested instruction that can have one.
    pub(crate) const fn changes_context(&self) -> bool {
        let mut fields = self.fields;
        while let [field, rest @ ..] = fields {
            if matches!(field.storage.coding, Coding::Nested) && field.kind.changes_context() {
                return true;
            }
            fields = rest;
        }
        self.has_then
    }

    #[doc(hidden)]
    pub const fn __with_then(self) -> Self {
        Self { has_then: true, ..self }
    }

    #[doc(hidden)]
    pub const fn __ranked(self, rank: i128) -> Self {
        Self { rank, ..self }
    }

    #[doc(hidden)]
    pub const fn __ruled(
        self,
        requires: Option<&'static str>,
        pad: Option<&'static str>,
        align: u32,
    ) -> Self {
        Self { requires, pad, align, ..self }
    }

    #[doc(hidden)]
    pub const fn __template(self, pieces: &'static [Piece]) -> Self {
        Self { template: Some(pieces), ..self }
    }

    #[doc(hidden)]
    pub const fn __with(
        self,
        aliases: &'static [&'static str],
        terminator: bool,
        unknown: bool,
    ) -> Self {
        Self { aliases, terminator, unknown, ..self }
    }

    #[doc(hidden)]
    pub const fn __keyed(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    #[doc(hidden)]
    pub const fn __optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    #[doc(hidden)]
    pub const fn __labelled(self) -> Self {
        Self { labelled: true, ..self }
    }
}

impl Schema {
    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        doc: &'static str,
        class: Class,
        variants: &'static [Variant],
        selected: bool,
        open_ended: bool,
    ) -> Self {
        let (tag, frame, magic) = (Tag::None, None, None);
        Self {
            name,
            doc,
            class,
            variants,
            selected,
            open_ended,
            tag,
            frame,
            magic,
            defined_once: false,
            conventions: Conventions::USUAL,
            spellings: None,
            granule_bits: 0,
            lookahead_bits: 0,
        }
    }

    #[doc(hidden)]
    pub const fn __following(self, conventions: &'static Conventions) -> Self {
        Self { conventions, ..self }
    }

    #[doc(hidden)]
    pub const fn __spelled(self, spellings: &'static Schema) -> Self {
        Self { spellings: Some(spellings), ..self }
    }

    #[doc(hidden)]
    pub const fn __file(self, magic: &'static [u8]) -> Self {
        Self { magic: Some(magic), ..self }
    }

    #[doc(hidden)]
    pub const fn __granule(self, granule_bits: u32) -> Self {
        Self { granule_bits, ..self }
    }

    #[doc(hidden)]
    pub const fn __lookahead(self, lookahead_bits: u32) -> Self {
        Self { lookahead_bits, ..self }
    }

    #[doc(hidden)]
    pub const fn __defined_once(self) -> Self {
        Self { defined_once: true, ..self }
    }

    #[doc(hidden)]
    pub const fn __stored(self, tag: Tag, frame: Option<FormatSchema>) -> Self {
        Self { tag, frame, ..self }
    }
}
