// These tests run on a real GPU in test_gpu, where they are skipped without one, and on the
// simulated one in simulated_tests.
#pragma once

#include <gmock/gmock.h>

#include "host/base/file.hpp"
#include "pipeline/plan/card_codecs.hpp"
#include "tests/support/folders.hpp"

#define SKIP_WITHOUT_GPU()                                       \
  if (const GpuSurvey survey = find_gpus(); survey.gpus.empty()) \
  GTEST_SKIP() << "no GPU: " << survey.why_none

namespace recto::test {

class OnCuda : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu = make_cuda_backend(find_gpus().gpus.front());
  }

  std::filesystem::path save(const std::string& bytes) const {
    return folder.write("a.jpg", bytes);
  }

  static Image fetched(GpuWorkspace& workspace, ImageView on_card) {
    Image image(on_card.width, on_card.height, on_card.format);
    workspace.download(on_card, image.view());
    workspace.finish();
    return image;
  }

  TempFolder folder;
  std::unique_ptr<GpuBackend> gpu;
};

}  // namespace recto::test
