//! Constant folding, and the removal of dead code.

use std::collections::{HashMap, HashSet};

use opcodec::reflect::Reflect;
use opcodec::schema::Role;
use opcodec::{Builder, Edited, Error, File, FileError, Version};

use crate::ir::{Location, Module, Op, OpBuilder, Overflow, Region, Type, TypeId, Value};

type Code = Builder<Op<'static>>;
/// Appends what takes the place of an instruction, whose regions have had their turn.
type Pass<'p> = dyn FnMut(&Op<'_>, &mut Code) + 'p;

/// The file after both passes, which run until they change nothing.
pub(crate) fn optimize(bytes: &[u8]) -> Result<Vec<u8>, FileError> {
    let mut bytes = each_function(bytes, |module, code| {
        let mut known = HashMap::new();
        rewrite(code, &mut |op, code| fold(module, &mut known, op, code))
    })?;
    loop {
        let smaller = each_function(&bytes, |_, code| {
            let used = used_in(code)?;
            rewrite(code, &mut |op, code| keep_if_live(&used, op, code))
        })?;
        if smaller == bytes {
            return Ok(bytes);
        }
        bytes = smaller;
    }
}

fn fold(module: &Module, known: &mut HashMap<Value, (TypeId, i64)>, op: &Op, code: &mut Code) {
    let constant = match *op {
        Op::Const(value, ty, number) => Some((value, ty, number)),
        Op::Add { sum, left, right, overflow } => {
            known.get(&left).zip(known.get(&right)).and_then(|(&(ty, left), &(_, right))| {
                Some((sum, ty, add(module.types.get(ty)?, left, right, overflow)?))
            })
        }
        Op::Less(value, ty, left, right) => known
            .get(&left)
            .zip(known.get(&right))
            .map(|(left, right)| (value, ty, (left.1 < right.1).into())),
        _ => None,
    };
    match constant {
        Some((value, ty, number)) => {
            known.insert(value, (ty, number));
            code.const_(value, ty, number);
        }
        None => {
            // Two regions side by side can use one number for different values.
            for_each_value(op, Role::Def, |value| _ = known.remove(&value));
            code.emit(op);
        }
    }
}

/// The sum, unless the program would stop at it.
fn add(ty: &Type, left: i64, right: i64, overflow: Overflow) -> Option<i64> {
    let &Type::Integer(bits @ 1..=64) = ty else { return None };
    let exact = i128::from(left) + i128::from(right);
    let wrapped = exact << (128 - bits) >> (128 - bits);
    (wrapped == exact || overflow == Overflow::Wraps).then_some(wrapped as i64)
}

fn keep_if_live(used: &HashSet<Value>, op: &Op, code: &mut Code) {
    match op {
        Op::Const(value, ..)
        | Op::Less(value, ..)
        | Op::Select(value, ..)
        | Op::Add { sum: value, overflow: Overflow::Wraps, .. }
            if !used.contains(value) => {}
        _ => _ = code.emit(op),
    }
}

fn used_in(region: &Region) -> Result<HashSet<Value>, Error> {
    let mut used = HashSet::new();
    for op in region.body.instructions() {
        let op = op?;
        for_each_value(&op, Role::Use, |value| _ = used.insert(value));
        if let Op::If(_, _, then, otherwise) = &op {
            used.extend(used_in(then)?.union(&used_in(otherwise)?));
        }
    }
    Ok(used)
}

fn for_each_value(op: &Op, role: Role, mut see: impl FnMut(Value)) {
    op.for_each_number(|slot, number| {
        if slot.role == Some(role) && slot.type_name() == Some("Value") {
            see(Value(number as u32));
        }
    });
}

/// A region after a pass.
struct Rewritten {
    code: Edited<Op<'static>, Version>,
    locations: Vec<Location>,
}

impl Rewritten {
    fn region(&self) -> Region<'_> {
        Region { body: self.code.body(), locations: self.locations.clone() }
    }
}

fn rewrite(region: &Region, pass: &mut Pass) -> Result<Rewritten, Error> {
    let code = region.body.edit(|op, _, code| {
        if let Op::If(value, condition, then, otherwise) = op {
            let (then, otherwise) = (rewrite(then, pass)?, rewrite(otherwise, pass)?);
            pass(&Op::If(*value, *condition, then.region(), otherwise.region()), code);
        } else {
            pass(op, code);
        }
        Ok(())
    })?;
    let mut locations = Vec::new();
    for &old in &region.locations {
        locations.extend(code.follow(old.at)?.map(|at| Location { at, ..old }));
    }
    Ok(Rewritten { code, locations })
}

fn each_function(
    bytes: &[u8],
    pass: impl Fn(&Module, &Region) -> Result<Rewritten, Error>,
) -> Result<Vec<u8>, FileError> {
    let mut module = Module::from_bytes(bytes)?;
    let rewritten = module.functions.iter().map(|function| pass(&module, &function.code));
    let rewritten = rewritten.collect::<Result<Vec<_>, _>>()?;
    for (function, new) in module.functions.iter_mut().zip(&rewritten) {
        function.code = new.region();
    }
    module.to_bytes()
}
