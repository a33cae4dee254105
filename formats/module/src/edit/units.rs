//! Removing the compile units and variables of debug information that describe nothing any more.

use foldhash::{HashMap, HashSet};
use opcodec::Instruction;
use opcodec_bitcode::records::{Link, MetadataRecord};

use crate::metadata::NodeRecords;
use crate::{Body, Constants, Metadata, MetadataId, Module, Value};

const DW_OP_CONSTU: u64 = 0x10;
const DW_OP_CONSTS: u64 = 0x11;
const DW_OP_STACK_VALUE: u64 = 0x9f;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;

const UNITS: &str = "llvm.dbg.cu";

fn target(link: Link) -> Option<MetadataId> {
    link.id().map(|id| MetadataId::at(id.0 as usize))
}

impl Module {
    /// A unit stays if it has a variable left, or something that stays leads to it.
    pub(super) fn prune_compile_units(&mut self) {
        let (lists, others): (Vec<_>, Vec<_>) =
            self.metadata.named.iter().partition(|(name, _)| *name == UNITS);
        let units: Vec<_> = lists.iter().flat_map(|(_, nodes)| nodes).copied().collect();
        let mut roots: Vec<_> = others.iter().flat_map(|(_, nodes)| nodes).copied().collect();
        let attachments = self.globals().flat_map(|(_, global)| &global.attachments);
        let mut pruner = Pruner {
            constants: &self.constants,
            attached: attachments.map(|it| it.node).collect(),
            lists: HashMap::default(),
            records: NodeRecords::default(),
        };
        roots.extend(units.into_iter().filter(|&unit| pruner.prune(&mut self.metadata, unit)));
        roots.extend(pruner.attached);
        roots.extend(self.globals().filter_map(|(_, global)| global.body()).flat_map(nodes_of));

        let mut is_reached = vec![false; self.metadata.len()];
        while let Some(id) = roots.pop() {
            if !std::mem::replace(&mut is_reached[id.index()], true) {
                roots.extend(self.metadata.node(id).into_iter().flat_map(|node| node.links()));
            }
        }
        for (_, units) in self.metadata.named.iter_mut().filter(|(name, _)| *name == UNITS) {
            units.retain(|unit| is_reached[unit.index()]);
        }
    }
}

/// The metadata that code refers to.
fn nodes_of(body: &Body) -> impl Iterator<Item = MetadataId> {
    let locations = body.notes.iter().flat_map(|notes| &notes.locations);
    let operands = body.instructions().flat_map(|id| body.operands(id));
    let as_metadata = |it: &Value| if let Value::Metadata(id) = *it { Some(id) } else { None };
    locations
        .flat_map(|it| [it.scope, it.inlined_at])
        .flatten()
        .chain(body.attachments.iter().map(|(_, it)| it.node))
        .chain(operands.filter_map(as_metadata))
}

struct Pruner<'m> {
    constants: &'m Constants,
    /// The nodes that are attached to a global.
    attached: HashSet<MetadataId>,
    /// What has become of each list of variables, and whether it has any left. Units can share one.
    lists: HashMap<MetadataId, (MetadataId, bool)>,
    records: NodeRecords,
}

impl Pruner<'_> {
    /// Takes the variables that are gone out of a unit, and tells whether it must stay.
    fn prune(&mut self, metadata: &mut Metadata, unit: MetadataId) -> bool {
        let record = metadata.node(unit).and_then(|node| self.records.decode(node));
        // A unit that emits no debug information is there to name the compiler.
        let Some(
            record @ MetadataRecord::CompileUnit {
                emission_kind: 1.., subprograms, globals, ..
            },
        ) = record
        else {
            return true;
        };
        // Up to 3.8 a unit lists its functions, and they do not lead back to it.
        let has_functions = target(subprograms).is_some();
        let field = record.variant().fields.iter().position(|field| field.name == "globals");
        let Some((field, list)) = field.zip(target(globals)) else { return has_functions };
        let (pruned, has_variables) = match self.lists.get(&list) {
            Some(&known) => known,
            None => self.prune_list(metadata, list),
        };
        self.lists.insert(list, (pruned, has_variables));
        metadata.set_link(unit, field, Some(pruned));
        has_functions || has_variables
    }

    fn prune_list(&mut self, metadata: &mut Metadata, list: MetadataId) -> (MetadataId, bool) {
        let mut variables: Vec<_> = metadata.tuple_links(list).into_iter().flatten().collect();
        let count = variables.len();
        variables.retain(|it| it.is_some_and(|variable| self.has_value(metadata, variable)));
        let pruned = if variables.len() == count { list } else { metadata.tuple(&variables) };
        (pruned, !variables.is_empty())
    }

    /// Whether it describes a global of the module, or a constant that needs none.
    fn has_value(&mut self, metadata: &Metadata, variable: MetadataId) -> bool {
        if self.attached.contains(&variable) {
            return true;
        }
        match metadata.node(variable).and_then(|node| self.records.decode(node)) {
            Some(MetadataRecord::GlobalVariableExpression { expression, .. }) => {
                target(expression).is_some_and(|it| self.is_constant(metadata, it))
            }
            // Up to 3.9 the node holds the value itself. Later releases read only these two sorts.
            Some(MetadataRecord::GlobalVariable { variable, .. }) => {
                let value = variable.and_then(target).and_then(|it| metadata.as_value(it));
                value.is_some_and(|it| {
                    matches!(it, Value::Global(_)) || self.constants.as_integer(it).is_some()
                })
            }
            _ => true,
        }
    }

    fn is_constant(&mut self, metadata: &Metadata, expression: MetadataId) -> bool {
        let short = metadata.node(expression).filter(|node| node.fields().len() <= 7);
        let Some(MetadataRecord::Expression { elements, .. }) =
            short.and_then(|node| self.records.decode(node))
        else {
            return false;
        };
        let [DW_OP_CONSTU | DW_OP_CONSTS, _, rest @ ..] = &Vec::from_iter(elements)[..] else {
            return false;
        };
        matches!(rest, [] | [DW_OP_STACK_VALUE] | [DW_OP_STACK_VALUE, DW_OP_LLVM_FRAGMENT, _, _])
    }
}
