//! The names of values and blocks while a text is parsed.

use foldhash::HashMap;

use super::{Arenas, Block, Span, Value};
use crate::error::{Error, Result, ensure};
use crate::syntax::Type;

/// `%name` or `%name#index`, where it is used.
#[derive(Clone, Copy)]
pub(super) struct Mention<'t> {
    pub(super) name: &'t str,
    pub(super) index: u32,
    pub(super) byte_offset: usize,
}

impl Mention<'_> {
    #[cold]
    fn error(&self, complaint: &str) -> Error {
        Error::new(format_args!("`{}` {complaint}", self.name)).at(self.byte_offset)
    }

    #[inline]
    fn select(&self, values: Span, ty: Type, arenas: &Arenas) -> Result<Value> {
        if self.index >= values.count {
            return Err(self.error("has no result of this number"));
        }
        let value = Value::at((values.start + self.index) as usize);
        if arenas[value].ty != ty {
            return Err(self.error("is used with another type than it has"));
        }
        Ok(value)
    }
}

/// The values that are visible, and those that were used before their definition.
#[derive(Default)]
pub(super) struct ValueNames<'t> {
    visible: HashMap<&'t str, Span>,
    /// In the order of definition, so that a region's names can be dropped at its end.
    defined: Vec<&'t str>,
    /// Values that were used before their definition, by name and result number. Each has a
    /// placeholder that collects its uses.
    awaited: HashMap<&'t str, HashMap<u32, (Mention<'t>, Value)>>,
}

impl<'t> ValueNames<'t> {
    #[inline]
    pub(super) fn resolve(
        &mut self,
        mention: Mention<'t>,
        ty: Type,
        arenas: &mut Arenas,
    ) -> Result<Value> {
        if let Some(&values) = self.visible.get(mention.name) {
            return mention.select(values, ty, arenas);
        }
        let entry = self.awaited.entry(mention.name).or_default().entry(mention.index);
        let (_, stand_in) = *entry.or_insert_with(|| (mention, arenas.add_value(ty, None, None)));
        Mention { index: 0, ..mention }.select(Span::new(stand_in.index(), 1), ty, arenas)
    }

    pub(super) fn define(
        &mut self,
        name: Mention<'t>,
        values: Span,
        arenas: &mut Arenas,
    ) -> Result<()> {
        if self.visible.insert(name.name, values).is_some() {
            return Err(name.error("is defined twice"));
        }
        self.defined.push(name.name);
        if self.awaited.is_empty() {
            return Ok(());
        }
        let mut early: Vec<_> =
            self.awaited.remove(name.name).unwrap_or_default().into_values().collect();
        early.sort_by_key(|(mention, _)| mention.byte_offset);
        for (mention, stand_in) in early {
            let value = mention.select(values, arenas[stand_in].ty, arenas)?;
            arenas.replace_uses(stand_in, value);
        }
        Ok(())
    }

    /// Opens a scope. Pass the result to [`close`](Self::close) to forget the names defined since.
    pub(super) fn open(&self) -> usize {
        self.defined.len()
    }

    pub(super) fn close(&mut self, opened: usize) {
        for name in self.defined.drain(opened..) {
            self.visible.remove(name);
        }
    }

    pub(super) fn finish(&self) -> Result<()> {
        let mentions = self.awaited.values().flat_map(HashMap::values).map(|(mention, _)| mention);
        let first = mentions.min_by_key(|mention| mention.byte_offset);
        first.map_or(Ok(()), |mention| Err(mention.error("is never defined")))
    }
}

/// The blocks of one region, by name. An undefined block has the offset of its first use, for the
/// error.
#[derive(Default)]
pub(super) struct BlockNames<'t>(HashMap<&'t str, (Block, Option<usize>)>);

impl<'t> BlockNames<'t> {
    pub(super) fn mention(
        &mut self,
        name: &'t str,
        byte_offset: usize,
        arenas: &mut Arenas,
    ) -> Block {
        self.0.entry(name).or_insert_with(|| (arenas.add_block(), Some(byte_offset))).0
    }

    pub(super) fn define(&mut self, name: &'t str, arenas: &mut Arenas) -> Result<Block> {
        let (block, awaited) = self.0.entry(name).or_insert_with(|| (arenas.add_block(), Some(0)));
        ensure!(awaited.take().is_some(), "`{name}` is defined twice");
        Ok(*block)
    }

    pub(super) fn finish(&self) -> Result<()> {
        let missing =
            self.0.iter().filter_map(|(name, (_, mentioned))| Some(((*mentioned)?, name)));
        missing.min().map_or(Ok(()), |(byte_offset, name)| {
            Err(Error::new(format_args!("`{name}` is not defined in this region")).at(byte_offset))
        })
    }
}
