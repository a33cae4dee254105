//! The abbreviations of the blocks that repeat.

use opcodec_bitcode::BlockKind;
use opcodec_bitcode::bitstream::Abbrev;
use opcodec_bitcode::bitstream::AbbrevOp::{self, Array, Char6, Fixed, Literal, Vbr};
use opcodec_bitcode::records::BlockInfoRecord;

use super::Emitter;
use crate::error::Result;
use crate::release::Feature;

/// The width of the abbreviation ids in a function's block and in a block of constants.
pub(super) const WIDTH: u32 = 4;

/// The abbreviation of each frequent record.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Ids {
    pub(super) set_type: u32,
    pub(super) integer: u32,
    pub(super) null: u32,
    pub(super) string: u32,
    pub(super) c_string: u32,
    pub(super) aggregate: u32,
    pub(super) load: u32,
    pub(super) store: u32,
    pub(super) binary: u32,
    pub(super) flagged_binary: u32,
    pub(super) cast: u32,
    pub(super) gep: u32,
    pub(super) compare: u32,
    pub(super) select: u32,
    pub(super) extract: u32,
    pub(super) insert: u32,
    pub(super) call: u32,
    pub(super) again: u32,
}

impl Emitter<'_> {
    pub(super) fn define(&mut self, code: u64, operands: &[AbbrevOp]) -> Result<u32> {
        Ok(self.out.define(&Abbrev::new([Literal(code)].iter().chain(operands).copied()))?)
    }

    /// A field that holds any type's id.
    pub(super) fn type_field(&self) -> AbbrevOp {
        Fixed(self.ids.type_table.len().max(1).ilog2() as u8 + 1)
    }

    fn describe(&mut self, block: BlockKind) -> Result {
        self.plain(BlockInfoRecord::SetBlockId { id: block.id() })
    }

    pub(super) fn block_info(&mut self) -> Result {
        self.block(BlockKind::BlockInfo, 2, |this| {
            this.describe(BlockKind::ValueNames)?;
            for (code, character) in [(1, Char6), (1, Fixed(8)), (2, Char6), (2, Fixed(8))] {
                this.define(code, &[Vbr(8), Array, character])?;
            }
            this.describe(BlockKind::Constants)?;
            let ty = this.type_field();
            this.abbrevs.set_type = this.define(1, &[ty])?;
            this.abbrevs.null = this.define(2, &[])?;
            this.abbrevs.integer = this.define(4, &[Vbr(8)])?;
            this.abbrevs.aggregate = this.define(7, &[Array, Vbr(8)])?;
            this.abbrevs.string = this.define(8, &[Array, Fixed(8)])?;
            this.abbrevs.c_string = this.define(9, &[Array, Fixed(8)])?;
            this.describe(BlockKind::Function)?;
            this.instruction_abbrevs(ty)
        })
    }

    /// Each is for a record with no forward reference.
    fn instruction_abbrevs(&mut self, ty: AbbrevOp) -> Result {
        let (value, alignment, flag) = (Vbr(6), Vbr(4), Fixed(1));
        self.abbrevs.binary = self.define(2, &[value, value, Fixed(4)])?;
        self.abbrevs.flagged_binary = self.define(2, &[value, value, Fixed(4), Fixed(8)])?;
        self.abbrevs.cast = self.define(3, &[value, ty, Fixed(4)])?;
        self.abbrevs.extract = self.define(6, &[value, value])?;
        self.abbrevs.insert = self.define(7, &[value, value, value])?;
        self.abbrevs.compare = self.define(28, &[value, value, Fixed(6)])?;
        self.abbrevs.select = self.define(29, &[value, value, value])?;
        self.abbrevs.again = self.define(33, &[])?;
        self.abbrevs.call = self.define(34, &[Vbr(6), Vbr(10), Array, value])?;
        if !self.has(Feature::ExplicitTypes) {
            self.abbrevs.load = self.define(20, &[value, alignment, flag])?;
            self.abbrevs.store = self.define(24, &[value, value, alignment, flag])?;
        } else {
            self.abbrevs.load = self.define(20, &[value, ty, alignment, flag])?;
            self.abbrevs.store = self.define(44, &[value, value, alignment, flag])?;
            self.abbrevs.gep = self.define(43, &[Fixed(3), ty, Array, value])?;
        }
        Ok(())
    }
}
