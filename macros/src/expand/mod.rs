//! Writes the code, with one module for each output. Nothing here can fail.
//!
//! Generated code reaches the runtime as `__rt`, and its hidden helpers and `core` as `__p`.

mod builder;
mod checks;
mod codec;
mod constants;
mod decode;
mod described;
mod encode;
mod field_types;
mod file;
mod file_checks;
mod handler;
mod instruction;
mod mask;
mod numbers;
mod opcode;
mod operand;
mod pattern;
mod rules;
mod schema;
mod scope;
mod select;
mod skip;
mod spelled;
mod storage;
mod stub;
mod value;
mod visitor;

use proc_macro2::TokenStream;
use quote::quote;

use self::scope::Scope;
use crate::model::spelled::Spelled;
use crate::model::{Class, Item};

/// `spelled` is the enum of a set's spellings, if it has any.
pub(crate) fn item(item: &Item, spellings: &[Spelled], spelled: Option<&Item>) -> TokenStream {
    let scope = Scope { spellings, ..Scope::new(item) };
    let codec = match &item.class {
        Class::Instructions(set) => instruction::implement(&scope, set),
        _ => operand::implement(&scope),
    };
    let (schema, value, numbers) = (
        schema::define(&scope, &checks::all(&scope)),
        value::implement(&scope),
        numbers::tables(item),
    );
    let (cases, constants) = (select::functions(item), constants::define(item));
    let field_types = field_types::check(&scope);
    let spelled = spelled.map(spelled::declare);
    let hidden = quote!(#field_types #constants #spelled #schema #value #numbers #cases #codec);
    with_declarations(&scope, hidden)
}

/// Stub impls for an item that failed to derive, so that its users report no follow-on errors.
pub(crate) fn stub(item: &Item) -> TokenStream {
    let scope = Scope::new(item);
    with_declarations(&scope, stub::implement(&scope))
}

fn with_declarations(scope: &Scope, mut hidden: TokenStream) -> TokenStream {
    let mut declarations = TokenStream::new();
    if let Class::Instructions(set) = &scope.item.class {
        declarations.extend(opcode::declare(scope, set));
        declarations.extend(visitor::declare(scope, set));
        declarations.extend(builder::declare(scope, set));
        declarations.extend(handler::declare(scope, set));
        hidden.extend(opcode::implement(scope, set));
    }
    let runtime = &scope.item.runtime;
    quote! {
        #declarations

        #[allow(
            unused, deprecated, nonstandard_style, unreachable_pub, unused_qualifications,
            single_use_lifetimes, unused_lifetimes, clippy::all, clippy::pedantic, clippy::nursery,
            clippy::restriction
        )]
        const _: () = {
            use #runtime as __rt;
            use __rt::__private as __p;
            use __p::NoDefault as _;
            #hidden
        };
    }
}
