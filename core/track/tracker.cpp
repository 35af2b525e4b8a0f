#include "core/track/tracker.hpp"

#include <algorithm>
#include <utility>

#include "core/track/assignment.hpp"
#include "core/track/box_index.hpp"

namespace cudafilters {
namespace {

constexpr float kConfident = 0.5F;

/// Of intersection over union.
constexpr double kLeastOverlap = 0.1;

/// For a last try, in which a box may have moved by about one and a half times its size.
constexpr double kSearchGrowth = 0.5;

/// Of a box that many overlap, only the best count.
constexpr std::ptrdiff_t kMostCandidates = 8;

/// By these shares an extended box grows on each side, for each frame that it goes back.
constexpr double kGrowthWithVelocity = 0.03;
constexpr double kGrowthWithout = 0.15;

struct Placed {
  int index;
  std::uint32_t type;
  RealBox box;
};

/// For each of `seen`, the place of its partner in `expected`, which this sorts.
std::vector<int> pair_up(std::span<const Placed> seen, std::span<Placed> expected) {
  std::ranges::stable_sort(expected, {}, [](const Placed& track) { return track.box.left(); });
  std::vector<RealBox> boxes(expected.size());
  std::ranges::transform(expected, boxes.begin(), &Placed::box);
  const BoxIndex index(boxes);
  std::vector<std::vector<Candidate>> rows;
  rows.reserve(seen.size());
  for (const Placed& sighting : seen) {
    std::vector<Candidate> row = index.overlapping(sighting.box, kLeastOverlap);
    std::erase_if(
        row, [&](const Candidate& track) { return expected[track.column].type != sighting.type; });
    // A copy, since a crowded box may have had room for all the others.
    rows.emplace_back(row.begin(), row.begin() + std::min(std::ssize(row), kMostCandidates));
  }
  return assign(rows, static_cast<int>(expected.size()));
}

/// A point has to overlap itself too.
RealBox real_box_of(Rect box) {
  return RealBox::of({box.x, box.y, std::max(box.width, 1), std::max(box.height, 1)});
}

}  // namespace

TrackedFrame Tracker::follow(std::span<const Sighting> sightings, std::uint64_t time,
                             const TrackRule& rule) {
  TrackedFrame result{++frame_, {}, {}};
  std::erase_if(births_, [&](const Birth& birth) { return birth.frame < frame_ - rule.backfill; });
  const bool has_new_lines = std::exchange(lines_, rule.lines) != rule.lines;
  for (Track& track : tracks_) {
    track.motion.predict();
    ++track.missed;
    if (has_new_lines) track.sides.clear();
  }

  const std::vector<int> partners = match(sightings);
  for (std::size_t i = 0; i < sightings.size(); ++i) {
    const RealBox seen = real_box_of(sightings[i].box);
    const bool is_new = partners[i] == kUnassigned;
    if (is_new) {
      tracks_.push_back({{sightings[i], ++last_number_, false, time, time}, Motion(seen), 0, {}});
      births_.push_back({tracks_.back().last, frame_});
    }
    Track& track = is_new ? tracks_.back() : tracks_[partners[i]];
    track.last.sighting = sightings[i];
    track.last.last_seen = time;
    track.missed = 0;
    if (!is_new) {
      track.motion.correct(seen);
      note_velocity(track);
    }
    result.boxes.push_back(track.last);

    // Only sightings cross, or a thing that has stopped unseen would be counted.
    track.sides.resize(lines_.size());
    for (int line = 0; line < std::ssize(lines_); ++line) {
      const Crossing direction = track.sides[line].move_to(seen, lines_[line]);
      if (direction != Crossing::None) {
        result.crossings.push_back({line, track.last.track, sightings[i].type, direction});
      }
    }
  }
  bridge_missed(rule, result);
  return result;
}

void Tracker::extend_back(TrackedFrame& earlier, const TrackRule& rule) const {
  for (const Birth& birth : births_) {
    const auto age = static_cast<double>(birth.frame - earlier.number);
    if (age <= 0 || age > rule.backfill || earlier.boxes.size() >= kMostTracks) continue;
    // An early velocity is mostly a detector's jitter, so the box also stays where it was first
    // seen.
    const RealBox first = real_box_of(birth.first.sighting.box);
    const Point way{age * birth.velocity.x, age * birth.velocity.y};
    const RealBox grown =
        first.grown(age * (birth.has_velocity ? kGrowthWithVelocity : kGrowthWithout));
    const RealBox swept{{first.centre.x - way.x / 2, first.centre.y - way.y / 2},
                        grown.width + std::abs(way.x),
                        grown.height + std::abs(way.y)};
    TrackedBox box = birth.first;
    box.is_predicted = true;
    box.sighting.box = swept.within(rule.frame);
    if (box.sighting.box != Rect{}) earlier.boxes.push_back(box);
  }
}

void Tracker::end_tracks() {
  tracks_.clear();
  births_.clear();
}

std::vector<int> Tracker::match(std::span<const Sighting> sightings) const {
  std::vector<int> partners(sightings.size(), kUnassigned);
  std::vector<bool> is_taken(tracks_.size());
  const auto match_rest = [&](bool only_confident, double growth) {
    std::vector<Placed> seen;
    for (int i = 0; i < std::ssize(sightings); ++i) {
      const auto& [type, box, confidence] = sightings[i];
      const bool is_doubtful = confidence >= 0 && confidence < kConfident;
      if (partners[i] != kUnassigned || (only_confident && is_doubtful)) continue;
      seen.push_back({i, type, real_box_of(box).grown(growth)});
    }
    std::vector<Placed> expected;
    for (int i = 0; i < std::ssize(tracks_); ++i) {
      if (is_taken[i]) continue;
      expected.push_back({i, tracks_[i].last.sighting.type, tracks_[i].motion.box().grown(growth)});
    }
    const std::vector<int> pairs = pair_up(seen, expected);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      if (pairs[i] == kUnassigned) continue;
      partners[seen[i].index] = expected[pairs[i]].index;
      is_taken[expected[pairs[i]].index] = true;
    }
  };
  match_rest(true, 0);
  match_rest(false, 0);
  match_rest(false, kSearchGrowth);
  return partners;
}

void Tracker::note_velocity(const Track& track) {
  const auto birth = std::ranges::lower_bound(births_, track.last.track, {},
                                              [](const Birth& of) { return of.first.track; });
  if (birth == births_.end() || birth->first.track != track.last.track) return;
  const Point first = real_box_of(birth->first.sighting.box).centre;
  const Point latest = real_box_of(track.last.sighting.box).centre;
  const auto frames = static_cast<double>(frame_ - birth->frame);
  birth->velocity = {(latest.x - first.x) / frames, (latest.y - first.y) / frames};
  birth->has_velocity = true;
}

void Tracker::bridge_missed(const TrackRule& rule, TrackedFrame& result) {
  std::erase_if(tracks_, [&](const Track& track) {
    return track.missed > rule.max_age ||
           (track.missed > 0 && track.motion.box().within(rule.frame) == Rect{});
  });
  if (tracks_.size() > kMostTracks) {
    std::ranges::stable_sort(tracks_, {}, &Track::missed);
    tracks_.erase(tracks_.begin() + kMostTracks, tracks_.end());
  }
  for (const Track& track : tracks_) {
    if (track.missed == 0) continue;
    TrackedBox& box = result.boxes.emplace_back(track.last);
    box.sighting.box = track.motion.box().within(rule.frame);
    box.is_predicted = true;
  }
}

}  // namespace cudafilters
