//! Attributes, and the numbered groups that those of functions are in.

use foldhash::HashMap;

use super::attribute_values::argument;
use super::intrinsics;
use super::printer::{Numbered, Phrase, Printer};
use crate::attributes::keyword;
use crate::{Attribute, AttributeKind, AttributesId, Global, IndexMap, Module, Slot};

/// The groups of each list, in the order of their slots. Those of the function are last.
pub(super) struct SortedLists(Vec<Box<[(Slot, u32)]>>);

/// The attributes of a function or call, which have a number.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Set {
    /// Plain ones go by their text, so that they can equal those of an intrinsic.
    Spelled(String),
    Groups(Vec<u32>),
}

pub(super) struct Sets {
    /// For each list that has been printed, the number of its function's attributes.
    by_list: Vec<Option<u32>>,
    by_groups: HashMap<Vec<u32>, u32>,
    /// Each with the attributes of its groups that a comment shows.
    numbered: IndexMap<Set, Vec<Attribute>>,
}

/// The groups at the start of a sorted list that apply to `slot`, which it then starts after.
#[inline]
pub(super) fn take<'g>(groups: &mut &'g [(Slot, u32)], slot: Slot) -> &'g [(Slot, u32)] {
    let (taken, rest) = groups.split_at(groups.iter().take_while(|it| it.0 == slot).count());
    *groups = rest;
    taken
}

impl SortedLists {
    pub(super) fn of(module: &Module) -> Self {
        let all = &module.attributes;
        let sorted = all.lists.iter().map(|list| {
            let filled = list.iter().filter(|&&group| !all.groups[group as usize].1.is_empty());
            let mut groups = Box::from_iter(filled.map(|&it| (all.groups[it as usize].0, it)));
            groups.sort_by_key(|(slot, _)| slot.0);
            groups
        });
        Self(sorted.collect())
    }

    #[inline]
    pub(super) fn get(&self, list: Option<AttributesId>) -> &[(Slot, u32)] {
        list.map_or(&[], |id| &self.0[id.index()])
    }
}

/// What LLVM knows of a global whose name is reserved for intrinsics.
fn intrinsic(global: &Global) -> Option<Option<&'static str>> {
    global.function().and(global.name.strip_prefix(b"llvm.")).map(intrinsics::attributes)
}

impl Sets {
    /// Numbers the sets of the globals, which come before those of calls.
    pub(super) fn of(module: &Module) -> Self {
        let mut sets = Self {
            by_list: vec![None; module.attributes.lists.len()],
            by_groups: HashMap::default(),
            numbered: IndexMap::default(),
        };
        for id in super::globals::by_kind(module).concat() {
            sets.of_global(module, &module[id]);
        }
        sets
    }

    fn of_global(&mut self, module: &Module, global: &Global) -> Option<u32> {
        match intrinsic(global).flatten() {
            Some("") => None,
            Some(text) => {
                Some(self.numbered.insert_full(Set::Spelled(text.into()), Vec::new()).0 as u32)
            }
            None => self.of_list(module, global.attributes?),
        }
    }

    #[inline]
    pub(super) fn of_list(&mut self, module: &Module, list: AttributesId) -> Option<u32> {
        const NONE: u32 = u32::MAX;
        if self.by_list[list.index()].is_none() {
            self.by_list[list.index()] = Some(self.add(module, list).unwrap_or(NONE));
        }
        self.by_list[list.index()].filter(|&number| number != NONE)
    }

    fn add(&mut self, module: &Module, list: AttributesId) -> Option<u32> {
        let all = &module.attributes;
        let is_own = |group: &u32| matches!(&all.groups[*group as usize], (Slot::FUNCTION, it) if !it.is_empty());
        let groups = Vec::from_iter(all.lists[list.index()].iter().copied().filter(is_own));
        groups.first()?;
        Some(*self.by_groups.entry(groups).or_insert_with_key(|groups| {
            let attributes = groups.iter().flat_map(|&it| &all.groups[it as usize].1);
            let text = attributes
                .clone()
                .map(|it| Some(format!(" {}", plain(it)?)))
                .collect::<Option<_>>();
            let commented = attributes.filter(|it| it.kind().is_some());
            let (set, commented) = match text {
                Some(text) => (Set::Spelled(text), Vec::new()),
                None => (Set::Groups(groups.clone()), commented.cloned().collect()),
            };
            self.numbered.insert_full(set, commented).0 as u32
        }))
    }
}

/// The text of an attribute that has no name or type in it, and is the same in a numbered set.
fn plain(attribute: &Attribute) -> Option<String> {
    match *attribute {
        Attribute::Flag(AttributeKind::NoCapture) => None,
        Attribute::Flag(kind) => Some(name(kind)),
        Attribute::Integer(AttributeKind::Alignment | AttributeKind::StackAlignment, _) => None,
        Attribute::Integer(kind, value) => Some(name(kind) + &argument(kind, value, false)),
        _ => None,
    }
}

