// The conformance suite runs on every backend: each compiled instruction set, which is skipped
// where the processor lacks it, and CUDA. That is a real GPU in test_kernels, where it is skipped
// without one, and the simulated one in simulated_tests.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "kernels/shared/backend.hpp"

namespace recto::test {

std::vector<std::string> backend_names();

class OnEveryBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;

  Backend& backend() { return *backend_; }
  // On the CPU without vector instructions, whatever the backend under test is.
  void in_plain_code(const std::function<void(Backend&)>& calls);

 private:
  std::unique_ptr<Backend> backend_;
};

// Keeps the largest `error` of this test under `name` in its report, for the docs, and returns it.
double record_worst(const std::string& name, double error);

}  // namespace recto::test

#define RUN_ON_EVERY_BACKEND(suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::ValuesIn(recto::test::backend_names()), \
                           [](const auto& backend) { return backend.param; })
