# The baseline that times LLVM's own reader and writer. bitcode.sh has installed LLVM 22.
export OPCODEC_LLVM_MODULE=$TOOLS/llvm_module
# shellcheck disable=SC2046 # llvm-config prints several flags
clang++-22 -O2 -DNDEBUG benches/benches/modules/llvm_module.cpp -o "$OPCODEC_LLVM_MODULE" \
    $(llvm-config-22 --cxxflags --ldflags --libs)
