# The judges of the RISC-V and 6502 examples and of the hard encodings.
apt-get install -y --no-install-recommends cc65 libc6-riscv64-cross clang-22 llvm-22 python3
