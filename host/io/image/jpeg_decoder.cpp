#include "host/io/image/jpeg_decoder.hpp"

#include <jerror.h>

#include <algorithm>
#include <array>
#include <functional>
#include <new>
#include <string>

#include "host/base/stop.hpp"
#include "host/io/image/careful_jpeg.hpp"
#include "host/io/image/file_reader.hpp"
#include "host/io/image/lost_sectors.hpp"

namespace recto {
namespace {

constexpr std::size_t header_read_bytes = 4 << 10;
// Encoders write about ten scans. Each costs a pass over the picture, however few bytes it has.
constexpr int max_scans = 500;

}  // namespace

JpegDecoder::JpegDecoder(const File& file, int saved_marker) : file_(file) {
  create();
  if (saved_marker != 0) jpeg_save_markers(&state_, saved_marker, 0xFFFF);
  jpeg_read_header(&state_, TRUE);
}

JpegDecoder::JpegDecoder(const File& file, std::uint64_t offset, std::span<const JOCTET> tables)
    : file_(file) {
  create();
  if (!tables.empty()) {
    source_.next_input_byte = tables.data();
    source_.bytes_in_buffer = tables.size();
    jpeg_read_header(&state_, FALSE);
    source_.bytes_in_buffer = 0;
  }
  next_offset_ = offset;
  jpeg_read_header(&state_, TRUE);
}

void JpegDecoder::create() {
  state_.client_data = this;
  state_.err = jpeg_std_error(&errors_);
  errors_.error_exit = [](j_common_ptr state) { of(state->client_data).fail(); };
  errors_.emit_message = [](j_common_ptr state, int level) {
    if (level < 0) of(state->client_data).check_warning();
  };
  jpeg_create_decompress(&state_);
  state_.progress = &progress_;
  progress_.progress_monitor = [](j_common_ptr state) { of(state->client_data).follow_progress(); };
  connect_source();
}

// For each row of units.
void JpegDecoder::follow_progress() const {
  throw_if_stopped();
  if (state_.input_scan_number > max_scans) throw_damaged(file_, "too many scans");
}

void JpegDecoder::connect_source() {
  state_.src = &source_;
  source_.init_source = source_.term_source = [](j_decompress_ptr) {};
  source_.resync_to_restart = jpeg_resync_to_restart;
  source_.fill_input_buffer = [](j_decompress_ptr state) -> boolean {
    JpegDecoder& self = of(state->client_data);
    if (!self.fill_buffer()) throw_truncated(self.file_);
    return TRUE;
  };
  source_.skip_input_data = [](j_decompress_ptr state, long count) {
    of(state->client_data).skip(std::max(count, 0L));
  };
}

bool JpegDecoder::fill_buffer() {
  if (started_) throw_if_stopped();
  source_.next_input_byte = buffer_.get();
  source_.bytes_in_buffer =
      file_.read_at(next_offset_, buffer_.get(), started_ ? buffer_bytes : header_read_bytes);
  next_offset_ += source_.bytes_in_buffer;
  return source_.bytes_in_buffer > 0;
}

void JpegDecoder::skip(std::size_t count) {
  const std::size_t buffered = std::min(count, source_.bytes_in_buffer);
  source_.next_input_byte += buffered;
  source_.bytes_in_buffer -= buffered;
  next_offset_ += count - buffered;
}

std::vector<std::string_view> JpegDecoder::segments_after(std::string_view prefix) const {
  std::vector<std::string_view> segments;
  for (jpeg_saved_marker_ptr saved = state_.marker_list; saved != nullptr; saved = saved->next) {
    const std::string_view bytes(reinterpret_cast<const char*>(saved->data), saved->data_length);
    if (bytes.starts_with(prefix)) segments.push_back(bytes.substr(prefix.size()));
  }
  return segments;
}

std::uint64_t JpegDecoder::least_coded_bytes() const {
  if (state_.arith_code) return 0;
  std::uint64_t blocks = 0;
  for (const jpeg_component_info& plane : std::span(state_.comp_info, state_.num_components)) {
    blocks += std::uint64_t{plane.width_in_blocks} * plane.height_in_blocks;
  }
  // Each has a code for its DC coefficient, and unless it is progressive, one more at least.
  return blocks * (state_.progressive_mode ? 1 : 2) / 8;
}

bool JpegDecoder::has_all_scans() const {
  for (int index = 0; index < state_.num_components; ++index) {
    // libjpeg attaches a component's table at its first scan.
    if (state_.comp_info[index].quant_table == nullptr) return false;
    if (state_.progressive_mode && std::ranges::any_of(state_.coef_bits[index], std::identity())) {
      return false;
    }
  }
  return true;
}

void JpegDecoder::start() {
  if (state_.arith_code || has_ordinary_scans(file_, offset())) {
    complete_tables();
  } else {
    take_blocks_from(std::bind_front(&CarefulJpeg::decode, std::make_shared<CarefulJpeg>(*this)));
  }
  if (!has_all_scans()) throw_truncated(file_);
}

// One row fewer, because libjpeg does not look at the data when it skips to the very end. Our own
// decoders must see every block.
int JpegDecoder::skip_rows(int count) {
  return count > 1 && !decode_unit_ ? int(jpeg_skip_scanlines(&state_, count - 1)) : 0;
}

void JpegDecoder::finish() {
  if (!decode_unit_) jpeg_finish_decompress(&state_);
}

void JpegDecoder::complete_tables() {
  started_ = true;
  state_.dct_method = JDCT_ISLOW;
  jpeg_start_decompress(&state_);
}

void JpegDecoder::start_from(int rows_above, std::function<void(JBLOCKROW*)> read_unit) {
  state_.image_height -= rows_above * state_.max_v_samp_factor * DCTSIZE;
  state_.total_iMCU_rows -= rows_above;
  for (jpeg_component_info& plane : std::span(state_.comp_info, state_.num_components)) {
    plane.height_in_blocks -= rows_above * plane.v_samp_factor;
    plane.downsampled_height -= rows_above * plane.v_samp_factor * DCTSIZE;
  }
  take_blocks_from(std::move(read_unit));
}

void JpegDecoder::check_warning() const {
  switch (errors_.msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_BOGUS_ICC:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:  // Some phones leave zeros in the unused fields of a scan's header.
      return;
    case JWRN_EXTRANEOUS_DATA:
      if (!started_ || is_padding(errors_.msg_parm.i[0], errors_.msg_parm.i[1])) return;
      break;
    default:
      break;
  }
  fail();
}

// Bytes left over after the last block of a scan are a camera's padding, or the sign that damage
// made the decoder count too many blocks. Padding is zeros, or a word at most before a restart.
bool JpegDecoder::is_padding(std::size_t count, int marker) const {
  if (is_restart(marker) && count <= 4) return true;
  // The decoder reads up to 8 bytes ahead, so padding may begin that much earlier. Zeros that go
  // further back were decoded as picture: they stand where data was lost.
  constexpr std::size_t look_back = 32;
  const std::uint64_t end = offset();
  if (count > buffer_bytes || end < count + look_back) return false;
  std::string bytes(count + look_back, '\0');
  file_.read_at(end - bytes.size(), bytes.data(), bytes.size());
  const std::size_t last_data = bytes.find_last_not_of(std::string_view("\0\xFF", 2));
  return last_data <= look_back;
}

void JpegDecoder::fail() const {
  if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (errors_.msg_code == JERR_BAD_PRECISION) throw_unsupported(file_, "JPEGs of over 8 bits");
  if (errors_.msg_code == JERR_SOF_UNSUPPORTED) {
    throw_unsupported(file_, "lossless or hierarchical JPEGs");
  }
  std::array<char, JMSG_LENGTH_MAX> message{};
  errors_.format_message(reinterpret_cast<j_common_ptr>(destroy_.get()), message.data());
  throw_damaged(file_, message.data());
}

}  // namespace recto
