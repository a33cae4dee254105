//! Takes an item through the four stages.

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;
use crate::model::spelled;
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
    let spellings = spelled::resolve(&input, &mut errors);
    let declared = spelled::declaration(&input, &spellings);
    let spelled_input =
        declared.as_ref().map(|it| parse::input(Derive::Instruction, it, &mut errors));
    let spelled =
        spelled_input.as_ref().map(|it| spelled::lower(it, &spellings, &model, &mut errors));
    match errors.into_tokens() {
        None => expand::item(&model, &spellings, spelled.as_ref()),
        Some(errors) => [errors, expand::stub(&model)].into_iter().collect(),
    }
}
