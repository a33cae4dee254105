//! The control flow of functions, with instructions in short form.

use foldhash::HashMap;
use opcodec::graph::Graph;

use crate::constants::sign_extended;
use crate::error::Result;
use crate::{
    BinaryOpcode, BlockId, Body, CallKind, Constant, FloatKind, Global, GlobalId, InstructionId,
    LazyModule, Module, Name, Op, Type, TypeId, Value,
};

impl LazyModule<'_> {
    /// The graph of each function that has a body and a `wanted` name. Only those are loaded. It
    /// needs the feature `text`.
    ///
    /// ```
    /// # use opcodec_module::{LazyModule, Module, Op, Target, TypeId};
    /// # let mut module = Module::new();
    /// # let ty = module.types.function(TypeId::VOID, &[]);
    /// # let function = module.add_function("main", ty);
    /// # module.build(function)?.add(Op::Return, &[])?;
    /// # let file = module.write(Target::Llvm22)?.bytes;
    /// let graphs = LazyModule::open(&file)?.graphs(|name| name == "main")?;
    /// assert_eq!(graphs[0].blocks[0].lines, ["ret"]);
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn graphs(&mut self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let module = self.module();
        let named = module.definitions().into_iter().map(|id| (id, global_name(module, id)));
        let mut graphs = Vec::new();
        for (id, name) in named.filter(|(_, name)| wanted(name)).collect::<Vec<_>>() {
            self.load(id)?;
            let (module, mut graph) = (self.module(), Graph::new(name));
            if let Some(body) = module[id].body() {
                let printer = BodyPrinter::new(module, &module[id], body);
                body.blocks().for_each(|block| printer.block(block, &mut graph));
            }
            graphs.push(graph);
        }
        Ok(graphs)
    }
}

fn global_name(module: &Module, id: GlobalId) -> String {
    String::from_utf8_lossy(&module.label(id)).into()
}

struct BodyPrinter<'m> {
    module: &'m Module,
    body: &'m Body,
    /// The values with no name, numbered as in LLVM's assembly.
    numbers: HashMap<Value, usize>,
}

impl<'m> BodyPrinter<'m> {
    fn new(module: &'m Module, function: &Global, body: &'m Body) -> Self {
        let arguments = (0..)
            .map(Value::Argument)
            .take(module.types[function.value_type()].parts().count() - 1);
        let results = |block| {
            body.block(block).filter(|&id| body[id].ty != TypeId::VOID).map(Value::Instruction)
        };
        let locals =
            body.blocks().flat_map(|block| [block.into()].into_iter().chain(results(block)));
        let numbers =
            arguments.chain(locals).filter(|&value| body.name(value).is_none()).zip(0..).collect();
        Self { module, body, numbers }
    }

    fn block(&self, id: BlockId, graph: &mut Graph) {
        graph.start_block(id.index() as u64, self.value(id.into()));
        let shown = self.body.block(id).filter(|&id| !matches!(self.body[id].op, Op::Debug(_)));
        shown.for_each(|id| graph.add_line(self.line(id)));
        let Some(last) = self.body.last(id) else { return };
        for (index, target) in self.body.successors(id).enumerate() {
            let label = match (self.body[last].op, self.body.operands(last), index) {
                (Op::Branch, [_, _, _], _) => (index == 0).to_string(),
                (Op::Switch, _, 0) => "default".into(),
                (Op::Switch, operands, _) => self.value(operands[2 * index]),
                (Op::Call(call), _, 1) if call.kind == CallKind::Invoke => "unwind".into(),
                _ => String::new(),
            };
            graph.add_edge(target.index() as u64, label);
        }
    }

    fn line(&self, id: InstructionId) -> String {
        let (instruction, types) = (self.body[id], &self.module.types);
        let is_float = matches!(types[types.scalar(instruction.ty)], Type::Float(_));
        let mut words = vec![match instruction.op {
            Op::Binary(BinaryOpcode::SDiv) if is_float => "fdiv".into(),
            Op::Binary(BinaryOpcode::SRem) if is_float => "frem".into(),
            op @ Op::Binary(_) if is_float => format!("f{}", op.name()),
            op => op.name(),
        }];
        words.extend(instruction.flags.names().map(String::from));
        match instruction.op {
            Op::Compare(predicate) => {
                words.push(format!("{predicate:?}").replace("Float", "").to_lowercase())
            }
            Op::Alloca { ty, .. } | Op::Gep { source: ty, .. } => {
                words.push(types.display(ty).to_string())
            }
            _ if instruction.ty == TypeId::VOID => {}
            _ => words.push(types.display(instruction.ty).to_string()),
        }
        if instruction.ty != TypeId::VOID {
            words.insert(0, format!("{} =", self.value(Value::Instruction(id))));
        }
        let operands: Vec<_> = self.body.operands(id).iter().map(|&it| self.value(it)).collect();
        words.extend((!operands.is_empty()).then(|| operands.join(", ")));
        words.join(" ")
    }

    fn value(&self, value: Value) -> String {
        match (value, self.body.name(value), self.numbers.get(&value)) {
            (_, Some(name), _) => format!("%{}", Name::from(name)),
            (_, _, Some(number)) => format!("%{number}"),
            (Value::Global(id), ..) => format!("@{}", global_name(self.module, id)),
            (Value::Constant(id), ..) => {
                self.constant(&self.module.constants[id], self.module.constants.type_of(id))
            }
            (Value::Index(index), ..) => index.to_string(),
            _ => "metadata".into(),
        }
    }

    fn constant(&self, constant: &Constant, ty: TypeId) -> String {
        let types = &self.module.types;
        match (constant, &types[types.scalar(ty)]) {
            (&Constant::Integer(bits), Type::Integer(1)) => (bits != 0).to_string(),
            (&Constant::Integer(bits), &Type::Integer(width @ ..=64)) => {
                sign_extended(bits, width).to_string()
            }
            (Constant::Integer(bits), _) => bits.to_string(),
            (&Constant::Float([bits, _]), Type::Float(FloatKind::Double)) => {
                format!("{:?}", f64::from_bits(bits))
            }
            (&Constant::Float([bits, _]), Type::Float(FloatKind::Float)) => {
                format!("{:?}", f32::from_bits(bits as u32))
            }
            (Constant::Null, Type::Pointer { .. }) => "null".into(),
            (Constant::Null, _) => "zeroinitializer".into(),
            (Constant::Undef, _) => "undef".into(),
            (Constant::Poison, _) => "poison".into(),
            (Constant::Expression(expression), _) => format!("{} (...)", expression.op.name()),
            (Constant::InlineAsm(_), _) => "asm".into(),
            _ => format!("{} ...", types.display(ty)),
        }
    }
}
