//! The keys that change how operands are written in text.

use syn::Member;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::parse::{Derive, Field, Input, Variant};
use crate::types::{holds_directly, inside_option, is_list, is_primitive, unwrapped};

#[derive(PartialEq)]
pub(crate) enum Piece {
    Text(String),
    Field(u16),
    Optional(String, u16),
    Mark(String),
    NameEnd,
}

/// An instruction's name, and the template of the suffixes that are joined to it.
pub(super) fn split_name<'n>(input: &Input, name: &'n str) -> (&'n str, &'n str) {
    let brace =
        name.find('{').filter(|_| input.derive == Derive::Instruction && name.contains('}'));
    name.split_at(brace.unwrap_or(name.len()))
}

/// The pieces of the suffixes in a variant's name, up to its end.
fn suffixes(input: &Input, variant: &Variant, names: &[String]) -> syn::Result<Vec<Piece>> {
    let Some(name) = &variant.attrs.name else { return Ok(Vec::new()) };
    let pieces = match split_name(input, name) {
        (_, "") => return Ok(Vec::new()),
        ("", _) => Err("a name starts with letters of its own; put some before the `{`".to_owned()),
        (_, suffixes) => pieces(suffixes, names, &variant.fields),
    };
    let pieces = pieces.map_err(|message| syn::Error::new(name.span, message))?;
    Ok(pieces.into_iter().chain([Piece::NameEnd]).collect())
}

/// The `suffixes`, and then the other fields between commas.
fn with_other_fields(mut pieces: Vec<Piece>, count: usize) -> Vec<Piece> {
    let others: Vec<_> =
        (0..count as u16).filter(|&index| !pieces.iter().any(|it| it.shows(index))).collect();
    for (place, index) in others.into_iter().enumerate() {
        pieces.extend((place > 0).then(|| Piece::Text(", ".to_owned())));
        pieces.push(Piece::Field(index));
    }
    pieces
}

impl Piece {
    fn shows(&self, field: u16) -> bool {
        matches!(self, Self::Field(index) | Self::Optional(_, index) if *index == field)
    }
}

pub(super) fn lower(input: &Input, variant: &Variant, errors: &mut Errors) -> Option<Vec<Piece>> {
    if variant.attrs.text.is_none() && !variant.attrs.name.as_ref()?.contains('{') {
        return None;
    }
    let names: Vec<_> = variant.fields.iter().map(name_of).collect();
    let head = suffixes(input, variant, &names).map_err(|error| errors.push(error)).ok()?;
    let Some(template) = &variant.attrs.text else {
        let (span, has_suffixes) = (variant.attrs.name.as_ref()?.span, !head.is_empty());
        let pieces = check(has_suffixes.then(|| with_other_fields(head, names.len()))?, &names);
        return pieces.map_err(|message| errors.at(span, message)).ok();
    };
    let outcome = match &template.0 {
        _ if input.is_mask() => Err("a mask is printed as its flags; remove `text`".to_owned()),
        _ if input.attrs.prefix.is_some() => {
            Err("`text` cannot be used with `prefix`; start the text with the prefix".to_owned())
        }
        text if text.contains(|c: char| c == ';' || c == '"' || c.is_control()) => {
            Err("a line of a listing cannot hold this; remove `;`, `\"` and control characters"
                .into())
        }
        text if text.trim().is_empty() && input.derive == Derive::Operand => {
            Err("an operand needs some text; write it here, or remove `text`".to_owned())
        }
        text => pieces(text, &names, &variant.fields)
            .and_then(|pieces| check(head.into_iter().chain(pieces).collect(), &names)),
    };
    let outcome = outcome.and_then(|pieces| match pieces.first() {
        Some(&Piece::Field(first))
            if starts_with_itself(input, &variant.fields[usize::from(first)]) =>
        {
            Err("the text of a type cannot start with that type; put a sign or a word first".into())
        }
        _ => Ok(pieces),
    });
    outcome.map_err(|message| errors.at(template.span, message)).ok()
}

