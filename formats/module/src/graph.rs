//! The control flow of functions, with their instructions in LLVM's assembly.

use opcodec::graph::Graph;

use crate::error::Result;
use crate::{Assembly, BlockId, Body, CallKind, GlobalId, LazyModule, Op};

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
    /// assert_eq!(graphs[0].blocks[0].lines, ["ret void"]);
    /// # Ok::<(), opcodec_module::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if the text passes a limit of [`Assembly`].
    pub fn graphs(&mut self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let module = self.module();
        let name = |id| String::from_utf8_lossy(&module.label(id)).into_owned();
        let named = module.definitions().into_iter().map(|id| (id, name(id)));
        let named: Vec<_> = named.filter(|(_, name)| wanted(name)).collect();
        named.iter().try_for_each(|&(id, _)| self.load(id).map(drop))?;
        let assembly = self.module().assembly();
        assembly.check()?;
        let draw = |(function, name): (GlobalId, String)| {
            let mut graph = Graph::new(name);
            if let Some(body) = assembly.module()[function].body() {
                let drawing = Drawing { assembly: &assembly, function, body };
                body.blocks().for_each(|block| drawing.block(block, &mut graph));
            }
            graph
        };
        Ok(named.into_iter().map(draw).collect())
    }
}

struct Drawing<'d> {
    assembly: &'d Assembly<'d>,
    function: GlobalId,
    body: &'d Body,
}

impl Drawing<'_> {
    fn block(&self, block: BlockId, graph: &mut Graph) {
        let &Self { assembly, function, body } = self;
        let operand = |value| assembly.operand(function, value).to_string();
        graph.start_block(block.index() as u64, operand(block.into()));
        for id in
            body.block(block).filter(|&id| !matches!(body[id].op, Op::Debug(_) | Op::Bundle(_)))
        {
            let text = assembly.instruction(function, id).to_string();
            text.lines().for_each(|line| graph.add_line(line));
        }
        let Some(last) = body.last(block) else { return };
        for (index, target) in body.successors(block).enumerate() {
            let label = match (body[last].op, body.operands(last), index) {
                (Op::Branch, [_, _, _], _) => (index == 0).to_string(),
                (Op::Switch, _, 0) => "default".into(),
                (Op::Switch, operands, _) => operand(operands[2 * index]),
                (Op::Call(call), _, 1) if call.kind == CallKind::Invoke => "unwind".into(),
                _ => String::new(),
            };
            graph.add_edge(target.index() as u64, label);
        }
    }
}
