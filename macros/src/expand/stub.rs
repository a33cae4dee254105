//! The traits of an item with mistakes, with bodies that never run because the build fails.

use proc_macro2::TokenStream;
use quote::quote;

use super::instruction::{self, Bodies};
use super::scope::{Header, Scope};
use super::{file, numbers, operand, value};
use crate::model::Class;

pub(super) fn implement(scope: &Scope) -> TokenStream {
    let never = || quote!(__p::panic!());
    let codec = match &scope.item.class {
        Class::Instructions(set) => {
            let bodies = Bodies {
                schema: quote!(&__SCHEMA),
                index: never(),
                decode: never(),
                dispatch: never(),
                steps: super::handler::Steps { find: never(), handle: never() },
                encode: never(),
                update: never(),
            };
            instruction::with_bodies(scope, set, bodies)
        }
        _ => operand::integer(scope)
            .into_iter()
            .chain([operand::with_bodies(scope, never(), never(), None)])
            .chain(
                (scope.item.magic.is_some() && !scope.is_generic())
                    .then(|| file::with_bodies(scope, quote!(&[]), [never(), never()])),
            )
            .collect(),
    };
    let (Header { params, bounds }, ty) = (scope.value_header(), &scope.ty);
    let (reborrow, numbers) = (value::reborrow(scope, never(), None), numbers::tables(scope.item));
    quote! {
        static __SCHEMA: __rt::schema::Schema =
            __rt::schema::Schema::__new("", "", __rt::schema::Class::Enum, &[], false, false);

        impl #params __rt::Value for #ty #bounds {
            const KIND: __rt::schema::Kind = __rt::schema::Kind::Bool;

            fn visit<__V: __rt::OperandVisitor>(&self, _: &mut __V) -> __p::Result<(), __V::Error> {
                __p::panic!()
            }
        }

        #reborrow
        #numbers
        #codec
    }
}
