# LLVM 14, the last that checks typed pointers; clang 22 with the libraries that it links; and csmith.
apt-get install -y --no-install-recommends llvm-14 llvm-22 clang-22 csmith libcsmith-dev

# LLVM 3.8.1 is the oldest on conda-forge. It depends on a package that is gone, so it installs only
# by its address.
if [ ! -d "$TOOLS/llvm-3.8" ]; then
    micromamba create -y -q -p "$TOOLS/llvm-3.8" "$(micromamba search -c conda-forge llvmdev=3.8.1 --json |
        python3 -c 'import json, sys
print(max(json.load(sys.stdin)["result"]["pkgs"], key=lambda it: it["build_number"])["url"])')"
fi
export OPCODEC_LLVM_3_8=$TOOLS/llvm-3.8/bin
