//! Strips the debug information from a SPIR-V module, while streaming it.
//!
//! `cargo run --example spirv_strip -- examples/data/ripple.spv stripped.spv`

use std::collections::HashSet;
use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use opcodec::schema::{Field, Role};
use opcodec::{OperandVisitor, Scalar, Value};
use opcodec_spirv::ext::ExtInst;
use opcodec_spirv::{Id, Module, ModuleWriter, Op};

fn is_debug(op: &Op) -> bool {
    match op {
        Op::ExtInst { instruction, .. } | Op::ExtInstWithForwardRefsKHR { instruction, .. } => {
            matches!(
                instruction,
                ExtInst::DebugInfo(_) | ExtInst::OpenClDebugInfo(_) | ExtInst::ShaderDebugInfo(_)
            )
        }
        Op::Source { .. } | Op::SourceContinued { .. } | Op::SourceExtension { .. } => true,
        Op::Name { .. } | Op::MemberName { .. } | Op::ModuleProcessed { .. } => true,
        Op::Line { .. } | Op::NoLine => true,
        _ => false,
    }
}

/// The ids that instructions use, found by role and so with no `match` on the instructions.
#[derive(Default)]
struct Uses {
    ids: HashSet<Id>,
    role: Option<Role>,
}

impl OperandVisitor for Uses {
    type Error = opcodec::Error;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Self::Error> {
        self.role = field.role();
        if self.role == Some(Role::Def) { Ok(()) } else { value.visit(self) }
    }

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<(), Self::Error> {
        if let (Some(_), Scalar::Unsigned(id)) = (self.role, scalar) {
            self.ids.insert(Id(id as u32));
        }
        Ok(())
    }
}

pub(crate) fn strip(bytes: &[u8]) -> Result<Vec<u8>, opcodec::Error> {
    let module = Module::new(bytes)?;

    // A string can serve more than debugging: `printf` takes one. An unknown instruction could too,
    // so this pass is strict.
    let mut uses = Uses::default();
    for op in module.instructions().strict() {
        let op = op?;
        if !is_debug(&op) {
            op.visit(&mut uses)?;
        }
    }

    let mut writer = ModuleWriter::with_header(module.header());
    for op in module.instructions() {
        match op? {
            Op::String { result, .. } | Op::ExtInstImport { result, .. }
                if !uses.ids.contains(&result) => {}
            op if is_debug(&op) => {}
            op => writer.push(&op)?,
        }
    }
    Ok(writer.finish())
}

fn run() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &*env::args_os().collect::<Vec<_>>() else {
        return Err("usage: spirv_strip INPUT OUTPUT".into());
    };
    let before = fs::read(input)?;
    let after = strip(&before)?;
    fs::write(output, &after)?;
    println!("{} bytes, down from {}", after.len(), before.len());
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn only_the_debug_instructions_go() {
    let listing = |bytes: &[u8]| -> Vec<String> {
        Module::new(bytes).unwrap().instructions().map(|op| op.unwrap().to_string()).collect()
    };
    let shader = include_bytes!("data/ripple.spv");
    let mut expected = listing(shader);
    let debug = ["OpString", "OpSource", "OpName", "OpMemberName", "OpLine"];
    expected.retain(|line| !debug.iter().any(|name| line.contains(name)));
    assert_eq!(listing(&strip(shader).unwrap()), expected);
}
