//! The sizes of the groups that an op's operands or results form.

use super::{Ir, Operation, Segments};
use crate::error::{Result, bail};
use crate::syntax::{Attribute, is_upstream};

impl Ir {
    /// Checks the sizes that the text gives as properties, and notes which ops have them. Only an op
    /// with segments can have that property, so it needs no declaration.
    pub(super) fn read_segments(&mut self) -> Result<()> {
        for segments in [Segments::Operands, Segments::Results] {
            let is_mentioned = segments.keys().iter().any(|it| self.terms.known_name(it).is_some());
            self.segment_keys[segments as usize] =
                segments.keys().map(|it| self.terms.name(it)).into();
            if !is_mentioned {
                continue;
            }
            for (index, data) in self.arenas.ops.iter().enumerate() {
                let Some(sizes) = self.sizes_in(data.properties, segments) else { continue };
                let (count, what) = match segments {
                    Segments::Operands => (data.operands.count, "operands"),
                    Segments::Results => (data.results.count, "results"),
                };
                let total = self.counts(sizes).map(|it| it.iter().copied().map(u64::from).sum());
                if total != Some(u64::from(count)) {
                    let key = segments.keys()[0];
                    let offset = self.offset_of(Operation::at(index));
                    bail!(at offset, "`{key}` must be sizes that cover the {count} {what}");
                }
                self.segmented.insert((data.name, segments));
            }
        }
        Ok(())
    }

    /// The sizes of the groups of `op`, if it has segments. If it lacks the sizes, it has no group.
    pub(super) fn segments(&self, op: Operation, segments: Segments) -> Option<&[u32]> {
        let data = &self.arenas[op];
        let sizes = self.sizes_in(data.properties, segments);
        let sizes = sizes.or_else(|| self.sizes_in(data.attributes, segments));
        // Any op can have the key as a plain attribute. MLIR ignores that on an unregistered one.
        let has_segments = self.segmented.contains(&(data.name, segments))
            || self.traits_of(data.name).is_some_and(|it| it.has_property(segments.keys()[0]))
            || (sizes.is_some() && is_upstream(self.op_name(op)));
        has_segments.then(|| sizes.and_then(|sizes| self.counts(sizes)).unwrap_or_default())
    }

    fn sizes_in(&self, dictionary: Attribute, segments: Segments) -> Option<Attribute> {
        let keys = &self.segment_keys[segments as usize];
        keys.iter().find_map(|&key| self.terms.look_up(dictionary, key))
    }

    /// The elements of an array of counts. A splat has too few to be one.
    fn counts(&self, sizes: Attribute) -> Option<&[u32]> {
        let (values, length) = self.terms.counts(sizes)?;
        (values.len() as u64 == length).then_some(values)
    }
}
