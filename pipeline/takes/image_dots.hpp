// The dots in image sequences and videos.
#pragma once

#include "pipeline/results/take_result.hpp"
#include "pipeline/takes/image_sequences.hpp"
#include "pipeline/takes/videos/dot_resampler.hpp"

namespace recto {

// Works in parallel, and hands on each image's dots in the order of the files. The last number in
// a file's name is its frame. An image that cannot be read has no dots, and is named in a warning.
// A video's frames are those of the sequences' clock, and damage in it is an Error.
SequenceResult find_sequence_dots(const ImageSequences& sequences, std::size_t folder,
                                  std::vector<std::string>& warnings, const DotSink& sink);

// As read_observations() reads a table without markers.
void read_image_dots(ImageSequences sequences, const ObservationOptions& options,
                     const BlockSink& sink);

}  // namespace recto
