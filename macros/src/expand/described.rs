//! How fields and types are stored, as constants of the schema.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Type;

use super::scope::Scope;
use super::{file, pattern};
use crate::model::{
    Alignment, Class, Element, Field, Fold, Length, Link, Presence, Snippet, Source, Storage,
    Variant, Versions,
};
use crate::types::inside_option;

/// The call that gives a field its storage, unless that is the natural one.
pub(super) fn field(scope: &Scope, field: &Field) -> Option<TokenStream> {
    if field.is_natural() {
        return None;
    }
    let source = match &field.source {
        Source::Stream(_) => quote!(Stream),
        Source::Number => quote!(Number),
        Source::Flag => quote!(Flag),
        Source::Pattern => quote!(Pattern),
        Source::Folded(Fold { first, count, escape }) => {
            let escape = escape.is_some();
            quote!(Folded { first: #first, count: #count, escape: #escape })
        }
    };
    let rest = field.storage().map_or_else(
        || quote!(__s::Presence::Always, __p::None, __s::Coding::Natural, __p::None),
        |storage| in_stream(scope, storage),
    );
    let alignment = field.storage().and_then(|storage| storage.alignment.as_ref());
    let alignment = alignment.map(|Alignment { units, origin }| {
        let origin = optional_text(origin.as_ref());
        quote!(.__aligned(#units as __p::u32, #origin))
    });
    let (framing, link) = (field.storage().map(|it| framing(scope, it)), link(scope, field));
    Some(quote! {
        .__stored(&const { __s::Storage::__new(__s::Source::#source, #rest) #alignment #framing })
        #link
    })
}

fn framing(scope: &Scope, storage: &Storage) -> TokenStream {
    let size = storage.size.map(|size| coding(scope, size)).into_iter();
    let order = storage.order.map(|order| scope.in_constant(order)).into_iter();
    let versions = storage.versions.as_ref().map(|Versions { range, default }| {
        let (since, until, default) = (range.start(), range.end(), optional_text(default.as_ref()));
        quote!(.__in_versions(#since, #until, #default))
    });
    quote!(#(.__sized(#size))* #(.__ordered(<#order as __rt::ByteOrder>::BIG_ENDIAN))* #versions)
}

fn link(scope: &Scope, field: &Field) -> Option<TokenStream> {
    let link = match field.link.as_ref()? {
        Link::Table => {
            let table = scope.field_in_constant(inside_option(field.ty).unwrap_or(field.ty));
            quote!(<#table>::__LINK)
        }
        Link::Within(body) => quote!(__s::Link::Within { body: #body }),
        Link::Key => quote!(__s::Link::Key),
        Link::FileVersion(known) => {
            let (first, last) = (known.start(), known.end());
            quote!(__s::Link::FileVersion { first: #first, last: #last })
        }
    };
    Some(quote!(.__linked(&const { #link })))
}

/// The calls that give a schema's variant its rules.
pub(super) fn rules(variant: &Variant) -> TokenStream {
    let Variant { require, pad, align, .. } = variant;
    let [condition, units] = [require, pad].map(|rule| optional_text(rule.as_ref()));
    let (has_any, align) =
        (require.is_some() || pad.is_some() || align.is_some(), align.unwrap_or(1));
    let rules = has_any.then(|| quote!(.__ruled(#condition, #units, #align as __p::u32)));
    let then = variant.then.as_ref().map(|_| quote!(.__with_then()));
    let rank = variant.rank;
    let rank = (rank != 0 && !variant.unknown).then(|| quote!(.__ranked(#rank)));
    quote!(#rules #then #rank)
}

fn optional_text(snippet: Option<&Snippet>) -> TokenStream {
    snippet.map_or(quote!(__p::None), |it| with_text(quote!(__p::Some), it))
}

fn in_stream(scope: &Scope, storage: &Storage) -> TokenStream {
    let presence = match &storage.presence {
        Presence::Always => quote!(Always),
        Presence::Trailing => quote!(Trailing),
        Presence::When(condition) => with_text(quote!(When), condition),
        Presence::Flag(_) => quote!(Flagged),
    };
    let length = storage.length.as_ref().map(|length| match length {
        Length::Counted(codec) => {
            let codec = coding(scope, codec);
            quote!(Counted(#codec))
        }
        Length::Given(length) => with_text(quote!(Given), length),
        Length::Ended(end) => quote!(Ended(#end)),
        Length::Rest => quote!(Rest),
    });
    let length = length.map_or(quote!(__p::None), |length| quote!(__p::Some(__s::Length::#length)));
    let element = match storage.element {
        Element::Natural => quote!(__s::Coding::Natural),
        Element::Nested => quote!(__s::Coding::Nested),
        Element::With(codec) => coding(scope, codec),
    };
    let context = optional_text(storage.context.as_ref());
    quote!(__s::Presence::#presence, #length, #element, #context)
}

/// The call that gives a schema its tag and its frame.
pub(super) fn item(scope: &Scope) -> TokenStream {
    let item = scope.item;
    let with_coding = |tag: TokenStream, codec| {
        let codec = coding(scope, codec);
        quote!(#tag(#codec))
    };
    let tag = match (item.codec, item.select(), &item.class) {
        (Some(codec), ..) => with_coding(quote!(Codec), codec),
        (_, Some(selector), _) => with_text(quote!(Selected), selector),
        (.., Class::Instructions(set)) => {
            let (format, name) = (scope.in_constant(&set.format), type_name(&set.format));
            quote!(Stored(__s::Coding::__or_custom(<#format as __rt::Format>::__OPCODE, #name)))
        }
        (.., Class::Enum { tag: codec } | Class::Mask { codec }) => {
            with_coding(quote!(Stored), codec)
        }
        (.., Class::Group { .. }) => quote!(None),
    };
    let frame = if let Class::Instructions(set) = &item.class {
        let format = scope.in_constant(&set.format);
        quote!(__p::Some(__p::frame_of::<#format>()))
    } else {
        quote!(__p::None)
    };
    let magic = item.magic.map(file::magic_bytes).map(|magic| quote!(.__file(#magic)));
    let once = item.defined_once.then(|| quote!(.__defined_once()));
    let widths = pattern::described(item);
    quote!(.__stored(__s::Tag::#tag, #frame) #magic #once #widths)
}

fn coding(scope: &Scope, codec: &Type) -> TokenStream {
    let (name, codec) = (type_name(codec), scope.in_constant(codec));
    quote!(__s::Coding::__or_custom(__p::Describe::<#codec>::CODING, #name))
}

/// A type without its module, which can change and leave the encoding as it is.
fn type_name(ty: &Type) -> String {
    let tokens = match ty {
        Type::Group(group) => return type_name(&group.elem),
        Type::Path(path) => path.path.segments.last().to_token_stream(),
        _ => ty.to_token_stream(),
    };
    text(tokens).replace(' ', "")
}

fn with_text(constructor: TokenStream, snippet: &Snippet) -> TokenStream {
    let text = text(snippet.expr.to_token_stream());
    quote!(#constructor(#text))
}

/// Lock files hold this text, so it cannot be the compiler's, whose spacing changes.
pub(super) fn text(tokens: TokenStream) -> String {
    let (mut out, mut operator) = (String::new(), String::new());
    let mut after_operand = false;
    for token in tokens {
        let word = match token {
            TokenTree::Punct(punct) => {
                operator.push(punct.as_char());
                if punct.spacing() == Spacing::Alone || matches!(punct.as_char(), '?' | ',') {
                    after_operand = push_operator(&mut out, &operator, after_operand);
                    operator.clear();
                }
                continue;
            }
            TokenTree::Group(group) => match (group.delimiter(), text(group.stream())) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) => format!("{{ {inner} }}"),
                (Delimiter::None, inner) => inner,
            },
            word => word.to_string(),
        };
        let is_spaced = operator.is_empty() && after_operand && !word.starts_with(['(', '[']);
        out.extend([
            std::mem::take(&mut operator).as_str(),
            if is_spaced { " " } else { "" },
            &word,
        ]);
        after_operand = true;
    }
    (out + &operator).trim_end().to_owned()
}

/// Says whether the text still ends in an operand.
fn push_operator(out: &mut String, operator: &str, after_operand: bool) -> bool {
    let is_tight = !after_operand || operator.starts_with(['.', ':', '?']) || operator == "!";
    let [before, after] = match operator {
        "," | ";" | ":" => ["", " "],
        _ if is_tight => ["", ""],
        _ => [" ", " "],
    };
    out.extend([before, operator, after]);
    operator == "?"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expression_reads_as_people_write_it() {
        let expressions = [
            "cx.version == Version::Old && !flags.wide",
            "u8::from(*cx) + cx.set()?.width(a, -1)",
            "(count as usize) << sizes[0]",
            "if wide { 2 } else { 1 }",
        ];
        for expression in expressions {
            assert_eq!(text(expression.parse().unwrap()), expression);
        }
    }

    #[test]
    fn a_codec_is_named_without_its_module() {
        assert_eq!(type_name(&syn::parse_quote!(crate::codecs::Biased<u8, 3>)), "Biased<u8,3>");
    }
}
