#include "pipeline/plan/outcome.hpp"

namespace recto {

void Outcomes::set(std::size_t index, Outcome outcome) {
  statuses_.at(index) = outcome.status;
  findings_.erase(index);
  if (outcome.findings) findings_.emplace(index, std::move(*outcome.findings));
  row_numbers_[index] = 0;
  if (outcome.reason.empty() && outcome.outputs.empty() && outcome.codecs == CodecCounts()) return;
  const auto& [by_cpu, by_kernels, by_hardware, encoded_by_cpu, encoded_by_gpu] = outcome.codecs;
  rows_.add(PackedRow().put(outcome.reason, by_cpu, by_kernels, by_hardware, encoded_by_cpu,
                            encoded_by_gpu, outcome.outputs));
  row_numbers_[index] = rows_.size();
}

const Outcome Outcomes::operator[](std::size_t index) const {
  Outcome outcome{statuses_.at(index)};
  if (const auto own = findings_.find(index); own != findings_.end())
    outcome.findings = own->second;
  if (row_numbers_[index] == 0) return outcome;
  auto& [by_cpu, by_kernels, by_hardware, encoded_by_cpu, encoded_by_gpu] = outcome.codecs;
  rows_[row_numbers_[index] - 1].take(outcome.reason, by_cpu, by_kernels, by_hardware,
                                      encoded_by_cpu, encoded_by_gpu, outcome.outputs);
  return outcome;
}

}  // namespace recto
