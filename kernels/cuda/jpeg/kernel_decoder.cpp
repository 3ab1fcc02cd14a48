#include "kernels/cuda/jpeg/kernel_decoder.hpp"

#include <algorithm>
#include <numeric>

namespace recto {
namespace {

// An 8-bit picture has no value of over 11 bits.
CodeStep step_of(int code_bits, int symbol, bool is_dc) {
  const int value_bits = symbol & 15, zeros = symbol >> 4;
  if (value_bits > 11) return CodeStep::of(code_bits, 0, CodeStep::bad_code);
  const bool ends_block = !is_dc && value_bits == 0 && zeros != 15;
  return CodeStep::of(code_bits, value_bits, ends_block ? CodeStep::end_of_block : zeros + 1);
}

CodeTable table_of(const HuffmanCode& code, bool is_dc) {
  CodeTable table{};
  table.by_rank[256] = CodeStep::of(16, 0, CodeStep::bad_code);
  int next = 0, rank = 0;
  for (int bits = 1; bits <= 16; ++bits, next *= 2) {
    const int spare = CodeTable::lookup_bits - bits;
    for (int i = 0; i < code.counts[bits - 1]; ++i, ++next, ++rank) {
      const CodeStep step = table.by_rank[rank] = step_of(bits, code.symbols[rank], is_dc);
      if (spare >= 0) std::fill_n(table.by_prefix + (next << spare), 1 << spare, step);
    }
    if (spare >= 0) continue;
    table.ends[-spare - 1] = next << (16 - bits);
    table.to_rank[-spare - 1] = rank - next;
  }
  return table;
}

ScanTables tables_of(const JpegHeader& header, bool dequantises) {
  ScanTables tables{};
  for (std::size_t i = 0; i < header.components.size(); ++i) {
    const JpegComponent& component = header.components[i];
    tables.codes[i][0] = table_of(component.dc, true);
    tables.codes[i][1] = table_of(component.ac, false);
    for (int along = 0; along < 64; ++along) {
      const std::uint16_t place = block_places[along];
      tables.quantisers[i][along] = {place,
                                     dequantises ? component.quantisers[place] : std::uint16_t{1}};
    }
  }
  return tables;
}

bool has_one_code(const JpegHeader& header) {
  const JpegComponent& first = header.components.front();
  return std::ranges::all_of(header.components, [&](const JpegComponent& component) {
    return component.dc == first.dc && component.ac == first.ac;
  });
}

void check_pass(cudaError_t status) { check_cuda(status, "starting the JPEG decoder"); }

}  // namespace

std::vector<ImageView> new_planes(const JpegHeader& header, CardMemory& memory) {
  std::vector<ImageView> planes;
  for (std::size_t i = 0; i < header.components.size(); ++i) {
    const ChromaStep step = i == 0 ? ChromaStep() : header.chroma();
    planes.push_back(memory.padded_image(parts_of(header.width, step.x),
                                         parts_of(header.height, step.y), {1, 1}));
  }
  return planes;
}

KernelDecoder::KernelDecoder(const JpegHeader& header, std::span<const std::uint8_t> file, Bus& bus,
                             CardMemory& memory)
    : header_(header), bus_(bus), memory_(memory) {
  const std::span<const std::uint8_t> coded = file.subspan(header.scan_offset);
  scan_.byte_count = coded.size();
  auto* const bytes = memory.take<std::uint8_t>(std::size_t{scan_.chunk_count()} * chunk_bytes);
  check_cuda(cudaMemcpyAsync(bytes, coded.data(), coded.size(), cudaMemcpyHostToDevice,
                             bus.stream().get()),
             "copying a photo to it");
  scan_.bytes = bytes;
  const ScanTables tables = tables_of(header, true);
  scan_.tables = bus.upload(&tables, 1, memory);
  scan_.findings = bus.upload(&findings_, 1, memory);
  lay_out();
  find_blocks();
  bus.download(scan_.findings, 1, &findings_);
  bus.finish();
}

void KernelDecoder::lay_out() {
  const JpegComponent& luma = header_.components.front();
  const int across = parts_of(header_.width, 8 * luma.blocks_across);
  const int down = parts_of(header_.height, 8 * luma.blocks_down);
  for (const JpegComponent& component : header_.components) {
    const int number = int(planes_.size());
    planes_.push_back({.blocks_across = across * component.blocks_across,
                       .blocks_down = down * component.blocks_down,
                       .unit_across = component.blocks_across,
                       .unit_down = component.blocks_down,
                       .first_block = int(scan_.unit_blocks),
                       .component = number});
    for (int i = 0; i < component.blocks_across * component.blocks_down; ++i) {
      scan_.unit_components |= number << 2 * scan_.unit_blocks++;
    }
  }
  const int units = across * down;
  const int segment_units = header_.restart_interval > 0 ? header_.restart_interval : units;
  scan_.block_count = units * scan_.unit_blocks;
  scan_.segment_blocks = segment_units * scan_.unit_blocks;
  scan_.segment_count = parts_of(units, segment_units);

  const std::size_t groups = scan_.most_groups(), pieces = groups * group_pieces;
  scan_.chunk_tallies = memory_.take<Tally>(scan_.chunk_count());
  scan_.words = memory_.take<unsigned>(scan_.byte_count / 4 + spare_words);
  scan_.segment_ends = memory_.take<unsigned>(scan_.segment_count);
  scan_.entries = memory_.take<unsigned>(pieces);
  scan_.group_exits = memory_.take<unsigned>((1 + sync_launches) * groups);
  scan_.piece_tallies = memory_.take<Tally>(pieces);
  scan_.group_tallies = memory_.take<Tally>(groups);
  scan_.block_starts = memory_.take<BlockStart>(scan_.block_count);
}

void KernelDecoder::find_blocks() {
  cudaStream_t stream = bus_.stream().get();
  check_pass(launch_marker_count(scan_, stream));
  check_pass(launch_prefix_sum(scan_.chunk_tallies, scan_.chunk_count(), stream));
  check_pass(launch_unstuffing(scan_, stream));
  Scan settling = scan_;
  if (has_one_code(header_)) settling.unit_blocks = 1;
  for (int turn = 0; turn < sync_launches; ++turn) check_pass(launch_sync(settling, turn, stream));
  check_pass(launch_slow_sync(settling, stream));
  check_pass(launch_prefix_sum(scan_.group_tallies, scan_.most_groups(), stream));
  if (settling.unit_blocks != scan_.unit_blocks) {
    check_pass(launch_phasing(scan_, stream));
    check_pass(launch_prefix_sum(scan_.group_tallies, scan_.most_groups(), stream));
  }
  check_pass(launch_indexing(scan_, stream));
}

bool KernelDecoder::is_flawless() const {
  return findings_.whole_segments == scan_.segment_count && findings_.has_bad_code == 0;
}

SyncEffort KernelDecoder::effort() const {
  return {parts_of(findings_.bits, piece_bits), findings_.walks,
          std::reduce(std::begin(findings_.rounds), std::end(findings_.rounds)),
          findings_.slow_groups};
}

void KernelDecoder::decode_into(std::span<const ImageView> planes) {
  for (ScanPlane plane : planes_) {
    const ImageView& samples = planes[plane.component];
    plane.samples = {const_cast<std::uint8_t*>(samples.data), 0, 0, samples.stride};
    check_pass(launch_blocks(scan_, plane, bus_.stream().get()));
  }
}

std::vector<std::int16_t> KernelDecoder::coefficients() {
  const ScanTables tables = tables_of(header_, false);
  scan_.tables = bus_.upload(&tables, 1, memory_);
  std::vector<std::int16_t> coefficients(std::size_t{64} * scan_.block_count);
  auto* const on_card = memory_.take<std::int16_t>(coefficients.size());
  for (ScanPlane plane : planes_) {
    plane.coefficients = on_card;
    check_pass(launch_blocks(scan_, plane, bus_.stream().get()));
  }
  bus_.download(on_card, coefficients.size(), coefficients.data());
  bus_.finish();
  return coefficients;
}

}  // namespace recto
