//! Metadata, debug information and flags that 3.0 would not understand.

use crate::{Dialect, Dropped, Flags, Metadata, MetadataId, Module, Name};

/// The kinds of attachment that LLVM has defined, or has given another form, since 3.0.
const NEWER_KINDS: &str = "DIAssignID absolute_symbol access_group alias.scope align alloc_token annotation \
    associated callback callee_type callees callsite captures coro.outside.frame dbg dereferenceable \
    dereferenceable_or_null exclude fpmath func_sanitize heapallocsite invariant.group invariant.load \
    irr_loop kcfi_type make.implicit memprof mmra noalias noalias.addrspace nofree nonnull nosanitize \
    noundef pcsections prof range section_prefix tbaa tbaa.struct type unpredictable vcall_visibility";

pub(super) fn drop_flags(dropped: &mut Dropped, flags: Flags) {
    flags.names().for_each(|name| dropped.note(&format!("flag {name}")));
}

/// For each string, value and node, whether it is or leads to a node that is no tuple.
fn debug_information(metadata: &Metadata) -> Vec<bool> {
    let ids = || (0..metadata.entries.len()).map(MetadataId::at);
    let tuples = ids().filter_map(|id| Some((id, metadata.node(id).filter(|it| it.is_tuple())?)));
    let mut users = Vec::new();
    for (id, tuple) in tuples {
        users.extend(tuple.links().map(|link| (link, id)));
    }
    users.sort_unstable();
    let mut found: Vec<_> =
        ids().filter(|&id| metadata.node(id).is_some_and(|it| !it.is_tuple())).collect();
    let mut is_debug = vec![false; metadata.entries.len()];
    while let Some(id) = found.pop() {
        if !std::mem::replace(&mut is_debug[id.index()], true) {
            let own =
                users[users.partition_point(|it| it.0 < id)..].iter().take_while(|it| it.0 == id);
            found.extend(own.map(|it| it.1));
        }
    }
    is_debug
}

/// Tuples that a language or a device has given a meaning stay, as RenderScript's exports do.
pub(super) fn drop_metadata(module: &mut Module) {
    let is_old = module.dialect <= Dialect::V3_1;
    let is_debug = debug_information(&module.metadata);
    let Module { metadata, dropped, globals, .. } = module;
    metadata.named.retain_mut(|(name, nodes)| {
        let is_newer = !is_old && name.reserved().is_some_and(|name| name != "ident");
        let count = nodes.len();
        nodes.retain(|node| !is_newer && !is_debug[node.index()]);
        dropped.add(&format!("metadata !{name}"), count - nodes.len());
        count == 0 || !nodes.is_empty()
    });
    let is_newer =
        |name: &Name| name.reserved().is_some() || NEWER_KINDS.split(' ').any(|it| *name == it);
    let is_known: Vec<_> =
        metadata.kinds.all.iter().map(|name| is_old || !is_newer(name)).collect();
    let mut counts = vec![0; is_known.len()];
    for global in globals.iter_mut().filter(|global| !global.is_removed) {
        global.attachments.drain(..).for_each(|it| counts[it.kind.0 as usize] += 1);
        let Some(body) = global.body_mut() else { continue };
        body.attachments.retain(|(_, it)| {
            let stays = is_known[it.kind.0 as usize] && !is_debug[it.node.index()];
            counts[it.kind.0 as usize] += usize::from(!stays);
            stays
        });
        if let Some(notes) = body.notes.as_mut().filter(|_| !is_old) {
            dropped.add("debug location", notes.located.drain(..).filter(|&it| it != 0).count());
            notes.locations.clear();
        }
    }
    for (name, count) in metadata.kinds.all.iter().zip(counts) {
        dropped.add(&format!("metadata !{name}"), count);
    }
}
