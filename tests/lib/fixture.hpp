// Each test gets a new engine and a new fake machine, and builds its .cu files out of `file` objects.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstring>
#include <cuconst/cuconst.hpp>
#include <deque>
#include <functional>
#include <list>
#include <optional>

#include "fake/fake.hpp"
#include "support/errors.hpp"
#include "support/platform.hpp"

enum class built { plain, rdc, host_only };
enum class part_of { program, plugin };

// A file's copy on the current device.
template <class T>
T* on_device(const T& placeholder) {
  void* address = nullptr;
  EXPECT_EQ(fake::address_of(&placeholder, &address), CUDA_SUCCESS);
  return static_cast<T*>(address);
}

// What the macros make of one source file.
class file {
 public:
  explicit file(std::string unit = "kernels.cu", built how = built::plain, part_of where = part_of::program);
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file();

  // Returns the host variable.
  template <class T>
  T& declare(const std::string& name, const char* header = "src/shared.cuh",
             unsigned space = CUCONST_IN_CONSTANT) {
    return *static_cast<T*>(declare(name, header, sizeof(T), alignof(T), space));
  }
  void* declare(const std::string& name, const char* header, std::size_t size, std::size_t alignment,
                unsigned space = CUCONST_IN_CONSTANT);

  // Registers the module and runs its static initialisers.
  void load();

  // As the wrapper of this file's launch would. Returns the status.
  int launch(cudaStream_t stream, const std::function<void()>& kernel) const;

  // What a kernel that is launched now reads.
  template <class T>
  T sees(const T& placeholder, cudaStream_t stream = cudaStreamLegacy) const {
    T seen{};
    const T* const copy = on_device(placeholder);
    EXPECT_EQ(launch(stream, [&] { seen = *copy; }), 0);
    fake::finish(stream);
    return seen;
  }

  fake::module module;

 private:
  struct copy {
    std::string signature;
    std::vector<std::max_align_t> placeholder;
    std::optional<cuconst::detail::copy_announcement> announced;
    std::optional<cuconst::detail::copy_activation> active;
  };
  std::string unit_;
  built how_;
  std::unique_ptr<cuconst_image> plugin_;  // memory outside every image passes for a plug-in
  cuconst_image* image_;
  std::deque<copy> copies_;
};

class Library : public testing::Test {
 protected:
  void SetUp() override { boot({}); }
  void TearDown() override;
  void boot(const fake::machine& machine);

  // Declares a variable in `count` new files, and returns their host variables.
  template <class T>
  std::vector<T*> in_files(int count, const std::string& name = "value",
                           unsigned space = CUCONST_IN_CONSTANT) {
    std::vector<T*> placeholders;
    for (int i = 0; i < count; ++i) {
      file& added = files.emplace_back("file" + std::to_string(files.size()) + ".cu");
      placeholders.push_back(&added.declare<T>(name, "src/shared.cuh", space));
      added.load();
    }
    return placeholders;
  }

  // The same in one new plug-in, which is then the last of the files.
  template <class T>
  T& in_plugin(const std::string& name = "value", unsigned space = CUCONST_IN_CONSTANT) {
    file& added =
        files.emplace_back("plugin" + std::to_string(files.size()) + ".cu", built::plain, part_of::plugin);
    T& placeholder = added.declare<T>(name, "src/shared.cuh", space);
    added.load();
    return placeholder;
  }

  // What a kernel of a new plug-in reads.
  template <class T>
  T seen_by_new_plugin(const std::string& name = "value", unsigned space = CUCONST_IN_CONSTANT) {
    const T& placeholder = in_plugin<T>(name, space);
    return files.back().sees(placeholder);
  }

  template <class T>
  static T* new_on_device(const T& value, CUmemorytype type = CU_MEMORYTYPE_DEVICE) {
    return new (fake::new_memory(sizeof value, type)) T(value);
  }

  template <class T>
  static testing::AssertionResult all_are(const std::vector<T*>& placeholders, const T& wanted) {
    for (std::size_t i = 0; i < placeholders.size(); ++i) {
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the library promises equal bytes
      if (std::memcmp(on_device(*placeholders[i]), &wanted, sizeof(T)) != 0) {
        return testing::AssertionFailure() << "copy " << i << " differs";
      }
    }
    return testing::AssertionSuccess();
  }

  // What `action` prints on standard error.
  template <class Action>
  static std::string said_by(Action action) {
    testing::internal::CaptureStderr();
    action();
    return testing::internal::GetCapturedStderr();
  }

  std::list<file> files;
  cudaStream_t stream = nullptr;
  cudaStream_t other = nullptr;
};

// True if the text is one line, which has that part.
inline testing::AssertionResult is_one_line_with(const std::string& text, const std::string& part) {
  if (text.find(part) != text.npos && text.find('\n') == text.size() - 1) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it said: " << text;
}

template <std::size_t N>
std::array<int, N> filled(int value) {
  std::array<int, N> result;
  result.fill(value);
  return result;
}
