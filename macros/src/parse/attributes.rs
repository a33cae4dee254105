//! The keys of `#[op(...)]`, at each level.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Meta, Token, Type};

use super::Keys;
use super::pattern::{Forms, Layouts};
use super::spelling::Spelling;
use super::split::Entry;
use super::values::{Alias, Code, Key, Numbers, Template};
use crate::errors::Errors;

#[derive(Default, FromMeta)]
pub(crate) struct ItemAttrs {
    pub(crate) format: Option<Key<Type>>,
    pub(crate) stream: Option<Key<Type>>,
    pub(crate) context: Option<Key<Type>>,
    #[darling(multiple)]
    pub(crate) reserved: Vec<Key<Numbers>>,
    pub(crate) bits: Option<Key<Forms>>,
    #[darling(multiple)]
    pub(crate) layout: Vec<Layouts>,
    pub(crate) opcodes: Option<Key<Ident>>,
    pub(crate) visitor: Option<Key<Ident>>,
    pub(crate) builder: Option<Key<Ident>>,
    pub(crate) handler: Option<Key<Ident>>,
    pub(crate) no_visitor: Flag,
    pub(crate) no_builder: Flag,
    pub(crate) no_handler: Flag,
    pub(crate) syntax: Option<Key<Ident>>,
    pub(crate) own_display: Flag,
    pub(crate) data: Option<Key<Type>>,
    pub(crate) fill: Option<Key<Expr>>,
    pub(crate) select: Option<Key<Expr>>,
    pub(crate) tag: Option<Key<Type>>,
    pub(crate) mask: Option<Key<Type>>,
    pub(crate) prefix: Option<Key<String>>,
    pub(crate) with: Option<Key<Type>>,
    pub(crate) magic: Option<Key<Expr>>,
    pub(crate) defined_once: Flag,
    pub(crate) conventions: Option<Key<Expr>>,
    #[darling(multiple)]
    pub(crate) pseudo: Vec<Spelling>,
    #[darling(rename = "crate")]
    pub(crate) runtime: Option<Key<Type>>,
}

#[derive(Default, FromMeta)]
pub(crate) struct VariantAttrs {
    pub(crate) code: Option<Key<Code>>,
    pub(crate) name: Option<Key<String>>,
    #[darling(multiple)]
    pub(crate) alias: Vec<Key<Alias>>,
    pub(crate) versions: Option<Key<Numbers>>,
    #[darling(multiple)]
    pub(crate) encoding: Vec<EncodingAttrs>,
    pub(crate) bits: Option<Key<Forms>>,
    pub(crate) rank: Option<Key<i128>>,
    pub(crate) require: Option<Key<Expr>>,
    pub(crate) pad: Option<Key<Expr>>,
    pub(crate) align: Option<Key<u64>>,
    pub(crate) terminator: Flag,
    pub(crate) labelled: Flag,
    pub(crate) then: Option<Key<Expr>>,
    pub(crate) unknown: Flag,
    pub(crate) fallback: Flag,
    pub(crate) data: Option<Key<Expr>>,
    pub(crate) text: Option<Key<Template>>,
    #[darling(multiple)]
    pub(crate) spelling: Vec<Spelling>,
}

pub(crate) struct EncodingAttrs {
    pub(crate) code: Option<Key<Code>>,
    pub(crate) bits: Option<Key<Forms>>,
    pub(crate) versions: Key<Numbers>,
}

impl FromMeta for EncodingAttrs {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let misshapen = |tokens: &dyn ToTokens| {
            let message =
                "write `encoding(code = 1, versions = 2..)`, with `code`, `bits`, both or neither";
            syn::Error::new_spanned(tokens, message)
        };
        let list = meta.require_list().map_err(|_| misshapen(meta))?;
        let (mut code, mut bits, mut versions) = (None, None, None);
        for entry in list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)? {
            if entry.path().is_ident("code") && code.is_none() {
                code = Some(Key::from_meta(&entry)?);
            } else if entry.path().is_ident("bits") && bits.is_none() {
                bits = Some(Key::from_meta(&entry)?);
            } else if entry.path().is_ident("versions") && versions.is_none() {
                versions = Some(Key::from_meta(&entry)?);
            } else {
                return Err(misshapen(entry.path()).into());
            }
        }
        Ok(Self { code, bits, versions: versions.ok_or_else(|| misshapen(meta))? })
    }
}

