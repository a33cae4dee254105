//! The file of a program. These declarations give its bytes and its listing.

use opcodec::{Body, Counted, File, Flagged, Operand, Table};

use super::{Constant, Constants, Memory, Parts, Pattern, Program};
use crate::bytecode::{Address, ConstraintId, Layout, Mem, Op, RewriteId, Version};
use crate::error::Result;

#[derive(Operand)]
#[op(magic = &Program::MAGIC)]
pub(super) struct Pdl<'a> {
    #[op(name = "pdl", file_version = 1..=1)]
    version: u16,
    llvm: Llvm,
    memory: Memory,
    #[op(name = "constant", count = u32)]
    constants: Table<Mem, Constant>,
    #[op(name = "pattern", count = u32, within = rewriters)]
    patterns: Vec<StoredPattern>,
    #[op(name = "constraint", count = u32, with = Counted<u32>)]
    constraints: Table<ConstraintId, String>,
    #[op(name = "rewrite", count = u32, with = Counted<u32>)]
    rewrites: Table<RewriteId, String>,
    #[op(size = u32, context = Head::new(llvm.version(), memory.values, &constants))]
    matcher: Body<'a, Op<'a>, Head>,
    /// Only a switch depends on the constants, and a rewriter has none.
    #[op(size = u32, context = Head::new(llvm.version(), memory.values, &[]))]
    rewriters: Body<'a, Op<'a>, Head>,
}

/// A [`Version`] that a listing gives as a number.
#[derive(Clone, Copy, Operand)]
#[op(require = release == 15 || release == 22)]
struct Llvm {
    release: u16,
}

impl Llvm {
    fn version(self) -> Version {
        if self.release == 15 { Version::Llvm15 } else { Version::Llvm22 }
    }
}

/// A [`Pattern`] whose address a listing gives as a label.
#[derive(Operand)]
struct StoredPattern {
    benefit: u16,
    rewriter_address: Address,
    #[op(count = u32)]
    rewriter: String,
    #[op(whole, with = Flagged<Counted<u32>>)]
    root: Option<String>,
    #[op(count = u32, with = Counted<u32>)]
    generated_ops: Vec<String>,
}

/// What a [`Layout`] is made from. A body keeps this, so that opening a file parses no constant.
#[derive(Clone, Default, PartialEq, Operand)]
pub(super) struct Head {
    version: Version,
    slots: u16,
    constants: Vec<Constant>,
}

impl Head {
    fn new(version: Version, slots: u16, constants: &[Constant]) -> Self {
        Self { version, slots, constants: constants.into() }
    }
}

impl From<Head> for Layout {
    fn from(Head { version, slots, constants }: Head) -> Self {
        // The verifier and the assembler report a constant that does not parse.
        Constants::parse(version, slots, &constants).map_or(Self::new(version), |it| it.layout)
    }
}

impl<'a> Pdl<'a> {
    pub(super) fn of(parts: &'a Parts) -> Self {
        let head = |constants| Head::new(parts.version, parts.memory.values, constants);
        let stored = |Pattern { benefit, rewriter_address, rewriter, root, generated_ops }| {
            let rewriter_address = Address::new(rewriter_address);
            StoredPattern { benefit, rewriter_address, rewriter, root, generated_ops }
        };
        Self {
            version: 1,
            llvm: Llvm { release: parts.version as u16 },
            memory: parts.memory,
            constants: parts.constants.clone().into(),
            patterns: parts.patterns.iter().cloned().map(stored).collect(),
            constraints: parts.constraints.clone().into(),
            rewrites: parts.rewrites.clone().into(),
            matcher: Body::in_context(&parts.matcher, head(&parts.constants)),
            rewriters: Body::in_context(&parts.rewriters, head(&[])),
        }
    }

    fn into_parts(self) -> Parts {
        let plain = |StoredPattern { benefit, rewriter_address, rewriter, root, generated_ops }| {
            let rewriter_address = rewriter_address.number().unwrap_or_default();
            Pattern { benefit, rewriter_address, rewriter, root, generated_ops }
        };
        Parts {
            version: self.llvm.version(),
            memory: self.memory,
            constants: self.constants.into(),
            patterns: self.patterns.into_iter().map(plain).collect(),
            constraints: self.constraints.into(),
            rewrites: self.rewrites.into(),
            matcher: self.matcher.bytes().into(),
            rewriters: self.rewriters.bytes().into(),
        }
    }
}

impl Program {
    /// The bytes that the file of a program starts with.
    pub const MAGIC: [u8; 4] = *b"\x89PDL";

    /// Loads a file, and verifies it as [`Program::new`] does.
    ///
    /// # Errors
    ///
    /// If it is no program, is of a later version, or does not verify.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::new(Pdl::from_bytes(bytes)?.into_parts())
    }

    /// The program as a file.
    ///
    /// # Errors
    ///
    /// If a text or the code is longer than 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(Pdl::of(&self.parts).to_bytes()?)
    }
}
