// Which variables count as copies of each other, and which are beyond judging.
#include "tool/observer/scripted_process.hpp"

namespace cuconst::tool::observer {
namespace {

class module_image_test : public scripted_process {
 protected:
  // Writes 1 to one module and launches the kernel of another, both made from these parts.
  std::string split_with(const std::string& variable, const std::string& body, const std::string& rest = "") {
    const std::string ptx = variable + "\n.visible .entry k() {" + body + " ret; }\n" + rest;
    set(load(ptx), 1);
    launch(load(ptx));
    return sightings();
  }

  const std::string global = ".global .align 4 .b8 v[8];";
  const std::string read_global = "ld.global.u32 %r1, [v];";
};

TEST_F(module_image_test, compares_with_the_initial_value) {
  EXPECT_EQ(split_with(".const .align 4 .b8 v[8] = {1, 0, 0, 0, 5};", "ld.const.u32 %r1, [v+4];"),
            "split 4:5>0;");
}

TEST_F(module_image_test, follows_a_device_variable_that_kernels_only_read) {
  EXPECT_EQ(split_with(global, read_global), "split 0:0>1;");
}

TEST_F(module_image_test, leaves_out_a_variable_that_any_kernel_writes) {
  EXPECT_EQ(split_with(global, read_global, ".entry w() { st.global.u32 [v], %r1; ret; }"), "");
}

TEST_F(module_image_test, leaves_out_managed_variables) {
  EXPECT_EQ(split_with(".global .attribute(.managed) .align 4 .b8 v[8];", read_global), "");
}

TEST_F(module_image_test, another_size_or_space_is_another_variable) {
  set(a, 1);
  launch(load(".const .align 4 .b8 v[12];\n.entry k() { ld.const.u32 %r1, [v]; ret; }"));
  launch(load(global + "\n.entry k() {" + read_global + " ret; }"));
  EXPECT_EQ(sightings(), "");
}

TEST_F(module_image_test, damaged_code_is_reported_and_not_judged) {
  set(a, 1);
  launch(load(".const .align 4 .b8 v[8"));
  EXPECT_EQ(sightings(), "");
  EXPECT_NE(read_journal(folder.path).unjudged.at(0).find("cut short"), std::string::npos);
}

TEST_F(module_image_test, the_linked_code_says_which_definition_of_a_template_was_kept) {
  const auto file_reading = [](const std::string& name) {
    return ".const .u32 " + name + ";\n.weak .entry k() { ld.const.u32 %r1, [" + name + "]; ret; }\n";
  };
  static std::array<ptx_image, 3> images;
  images[0].hold(file_reading("first"));
  images[1].hold(file_reading("second"));
  const std::array<std::uint64_t, 3> parts{images[0].wrapper.container, images[1].wrapper.container, 0};
  for (const std::string kept : {"first", "second"}) {
    images[2].hold(".const .u32 first;\n.const .u32 second;\n" + file_reading(kept));
    images[2].wrapper.version = fatbin_wrapper::of_device_link;
    images[2].wrapper.modules = reinterpret_cast<std::uint64_t>(parts.data());
    const auto link = module_image::of(&images[2].wrapper, log);
    const std::vector<kernel_read> reads = link->reads_of("k");
    ASSERT_EQ(reads.size(), 1);
    EXPECT_EQ(reads[0].variable->name, kept);
  }
}

TEST_F(module_image_test, keeps_a_copy_of_an_image_that_is_in_no_file) {
  const auto wrapped = module_image::of(std::make_unique<ptx_image>()->hold(constant_module), log);
  EXPECT_TRUE(wrapped->is_loaded_by_hand());
  EXPECT_EQ(wrapped->reads_of("k").size(), 1);
  EXPECT_EQ(module_image::of("of no known kind", log), nullptr);
}

// A fat binary of these entries, loaded as the driver API would.
std::unique_ptr<module_image> module_of(const std::vector<std::pair<std::uint16_t, std::string>>& entries,
                                        journal& log) {
  std::string container = fatbin_of(0, {}).substr(0, fatbin_header_size);
  for (const auto& [kind, content] : entries)
    container += fatbin_of(kind, bytes(content)).substr(fatbin_header_size);
  bytes(container).patch<std::uint64_t>(8, container.size() - fatbin_header_size);
  return module_image::of(container.data(), log);
}

TEST_F(module_image_test, a_use_that_does_not_show_its_kind_is_a_read_only_in_a_tile_kernel) {
  const std::string code = ".version 8.0\n.target sm_90\n" + global +
                           ".entry k() { mov.u64 %rd1, v; st.global.u64 [%rd2], %rd1; ret; }";
  EXPECT_EQ(module_of({{fatbin_entry::ptx, code}}, log)->reads_of("k").size(), 0);
  const auto tiles = module_of({{fatbin_entry::ptx, code}, {fatbin_entry::tile_code, "tiles"}}, log);
  ASSERT_EQ(tiles->reads_of("k").size(), 1);
  EXPECT_FALSE(tiles->reads_of("k")[0].certain);
}

TEST_F(module_image_test, launches_of_code_of_an_unknown_kind_are_not_judged) {
  const file unknown{handle_number(8), handle_number(9), 0};
  process.copies.load(unknown.library, module_of({{0x4000, "later"}}, log));
  call_with("cuLibraryGetKernel", &unknown.kernel, unknown.library, "k");
  launch(unknown);
  EXPECT_EQ(log.totals().judged_launches, 0);
  EXPECT_NE(read_journal(folder.path).unjudged.at(0).find("does not know"), std::string::npos);
}

TEST(callers, that_are_nvidias_libraries_are_known_behind_the_driver_and_the_runtime) {
  const auto is_nvidias = [](const char* caller) {
    return is_called_by_nvidia(
        {{"/a/libcupti.so.13"}, {"/a/libcuda.so.1"}, {"/a/libcudart.so.13"}, {caller}, {"/a/libcudnn.so.9"}});
  };
  EXPECT_TRUE(is_nvidias("/a/libcufft.so.12"));
  EXPECT_FALSE(is_nvidias("/a/app"));
}

}  // namespace
}  // namespace cuconst::tool::observer
