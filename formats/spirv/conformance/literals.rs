//! Numbers of every type, to and from text.

use crate::oracle::{assemble, assert_same_listing, assert_same_module, assert_same_text};

const FLOATS: [(&str, u32); 6] = [
    ("OpTypeFloat 8 Float8E4M3EXT", 8),
    ("OpTypeFloat 8 Float8E5M2EXT", 8),
    ("OpTypeFloat 16 BFloat16KHR", 16),
    ("OpTypeFloat 16", 16),
    ("OpTypeFloat 32", 32),
    ("OpTypeFloat 64", 64),
];

fn constants(declaration: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    let lines =
        (1..).zip(values).map(|(id, it)| format!("%{id} = OpConstant %t {}\n", it.as_ref()));
    format!("%t = {declaration}\n{}", lines.collect::<String>()).into_bytes()
}

#[test]
fn every_narrow_float_and_many_wide_ones() {
    let mut random = fastrand::Rng::with_seed(1);
    for (declaration, width) in FLOATS {
        let round = |n: i32| [1.0, 1.5, 9.999_999_999, 1.234_567_885].map(|m| m * 10f64.powi(n));
        let round = (-12..20).flat_map(round);
        let mut patterns: Vec<u64> = match width {
            ..=16 => (0..1 << width).collect(),
            32 => round.map(|value| (value as f32).to_bits().into()).collect(),
            _ => round.map(f64::to_bits).collect(),
        };
        for _ in 0..if width > 16 { 3000 } else { 0 } {
            let (bits, shift) = (random.u64(..) >> (64 - width), random.u32(..width));
            let ones = u64::MAX >> (64 - width);
            patterns.extend([bits, bits >> shift, (bits >> shift) ^ ones, bits >> shift << shift]);
        }
        let raw = |bits: &u64| match width {
            64 => format!("!{} !{}", *bits as u32, bits >> 32),
            _ => format!("!{bits}"),
        };
        // `spirv-as` takes quadratic time over preserved ids.
        for some in patterns.chunks(4096) {
            assert_same_text(
                &assemble(&[], &constants(declaration, some.iter().map(raw))).unwrap(),
            );
        }
    }
}

/// Ours takes a spelling only if `spirv-as` does, and then gives the same bits.
fn assert_same_spellings(declaration: &str, spellings: &[String]) {
    let is_taken = |value: &&String| assemble(&[], &constants(declaration, [value])).is_ok();
    let (taken, refused): (Vec<_>, Vec<_>) = spellings.iter().partition(is_taken);
    assert!(!taken.is_empty() && !refused.is_empty());
    let bytes = assert_same_module(declaration, &[], &constants(declaration, taken)).unwrap();
    assert_same_listing(declaration, &[], &bytes);
    // `spirv-as` makes 256 of a hex number that is too large for this type, which has no infinity.
    let is_judged = |value: &&&String| !(declaration.contains("E4M3") && value.contains('p'));
    for value in refused.iter().filter(is_judged).take(40) {
        assert_same_module(
            &format!("{declaration}: {value}"),
            &[],
            &constants(declaration, [value]),
        );
    }
}

#[test]
fn spellings_of_floats() {
    let odd = "1 .5 5. +1.5 -0 010 1e10 1E+2 1e-50 -1e-400 448 449 65519 65536 1e39 1e309 0.333 \
               0.99999999999 inf nan -infinity 1.5f 1e . - --1 +-1 0x10 0x1p 0x1.8 0x.8p1 0X1p2 \
               0x0p99 -0x0.0p0 0x1p99999 0x1p-99999 0x1.ffffffffffffffffffffp0 0x00010000000000000000p-64";
    let mut random = fastrand::Rng::with_seed(1);
    for (declaration, width) in FLOATS {
        let mut spellings: Vec<_> = odd.split_whitespace().map(str::to_owned).collect();
        for _ in 0..2000 {
            let reach = [width as i32, 160, 1100][random.usize(..3)];
            let (whole, fraction) = (random.u16(..) >> random.u32(..16), random.u64(..));
            let exponent = random.i32(-reach..reach);
            // To 8 bits, `spirv-as` makes noise of a decimal that is subnormal in 32.
            let tens = if width == 8 { exponent % 30 } else { exponent / 3 };
            spellings.push(format!("{whole}.{fraction}e{tens}"));
            spellings.push(format!("-0x{whole:x}.{fraction:x}p{exponent}"));
        }
        // It also makes 448 of each decimal from 256 up, in the type whose largest number that is.
        let is_spoiled = |text: &str| text.parse().is_ok_and(|n: f32| (256.0..448.0).contains(&n));
        spellings.retain(|text| !(declaration.contains("E4M3") && is_spoiled(text)));
        assert_same_spellings(declaration, &spellings);
    }
}

#[test]
fn spellings_of_integers() {
    for (width, signedness) in [4, 8, 16, 32, 48, 64].into_iter().flat_map(|w| [(w, 0), (w, 1)]) {
        let odd = "0 -0 +5 07 08 0x 0X7 -0x7 1.0 1_0 0b1 - \"1\"".split(' ').map(str::to_owned);
        let edges = [1u128 << (width - 1), 1 << width].into_iter().flat_map(|n| n - 1..=n + 1);
        let edges = edges.flat_map(|n| [format!("{n}"), format!("-{n}"), format!("{n:#x}")]);
        let spellings: Vec<_> = odd.chain(edges).collect();
        assert_same_spellings(&format!("OpTypeInt {width} {signedness}"), &spellings);
    }
}
