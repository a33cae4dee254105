//! Raises what no current LLVM reads to what has replaced it.
use crate::{Module, error::Result};
use std::borrow::Cow;
pub(crate) fn for_22(module: &Module) -> Result<Cow<'_, Module>> {
    Ok(Cow::Borrowed(module))
}
