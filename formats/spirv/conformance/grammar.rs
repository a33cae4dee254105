//! Instructions made straight from the grammar files, which share no code with the xtask.

use std::collections::BTreeSet;

use opcodec_tests::corpus;
use serde_json::Value;

use crate::listing::{assert_same_reading, round_trip};
use crate::oracle;

const INT_TYPE: u32 = 1;
const INT_VALUE: u32 = 2;
const IMPORT: u32 = 3;

/// Each file of extended instructions, with a name that imports it.
const SETS: [(&str, &str); 16] = [
    ("arm.motion-engine.100", "Arm.MotionEngine.100"),
    ("debuginfo", "DebugInfo"),
    ("glsl.std.450", "GLSL.std.450"),
    ("nonsemantic.clspvreflection", "NonSemantic.ClspvReflection.6"),
    ("nonsemantic.debugbreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.debugprintf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.shader.debuginfo.100", "NonSemantic.Shader.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.101"),
    ("nonsemantic.vkspreflection", "NonSemantic.VkspReflection.4"),
    ("opencl.debuginfo.100", "OpenCL.DebugInfo.100"),
    ("opencl.std.100", "OpenCL.std"),
    ("spv-amd-gcn-shader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "SPV_AMD_shader_ballot"),
    ("spv-amd-shader-explicit-vertex-parameter", "SPV_AMD_shader_explicit_vertex_parameter"),
    ("spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax"),
    ("tosa.001000.1", "TOSA.001000.1"),
];

pub(crate) fn load(name: &str) -> Value {
    let path = corpus::path_from_env("OPCODEC_SPIRV_GRAMMAR").join(format!("{name}.grammar.json"));
    serde_json::from_slice(&corpus::read(&path)).unwrap()
}

pub(crate) fn items<'a>(owner: &'a Value, key: &str) -> &'a [Value] {
    owner[key].as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn value_of(enumerant: &Value) -> u32 {
    match &enumerant["value"] {
        Value::String(hex) if hex.starts_with("0x") => u32::from_str_radix(&hex[2..], 16).unwrap(),
        Value::String(decimal) => decimal.parse().unwrap(),
        number => number.as_u64().unwrap() as u32,
    }
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// A module in which no two operands are equal, so that a swap or a shift shows.
pub(crate) struct Maker<'a> {
    kinds: Vec<&'a Value>,
    words: Vec<u32>,
    last: u32,
    /// The words of the first operand of this kind, in place of a made-up one.
    wanted: Option<(&'a str, Vec<u32>)>,
}

impl<'a> Maker<'a> {
    pub(crate) fn new(grammars: &[&'a Value], import: &str) -> Self {
        let kinds = grammars.iter().flat_map(|grammar| items(grammar, "operand_kinds")).collect();
        let mut maker = Self {
            kinds,
            words: vec![0x0723_0203, 0x0001_0600, 0, 1 << 22, 0],
            last: 10,
            wanted: None,
        };
        maker.push(11, [vec![IMPORT], string(import)].concat());
        maker.push(21, vec![INT_TYPE, 32, 0]);
        maker.push(43, vec![INT_TYPE, INT_VALUE, 7]);
        maker
    }

    fn push(&mut self, opcode: u32, operands: Vec<u32>) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend(operands);
    }

    fn fresh(&mut self) -> u32 {
        self.last += 1;
        self.last
    }

    /// The operands, with the first `optionals` of those that can be absent. A list has two elements.
    fn operands(&mut self, operands: &[Value], mut optionals: usize) -> Vec<u32> {
        let mut words = Vec::new();
        for operand in operands {
            let quantifier = operand["quantifier"].as_str();
            let Some(left) = optionals.checked_sub(quantifier.is_some().into()) else { break };
            optionals = left;
            for _ in 0..if quantifier == Some("*") { 2 } else { 1 } {
                words.extend(
                    self.operand(operand["kind"].as_str().unwrap(), operand["name"] == "Selector"),
                );
            }
            if operand["kind"] == "LiteralExtInstInteger" {
                break;
            }
        }
        words
    }

    fn operand(&mut self, kind: &str, is_selector: bool) -> Vec<u32> {
        if let Some((_, words)) = self.wanted.take_if(|(wanted, _)| *wanted == kind) {
            return words;
        }
        match kind {
            "IdRef" if is_selector => vec![INT_VALUE],
            "IdResultType" => vec![INT_TYPE],
            "LiteralString" => string(&format!("text {}", self.fresh())),
            "LiteralFloat" => vec![2.5f32.to_bits()],
            "LiteralSpecConstantOpInteger" => vec![128, self.fresh(), self.fresh()],
            _ if kind.starts_with("Pair") => vec![self.fresh(), self.fresh()],
            _ if kind.starts_with("Id") || kind.starts_with("Literal") => vec![self.fresh()],
            _ => {
                let kind = self.kinds.iter().find(|each| each["kind"] == kind).unwrap();
                let first = items(kind, "enumerants").iter().find(|each| value_of(each) != 0);
                self.enumerants(&[first.unwrap_or(&items(kind, "enumerants")[0])])
            }
        }
    }

    /// One enumerant, or several flags from the lowest up, and then their parameters.
    pub(crate) fn enumerants(&mut self, enumerants: &[&Value]) -> Vec<u32> {
        let value = enumerants.iter().fold(0, |bits, each| bits | value_of(each));
        let parameters =
            enumerants.iter().flat_map(|each| self.operands(items(each, "parameters"), usize::MAX));
        [value].into_iter().chain(parameters).collect()
    }

    fn instruction(&mut self, instruction: &Value, optionals: usize, is_extended: bool) {
        let opcode = instruction["opcode"].as_u64().unwrap() as u32;
        let operands = self.operands(items(instruction, "operands"), optionals);
        match instruction["opname"].as_str().unwrap() {
            _ if is_extended => self.extended(12, opcode, operands),
            "OpExtInst" | "OpExtInstWithForwardRefsKHR" => {
                self.extended(opcode, 31, vec![INT_VALUE])
            }
            "OpExtInstImport" => {
                self.push(opcode, [vec![operands[0]], string("OpenCL.std")].concat())
            }
            "OpTypeFloat" if operands.len() == 3 => {
                let (result, encoding) = (operands[0], operands[2]);
                self.push(opcode, vec![result, if encoding == 0 { 16 } else { 8 }, encoding])
            }
            _ => self.push(opcode, operands),
        }
    }

    fn extended(&mut self, opcode: u32, number: u32, operands: Vec<u32>) {
        let result = self.fresh();
        self.push(opcode, [vec![INT_TYPE, result, IMPORT, number], operands].concat());
    }

    /// Each instruction, with each number of its optional operands.
    fn all_instructions(&mut self, grammar: &Value, is_extended: bool) -> usize {
        for instruction in items(grammar, "instructions") {
            let optionals = items(instruction, "operands")
                .iter()
                .filter(|each| each.get("quantifier").is_some());
            (0..=optionals.count())
                .for_each(|count| self.instruction(instruction, count, is_extended));
        }
        items(grammar, "instructions").len()
    }

    /// Each enumerant that an instruction of `grammar` can hold. Gives the kinds that none can.
    fn all_enumerants(&mut self, grammar: &'a Value, is_extended: bool) -> BTreeSet<&'a str> {
        let mut homeless = BTreeSet::new();
        for kind in
            items(grammar, "operand_kinds").iter().filter(|kind| kind.get("enumerants").is_some())
        {
            let name = kind["kind"].as_str().unwrap();
            for choice in
                choices(kind).into_iter().filter(|choice| !defeats_spirv_dis(name, choice))
            {
                let words = self.enumerants(&choice);
                if !self.place(grammar, name, words, is_extended) {
                    homeless.insert(name);
                }
            }
        }
        homeless
    }

    /// Puts the words in an instruction, directly or as the parameter of another enumerant.
    fn place(
        &mut self,
        grammar: &'a Value,
        kind: &'a str,
        words: Vec<u32>,
        is_extended: bool,
    ) -> bool {
        let takes =
            |owner: &Value, key| items(owner, key).iter().any(|operand| operand["kind"] == kind);
        if let Some(instruction) =
            items(grammar, "instructions").iter().find(|each| takes(each, "operands"))
        {
            self.wanted = Some((kind, words));
            self.instruction(instruction, usize::MAX, is_extended);
            return self.wanted.is_none();
        }
        items(grammar, "operand_kinds").iter().any(|outer| {
            let Some(owner) =
                items(outer, "enumerants").iter().find(|each| takes(each, "parameters"))
            else {
                return false;
            };
            self.wanted = Some((kind, words.clone()));
            let words = self.enumerants(&[owner]);
            self.place(grammar, outer["kind"].as_str().unwrap(), words, is_extended)
        })
    }

    fn check(&self) {
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert!(round_trip(&bytes).unwrap().0 == bytes);
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        assert_same_reading(file.path(), &bytes);
        oracle::assert_same_text(&bytes);
    }
}

/// SPIRV-Tools assembles this kind but cannot parse it, so `samples` checks it against `spirv-as`.
fn defeats_spirv_dis(kind: &str, choice: &[&Value]) -> bool {
    let is_it = |kind: &str| kind == "InitializationModeQualifier";
    let mut parameters = choice.iter().flat_map(|each| items(each, "parameters"));
    is_it(kind) || parameters.any(|parameter| parameter["kind"].as_str().is_some_and(is_it))
}

/// Each enumerant alone, and for a mask also all its flags together.
fn choices(kind: &Value) -> Vec<Vec<&Value>> {
    let enumerants = items(kind, "enumerants");
    let mut flags: Vec<_> =
        enumerants.iter().filter(|each| value_of(each).is_power_of_two()).collect();
    flags.sort_by_key(|flag| value_of(flag));
    let together = (kind["category"] == "BitEnum").then_some(flags);
    enumerants.iter().map(|each| vec![each]).chain(together).collect()
}

#[test]
fn every_core_opcode_and_enumerant() {
    let core = load("spirv.core");
    let mut maker = Maker::new(&[&core], "GLSL.std.450");
    assert_eq!(maker.all_instructions(&core, false), 871);
    let homeless = maker.all_enumerants(&core, false);
    assert_eq!(
        homeless,
        crate::samples::KINDS_OF_CONSTANTS.iter().map(|(name, _)| *name).collect()
    );
    maker.check();
}

#[test]
fn every_extended_instruction_and_enumerant() {
    let (core, mut count) = (load("spirv.core"), 0);
    for (file, import) in SETS {
        let set = load(&format!("extinst.{file}"));
        let mut maker = Maker::new(&[&set, &core], import);
        count += maker.all_instructions(&set, true);
        let homeless = maker.all_enumerants(&set, true);
        // A non-semantic set has only ids for operands. `samples` checks the kinds of its constants.
        assert!(
            homeless.is_empty() || import.starts_with("NonSemantic."),
            "{import}: {homeless:?}"
        );
        maker.check();
    }
    assert_eq!(count, 542);
}

#[test]
fn every_operation_of_a_specialization_constant() {
    let core = load("spirv.core");
    let mut maker = Maker::new(&[&core], "GLSL.std.450");
    let is_allowed = |each: &&Value| {
        opcodec_spirv::SpecOpCode::from_number(each["opcode"].as_u64().unwrap()).is_some()
    };
    let allowed: Vec<_> = items(&core, "instructions").iter().filter(is_allowed).collect();
    assert_eq!(allowed.len(), 61);
    for instruction in allowed {
        let mut words = maker.operands(items(instruction, "operands"), usize::MAX);
        words.insert(2, instruction["opcode"].as_u64().unwrap() as u32);
        maker.push(52, words);
    }
    maker.check();
}
