//! How things are stored, in words.
//!
//! Lock files hold these words and compare them, so to change one takes a new version of that file.

use std::fmt;
use std::format;
use std::prelude::rust_2024::*;

use super::kinds::{core_of, derived_in, inside_kept_width, unwrapped};
use super::relation::{NamedLink, OWN_DEFAULT, StoredIn};
use super::versions::ALL_VERSIONS;
use super::{Reference, inert};
use crate::schema::{
    Addressing, Alignment, Anchor, Class, Coding, Encoding, Field, FormatSchema, Framing, Kind,
    Length, Link, Presence, Role, Schema, Source, Storage, Tag, Variant, Versions,
};

/// What follows the type of a field that a bit pattern holds.
pub(super) const IN_PATTERN: &str = " as pattern bits";
/// What starts the note on a variant's `require`.
pub(super) const REQUIRES: &str = "requires ";
/// What goes before the set of a `Body`.
pub(super) const BODY: &str = "body of ";
/// What goes before the type in a `KeptWidth`.
pub(super) const KEPT_WIDTH: &str = "width-keeping ";
/// What starts the note on a field's `size`.
pub(super) const AFTER_SIZE: &str = "after a size in ";
pub(super) const OWN_ENCODING: &str = "its own encoding";
pub(super) const ORDERS: [&str; 2] = ["little-endian", "big-endian"];

/// A field's type and storage. At most one derived type is in it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) before: String,
    pub(super) derived: Option<String>,
    pub(super) after: String,
    pub(super) link: Option<NamedLink>,
    pub(super) stored_in: Option<StoredIn>,
    /// The field's role, unless its type is a branch target and so says it already.
    pub(super) role: Option<&'static str>,
}

impl Layout {
    /// The words for its link and its versions.
    pub(super) fn relations(&self) -> String {
        let link = self.link.iter().map(NamedLink::to_string);
        link.chain(self.stored_in.iter().map(StoredIn::to_string)).collect()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let derived = self.derived.as_deref().unwrap_or("");
        write!(f, "{}{derived}{}{}", self.before, self.after, self.relations())
    }
}

impl Reference {
    /// The layout of one of the fields of `row`.
    pub(super) fn layout(&self, row: &Row, field: &Field) -> Layout {
        let (before, after) = (kind(field.kind), inert(&storage(field.kind, field.storage)));
        let is_target = matches!(core_of(field.kind), Kind::Target(_));
        let stored_in = field.storage.versions.map(|Versions { since, until, default }| StoredIn {
            versions: [since, until],
            default: inert(default.unwrap_or(OWN_DEFAULT)),
        });
        let untyped = Layout {
            link: field.link.map(|link| self.named(*link, row)),
            stored_in: stored_in.filter(|stored_in| stored_in.versions != ALL_VERSIONS),
            role: role_of(field).filter(|_| !is_target),
            ..Layout::default()
        };
        match derived_in(field).map(|schema| self.name_of(schema).to_owned()) {
            None => Layout { before: before + &after, ..untyped },
            derived => Layout { before, derived, after, ..untyped },
        }
    }

    fn named(&self, link: Link, row: &Row) -> NamedLink {
        match link {
            Link::Table { index, first } => {
                NamedLink::Table { index: self.name_of(index).into(), first }
            }
            Link::Within { body } => {
                let body = row.fields.get(usize::from(body)).map_or("", |body| body.name);
                NamedLink::Within { body: inert(body) }
            }
            Link::Key => NamedLink::Key,
            Link::FileVersion { first, last } => NamedLink::FileVersion { first, last },
        }
    }

