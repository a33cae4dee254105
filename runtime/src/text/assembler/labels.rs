//! The names of labels and constants.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;
use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::values::{Node, NodeId, Term, is_settled};
use super::{Effect, Program};
use crate::schema::Conventions;
use crate::text::{Mistake, excerpt, names};

/// Parts a name from the number that makes it unique. No name in a text has it.
const NUMBERED: u8 = 0;
/// The same for a name that `.local` has put into a text.
pub(super) const OF_ONE_CALL: &str = "$$";

/// The constants, which all code sees, and what tells local labels apart.
#[derive(Default)]
pub(super) struct Constants {
    pub(super) values: HashMap<Vec<u8>, i128, RandomState>,
    /// How many names that are not local have been defined.
    region: u64,
    /// How often each label that is a number, or the one with no name, has been defined.
    counts: HashMap<Vec<u8>, isize, RandomState>,
}

fn numbered(name: &[u8], number: impl itoa::Integer) -> Vec<u8> {
    [name, &[NUMBERED], itoa::Buffer::new().format(number).as_bytes()].concat()
}

/// A name as its text has it.
pub(super) fn written(name: &[u8]) -> &[u8] {
    let name = name.split(|&byte| byte == NUMBERED).next().unwrap_or(name);
    name.split_at(memchr::memmem::find(name, OF_ONE_CALL.as_bytes()).unwrap_or(name.len())).0
}

/// Whether a name means the same everywhere, so that it is worth telling.
pub(super) fn is_global(name: &[u8]) -> bool {
    let is_of_one_call = name.contains(&b'$') && written(name) != name;
    !name.contains(&NUMBERED) && !is_of_one_call
}

impl Program {
    pub(super) fn conventions(&self) -> &'static Conventions {
        self.conventions.unwrap_or(Conventions::USUAL)
    }

    /// What a name is known by. A local one ends where the next name that is not local is defined.
    #[inline]
    fn key<'n>(&self, name: &'n [u8]) -> Cow<'n, [u8]> {
        let prefix = self.conventions().local_prefix.as_bytes();
        match !prefix.is_empty() && name.first() == prefix.first() && name.starts_with(prefix) {
            true => numbered(name, self.constants.region).into(),
            false => name.into(),
        }
    }

    /// The name of the label `digits:` that is this many definitions `ahead` of the last.
    pub(in crate::text) fn counted_name(&self, digits: &[u8], ahead: isize) -> Vec<u8> {
        numbered(digits, self.constants.counts.get(digits).unwrap_or(&0) + ahead)
    }

    /// The name of the next label `digits:`, which it counts.
    pub(super) fn next_counted_name(&mut self, digits: &[u8]) -> Vec<u8> {
        *self.constants.counts.entry(digits.into()).or_default() += 1;
        self.counted_name(digits, 0)
    }

    /// What a name stands for, and whether that is settled. Outside of code it must be a constant.
    #[inline]
    pub(in crate::text) fn mention(
        &mut self,
        name: &[u8],
        span: Range<usize>,
    ) -> Option<(Term, bool)> {
        let key = self.key(name);
        if let Some(&value) = self.constants.values.get(&*key) {
            return Some((Term::Number(value), true));
        }
        let index = self.source?;
        let source = self.sources.get_mut(index)?;
        let node = source.label(&key);
        let is_settled = is_settled(&source.nodes, node, source.items.len());
        if !source.is_bound(node) {
            self.apply(Effect::Mention(index, (node, span)));
        }
        Some((Term::Node(node), is_settled))
    }

    #[cold]
    pub(in crate::text) fn unknown_constant(&self, name: &[u8]) -> String {
        let mut known: Vec<_> =
            self.constants.values.keys().filter_map(|it| str::from_utf8(it).ok()).collect();
        known.sort_unstable();
        format!("expected an integer: {}", names::unknown("constant", name, known.into_iter()))
    }

    pub(super) fn is_defined(&self, name: &[u8]) -> bool {
        let key = self.key(name);
        self.constants.values.contains_key(&*key)
            || self.source.and_then(|it| self.sources.get(it)).is_some_and(|it| it.defines(&key))
    }

    /// Makes `name`, which is at `span`, stand for the next item of a `source`.
    pub(super) fn bind(
        &mut self,
        source: usize,
        name: &[u8],
        span: Range<usize>,
    ) -> Result<(), Mistake> {
        let next = self.sources.get(source).map_or(0, |it| it.items.len());
        self.define_in(Some(source), name, Node::At(next), span).map(drop)
    }

    /// Defines a constant. One with labels in it belongs to their code.
    pub(super) fn define(
        &mut self,
        name: &[u8],
        value: Term,
        span: Range<usize>,
    ) -> Result<(), Mistake> {
        let source = self.source.and_then(|it| self.sources.get(it));
        let node = match (self.constant(value), value) {
            (Ok(number), _) | (_, Term::Number(number)) => Node::Number(number),
            (_, Term::Node(node)) => match source.and_then(|it| it.nodes.get(node as usize)) {
                Some(&offset @ Node::Offset(..)) => offset,
                _ => Node::Offset(node, 0),
            },
        };
        let defined = self.define_in(self.source, name, node, span.clone())?;
        if let Some((source, node)) =
            self.source.and_then(|it| self.sources.get_mut(it)).zip(defined)
        {
            source.definitions.push((node, span));
        }
        Ok(())
    }

    /// Gives the node that waits for labels, if the name is one.
    fn define_in(
        &mut self,
        source: Option<usize>,
        name: &[u8],
        value: Node,
        span: Range<usize>,
    ) -> Result<Option<NodeId>, Mistake> {
        if name == self.conventions().here.as_bytes() {
            return Err(Mistake::new(span, "this stands for the current address, and is no name"));
        }
        let key = self.key(name);
        self.constants.region += u64::from(is_global(&key));
        let source = source.and_then(|it| self.sources.get_mut(it));
        let known = source.map(|source| match value {
            Node::Number(_) => (source.labels.get(&*key).copied(), source),
            _ => (Some(source.label(&key)), source),
        });
        let is_bound = matches!(&known, Some((Some(node), source)) if source.is_bound(*node));
        if is_bound || self.constants.values.contains_key(&*key) {
            let sort = if matches!(value, Node::At(_)) { "label" } else { "name" };
            return Err(Mistake::new(
                span,
                format_args!("the {sort} `{}` is already defined", excerpt(written(name))),
            ));
        }
        if let Node::Number(number) = value {
            self.constants.values.insert(key.into_owned(), number);
        }
        let Some((Some(node), source)) = known else { return Ok(None) };
        source.nodes.get_mut(node as usize).into_iter().for_each(|it| *it = value);
        Ok((!matches!(value, Node::Number(_))).then_some(node))
    }
}
