//! Decoding an instruction, either into the enum or into a visitor's method.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::scope::{Scope, literal, locals};
use super::storage::{self, Locals};
use super::{numbers, pattern, rules, visitor};
use crate::model::{Set, Shape, Variant};

/// Where the decoded fields go.
pub(super) struct Sink<'a> {
    scope: &'a Scope<'a>,
    set: &'a Set,
    to_visitor: bool,
}

impl<'a> Sink<'a> {
    pub(super) fn value(scope: &'a Scope, set: &'a Set) -> Self {
        Self { scope, set, to_visitor: false }
    }

    pub(super) fn visitor(scope: &'a Scope, set: &'a Set) -> Self {
        Self { scope, set, to_visitor: true }
    }

    fn name(&self, suffix: impl std::fmt::Display) -> Ident {
        format_ident!("__opcodec_{}_{suffix}", if self.to_visitor { "dispatch" } else { "decode" })
    }

    fn call(&self, function: impl ToTokens, last: TokenStream) -> TokenStream {
        let visitor = self.to_visitor.then(|| quote!(__visitor,));
        quote!(#function(__reader, __access, #visitor #last))
    }

    fn signature(&self, name: &Ident, last: TokenStream) -> TokenStream {
        let Scope { input, stream, context, .. } = self.scope;
        let (generics, visitor, output) = if self.to_visitor {
            let visitor = visitor::bound(self.scope, self.set);
            (quote!(<__V: #visitor>), quote!(__visitor: &mut __V,), quote!(__V::Output))
        } else {
            (TokenStream::new(), TokenStream::new(), quote!(Self))
        };
        quote! {
            fn #name #generics(
                __reader: &mut __rt::Reader<#input, #stream>,
                mut __access: __p::Access<'_, #context>,
                #visitor
                #last
            ) -> __p::Result<#output, __rt::Error>
        }
    }

    fn path(&self, suffix: impl std::fmt::Display) -> TokenStream {
        let (name, visitor) = (self.name(suffix), self.to_visitor.then(|| quote!(::<__V>)));
        quote!(Self::#name #visitor)
    }

    fn deliver(&self, variant: &Variant) -> TokenStream {
        if !self.to_visitor {
            return self.scope.with_locals(variant);
        }
        let (method, locals) = (variant.method(), locals(variant));
        quote!(__V::#method(__visitor, #(#locals),*))
    }

    fn call_catch_all(&self) -> Option<TokenStream> {
        let (index, _) = self.scope.item.catch_all()?;
        Some(self.call(self.path(index), quote!(0)))
    }

    /// Statements that find `__number` and its variant's `__index`.
    fn find_variant(&self) -> TokenStream {
        let (item, format) = (self.scope.item, &self.set.format);
        if item.is_patterned {
            let id = pattern::find(self.scope);
            return quote!(let __cx = __access.get(); let __id = #id; let __index = __id as __p::u16;);
        }
        let peek = quote!(__p::OpenInstruction::<#format>::peek(__reader));
        let (number, version) =
            (item.select.as_ref().map_or(peek, numbers::selected), numbers::version(item));
        quote! {
            let __cx = __access.get();
            let __number = #number?;
            let __index = __index_of(__number, #version);
        }
    }

    /// Whether a first attempt looks for no cause of failure, so that its result stays in registers.
    fn has_fast_attempt(&self) -> bool {
        let item = self.scope.item;
        let is_inlined = !item.is_patterned && item.select.is_none() && !numbers::is_tabled(item);
        is_inlined && !self.to_visitor
    }

    /// The body of the function that finds the variant, given `__reader` and `__access`.
    pub(super) fn entry(&self) -> TokenStream {
        if !self.has_fast_attempt() {
            return self.exact_entry();
        }
        let (scope, format) = (self.scope, &self.set.format);
        let known =
            scope.item.shapes.iter().flat_map(|shape| shape.0.iter().map(move |&it| (shape, it)));
        let arms = known.filter(|&(_, index)| !scope.item.variants[index].unknown).map(
            |(shape, index)| {
                let (variant, index, fields) =
                    (&scope.item.variants[index], literal(index), fields_method(shape));
                let (locals, value) = (locals(variant), scope.with_locals(variant));
                quote! {
                    #index => if let __p::Some((#(#locals,)*)) =
                        Self::#fields(__reader, &mut __access, &mut __p::Fault::Unwanted)
                    {
                        return __p::Ok(#value);
                    }
                }
            },
        );
        let (version, exact) =
            (numbers::version(scope.item), self.call(self.path("exactly"), quote!()));
        quote! {
            let mut __access = __access;
            let __cx = __access.get();
            if let __p::Ok(__number) = __p::OpenInstruction::<#format>::peek(__reader) {
                match __index_of(__number, #version) { #(#arms)* _ => {} }
            }
            __p::on_copy(__reader, #[inline(always)] |__reader| #exact)
        }
    }

    fn exact_entry(&self) -> TokenStream {
        let scope = self.scope;
        if scope.item.is_patterned {
            return self.entry_by_pattern();
        }
        let (found, arms) = if numbers::is_tabled(scope.item) {
            let visitor = self.to_visitor.then(|| quote!(&mut __V,));
            let pointer = quote!(fn(&mut _, __p::Access<'_, _>, #visitor _) -> _);
            let table = numbers::by_variant(scope, &pointer, |shape| self.path(shape.0[0]));
            let call = self.call(quote!(__decode), quote!(__member));
            (
                quote!(#table.get(__index as __p::usize)),
                quote!(__p::Some(&(__decode, __member)) => #call,),
            )
        } else {
            let known = scope.shapes().filter(|(_, variant)| !variant.unknown);
            (quote!(__index), known.map(|(shape, _)| self.arms(shape)).collect())
        };
        let (find, catch_all) = (self.find_variant(), self.call_catch_all().into_iter());
        quote! {
            #find
            match #found {
                #arms
                #(_ if !__reader.is_strict() => #catch_all,)*
                _ => __p::Err(__p::unknown_opcode::<Self>(&{ *__reader }, __number)),
            }
        }
    }

    fn entry_by_pattern(&self) -> TokenStream {
        let item = self.scope.item;
        let call = |pattern::Arm { shape, form }: &pattern::Arm| {
            let form = literal(*form);
            self.call(self.path(shape.0[0]), quote!(__index, #form))
        };
        let arms = pattern::arms(item).enumerate();
        let catch_all =
            arms.filter(|(_, arm)| item.variants[arm.shape.0[0]].unknown).map(|(number, arm)| {
                let (number, call, find) = (literal(number), call(&arm), self.find_variant());
                quote!(#find if __id >> 16 == #number && !__reader.is_strict() { return #call; })
            });
        let (known, no_match) =
            (pattern::call_arm(self.scope, call), pattern::no_match(self.scope));
        quote!(let __cx = __access.get(); #known; #(#catch_all)* __p::Err(#no_match))
    }

    fn arms(&self, shape: &Shape) -> TokenStream {
        let arm = |(member, &index)| {
            let call = self.call(self.path(shape.0[0]), literal(member).into_token_stream());
            let index = literal(index);
            quote!(#index => #call,)
        };
        shape.0.iter().enumerate().map(arm).collect()
    }

    /// Where all is inlined, the cold call gets a copy of the reader, so that it stays in registers.
    fn recover(&self) -> TokenStream {
        let call = self.call(self.path("recover"), quote!(&__fault));
        if numbers::is_tabled(self.scope.item) {
            return call;
        }
        quote!(__p::on_copy(__reader, #[inline(always)] |__reader| #call))
    }

    /// A method for each shape, and one for their errors. Each builds its result in place.
    pub(super) fn methods(&self) -> TokenStream {
        let inline =
            if numbers::is_tabled(self.scope.item) { quote!(never) } else { quote!(always) };
        let locate =
            |index| quote!(__p::Err(__p::locate::<Self>(&{ *__reader }, #index, &__fault)));
        let shapes = self.scope.shapes().map(|(shape, variant)| {
            let deliver = |variant: &Variant| self.deliver(variant);
            let (last, form, result) = if self.scope.item.is_patterned {
                let last = quote!(__index: __p::u16, __form: __p::u16);
                (last, Some(quote!(__form)), self.scope.by_index(shape, deliver))
            } else {
                (quote!(__member: __p::u16), None, self.scope.by_member(shape, deliver))
            };
            let signature = self.signature(&self.name(shape.0[0]), last);
            let (fields, locals) = (fields_method(shape), locals(variant));
            let failure =
                if variant.unknown { locate(quote!(__p::NO_VARIANT)) } else { self.recover() };
            quote! {
                #[inline(#inline)]
                #signature {
                    let mut __fault = __p::Fault::Header;
                    match Self::#fields(__reader, &mut __access, &mut __fault, #form) {
                        __p::Some((#(#locals,)*)) => __p::Ok(#result),
                        __p::None => #failure,
                    }
                }
            }
        });
        let falls_back = self.scope.item.catch_all().is_some_and(|(_, variant)| variant.fallback);
        let fallback = self.call_catch_all().filter(|_| falls_back).into_iter();
        let signature = self.signature(&self.name("recover"), quote!(__fault: &__p::Fault));
        let (find, locate) = (self.find_variant(), locate(quote!(__index)));
        let exact = self.has_fast_attempt().then(|| {
            let (signature, body) =
                (self.signature(&self.name("exactly"), quote!()), self.exact_entry());
            quote!(#[cold] #[inline(never)] #signature { #body })
        });
        quote! {
            #(#shapes)*
            #exact

            #[cold]
            #[inline(never)]
            #signature {
                #(if __p::falls_back::<Self>(__reader, __access.get(), __fault) { return #fallback; })*
                #find
                #locate
            }
        }
    }
}

pub(super) fn fields_method(shape: &Shape) -> Ident {
    format_ident!("__opcodec_fields_{}", shape.0[0])
}

/// A method for each shape that reads a whole instruction and gives its fields as a tuple.
pub(super) fn field_readers(scope: &Scope, set: &Set) -> TokenStream {
    let Scope { input, stream, context, .. } = scope;
    let format = &set.format;
    let is_patterned = scope.item.is_patterned;
    let open = if is_patterned || scope.item.select.is_some() {
        quote!(__p::OpenInstruction::<#format>::without_header(__reader))
    } else {
        quote!(__p::OpenInstruction::<#format>::open(__reader)?)
    };
    let form = is_patterned.then(|| quote!(__form: __p::u16));
    let method = |(shape, variant): (&Shape, &Variant)| {
        let (name, locals) = (fields_method(shape), locals(variant));
        let types = variant.fields.iter().map(|field| field.ty);
        let start =
            rules::at_start(variant, Locals::Values).map(|it| storage::check_read(scope, it));
        let held = is_patterned.then(|| pattern::read_fields(scope, variant));
        let fields = storage::decode_fields(scope, variant);
        let is_run = (set.handler.is_some() || !numbers::is_tabled(scope.item))
            && !variant.fields.is_empty();
        let units = storage::plain_units(scope, variant).filter(|_| is_run).into_iter();
        let update = storage::update(variant, Locals::Values).into_iter();
        quote! {
            #[inline(always)]
            fn #name(
                __reader: &mut __rt::Reader<#input, #stream>,
                __access: &mut __p::Access<'_, #context>,
                __fault: &mut __p::Fault,
                #form
            ) -> __p::Option<(#(#types,)*)> {
                let mut __frame = #open;
                let (__number, __operands, __cx) = (__frame.opcode, &mut __frame.operands, __access.get());
                #start
                #held
                #(if __p::is_cut(__operands, const { #units }, __fault) { return __p::None; })*
                #fields
                if !__frame.close(__reader, __fault) { return __p::None; }
                #(if let __p::Some(__cx) = __access.get_mut() { #update })*
                __p::Some((#(#locals,)*))
            }
        }
    };
    scope.shapes().map(method).collect()
}