    /// What stands before the fields of a type's values. For a plain group, nothing does.
    pub(super) fn heading(&self, schema: &'static Schema) -> String {
        // The schema of a file does not tell its stream.
        let of_file = || self.samplers_of(self.name_of(schema)).next().map(|it| it.frame);
        let magic = schema.magic.map(|magic| format!("magic \"{}\"", magic.escape_ascii()));
        let parts = [schema.frame.or_else(of_file).map(frame), magic, tag(schema)];
        inert(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// All up to the name of a derived type.
fn kind(of: Kind) -> String {
    match of {
        Kind::Bool => "bool".into(),
        Kind::Unsigned { bits } | Kind::Target(&Addressing { bits, signed: false, .. }) => {
            format!("u{bits}")
        }
        Kind::Signed { bits } | Kind::Target(&Addressing { bits, .. }) => format!("i{bits}"),
        Kind::Float { bits } => format!("f{bits}"),
        Kind::Text => "string".into(),
        Kind::Bytes => "bytes".into(),
        Kind::Optional(element) => format!("optional {}", kind(*element)),
        Kind::List(element) => format!("list of {}", kind(*element)),
        Kind::Array { element, length } => format!("{length} of {}", kind(*element)),
        Kind::Recursive(inner) => kind(inner()),
        Kind::Body(_) => BODY.into(),
        Kind::Derived(_) => {
            inside_kept_width(of).map_or(String::new(), |it| KEPT_WIDTH.to_owned() + &kind(it))
        }
    }
}

fn storage(kind: Kind, storage: &Storage) -> String {
    let Storage { source, presence, length, coding: codec, context, alignment, .. } = *storage;
    let is_natural = matches!(codec, Coding::Natural | Coding::Nested);
    let runs_to_end =
        is_natural && matches!(unwrapped(kind), Kind::List(_) | Kind::Bytes | Kind::Body(_));
    let notes = [
        target(core_of(kind)),
        length.or(runs_to_end.then_some(Length::Rest)).map(|length| match length {
            Length::Counted(count) => format!("after a count in {}", coding(count)),
            Length::Given(length) => format!("of length {length}"),
            Length::Ended(end) => format!("ended by {end:#04x}"),
            Length::Rest => "to the end".into(),
        }),
        storage.size.map(|size| format!("{AFTER_SIZE}{}", coding(size))),
        storage.big_endian.map(|big_endian| order(big_endian).into()),
        match presence {
            Presence::Always | Presence::Trailing | Presence::Flagged => None,
            Presence::When(condition) => Some(format!("when {condition}")),
        },
        alignment.map(|Alignment { units, origin }| match origin {
            Some(origin) => format!("aligned to {units} from {origin}"),
            None => format!("aligned to {units}"),
        }),
        context.map(|context| format!("in the context {context}")),
        match source {
            Source::Stream | Source::Flag | Source::Pattern => None,
            Source::Number => Some("from the number".into()),
            Source::Folded { first, escape: false, .. } => {
                Some(format!("in the number, counting from {first}"))
            }
            Source::Folded { first, count, escape: true } => {
                Some(format!("in the number if {first}..={}", first + i128::from(count) - 1))
            }
        },
    ];
    let codec = match source {
        Source::Pattern => IN_PATTERN.into(),
        _ if is_natural => String::new(),
        _ => format!(" as {}", coding(codec)),
    };
    notes.into_iter().flatten().fold(codec, |text, note| text + ", " + &note)
}

fn target(kind: Kind) -> Option<String> {
    let Kind::Target(&Addressing { anchor, offset, align, rounds_target, scale, .. }) = kind else {
        return None;
    };
    let anchor = match anchor {
        Anchor::Zero => "the code's start",
        Anchor::Start => "the instruction's start",
        Anchor::End => "the instruction's end",
        Anchor::Elsewhere => "another label",
    };
    let offset = if offset == 0 { String::new() } else { format!(" {offset:+}") };
    let scale = if scale == 1 { String::new() } else { format!(" in steps of {scale}") };
    let align = if align == 1 { String::new() } else { format!(" rounded down to {align}") };
    let label = if rounds_target { " to a target that is rounded alike" } else { "" };
    Some(format!("from {anchor}{offset}{align}{label}{scale}"))
}

fn coding(of: Coding) -> String {
    match of {
        Coding::Natural | Coding::Nested => OWN_ENCODING.into(),
        Coding::Fixed { bits: 1 } => "1 bit".into(),
        Coding::Fixed { bits } => format!("{bits} bits"),
        Coding::Vbr { chunk: 8 } => "ULEB128".into(),
        Coding::Vbr { chunk } => format!("VBR{chunk}"),
        Coding::SignedVbr { chunk } => format!("signed VBR{chunk}"),
        Coding::KeptWidth => "the width that it was read in".into(),
        Coding::Sleb => "SLEB128".into(),
        Coding::Leb { bits, minimal: true, .. } => format!("minimal LEB128 of {bits} bits"),
        Coding::Leb { bits, padded: true, .. } => format!("padded LEB128 of {bits} bits"),
        Coding::Leb { bits, .. } => format!("LEB128 of {bits} bits"),
        Coding::Width => "the bits that its context gives".into(),
        Coding::Counted { count, element } => {
            format!("{} after a count in {}", coding(*element), coding(*count))
        }
        Coding::WithSize { size, value } => {
            format!("{} {AFTER_SIZE}{}", coding(*value), coding(*size))
        }
        Coding::Flagged(value) => format!("{} after a flag", coding(*value)),
        Coding::Custom(name) => format!("codec {name}"),
    }
}

fn tag(schema: &Schema) -> Option<String> {
    let number = match schema.class {
        Class::Instructions(_) => "opcode",
        Class::Mask => "flags",
        Class::Enum | Class::Group { .. } => "number",
    };
    let mut encodings = schema.variants.iter().flat_map(|variant| variant.encodings);
    match schema.tag {
        _ if encodings.any(|encoding| encoding.pattern.is_some()) => Some("bit patterns".into()),
        Tag::None => None,
        Tag::Stored(codec) => Some(format!("{number} in {}", coding(codec))),
        Tag::Selected(selector) => Some(format!("selected by {selector}")),
        Tag::Codec(codec) => Some(format!("stored in {}", coding(codec))),
    }
}

fn order(big_endian: bool) -> &'static str {
    let [little, big] = ORDERS;
    if big_endian { big } else { little }
}

fn frame(FormatSchema { unit_bits, big_endian, framing }: FormatSchema) -> String {
    let framing = match framing {
        Framing::Operands => "",
        Framing::Stated => ", with a length",
        Framing::Rest => ", to the end of the input",
    };
    format!("{} {unit_bits}-bit units{framing}", order(big_endian))
}

pub(super) fn class(schema: &Schema) -> &'static str {
    match schema.class {
        _ if schema.magic.is_some() => "file",
        Class::Instructions(_) => "set",
        Class::Enum => "enum",
        Class::Mask => "mask",
        Class::Group { .. } => "group",
    }
}

/// The field's role, or that of the newtype in its `Box` or `KeptWidth`.
pub(super) fn role_of(field: &Field) -> Option<&'static str> {
    Field::__new("", "", core_of(field.kind), field.role()).role().map(role)
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Def => "def",
        Role::Use => "use",
        Role::Type => "type",
        Role::Target => "target",
        Role::Address => "address",
    }
}

