// A relief that is complete, and waits in `.recto/relief` for the images and the next run.
#pragma once

#include <memory>

#include "host/relief/relief_mesh.hpp"
#include "pipeline/plan/kept_files.hpp"
#include "pipeline/relief/relief_request.hpp"
#include "pipeline/render/planned_relief.hpp"
#include "pipeline/render/render_task.hpp"

namespace recto {

struct KeptRelief {
  std::shared_ptr<const PlannedRelief> planned;
  ReliefMesh mesh;
  ReliefResult result;
  std::vector<std::string> warnings;
  int reduction = 1;
  std::uint64_t cells_hash = 0;
};

// Cuts it to `rings`, which are in the image's pixels, and then describes and simplifies it.
[[nodiscard]] KeptRelief keep_relief(FoundRelief found, const ReliefRequest& request,
                                     std::span<const Ring> rings, const KeptFiles& files,
                                     std::uint64_t key);

[[nodiscard]] std::optional<KeptRelief> kept_relief(const ReliefGrid& image, const KeptFiles& files,
                                                    std::uint64_t key);

// Its heights are in a file of their own.
[[nodiscard]] inline std::uint64_t key_of_cells(std::uint64_t key) { return ~key; }

}  // namespace recto
