//! The constant table, parsed.

use super::parts::{Constant, Parts};
use crate::bytecode::{Layout, Mem, Version};
use crate::error::{Result, bail, ensure};
use crate::syntax::{Attribute, Shape, Terms};

const MEMORY_SIZE: usize = 1 << 16;
/// The counts of a switch without cases. MLIR has no such switch, and no empty vector.
pub(crate) const NO_COUNTS: &str = "dense<> : vector<0xi32>";

/// How an instruction uses a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Attribute,
    Type,
    OperationName,
    Key,
    Attributes,
    Types,
    TypeLists,
    Counts,
}

impl Role {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Attribute => "attribute",
            Self::Type => "type",
            Self::OperationName => "op name",
            Self::Key => "string that is not empty",
            Self::Attributes => "array",
            Self::Types => "array of types",
            Self::TypeLists => "array of arrays of types",
            Self::Counts => "vector of 32-bit integers",
        }
    }

    /// Whether an attribute can have this role.
    pub(crate) fn fits(self, terms: &Terms, attribute: Attribute) -> bool {
        let all = |role: Self| {
            terms.array(attribute).is_some_and(|all| all.iter().all(|&one| role.fits(terms, one)))
        };
        match self {
            Self::Attribute => true,
            Self::Type => terms.as_type(attribute).is_some(),
            Self::OperationName => false,
            Self::Key => terms.string(attribute).is_some_and(|key| !key.is_empty()),
            Self::Attributes => all(Self::Attribute),
            Self::Types => all(Self::Type),
            Self::TypeLists => all(Self::Types),
            Self::Counts => terms.counts(attribute).is_some(),
        }
    }
}

impl Constant {
    /// Returns the role that the table declares for this constant, and its value.
    pub(super) fn parse(&self, terms: &mut Terms) -> Result<(Role, Attribute)> {
        Ok(match self {
            Self::Attribute(text) if text == NO_COUNTS => {
                (Role::Attribute, terms.parse_attribute("array<i32>")?)
            }
            Self::Attribute(text) => (Role::Attribute, terms.parse_stored(text, false)?),
            Self::Type(text) => (Role::Type, terms.parse_stored(text, true)?),
            Self::OperationName(name) => (Role::OperationName, terms.plain_string(name)),
        })
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Constants {
    pub(crate) terms: Terms,
    pub(crate) layout: Layout,
    /// The declared role and the value of each constant. An op name is stored as a string.
    parsed: Vec<(Role, Attribute)>,
}

impl Constants {
    pub(crate) fn new(parts: &Parts) -> Result<Self> {
        Self::check_room(parts.memory.values.into(), parts.constants.len())?;
        Self::parse(parts.version, parts.memory.values, &parts.constants)
    }

    pub(super) fn parse(version: Version, slots: u16, constants: &[Constant]) -> Result<Self> {
        let mut terms = Terms::default();
        let parse = |(index, constant): (usize, &Constant)| {
            constant
                .parse(&mut terms)
                .map_err(|error| error.within(format_args!("constant {index}")))
        };
        let parsed = constants.iter().enumerate().map(parse).collect::<Result<Vec<_>>>()?;
        let count = |&(_, value): &(Role, Attribute)| match terms.shape(value) {
            Shape::Array(elements) => u32::try_from(elements.len()).unwrap_or(u32::MAX),
            Shape::Counts { length, .. } => u32::try_from(*length).unwrap_or(u32::MAX),
            _ => 0,
        };
        let case_counts: Vec<_> = parsed.iter().map(count).collect();
        let layout = Layout::new(version).with_constants(slots, &case_counts);
        Ok(Self { terms, layout, parsed })
    }

    pub(crate) fn check_room(slots: usize, constants: usize) -> Result<()> {
        ensure!(
            slots < MEMORY_SIZE && slots + constants <= MEMORY_SIZE,
            "{slots} slots and {constants} constants are more than the 65,536 that 16 bits can index"
        );
        Ok(())
    }

    /// The declared role and the value at a memory index, or `None` if that is not a constant.
    pub(crate) fn get(&self, at: Mem) -> Option<(Role, Attribute)> {
        self.parsed.get(at.index().checked_sub(self.layout.slots.into())?).copied()
    }

    /// The value at a memory index, which must be a constant that can have this role.
    pub(crate) fn in_role(&self, at: Mem, role: Role) -> Result<Attribute> {
        match self.get(at) {
            Some((own, value)) if own == role => Ok(value),
            Some((Role::Attribute, value))
                if role != Role::Type && role.fits(&self.terms, value) =>
            {
                Ok(value)
            }
            _ => bail!("m{} is no constant {}", at.0, role.description()),
        }
    }
}
