//! The native functions that MLIR's tests of PDL call.

use crate::error::{Result, bail};
use crate::execute::{Entities, Entity, Natives, Rewriter};
use crate::host::{Host, NewOp};
use crate::ir::{Ir, Operation, Value};

const MAX_TYPES: usize = 1 << 16;

impl Natives<'_, Ir> {
    /// The constraints and rewrites that MLIR's tests of PDL call, such as `single_entity_constraint`
    /// and `creator`.
    pub fn for_tests() -> Self {
        Self::default()
            .constraint("single_entity_constraint", |ir, args, _| is_named(ir, args, 0, "test.op"))
            .constraint("multi_entity_constraint", |ir, args, _| is_named(ir, args, 1, "test.op"))
            .constraint("multi_entity_var_constraint", |_, args, _| {
                let ranges = (args.get(0), args.get(1));
                Ok(matches!(ranges, (Some(Entity::Values([_, _])), Some(Entity::Types([_, _])))))
            })
            .constraint("op_constr_return_attr", |ir, args, results| {
                results.push(Entity::Attribute(ir.parse_attribute("\"test.success\"")?));
                is_named(ir, args, 0, "test.success_op")
            })
            .constraint("op_constr_return_type", |ir, args, results| {
                results.push(Entity::Type(ir.parse_type("f32")?));
                is_named(ir, args, 0, "test.success_op")
            })
            .constraint("op_constr_return_type_range", |ir, args, results| {
                if !is_named(ir, args, 0, "test.success_op")? {
                    return Ok(false);
                }
                let count = ir.integer(args.attribute(1)?).map(usize::try_from);
                let Some(Ok(count @ ..=MAX_TYPES)) = count else {
                    bail!("it needs an integer from 0 to {MAX_TYPES} as argument 1");
                };
                results.push(Entity::Types(&vec![ir.parse_type("f32")?; count]));
                Ok(true)
            })
            .constraint("op_multiple_returns_failure", |_, _, _| Ok(false))
            .rewrite("creator", |rewriter, _, results| {
                results.push(Entity::Op(create_success(rewriter, &[])?));
                Ok(())
            })
            .rewrite("var_creator", |rewriter, args, results| {
                let ir = rewriter.host();
                let operands: Vec<_> = ir.operands(args.op(0)?).collect();
                let types: Vec<_> = operands.iter().map(|&value| ir.value_type(value)).collect();
                results.push(Entity::Values(&operands));
                results.push(Entity::Types(&types));
                Ok(())
            })
            .rewrite("type_creator", |rewriter, _, results| {
                results.push(Entity::Type(rewriter.host().parse_type("f32")?));
                Ok(())
            })
            .rewrite("str_creator", |rewriter, _, results| {
                results.push(Entity::Attribute(rewriter.host().parse_attribute("\"test.str\"")?));
                Ok(())
            })
            .rewrite("rewriter", |rewriter, args, _| {
                create_success(rewriter, &[args.value(1)?])?;
                rewriter.erase(args.op(0)?)
            })
    }
}

fn is_named(ir: &Ir, args: &Entities<Ir>, index: usize, name: &str) -> Result<bool> {
    Ok(ir.op_name(args.op(index)?) == name)
}

fn create_success(rewriter: &mut Rewriter<'_, Ir>, operands: &[Value]) -> Result<Operation> {
    let name = rewriter.host().parse_name("test.success")?;
    rewriter.create(&NewOp { operands, ..NewOp::named(name) })
}
