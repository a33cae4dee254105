//! Where an operand can be added without breaking stored code: at an end that something else tells.

use std::collections::HashSet;
use std::prelude::rust_2024::*;

use super::{Layout, Lock};
use crate::tools::reference::layout::AFTER_SIZE;

/// Whether an instruction can end before such an operand.
pub(super) fn can_be_left_out(layout: &Layout) -> bool {
    let text = layout.to_string();
    let needs_units = [", when ", " as codec ", ", aligned to "].iter().any(|it| text.contains(it))
        || before_notes(&text).contains(" after a ");
    let runs_to_end = text.contains(", to the end") && !text.contains(AFTER_SIZE);
    !needs_units && (text.starts_with("optional ") || runs_to_end)
}

/// The operand types that end where the next element of a list starts. An operand added to one would
/// take that element's units.
pub(super) fn followed_by_elements(lock: &Lock) -> HashSet<&str> {
    let is_repeated = |layout: &&Layout| {
        let codec = before_notes(&layout.after);
        layout.before.contains(" of ") && !codec.contains(AFTER_SIZE) && !codec.contains(" codec ")
    };
    let fields = lock.types.iter().flat_map(|each| &each.entries).flat_map(|entry| &entry.fields);
    let mut open: Vec<_> = fields.map(|(_, layout)| layout).filter(is_repeated).collect();
    let mut found = HashSet::new();
    while let Some(layout) = open.pop() {
        let inner = lock.types.iter().find(|each| Some(&each.name) == layout.derived.as_ref());
        // An instruction has its own frame.
        if let Some(inner) = inner.filter(|it| !it.is_set() && found.insert(it.name.as_str())) {
            let last_fields = inner.entries.iter().filter_map(|entry| entry.fields.last());
            open.extend(last_fields.map(|(_, it)| it).filter(|it| !it.after.contains(AFTER_SIZE)));
        }
    }
    found
}

fn before_notes(text: &str) -> &str {
    text.split(',').next().unwrap_or(text)
}
