//! Derived sets, and what the framework gives each: decoder, encoder, text, verifier and lock file.

use std::sync::LazyLock;

use opcodec::graph::Graph;
use opcodec::reference::{LockError, Reference};
use opcodec::text::Listing;
use opcodec::verify::Verifier;
use opcodec::{Bytes, Instruction, Leb, List, Operand, Rel, Sleb, Uleb};
use opcodec_examples::mos6502::isa::Op as Mos6502;
use opcodec_examples::register_vm::isa::Op as Registers;
use opcodec_examples::riscv::isa::Op as Riscv;
use opcodec_tests::sample_set::{self, Machine, Packed, Words};

use crate::{accepted, required};

#[derive(Clone, Copy, Operand)]
#[op(text = "[{base} + {offset}]")]
struct Address {
    base: u8,
    #[op(with = Sleb, hex)]
    offset: i32,
}

/// What the other sets lack.
#[derive(Instruction)]
#[op(format = Bytes, bits = "code:8")]
enum Mixed<'a> {
    Gather(#[op(count = Leb<32>)] List<'a, Address>),
    Data(#[op(count = Uleb, quoted)] List<'a, u16>),
    Real(f64, bool),
    Wide(#[op(with = Uleb)] u64),
    #[op(align = 4)]
    Table(#[op(count = u8)] List<'a, Rel<i16>>),
    #[op(bits = ["0x10:8, to:8", "0x11:8, to:32"])]
    Jump {
        to: Rel<i32>,
    },
}

/// Runs `check!` on each set.
macro_rules! for_each_set {
    ($check:ident, $input:expr) => {
        $check!(Machine, $input);
        $check!(Words, $input);
        $check!(Packed, $input);
        $check!(Mixed, $input);
        $check!(Riscv, $input);
        $check!(Mos6502, $input);
        $check!(Registers, $input);
    };
}

macro_rules! check_code {
    ($set:ident, $code:expr) => {{
        let code: &[u8] = $code;
        let ops = Vec::from_iter($set::decode_all(code).map_while(accepted));
        match $set::encode_all(&ops) {
            Ok(encoded) => {
                let again = $set::decode_all(&encoded).map(|op| op.unwrap().to_string());
                assert!(again.eq(ops.iter().map(ToString::to_string)));
            }
            // A shorter form can move what follows it off its alignment.
            Err(error) => assert!(error.to_string().contains("must start at"), "{error}"),
        }

        accepted(Verifier::new($set::decode_all(code)).run());
        let moved = Listing::new().base(code.len() as u64).follow(code.len() % 2 == 0);
        for style in [Listing::new(), moved] {
            match style.list::<$set>(code) {
                Ok(listing) => {
                    assert_eq!(required($set::assemble(&listing), &listing), code, "{listing}")
                }
                Err(error) => assert!(code.len() % 4 != 0, "only a cut word is refused: {error}"),
            }
        }
        if $set::decode_all(code).all(|op| op.is_ok()) {
            assert!(Graph::of::<$set>(code).unwrap().dot().to_string().contains("digraph"));
        }
    }};
}

macro_rules! check_text {
    ($set:ident, $text:expr) => {
        // A short text can ask for much space, which takes long to list.
        if let Some(code) = accepted($set::assemble($text)).filter(|code| code.len() < 1 << 14) {
            check_code!($set, &code);
        }
    };
}

/// What decodes is encoded as the same values, and any listing assembles to the same bytes.
pub fn binary(code: &[u8]) {
    for_each_set!(check_code, code);
}

/// The same, for code that is assembled.
pub fn text(text: &[u8]) {
    for_each_set!(check_text, text);
}

/// Whatever a lock file is updated to agrees with the sets.
pub fn lock(text: &[u8]) {
    static REFERENCE: LazyLock<Reference> = LazyLock::new(sample_set::reference);
    let Ok(text) = str::from_utf8(text) else { return };
    match REFERENCE.update_lock(text) {
        Ok(accepted) | Err(LockError::Broken { accepted, .. }) => {
            assert_eq!(REFERENCE.update_lock(&accepted), Ok(accepted));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}
