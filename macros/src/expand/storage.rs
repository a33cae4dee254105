//! Reading and writing the fields of one variant.
//!
//! The code sees `__operands` or `__writer`, `__cx`, and for a field that a number holds, `__number`.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::scope::{Scope, literal, local};
use super::{codec, file, numbers, rules};
use crate::model::{Class, Field, Fold, Presence, Snippet, Source, Storage, Variant, Versions};

/// What the variables of the fields hold.
#[derive(Clone, Copy)]
pub(super) enum Locals {
    Values,
    References,
}

/// Gives an expression the names that it mentions, with `cx` as its context.
pub(super) fn bindings(snippet: &Snippet, locals: Locals, cx: &TokenStream) -> TokenStream {
    let names = &snippet.cx;
    let mut bindings = quote!(#(let #names = #cx;)*);
    for (name, index) in &snippet.fields {
        let field = local(*index);
        bindings.extend(match locals {
            Locals::Values => quote!(let #name = __p::Clone::clone(&#field);),
            Locals::References => quote!(let #name = __p::Clone::clone(#field);),
        });
    }
    bindings
}

/// The work on one field.
enum Step {
    /// One call that gives a `Result`.
    Call(TokenStream),
    /// A block that gives the value, and can leave early by `?`.
    Block(TokenStream),
}

impl Step {
    /// The value. In an instruction, `failure` is returned if there is an `__error`.
    fn value(self, scope: &Scope, failure: TokenStream) -> TokenStream {
        let result = match (self, matches!(scope.item.class, Class::Instructions(_))) {
            (Self::Call(call), false) => return quote!(#call?),
            (Self::Block(block), false) => return block,
            (Self::Call(call), true) => call,
            (Self::Block(block), true) => {
                quote!(__p::attempt(#[inline(always)] || __p::Ok(#block)))
            }
        };
        quote!(match #result { __p::Ok(__value) => __value, __p::Err(__error) => return #failure })
    }

    fn into_block(self) -> TokenStream {
        match self {
            Self::Call(call) => quote!({ #call? }),
            Self::Block(block) => block,
        }
    }
}

/// The value of a `Result`, or else a return of its error that blames the field at `index`.
pub(super) fn attempt(scope: &Scope, result: TokenStream, index: usize) -> TokenStream {
    Step::Call(result).value(scope, blamed(index))
}

/// The value of a decoder's `Result`, or else a return that blames the field at `index`.
pub(super) fn read_value(scope: &Scope, result: TokenStream, index: usize) -> TokenStream {
    let index = literal(index);
    Step::Call(result).value(scope, quote!(__p::blame(__fault, #index, __error)))
}

/// A statement that returns the error of a decoder's `Result`, and blames no field.
pub(super) fn check_read(scope: &Scope, result: TokenStream) -> TokenStream {
    let checked = Step::Call(result).value(scope, quote!(__p::fail(__fault, __error)));
    quote!(#checked;)
}

fn blamed(index: usize) -> TokenStream {
    let index = literal(index);
    quote!(__p::Err(__error.__in_operand(#index)))
}

fn is_one_call(storage: &Storage) -> bool {
    storage.snippets().next().is_none()
        && storage.alignment.is_none()
        && storage.versions.is_none()
        && !matches!(storage.presence, Presence::Flag(_))
}

fn with_bindings(storage: &Storage, locals: Locals, code: TokenStream) -> Step {
    let cx = quote!(__cx);
    let bindings = storage.snippets().map(|snippet| bindings(snippet, locals, &cx));
    Step::Block(quote!({ #(#bindings)* #code }))
}

/// The constant units of each field, which are 0 for a type that is not plain.
pub(super) fn plain_units(scope: &Scope, variant: &Variant) -> Option<TokenStream> {
    let Scope { input, stream, context, .. } = scope;
    let types = variant.fields.iter().map(|field| scope.field_type(field.ty));
    variant.is_natural().then(
        || quote!(&[#(<#types as __rt::Operand<#input, #stream, #context>>::__PLAIN_UNITS),*]),
    )
}

/// One bounds check that stands for those of several runs of fields, if all are plain.
pub(super) fn check_bounds(scope: &Scope, variant: &Variant) -> Option<TokenStream> {
    let has_several = variant.fields.windows(2).any(|pair| pair[0].ty != pair[1].ty);
    let units = plain_units(scope, variant).filter(|_| has_several)?;
    Some(quote! {
        if __p::is_cut(__operands, const { __p::Sizes::new(#units) }, 0, __fault) { return __p::None; }
    })
}

/// Code for each field from `single`, but for neighbours of one type in an instruction from `run`.
pub(super) fn by_runs(
    scope: &Scope,
    fields: &[Field],
    single: impl Fn(usize, &Field) -> TokenStream,
    run: impl Fn(Run) -> TokenStream,
) -> TokenStream {
    let has_runs = matches!(scope.item.class, Class::Instructions(_));
    let alike = |left: &Field, right: &Field| {
        has_runs && left.ty == right.ty && left.is_natural() && right.is_natural()
    };
    let mut next = 0;
    let code = |fields: &[Field]| {
        let first = next;
        next += fields.len();
        match fields {
            [only] => single(first, only),
            _ => {
                let locals = (first..next).map(local);
                run(Run {
                    ty: scope.field_type(fields[0].ty),
                    first: literal(first),
                    locals: quote!([#(#locals),*]),
                })
            }
        }
    };
    fields.chunk_by(alike).map(code).collect()
}

pub(super) struct Run {
    pub(super) ty: TokenStream,
    /// The index of its first field.
    pub(super) first: Literal,
    /// An array of its fields' variables.
    pub(super) locals: TokenStream,
}

/// Statements that decode each field into its variable. An instruction's error goes to `__fault`.
pub(super) fn decode_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let fields = decode_first_fields(scope, variant, variant.fields.len());
    let rules = rules::after_fields(variant, Locals::Values).map(|rule| check_read(scope, rule));
    quote!(#fields #(#rules)*)
}

/// The same for the first `count` fields alone.
pub(super) fn decode_first_fields(scope: &Scope, variant: &Variant, count: usize) -> TokenStream {
    let statement = |index, field: &Field| {
        let (name, ty, index) = (local(index), field.ty, literal(index));
        let step = match &field.source {
            Source::Stream(storage) => decode(scope, storage),
            Source::Pattern => return TokenStream::new(),
            Source::Number => Step::Call(quote!(__p::field_from::<#ty>(__number as __p::i128))),
            Source::Flag => {
                let bit = field.bit;
                Step::Block(quote!(__bits >> #bit & 1 != 0))
            }
            Source::Folded(Fold { first, count, escape }) => {
                let (offset, first) =
                    (numbers::offset(scope, variant), Literal::i128_suffixed(*first));
                let held = quote!(__p::field_from::<#ty>(__offset as __p::i128 + #first)?);
                let stored = escape.iter().map(|storage| decode(scope, storage).into_block());
                Step::Block(quote!(match #offset { #(#count => #stored,)* __offset => #held }))
            }
        };
        let value = step.value(scope, quote!(__p::blame(__fault, #index, __error)));
        file::decoded(scope, (variant, field), &name, value)
    };
    by_runs(scope, &variant.fields[..count], statement, |Run { ty, first, locals }| {
        quote! {
            let __p::Some(#locals) = __p::decode_run::<#ty, _, _, _>(__operands, __cx, __fault, #first) else {
                return __p::None;
            };
        }
    })
}

fn decode(scope: &Scope, storage: &Storage) -> Step {
    let (codec, context) = (codec::of(scope, storage), codec::context(storage));
    let call = quote!(#codec::decode(__operands, #context));
    if is_one_call(storage) {
        return Step::Call(call);
    }
    let call = rules::aligned(storage, Locals::Values, call);
    let only_if = |condition| quote!(if #condition { __p::Some(#call?) } else { __p::None });
    let code = match &storage.presence {
        Presence::Always | Presence::Trailing => quote!(#call?),
        Presence::When(Snippet { expr, .. }) => only_if(quote!((#expr))),
        Presence::Flag(bit) => only_if(quote!(__bits >> #bit & 1 != 0)),
    };
    let code = in_versions(storage, code, |default| default);
    with_bindings(storage, Locals::Values, code)
}

/// Statements that encode the fields that their variables refer to.
pub(super) fn encode_fields(scope: &Scope, variant: &Variant) -> TokenStream {
    let statement = |index, field: &Field| {
        let step = match &field.source {
            Source::Stream(storage) => encode(scope, storage, index),
            Source::Folded(Fold { first, count, escape: Some(storage) }) => {
                let (name, ty) = (local(index), field.ty);
                let stored = encode(scope, storage, index).into_block();
                Step::Block(quote!(if __p::fold::<#ty>(#name, #first, #count).is_none() #stored))
            }
            _ => return TokenStream::new(),
        };
        let written = step.value(scope, blamed(index));
        file::encoded(scope, (variant, field), &local(index), written)
    };
    let fields = by_runs(
        scope,
        &variant.fields,
        statement,
        |Run { ty, first, locals }| quote!(__p::encode_run::<#ty, _, _, _>(#locals, __writer, __cx, #first)?;),
    );
    let rules = rules::after_fields(variant, Locals::References);
    quote!(#fields #(#rules?;)*)
}

fn encode(scope: &Scope, storage: &Storage, index: usize) -> Step {
    let (name, codec, context) = (local(index), codec::of(scope, storage), codec::context(storage));
    let call = quote!(#codec::encode(#name, __writer, #context));
    if is_one_call(storage) {
        return Step::Call(call);
    }
    let call = rules::aligned(storage, Locals::References, call);
    let only_if = |present| quote!(if let __p::Some(#name) = #present { #call?; });
    let code = match &storage.presence {
        Presence::Always | Presence::Trailing => quote!(#call?;),
        Presence::When(Snippet { expr, .. }) => only_if(quote!(__p::present_when(#expr, #name)?)),
        Presence::Flag(_) => only_if(quote!(#name)),
    };
    let check = quote_spanned!(storage.ty.span()=> __p::check_default);
    let unstored = |default| quote!(#check(#name, #default, __version)?;);
    with_bindings(storage, Locals::References, in_versions(storage, code, unstored))
}

/// `stored` in the versions that have the field, and in the others what `unstored` makes of its default.
fn in_versions(
    storage: &Storage,
    stored: TokenStream,
    unstored: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let Some(Versions { range, default }) = &storage.versions else { return stored };
    let ty = storage.ty;
    let unstored = unstored(match default {
        // With its type spelled out, a mistake is the same error in the encoder and the decoder.
        Some(Snippet { expr, .. }) if matches!(storage.presence, Presence::Always) => {
            quote!({ let __default: #ty = #expr; __default })
        }
        Some(Snippet { expr, .. }) => {
            quote!({ let __default: __p::Option<#ty> = #expr; __default })
        }
        None => quote_spanned!(ty.span()=> __p::Default::default()),
    });
    let (since, until) = (range.start(), range.end());
    quote!(match __rt::Context::version(__cx) {
        #since..=#until => { #stored }
        __version => { #unstored }
    })
}

/// Statements that change `__cx` as the variant says, if it says anything.
pub(super) fn update(scope: &Scope, variant: &Variant, locals: Locals) -> Option<TokenStream> {
    let mut statements = TokenStream::new();
    for (index, field) in variant.fields.iter().enumerate() {
        let Some(storage) = field.storage().filter(|storage| storage.updates_context()) else {
            continue;
        };
        let name = local(index);
        let nested = match locals {
            Locals::Values => quote!(&#name),
            Locals::References => quote!(#name),
        };
        let pattern = match storage.presence {
            Presence::Always => quote!(__nested),
            _ => quote!(__p::Some(__nested)),
        };
        let ty = scope.field_type(storage.wrapped.inner);
        let update =
            quote_spanned!(storage.wrapped.inner.span()=> <#ty as __rt::Instruction>::update);
        statements.extend(quote! {
            match #nested {
                #pattern => #update(__nested, __cx),
                _ => {}
            }
        });
    }
    if let Some(then) = &variant.then {
        let (bindings, expr) = (bindings(then, locals, &quote!(&mut *__cx)), then.expr);
        statements.extend(quote!(#bindings let () = #expr;));
    }
    (!statements.is_empty()).then_some(statements)
}
