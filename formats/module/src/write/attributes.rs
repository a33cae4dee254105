//! Attribute groups and lists.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::records::{self, AttributeGroupRecord, AttributeListRecord, Range};

use super::Emitter;
use crate::error::{Result, invalid};
use crate::memory::Effects;
use crate::release::Feature;
use crate::{Attribute, AttributeKind, IndexSet, Slot};

const ASYNC_TABLES: u64 = 2;

pub(super) fn range(width: u32, [lower, upper]: &[Box<[i64]>; 2]) -> Range<'_> {
    if width <= 64 {
        let [lower, upper] = [lower, upper].map(|words| words.first().copied().unwrap_or(0));
        return Range::Narrow { lower, upper };
    }
    let words = [lower.len() as u32, upper.len() as u32];
    Range::Wide { words, lower: List::new(lower), upper: List::new(upper) }
}

impl Emitter<'_> {
    pub(super) fn attribute_tables(&mut self) -> Result {
        let attributes = &self.module.attributes;
        let mut groups = IndexSet::default();
        let mut renumber = |list: &[u32]| {
            list.iter().map(|&group| groups.insert_full(group).0 as u32 + 1).collect()
        };
        let lists: Vec<Vec<_>> =
            self.ids.lists.iter().map(|id| renumber(&attributes.lists[id.index()])).collect();
        if lists.is_empty() {
            return Ok(());
        }
        self.block(BlockKind::AttributeGroups, 3, |this| {
            (1..).zip(&groups).try_for_each(|(id, &group)| {
                let (slot, attributes) = &attributes.groups[group as usize];
                this.group(id, *slot, attributes)
            })
        })?;
        self.block(BlockKind::AttributeLists, 3, |this| {
            lists.iter().try_for_each(|list| {
                this.plain(AttributeListRecord::Groups { groups: List::new(list) })
            })
        })
    }

    fn group(&mut self, id: u32, slot: Slot, attributes: &[Attribute]) -> Result {
        use records::Attribute as R;
        let ranges_of = |attribute| match attribute {
            &Attribute::Ranges { width, ref bounds, .. } => {
                bounds.iter().map(|it| range(width, it)).collect()
            }
            _ => Vec::new(),
        };
        let ranges: Vec<Vec<_>> = attributes.iter().map(ranges_of).collect();
        let (mut stored, mut memory) = (Vec::new(), Effects::ANY);
        let release = self.release;
        let joins_effects = slot == Slot::FUNCTION && release.has(Feature::MemoryEffects);
        for (attribute, ranges) in attributes.iter().zip(&ranges) {
            if let Some(allowed) =
                attribute.kind().and_then(Effects::of_flag).filter(|_| joins_effects)
            {
                memory = memory.within(allowed);
                continue;
            }
            stored.push(match *attribute {
                Attribute::Flag(AttributeKind::NoCapture) if release.has(Feature::Captures) => {
                    R::Integer(AttributeKind::Captures, 0)
                }
                Attribute::Flag(kind @ AttributeKind::UwTable)
                    if release.has(Feature::UnwindTableKinds) =>
                {
                    R::Integer(kind, ASYNC_TABLES)
                }
                Attribute::Flag(kind) => R::Flag(kind),
                Attribute::Integer(kind, value) => R::Integer(kind, value),
                Attribute::Type(kind, ty) => R::Type(kind, self.ids.ty(ty)),
                Attribute::Text(ref key, None) => R::Key(key.text()),
                Attribute::Text(ref key, Some(ref value)) => R::KeyValue(key.text(), value.text()),
                Attribute::Ranges { kind: kind @ AttributeKind::Range, width, .. } => {
                    let &[range] = &ranges[..] else {
                        return Err(invalid!("`range` needs exactly one range"));
                    };
                    R::Range { kind, width, range }
                }
                Attribute::Ranges { kind, width, .. } => {
                    R::Ranges { kind, count: ranges.len() as u32, width, ranges: List::new(ranges) }
                }
            });
        }
        if memory != Effects::ANY {
            stored.push(R::Integer(AttributeKind::Memory, memory.memory(release)));
        }
        self.plain(AttributeGroupRecord::Group { id, slot, attributes: List::new(&stored) })
    }
}
