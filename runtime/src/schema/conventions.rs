//! What a set's assembly language has beside its instructions.

/// The comments, numbers, operators and directives of a set's text. Name it in
/// `#[op(conventions = ...)]`, on a set or on a file, whose bodies then follow it.
///
/// ```
/// use opcodec::{Bytes, Conventions, Directive, Instruction, NumberStyle};
///
/// const INTEL: Conventions = Conventions::new()
///     .numbers(NumberStyle::Suffix)
///     .ignore_case()
///     .here("$")
///     .directives(&[("db", Directive::Data(8)), ("equ", Directive::Constant)]);
///
/// #[derive(Instruction)]
/// #[op(format = Bytes, conventions = INTEL)]
/// enum Op { #[op(name = "out", code = 0xd3)] Out(#[op(hex)] u8) }
///
/// assert_eq!(Op::assemble("PORT EQU 0FEh\nOUT PORT\nDB $").unwrap(), [0xd3, 0xfe, 2]);
/// assert_eq!(Op::Out(0xfe).to_string(), "out 0FEh");
/// ```
#[derive(Debug, Clone, Copy)]
#[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only text reads most of them"))]
pub struct Conventions {
    /// Whether they are those of a set that names none.
    pub(crate) is_usual: bool,
    pub(crate) comments: &'static [&'static str],
    /// A bit for the first character of each comment mark.
    pub(crate) comment_starts: u128,
    pub(crate) numbers: NumberStyle,
    pub(crate) ignores_case: bool,
    pub(crate) has_escapes: bool,
    pub(crate) here: &'static str,
    pub(crate) local_prefix: &'static str,
    pub(crate) has_distances: bool,
    pub(crate) is_forward_wide: bool,
    pub(crate) packs_origins: bool,
    pub(crate) directives: &'static [(&'static str, Directive)],
    pub(crate) functions: &'static [Function],
    pub(crate) precedence: &'static [&'static [&'static str]],
}

type Function = (&'static str, fn(i128) -> i128);

/// How numbers are written. `0xff` is read in every style. [`Conventions`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumberStyle {
    /// `0xff`, `0o17`, `0b1010`
    Prefix,
    /// `$ff`, `%1010`
    Dollar,
    /// `0FFh`, `17o`, `17q`, `1010b`
    Suffix,
    /// As `Prefix`, and `017` is octal, as `\033` is in a string.
    C,
}

/// What a directive does, with its usual name. [`Conventions`] has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Directive {
    /// `.org ADDRESS`
    Origin,
    /// `.equ NAME, VALUE`, or `NAME .equ VALUE`
    Constant,
    /// `.byte`, `.short`, `.long` and `.quad`: values or strings, in this many bits each.
    Data(u32),
    /// `.asciz`: as `.byte`, with a zero after each string.
    Terminated,
    /// `.units`: units of the stream, which count as an instruction if they are one.
    Units,
    /// `.space UNITS`, and after a comma what fills them.
    Space,
    /// `.align UNITS`, and after a comma what fills the gap.
    Align,
    /// `.p2align`: the same, to a power of two.
    AlignToPower,
    /// `.include "FILE"`
    Include,
    /// `.incbin "FILE"`, and after commas the first byte and the number of bytes.
    IncludeBinary,
    /// `.if VALUE`
    If,
    /// `.ifdef NAME`
    IfDefined,
    /// `.ifndef NAME`
    IfUndefined,
    /// `.elseif VALUE`
    ElseIf,
    /// `.else`
    Else,
    /// `.endif`
    EndIf,
    /// `.macro NAME PARAMETER, PARAMETER=DEFAULT`
    Macro,
    /// `.endmacro`
    EndMacro,
    /// `.local NAME`: in a macro, a name that each call has to itself.
    Local,
    /// `.repeat COUNT`, and after a comma a name that counts from zero.
    Repeat,
    /// `.endrepeat`
    EndRepeat,
    /// `.assert VALUE`, and after a comma a message.
    Assert,
    /// `.error "MESSAGE"`
    Error,
    /// `.spellings on` and `.spellings off`: whether spellings that are `optional` count.
    OptionalSpellings(bool),
    /// The line means nothing to this assembler, as `.globl` does not.
    Ignored,
}

