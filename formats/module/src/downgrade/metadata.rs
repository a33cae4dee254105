//! Attachments, named metadata and module flags.

use foldhash::HashMap;

use super::verdicts::Verdicts;
use crate::error::Result;
use crate::release::{Feature, Release, Sort};
use crate::{
    Attachment, AttributeKind, Dialect, GlobalId, Instruction, Metadata, MetadataId, MetadataItem,
    Module, Name, Op, Slot, TypeId,
};

// Two of the rules by which a linker merges a module flag, and the one that takes the least value.
const MUST_AGREE: i64 = 1;
const GREATEST: i64 = 7;
const LEAST: &str = "8";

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
    let has_nodes = verdicts.release.has(Feature::MetadataNodes);
    let is_debug = if has_nodes { Vec::new() } else { debug_information(&module.metadata) };
    let is_debug = |node: MetadataId| is_debug.get(node.index()) == Some(&true);
    lower_named(module, verdicts, is_debug)?;
    let is_old = module.dialect <= Dialect::V3_1;
    let names: Vec<_> = module.metadata.kinds.iter().map(Name::to_string).collect();
    let is_known: Vec<_> =
        names.iter().map(|it| is_old || verdicts.release.knows(Sort::Metadata, it, "")).collect();
    // For each kind, how often it is lost, and where first.
    let mut losses = vec![(0, None); names.len()];
    let mut forms = Forms { release: verdicts.release, names: &names, weights: HashMap::default() };
    for id in module.global_ids() {
        let mut keeps = |attachment: Attachment, fits: bool| {
            let (count, first) = &mut losses[attachment.kind.0 as usize];
            let is_kept =
                fits && is_known[attachment.kind.0 as usize] && !is_debug(attachment.node);
            if !is_kept {
                *count += 1;
                first.get_or_insert(id);
            }
            is_kept
        };
        let mut own = std::mem::take(&mut module[id].attachments);
        own.retain(|&it| keeps(it, forms.fits_global(module, id, it)));
        module[id].attachments = own;
        if module[id].body().is_none() {
            continue;
        }
        let code = &mut module.build(id)?;
        let mut attachments = std::mem::take(&mut code.body.attachments);
        attachments.retain_mut(|(at, it)| {
            let fits = forms.fit_instruction(code.module, &code.body[*at], it);
            keeps(*it, fits)
        });
        code.body.attachments = attachments;
        if !has_nodes && !is_old {
            code.module.dropped.add("debug location", code.body.remove_locations());
        }
    }
    for (name, (count, first)) in names.iter().zip(losses) {
        let Some(first) = first else { continue };
        let label = if name == "coro.outside.frame" && !has_whole_coroutines(module) {
            Ok("advice to a coroutine that is already split".to_owned())
        } else {
            verdicts.may_drop(Sort::Metadata, name, "")
        };
        let outcome = label.map(|label| module.dropped.add(&label, count));
        verdicts.record_in(&module.label(first), outcome)?;
    }
    Ok(())
}

fn has_whole_coroutines(module: &Module) -> bool {
    module.globals().any(|(_, global)| {
        let kind = AttributeKind::PresplitCoroutine;
        module.attributes.find(global.attributes, Slot::FUNCTION, kind).is_some()
    })
}

/// The kinds of attachment whose forms or places have grown.
struct Forms<'a> {
    release: Release,
    names: &'a [String],
    /// Branch weights without their origin, by the node that has it.
    weights: HashMap<MetadataId, MetadataId>,
}

impl Forms<'_> {
    fn fits_global(&self, module: &Module, id: GlobalId, attachment: Attachment) -> bool {
        let is_prototype = module[id].function().is_some() && module[id].is_declaration();
        self.release.has(match &*self.names[attachment.kind.0 as usize] {
            "dbg" if is_prototype => Feature::DeclarationSubprograms,
            "prof" if string_at(&module.metadata, attachment.node, 0) == b"unknown" => {
                Feature::UnknownWeights
            }
            _ => Feature::MetadataNodes,
        })
    }

    /// Gives an attachment the release's form, and tells whether it has one.
    fn fit_instruction(
        &mut self,
        module: &mut Module,
        at: &Instruction,
        attachment: &mut Attachment,
    ) -> bool {
        let (release, node) = (self.release, attachment.node);
        let name = &*self.names[attachment.kind.0 as usize];
        // It never had a meaning, and later verifiers want none.
        if name == "nonnull" && link_at(&module.metadata, node, 0).is_some() {
            attachment.node = module.metadata.tuple(&[]);
        }
        if name != "prof" {
            return name != "range"
                || module.types.lanes(at.ty).is_none()
                || release.has(Feature::VectorRanges);
        }
        if string_at(&module.metadata, node, 1) == b"expected"
            && release.lacks(Feature::ExpectedWeights)
        {
            module.dropped.note_if(release.has(Feature::MetadataNodes), "origin of branch weights");
            attachment.node = *self.weights.entry(node).or_insert_with(|| {
                let mut links: Vec<_> =
                    module.metadata.tuple_links(node).into_iter().flatten().collect();
                links.remove(1);
                module.metadata.tuple(&links)
            });
        }
        match string_at(&module.metadata, node, 0) {
            b"unknown" => release.has(Feature::UnknownWeights),
            b"branch_weights" if matches!(at.op, Op::Call(_)) && at.op.is_terminator() => {
                release.has(Feature::InvokeWeights)
            }
            _ => true,
        }
    }
}

