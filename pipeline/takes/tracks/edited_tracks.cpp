#include "pipeline/takes/tracks/edited_tracks.hpp"

namespace recto {

Tracks apply_edits(const Take&, Tracks tracks, WorkContext&) { return tracks; }

}  // namespace recto
