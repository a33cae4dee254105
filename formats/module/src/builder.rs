//! Making and changing the code of a function.

use foldhash::HashMap;
use opcodec_bitcode::records::Alignment;

use crate::error::{Result, invalid, unsupported};
use crate::{
    Access, AllocaKind, BinaryOpcode, BlockId, Body, Call, CastOpcode, Flags, GlobalId,
    InstructionId, Location, Module, Op, Predicate, TypeId, Value,
};

/// Adds instructions to the end of a block, and works out and checks their types.
///
/// Each method that adds one fails if its operands do not suit it. The function gets its body back
/// when the builder is dropped.
///
/// ```
/// use opcodec_module::{BinaryOpcode, Module, Op, Rewrite, TypeId, Value};
///
/// let mut module = Module::new();
/// let ty = module.types.function(TypeId::I32, &[TypeId::I32]);
/// let twice = module.add_function("twice", ty);
/// let mut code = module.build(twice)?;
/// let sum = code.binary(BinaryOpcode::Add, Value::Argument(0), Value::Argument(0))?;
/// code.add(Op::Return, &[sum])?;
///
/// code.rewrite(|code, id| match (code.body[id].op, code.body.operands(id)) {
///     (Op::Binary(BinaryOpcode::Add), &[lhs, rhs]) if lhs == rhs => {
///         let one = code.module.integer(TypeId::I32, 1);
///         code.binary(BinaryOpcode::Shl, lhs, one).map(Rewrite::Replace)
///     }
///     _ => Ok(Rewrite::Keep),
/// })?;
/// let names: Vec<_> = code.body.instructions().map(|id| code.body[id].op.name()).collect();
/// assert_eq!(names, ["shl", "ret"]);
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder<'m> {
    /// The module, for its types and constants.
    pub module: &'m mut Module,
    /// The code so far.
    pub body: Body,
    /// The block that instructions are added to.
    pub block: BlockId,
    /// The location that they get.
    pub location: Option<Location>,
    pub(crate) function: GlobalId,
}

/// What [`Builder::rewrite`] does with an instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// It stays, after whatever was just added.
    Keep,
    /// It goes, and its uses get this value.
    Replace(Value),
    /// It goes, and has no uses.
    Remove,
}

impl Module {
    /// A builder at the end of a function's last block. A declaration gets an empty entry block.
    ///
    /// # Errors
    ///
    /// If the global is no function.
    pub fn build(&mut self, function: GlobalId) -> Result<Builder<'_>> {
        let Some(code) = self[function].function_mut() else {
            return Err(invalid!("it is no function").in_global(self.label(function)));
        };
        let mut body = std::mem::take(code.body.get_or_insert_default());
        let block =
            body.blocks().len().checked_sub(1).map_or_else(|| body.add_block(), BlockId::at);
        Ok(Builder { module: self, body, block, location: None, function })
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        if let Some(function) = self.module[self.function].function_mut() {
            function.body = Some(std::mem::take(&mut self.body));
        }
    }
}

