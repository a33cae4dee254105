//! Takes an item through the four stages.

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;
use crate::parse::Derive;
use crate::{check, expand, model, parse};

pub(crate) fn derive(derive: Derive, item: TokenStream) -> TokenStream {
    let item: DeriveInput = match syn::parse2(item) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let input = parse::input(derive, &item, &mut errors);
    check::input(&input, &mut errors);
    let model = model::lower(&input, &mut errors);
    match errors.into_tokens() {
        None => expand::item(&model),
        Some(errors) => [errors, expand::stub(&model)].into_iter().collect(),
    }
}
