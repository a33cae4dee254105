//! From `unwind` and the intrinsics for exceptions to `landingpad` and `resume`.
//!
//! Each `invoke` gets a landing pad of its own, which leaves the exception in a stack slot and goes
//! on to the old handler. What the intrinsics gave is then loaded from that slot.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::error::{Result, invalid, unsupported};
use crate::{
    BlockId, Body, Builder, Call, CallKind, CastOpcode, GlobalId, InstructionId, Module, Op,
    Rewrite, Type, TypeId, Value,
};

#[derive(Clone, Copy, PartialEq)]
enum Intrinsic {
    Exception,
    Selector,
    Resume,
}

impl Intrinsic {
    fn of(module: &Module, callee: Value) -> Option<Self> {
        match module.intrinsic(callee)? {
            "eh.exception" => Some(Self::Exception),
            "eh.selector" | "eh.selector.i32" | "eh.selector.i64" => Some(Self::Selector),
            "eh.resume" => Some(Self::Resume),
            _ => None,
        }
    }

    fn called_by(module: &Module, body: &Body, id: InstructionId) -> Option<Self> {
        let is_call = matches!(body[id].op, Op::Call(_)) && !body[id].op.is_terminator();
        Self::of(module, *body.operands(id).first().filter(|_| is_call)?)
    }
}

/// The `invoke` that ends a block, and where it unwinds to.
fn unwind_edge(body: &Body, block: BlockId) -> Option<(InstructionId, BlockId)> {
    let last = body.last(block)?;
    match (body[last].op, body.operands(last)) {
        (Op::Call(Call { kind: CallKind::Invoke, .. }), &[.., Value::Block(handler)]) => {
            Some((last, handler))
        }
        _ => None,
    }
}

pub(super) fn raise(module: &mut Module) -> Result {
    let mut default_personality = None;
    for function in module.definitions() {
        let Some(body) = module[function].body() else { continue };
        let has = |test: &dyn Fn(InstructionId) -> bool| body.instructions().any(test);
        let is_old = has(&|id| {
            body[id].op == Op::Unwind || Intrinsic::called_by(module, body, id).is_some()
        }) || body.blocks().any(|block| unwind_edge(body, block).is_some())
            && !has(&|id| matches!(body[id].op, Op::LandingPad { .. }));
        if !is_old {
            continue;
        }
        let stated = raise_body(&mut module.build(function)?);
        let stated = stated.map_err(|error| error.in_global(module.label(function)))?;
        let known = stated.or_else(|| module[function].function()?.personality);
        let personality = known.unwrap_or_else(|| {
            (*default_personality.get_or_insert_with(|| cleanup_personality(module))).into()
        });
        if let Some(function) = module[function].function_mut() {
            function.personality = Some(personality);
        }
    }
    let old = module.globals_where(|id, _| Intrinsic::of(module, id.into()).is_some());
    old.into_iter().for_each(|id| module.remove(id));
    Ok(())
}

/// A function that names no personality only cleans up, which C++'s and C's both do.
fn cleanup_personality(module: &mut Module) -> GlobalId {
    const OF_C: &str = "__gcc_personality_v0";
    module.find("__gxx_personality_v0").or_else(|| module.find(OF_C)).unwrap_or_else(|| {
        let ty = module.types.add(Type::Function {
            returns: TypeId::I32,
            parameters: [].into(),
            variadic: true,
        });
        module.add_function(OF_C, ty)
    })
}

/// For each block, the call of `llvm.eh.selector` that control reaches soonest without unwinding.
fn nearest_selectors(module: &Module, body: &Body) -> Vec<Option<InstructionId>> {
    let is_selector =
        |&id: &InstructionId| Intrinsic::called_by(module, body, id) == Some(Intrinsic::Selector);
    let mut nearest: Vec<_> =
        body.blocks().map(|block| body.block(block).find(is_selector)).collect();
    let mut predecessors = vec![Vec::new(); nearest.len()];
    for block in body.blocks() {
        let count = if unwind_edge(body, block).is_some() { 1 } else { usize::MAX };
        body.successors(block)
            .take(count)
            .for_each(|next| predecessors[next.index()].push(block.index()));
    }
    let mut queue: VecDeque<_> =
        (0..nearest.len()).filter(|&block| nearest[block].is_some()).collect();
    while let Some(block) = queue.pop_front() {
        for &earlier in &predecessors[block] {
            if nearest[earlier].is_none() {
                nearest[earlier] = nearest[block];
                queue.push_back(earlier);
            }
        }
    }
    nearest
}

/// What a call of `llvm.eh.selector` asks for.
#[derive(Default)]
struct Request {
    personality: Option<Value>,
    cleanup: bool,
    clauses: Vec<Value>,
}

