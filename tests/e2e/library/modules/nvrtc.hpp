// Compiles text with NVRTC.
#pragma once

#include <nvrtc.h>

#include <stdexcept>
#include <string>
#include <vector>

// Returns the machine code. Any message of the compiler's is an error.
inline std::string compiled(const std::string& text, const std::vector<const char*>& options) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, text.c_str(), "rule.cu", 0, nullptr, nullptr);
  const bool is_good =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) == NVRTC_SUCCESS;
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string result(size, 0);
  nvrtcGetProgramLog(program, result.data());
  if (!is_good || size > 1) throw std::runtime_error(result);
  nvrtcGetCUBINSize(program, &size);
  result.resize(size);
  nvrtcGetCUBIN(program, result.data());
  nvrtcDestroyProgram(&program);
  return result;
}
