# The releases of LLVM that judge what is written for them; clang 22 with the libraries that it links; and csmith.
apt-get install -y --no-install-recommends llvm-22 llvm-22-dev clang-22 csmith libcsmith-dev

export OPCODEC_LLVM_RELEASES=$TOOLS/llvm
export OPCODEC_JUDGED_RELEASES=${OPCODEC_JUDGED_RELEASES:-7 14 18}
mkdir -p "$OPCODEC_LLVM_RELEASES"
ln -sfn /usr/lib/llvm-22 "$OPCODEC_LLVM_RELEASES/llvm-22"

for release in $OPCODEC_JUDGED_RELEASES; do
    if [ ! -d "$OPCODEC_LLVM_RELEASES/llvm-$release" ]; then
        micromamba create -y -q -p "$OPCODEC_LLVM_RELEASES/llvm-$release" -c conda-forge "llvmdev=$release"
    fi
done

# LLVM 3.8.1 is the oldest on conda-forge. It depends on a package that is gone, so it installs only
# by its address.
if [ ! -d "$OPCODEC_LLVM_RELEASES/llvm-3.8" ]; then
    micromamba create -y -q -p "$OPCODEC_LLVM_RELEASES/llvm-3.8" "$(micromamba search -c conda-forge llvmdev=3.8.1 --json |
        python3 -c 'import json, sys
print(max(json.load(sys.stdin)["result"]["pkgs"], key=lambda it: it["build_number"])["url"])')"
fi
