// libjpeg's decompressor on a File, made strict: where it would fill in grey, this throws.
//
// Errors are thrown through libjpeg's frames, which have unwind tables on every 64-bit Linux ABI
// and own nothing that jpeg_destroy does not free.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "host/base/file.hpp"

namespace recto {

class JpegDecoder {
 public:
  static constexpr std::size_t buffer_bytes = 128 << 10;

  // Reads the header, and keeps the segments with this marker if it is not 0.
  explicit JpegDecoder(const File& file, int saved_marker = 0);
  // For a tile or strip of a TIFF, whose tables may be kept apart.
  JpegDecoder(const File& file, std::uint64_t offset, std::span<const JOCTET> tables);
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  const File& file() const { return file_; }
  j_decompress_ptr get() { return &state_; }
  j_decompress_ptr operator->() { return &state_; }

  // The rest of each saved segment that starts so.
  std::vector<std::string_view> segments_after(std::string_view prefix) const;

  // Of the next byte that libjpeg will read.
  std::uint64_t offset() const { return next_offset_ - source_.bytes_in_buffer; }

  // Takes that byte from libjpeg. EOF after the last.
  int next_byte() {
    if (source_.bytes_in_buffer == 0 && !fill_buffer()) return EOF;
    --source_.bytes_in_buffer;
    return *source_.next_input_byte++;
  }

  // Baseline, of one scan, and grey or YCbCr with two chroma planes that are sampled alike.
  bool suits_gpu();

  // What even a blank picture of this size takes.
  std::uint64_t least_coded_bytes() const;

  // Whether the scans that have begun give every bit of every coefficient.
  bool has_all_scans() const;

  void start();
  // Passes over at most this many rows more cheaply than by reading them, and says how many.
  int skip_rows(int count);
  // After the last row: checks the rest of the file.
  void finish();

  // For a caller that decodes the one scan by itself. It checks the tables, and supplies the
  // standard ones where a file has none.
  void complete_tables();

  // Decodes the picture as if it began at this row of units, with the blocks that `read_unit`
  // gives.
  void start_from(int rows_above, std::function<void(JBLOCKROW*)> read_unit);

 private:
  static JpegDecoder& of(void* client_data) { return *static_cast<JpegDecoder*>(client_data); }
  void create();
  void connect_source();
  void follow_progress() const;
  bool fill_buffer();
  void skip(std::size_t count);
  void check_warning() const;
  bool is_padding(std::size_t count, int marker) const;
  [[noreturn]] void fail() const;

  // In jpeg_blocks.cpp. `decode_unit` puts the scan's next unit into its blocks.
  void take_blocks_from(std::function<void(JBLOCKROW*)> decode_unit);
  void decode_when_fetched();
  void decode_all_scans();
  void decode_unit_row();

  const File& file_;
  std::unique_ptr<JOCTET[]> buffer_ = std::make_unique_for_overwrite<JOCTET[]>(buffer_bytes);
  std::uint64_t next_offset_ = 0;
  bool started_ = false;
  std::function<void(JBLOCKROW*)> decode_unit_;  // Empty where libjpeg decodes by itself.
  std::vector<jvirt_barray_ptr> arrays_;         // The blocks of each component.
  bool holds_one_row_ = false;
  JDIMENSION unit_row_ = 0;           // The next of the scan.
  jpeg_memory_mgr library_memory_{};  // The methods that were replaced.
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct state_{};
  std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> destroy_{
      &state_, jpeg_destroy_decompress};
};

}  // namespace recto
