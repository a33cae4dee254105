# LLVM 14, the last that checks typed pointers, and clang 22 with the libraries that it links.
apt-get install -y --no-install-recommends llvm-14 llvm-22 clang-22