#[cfg(feature = "text")]
const DIRECTIVES: &[(&str, Directive)] = &[
    (".byte", Directive::Data(8)),
    (".short", Directive::Data(16)),
    (".long", Directive::Data(32)),
    (".quad", Directive::Data(64)),
    (".ascii", Directive::Data(8)),
    (".asciz", Directive::Terminated),
    (".units", Directive::Units),
    (".org", Directive::Origin),
    (".equ", Directive::Constant),
    (".space", Directive::Space),
    (".align", Directive::Align),
    (".p2align", Directive::AlignToPower),
    (".include", Directive::Include),
    (".incbin", Directive::IncludeBinary),
    (".if", Directive::If),
    (".ifdef", Directive::IfDefined),
    (".ifndef", Directive::IfUndefined),
    (".elseif", Directive::ElseIf),
    (".else", Directive::Else),
    (".endif", Directive::EndIf),
    (".macro", Directive::Macro),
    (".endmacro", Directive::EndMacro),
    (".local", Directive::Local),
    (".repeat", Directive::Repeat),
    (".endrepeat", Directive::EndRepeat),
    (".assert", Directive::Assert),
    (".error", Directive::Error),
    (".spellings on", Directive::OptionalSpellings(true)),
    (".spellings off", Directive::OptionalSpellings(false)),
];

/// C's operators, from the loosest to the tightest.
const PRECEDENCE: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Conventions {
    pub(crate) const USUAL: &'static Self = &Self { is_usual: true, ..Self::new() };

    /// Those of a set that names none.
    pub const fn new() -> Self {
        Self {
            is_usual: false,
            comments: &[";"],
            comment_starts: 1 << b';',
            numbers: NumberStyle::Prefix,
            ignores_case: false,
            has_escapes: true,
            here: "*",
            local_prefix: "@",
            has_distances: false,
            is_forward_wide: false,
            packs_origins: false,
            directives: &[],
            functions: &[],
            precedence: PRECEDENCE,
        }
    }

    /// What starts a comment, in place of `;`. A listing writes the first.
    ///
    /// # Panics
    ///
    /// If there is none, or one does not start with punctuation. In a constant that is a compile error.
    #[must_use]
    pub const fn comments(self, marks: &'static [&'static str]) -> Self {
        assert!(!marks.is_empty(), "name one comment mark or more");
        let (mut comment_starts, mut rest) = (0, marks);
        while let [mark, later @ ..] = rest {
            let first = if let [first, ..] = mark.as_bytes() { *first } else { 0 };
            assert!(first.is_ascii_punctuation(), "start each comment mark with punctuation");
            (comment_starts, rest) = (comment_starts | 1 << first, later);
        }
        Self { comments: marks, comment_starts, ..self }
    }

    /// How numbers are read, and how `hex` fields, addresses and data are written.
    #[must_use]
    pub const fn numbers(self, numbers: NumberStyle) -> Self {
        Self { numbers, ..self }
    }

    /// Mnemonics, the names in operands and directives can be in any case. Labels still differ by it.
    #[must_use]
    pub const fn ignore_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// A `\` in a string or a character stands for itself.
    #[must_use]
    pub const fn no_escapes(self) -> Self {
        Self { has_escapes: false, ..self }
    }

    /// What stands for the current address, in place of `*`.
    #[must_use]
    pub const fn here(self, here: &'static str) -> Self {
        Self { here, ..self }
    }

    /// What starts a local label, in place of `@`.
    #[must_use]
    pub const fn local_prefix(self, local_prefix: &'static str) -> Self {
        Self { local_prefix, ..self }
    }

    /// A number on a relative branch is its distance in units, and no address.
    #[must_use]
    pub const fn distances(self) -> Self {
        Self { has_distances: true, ..self }
    }

    /// An operand with a name that is not defined yet gets the longest variant, as in an assembler of
    /// one pass. One byte of such a name, as in `<name`, is still short.
    #[must_use]
    pub const fn forward_is_wide(self) -> Self {
        Self { is_forward_wide: true, ..self }
    }

    /// In raw output, the code after `.org` follows the code before it, with no gap.
    #[must_use]
    pub const fn pack_origins(self) -> Self {
        Self { packs_origins: true, ..self }
    }

    /// Names for directives. They come before the usual ones, in a listing too. A name can be two words.
    ///
    /// # Panics
    ///
    /// If a [`Directive::Data`] has other than 1 to 8 whole bytes.
    #[must_use]
    pub const fn directives(self, directives: &'static [(&'static str, Directive)]) -> Self {
        let mut rest = directives;
        while let [(_, directive), later @ ..] = rest {
            if let Directive::Data(bits) = *directive {
                assert!(
                    bits % 8 == 0 && matches!(bits, 8..=64),
                    "give data 8, 16 and so on to 64 bits"
                );
            }
            rest = later;
        }
        Self { directives, ..self }
    }

    /// Functions that an expression can call, such as `%hi(label)`. The argument fits in 65 bits.
    #[must_use]
    pub const fn functions(self, functions: &'static [Function]) -> Self {
        Self { functions, ..self }
    }

    /// The binary operators, by level from the loosest to the tightest, in place of C's. Beside those of
    /// C there are `=` and `<>`.
    ///
    /// # Panics
    ///
    /// If one is unknown.
    #[must_use]
    pub const fn precedence(self, levels: &'static [&'static [&'static str]]) -> Self {
        let mut rest = levels;
        while let [level, later @ ..] = rest {
            let mut signs = *level;
            while let [sign, others @ ..] = signs {
                assert!(Operator::of(sign.as_bytes()).is_some(), "use C's operators, `=` or `<>`");
                signs = others;
            }
            rest = later;
        }
        Self { precedence: levels, ..self }
    }
}

