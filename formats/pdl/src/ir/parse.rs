//! Parsing ops in MLIR's generic syntax.

use super::scopes::{BlockNames, Mention, ValueNames};
use super::{Arenas, Block, ExtraData, Ir, OpTraits, Operation, Span, Value};
use crate::error::{Error, Result, bail, ensure};
use crate::syntax::{Attribute, Name, Parser, Terms, Type};

const MAX_TEXT_BYTES: usize = 1 << 31;
const MODULE: &str = "builtin.module";
const CUSTOM_SYNTAX: &str = "this op is in custom syntax, and only the generic one is read; convert \
    the file with `mlir-opt --allow-unregistered-dialect --mlir-print-op-generic FILE`";

impl Ir {
    /// Reads MLIR's generic syntax. Ops that are not in one module get one around them, and
    /// locations are dropped.
    ///
    /// # Errors
    ///
    /// If the text is malformed, in custom syntax, larger than 2 GiB or nested more than 200 deep.
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_TEXT_BYTES, "the text is larger than the limit of 2 GiB");
        let mut terms = Terms::default();
        let mut reader = OpParser::new(Parser::new(text, &mut terms));
        let top = reader.file().map_err(|error| error.quoting(text))?;
        let OpParser { arenas, metadata, .. } = reader;
        let mut ir = Self {
            arenas,
            terms,
            traits: Vec::new(),
            top,
            payload: top,
            metadata,
            segment_keys: Default::default(),
            segmented: Default::default(),
        };
        ir.payload = ir.symbol(top, "ir").filter(|&op| ir.op_name(op) == MODULE).unwrap_or(top);
        ir.declare(MODULE, OpTraits::default().property("sym_name").property("sym_visibility"));
        ir.declare("builtin.unrealized_conversion_cast", OpTraits::default().pure());
        ir.read_segments().map_err(|error| error.quoting(text))?;
        Ok(ir)
    }
}

struct OpParser<'t, 'a> {
    text: Parser<'t, 'a>,
    arenas: Arenas,
    metadata: String,
    names: ValueNames<'t>,
    /// The results and operands of the ops being read, the innermost last. For a result, `index`
    /// is the number of values that share the name.
    mentions: Vec<Mention<'t>>,
    types: Vec<Type>,
    operands: Vec<Value>,
}

/// An op up to its signature.
struct Head {
    name: Name,
    /// Where its results, and then its operands, start in `mentions`.
    results: usize,
    operands: usize,
    dictionaries: [Attribute; 2],
}

impl<'t, 'a> OpParser<'t, 'a> {
    fn new(text: Parser<'t, 'a>) -> Self {
        let (arenas, metadata, names, mentions, types, operands) = Default::default();
        Self { text, arenas, metadata, names, mentions, types, operands }
    }

    fn file(&mut self) -> Result<Operation> {
        let (body, mut blocks) = (self.arenas.add_block(), BlockNames::default());
        while let Some(byte) = self.text.peek() {
            match byte {
                b'#' | b'!' => self.text.alias_definition(byte)?,
                b'{' if self.text.rest().starts_with("{-#") => self.file_metadata()?,
                _ => self.op(body, &mut blocks)?,
            }
        }
        blocks.finish()?;
        self.names.finish()?;
        let (module, arenas) = (self.text.terms.name(MODULE), &mut self.arenas);
        let only = arenas[body].first.filter(|&first| Some(first) == arenas[body].last);
        Ok(only.filter(|&only| arenas[only].name == module).unwrap_or_else(|| {
            let top = arenas.add_op(module, &[], &[], [Attribute::EMPTY_DICTIONARY; 2]);
            arenas.set_extra(top, ExtraData { regions: vec![vec![body]], ..ExtraData::default() });
            top
        }))
    }

    fn file_metadata(&mut self) -> Result<()> {
        let (start, rest) = (self.text.offset(), self.text.rest());
        let unclosed = || Error::new("this section is never closed by `#-}`").at(start);
        let length = rest.find("#-}").ok_or_else(unclosed)? + 3;
        self.metadata.extend(["\n", &rest[..length].replace("\r\n", "\n"), "\n"]);
        self.text.rewind(start + length);
        Ok(())
    }

    fn op(&mut self, block: Block, blocks: &mut BlockNames<'t>) -> Result<()> {
        let start = self.text.offset();
        let mut extra = ExtraData::default();
        let mut head = self.head()?;
        self.successors(blocks, &mut extra)?;
        if self.text.eat("<") {
            head.dictionaries[0] = self.text.attribute()?;
            extra.states_properties = self.text.terms.entries(head.dictionaries[0]).is_empty();
            self.text.expect(">")?;
        }
        if self.text.eat("(") {
            while extra.regions.is_empty() || self.text.eat(",") {
                extra.regions.push(self.region()?);
            }
            self.text.expect(")")?;
        }
        if self.text.peek() == Some(b'{') {
            head.dictionaries[1] = self.text.dictionary()?;
        }
        let op = self.finish_op(&head).map_err(|error| error.at(start))?;
        self.arenas.links[op.index()].byte_offset = start as u32;
        self.arenas.insert(op, block, None);
        if extra.states_properties || !extra.regions.is_empty() || !extra.successors.is_empty() {
            self.arenas.set_extra(op, extra);
        }
        self.location()
    }

