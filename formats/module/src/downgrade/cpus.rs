//! The processors and features of x86, under the names that the release knows.
//!
//! `llc` takes an unknown x86 processor for one without 64-bit mode, and stops.

use foldhash::HashMap;

use super::attributes::text;
use super::{X86, is_for};
use crate::release::{Feature, Release, is_listed};
use crate::{Attribute, Attributes, AttributesId, Module, Slot};

const AVX_512: &str = "+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl";

/// The first release that knows some processors, an older one whose instructions they all have, and
/// the features that they need besides, to pass vectors in the same registers.
#[rustfmt::skip]
const NEWER: &[(u8, &str, &str, &str)] = &[
    (6, "knm", "knl", ""),
    (7, "icelake-client, icelake-server", "cannonlake", ""),
    (7, "goldmont-plus, tremont", "goldmont", ""),
    (8, "cascadelake", "skylake-avx512", ""),
    (9, "cooperlake", "cascadelake", ""),
    (9, "znver2", "znver1", ""),
    (10, "tigerlake", "icelake-client", ""),
    (12, "x86-64-v2", "x86-64", "+cx16,+popcnt,+sahf,+sse4.2"),
    (12, "x86-64-v3", "x86-64-v2", "+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave"),
    (12, "x86-64-v4", "x86-64-v3", AVX_512),
    (12, "alderlake", "broadwell", ""),
    (12, "sapphirerapids", "icelake-server", ""),
    (12, "znver3", "znver2", ""),
    (13, "rocketlake", "icelake-client", ""),
    (16, "grandridge, meteorlake, raptorlake, sierraforest", "alderlake", ""),
    (16, "emeraldrapids, graniterapids", "sapphirerapids", ""),
    (16, "znver4", "znver3", AVX_512),
    (17, "graniterapids-d, graniterapids_d", "graniterapids", ""),
    (18, "arrowlake, arrowlake-s, arrowlake_s, clearwaterforest, gracemont, lunarlake, pantherlake", "alderlake", ""),
    (19, "znver5", "znver4", ""),
    (20, "diamondrapids", "graniterapids-d", ""),
    (22, "wildcatlake", "pantherlake", ""),
    (22, "novalake", "pantherlake", AVX_512),
];

pub(super) fn lower(module: &mut Module, release: Release) {
    if !is_for(module, X86) || release.lacks(Feature::TargetAttributes) {
        return;
    }
    let mut lists = HashMap::default();
    for id in module.globals_where(|_, global| global.function().is_some()) {
        let old = module[id].attributes;
        let (new, is_older) =
            *lists.entry(old).or_insert_with(|| lower_list(&mut module.attributes, old, release));
        module[id].attributes = new;
        module.dropped.note_if(is_older, "name of a newer processor");
    }
}

/// Also tells whether the list now names an older processor.
fn lower_list(
    all: &mut Attributes,
    list: Option<AttributesId>,
    release: Release,
) -> (Option<AttributesId>, bool) {
    let mut changes = Vec::new();
    let mut features = Vec::new();
    for key in ["target-cpu", "tune-cpu"] {
        let Some(stated) = text(all, list, key) else { continue };
        let (known, missing) = known_processor(stated, release);
        if known != stated {
            changes.push((key, known.to_owned()));
        }
        if key == "target-cpu" {
            features = missing;
        }
    }
    let is_older = !changes.is_empty();

    // The function's own come last, so that what it switches off stays off.
    let stated = text(all, list, "target-features").unwrap_or_default();
    features.push(stated);
    features.retain(|it| !it.is_empty());
    let mut features = features.join(",");
    let states_width = release.has(Feature::Evex512) && release.lacks(Feature::ImpliedEvex512);
    if states_width && features.contains("+avx512") && !features.contains("evex512") {
        features.push_str(",+evex512");
    }
    changes.extend((features != stated).then_some(("target-features", features)));
    if changes.is_empty() {
        return (list, false);
    }

    let mut attributes = all.to_vec(list);
    for (key, value) in changes {
        attributes.retain(|(_, it)| !matches!(it, Attribute::Text(own, _) if *own == key));
        attributes.push((Slot::FUNCTION, Attribute::Text(key.into(), Some(value.as_str().into()))));
    }
    (all.add(attributes), is_older)
}

/// The processor or its nearest predecessor that the release knows, and the features which that lacks.
fn known_processor(mut name: &str, release: Release) -> (&str, Vec<&'static str>) {
    let mut missing = Vec::new();
    while let Some(&(_, _, older, features)) =
        NEWER.iter().find(|row| !release.reaches(row.0) && is_listed(row.1, name))
    {
        name = older;
        missing.push(features);
    }
    (name, missing)
}
