//! Decoding an instruction: one reader for each shape, and the code that leads to it.
//!
//! The fields go into the enum, a visitor's method or a handler. Only decoding into the enum notes why
//! it failed. The other two ask it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::scope::{Scope, literal, locals};
use super::storage::{self, Locals};
use super::{numbers, pattern, rules, select, visitor};
use crate::model::{Arm, Case, Set, Shape, Variant};

/// Where the decoded fields go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sink {
    Value,
    Visitor,
    Handler,
}

/// Writes code that sees `__reader` and `__access`, and returns if it has delivered an instruction.
pub(super) struct Decoder<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) set: &'a Set,
    pub(super) sink: Sink,
}

impl Decoder<'_> {
    /// The body of `__decode` or `__dispatch`.
    pub(super) fn entry(&self) -> TokenStream {
        let (item, key) = (self.scope.item, select::key(self.scope, self.set));
        if self.is_tabled() {
            return self.call_through_table(&key);
        }
        let (fault, failure) = (self.new_fault(), self.failure());
        let lent = quote!(if __LENT { __p::in_memory(__failure) } else { __failure });
        let failure = match self.sink {
            Sink::Value => quote!(let __failure = { #failure }; #lent),
            _ => failure,
        };
        let branch =
            if numbers::is_tabled(item) { select::branch_by_shape } else { select::branch };
        let known = branch(item, |arm: &Arm| self.leaf(arm));
        quote! {
            #fault
            let __cx = __access.get();
            if let __p::Ok(__key) = #key { #known }
            #failure
        }
    }

    /// Dispatch is built only where it is used, so a large set of few shapes can have it inlined.
    fn is_tabled(&self) -> bool {
        let item = self.scope.item;
        numbers::is_tabled(item) && (self.sink != Sink::Visitor || numbers::has_bulky_shapes(item))
    }

    /// A statement that reads the fields of an arm and delivers them.
    pub(super) fn leaf(&self, arm: &Arm) -> TokenStream {
        let (scope, variant) = (self.scope, self.scope.item.variant_of(arm));
        let (reader, locals) = (reader_name(arm.shape), locals(variant));
        let form = variant.has_patterns().then(|| literal(arm.form));
        let delivered = select::choose(scope.item, arm, |variant| match self.sink {
            Sink::Value => scope.with_locals(variant),
            Sink::Visitor => {
                let method = &variant.methods().visitor;
                quote!(__V::#method(__visitor, #(#locals),*))
            }
            Sink::Handler => {
                let method = &variant.methods().handler;
                quote!(__H::#method(__handlers, __place, #(#locals),*))
            }
        });
        let (fault, success) = match self.sink {
            Sink::Value => (quote!(__fault), quote!(__p::Ok)),
            _ => (quote!(__p::Fault::Unwanted), quote!(__p::Some)),
        };
        let place = (self.sink == Sink::Handler)
            .then(|| quote!(let __place = __rt::Place::new(__start, __reader.position());));
        quote! {
            if let __p::Some((#(#locals,)*)) = Self::#reader(__reader, &mut __access, &mut #fault, #form) {
                #place
                return #success(#delivered);
            }
        }
    }

    /// Statements that deliver the catch-all, if it takes what no other variant has taken.
    pub(super) fn catch_all(&self) -> TokenStream {
        let item = self.scope.item;
        let (key, case) = (select::key(self.scope, self.set), select::case(item));
        let (falls_back, refused) = match self.sink {
            Sink::Value => (
                quote!(__p::falls_back::<Self>(*__reader, __cx, &__fault)),
                quote!(return __access.fail(__p::locate::<Self>(&{ *__reader }, __p::NO_VARIANT, &{ __fault }), __reader);),
            ),
            _ => (quote!(__p::reads_as_unknown::<Self>(*__reader, __cx)), quote!()),
        };
        let arms = item.arms().into_iter().filter(|arm| item.variant_of(arm).unknown);
        let attempts = arms.map(|arm| {
            let (number, leaf) = (select::cases(&arm), self.leaf(&arm));
            let fallback = item.variant_of(&arm).fallback.then(|| quote!(|| #falls_back));
            let at_end = pattern::or_at_end(item, &arm);
            quote! {
                let __cx = __access.get();
                if !__reader.is_strict() && let __p::Ok(__key) = #key && (#case == #number #fallback #at_end) {
                    #leaf
                    #refused
                }
            }
        });
        attempts.collect()
    }

    fn new_fault(&self) -> Option<TokenStream> {
        (self.sink == Sink::Value).then(|| quote!(let mut __fault = __p::Fault::Header;))
    }

    /// What the entry gives when no known variant has taken the instruction.
    fn failure(&self) -> TokenStream {
        let catch_all = self.catch_all();
        match self.sink {
            Sink::Value => {
                quote!(#catch_all __access.fail(Self::__opcodec_explain(__reader.__apart(), __access.get(), __fault), __reader))
            }
            _ => quote!(#catch_all __p::None),
        }
    }

    fn shape_name(&self, shape: &Shape) -> Ident {
        let verb = if self.sink == Sink::Value { "decode" } else { "dispatch" };
        format_ident!("__opcodec_{verb}_{}", shape.0[0])
    }

    fn call_through_table(&self, key: &TokenStream) -> TokenStream {
        let (item, is_value) = (self.scope.item, self.sink == Sink::Value);
        let (argument, visitor) =
            if is_value { Default::default() } else { (quote!(::<__V>), quote!(&mut __V,)) };
        let (functions, case) =
            (item.shapes.iter().map(|shape| self.shape_name(shape)), select::case(item));
        let call = if is_value {
            // With one call, the compiler has it write the instruction where the caller wants it.
            quote! {
                let (__decode, __case) = __entry.copied().unwrap_or((Self::__opcodec_no_case, 0));
                __decode(__reader, __access, __case)
            }
        } else {
            let failure = self.failure();
            quote! {
                if let __p::Some(&(__dispatch, __case)) = __entry
                    && let __output @ __p::Some(_) = __dispatch(__reader, __access.reborrow(), __visitor, __case)
                {
                    return __output;
                }
                #failure
            }
        };
        quote! {
            let __table = const {
                &__p::by_variant::<fn(&mut _, __p::Access<'_, _>, #visitor _) -> _, _>(
                    &[#(Self::#functions #argument),*],
                    &__SHAPE_OF,
                )
            };
            let __cx = __access.get();
            let __entry = if let __p::Ok(__key) = #key { __table.get(#case as __p::usize) } else { __p::None };
            #call
        }
    }

    /// The methods that the entry calls.
    pub(super) fn methods(&self) -> TokenStream {
        let tabled = self.is_tabled().then(|| self.tabled_methods());
        let explain = (self.sink == Sink::Value).then(|| self.explain());
        quote!(#tabled #explain)
    }

    /// A method for each shape. It builds its result in place, so it also sees to its own failure.
    fn tabled_methods(&self) -> TokenStream {
        let Scope { item, input, stream, context, .. } = self.scope;
        let state = quote! {
            __reader: &mut __rt::Reader<#input, #stream>,
            mut __access: __p::Access<'_, #context>
        };
        let (signature, failure, recover) = if self.sink == Sink::Value {
            let (result, failure) = (quote!(__p::Result<Self, __rt::Error>), self.failure());
            let recover = quote! {
                #[cold]
                #[inline(never)]
                fn __opcodec_recover(#state, &(mut __fault): &__p::Fault) -> #result { #failure }

                fn __opcodec_no_case(#state, _: __p::u16) -> #result {
                    Self::__opcodec_recover(__reader, __access, &__p::Fault::Header)
                }
            };
            (
                quote!((#state, __case: __p::u16) -> #result),
                quote!(Self::__opcodec_recover(__reader, __access, &__fault)),
                recover,
            )
        } else {
            let visitor = visitor::bound(self.scope, self.set);
            let parameters = quote!(#state, __visitor: &mut __V, __case: __p::u16);
            (
                quote!(<__V: #visitor>(#parameters) -> __p::Option<__V::Output>),
                quote!(__p::None),
                quote!(),
            )
        };
        let fault = self.new_fault();
        let method = |shape: &Shape| {
            // With cases counted within the shape, the `match` on them becomes a lookup.
            let cases = (0..).zip(&shape.0).map(|(number, &variant)| Case { number, variant });
            let leaf = self.leaf(&Arm { shape, form: 0, cases: cases.collect() });
            let name = self.shape_name(shape);
            quote!(#[inline(never)] fn #name #signature { #fault #leaf #failure })
        };
        item.shapes.iter().map(method).chain([recover]).collect()
    }

    /// The method that makes the whole error of a fault.
    fn explain(&self) -> TokenStream {
        let Scope { item, input, stream, context, .. } = self.scope;
        let (key, case) = (select::key(self.scope, self.set), select::case(item));
        let (catch_all, no_case) = (numbers::catch_all_index(item), select::no_case(item));
        quote! {
            #[cold]
            #[inline(never)]
            fn __opcodec_explain(
                ref __reader: __rt::Reader<#input, #stream>,
                __cx: &#context,
                __fault: __p::Fault,
            ) -> __rt::Error {
                let __key = match #key { __p::Ok(__key) => __key, __p::Err(__error) => return __error };
                match __variant_of(#case) {
                    __p::NO_VARIANT | #catch_all => #no_case,
                    __index => __p::locate::<Self>(__reader, __index, &__fault),
                }
            }
        }
    }
}

fn reader_name(shape: &Shape) -> Ident {
    format_ident!("__opcodec_fields_{}", shape.0[0])
}

/// A method for each shape that reads a whole instruction and gives its fields as a tuple.
pub(super) fn readers(scope: &Scope, set: &Set) -> TokenStream {
    let Scope { input, stream, context, .. } = scope;
    let open = select::open(scope.item, set);
    let method = |(shape, variant): (&Shape, &Variant)| {
        let (name, locals) = (reader_name(shape), locals(variant));
        let types = variant.fields.iter().map(|field| field.ty);
        let start =
            rules::at_start(variant, Locals::Values).map(|it| storage::check_read(scope, it));
        let form = variant.has_patterns().then(|| quote!(__form: __p::u16));
        let held = pattern::read_fields(scope, variant);
        let (bounds, fields) =
            (storage::check_bounds(scope, variant), storage::decode_fields(scope, variant));
        let update = storage::update(scope, variant, Locals::Values).into_iter();
        quote! {
            #[inline(always)]
            fn #name(
                __reader: &mut __rt::Reader<#input, #stream>,
                __access: &mut __p::Access<'_, #context>,
                __fault: &mut __p::Fault,
                #form
            ) -> __p::Option<(#(#types,)*)> {
                let __p::Some(mut __frame) = #open else { return __p::None };
                let (__number, __operands, __cx) = (__frame.opcode, &mut __frame.operands, __access.get());
                #start
                #held
                #bounds
                #fields
                if !__frame.close(__reader, __fault) { return __p::None; }
                #(if let __p::Some(__cx) = __access.get_mut() { #update })*
                __p::Some((#(#locals,)*))
            }
        }
    };
    scope.shapes().map(method).collect()
}
