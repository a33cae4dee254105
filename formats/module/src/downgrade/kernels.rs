//! What is said about a GPU's kernels, in the places where older releases look for it.

use foldhash::HashMap;

use super::is_for;
use crate::release::{Feature, Release, is_listed};
use crate::{
    Attachment, Attribute, CallingConvention, GlobalId, MetadataId, Module, Name, Slot, TypeId,
};

/// What OpenCL says about a kernel.
const OPENCL_KINDS: &str = "kernel_arg_*, intel_reqd_sub_group_size, reqd_work_group_size, vec_type_hint, work_group_size_hint";
const PTX_KERNEL: CallingConvention = CallingConvention(71);
/// The attributes that were annotations, each with the endings of their names for one number each.
const NVVM_ATTRIBUTES: [(&str, &[&str]); 6] = [
    ("maxntid", &["x", "y", "z"]),
    ("reqntid", &["x", "y", "z"]),
    ("cluster_dim", &["_x", "_y", "_z"]),
    ("minctasm", &[""]),
    ("maxnreg", &[""]),
    ("maxclusterrank", &[""]),
];

pub(super) fn lower(module: &mut Module, release: Release) {
    let ids = module.global_ids();
    if release.lacks(Feature::MetadataNodes) {
        let mut properties = HashMap::default();
        let mut entry = |&id: &GlobalId| {
            let (metadata, all) = (&module.metadata, &mut module.globals[id.index()].attachments);
            let is_of_kernel = |it: &mut Attachment| {
                is_listed(OPENCL_KINDS, &metadata.kind_name(it.kind).to_string())
            };
            let own: Vec<_> = all.extract_if(.., is_of_kernel).collect();
            spir_entry(module, id, &own, &mut properties)
        };
        let entries = ids.iter().filter_map(&mut entry).collect();
        add_named(module, "opencl.kernels", entries);
    } else if release.lacks(Feature::NvvmAttributes) && is_for(module, &["nvptx"]) {
        let entries = ids.iter().flat_map(|&id| nvvm_annotations(module, id, release)).collect();
        add_named(module, "nvvm.annotations", entries);
    }
}

fn add_named(module: &mut Module, name: &str, nodes: Vec<MetadataId>) {
    let named = &mut module.metadata.named;
    match named.iter_mut().find(|(own, _)| *own == name) {
        Some((_, known)) => known.extend(nodes),
        None if nodes.is_empty() => {}
        None => named.push((name.into(), nodes)),
    }
}

/// A kernel's entry in `!opencl.kernels`, where SPIR 1.2 has what is now attached to the function.
fn spir_entry(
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

/// A function's entries in `!nvvm.annotations`. NVIDIA's own compiler finds a kernel only there.
fn nvvm_annotations(module: &mut Module, id: GlobalId, release: Release) -> Vec<MetadataId> {
    let is_kernel = module[id].function().is_some_and(|it| it.convention == PTX_KERNEL);
    let mut annotations = Vec::new();
    if is_kernel && release.lacks(Feature::PtxKernelConvention) {
        annotations.push(("kernel".to_owned(), 1));
    }
    for attribute in module.attributes.at(module[id].attributes, Slot::FUNCTION) {
        let Attribute::Text(key, Some(value)) = attribute else { continue };
        let is_it = |(name, _): &&(&str, _)| key.strip_prefix(b"nvvm.") == Some(name.as_bytes());
        let Some((name, endings)) = NVVM_ATTRIBUTES.iter().find(is_it) else { continue };
        let text = Name::to_string(value);
        let numbers = text.split(',').map_while(|number| number.trim().parse::<u32>().ok());
        annotations.extend(endings.iter().map(|ending| format!("{name}{ending}")).zip(numbers));
    }
    let entry = |(name, number): (String, u32)| {
        let (number, metadata) = (module.integer(TypeId::I32, number.into()), &mut module.metadata);
        let links = [
            metadata.value(id.into()),
            Some(metadata.string(name.as_bytes())),
            metadata.value(number),
        ];
        metadata.tuple(&links)
    };
    annotations.into_iter().map(entry).collect()
}
