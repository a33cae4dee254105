//! Hints that old compilers got wrong. LLVM drops them from bitcode, and refuses them in assembly.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::{
    Attachment, AttachmentKind, Body, InstructionId, Metadata, MetadataId, MetadataItem, Module,
    Name, Op,
};

fn kind(metadata: &Metadata, name: &str) -> Option<AttachmentKind> {
    metadata.kinds.get_index_of(&Name::from(name)).map(|index| AttachmentKind(index as u32))
}

/// Whether the types of a `!tbaa` tag lead to a root, and not to null.
fn has_root(metadata: &Metadata, mut node: MetadataId, seen: &mut HashSet<MetadataId>) -> bool {
    while seen.insert(node) {
        let Some(mut links) = metadata.tuple_links(node) else { break };
        match links.nth(1) {
            Some(Some(parent)) => node = parent,
            parent => return parent.is_none(),
        }
    }
    true
}

/// Whether `!prof` has another number of weights than its instruction has ways to go on.
fn is_miscounted(metadata: &Metadata, body: &Body, id: InstructionId, node: MetadataId) -> bool {
    let count = body.operands(id).len();
    let ways = match body[id].op {
        Op::Branch => count.min(2),
        Op::Switch => count / 2,
        Op::IndirectBranch => count - 1,
        Op::Select => 2,
        op @ Op::Call(_) if !op.is_terminator() => 1,
        _ => return false,
    };
    let Some(node) = metadata.node(node) else { return false };
    let mut items = node.links().map(|link| metadata.get(link));
    matches!(items.next(), Some(MetadataItem::String(b"branch_weights")))
        && node.fields().len()
            != 1 + usize::from(matches!(items.next(), Some(MetadataItem::String(_)))) + ways
}

pub(super) fn drop_malformed(module: &mut Cow<'_, Module>) {
    let (tbaa, profile) = (kind(&module.metadata, "tbaa"), kind(&module.metadata, "prof"));
    let (mut seen, mut has_bad_types, mut miscounted) =
        (HashSet::default(), false, HashSet::default());
    for (function, body) in module.globals().filter_map(|(id, it)| Some((id, it.body()?))) {
        for &(id, Attachment { kind, node }) in &body.attachments {
            has_bad_types |= Some(kind) == tbaa && !has_root(&module.metadata, node, &mut seen);
            if Some(kind) == profile && is_miscounted(&module.metadata, body, id, node) {
                miscounted.insert((function, id));
            }
        }
    }
    if !has_bad_types && miscounted.is_empty() {
        return;
    }
    let module = module.to_mut();
    for function in module.definitions() {
        let Some(body) = module[function].body_mut() else { continue };
        let is_dropped = |&mut (id, Attachment { kind, .. }): &mut _| {
            has_bad_types && Some(kind) == tbaa
                || Some(kind) == profile && miscounted.contains(&(function, id))
        };
        let count = body.attachments.extract_if(.., is_dropped).count();
        module.dropped.add("malformed !tbaa or !prof", count);
    }
}