    fn head(&mut self) -> Result<Head> {
        let (text, mentions) = (&mut self.text, &mut self.mentions);
        let results = mentions.len();
        if text.peek() == Some(b'%') {
            text.separated("=", |text| mention(text, ":", 1).map(|name| mentions.push(name)))?;
        }
        let name = match text.peek() {
            Some(b'"') => text.quoted_name()?,
            Some(b'a'..=b'z' | b'A'..=b'Z') => bail!(at text.offset(), "{CUSTOM_SYNTAX}"),
            _ => return Err(text.expected("an op")),
        };
        let operands = mentions.len();
        text.expect("(")?;
        text.separated(")", |text| mention(text, "#", 0).map(|name| mentions.push(name)))?;
        Ok(Head { name, results, operands, dictionaries: [Attribute::EMPTY_DICTIONARY; 2] })
    }

    fn successors(&mut self, blocks: &mut BlockNames<'t>, extra: &mut ExtraData) -> Result<()> {
        if !self.text.eat("[") {
            return Ok(());
        }
        self.text.separated("]", |text| {
            let start = text.offset();
            extra.successors.push(blocks.mention(text.sigil_name(b'^')?, start, &mut self.arenas));
            Ok(())
        })
    }

    /// Reads the signature, which gives the operands their types, and makes the op.
    fn finish_op(&mut self, head: &Head) -> Result<Operation> {
        self.types.clear();
        self.text.expect(":")?;
        let inputs = self.text.signature(&mut self.types)?;
        let (inputs, outputs) = self.types.split_at(inputs);
        let (results, operands) =
            self.mentions[head.results..].split_at(head.operands - head.results);
        let (found, typed) = (operands.len(), inputs.len());
        ensure!(found == typed, "the op has {found} operands, and types for {typed}");
        let named: u64 = results.iter().map(|result| u64::from(result.index)).sum();
        let typed = outputs.len() as u64;
        ensure!(results.is_empty() || named == typed, "the op has {typed} results, not {named}");
        self.operands.clear();
        for (&operand, &ty) in operands.iter().zip(inputs) {
            self.operands.push(self.names.resolve(operand, ty, &mut self.arenas)?);
        }
        let op = self.arenas.add_op(head.name, &self.operands, outputs, head.dictionaries);
        let mut start = self.arenas[op].results.start;
        for &result in results {
            self.names.define(result, Span { start, count: result.index }, &mut self.arenas)?;
            start += result.index;
        }
        self.mentions.truncate(head.results);
        Ok(op)
    }

    fn region(&mut self) -> Result<Vec<Block>> {
        self.text.enter()?;
        self.text.expect("{")?;
        let (opened, mut names, mut blocks) =
            (self.names.open(), BlockNames::default(), Vec::new());
        while !self.text.eat("}") {
            match (self.text.peek(), blocks.last()) {
                (Some(b'^'), _) => blocks.push(self.block_header(&mut names)?),
                (_, None) => blocks.push(self.arenas.add_block()),
                (_, Some(&block)) => self.op(block, &mut names)?,
            }
        }
        names.finish()?;
        self.names.close(opened);
        self.text.leave();
        self.check_branches(&blocks)?;
        Ok(blocks)
    }

    /// Enforces two rules of MLIR that printing and reachability rely on: only a block's last op
    /// has successors, and none of them is the entry block.
    fn check_branches(&self, blocks: &[Block]) -> Result<()> {
        for &block in blocks {
            for op in self.arenas.ops_in(block) {
                let complaint = match self.arenas.extra(op).map(|extra| &extra.successors[..]) {
                    None | Some([]) => continue,
                    Some(all) if all.contains(&blocks[0]) => "no op can branch to an entry block",
                    Some(_) if self.arenas[block].last == Some(op) => continue,
                    Some(_) => "an op with successors must be the last of its block",
                };
                bail!(at self.arenas.links[op.index()].byte_offset as usize, "{complaint}");
            }
        }
        Ok(())
    }

    fn block_header(&mut self, names: &mut BlockNames<'t>) -> Result<Block> {
        let start = self.text.offset();
        let name = self.text.sigil_name(b'^')?;
        let block = names.define(name, &mut self.arenas).map_err(|error| error.at(start))?;
        let first = self.arenas.values.len();
        if self.text.eat("(") && !self.text.eat(")") {
            while self.arenas.values.len() == first || self.text.eat(",") {
                self.block_argument(block)?;
            }
            self.text.expect(")")?;
        }
        self.arenas[block].arguments = Span::new(first, self.arenas.values.len() - first);
        self.text.expect(":").map(|()| block)
    }

    fn block_argument(&mut self, block: Block) -> Result<()> {
        let byte_offset = self.text.offset();
        let name = Mention { name: self.text.sigil_name(b'%')?, index: 1, byte_offset };
        self.text.expect(":")?;
        let value = self.arenas.add_value(self.text.ty()?, None, Some(block));
        self.names.define(name, Span::new(value.index(), 1), &mut self.arenas)?;
        self.location()
    }

    fn location(&mut self) -> Result<()> {
        let start = self.text.offset();
        if self.text.word() == "loc" && self.text.peek() == Some(b'(') {
            return self.text.balanced(|_, _| ());
        }
        self.text.rewind(start);
        Ok(())
    }
}

/// `%name`, with a number after `mark` or else `default`.
#[inline(always)]
fn mention<'t>(text: &mut Parser<'t, '_>, mark: &str, default: u32) -> Result<Mention<'t>> {
    let byte_offset = text.offset();
    let name = text.sigil_name(b'%')?;
    Ok(Mention { name, index: if text.eat(mark) { text.decimal()? } else { default }, byte_offset })
}
