#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| opcodec_fuzz::files::text(input));