#[cfg(feature = "text")]
impl Conventions {
    #[inline]
    pub(crate) fn starts_comment(&self, text: &[u8]) -> bool {
        matches!(text, &[first @ ..0x80, ..] if self.comment_starts >> first & 1 != 0)
            && self.comments.iter().any(|mark| text.starts_with(mark.as_bytes()))
    }

    /// Whether a text has `name`, as far as case goes.
    #[inline]
    pub(crate) fn is_name(&self, text: &[u8], name: &[u8]) -> bool {
        text == name || self.ignores_case && text.eq_ignore_ascii_case(name)
    }

    /// The set's own directives, and then the usual ones.
    pub(crate) fn all_directives(&self) -> impl Iterator<Item = (&'static str, Directive)> + use<> {
        self.directives.iter().chain(DIRECTIVES).copied()
    }
}

impl Default for Conventions {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Unequal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
}

impl Operator {
    pub(crate) const fn of(sign: &[u8]) -> Option<Self> {
        Some(match sign {
            b"+" => Self::Add,
            b"-" => Self::Subtract,
            b"*" => Self::Multiply,
            b"/" => Self::Divide,
            b"%" => Self::Remainder,
            b"&" => Self::And,
            b"|" => Self::Or,
            b"^" => Self::Xor,
            b"<<" => Self::ShiftLeft,
            b">>" => Self::ShiftRight,
            b"==" | b"=" => Self::Equal,
            b"!=" | b"<>" => Self::Unequal,
            b"<" => Self::Less,
            b"<=" => Self::LessOrEqual,
            b">" => Self::Greater,
            b">=" => Self::GreaterOrEqual,
            b"&&" => Self::Both,
            b"||" => Self::Either,
            _ => return None,
        })
    }
}
