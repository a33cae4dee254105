//! Where the instructions of some code start and branch to, as their roles tell.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::error::Error;
use crate::operand::Place;
use crate::reflect::Reflect;
use crate::schema::{Anchor, Field, Kind, Role, Schema, Variant};
use crate::set::{Decoder, Instruction};

/// The name of a label's type, and its number.
type LabelName = (&'static str, i128);

#[derive(Clone, Copy)]
pub(crate) enum Destination {
    /// `None` is before the start of the stream.
    Position(Option<u64>),
    /// The instruction that defines this.
    Label(LabelName),
}

pub(crate) struct Branch {
    pub(crate) from: u64,
    #[cfg_attr(not(feature = "verify"), allow(dead_code, reason = "only a problem names it"))]
    pub(crate) variant: &'static Variant,
    pub(crate) field: &'static Field,
    pub(crate) to: Destination,
}

pub(crate) struct Branches {
    /// In the order of the code.
    pub(crate) all: Vec<Branch>,
    /// The types that the set both defines and branches to. A target of another type, such as a
    /// depth of nesting, has a meaning that only the user knows.
    label_types: BTreeSet<&'static str>,
    labels: BTreeMap<LabelName, u64>,
}

impl Branches {
    pub(crate) fn new(set: &'static Schema) -> Self {
        let [defined, targets] = [Role::Def, Role::Target].map(|role| {
            let mut types = BTreeSet::new();
            types_with_role(Kind::Derived(set), role, None, &mut types);
            types
        });
        Self { all: Vec::new(), label_types: &defined & &targets, labels: BTreeMap::new() }
    }

    pub(crate) fn add<'a>(&mut self, op: &impl Instruction<'a>, at: Place) {
        op.for_each_number(|slot, number| {
            let label = || slot.type_name().filter(|name| self.label_types.contains(name));
            let to = match (slot.kind, slot.role) {
                (Kind::Target(addressing), _) if addressing.anchor == Anchor::Elsewhere => None,
                (_, Some(Role::Address)) => None,
                (Kind::Target(addressing), _) => {
                    Some(Destination::Position(addressing.target(number).resolve(at)))
                }
                (_, Some(Role::Target)) => label().map(|name| Destination::Label((name, number))),
                (_, Some(Role::Def)) => {
                    if let Some(name) = label() {
                        self.labels.entry((name, number)).or_insert(at.start());
                    }
                    None
                }
                _ => None,
            };
            let (from, variant, field) = (at.start(), op.variant(), slot.field);
            self.all.extend(to.map(|to| Branch { from, variant, field, to }));
        });
    }

    /// The position that a branch leads to, once all instructions have been added.
    pub(crate) fn landing(&self, branch: &Branch) -> Option<u64> {
        match branch.to {
            Destination::Position(position) => position,
            Destination::Label(name) => self.labels.get(&name).copied(),
        }
    }
}

/// Shows `see` each instruction and its place, up to the first error. Says where the code ends.
pub(crate) fn for_each_placed<'a, I: Instruction<'a>>(
    mut code: Decoder<'a, I>,
    mut see: impl FnMut(&I, Place),
) -> Result<u64, Error> {
    loop {
        let start = code.position();
        let Some(op) = code.decode_next_apart().transpose()? else { return Ok(start) };
        see(&op, Place::new(start, code.position()));
    }
}

fn types_with_role(kind: Kind, wanted: Role, role: Option<Role>, found: &mut BTreeSet<&str>) {
    match kind {
        Kind::Optional(element) | Kind::List(element) | Kind::Array { element, .. } => {
            types_with_role(*element, wanted, role, found);
        }
        Kind::Derived(schema) if kind.is_integer() && role.is_some() => {
            found.extend((role == Some(wanted)).then_some(schema.name));
        }
        Kind::Derived(schema) => {
            for field in schema.variants.iter().flat_map(|variant| variant.fields) {
                types_with_role(field.kind, wanted, role.or(field.role()), found);
            }
        }
        _ => {}
    }
}

/// Shows `see` the targets of an instruction, but for those of its side tables.
#[cfg(feature = "text")]
pub(crate) fn for_each_target(op: &impl crate::Value, see: impl FnMut(crate::AnyTarget)) {
    use crate::AnyTarget;

    struct Targets<F>(F);

    impl<F: FnMut(AnyTarget)> crate::OperandVisitor for Targets<F> {
        type Error = core::convert::Infallible;

        fn target(&mut self, target: AnyTarget) -> Result<(), Self::Error> {
            self.0(target);
            Ok(())
        }

        fn side_table<T: crate::Value>(
            &mut self,
            _: &'static Field,
            _: &T,
        ) -> Result<(), Self::Error> {
            Ok(())
        }
    }

    let Ok(()) = op.visit(&mut Targets(see));
}
