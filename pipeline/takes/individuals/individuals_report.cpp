#include "pipeline/takes/individuals/individuals_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"
#include "pipeline/results/take_result.hpp"

namespace recto {
namespace {

IndividualsResult result_of(const Roster& roster, const NamedIdentities& identities) {
  constexpr std::size_t most_listed = 100;
  constexpr std::int64_t fewest_frames = 5;
  const identity::Cast& cast = identities.found.cast;
  IndividualsResult result;
  for (std::size_t at = 0; at < cast.individuals.size(); ++at) {
    result.individuals.push_back({identities.names[at], cast.individuals[at].frames});
  }
  for (const auto& [span, frames, views] : cast.bystanders) {
    if (frames >= fewest_frames)
      result.bystanders.push_back({span.first, span.last, frames, views});
  }
  std::ranges::stable_sort(result.bystanders, std::greater(), &BystanderResult::frames);
  result.bystanders.resize(std::min(result.bystanders.size(), most_listed));
  for (const identity::Piece& piece : identities.found.tracking.pieces) {
    if (piece.individual == identity::nobody) {
      result.left_out_detections += piece.frames;
    } else if (roster.owners[piece.label].naming == Roster::Naming::named &&
               cast.individuals[piece.individual].label != piece.label) {
      result.renamed_detections += piece.frames;
    }
  }
  return result;
}

void warn_of_bystanders(const IndividualsResult& result, std::vector<std::string>& warnings) {
  std::vector<std::string> phrases;
  for (const BystanderResult& own : result.bystanders) {
    phrases.push_back(fmt::format("one in frames {} to {} ({} cameras)", own.first_frame,
                                  own.last_frame, own.cameras));
  }
  if (phrases.empty()) return;
  warnings.push_back(fmt::format(
      "not solved, as bystanders whom few cameras or frames show: {}. To keep the best seen of "
      "them, set individuals = {}.",
      list_in_words(phrases, "and", 5), result.individuals.size() + 1));
}

void warn_of_strays(const Take& take, const Roster& roster, const NamedIdentities& identities,
                    std::vector<std::string>& warnings) {
  std::map<std::pair<int, int>, std::int64_t> frames;
  for (const identity::Piece& piece : identities.found.tracking.pieces) {
    if (piece.individual != identity::nobody ||
        roster.owners[piece.label].naming != Roster::Naming::named) {
      continue;
    }
    frames[{piece.camera, piece.label}] += piece.frames;
  }
  std::vector<std::string> phrases;
  for (const auto& [key, count] : frames) {
    phrases.push_back(
        fmt::format(R"("{}" in {} ({}))", roster.owners[key.second].name,
                    take.sources[identities.sources[key.first]].path.filename().string(),
                    counted(count, "frame")));
  }
  if (phrases.empty()) return;
  warnings.push_back(fmt::format("not solved, as detections of none of the individuals: {}.",
                                 list_in_words(phrases)));
}

void warn_of_cameras(const Take& take, const identity::Identities& found,
                     std::vector<std::string>& warnings) {
  std::int64_t longest = 0;
  for (const identity::Individual& own : found.cast.individuals)
    longest = std::max(longest, own.frames);
  for (std::size_t camera = 0; camera < found.unexplained_frames.size(); ++camera) {
    const std::int64_t frames = found.unexplained_frames[camera];
    if (frames < std::max<std::int64_t>(longest / 20, 10)) continue;
    warnings.push_back(fmt::format(
        "camera \"{}\" is not used in {} frames, where nobody in it fits the other cameras. Unless "
        "it shows only bystanders there, check its timing and its calibration.",
        (*take.cameras)[camera].name, frames));
  }
}

void warn_of_returns(const NamedIdentities& identities, std::vector<std::string>& warnings) {
  std::vector<std::string> phrases;
  for (const auto& [individual, frame] : identities.found.cast.doubts) {
    phrases.push_back(fmt::format(R"("{}" from frame {})", identities.names[individual], frame));
  }
  if (phrases.empty()) return;
  warnings.push_back(
      fmt::format("several of like build were out of sight at once, so check who came back: {}.",
                  list_in_words(phrases)));
}

}  // namespace

void report_individuals(const Take& take, const Roster& roster, const NamedIdentities& identities,
                        Findings& findings) {
  const IndividualsResult result = result_of(roster, identities);
  findings.result.edit<TakeResult>().individuals = result;
  if (!take.settings.individuals.count) warn_of_bystanders(result, findings.warnings);
  warn_of_strays(take, roster, identities, findings.warnings);
  warn_of_cameras(take, identities.found, findings.warnings);
  warn_of_returns(identities, findings.warnings);
  doubt_count(take, result.individuals.size(), findings.warnings);
}

void doubt_count(const Take& take, std::size_t found, std::vector<std::string>& warnings) {
  const std::optional<int> wanted = take.settings.individuals.count;
  if (!wanted || std::size_t(*wanted) == found) return;
  warnings.push_back(fmt::format("`individuals` is {}, but the take has {}.", *wanted, found));
}

}  // namespace recto