/// An attribute that LLVM 22 does not know becomes one that is text.
fn name(kind: AttributeKind) -> String {
    match kind {
        AttributeKind::Other(number) => format!("\"unknown attribute {number}\""),
        _ => keyword(kind),
    }
}

impl Printer<'_> {
    /// Those of a result or parameter, each after a space.
    #[inline]
    pub(super) fn attributes(&mut self, groups: &[(Slot, u32)]) {
        for &(_, group) in groups {
            self.remembered(Numbered::Attributes, group as usize, |this| {
                let attributes = &this.module.attributes.groups[group as usize].1;
                attributes.iter().for_each(|attribute| this.attribute(attribute, false));
            });
        }
    }

    #[inline]
    pub(super) fn call_attributes(&mut self, list: Option<AttributesId>) {
        let number = list.and_then(|list| self.state.attributes.of_list(self.module, list));
        self.set_number(number);
    }

    pub(super) fn global_attributes(&mut self, global: &Global) {
        let number = self.state.attributes.of_global(self.module, global);
        self.set_number(number);
    }

    #[inline]
    fn set_number(&mut self, number: Option<u32>) {
        if let Some(number) = number {
            self.out.put(" #");
            self.out.number(number);
        }
    }

    /// The comments before a function.
    pub(super) fn attribute_comment(&mut self, global: &Global) {
        let number = self.state.attributes.of_global(self.module, global);
        if let Some(number) = number {
            self.phrase(Phrase::AttributeComment(number), |this| this.set_comment(number));
        }
        self.out.put_if(intrinsic(global) == Some(None), "; Unknown intrinsic\n");
    }

    pub(super) fn attribute_sets(&mut self) {
        for number in 0..self.state.attributes.numbered.len() as u32 {
            self.out.put_if(number == 0, "\n");
            self.out.put(format!("attributes #{number} = {{"));
            match self.state.attributes.numbered.keys()[number as usize].clone() {
                Set::Spelled(text) => self.out.put(text),
                Set::Groups(own) => {
                    let groups = &self.module.attributes.groups;
                    let attributes = own.iter().flat_map(|&group| &groups[group as usize].1);
                    attributes.for_each(|attribute| self.attribute(attribute, true));
                }
            }
            self.out.put(" }\n");
        }
    }

    fn set_comment(&mut self, number: u32) {
        match self.state.attributes.numbered.get_index(number as usize) {
            Some((Set::Spelled(text), _)) => self.out.put_all(&["; Function Attrs:", text]),
            Some((_, shown)) if !shown.is_empty() => {
                self.out.put("; Function Attrs:");
                shown.clone().iter().for_each(|attribute| self.attribute(attribute, false));
            }
            _ => return,
        }
        self.out.put("\n");
    }

    fn attribute(&mut self, attribute: &Attribute, is_in_set: bool) {
        if !self.goes_on() {
            return;
        }
        self.out.put(" ");
        match *attribute {
            Attribute::Flag(AttributeKind::NoCapture) => self.out.put("captures(none)"),
            Attribute::Flag(kind) => self.attribute_name(kind),
            Attribute::Integer(kind, value) => {
                self.attribute_name(kind);
                self.out.put(argument(kind, value, is_in_set));
            }
            Attribute::Type(kind, ty) => {
                self.attribute_name(kind);
                self.out.put("(");
                self.ty(ty);
                self.out.put(")");
            }
            Attribute::Text(ref key, ref value) => {
                self.out.quoted(key);
                if let Some(value) = value.as_ref().filter(|value| !value.is_empty()) {
                    self.out.put("=");
                    self.out.quoted(value);
                }
            }
            Attribute::Ranges { kind, width, ref bounds } => self.ranges(kind, width, bounds),
        }
    }

    fn attribute_name(&mut self, kind: AttributeKind) {
        self.phrase(Phrase::Attribute(kind), |this| this.out.put(name(kind)));
    }

    fn ranges(&mut self, kind: AttributeKind, width: u32, ranges: &[[Box<[i64]>; 2]]) {
        let is_list = kind != AttributeKind::Range;
        self.attribute_name(kind);
        self.out.put("(");
        self.list(ranges, |this, bounds| {
            this.out.put(if is_list { "(".into() } else { format!("i{width} ") });
            this.list(bounds, |this, words| {
                let words = Vec::from_iter(words.iter().map(|&word| word as u64));
                this.out.integer(&words, width, true);
            });
            this.out.put_if(is_list, ")");
        });
        self.out.put(")");
    }
}
