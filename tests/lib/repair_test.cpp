// This program is linked with the repair around the fake runtime. CMakeLists.txt has the names that it
// shares.
#include <gtest/gtest.h>

#include <sys/mman.h>
#include <list>

#include <cstring>

#include "fake/runtime.hpp"

namespace {

constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;

// A .cu file with one array of ints, registered as nvcc's code would.
class file {
 public:
  enum kind { constant, device, extern_constant };

  file(const char* name, kind declared = constant, std::size_t count = 4, int initial = 0)
      : placeholder_(*new_placeholder(count, initial)) {
    handle_ = __cudaRegisterFatBinary(&wrapper_);
    __cudaRegisterVar(handle_, reinterpret_cast<char*>(placeholder_.data()), nullptr, name,
                      declared == extern_constant ? 1 : 0, count * sizeof(int), declared == device ? 0 : 1,
                      0);
    __cudaRegisterFatBinaryEnd(handle_);
  }
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file() { __cudaUnregisterFatBinary(handle_); }

  const void* symbol() const { return placeholder_.data(); }

  // What the file's kernels see.
  int& operator[](int index) const {
    probe nothing{symbol(), &nothing, 0, 0, false};
    void* arguments[] = {&nothing};
    EXPECT_EQ(cudaLaunchKernel(nullptr, 1, {1, 1, probe_depth}, arguments, 0, nullptr), cudaSuccess);
    fake::finish_all();
    void* address = nullptr;
    EXPECT_EQ(fake::address_of(symbol(), &address), CUDA_SUCCESS);
    return static_cast<int*>(address)[index];
  }

 private:
  // As in a real executable, its address is never used for another.
  static std::vector<int>* new_placeholder(std::size_t count, int initial) {
    static std::list<std::vector<int>> all;
    return &all.emplace_back(count, initial);
  }

  std::vector<int>& placeholder_;
  fake::wrapper wrapper_{0x466243B1, 1, this};
  void** handle_;
};

class Repair : public testing::Test {
 protected:
  void SetUp() override {
    fake::set_device(0);
    cudaDeviceReset();
    fake::set_device(0);
    testing::internal::CaptureStderr();
  }
  void TearDown() override {
    EXPECT_EQ(messages(), "");
    testing::internal::GetCapturedStderr();
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    EXPECT_EQ(fake::violations(), std::vector<std::string>{});
  }
  static std::string messages() {
    std::string text = testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
    return text;
  }
  static testing::AssertionResult said_once(const std::string& part) {
    const std::string text = messages();
    if (text.find(part) != text.npos && text.find('\n') == text.size() - 1)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << text;
  }

  const int values[4] = {1, 2, 3, 4};
};

}  // namespace

TEST_F(Repair, WritesBySymbolReachEveryCopyOfANamedVariableOnly) {
  const file writer("table"), reader("table"), external("table", file::extern_constant);
  const file own("apart"), not_own("apart");
  ASSERT_EQ(cudaMemcpyToSymbol(writer.symbol(), values, 16, 0, up), cudaSuccess);
  ASSERT_EQ(cudaMemcpyToSymbolAsync_ptsz(reader.symbol(), &values[3], 4, 4, up, nullptr), cudaSuccess);
  ASSERT_EQ(cudaMemcpyToSymbol(own.symbol(), values, 16, 0, up), cudaSuccess);
  const file late("table");
  for (const file* each : {&writer, &reader, &external, &late}) EXPECT_EQ((*each)[1] * 10 + (*each)[2], 43);
  EXPECT_EQ(own[0] * 10 + not_own[0], 10);
}

TEST_F(Repair, NamesAreMatchedAsTheCheckerPrintsThem) {
  const file first("_ZN34_INTERNAL_ec42f7fd_4_a_cu__Z2rdPii4deep5scaleIiLi2EEE");
  const file second("_ZN34_INTERNAL_00000000_4_b_cu__Z2rdPii4deep5scaleIiLi2EEE");
  ASSERT_EQ(cudaMemcpyToSymbol(first.symbol(), values, 16, 0, up), cudaSuccess);
  EXPECT_EQ(second[3], 4);
}

TEST_F(Repair, BadArgumentsKeepCudasError) {
  const file writer("table"), reader("table");
  EXPECT_EQ(cudaMemcpyToSymbol(writer.symbol(), values, 16, 4, up), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol(writer.symbol(), values, 16, 0, down), cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(reader[1], 0);
}

TEST_F(Repair, WritesByAddressReachEveryCopyUntilTheAddressIsStale) {
  const file writer("table"), reader("table");
  void* address = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&address, writer.symbol()), cudaSuccess);
  int* const ints = static_cast<int*>(address);
  ASSERT_EQ(cudaMemcpy(ints + 1, values, 12, up), cudaSuccess);
  EXPECT_EQ(reader[3], 3);
  ASSERT_EQ(cudaMemset2DAsync(ints + 1, 8, 0, 4, 2, fake::new_stream()), cudaSuccess);
  EXPECT_EQ(reader[1] * 100 + reader[2] * 10 + reader[3], 20);

  fake::reset_device();
  fake::set_device(0);
  ASSERT_EQ(cudaMemcpy(ints, values, 4, cudaMemcpyDefault), cudaSuccess);  // now just memory
  EXPECT_EQ(reader[0], 0);
}

