#include "tests/kernels/backends.hpp"

#include <algorithm>
#include <map>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace recto::test {

double record_worst(const std::string& name, double error) {
  static std::map<std::pair<const testing::TestInfo*, std::string>, double> worst;
  double& so_far = worst[{testing::UnitTest::GetInstance()->current_test_info(), name}];
  so_far = std::max(so_far, error);
  testing::Test::RecordProperty(name, std::to_string(so_far));
  return error;
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names = instruction_sets();
  std::ranges::copy(missing_instruction_sets(), std::back_inserter(names));
  names.emplace_back("Cuda");
  return names;
}

void OnEveryBackend::SetUp() {
  if (GetParam() == "Cuda") {
    const GpuSurvey survey = find_gpus();
    if (survey.gpus.empty()) GTEST_SKIP() << "no GPU: " << survey.why_none;
    backend_ = make_cuda_backend(survey.gpus.front());
  } else {
    if (std::ranges::count(missing_instruction_sets(), GetParam()) > 0)
      GTEST_SKIP() << "this processor lacks " << GetParam();
    use_instruction_set(GetParam());
    backend_ = make_cpu_backend();
    ASSERT_EQ(backend_->name(), "cpu (" + GetParam() + ")");
  }
}

void OnEveryBackend::in_plain_code(const std::function<void(Backend&)>& calls) {
  use_instruction_set("");
  use_instruction_set(instruction_sets().back());
  calls(*make_cpu_backend());
  use_instruction_set(GetParam() == "Cuda" ? "" : GetParam());
}

void OnEveryBackend::TearDown() { use_instruction_set(""); }

}  // namespace recto::test
