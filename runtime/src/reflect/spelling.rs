//! The rules of the text syntax that the printer and the parser must agree on.

use core::fmt::{self, Write};

use crate::operand::Str;
use crate::schema::{
    Class, Conventions, Field, Kind, Length, NumberStyle, Role, Schema, Syntax, Variant,
};

pub(crate) const fn syntax_of(kind: Kind) -> Syntax {
    match kind {
        Kind::Derived(&Schema { class: Class::Instructions(syntax), .. }) => syntax,
        _ => Syntax::Commas,
    }
}

pub(crate) const fn conventions_of(kind: Kind) -> &'static Conventions {
    if let Kind::Derived(schema) = kind { schema.conventions } else { Conventions::USUAL }
}

/// The bits of an integer or a branch target, inside any newtypes, and whether it has a sign.
pub(crate) const fn width_of(kind: Kind) -> Option<(u32, bool)> {
    match (kind.inside_newtype(), kind) {
        (Some(inner), _) => width_of(inner),
        (_, Kind::Unsigned { bits }) => Some((bits, false)),
        (_, Kind::Signed { bits }) => Some((bits, true)),
        (_, Kind::Target(addressing)) => Some((addressing.bits, addressing.signed)),
        _ => None,
    }
}

/// Writes `number` in hexadecimal. The styles of data sheets show all the digits of its `bits`.
pub(crate) fn write_hex(
    out: &mut impl Write,
    style: NumberStyle,
    number: u64,
    bits: u32,
) -> fmt::Result {
    let digits = bits.div_ceil(4).clamp(1, 16) as usize;
    match style {
        NumberStyle::Dollar => write!(out, "${number:0digits$X}"),
        NumberStyle::Suffix => {
            let shown = digits.max(number.checked_ilog(16).unwrap_or(0) as usize + 1);
            let zero = if number >> (4 * (shown - 1)) > 9 { "0" } else { "" };
            write!(out, "{zero}{number:0digits$X}h")
        }
        NumberStyle::Prefix | NumberStyle::C => write!(out, "{number:#x}"),
    }
}

/// Whether a template's `text` ends in a plus, for which a minus can stand before a negative number.
#[inline]
pub(crate) fn ends_in_plus(text: &str) -> bool {
    text.as_bytes().trim_ascii_end().ends_with(b"+")
}

/// Whether a value's fields count as operands of the instruction that holds it.
pub(crate) fn is_spread(kind: Kind) -> bool {
    let Kind::Derived(schema) = kind else { return false };
    matches!(schema.class, Class::Instructions(_) | Class::Group { prefix: "" })
}

/// Whether a value can be more or less than one operand, and so needs brackets to count as one.
pub(crate) const fn is_enclosed(kind: Kind) -> bool {
    match kind {
        Kind::Optional(_) | Kind::Derived(Schema { class: Class::Instructions(_), .. }) => true,
        Kind::Derived(Schema {
            class: Class::Group { prefix },
            variants: [Variant { fields, template: None, .. }],
            ..
        }) => match fields {
            [] => prefix.is_empty(),
            [only] => is_enclosed(only.kind),
            _ => true,
        },
        _ => false,
    }
}

/// Whether a line with no brackets would not show where the list in `field` ends, as another operand
/// of the instruction `outermost` has any number of parts too.
pub(super) fn has_unclear_end((field, outermost): (&Field, &Variant)) -> bool {
    fn lists_in(kind: Kind) -> usize {
        match kind {
            Kind::List(element) => 1 + lists_in(*element),
            Kind::Optional(element) => lists_in(*element).max(1),
            Kind::Recursive(_) => 2,
            Kind::Array { element, length } => lists_in(*element).saturating_mul(length),
            Kind::Derived(schema) => {
                let in_variant = |it: &Variant| it.fields.iter().map(|it| lists_in(it.kind)).sum();
                schema.variants.iter().map(in_variant).max().unwrap_or(0)
            }
            _ => 0,
        }
    }
    let is_definition = |field: &Field| field.role() == Some(Role::Def);
    let same_side = outermost.fields.iter().filter(|it| is_definition(it) == is_definition(field));
    !matches!(field.storage.length, None | Some(Length::Rest))
        && same_side.map(|it| lists_in(it.kind)).sum::<usize>() > 1
}

/// What the text of an integer of this kind has before its digits.
#[cfg(any(feature = "text", feature = "verify"))]
pub(crate) fn prefix_of(kind: Kind) -> &'static str {
    let Kind::Derived(Schema { class: Class::Group { prefix }, variants: [group], .. }) = kind
    else {
        return "";
    };
    match (*prefix, group.template) {
        (_, Some([crate::schema::Piece::Text(text), ..])) => text,
        ("", _) => kind.inside_newtype().map_or("", prefix_of),
        (prefix, _) => prefix,
    }
}

/// Whether `text` starts with a number of the type `index`, and not with an entry of its table.
#[cfg(feature = "text")]
pub(crate) fn starts_as_index(index: &'static Schema, text: &[u8]) -> bool {
    let number = text.strip_prefix(prefix_of(Kind::Derived(index)).as_bytes());
    let first = number.and_then(|it| it.iter().find(|byte| !matches!(byte, b' ' | b'\t')));
    matches!(first, Some(b'0'..=b'9' | b'+' | b'-'))
}

/// Whether a field of a file has a line for each of its elements.
#[cfg(feature = "text")]
pub(crate) fn is_listed_by_element(field: &Field) -> bool {
    matches!(field.kind, Kind::List(_)) && field.spelling != crate::schema::Spelling::Quoted
}

/// The name that can stand before a field.
#[cfg(feature = "text")]
#[inline]
pub(crate) fn label_of(variant: &Variant, field: &'static Field) -> Option<&'static str> {
    (has_labels(variant) && can_be_label(field)).then_some(field.name)
}

/// A field in a template has no label.
#[inline]
pub(super) fn has_labels(variant: &Variant) -> bool {
    variant.labelled && variant.template.is_none()
}

/// A flag has no label, nor has a field of a tuple.
#[inline]
pub(super) fn can_be_label(field: &Field) -> bool {
    field.bit.is_none() && !field.name.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

#[inline]
fn needs_no_escape(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

pub(super) fn write_text(out: &mut impl Write, text: Str<'_>) -> fmt::Result {
    match text.to_str() {
        Ok(plain) if plain.bytes().fold(true, |all, byte| all & needs_no_escape(byte)) => {
            ["\"", plain, "\""].into_iter().try_for_each(|part| out.write_str(part))
        }
        // `\0` and a digit could be read as octal.
        _ if text.as_bytes().windows(2).any(|pair| matches!(pair, [0, b'0'..=b'7'])) => {
            write!(out, "\"{}\"", text.as_bytes().escape_ascii())
        }
        _ => write!(out, "{text:?}"),
    }
}

/// Data sections are long, and `Display` would make a call for each escape.
pub(super) fn write_bytes(out: &mut impl Write, bytes: &[u8]) -> fmt::Result {
    out.write_str("b\"")?;
    bytes.escape_ascii().try_for_each(|byte| out.write_char((byte & 0x7f).into()))?;
    out.write_char('"')
}

/// One element of a `quoted` list.
#[inline]
pub(super) fn write_character(out: &mut impl Write, number: i128) -> fmt::Result {
    match u8::try_from(number) {
        Ok(byte) if needs_no_escape(byte) => out.write_char(byte.into()),
        Ok(byte) => write!(out, "{}", byte.escape_ascii()),
        Err(_) => write!(out, "\\{{{number}}}"),
    }
}