TEST_F(Repair, AReadGetsTheOneCopyThatKernelsChanged) {
  const file host("counter", file::device, 1, 100), kernel("counter", file::device, 1, 100);
  int value = 0;
  kernel[0] = 0;
  ASSERT_EQ(cudaMemcpyFromSymbol(&value, host.symbol(), 4, 0, down), cudaSuccess);
  EXPECT_EQ(value, 0);

  ASSERT_EQ(cudaMemcpyToSymbol(host.symbol(), values, 4, 0, up), cudaSuccess);
  kernel[0] = 100;
  ASSERT_EQ(cudaMemcpyFromSymbolAsync(&value, host.symbol(), 4, 0, down, fake::new_stream()), cudaSuccess);
  EXPECT_EQ(value, 100);

  host[0] = 100;
  EXPECT_NE(cudaMemcpyFromSymbol(&value, host.symbol(), 4, 0, down), cudaSuccess);
  EXPECT_NE(cudaGetLastError(), cudaSuccess);
  EXPECT_TRUE(said_once("cannot read 'counter': kernels changed several"));
}

TEST_F(Repair, EachCopyIsComparedWithItsOwnInitialValue) {
  const file owner("counter", file::device, 1, 100), user("counter", file::device, 1, 0);
  int value = 0;
  for (const int wanted : {100, 99}) {
    owner[0] = wanted;
    ASSERT_EQ(cudaMemcpyFromSymbol(&value, owner.symbol(), 4, 0, down), cudaSuccess);
    EXPECT_EQ(value, wanted);
  }
}

TEST_F(Repair, TheOtherEndOfASymbolCopyMayBeASharedVariableToo) {
  const file host("counter", file::device, 1), kernel("counter", file::device, 1);
  const file writer("table"), reader("table");
  void* counter = nullptr;
  void* table = nullptr;
  ASSERT_EQ(cudaGetSymbolAddress(&counter, host.symbol()), cudaSuccess);
  ASSERT_EQ(cudaGetSymbolAddress(&table, writer.symbol()), cudaSuccess);
  kernel[0] = 42;
  ASSERT_EQ(cudaMemcpyToSymbol(writer.symbol(), counter, 4, 4, cudaMemcpyDeviceToDevice), cudaSuccess);
  ASSERT_EQ(cudaMemcpyFromSymbol(table, host.symbol(), 4, 0, cudaMemcpyDeviceToDevice), cudaSuccess);
  EXPECT_EQ(reader[0] + reader[1], 84);
}

TEST_F(Repair, CopiesOfUnequalSizeAreLeftApartWithOneMessage) {
  const file writer("uneven"), reader("uneven", file::constant, 2);
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(cudaMemcpyToSymbol(writer.symbol(), values, 8, 0, up), cudaSuccess);
  EXPECT_EQ(writer[0] * 10 + reader[0], 10);
  EXPECT_TRUE(said_once("'uneven' is 16 bytes in file"));
}

TEST_F(Repair, StringsAndPointersToSymbolsWork) {
  const file lonely("_ZN3cfg6lonelyE");
  const void* pointer = lonely.symbol();
  const char* name = "cfg::lonely";
  std::size_t size = 0;
  for (const void* argument : std::initializer_list<const void*>{name, "lonely", &name, &pointer}) {
    lonely[0] = 0;
    EXPECT_EQ(cudaMemcpyToSymbol(argument, values, 4, 0, up), cudaSuccess);
    EXPECT_EQ(cudaGetSymbolSize(&size, argument), cudaSuccess);
    EXPECT_EQ(lonely[0] + size, 17U);
  }
  EXPECT_EQ(cudaMemcpyToSymbol(pointer, values, 99, 0, up), cudaErrorInvalidValue);
  EXPECT_EQ(cudaGetSymbolSize(&size, name), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
}

TEST_F(Repair, OtherArgumentsAreRefusedWithoutACrash) {
  const file first("twice"), second("twice");
  constexpr std::size_t page = 4096;
  auto* pages =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(pages, 'x', page);
  mprotect(pages + page, page, PROT_NONE);
  std::size_t size = 0;
  for (const void* argument : std::initializer_list<const void*>{nullptr, values, "unknown", pages + page - 3,
                                                                 pages + page, "twice", "twice"}) {
    EXPECT_EQ(cudaGetSymbolSize(&size, argument), cudaErrorInvalidSymbol);
    EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidSymbol);
  }
  EXPECT_TRUE(said_once("\"twice\" is ambiguous, for it names 'twice' in file"));
  munmap(pages, 2 * page);
}