fn link_at(metadata: &Metadata, tuple: MetadataId, index: usize) -> Option<MetadataId> {
    metadata.tuple_links(tuple)?.nth(index)?
}

/// The string at one place of a tuple, or else nothing.
pub(super) fn string_at(metadata: &Metadata, tuple: MetadataId, index: usize) -> &[u8] {
    match link_at(metadata, tuple, index).map(|id| metadata.get(id)) {
        Some(MetadataItem::String(text)) => text,
        _ => &[],
    }
}

fn lower_named(
    module: &mut Module,
    verdicts: &mut Verdicts<'_>,
    is_debug: impl Fn(MetadataId) -> bool,
) -> Result {
    let is_old = module.dialect <= Dialect::V3_1;
    for (name, nodes) in std::mem::take(&mut module.metadata.named) {
        let is_newer = !is_old
            && name.reserved().is_some()
            && !verdicts.release.knows(Sort::Metadata, &name.to_string(), "");
        let (lost, mut kept): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|&&node| is_newer || is_debug(node));
        if name == "llvm.module.flags" && module.dialect > Dialect::V3_0 {
            // 3.0 ignores those of 3.1, so they are judged even though they stay.
            kept.clear();
            for &flag in &nodes {
                let outcome =
                    lower_flag(module, verdicts, flag, is_old).map(|flag| kept.extend(flag));
                verdicts.record(outcome)?;
            }
        } else if !is_newer && lost.iter().all(|&node| module.metadata.tuple_links(node).is_none())
        {
            module.dropped.add("debug information", lost.len());
        } else if !lost.is_empty() {
            let label = verdicts.may_drop(Sort::Metadata, &name.to_string(), &words(module, &lost));
            verdicts.record(label.map(|label| module.dropped.add(&label, lost.len())))?;
        }
        if nodes.is_empty() || !kept.is_empty() {
            module.metadata.named.push((name, kept));
        }
    }
    Ok(())
}

/// A module flag is a rule for linking, a name and a value.
fn lower_flag(
    module: &mut Module,
    verdicts: &mut Verdicts<'_>,
    flag: MetadataId,
    stays: bool,
) -> Result<Option<MetadataId>> {
    let mut links = [0, 1, 2].map(|index| link_at(&module.metadata, flag, index));
    let [rule, name, value] = links.map(|link| words(module, link.as_slice()));
    if !verdicts.release.knows(Sort::ModuleFlag, &name, &value) {
        let label = verdicts.may_drop(Sort::ModuleFlag, &name, &value)?;
        module.dropped.note_if(!stays, &label);
        return Ok(stays.then_some(flag));
    }
    if name == "amdhsa_code_object_version" && verdicts.lacks(Feature::CodeObject6) {
        check_hidden_arguments(module, verdicts, &value)?;
        links[1] = Some(module.metadata.string(b"amdgpu_code_object_version"));
        let flag = module.metadata.tuple(&links);
        return lower_flag(module, verdicts, flag, stays);
    }
    let (index, number, loss) = match &*name {
        "amdgpu_code_object_version" if value == "600" => {
            (2, 500, Some("version 6 of AMD's code objects"))
        }
        "PIC Level" if rule == LEAST && verdicts.lacks(Feature::MinFlags) => (0, GREATEST, None),
        _ if rule == LEAST && verdicts.lacks(Feature::MinFlags) => {
            (0, MUST_AGREE, Some("rule for merging a module flag"))
        }
        "Dwarf Version" if value == "5" && verdicts.lacks(Feature::Dwarf5) => {
            (2, 4, Some("DWARF version"))
        }
        _ => return Ok(Some(flag)),
    };
    loss.into_iter().for_each(|loss| module.dropped.note(loss));
    let number = module.integer(TypeId::I32, number);
    links[index] = module.metadata.value(number);
    Ok(Some(module.metadata.tuple(&links)))
}

/// Version 5 of AMD's code objects moved the hidden arguments of a kernel.
fn check_hidden_arguments(module: &Module, verdicts: &Verdicts<'_>, version: &str) -> Result {
    let reads_them = module.find("llvm.amdgcn.implicitarg.ptr").is_some();
    if !reads_them || !matches!(version, "500" | "600") || !verdicts.lacks(Feature::CodeObjectFlag)
    {
        return Ok(());
    }
    verdicts.needs_flag(
        "way to ask for the hidden arguments of code object 5, which -mcode-object-version=4 avoids",
        "amdhsa_code_object_version",
        "give the llc of LLVM 15 or later --amdhsa-code-object-version=5",
    )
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
