# LLVM 22, the baseline that times its bitstream classes, and the three large inputs.
apt-get install -y --no-install-recommends clang-22 lld-22 llvm-22 llvm-22-dev

export OPCODEC_LLVM_WALK=$TOOLS/llvm_walk
# shellcheck disable=SC2046 # llvm-config prints several flags
clang++-22 -O2 -DNDEBUG "$OPCODEC_CORPUS/bitcode/baseline/llvm_walk.cpp" -o "$OPCODEC_LLVM_WALK" \
    $(llvm-config-22 --cxxflags --ldflags --libs)

export OPCODEC_LARGE_BITCODE=$TOOLS/bitcode
mkdir -p "$OPCODEC_LARGE_BITCODE"
(
    cd "$OPCODEC_LARGE_BITCODE"
    for package in libclc-22 rocm-device-libs; do
        apt-get download -qq "$package"
        dpkg-deb -x "$package"_*.deb unpacked
    done
    cp unpacked/usr/lib/clc/amdgcn-amd-amdhsa.bc libclc.bc
    cp "$(find unpacked -name opencl.bc)" rocm.bc
    rlib=$(ls "$(rustc --print target-libdir)"/libstd-*.rlib)
    ar p "$rlib" "$(ar t "$rlib" | grep '\.o$')" > std.o
    llvm-objcopy-22 --dump-section .llvmbc=libstd.bc std.o /dev/null
    rm -r unpacked ./*.deb std.o
)
