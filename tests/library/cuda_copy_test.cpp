#include "library/fixture.hpp"

TEST_F(Library, TheMemcpyFamilyHasCudasErrorCodes) {
  auto& taps = *in_files<float[4]>(2)[0];
  float host[5] = {1, 2, 3, 4, 5};
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 20), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 13), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, nullptr, 4), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_to_symbol(host, host, 4), cudaErrorInvalidSymbol);
  EXPECT_EQ(cuconst::memcpy_to_symbol(host, host, 0), cudaSuccess);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 0, cudaMemcpyHostToHost),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cuconst::memcpy_to_symbol(taps, host, 4, 0, cudaMemcpyDeviceToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::memcpy_from_symbol(host, taps, 4, 0, cudaMemcpyHostToDevice),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cuconst::memcpy_from_symbol_async(host, taps, 20), cudaErrorInvalidValue);
  EXPECT_EQ(cuconst::get(taps), (std::array<float, 4>{}));

  EXPECT_EQ(cuconst::memcpy_to_symbol(static_cast<const void*>(taps), host, 8, 4), cudaSuccess);
  EXPECT_EQ(cuconst::memcpy_from_symbol(host, taps, 16), cudaSuccess);
  EXPECT_EQ(host[2], 2);
}

TEST_F(Library, PinnedMemoryIsReadInStreamOrderByMemcpyAndAtOnceBySet) {
  for (const int count : {1, 20}) {
    boot({});
    const auto copies = in_files<std::array<int, 32>>(count);
    auto& pinned = *new (fake::new_memory(128, CU_MEMORYTYPE_HOST)) std::array<int, 32>(filled<32>(1));
    cuconst::set(*copies[0], pinned, stream);
    pinned = filled<32>(2);
    fake::finish_all();
    EXPECT_TRUE(all_are(copies, filled<32>(1)));

    fake::launch(stream, [&] { pinned = filled<32>(3); });
    ASSERT_EQ(cuconst::memcpy_to_symbol_async(*copies[0], &pinned, 128, 0, cudaMemcpyDefault, stream),
              cudaSuccess);
    fake::finish_all();
    EXPECT_TRUE(all_are(copies, filled<32>(3)));
  }
}

TEST_F(Library, GetNamesCopiesThatDisagreeButWaitsOutAWriteUnderWay) {
  const auto copies = in_files<int>(3);
  cuconst::set(*copies[0], 1, other);
  *on_device(*copies[0]) = 1;
  EXPECT_EQ(cuconst::get(*copies[1]), 1);
  *on_device(*copies[2]) = 2;
  EXPECT_ERROR("copies in file0.cu and file2.cu disagree", cuconst::get(*copies[1]));
}