impl Builder<'_> {
    /// Adds an empty block. Set [`block`](Self::block) to fill it.
    pub fn add_block(&mut self) -> BlockId {
        self.body.add_block()
    }

    /// The type of a value, or `void` if it is not of this function.
    pub fn type_of(&self, value: Value) -> TypeId {
        let function_type = self.module[self.function].value_type;
        self.module.type_in(value, function_type, &self.body).unwrap_or(TypeId::VOID)
    }

    /// Adds any instruction.
    pub fn add(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        self.add_with(op, Flags::NONE, operands).map(Value::Instruction)
    }

    /// Adds any instruction, with flags, and gives its id.
    pub fn add_with(&mut self, op: Op, flags: Flags, operands: &[Value]) -> Result<InstructionId> {
        let id = self.create(op, flags, operands)?;
        if op != Op::ArgList {
            self.body.append(self.block, id);
        }
        Ok(id)
    }

    pub(crate) fn create(
        &mut self,
        op: Op,
        flags: Flags,
        operands: &[Value],
    ) -> Result<InstructionId> {
        let function_type = self.module[self.function].value_type;
        let ty = self.module.infer_in(function_type, &self.body, op, operands);
        let ty =
            ty.map_err(|error| error.about(op.name()).in_global(self.module.label(self.function)))?;
        let id = self.body.create(op, flags, ty, operands);
        if let Some(location) = self.location {
            self.body.set_location(id, location);
        }
        Ok(id)
    }

    /// Adds an operator with two operands.
    pub fn binary(&mut self, opcode: BinaryOpcode, lhs: Value, rhs: Value) -> Result<Value> {
        self.add(Op::Binary(opcode), &[lhs, rhs])
    }

    /// Adds `icmp` or `fcmp`.
    pub fn compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Result<Value> {
        self.add(Op::Compare(predicate), &[lhs, rhs])
    }

    /// Adds a conversion, unless the value has that type already.
    pub fn cast(&mut self, opcode: CastOpcode, value: Value, to: TypeId) -> Result<Value> {
        if self.type_of(value) == to {
            Ok(value)
        } else {
            self.add(Op::Cast { opcode, to }, &[value])
        }
    }

    /// Adds `select`.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Result<Value> {
        self.add(Op::Select, &[condition, if_true, if_false])
    }

    /// Adds a stack slot for one `ty`, at the start of the function.
    pub fn alloca(&mut self, ty: TypeId) -> Result<Value> {
        let address_space = self.module.layout_address_space('A');
        let op = Op::Alloca { ty, address_space, alignment: Alignment(0), kind: AllocaKind::Plain };
        let one = self.module.integer(TypeId::I32, 1);
        let id = self.create(op, Flags::NONE, &[one])?;
        self.body.insert(BlockId::ENTRY, None, id);
        Ok(Value::Instruction(id))
    }

    /// Adds a plain `load`.
    pub fn load(&mut self, ty: TypeId, pointer: Value) -> Result<Value> {
        self.add(Op::Load(ty, Access::PLAIN), &[pointer])
    }

    /// Adds a plain `store`.
    pub fn store(&mut self, pointer: Value, value: Value) -> Result {
        self.add(Op::Store(Access::PLAIN), &[pointer, value]).map(drop)
    }

    /// Adds `getelementptr`.
    pub fn gep(&mut self, source: TypeId, base: Value, indices: &[Value]) -> Result<Value> {
        self.add(Op::Gep { source, in_range: false }, &[&[base], indices].concat())
    }

    /// Adds a call, with the function's own type and convention.
    pub fn call(&mut self, function: GlobalId, arguments: &[Value]) -> Result<Value> {
        let callee = &self.module[function];
        let mut call = Call::new(callee.value_type);
        call.convention = callee.function().map_or(call.convention, |it| it.convention);
        self.add(Op::Call(call), &[&[function.into()], arguments].concat())
    }

    /// Ends the block with a branch to `target`.
    pub fn jump(&mut self, target: BlockId) -> Result {
        self.add(Op::Branch, &[target.into()]).map(drop)
    }

    /// Ends the block with a branch to one of two.
    pub fn branch(&mut self, condition: Value, if_true: BlockId, if_false: BlockId) -> Result {
        self.add(Op::Branch, &[if_true.into(), if_false.into(), condition]).map(drop)
    }

    /// Cuts or extends integers to those of `to`.
    pub(crate) fn resize(&mut self, value: Value, to: TypeId, is_signed: bool) -> Result<Value> {
        let types = &self.module.types;
        let opcode = match types.scalar_bits(self.type_of(value)) > types.scalar_bits(to) {
            true => CastOpcode::Trunc,
            false if is_signed => CastOpcode::SExt,
            false => CastOpcode::ZExt,
        };
        self.cast(opcode, value, to)
    }

    /// Casts a typed pointer, and leaves an opaque one.
    pub(crate) fn pointing_to(&mut self, pointer: Value, pointee: TypeId) -> Result<Value> {
        let space = self.module.space_of(self.type_of(pointer))?;
        let ty = self.module.types.pointer_to(pointee, space);
        self.cast(CastOpcode::BitCast, pointer, ty)
    }

    /// A struct of the type `ty` with these members.
    pub(crate) fn struct_of(&mut self, ty: TypeId, members: &[Value]) -> Result<Value> {
        let undefined = self.module.undef(ty);
        (0..).zip(members).try_fold(undefined, |whole, (index, &member)| {
            self.add(Op::InsertValue, &[whole, member, Value::Index(index)])
        })
    }

    pub(crate) fn member(&mut self, whole: Value, index: u32) -> Result<Value> {
        self.add(Op::ExtractValue, &[whole, Value::Index(index)])
    }

    /// The number that an argument of an intrinsic must be.
    pub(crate) fn immediate(&self, value: Value) -> Result<u64> {
        let number = self.module.constants.as_integer(value);
        number.ok_or_else(|| unsupported!("an argument is no constant integer"))
    }

    /// The type of a function that takes `arguments`.
    pub(crate) fn function_type(&mut self, returns: TypeId, arguments: &[Value]) -> TypeId {
        let parameters: Vec<_> = arguments.iter().map(|&it| self.type_of(it)).collect();
        self.module.types.function(returns, &parameters)
    }

    /// Shows `change` each instruction in turn, with the builder placed before it.
    ///
    /// `change` can add instructions and go on in a new block. The rest of the old block then moves
    /// there, and each `phi` learns of it.
    ///
    /// # Errors
    ///
    /// The first from `change`, which names the function and the instruction. The rest is kept.
    pub fn rewrite(
        &mut self,
        mut change: impl FnMut(&mut Self, InstructionId) -> Result<Rewrite>,
    ) -> Result {
        let mut replacements = HashMap::default();
        let (mut ends, mut phis, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
        for block in self.body.blocks() {
            self.block = block;
            for id in self.body.take_block(block) {
                self.location = self.body.location(id);
                let step = if outcome.is_ok() { change(self, id) } else { Ok(Rewrite::Keep) };
                match step {
                    Ok(Rewrite::Remove) => {}
                    Ok(Rewrite::Replace(value)) => {
                        _ = replacements.insert(Value::Instruction(id), value)
                    }
                    Ok(Rewrite::Keep) | Err(_) => self.body.append(self.block, id),
                }
                if let Err(error) = step {
                    let subject = self.module.describe(&self.body, id);
                    outcome = Err(error.about(subject).in_global(self.module.label(self.function)));
                }
                phis.extend(matches!(self.body[id].op, Op::Phi(_)).then_some(id));
            }
            ends.push(self.block);
        }
        self.location = None;
        for phi in phis {
            for operand in self.body.operands_mut(phi) {
                if let Value::Block(origin) = operand {
                    *origin = ends.get(origin.index()).copied().unwrap_or(*origin);
                }
            }
        }
        replace_uses(&mut self.body, replacements);
        outcome
    }
}

