//! The control flow of each function.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use opcodec::graph::Graph;
use opcodec::{Error, Value};

use crate::{Module, Op};

impl Module<'_> {
    /// The graph of each function that has a body and a `wanted` name. It needs the feature `text`.
    ///
    /// A function has the name of its first `OpName`, or else that of its entry point, or else its id,
    /// such as `%4`. A block's id is that of its label.
    ///
    /// ```
    /// # let bytes = include_bytes!("../../../examples/data/ripple.spv");
    /// let graphs = opcodec_spirv::Module::new(bytes)?.graphs(|name| name == "main")?;
    /// assert_eq!(graphs[0].blocks.last().unwrap().lines.last().unwrap(), "OpReturn");
    /// # Ok::<(), opcodec::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an instruction does not decode.
    pub fn graphs(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Graph>, Error> {
        let (mut names, mut entry_points) = (BTreeMap::new(), BTreeMap::new());
        let (mut graphs, mut function, mut graph) = (Vec::new(), None, None);
        for op in self.instructions() {
            match op? {
                Op::Name { target, name } => _ = names.entry(target).or_insert(name),
                Op::EntryPoint { entry_point, name, .. } => {
                    entry_points.entry(entry_point).or_insert(name);
                }
                Op::Function { result, .. } => {
                    graphs.extend(graph.take());
                    function = Some(result);
                }
                Op::FunctionEnd => graphs.extend(graph.take()),
                Op::Label { result } => {
                    if let Some(id) = function.take() {
                        let known = [&names, &entry_points].map(|names| names.get(&id));
                        let name = known.into_iter().flatten().find(|it| !it.as_bytes().is_empty());
                        let name = name.map(|name| String::from_utf8_lossy(name.as_bytes()).into());
                        let name = name.unwrap_or_else(|| id.to_string());
                        graph = wanted(&name).then(|| Graph::new(name));
                    }
                    if let Some(graph) = &mut graph {
                        graph.start_block(result.0.into(), result.to_string());
                    }
                }
                op => graph.iter_mut().for_each(|graph| add(graph, &op)),
            }
        }
        Ok(graphs.into_iter().chain(graph).collect())
    }
}

fn add(graph: &mut Graph, op: &Op<'_>) {
    graph.add_line(op.to_string());
    match *op {
        Op::Branch { target_label } => graph.add_edge(target_label.0.into(), ""),
        Op::BranchConditional { true_label, false_label, .. } => {
            graph.add_edge(true_label.0.into(), "true");
            graph.add_edge(false_label.0.into(), "false");
        }
        Op::Switch { default, cases, .. } => {
            graph.add_edge(default.0.into(), "default");
            for case in cases {
                graph.add_edge(case.label.0.into(), case.value.display().to_string());
            }
        }
        _ => {}
    }
}
