//! Holding one case against what MLIR made of it.

use opcodec::{Buffer, Decoder, Encoder, Reader};
use opcodec_pdl::bytecode::{Op, Version};
use opcodec_pdl::{
    Constant, Error, Executor, Host, Ir, Limits, Memory, Natives, OpTraits, Parts, Pattern, Program,
};
use serde_json::Value;

use crate::canonical::listing;

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) input: String,
    pub(crate) bytecode: String,
    pub(crate) matches: String,
    pub(crate) expected: String,
    pub(crate) converges: bool,
}

impl Case {
    pub(crate) fn ours(&self) -> Program {
        Program::compile(&self.input).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    pub(crate) fn theirs(&self) -> Program {
        let parts = parts(&serde_json::from_str(&self.bytecode).unwrap());
        Program::new(parts).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }

    pub(crate) fn check_round_trip(&self) {
        let program = self.theirs();
        for code in [&program.parts().matcher, &program.parts().rewriters] {
            let mut encoder = Encoder::new(Buffer::new(), program.layout());
            for op in Decoder::<Op>::new(Reader::new(code), program.layout()) {
                encoder.push(&op.unwrap()).unwrap();
            }
            assert_eq!(&encoder.into_bytes(), code, "{}", self.name);
        }
    }

    pub(crate) fn check_assembler(&self) {
        for program in [self.theirs(), self.ours()] {
            let listing = program.to_string();
            assert!(!listing.contains(".units") && !listing.contains(" @"), "{listing}");
            let assembled = Program::assemble(listing.as_bytes());
            let assembled = assembled.unwrap_or_else(|error| panic!("{}: {error}", self.name));
            assert_eq!(assembled.to_bytes(), program.to_bytes(), "{}", self.name);
        }
    }

    pub(crate) fn check_generator(&self) {
        self.same_lines(
            "listing",
            &listing(&self.ours()).join("\n"),
            &listing(&self.theirs()).join("\n"),
        );
    }

    /// The texts must be MLIR's to the byte. Gives the number of rewrites.
    pub(crate) fn check_execution(&self, program: &Program) -> u64 {
        let run = || {
            let mut ir = Ir::parse(&self.input)?;
            ir.remove_patterns();
            declare_registered_ops(&mut ir);
            let mut executor = Executor::new(program, &mut ir, Natives::for_tests())?;
            let matches = executor.report_matches(&mut ir)?;
            let outcome = executor.rewrite_greedily(&mut ir, Limits::default())?;
            Ok((matches, outcome, format!("{ir}\n")))
        };
        let (matches, outcome, result) = run()
            .unwrap_or_else(|error: Error| panic!("{}: {}", self.name, error.quoting(&self.input)));
        self.same_lines("matches", &matches, &self.matches);
        self.same_lines("result", &result, &self.expected);
        assert_eq!(outcome.converged, self.converges, "{}", self.name);
        outcome.rewrites
    }

    fn same_lines(&self, what: &str, ours: &str, theirs: &str) {
        for (line, (ours, theirs)) in (1..).zip(ours.lines().zip(theirs.lines())) {
            assert_eq!(ours, theirs, "{}: line {line} of the {what}", self.name);
        }
        assert_eq!(ours.len(), theirs.len(), "{}: the length of the {what}", self.name);
    }
}

/// What MLIR's `arith` and `test` dialects say of the ops that the cases use.
fn declare_registered_ops(ir: &mut Ir) {
    let constant = OpTraits::default().pure().property("value").infer_types(|ir, op| {
        let ty = op.attributes.first().and_then(|&(_, value)| ir.attribute_type(value));
        Ok(vec![ty.ok_or_else(|| Error::new("a constant needs a typed value"))?])
    });
    ir.declare("arith.constant", constant);
    for name in ["arith.addi", "arith.subi", "arith.muli"] {
        ir.declare(name, OpTraits::default().pure());
    }
    ir.declare("test.attr_sized_operands", OpTraits::default().operand_segments());
    ir.declare("test.attr_sized_results", OpTraits::default().result_segments());
}

fn parts(dump: &Value) -> Parts {
    let size = |key: &str| number(&dump["memory"][key]);
    let code = |key: &str| each(&dump[key], |field| number::<u16>(field).to_le_bytes()).concat();
    Parts {
        version: Version::Llvm22,
        memory: Memory {
            values: size("values"),
            op_ranges: size("op_ranges"),
            type_ranges: size("type_ranges"),
            value_ranges: size("value_ranges"),
            loop_levels: size("loop_levels"),
        },
        constants: each(&dump["constants"], |constant| match string(&constant["kind"]).as_str() {
            "attribute" => Constant::Attribute(string(&constant["text"])),
            "type" => Constant::Type(string(&constant["text"])),
            "operation_name" => Constant::OperationName(string(&constant["text"])),
            other => panic!("unknown kind of constant {other}"),
        }),
        patterns: each(&dump["patterns"], |pattern| Pattern {
            benefit: number(&pattern["benefit"]),
            rewriter_address: number(&pattern["rewriter_addr"]),
            rewriter: string(&pattern["rewriter"]),
            root: pattern["root"].as_str().map(String::from),
            generated_ops: each(&pattern["generated_ops"], string),
        }),
        constraints: each(&dump["constraint_functions"], string),
        rewrites: each(&dump["rewrite_functions"], string),
        matcher: code("matcher"),
        rewriters: code("rewriter"),
    }
}

fn each<T>(array: &Value, read: impl Fn(&Value) -> T) -> Vec<T> {
    array.as_array().unwrap().iter().map(read).collect()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn number<T: TryFrom<u64>>(value: &Value) -> T {
    value.as_u64().and_then(|number| number.try_into().ok()).unwrap()
}
