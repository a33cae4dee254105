//! Nodes of debug information, in the layouts of the release.
//!
//! Every release reads the layouts of those before it, so only newer ones change. A field or node that
//! it lacks is counted as a dropped hint.

mod expressions;
mod scopes;
mod types;
mod variables;

use foldhash::HashSet;
use opcodec_bitcode::records::{self, Link, MetadataRecord, Nullable};

use super::is_for;
use crate::error::Result;
use crate::metadata::NodeRecords;
use crate::release::{Feature, Release};
use crate::{Field, IndexMap, MetadataId, MetadataItem, Module};

const ALL_CALLS_DESCRIBED: u32 = 1 << 29;

struct Fitting<'m> {
    module: &'m mut Module,
    release: Release,
    lost: usize,
    /// The expressions that the release cannot say. Only their fragments are left.
    lost_expressions: HashSet<MetadataId>,
    /// For each unit, the imports that its functions listed.
    imports: IndexMap<MetadataId, Vec<Option<MetadataId>>>,
}

/// Gives the expressions that were lost, whose users must not take what is left for a place.
pub(super) fn lower(module: &mut Module, release: Release) -> Result<HashSet<MetadataId>> {
    let (lost_expressions, imports) = Default::default();
    let mut fitting = Fitting { module, release, lost: 0, lost_expressions, imports };
    if release.has(Feature::MetadataNodes) {
        fitting.nodes()?;
        fitting.list_imports()?;
        fitting.forget_lost_expressions();
        fitting.count_locations();
        fitting.module.dropped.add("debug information that is newer", fitting.lost);
    }
    Ok(fitting.lost_expressions)
}

fn id_of(link: Link) -> Option<MetadataId> {
    link.id().map(|id| MetadataId::at(id.0 as usize))
}

fn link_to(id: Option<MetadataId>) -> Link {
    id.map_or(Nullable::Null, |id| Nullable::Id(records::MetadataId(id.index() as u32)))
}

impl Fitting<'_> {
    fn nodes(&mut self) -> Result {
        let (mut decoder, encoder) = (NodeRecords::default(), NodeRecords::default());
        for id in (0..self.module.metadata.len()).map(MetadataId::at) {
            let node = self.module.metadata.node(id).filter(|node| !node.is_tuple());
            let Some(old) = node.and_then(|node| decoder.decode(node)) else { continue };
            let (mut record, mut elements) = (old, Vec::new());
            match &mut record {
                MetadataRecord::Expression { header, elements: all } if header.version >= 3 => {
                    elements.extend(all.iter());
                    if let Some(fragment) = expressions::rest(self.release, &elements) {
                        *all = opcodec::List::new(fragment);
                        self.lost_expressions.insert(id);
                    }
                }
                other => self.record(other),
            }
            if record != old {
                encoder.store(&mut self.module.metadata, id, &record)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, record: &mut MetadataRecord<'_>) {
        self.substitute_type(record);
        self.fit_type(record);
        self.fit_scope(record);
        self.fit_variable(record);
    }

    /// Leaves out a field that came with the release `since`. It is a loss unless it is `blank`.
    fn cut<T: PartialEq>(&mut self, since: u8, field: &mut Option<T>, blank: T) {
        if !self.release.reaches(since) {
            self.lost += usize::from(field.take().is_some_and(|value| value != blank));
        }
    }

    fn cut_links<const N: usize>(&mut self, fields: [(u8, &mut Option<Link>); N]) {
        for (since, field) in fields {
            self.cut(since, field, Nullable::Null);
        }
    }

    /// Sets a field to `older` if it is `newer`, which came with the release `since`.
    fn replace<T: PartialEq>(&mut self, since: u8, field: &mut T, newer: T, older: T) {
        if !self.release.reaches(since) && *field == newer {
            (*field, self.lost) = (older, self.lost + 1);
        }
    }

    /// Clears the bits of `DIFlags` that the release lacks, or gives another meaning.
    fn flags(&mut self, flags: &mut u32) {
        const NEWER: [(u8, u32); 5] =
            [(7, 0xf << 22), (8, 7 << 27), (9, 1 << 26), (10, 1 << 15), (22, 1 << 30)];
        let unknown = NEWER
            .iter()
            .filter(|(since, _)| !self.release.reaches(*since))
            .map(|it| it.1)
            .sum::<u32>();
        // Older code generators for NVPTX crash on entries for calls.
        let unknown =
            unknown | if is_for(self.module, &["nvptx"]) { ALL_CALLS_DESCRIBED } else { 0 };
        self.lost += usize::from(*flags & unknown != 0);
        *flags &= !unknown;
    }

    /// The constant that `link` leads to, if it is an integer.
    fn integer(&self, link: Link) -> Option<i64> {
        let MetadataItem::Value(value) = self.module.metadata.get(id_of(link)?) else {
            return None;
        };
        let width = self.module.types.scalar_bits(self.module.constant_type(value))?;
        Some(crate::constants::sign_extended(
            self.module.constants.as_integer(value)?,
            width.min(64),
        ))
    }

    /// A variable whose expression is lost has no place, and a type no such bound.
    fn forget_lost_expressions(&mut self) {
        if self.lost_expressions.is_empty() {
            return;
        }
        let (metadata, mut placeless) = (&mut self.module.metadata, HashSet::default());
        for id in (0..metadata.len()).map(MetadataId::at) {
            let Some(node) = metadata.node(id).filter(|node| !node.is_tuple()) else { continue };
            let is_lost = |field: &Field| matches!(field, Field::Link(Some(it)) if self.lost_expressions.contains(it));
            let positions: Vec<_> =
                node.fields().enumerate().filter(|(_, it)| is_lost(it)).map(|it| it.0).collect();
            self.lost += positions.len();
            for position in positions {
                metadata.set_link(id, position, None);
                placeless.insert(id);
            }
        }
        for global in &mut self.module.globals {
            global.attachments.retain(|it| !placeless.contains(&it.node));
        }
    }

    /// The writer leaves these out of the locations of instructions.
    fn count_locations(&mut self) {
        let [lacks_atoms, lacks_implicit] =
            [Feature::AtomGroups, Feature::ImplicitLocations].map(|it| self.release.lacks(it));
        let bodies =
            self.module.globals().filter_map(|(_, it)| it.body()).filter(|it| it.notes.is_some());
        let locations =
            bodies.flat_map(|body| body.instructions().filter_map(|id| body.location(id)));
        self.lost += locations
            .filter(|it| lacks_atoms && it.atom_group != 0 || lacks_implicit && it.is_implicit)
            .count();
    }
}