/// An [`Encoding`], as a lock file can hold it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Numbers {
    pub(super) key: Key,
    /// The first and the last.
    pub(super) versions: [u32; 2],
}

/// What tells a variant from the others.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Key {
    /// The first and the last.
    Codes([u64; 2]),
    Pattern(String),
}

impl Numbers {
    fn of(Encoding { codes, versions, pattern, .. }: &Encoding) -> Self {
        let codes = Key::Codes([*codes.start(), *codes.end()]);
        let key = pattern.map_or(codes, |pattern| Key::Pattern(pattern.into()));
        Self { key, versions: [*versions.start(), *versions.end()] }
    }

    pub(super) fn list(all: &[Self]) -> String {
        all.iter().map(Self::to_string).collect::<Vec<_>>().join("; ")
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Key::Codes([first, last]) if first == last => write!(f, "{first}")?,
            Key::Codes([first, last]) => write!(f, "{first}..={last}")?,
            Key::Pattern(pattern) => write!(f, "`{pattern}`")?,
        }
        match self.versions {
            ALL_VERSIONS => Ok(()),
            [since, u32::MAX] => write!(f, " in versions {since}.."),
            [since, until] => write!(f, " in versions {since}..={until}"),
        }
    }
}

/// A variant, or a flag of a mask, whose bit is its number and whose parameter is its field.
#[derive(Default)]
pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) doc: &'static str,
    pub(super) aliases: &'static [&'static str],
    /// A catch-all has none, and nor has a group.
    pub(super) numbers: Vec<Numbers>,
    pub(super) fields: &'static [Field],
    /// What else is to say of its layout.
    pub(super) notes: Vec<String>,
    pub(super) terminator: bool,
    pub(super) has_then: bool,
    pub(super) rank: i128,
}

pub(super) fn rows(schema: &'static Schema) -> Vec<Row> {
    if schema.class == Class::Mask {
        return schema.variants.iter().flat_map(|only| only.fields).map(flag).collect();
    }
    let has_number = |encoding: &&Encoding| !encoding.codes.is_empty();
    let rows = schema.variants.iter().map(|variant| Row {
        name: variant.key,
        doc: variant.doc,
        aliases: variant.aliases,
        numbers: variant.encodings.iter().filter(has_number).map(Numbers::of).collect(),
        notes: notes(variant),
        fields: variant.fields,
        terminator: variant.terminator,
        has_then: variant.has_then,
        rank: variant.rank,
    });
    rows.collect()
}

fn notes(variant: &Variant) -> Vec<String> {
    let unnumbered = variant.encodings.iter().filter(|encoding| encoding.codes.is_empty());
    let patterns = unnumbered.map(|encoding| format!("in the pattern {}", Numbers::of(encoding)));
    let rules = [
        (variant.key != variant.name).then(|| format!("named {}", variant.name)),
        (variant.align > 1).then(|| format!("aligned to {}", variant.align)),
        variant.pad.map(|units| format!("padded with {units} units")),
        variant.requires.map(|condition| format!("{REQUIRES}{condition}")),
    ];
    patterns.chain(rules.into_iter().flatten()).map(|note| inert(&note)).collect()
}

fn flag(field: &'static Field) -> Row {
    let number = |bit: u8| Numbers { key: Key::Codes([bit.into(); 2]), versions: ALL_VERSIONS };
    let has_parameter = matches!(field.kind, Kind::Optional(_));
    Row {
        name: field.name,
        doc: field.doc,
        aliases: field.aliases,
        numbers: field.bit.map(number).into_iter().collect(),
        fields: if has_parameter { core::slice::from_ref(field) } else { &[] },
        ..Row::default()
    }
}
