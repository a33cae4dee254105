//! Kernels in OpenCL and CUDA keep their signatures, and the old code generators compile them.

use crate::kit::{Bench, assert_has, for_each_release, source};

/// `language` is also the ending of the source's name.
fn check(language: &str, flags: &str, llc_flags: &str, in_text: &[&str], in_assembly: &[&str]) {
    let bench = Bench::new();
    let text = std::fs::read_to_string(source(&format!("kernels.{}", &language[..2]))).unwrap();
    for level in ["-O0", "-O2", "-O2 -g"] {
        let new = bench.compile(language, &format!("{flags} {level}"), &text);
        for_each_release(|llvm| {
            // Before 7, AMD's GPUs had other address spaces.
            if llvm.number() < 7 {
                return;
            }
            let old = bench.verified(llvm, &new, &[]);
            if llvm.number() <= 14 {
                assert_has(&bench.text(llvm, "llvm-dis", &old), in_text);
            }
            let optimized = bench.filter(llvm, "opt -O2", &old);
            assert_has(&bench.text(llvm, &format!("llc {llc_flags}"), &optimized), in_assembly);
        });
    }
}

#[test]
fn opencl_for_nvidia() {
    let signature = [
        "@pull(%struct.body addrspace(1)*",
        ", half addrspace(1)*",
        ", float addrspace(3)*",
        ", i32 addrspace(1)*",
    ];
    let in_text =
        [&signature[..], &["!kernel_arg_type", "!reqd_work_group_size", "@llvm.nvvm.barrier0()"]]
            .concat();
    check(
        "cl",
        "--target=nvptx64-nvidia-nvcl -march=sm_60 --cuda-feature=+ptx60 -Xclang -cl-ext=+cl_khr_fp16",
        "-mcpu=sm_60",
        &in_text,
        &[".entry pull(", "bar.sync", "atom."],
    );
}

#[test]
fn opencl_for_amd() {
    let in_text = [
        "amdgpu_kernel void @pull(%struct.body addrspace(1)*",
        ", half addrspace(1)*",
        "@llvm.amdgcn.s.barrier()",
    ];
    check(
        "cl",
        "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib",
        "-mcpu=gfx900",
        &in_text,
        &["pull:", "ds_write_b32", "_atomic_add"],
    );
}

#[test]
fn cuda() {
    let flags =
        "--cuda-device-only --cuda-gpu-arch=sm_60 -nocudainc -nocudalib --cuda-feature=+ptx60";
    let in_text = [
        "@blur(float*",
        ", %struct.Range*",
        ", i32*",
        "!\"kernel\", i32 1}",
        "!\"maxntidx\", i32 128}",
        "addrspacecast",
    ];
    check(
        "cuda",
        flags,
        "-mcpu=sm_60",
        &in_text,
        &[".entry blur(", ".maxntid 128", "bar.sync", "bar.red.popc", "ex2.approx.f32", ".shared"],
    );
}
