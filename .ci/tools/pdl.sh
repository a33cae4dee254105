# MLIR 22, and the oracle that shows what its PDL generator, interpreter and driver do.
apt-get install -y --no-install-recommends \
  clang-22 libmlir-22-dev llvm-22-dev mlir-22-tools python3 time

export OPCODEC_PDL_ORACLE="$TOOLS/pdl_oracle"
# shellcheck disable=SC2046 # llvm-config prints several flags
clang++-22 -O1 $(llvm-config-22 --cxxflags) "$OPCODEC_CORPUS/pdl/oracle/pdl_oracle.cpp" \
  -o "$OPCODEC_PDL_ORACLE" $(llvm-config-22 --ldflags) -Wl,-rpath,"$(llvm-config-22 --libdir)" \
  -lMLIRTestDialect -lMLIR -lLLVM
