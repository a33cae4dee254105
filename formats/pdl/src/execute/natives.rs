//! The functions that patterns call by name.

use foldhash::HashMap;

use super::entities::Entities;
use super::rewriter::Rewriter;
use crate::error::Result;
use crate::host::Host;

pub(super) type Constraint<'n, H> =
    Box<dyn FnMut(&mut H, &Entities<H>, &mut Entities<H>) -> Result<bool> + 'n>;
pub(super) type Rewrite<'n, H> =
    Box<dyn FnMut(&mut Rewriter<'_, H>, &Entities<H>, &mut Entities<H>) -> Result<()> + 'n>;

/// Native constraints and rewrites, as closures. Each gets its arguments, and a list to push its
/// results to. An error from one ends the run.
///
/// ```
/// use opcodec_pdl::{Entity, Host, Ir, Natives, NewOp};
///
/// let natives = Natives::<Ir>::default()
///     .constraint("is_even", |ir, args, _| {
///         Ok(ir.integer(args.attribute(0)?).is_some_and(|number| number % 2 == 0))
///     })
///     .rewrite("negate", |rewriter, args, results| {
///         let (operands, name) = (&[args.value(0)?], rewriter.host().parse_name("toy.neg")?);
///         let types = &[rewriter.host().value_type(operands[0])];
///         let op = rewriter.create(&NewOp { operands, types, ..NewOp::named(name) })?;
///         results.push(Entity::Op(op));
///         Ok(())
///     });
/// ```
#[must_use]
pub struct Natives<'n, H: Host> {
    pub(super) constraints: HashMap<String, Constraint<'n, H>>,
    pub(super) rewrites: HashMap<String, Rewrite<'n, H>>,
}

impl<H: Host> Default for Natives<'_, H> {
    fn default() -> Self {
        Self { constraints: HashMap::default(), rewrites: HashMap::default() }
    }
}

impl<'n, H: Host> Natives<'n, H> {
    /// Adds a constraint, which tells whether it `holds`. It may make attributes and types, and must
    /// not change any op.
    pub fn constraint(
        mut self,
        name: &str,
        holds: impl FnMut(&mut H, &Entities<H>, &mut Entities<H>) -> Result<bool> + 'n,
    ) -> Self {
        self.constraints.insert(name.to_owned(), Box::new(holds));
        self
    }

    /// Adds a rewrite, which changes the IR through the [`Rewriter`].
    pub fn rewrite(
        mut self,
        name: &str,
        body: impl FnMut(&mut Rewriter<'_, H>, &Entities<H>, &mut Entities<H>) -> Result<()> + 'n,
    ) -> Self {
        self.rewrites.insert(name.to_owned(), Box::new(body));
        self
    }
}
