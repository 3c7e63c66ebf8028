// Checks on the message of a cuconst::error.
#pragma once

#include <gtest/gtest.h>

#include <cuconst/error.hpp>
#include <string>

template <class Action>
testing::AssertionResult fails_with(const std::string& part, Action action) {
  try {
    action();
  } catch (const cuconst::error& problem) {
    if (std::string(problem.what()).find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << problem.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_ERROR(part, ...) EXPECT_TRUE(fails_with(part, [&] { static_cast<void>(__VA_ARGS__); }))
