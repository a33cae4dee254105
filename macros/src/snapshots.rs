//! The parts of an expansion that users see in their own documentation.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::parse::Derive;

/// The items that the derive declares beside the type, without their `allow` lists.
fn declarations(derive: Derive, item: TokenStream) -> String {
    let mut file: syn::File = syn::parse2(crate::derive(derive, item)).unwrap();
    file.items.retain_mut(|item| {
        let attributes = match item {
            Item::Enum(item) => &mut item.attrs,
            Item::Trait(item) => &mut item.attrs,
            Item::Impl(item) => &mut item.attrs,
            Item::Const(item) => return item.ident != "_",
            _ => return true,
        };
        attributes.retain(|attribute| !attribute.path().is_ident("allow"));
        true
    });
    prettyplease::unparse(&file)
}

#[test]
fn a_set_declares_its_opcodes_and_its_traits() {
    let set = quote! {
        #[op(format = Bytes)]
        pub enum Op<'a> {
            /// Puts a byte on the stack, for [`Self::Print`].
            Push(u8),
            #[op(code = 300, name = "print")]
            Print { text: &'a str },
        }
    };
    let expansion = declarations(Derive::Instruction, set);
    assert!(expansion.lines().eq(include_str!("snapshots/set.txt").lines()), "{expansion}");
}

#[test]
fn an_operand_declares_nothing() {
    assert_eq!(declarations(Derive::Operand, quote! { pub enum Mode { Fast, Slow(u8) } }), "");
}
