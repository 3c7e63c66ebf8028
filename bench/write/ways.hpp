// The ways to write a value and launch a kernel that reads it.
#pragma once

#include <cuconst/cuconst.hpp>

#include "file.hpp"
#include "race.hpp"

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;

// A range that writes a prefix.
struct prefix {
  const unsigned* data() const { return first; }
  std::size_t size() const { return words; }
  const unsigned* first;
  std::size_t words;
};

struct way {
  const char* name;
  const std::vector<file>& readers;  // they take turns
  std::function<void(const unsigned* source, const file& reader)> write;

  void step(unsigned* source, std::size_t size, unsigned number, cudaStream_t stream, unsigned* wrong) const {
    const auto last = static_cast<unsigned>(size / 4 - 1);
    const file& reader = readers[number % readers.size()];
    source[0] = source[last] = number;
    write(source, reader);
    reader.check(number, last, wrong, stream);
  }
};

// The first is the baseline: CUDA's own write of one copy, which is what extern with -rdc costs.
inline std::vector<way> ways_to_write(std::size_t size, cudaStream_t stream) {
  const auto value = cuconst::find("value").as<unsigned[value_words]>();
  const auto plain = [=](const void* source, const file& in) {
    must(__real_cudaMemcpyToSymbolAsync(in.symbols[0], source, size, 0, up, stream));
  };
  return {
      {"one write", rdc_files(), plain},
      {"loop", plain_files(),
       [=](const unsigned* source, const file&) {
         for (const file& each : plain_files()) plain(source, each);
       }},
      {"cudaMemcpyToSymbol", files(),
       [=](const unsigned* source, const file& in) {
         must(cudaMemcpyToSymbolAsync(in.symbols[0], source, size, 0, up, stream));
       }},
      {"set", files(),
       [=](const unsigned* source, const file&) {
         cuconst::set(value, prefix{source, size / 4}, stream);
       }},
      {"scatter", files(),
       [=](const unsigned* source, const file&) {
         cuconst::set(value, prefix{source, size / 4}, cuconst::scatter(stream));
       }},
  };
}

inline std::string label(const std::string& what, std::size_t size) {
  return what + "\t" + std::to_string(files().size()) + "\t" + std::to_string(size);
}

// The groups of measurements, one in each file.
void race_streams(cudaStream_t stream, unsigned* wrong);
void race_graphs(cudaStream_t stream, unsigned* wrong);
void race_busy_graphs(const std::string& what, cudaStream_t stream, unsigned* wrong);
void race_holds(cudaStream_t stream, unsigned* wrong);
