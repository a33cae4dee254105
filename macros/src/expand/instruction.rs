//! `Instruction`, `Dispatch` and `Display`.

use proc_macro2::TokenStream;
use quote::quote;

use super::decode::{self, Decoder, Sink};
use super::scope::{Header, Scope};
use super::storage::{self, Locals};
use super::{encode, handler, numbers, opcode, skip, spelled, visitor};
use crate::model::Set;

/// The bodies of the functions that the two traits require.
pub(super) struct Bodies {
    pub(super) schema: TokenStream,
    pub(super) index: TokenStream,
    pub(super) decode: TokenStream,
    pub(super) dispatch: TokenStream,
    pub(super) steps: handler::Steps,
    pub(super) encode: TokenStream,
    pub(super) update: TokenStream,
}

pub(super) fn implement(scope: &Scope, set: &Set) -> TokenStream {
    let value = Decoder { scope, set, sink: Sink::Value };
    let visitor = set.visitor.as_ref().map(|_| Decoder { scope, set, sink: Sink::Visitor });
    let bodies = Bodies {
        schema: quote!(Self::__OPCODEC_SCHEMA),
        index: quote!(self.__opcodec_index()),
        decode: value.entry(),
        dispatch: visitor.iter().map(dispatch).collect(),
        steps: handler::steps(scope, set),
        encode: encode::entry(scope, set),
        update: update(scope),
    };
    let traits = with_bodies(scope, set, bodies);
    let helpers = [
        decode::readers(scope, set),
        value.methods(),
        visitor.iter().map(Decoder::methods).collect(),
        skip::method(scope, set).unwrap_or_default(),
    ];
    let (Header { params, bounds }, ty) = (scope.codec_header(&[]), &scope.ty);
    let method_keys = skip::method_keys(scope, set);
    quote! {
        #method_keys
        #traits
        impl #params #ty #bounds { #(#helpers)* }
    }
}

fn dispatch(decoder: &Decoder) -> TokenStream {
    let (skip, decode) = (skip::entry(decoder.scope, decoder.set), decoder.entry());
    quote!(#skip let mut __access = __p::Access::Unique(__cx); #decode)
}

pub(super) fn with_bodies(scope: &Scope, set: &Set, bodies: Bodies) -> TokenStream {
    let Bodies { schema, index, decode, dispatch, steps, encode, update } = bodies;
    let Scope { item, ty, input, stream, context, .. } = scope;
    let Header { params, bounds } = scope.codec_header(&[]);
    let (format, selected) = (&set.format, item.select().is_some());
    let (opcode_type, opcode) =
        (opcode::of_instruction(scope, set, &quote!(__p)), opcode::of_index(scope, set));
    let (data, interpret) = (data(scope, set), handler::with_body(scope, set, steps));
    let (fill, is_tabled) = (set.fill.iter(), numbers::is_tabled(item));
    let spellings = scope.has_spellings().then(|| spelled::methods(scope));
    let inline = if is_tabled { quote!(never) } else { quote!(always) };
    let (dispatch, display) = (dispatch_impl(scope, set, &dispatch), display(scope));
    quote! {
        #[automatically_derived]
        impl #params __rt::Instruction<#input> for #ty #bounds {
            type Format = #format;
            type Context = #context;
            type OpCode = #opcode_type;

            const SCHEMA: &'static __rt::schema::Schema = #schema;
            const __SELECTED: __p::bool = #selected;
            const __IS_TABLED: __p::bool = #is_tabled;
            const __NEW_CONTEXT: __p::Option<fn() -> #context> = __p::DefaultOf::<#context>::NEW;

            #[inline]
            fn opcode(&self) -> #opcode_type {
                let __index = <Self as __rt::Instruction<#input>>::__index(self);
                #opcode
            }

            #[inline(always)]
            fn update(&self, __cx: &mut #context) { #update }

            #(fn __filler() -> __p::Option<Self> { let __op: Self = #fill; __p::Some(__op) })*

            #spellings

            #[inline]
            fn __index(&self) -> __p::u16 { #index }

            #[inline(always)]
            fn __decode<const __LENT: __p::bool>(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
            ) -> __p::Result<Self, __rt::Error> { #decode }

            #[inline(#inline)]
            fn __encode(
                &self,
                __writer: &mut __rt::Writer<'_, #stream>,
                mut __access: __p::Access<'_, #context>,
            ) -> __p::Result<__p::bool, __rt::Error> { #encode }
        }

        #dispatch
        #interpret
        #display
        #data
    }
}

fn dispatch_impl(scope: &Scope, set: &Set, body: &TokenStream) -> Option<TokenStream> {
    let Scope { ty, input, stream, context, .. } = scope;
    let visitor = visitor::bound(scope, set)?;
    let Header { params, bounds } = scope.codec_header(&[quote!(__V: #visitor)]);
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::Dispatch<#input, __V> for #ty #bounds {
            type Output = __V::Output;

            #[inline(always)]
            fn __dispatch(
                __reader: &mut __rt::Reader<#input, #stream>,
                __cx: &mut #context,
                __visitor: &mut __V,
            ) -> __p::Option<__V::Output> { #body }
        }
    })
}

fn data(scope: &Scope, set: &Set) -> Option<TokenStream> {
    let data = set.data.as_ref()?;
    let (Header { params, bounds }, Scope { ty, input, .. }) = (scope.codec_header(&[]), scope);
    let values = scope.item.variants.iter().map(|variant| match variant.data {
        Some(value) => quote!(__p::Some(#value)),
        None => quote!(__p::None),
    });
    Some(quote! {
        #[automatically_derived]
        impl #params __rt::VariantData<#input> for #ty #bounds {
            type Data = #data;

            const DATA: &'static [__p::Option<#data>] = &[#(const { #values }),*];
        }
    })
}

fn display(scope: &Scope) -> Option<TokenStream> {
    let (Header { params, bounds }, ty) = (scope.value_header(), &scope.ty);
    (!scope.item.own_display).then(|| {
        quote! {
            #[automatically_derived]
            impl #params __p::fmt::Display for #ty #bounds {
                #[inline]
                fn fmt(&self, __out: &mut __p::fmt::Formatter<'_>) -> __p::fmt::Result {
                    __p::fmt::Display::fmt(&__rt::Value::display(self), __out)
                }
            }
        }
    })
}

fn update(scope: &Scope) -> TokenStream {
    let arms = scope.shapes().filter_map(|(shape, variant)| {
        let (statements, pattern) =
            (storage::update(scope, variant, Locals::References)?, scope.pattern(shape));
        Some(quote!(#pattern => { #statements }))
    });
    quote!(match self { #(#arms)* _ => {} })
}
