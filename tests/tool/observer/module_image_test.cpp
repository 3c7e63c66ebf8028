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

TEST_F(module_image_test, only_the_runtimes_images_are_followed) {
  EXPECT_EQ(module_image::of(".version 8.0", log), nullptr);
  EXPECT_EQ(module_image::of(std::make_unique<ptx_image>()->hold(constant_module), log), nullptr);
}

}  // namespace
}  // namespace cuconst::tool::observer
