# The judges of the RISC-V example and of the hard encodings.
apt-get install -y --no-install-recommends clang-22 llvm-22 python3
