//! Metadata, debug information and module flags.

use foldhash::HashMap;

use super::hints::{self, Sort, is_listed};
use super::verdicts::Verdicts;
use crate::error::Result;
use crate::{Attachment, Dialect, GlobalId, Metadata, MetadataId, MetadataItem, Module, Name};

/// The kinds of attachment that 3.0 knows, in the form that they have today.
const UNCHANGED_KINDS: &str = "nontemporal, srcloc";
/// Kinds that make a code generator emit something. 3.0 would keep them and do nothing.
const EMITTED_KINDS: &str = "callee_type, pcsections";
/// What OpenCL says about a kernel.
const KERNEL_KINDS: &str = "kernel_arg_*, intel_reqd_sub_group_size, reqd_work_group_size, vec_type_hint, work_group_size_hint";

/// For each string, value and node, whether it is or leads to a node that is no tuple.
fn debug_information(metadata: &Metadata) -> Vec<bool> {
    let ids = || (0..metadata.len()).map(MetadataId::at);
    let tuples = ids().filter_map(|id| Some((id, metadata.node(id).filter(|it| it.is_tuple())?)));
    let mut users = Vec::new();
    for (id, tuple) in tuples {
        users.extend(tuple.links().map(|link| (link, id)));
    }
    users.sort_unstable();
    let mut found: Vec<_> =
        ids().filter(|&id| metadata.node(id).is_some_and(|it| !it.is_tuple())).collect();
    let mut is_debug = vec![false; metadata.len()];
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
pub(super) fn lower(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let is_debug = debug_information(&module.metadata);
    lower_named(module, verdicts, &is_debug)?;
    let is_old = module.dialect <= Dialect::V3_1;
    let names: Vec<_> = module.metadata.kinds.iter().map(Name::to_string).collect();
    let is_understood = |name: &String| {
        let is_newer = name.starts_with("llvm.")
            || is_listed(EMITTED_KINDS, name)
            || hints::reason(&Sort::Metadata.label(name)).is_some();
        is_old || !is_newer || is_listed(UNCHANGED_KINDS, name)
    };
    let is_understood: Vec<_> = names.iter().map(is_understood).collect();
    // For each kind, how often it is lost, and where first.
    let mut losses = vec![(0, None); names.len()];
    let mut kernels = Vec::new();
    let mut properties = HashMap::default();
    for id in module.global_ids() {
        let mut lose = |attachment: &Attachment| {
            let (count, first) = &mut losses[attachment.kind.0 as usize];
            *count += 1;
            first.get_or_insert(id);
        };
        let is_of_kernel = |it: &Attachment| {
            is_listed(KERNEL_KINDS, &names[it.kind.0 as usize]) && !is_debug[it.node.index()]
        };
        let (of_kernel, others): (Vec<_>, Vec<_>) =
            module[id].attachments.drain(..).partition(is_of_kernel);
        others.iter().for_each(&mut lose);
        kernels.extend(kernel(module, id, &of_kernel, &mut properties));
        let Some(body) = module[id].body_mut() else { continue };
        let goes = |(_, it): &mut (_, Attachment)| {
            !is_understood[it.kind.0 as usize] || is_debug[it.node.index()]
        };
        body.attachments.extract_if(.., goes).for_each(|(_, it)| lose(&it));
        let count = if is_old { 0 } else { body.remove_locations() };
        module.dropped.add("debug location", count);
    }
    for (name, (count, first)) in names.iter().zip(losses) {
        let Some(first) = first else { continue };
        let label = verdicts.may_drop(Sort::Metadata, name, "");
        let outcome = label.map(|label| module.dropped.add(&label, count));
        verdicts.record_in(&module.label(first), outcome)?;
    }
    if !kernels.is_empty() {
        let named = &mut module.metadata.named;
        match named.iter_mut().find(|(name, _)| *name == "opencl.kernels") {
            Some((_, known)) => known.extend(kernels),
            None => named.push(("opencl.kernels".into(), kernels)),
        }
    }
    Ok(())
}

/// A kernel's entry in `!opencl.kernels`, where SPIR 1.2 has what is now attached to the function.
fn kernel(
    module: &mut Module,
    id: GlobalId,
    attachments: &[Attachment],
    properties: &mut HashMap<Attachment, MetadataId>,
) -> Option<MetadataId> {
    if attachments.is_empty() {
        return None;
    }
    if module[id].name.starts_with(b"__clang_ocl_kern_imp_") {
        module.dropped.add("kernel metadata of a helper", attachments.len());
        return None;
    }
    let metadata = &mut module.metadata;
    let mut entry = vec![metadata.value(id.into())];
    for &attachment in attachments {
        let property = properties.entry(attachment).or_insert_with(|| {
            let name = metadata.kind_name(attachment.kind).clone();
            let mut links = vec![Some(metadata.string(&name))];
            links.extend(metadata.tuple_links(attachment.node).into_iter().flatten());
            metadata.tuple(&links)
        });
        entry.push(Some(*property));
    }
    Some(metadata.tuple(&entry))
}

fn lower_named(module: &mut Module, verdicts: &mut Verdicts<'_>, is_debug: &[bool]) -> Result {
    let is_old = module.dialect <= Dialect::V3_1;
    for (name, nodes) in std::mem::take(&mut module.metadata.named) {
        let is_newer = !is_old && name.reserved().is_some_and(|name| name != "ident");
        let (lost, kept): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|node| is_newer || is_debug[node.index()]);
        if name == "llvm.module.flags" && module.dialect > Dialect::V3_0 {
            // 3.0 ignores those of 3.1, so they are judged even though they stay.
            for &flag in &nodes {
                let label = judge_flag(module, verdicts, flag);
                verdicts.record(label.map(|label| module.dropped.note_if(is_newer, &label)))?;
            }
        } else if !is_newer && lost.iter().all(|&node| module.metadata.tuple_links(node).is_none())
        {
            module.dropped.add("debug information", lost.len());
        } else if !lost.is_empty() {
            let label = verdicts.may_drop(Sort::Metadata, &name.to_string(), &words(module, &lost));
            verdicts.record(label.map(|label| module.dropped.add(&label, lost.len())))?;
        }
        if lost.is_empty() || !kept.is_empty() {
            module.metadata.named.push((name, kept));
        }
    }
    Ok(())
}

/// A module flag is a rule for linking, a name and a value.
fn judge_flag(module: &Module, verdicts: &mut Verdicts<'_>, flag: MetadataId) -> Result<String> {
    let part = |index| {
        let link = module.metadata.tuple_links(flag).and_then(|mut links| links.nth(index)?);
        words(module, link.as_slice())
    };
    verdicts.may_drop(Sort::ModuleFlag, &part(1), &part(2))
}

/// The first strings and integers that these lead to, for a message.
fn words(module: &Module, roots: &[MetadataId]) -> String {
    const MOST_STEPS: usize = 64;
    let mut pending: Vec<_> = roots.iter().take(MOST_STEPS).rev().copied().collect();
    let mut words = Vec::new();
    for _ in 0..MOST_STEPS {
        match pending.pop().map(|id| module.metadata.get(id)) {
            Some(MetadataItem::String(text)) => words.push(Name::from(text).to_string()),
            Some(MetadataItem::Value(value)) => {
                words.extend(module.constants.as_integer(value).map(|number| number.to_string()))
            }
            Some(MetadataItem::Node(node)) => {
                let links: Vec<_> = node.links().take(MOST_STEPS).collect();
                pending.extend(links.into_iter().rev());
            }
            None => break,
        }
    }
    words.extend(pending.first().map(|_| "...".to_owned()));
    words.join(" ")
}