#[derive(Default, FromMeta)]
pub(crate) struct FieldAttrs {
    pub(crate) with: Option<Key<Type>>,
    pub(crate) whole: Flag,
    pub(crate) nested: Flag,
    pub(crate) view: Flag,
    pub(crate) count: Option<Key<Type>>,
    pub(crate) len: Option<Key<Expr>>,
    pub(crate) rest: Flag,
    pub(crate) end: Option<Key<u64>>,
    pub(crate) size: Option<Key<Type>>,
    pub(crate) order: Option<Key<Type>>,
    pub(crate) recursive: Flag,
    pub(crate) versions: Option<Key<Numbers>>,
    pub(crate) default: Option<Key<Expr>>,
    pub(crate) file_version: Option<Key<Numbers>>,
    pub(crate) within: Option<Key<Ident>>,
    pub(crate) key: Flag,
    pub(crate) each: Option<Key<Expr>>,
    pub(crate) context: Option<Key<Expr>>,
    pub(crate) when: Option<Key<Expr>>,
    pub(crate) align: Option<Key<u64>>,
    pub(crate) origin: Option<Key<Expr>>,
    pub(crate) fold: Option<Key<Numbers>>,
    pub(crate) escape: Flag,
    pub(crate) def: Flag,
    #[darling(rename = "use")]
    pub(crate) use_: Flag,
    #[darling(rename = "type")]
    pub(crate) type_: Flag,
    pub(crate) target: Flag,
    pub(crate) address: Flag,
    pub(crate) signless: Flag,
    pub(crate) name: Option<Key<String>>,
    pub(crate) hex: Flag,
    pub(crate) quoted: Flag,
    pub(crate) bit: Option<Key<u64>>,
    #[darling(multiple)]
    pub(crate) alias: Vec<Key<String>>,
    pub(crate) unknown: Flag,
}

const FLAGS: &str = "own_display no_visitor no_builder no_handler terminator labelled unknown fallback \
     whole nested view rest escape def use type target hex quoted defined_once recursive key address signless";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Item,
    Variant,
    Field,
}

impl Level {
    pub(super) fn has(self, key: &str) -> bool {
        self.keys().any(|known| known == key)
    }

    fn keys(self) -> impl Iterator<Item = &'static str> {
        let keys = match self {
            Self::Item => {
                "format stream context reserved opcodes visitor builder handler no_visitor no_builder no_handler \
                 syntax own_display select tag mask prefix with data bits layout fill magic defined_once \
                 conventions pseudo crate"
            }
            Self::Variant => {
                "code name alias versions encoding terminator then unknown fallback data text labelled bits \
                 rank require pad align spelling"
            }
            Self::Field => {
                "with whole nested view count len rest each context when fold escape def use type \
                 target name hex quoted bit alias unknown align origin end size order recursive versions default \
                 file_version within key address signless"
            }
        };
        keys.split(' ')
    }

    fn place(self) -> &'static str {
        match self {
            Self::Item => "the enum or struct",
            Self::Variant => "a variant",
            Self::Field => "a field",
        }
    }
}

/// Reads what can be read, so that a bad entry hides no mistake in the others.
pub(super) fn read<T: FromMeta + Default>(
    entries: Vec<Entry>,
    level: Level,
    errors: &mut Errors,
) -> (T, Keys) {
    let (mut accepted, mut attrs, mut keys) = (Vec::new(), T::default(), Keys::default());
    for Entry { key, meta } in entries {
        let span = meta.path().span();
        accepted.push(NestedMeta::Meta(meta));
        match T::from_list(&accepted) {
            Ok(read) => {
                attrs = read;
                keys.0.push((key, span));
                continue;
            }
            Err(_)
                if keys.has_any(&[&key])
                    && !matches!(
                        &*key,
                        "alias" | "encoding" | "reserved" | "layout" | "spelling" | "pseudo"
                    ) =>
            {
                errors.at(span, format!("`{key}` is given twice; remove one"));
            }
            Err(_) if !level.has(&key) => errors.at(span, misplaced(&key, level)),
            Err(_) if FLAGS.split(' ').any(|flag| flag == key) => {
                errors.at(span, format!("`{key}` takes no value; write it alone"));
            }
            Err(error) => errors.push(error.with_span(&span)),
        }
        accepted.pop();
    }
    (attrs, keys)
}

/// What to do with a key that `level` does not have.
fn misplaced(key: &str, level: Level) -> String {
    let levels = [Level::Variant, Level::Field, Level::Item];
    if let Some(other) = levels.into_iter().find(|other| other.has(key)) {
        return format!("`{key}` belongs on {}; move it there", other.place());
    }
    let keys: Vec<_> = level.keys().collect();
    match keys.iter().find(|known| strsim::damerau_levenshtein(known, key) <= key.len() / 3) {
        Some(near) => format!("unknown key `{key}`; did you mean `{near}`?"),
        None => format!("unknown key `{key}`; {} takes `{}`", level.place(), keys.join("`, `")),
    }
}