impl Request {
    /// A number is 0 for a cleanup, or one more than the length of the filter that follows it.
    fn of(module: &mut Module, operands: &[Value]) -> Result<Self> {
        let [_, _, personality, list @ ..] = operands else {
            return Err(invalid!("a selector has no personality"));
        };
        if !operands[2..].iter().all(|it| it.is_constant()) {
            return Err(unsupported!("a selector's personality and types must be constants"));
        }
        let mut request =
            Self { personality: Some(module.without_casts(*personality)), ..Self::default() };
        let mut list = list;
        while let Some(&first) = list.split_off_first() {
            match module.constants.as_integer(first) {
                None => request.clauses.push(catch_all(module, first).unwrap_or(first)),
                Some(0) => request.cleanup = true,
                Some(count) => {
                    let types = list
                        .split_off(..count as usize - 1)
                        .ok_or_else(|| invalid!("a filter is cut short"))?;
                    let pointer = module.types.pointer();
                    let cast = Op::Cast { opcode: CastOpcode::BitCast, to: pointer };
                    let as_bytes = |&it: &Value| match module.constant_type(it) == pointer {
                        true => it,
                        false => module.expression(pointer, cast, &[it]),
                    };
                    let filter = types.iter().map(as_bytes).collect();
                    request.clauses.push(module.array_of(pointer, filter));
                }
            }
        }
        Ok(request)
    }
}

/// The front ends of 2.8 and 2.9 keep the type that catches everything in a variable.
fn catch_all(module: &Module, clause: Value) -> Option<Value> {
    let Value::Global(id) = module.without_casts(clause) else { return None };
    module[id].operands().next().filter(|_| module[id].name.ends_with(b"llvm.eh.catch.all.value"))
}

/// Adds landing pads, replaces the old intrinsics, and returns the selectors' personality.
fn raise_body(code: &mut Builder<'_>) -> Result<Option<Value>> {
    let pointer = code.module.types.pointer();
    let pair = code.module.types.structure(&[pointer, TypeId::I32]);
    let slot = code.alloca(pair)?;
    let personality = add_landing_pads(code, pair, slot)?;
    code.rewrite(|code, id| {
        let intrinsic = Intrinsic::called_by(code.module, &code.body, id);
        if intrinsic.is_none() && code.body[id].op != Op::Unwind {
            return Ok(Rewrite::Keep);
        }
        let (caught, result) = (code.load(pair, slot)?, code.body[id].ty);
        match (intrinsic, code.body.operands(id)) {
            (Some(Intrinsic::Exception), _) => code.member(caught, 0).map(Rewrite::Replace),
            (Some(Intrinsic::Selector), _) => {
                let selector = code.member(caught, 1)?;
                code.cast(CastOpcode::SExt, selector, result).map(Rewrite::Replace)
            }
            (Some(Intrinsic::Resume), &[_, exception, selector]) => {
                let resumed = code.add(Op::InsertValue, &[caught, exception, Value::Index(0)])?;
                let resumed = code.add(Op::InsertValue, &[resumed, selector, Value::Index(1)])?;
                code.add(Op::Resume, &[resumed])?;
                code.block = code.add_block();
                Ok(Rewrite::Remove)
            }
            _ => code.add(Op::Resume, &[caught]).map(|_| Rewrite::Remove),
        }
    })?;
    Ok(personality)
}

fn add_landing_pads(code: &mut Builder<'_>, pair: TypeId, slot: Value) -> Result<Option<Value>> {
    let selectors = nearest_selectors(code.module, &code.body);
    let (mut personality, mut pads) = (None, HashMap::default());
    for block in code.body.blocks() {
        let Some((invoke, handler)) = unwind_edge(&code.body, block) else { continue };
        let request =
            selectors[handler.index()].map(|id| Request::of(code.module, code.body.operands(id)));
        let request =
            request.transpose().map_err(|error| error.about("invoke"))?.unwrap_or_default();
        if request.personality.is_some_and(|stated| *personality.get_or_insert(stated) != stated) {
            return Err(unsupported!("a function can have only one personality").about("invoke"));
        }
        code.block = code.add_block();
        let cleanup = request.cleanup || request.clauses.is_empty();
        let caught = code.add(Op::LandingPad { ty: pair, cleanup }, &request.clauses)?;
        code.store(slot, caught)?;
        code.jump(handler)?;
        if let [.., unwind] = code.body.operands_mut(invoke) {
            *unwind = code.block.into();
        }
        pads.insert((Value::Block(block), handler), code.block);
    }
    for handler in code.body.blocks() {
        let is_phi = |&id: &InstructionId| matches!(code.body[id].op, Op::Phi(_));
        let phis: Vec<_> = code.body.block(handler).take_while(is_phi).collect();
        for phi in phis {
            // An `invoke` with the same block for both ways has two entries, and only one changes.
            let mut changed = HashSet::default();
            for origin in code.body.operands_mut(phi) {
                if let Some(&pad) =
                    pads.get(&(*origin, handler)).filter(|&&pad| changed.insert(pad))
                {
                    *origin = pad.into();
                }
            }
        }
    }
    Ok(personality)
}
