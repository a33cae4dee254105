//! Debug information from before 3.7, which no later release reads.

use crate::edit::is_debug;
use crate::metadata::LOCATION;
use crate::{Dialect, Module};

/// Whether the module has debug information, and none of it in the nodes that 3.7 brought.
pub(super) fn is_outdated(module: &Module) -> bool {
    let has_locations =
        |body: &crate::Body| body.notes.as_ref().is_some_and(|it| !it.locations.is_empty());
    module.dialect < Dialect::V5
        && module.metadata.codes().all(|code| code <= LOCATION)
        && (module.metadata.named.iter().any(|(name, _)| is_debug(name))
            || module
                .globals()
                .any(|(_, it)| is_debug(&it.name) || it.body().is_some_and(has_locations)))
}
