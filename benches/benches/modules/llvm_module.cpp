// Times parseBitcodeFile and WriteBitcodeToFile on a file that is in memory.
// Usage: llvm_module ROUNDS FILE. It prints the best seconds of each, and the kibibytes that the
// first module adds to the process.
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include <chrono>
#include <fstream>

static long anonymous_memory() {
  std::ifstream status("/proc/self/status");
  long kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == "RssAnon:")
      status >> kibibytes;
  return kibibytes;
}

static double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int main(int count, char **arguments) {
  if (count != 3)
    return 2;
  llvm::ExitOnError check;
  auto file = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(arguments[2])));
  double resolving = 1e9, writing = 1e9;
  for (int round = 0; round < atoi(arguments[1]); round++) {
    llvm::LLVMContext context;
    long before = anonymous_memory();
    double start = now();
    auto module = check(llvm::parseBitcodeFile(*file, context));
    resolving = std::min(resolving, now() - start);
    if (round == 0)
      printf("memory %ld\n", anonymous_memory() - before);

    llvm::SmallVector<char, 0> bytes;
    llvm::raw_svector_ostream out(bytes);
    start = now();
    llvm::WriteBitcodeToFile(*module, out);
    writing = std::min(writing, now() - start);
  }
  printf("resolving %f\nwriting %f\n", resolving, writing);
}
