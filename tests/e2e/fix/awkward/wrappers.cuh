// This comes before the variables' headers, and needs no edit.
#pragma once

template <class Type>
void upload(const Type& symbol, const Type& value) {
  cudaMemcpyToSymbol(symbol, &value, sizeof value);
}

inline void upload_int(const void* symbol, int value) { cudaMemcpyToSymbol(symbol, &value, sizeof value); }
