//! Builds a program through the API, with no LLVM and no input file.
//!
//! ```sh
//! cargo run --example build_module > collatz.bc && clang-22 collatz.bc -o collatz && ./collatz
//! ```

use std::io::Write;

use opcodec_module::BinaryOpcode::{Add, And, LShr, Mul};
use opcodec_module::{
    BlockId, Error, Flags, GlobalId, Linkage, Module, Op, Predicate, Target, Type, TypeId, Value,
};

/// `int steps(long n)`: how often Collatz's rule is applied before `n` is 1.
fn add_steps(module: &mut Module) -> Result<GlobalId, Error> {
    let ty = module.types.function(TypeId::I32, &[TypeId::I64]);
    let steps = module.add_function("steps", ty);
    module[steps].linkage = Linkage::Internal;
    let [zero, one, three] = [0, 1, 3].map(|number| module.integer(TypeId::I64, number));
    let [no_steps, one_step] = [0, 1].map(|number| module.integer(TypeId::I32, number));

    let mut code = module.build(steps)?;
    let [test, step, done] = [(); 3].map(|()| code.add_block());
    code.jump(test)?;

    code.block = test;
    let n_phi = code.add_with(Op::Phi(TypeId::I64), Flags::NONE, &[])?;
    let count_phi = code.add_with(Op::Phi(TypeId::I32), Flags::NONE, &[])?;
    let [n, count] = [n_phi, count_phi].map(Value::Instruction);
    code.body.set_name(n, b"n");
    let is_one = code.compare(Predicate::Eq, n, one)?;
    code.branch(is_one, done, step)?;

    code.block = step;
    let half = code.binary(LShr, n, one)?;
    let triple = code.binary(Mul, n, three)?;
    let grown = code.binary(Add, triple, one)?;
    let low_bit = code.binary(And, n, one)?;
    let is_even = code.compare(Predicate::Eq, low_bit, zero)?;
    let next_n = code.select(is_even, half, grown)?;
    let next_count = code.binary(Add, count, one_step)?;
    code.jump(test)?;

    let [entry, step] = [BlockId::ENTRY, step].map(Value::Block);
    code.body.set_operands(n_phi, &[Value::Argument(0), entry, next_n, step]);
    code.body.set_operands(count_phi, &[no_steps, entry, next_count, step]);

    code.block = done;
    code.add(Op::Return, &[count])?;
    Ok(steps)
}

fn program() -> Result<Module, Error> {
    let mut module = Module::new();
    let steps = add_steps(&mut module)?;

    let parameters = [module.types.pointer()].into();
    let ty = module.types.add(Type::Function { returns: TypeId::I32, parameters, variadic: true });
    let printf = module.add_function("printf", ty);
    let text = module.string(b"%d steps\n\0");
    let format = module.add_variable("format", text);
    module[format].linkage = Linkage::Private;

    let ty = module.types.function(TypeId::I32, &[]);
    let main = module.add_function("main", ty);
    let (start, success) = (module.integer(TypeId::I64, 27), module.integer(TypeId::I32, 0));
    let mut code = module.build(main)?;
    let count = code.call(steps, &[start])?;
    code.call(printf, &[format.into(), count])?;
    code.add(Op::Return, &[success])?;
    drop(code);

    module.check().map(|()| module)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(std::io::stdout().write_all(&program()?.write(Target::Llvm22)?.bytes)?)
}

#[test]
fn the_program_reads_back() {
    let file = program().unwrap().write(Target::Llvm22).unwrap().bytes;
    let module = Module::read(&file).unwrap();
    let body = module[module.find("steps").unwrap()].body().unwrap();
    assert_eq!((body.blocks().len(), body.instructions().count()), (4, 14));
}
