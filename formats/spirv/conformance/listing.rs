//! Compares what we read in a module with what `spirv-dis` reads.

use std::path::Path;
use std::process::Command;

use opcodec_spirv::ext::ExtInst;
use opcodec_spirv::kinds::{Decoration, FPEncoding};
use opcodec_spirv::{Literal, Module, ModuleWriter, Op};
use opcodec_tests::tools;

/// Decodes strictly, and encodes again.
pub(crate) fn round_trip(bytes: &[u8]) -> Result<(Vec<u8>, usize), opcodec::Error> {
    let module = Module::new(bytes)?;
    let (mut writer, mut count) = (ModuleWriter::with_header(module.header()), 0);
    for op in module.instructions().strict() {
        writer.push(&op?)?;
        count += 1;
    }
    Ok((writer.finish(), count))
}

/// Requires each instruction to have the same tokens in our text as in that of `spirv-dis`.
pub(crate) fn assert_same_reading(path: &Path, bytes: &[u8]) {
    let flags = ["--raw-id", "--no-header", "--no-indent", "--no-color"];
    let theirs = lines(&tools::output(Command::new("spirv-dis").args(flags).arg(path)));
    let module = Module::new(bytes).unwrap();
    assert_eq!(module.instructions().count(), theirs.len(), "{}", path.display());
    for (op, theirs) in module.instructions().zip(theirs) {
        let op = op.unwrap();
        let ours = tokens(&op);
        let place = || format!("{}: `{op}` is read as {theirs:?}", path.display());
        assert_eq!(ours.len(), theirs.len(), "{}", place());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(ours == theirs || is_other_spelling(&op, ours, theirs), "{}", place());
        }
    }
}

/// Splits a listing into lines of tokens. A string's token is its text after one quote.
fn lines(listing: &[u8]) -> Vec<Vec<String>> {
    let listing = String::from_utf8_lossy(listing);
    let (mut lines, mut line, mut token) = (Vec::new(), Vec::new(), String::new());
    let (mut characters, mut quoted) = (listing.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '\\' if quoted => token.extend(characters.next()),
            '"' if quoted => quoted = false,
            ' ' | '\n' if !quoted => {
                line.extend(Some(std::mem::take(&mut token)).filter(|token| !token.is_empty()));
                if character == '\n' {
                    lines.push(std::mem::take(&mut line));
                }
            }
            _ => {
                quoted |= character == '"';
                token.push(character);
            }
        }
    }
    lines
}

/// Our text escapes more than theirs, so the strings come from the operands themselves.
fn tokens(op: &Op) -> Vec<String> {
    struct Strings(Vec<String>);

    impl opcodec::OperandVisitor for Strings {
        type Error = std::convert::Infallible;

        fn scalar(&mut self, scalar: opcodec::Scalar<'_>) -> Result<(), Self::Error> {
            if let opcodec::Scalar::Text(text) = scalar {
                self.0.push(format!("\"{}", String::from_utf8_lossy(text.as_bytes())));
            }
            Ok(())
        }
    }

    let mut strings = Strings(Vec::new());
    let Ok(()) = opcodec::Value::visit(op, &mut strings);
    let mut strings = strings.0.into_iter();
    let tokens = lines(format!("{op}\n").as_bytes()).remove(0).into_iter();
    let mut tokens: Vec<_> = tokens
        .map(|token| if token.starts_with('"') { strings.next().unwrap() } else { token })
        .collect();
    // spirv-dis prints this float wrongly or not at all. `samples` checks it against spirv-as.
    if let Op::Decorate { decoration: Decoration::FPMaxErrorDecorationINTEL(_), .. } = op {
        tokens.pop();
    }
    tokens
}

fn is_other_spelling(op: &Op, ours: &str, theirs: &str) -> bool {
    match op {
        Op::Constant { value, .. } | Op::SpecConstant { value, .. } => {
            is_same_float(*value, theirs)
        }
        // spirv-dis has no names for these two sets, whose only instructions have the number 1.
        Op::ExtInst { instruction: ExtInst::DebugPrintf(_) | ExtInst::DebugBreak(_), .. } => {
            theirs == "1" && ["DebugPrintf", "DebugBreak"].contains(&ours)
        }
        _ => ours == "None" && ["NoneKHR", "NoneARM"].contains(&theirs),
    }
}

fn is_same_float(ours: Literal, theirs: &str) -> bool {
    let Some(theirs) = parse_float(theirs) else { return false };
    // The exponent one past the largest spells infinity or NaN.
    let same = |ours: f64, theirs: f64| {
        ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_infinite())
    };
    match ours {
        Literal::F32(ours) => same(ours.into(), (theirs as f32).into()),
        Literal::F64(ours) => same(ours, theirs),
        Literal::NarrowFloat(bits) => {
            let encodings = [
                None,
                Some(FPEncoding::BFloat16KHR),
                Some(FPEncoding::Float8E4M3EXT),
                Some(FPEncoding::Float8E5M2EXT),
            ];
            encodings.into_iter().any(|encoding| same(narrow_float(bits.0, encoding), theirs))
        }
        _ => false,
    }
}

fn narrow_float(bits: u32, encoding: Option<FPEncoding>) -> f64 {
    let (exponent_bits, fraction_bits) = match encoding {
        Some(FPEncoding::BFloat16KHR) => (8, 7),
        Some(FPEncoding::Float8E4M3EXT) => (4, 3),
        Some(FPEncoding::Float8E5M2EXT) => (5, 2),
        _ => (5, 10),
    };
    let exponent = (bits >> fraction_bits & ((1 << exponent_bits) - 1)) as i32;
    let fraction = bits & ((1 << fraction_bits) - 1) | u32::from(exponent != 0) << fraction_bits;
    let bias = (1 << (exponent_bits - 1)) - 1;
    let sign = if bits >> (exponent_bits + fraction_bits) == 0 { 1.0 } else { -1.0 };
    sign * f64::from(fraction) * 2f64.powi(exponent.max(1) - bias - fraction_bits)
}

fn parse_float(text: &str) -> Option<f64> {
    let Some((sign, hex)) = text.split_once("0x") else { return text.parse().ok() };
    let (digits, exponent) = hex.split_once('p')?;
    let fraction_digits = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
    let significand = u64::from_str_radix(&digits.replace('.', ""), 16).ok()? as f64;
    let exponent: i32 = exponent.parse().ok()?;
    // In two steps, since a subnormal's scale is no float by itself.
    let scales =
        [exponent / 2, exponent - exponent / 2 - 4 * fraction_digits].map(|power| 2f64.powi(power));
    Some(if sign == "-" { -1.0 } else { 1.0 } * significand * scales[0] * scales[1])
}