/// A replacement can have been replaced in its turn, and in dead code even by itself.
fn replace_uses(body: &mut Body, mut replacements: HashMap<Value, Value>) {
    let mut chain = Vec::new();
    for operand in &mut body.operands {
        while let Some(next) = replacements.remove(operand) {
            chain.push(std::mem::replace(operand, next));
        }
        replacements.extend(chain.drain(..).map(|link| (link, *operand)));
    }
}

impl Module {
    /// Does a [`Builder::rewrite`] of each body.
    pub(crate) fn rewrite(
        &mut self,
        mut change: impl FnMut(&mut Builder<'_>, InstructionId) -> Result<Rewrite>,
    ) -> Result {
        self.definitions().into_iter().try_for_each(|id| self.build(id)?.rewrite(&mut change))
    }

    /// What errors call an instruction.
    #[cold]
    pub(crate) fn describe(&self, body: &Body, id: InstructionId) -> String {
        let mut text = body[id].op.name();
        if let (Op::Call(_), [Value::Global(callee), ..]) = (body[id].op, body.operands(id)) {
            text += &format!(" @{}", self.label(*callee));
        }
        match body.name(Value::Instruction(id)) {
            Some(name) => format!("%{} = {text}", crate::Name::from(name)),
            None => text,
        }
    }
}
