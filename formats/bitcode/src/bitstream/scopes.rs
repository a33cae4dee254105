//! The open blocks and their abbreviations, which a reader and a writer track alike.

use std::collections::BTreeMap;
use std::sync::Arc;

use opcodec::Error;

use super::abbrev::{Abbrev, MAX_WIDTH, Plan};
use super::{BLOCKINFO, FIRST_ABBREV, MAX_DEPTH, UNABBREVIATED};
use crate::error::{invalid, invalid_value};

#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub(super) id: u32,
    pub(super) width: u32,
    /// The bits of an abbreviation id. The top level has none, as it holds no records.
    pub(super) id_mask: u64,
    /// The same, but 0 in BLOCKINFO too, whose records the quick paths must leave alone.
    pub(super) quick_mask: u64,
    /// The position after the block's length word.
    pub(super) body: u64,
    pub(super) stated_words: u32,
    inherited: Arc<Vec<Abbrev>>,
    first_local: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Scopes {
    pub(super) current: Scope,
    /// The block that was left last.
    pub(super) ended: Scope,
    outer: Vec<Scope>,
    /// The open blocks' own abbreviations, then dead ones whose memory is used again.
    locals: Vec<Abbrev>,
    live: usize,
    block_info: Arc<BTreeMap<u32, Arc<Vec<Abbrev>>>>,
    /// The block that BLOCKINFO is describing.
    described: Option<u32>,
    none: Arc<Vec<Abbrev>>,
}

impl Scopes {
    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    /// The width of the next abbreviation id.
    #[inline]
    pub(super) fn width(&self) -> u32 {
        if self.outer.is_empty() { 2 } else { self.current.width }
    }

    /// The width of the id that opened the innermost block.
    pub(super) fn outer_width(&self) -> u32 {
        self.outer.last().filter(|_| self.depth() > 1).map_or(2, |outer| outer.width)
    }

    pub(super) fn path(&self) -> Vec<u32> {
        self.outer.iter().chain([&self.current]).skip(1).map(|scope| scope.id).collect()
    }

    /// A copy without the dead abbreviations.
    pub(super) fn fork(&self) -> Self {
        Self {
            current: self.current.clone(),
            ended: self.ended.clone(),
            outer: self.outer.clone(),
            locals: self.locals[..self.live].to_vec(),
            block_info: self.block_info.clone(),
            none: self.none.clone(),
            ..*self
        }
    }

    pub(super) fn can_enter(&self, width: u64) -> Result<u32, Error> {
        if self.depth() == MAX_DEPTH {
            return Err(invalid_value(MAX_DEPTH as u64, "blocks are open, which is the limit"));
        }
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(invalid_value(width, "is no width for abbreviation ids: use 1 to 32 bits"));
        }
        Ok(width as u32)
    }

    pub(super) fn enter(&mut self, id: u32, width: u32, body: u64, stated_words: u32) {
        if id == BLOCKINFO {
            (self.block_info, self.described) = (Arc::default(), None);
        }
        let inherited = self.block_info.get(&id).unwrap_or(&self.none).clone();
        let id_mask = (1 << width) - 1;
        let quick_mask = if id == BLOCKINFO { 0 } else { id_mask };
        let first_local = self.live;
        let scope =
            Scope { id, width, id_mask, quick_mask, body, stated_words, inherited, first_local };
        self.outer.push(std::mem::replace(&mut self.current, scope));
    }

    pub(super) fn leave(&mut self) {
        if let Some(outer) = self.outer.pop() {
            self.live = self.current.first_local;
            self.ended = std::mem::replace(&mut self.current, outer);
        }
    }

    /// Notes BLOCKINFO's record that names a block.
    #[cold]
    pub(super) fn describe(&mut self, operands: &[u64]) -> Result<(), Error> {
        let id = operands.first().and_then(|&id| u32::try_from(id).ok());
        self.described = Some(id.ok_or_else(|| invalid("SETBID needs a block id of 32 bits"))?);
        Ok(())
    }

    /// Adds the abbreviation that `fill` makes, and gives its id.
    pub(super) fn define(
        &mut self,
        fill: impl FnOnce(&mut Abbrev) -> Result<(), Error>,
    ) -> Result<u32, Error> {
        if self.live == self.locals.len() {
            self.locals.push(Abbrev::default());
        }
        let index = if self.current.id == BLOCKINFO {
            let id =
                self.described.ok_or_else(|| invalid("an abbreviation comes before SETBID"))?;
            fill(&mut self.locals[self.live])?;
            let shared = Arc::make_mut(Arc::make_mut(&mut self.block_info).entry(id).or_default());
            shared.push(self.locals[self.live].clone());
            shared.len() - 1
        } else {
            fill(&mut self.locals[self.live])?;
            self.live += 1;
            self.current.inherited.len() + self.local().len() - 1
        };
        Ok(FIRST_ABBREV.saturating_add(index.try_into().unwrap_or(u32::MAX)))
    }

    /// The abbreviation that [`define`](Self::define) has just added.
    pub(super) fn last_defined(&self) -> &Abbrev {
        &self.locals[self.live - usize::from(self.current.id != BLOCKINFO)]
    }

    #[inline]
    fn local(&self) -> &[Abbrev] {
        self.locals.get(self.current.first_local..self.live).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn find(&self, id: u32) -> Option<&Abbrev> {
        let (index, inherited) = (id.wrapping_sub(FIRST_ABBREV) as usize, &*self.current.inherited);
        inherited.get(index).or_else(|| self.local().get(index - inherited.len()))
    }

    /// How records with this id are packed. An unabbreviated one has no plan.
    #[inline(always)]
    pub(super) fn plan(&self, id: u32) -> Result<Option<&Plan>, Error> {
        let unknown = || invalid_value(id.into(), "is not the id of an abbreviation here");
        if id == UNABBREVIATED {
            Ok(None)
        } else {
            Ok(Some(&self.find(id).ok_or_else(unknown)?.plan))
        }
    }

    /// The abbreviations whose ids fit in the block's width.
    pub(super) fn usable(&self) -> impl Iterator<Item = (u32, &Abbrev)> {
        let ids = FIRST_ABBREV..=self.current.id_mask as u32;
        ids.zip(self.current.inherited.iter().chain(self.local()))
    }
}
