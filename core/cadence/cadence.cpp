#include "core/cadence/cadence.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>

namespace cudafilters {
namespace {

/// Stands for what the first frame differs from.
constexpr float kUnknown = std::numeric_limits<float>::infinity();

/// Peaks up to this may always be coding noise. All limits are in 8-bit levels, and leave room for
/// H.264 at CRF 28.
constexpr float kQuiet = 8;

/// Whether a frame that differs by `small` repeats a picture that comes or goes by `step`. Coding
/// noise on a repeat may exceed slow motion elsewhere, so the steps next to it are the yardstick.
/// `ever_rests` says that some frame in sight is quiet.
bool is_repeat(const Difference& small, const Difference& step, bool ever_rests) {
  // A key frame renews the noise everywhere. What changes one place in every frame is no noise.
  const float most_noise = ever_rests ? 2 * kQuiet : std::min(kQuiet + 6 * small.mean, 2 * kQuiet);
  // The noise of a still scene comes and goes too, but between exact copies there is none.
  const float least_motion = small.fine_peak > 0 ? 6 : 0;
  return small.peak <= most_noise && step.peak > std::max(3 * small.peak, least_motion) &&
         step.fine_peak > 1.5F * small.fine_peak;
}

}  // namespace

Cadence::Cadence(std::int64_t first_frame)
    : next_frame_(first_frame), undecided_{{kUnknown, kUnknown, kUnknown}} {}

void Cadence::add(const Difference& difference) { undecided_.push_back(difference); }

std::int64_t Cadence::last_frame() const { return next_frame_ + std::ssize(undecided_) - 1; }

void Cadence::settle(std::int64_t frame) {
  const auto position = static_cast<double>(frame);
  while (!undecided_.empty() &&
         (next_frame_ <= frame + 1 || pictures_.back().position < position + 1)) {
    place_picture();
  }
  while (pictures_.size() > 1 && pictures_[1].position <= position) pictures_.pop_front();
}

Cadence::Moment Cadence::at(double position, double tolerance) const {
  const auto later =
      std::ranges::upper_bound(pictures_, position + tolerance, {}, &Picture::position);
  if (later == pictures_.begin()) return {*later, *later, 0};
  const Picture& earlier = *std::prev(later);
  if (later == pictures_.end()) return {earlier, earlier, 0};
  const double way = position - earlier.position;
  return {earlier, *later,
          way > tolerance ? static_cast<float>(way / (later->position - earlier.position)) : 0};
}

// The longest that qualifies, since a key frame within a hold looks like a small step.
int Cadence::hold_at(int start, bool ever_rests) const {
  const auto first = undecided_.begin() + start;
  const auto room = static_cast<int>(undecided_.end() - first) - 1;
  for (int hold = std::min(kLongestHold, room); hold > 1; --hold) {
    const auto repeats = [&](const Difference& frame) {
      return is_repeat(frame, *first, ever_rests) && is_repeat(frame, first[hold], ever_rests);
    };
    if (std::all_of(first + 1, first + hold, repeats)) return hold;
  }
  return 1;
}

// They stop at a hold whose end is not in sight.
std::vector<int> Cadence::visible_holds() const {
  const bool ever_rests = std::ranges::min(undecided_, {}, &Difference::peak).peak <= kQuiet;
  std::vector<int> holds;
  for (int start = 0; start + 1 < std::ssize(undecided_); start += holds.back()) {
    const auto first = undecided_.begin() + start;
    const auto end = first + std::min<std::ptrdiff_t>(kLongestHold + 1, undecided_.end() - first);
    const auto repeats = [&](const Difference& frame) {
      return is_repeat(frame, *first, ever_rests);
    };
    const bool follows_step = first->peak != kUnknown;
    if (follows_step && std::all_of(first + 1, end, repeats)) break;
    holds.push_back(hold_at(start, ever_rests));
  }
  return holds;
}

// A hold that stands alone, or is much longer than its neighbours, is a pause in the motion.
bool Cadence::is_in_cadence(std::span<const int> holds) const {
  const std::span<const int> later = holds.subspan(1);
  const bool has_company = (last_repeat_ && next_frame_ - *last_repeat_ < kLookahead) ||
                           std::ranges::any_of(later, [](int hold) { return hold > 1; });
  const int before = pictures_.empty() ? 1 : pictures_.back().hold;
  return has_company && holds[0] <= std::max(before, later.empty() ? 1 : later[0]) + 1;
}

std::optional<Cadence::Pattern> Cadence::find_pattern(std::span<const int> holds) {
  // Those between usual rates. Where several explain as much, the first is the likeliest.
  constexpr auto kPatterns = std::to_array<Pattern>({{1, 2},
                                                     {1, 3},
                                                     {1, 4},
                                                     {1, 5},
                                                     {1, 6},
                                                     {4, 5},
                                                     {2, 5},
                                                     {5, 6},
                                                     {2, 3},
                                                     {3, 4},
                                                     {3, 5},
                                                     {5, 12},
                                                     {3, 10}});
  // Two periods are evidence, and so is as much of a longer one as the lookahead shows.
  constexpr int kEnoughFrames = 12;
  std::optional<Pattern> best;
  int most_explained = 0;
  for (Pattern pattern : kPatterns) {
    int least = 0;
    int most = 0;
    int explained = 0;
    for (const int hold : holds) {
      pattern.step(hold);
      if (std::max(most, pattern.lag) - std::min(least, pattern.lag) >= pattern.pictures) break;
      least = std::min(least, pattern.lag);
      most = std::max(most, pattern.lag);
      explained += hold;
    }
    if (explained > most_explained && explained >= std::min(2 * pattern.frames, kEnoughFrames)) {
      best = Pattern{pattern.pictures, pattern.frames, -least};
      most_explained = explained;
    }
  }
  return best;
}

double Cadence::follow_pattern(std::span<const int> holds) {
  const bool is_first = pictures_.empty();
  if (pattern_) pattern_->step(pictures_.back().hold);
  if (pattern_ && !pattern_->fits()) pattern_.reset();

  // A start or a cut may fall anywhere in a hold, so only the holds after it tell the pattern.
  constexpr float kCutFactor = 4;
  const bool opens_scene = undecided_.front().mean > kCutFactor * last_change_;
  std::optional<Pattern> found =
      opens_scene && !holds.empty() ? find_pattern(holds.subspan(1)) : std::nullopt;
  if (found) {
    found->step_back(holds[0]);
    pattern_ = found;
    // Converters round either way, and the one thing known is that they start on a picture.
    if (is_first && found->fits()) first_pattern_ = *found;
    // Only at the start is there room for the part of a hold that is missing.
    if (!found->fits()) return is_first ? -std::max(found->delay(), 0.0) : 0;
  }
  if (!pattern_) pattern_ = find_pattern(holds);
  if (!pattern_) return 0;
  const bool is_as_first =
      pattern_->pictures == first_pattern_.pictures && pattern_->frames == first_pattern_.frames;
  return (is_as_first ? first_pattern_.delay() : 0) - pattern_->delay();
}

void Cadence::place_picture() {
  std::vector<int> holds = visible_holds();
  if (!holds.empty() && holds[0] > 1 && !is_in_cadence(holds)) holds.clear();
  const int hold = holds.empty() ? 1 : holds[0];

  // Where one pattern gives way to another, their pictures could otherwise change places.
  constexpr double kLeastStep = 0.25;
  double position = static_cast<double>(next_frame_) + follow_pattern(holds);
  if (!pictures_.empty()) position = std::max(position, pictures_.back().position + kLeastStep);
  pictures_.push_back({next_frame_, hold, position});

  last_change_ = undecided_.front().mean;
  undecided_.erase(undecided_.begin(), undecided_.begin() + hold);
  next_frame_ += hold;
  if (hold > 1) last_repeat_ = next_frame_ - 1;
}

}  // namespace cudafilters
