// Wrappers in a file of their own, which sees none of the variables' copies in the other two.
#include <cstdarg>
#include <cstdio>

#include "variables.cuh"

void upload(int value, const char* label, const void* symbol) {
  if (cudaMemcpyToSymbol(symbol, &value, sizeof value) != cudaSuccess)
    std::printf("%s: %s\n", "cudaGetSymbolSize", label);
}

void upload_seventh(int, int, int, int, int, int value, const void* symbol) {
  upload(value, "seventh", symbol);
}

void upload_all(int count, ...) {
  va_list symbols;
  va_start(symbols, count);
  for (int at = 0; at < count; ++at) upload(at, "variadic", va_arg(symbols, const void*));
  va_end(symbols);
}

void Uploader::write(int value) { upload(value, "virtual", symbol); }