fn starts_with_itself(input: &Input, field: &Field) -> bool {
    let boxed = unwrapped(field.ty);
    input.derive == Derive::Operand
        && boxed.is_boxed
        && !is_list(boxed.inner)
        && holds_directly(boxed.inner, &input.item.ident)
}

fn name_of(field: &Field) -> String {
    match &field.member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

fn pieces(mut rest: &str, names: &[String], fields: &[Field]) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    while let Some(brace) = rest.find(['{', '}']) {
        text.push_str(&rest[..brace]);
        rest = &rest[brace..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }
        let field = rest.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (name, after) =
            field.ok_or("a brace has no partner; write `{{` or `}}` for the brace itself")?;
        let (name, lead) = name.split_once('?').map_or((name, None), |(name, it)| (name, Some(it)));
        if let ("", Some(mark)) = (name, lead) {
            if mark.trim().is_empty() {
                return Err("a mark needs some text, as in `{?long }`".to_owned());
            }
            pieces.extend((!text.is_empty()).then(|| Piece::Text(std::mem::take(&mut text))));
            pieces.push(Piece::Mark(mark.to_owned()));
            rest = after;
            continue;
        }
        // Expressions and patterns call a tuple's fields `_0` and `_1`.
        let number = name.strip_prefix('_').filter(|rest| rest.parse::<u16>().is_ok());
        let is_meant = |known: &String| known == name || Some(known.as_str()) == number;
        let index = names.iter().position(is_meant).ok_or_else(|| match names {
            [] => format!("there is no field `{name}`; remove it"),
            _ => format!("there is no field `{name}`; use `{}`", names.join("`, `")),
        })?;
        pieces.extend((!text.is_empty()).then(|| Piece::Text(std::mem::take(&mut text))));
        pieces.push(match lead {
            None => Piece::Field(index as u16),
            Some(lead) => optional(name, lead, &fields[index], index as u16)?,
        });
        rest = after;
    }
    text.push_str(rest);
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(pieces)
}

fn optional(name: &str, lead: &str, field: &Field, index: u16) -> Result<Piece, String> {
    let is_flag = matches!(field.ty, syn::Type::Path(path) if path.path.is_ident("bool"));
    let has_default = field.attrs.default.is_some() && field.attrs.versions.is_none();
    if !is_flag && !has_default && inside_option(field.ty).is_none() {
        return Err(format!(
            "`?` is for an `Option`, a `bool` or a field with a `default`; give `{name}` one, or remove it"
        ));
    }
    if is_flag && lead.trim().is_empty() {
        return Err(format!("the text that says `true` must follow `?`, as in `{{{name}?!}}`"));
    }
    Ok(Piece::Optional(lead.to_owned(), index))
}

/// The assembler must find each field exactly once.
fn check(pieces: Vec<Piece>, names: &[String]) -> Result<Vec<Piece>, String> {
    let mut counts = vec![0; names.len()];
    for piece in &pieces {
        if let Piece::Field(index) | Piece::Optional(_, index) = piece {
            counts[usize::from(*index)] += 1;
        }
    }
    match names.iter().zip(counts).find(|(_, count)| *count != 1) {
        Some((name, 0)) => Err(format!("the text must show every field; add `{{{name}}}`")),
        Some((name, _)) => Err(format!("the text shows `{name}` more than once; remove one")),
        None => Ok(pieces),
    }
}

pub(super) fn spelling(field: &Field, errors: &mut Errors) -> Option<&'static str> {
    let (hex, quoted) = (field.attrs.hex, field.attrs.quoted);
    if quoted.is_present() && hex.is_present() {
        errors.at(quoted.span(), "`quoted` cannot be used with `hex`; remove one");
    } else if quoted.is_present() && is_primitive(inside_option(field.ty).unwrap_or(field.ty)) {
        errors
            .at(quoted.span(), "`quoted` is for a list of integers; remove it, or change the type");
    }
    quoted.is_present().then_some("Quoted").or(hex.is_present().then_some("Hex"))
}
