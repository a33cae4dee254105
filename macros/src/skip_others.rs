//! `#[skip_others]`, which tells dispatch the methods that a visitor has.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Error, ImplItem, ItemImpl, parse_quote};

/// A method's name as a number, by FNV-1a. A collision only makes dispatch decode more.
pub(crate) fn method_key(name: &Ident) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    name.to_string().bytes().fold(0x811c_9dc5, step)
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let block = syn::parse2::<ItemImpl>(item.clone()).ok().filter(|it| it.trait_.is_some());
    let error = match block {
        Some(block) if arguments.is_empty() => return with_methods(block),
        Some(_) => Error::new_spanned(arguments, "`skip_others` takes no arguments; remove them"),
        None => {
            Error::new_spanned(&item, "put `skip_others` on the `impl` of a set's visitor trait")
        }
    };
    [error.into_compile_error(), item].into_iter().collect()
}

fn with_methods(mut block: ItemImpl) -> TokenStream {
    let keys = block.items.iter().map(|item| match item {
        ImplItem::Fn(method) => Ok(Some(method_key(&method.sig.ident))),
        ImplItem::Macro(call) => Err(Error::new_spanned(
            call,
            "`skip_others` cannot see the methods that a macro writes; write them out",
        )),
        _ => Ok(None),
    });
    let keys = match keys.collect::<Result<Vec<_>, _>>() {
        Ok(keys) => keys.into_iter().flatten(),
        Err(error) => return [error.into_compile_error(), quote!(#block)].into_iter().collect(),
    };
    block.items.push(parse_quote! {
        const __ONLY_METHODS: ::core::option::Option<&'static [::core::primitive::u32]> =
            ::core::option::Option::Some(&[#(#keys),*]);
    });
    quote!(#block)
}
