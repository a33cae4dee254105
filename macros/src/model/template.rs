//! The keys that change how operands are written in text.

use syn::Member;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::parse::{Derive, Field, Input, Variant};
use crate::types::{holds_directly, inside_option, is_list, is_primitive, unwrapped};

pub(crate) enum Piece {
    Text(String),
    Field(u16),
    Optional(String, u16),
}

pub(super) fn lower(input: &Input, variant: &Variant, errors: &mut Errors) -> Option<Vec<Piece>> {
    let template = variant.attrs.text.as_ref()?;
    let names: Vec<_> = variant.fields.iter().map(name_of).collect();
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
        text => pieces(text, &names, &variant.fields).and_then(|pieces| check(pieces, &names)),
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
            Some(_) if inside_option(fields[index].ty).is_none() => {
                return Err(format!("`?` is for an `Option`, which `{name}` is not; remove it"));
            }
            Some(lead) if lead.split_whitespace().count() != 1 => {
                return Err(format!("one word or sign must follow `?`, as in `{{{name}? as }}`"));
            }
            Some(lead) => Piece::Optional(lead.to_owned(), index as u16),
        });
        rest = after;
    }
    text.push_str(rest);
    pieces.extend((!text.is_empty()).then_some(Piece::Text(text)));
    Ok(pieces)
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
