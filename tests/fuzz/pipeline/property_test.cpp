#include "tests/fuzz/mutations.hpp"

namespace recto::fuzz {
namespace {

TEST(ReadOrRefusedByName, JobsJournalsAndElements) { expect_to_bear_mutations("job", job, 300); }

}  // namespace
}  // namespace recto::fuzz
