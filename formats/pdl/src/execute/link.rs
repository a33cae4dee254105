//! Resolving a program's constants and native functions for one host.

use foldhash::HashMap;

use super::entities::Slot;
use super::natives::{Constraint, Natives, Rewrite};
use crate::bytecode::{Mem, Op, instructions};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::program::{Program, Role};
use crate::syntax::Attribute;

/// A constant list, converted for each way in which an instruction uses it.
pub(super) struct Lists<H: Host> {
    pub(super) attributes: Vec<H::Attribute>,
    pub(super) types: Vec<H::Type>,
    pub(super) type_lists: Vec<Vec<H::Type>>,
    /// A splat is stored as one element, since only the first of equal cases can be taken.
    pub(super) counts: Vec<u32>,
}

pub(super) struct Linked<'p, H: Host> {
    /// Op names and keys, by memory index.
    pub(super) names: Vec<Option<H::Name>>,
    /// By memory index.
    pub(super) lists: Vec<Lists<H>>,
    /// The target of each `SwitchOperationName`, by its address and the op's name.
    pub(super) name_cases: HashMap<(u32, H::Name), u32>,
    pub(super) constraints: Vec<Option<Constraint<'p, H>>>,
    pub(super) rewrites: Vec<Option<Rewrite<'p, H>>>,
}

impl<'p, H: Host> Linked<'p, H> {
    /// Also puts the constant attributes and types in their `slots`.
    pub(super) fn new(
        program: &Program,
        host: &mut H,
        Natives { constraints, rewrites }: Natives<'p, H>,
        slots: &mut [Slot<H>],
    ) -> Result<Self> {
        let (parts, needs) = (program.parts(), &program.needs);
        let empty =
            || Lists { attributes: vec![], types: vec![], type_lists: vec![], counts: vec![] };
        let mut linked = Self {
            names: vec![None; slots.len()],
            lists: slots.iter().map(|_| empty()).collect(),
            name_cases: HashMap::default(),
            constraints: resolve(
                "constraint",
                &parts.constraints,
                &needs.constraints,
                constraints,
            )?,
            rewrites: resolve("rewrite", &parts.rewrites, &needs.rewrites, rewrites)?,
        };
        for &(at, role) in &needs.constants {
            linked.constant(program, host, at, role, &mut slots[at.index()])?;
        }
        for (address, op) in instructions(&program.plan.code, program.layout()).flatten() {
            let Op::SwitchOperationName { cases, targets, .. } = op else { continue };
            for (case, target) in cases.iter().zip(targets) {
                let target = target.number().unwrap_or_default();
                linked.name_cases.entry((address, linked.name(case)?)).or_insert(target);
            }
        }
        Ok(linked)
    }

    #[inline]
    pub(super) fn name(&self, at: Mem) -> Result<H::Name> {
        self.names[at.index()].ok_or_else(|| Error::new("a name is not linked"))
    }

    fn constant(
        &mut self,
        program: &Program,
        host: &mut H,
        at: Mem,
        role: Role,
        slot: &mut Slot<H>,
    ) -> Result<()> {
        let (terms, value) = (&program.constants.terms, program.constants.in_role(at, role)?);
        let elements = |array: Attribute| terms.array(array).unwrap_or_default().iter().copied();
        let mut types = |array| elements(array).map(|ty| host.parse_type(terms.text(ty))).collect();
        let lists = &mut self.lists[at.index()];
        match role {
            Role::Types => lists.types = types(value)?,
            Role::TypeLists => {
                lists.type_lists = elements(value).map(types).collect::<Result<_>>()?
            }
            Role::Attribute => *slot = Slot::Attribute(host.parse_attribute(terms.text(value))?),
            Role::Type => *slot = Slot::Type(host.parse_type(terms.text(value))?),
            Role::OperationName | Role::Key => {
                self.names[at.index()] =
                    Some(host.parse_name(terms.string(value).unwrap_or_default())?);
            }
            Role::Attributes => {
                let parsed = elements(value).map(|case| host.parse_attribute(terms.text(case)));
                lists.attributes = parsed.collect::<Result<_>>()?;
            }
            Role::Counts => lists.counts = terms.counts(value).unwrap_or_default().0.to_vec(),
        }
        Ok(())
    }
}

/// The functions that the code calls, by their indices in `names`.
fn resolve<'a, F>(
    what: &str,
    names: &[String],
    called: impl IntoIterator<Item = &'a u16>,
    mut known: HashMap<String, F>,
) -> Result<Vec<Option<F>>> {
    let mut functions: Vec<_> = names.iter().map(|_| None).collect();
    for &index in called {
        let name = &names[usize::from(index)];
        let missing = || Error::new(format_args!("the native {what} {name:?} is not registered"));
        functions[usize::from(index)] = Some(known.remove(name).ok_or_else(missing)?);
    }
    Ok(functions)
}
