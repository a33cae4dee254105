//! Preparing a verified matcher to run: it loses the instructions that change nothing, and each
//! match gets a cheap test that an op must pass to reach it.

mod facts;
mod prune;

use self::facts::{Fact, Path, PathId, ROOT, State, Walk};
use crate::bytecode::{Mem, Op};
use crate::error::Result;
use crate::program::{Constants, Parts, instructions};
use crate::syntax::Attribute;

/// The matcher as it is run.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) code: Vec<u8>,
    pub(crate) sites: Vec<Site>,
}

/// An instruction whose effect can be seen from outside: it records a match or calls a native.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    /// Once control is at or past this address, it cannot come here.
    pub(crate) end: u32,
    /// The name that the root must have to get here.
    pub(crate) root: Option<Mem>,
    pub(crate) guard: Option<Guard>,
}

/// One more thing that must hold of the root. A number stands for that operand.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Guard {
    /// The op that defines the operand has this name.
    Name(u32, Mem),
    /// The root, or the op that defines the operand, has this attribute under this key.
    Attribute(Option<u32>, Mem, Attribute),
    Same(u32, u32),
}

/// An instruction that some path reaches.
struct Reached<'p> {
    op: Op<'p>,
    start: u32,
    end: u32,
    is_needed: bool,
}

impl Plan {
    pub(crate) fn new(parts: &Parts, constants: &Constants) -> Result<Self> {
        let (mut walk, mut reached, mut sites) = (Walk::new(constants), Vec::new(), Vec::new());
        let mut code = instructions(&parts.matcher, constants.layout.clone()).flatten().peekable();
        let mut last_continue = 0;
        while let Some((start, op)) = code.next() {
            let Some(state) = walk.arrive(start) else { continue };
            let end = code.peek().map_or(parts.matcher.len() as u32 / 2, |next| next.0);
            let is_needed = match op {
                Op::IsNotNull { entity, yes, .. } if yes.number() == Some(end) => {
                    !state.path_in(entity).is_some_and(|path| walk.exists(path, &state))
                }
                _ => walk.taken(&op, &state).is_none_or(|(to, it)| state.path_in(to) != Some(it)),
            };
            match op {
                Op::RecordMatch { .. } | Op::ApplyConstraint { .. } => {
                    sites.push(Site::new(end, &walk, &state));
                }
                Op::Continue { .. } => last_continue = end,
                _ => {}
            }
            walk.leave(&op, end, state);
            reached.push(Reached { op, start, end, is_needed });
        }
        prune::drop_null_tests_that_the_next_test_makes(&mut reached, constants);
        let (code, moved) = prune::encode(&reached, constants)?;
        // Only a loop goes back, so any site before the end of one may be met again until then.
        sites.iter_mut().for_each(|site| site.end = moved(site.end.max(last_continue)));
        Ok(Self { code, sites })
    }
}

impl Site {
    /// MLIR tests first what most patterns share, so the newest fact tells the most.
    fn new(end: u32, walk: &Walk<'_>, state: &State) -> Self {
        let operand = |id: PathId| match walk.path(id) {
            Path::Operand(ROOT, index) => Some(index),
            _ => None,
        };
        let definer = |id| if let Path::Definer(of) = walk.path(id) { operand(of) } else { None };
        let guard = walk.known(state).find_map(|fact| match fact {
            Fact::Named(op, name) => Some(Guard::Name(definer(op)?, name)),
            Fact::Equals(attribute, value) => match walk.path(attribute) {
                Path::Attribute(ROOT, key) => Some(Guard::Attribute(None, key, value)),
                Path::Attribute(op, key) => Some(Guard::Attribute(Some(definer(op)?), key, value)),
                _ => None,
            },
            Fact::Same(left, right) => Some(Guard::Same(operand(left)?, operand(right)?)),
            _ => None,
        });
        let name = |fact| if let Fact::Named(ROOT, name) = fact { Some(name) } else { None };
        Self { end, root: walk.known(state).find_map(name), guard }
    }
}
