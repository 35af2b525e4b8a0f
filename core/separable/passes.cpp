#include "core/separable/passes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace cudafilters {
namespace {

double gain_of(std::span<const Stage> stages) {
  double gain = 1;
  for (const Stage& stage : stages) gain *= stage.x->gain() * stage.y->gain();
  return gain;
}

/// In levels of the result, a lone stage may err by what rounding and the plan leave of one level.
/// A pyramid approximates more, and only its two full-size stages gain by erring.
double allowed_error(const PlanePlan& plan, std::size_t index) {
  const std::span<const Stage> stages = plan.stages;
  const std::span<const Stage> later = stages.subspan(index + 1);
  if (index > 0 && !later.empty()) return 0;
  const float least_gain = plan.epilogue.plain_channel != Epilogue::kNone ? 1 : 0;
  const double growth = std::max(std::abs(plan.epilogue.gain), least_gain) *
                        std::abs(plan.epilogue.weight) * gain_of(later) * plan.later_gain;
  if (stages.size() > 1) return 0.13 / growth;
  return (plan.exact ? 0.49 : 0.35) / growth;
}

Sink final_sink(const Epilogue& epilogue, const Plane& source, const Plane& target,
                const Plane& unrounded) {
  const bool reads_input = epilogue.input_weight != 0 || epilogue.kept_channel != Epilogue::kNone;
  const bool has_slot = std::ranges::max(epilogue.slots) != Epilogue::kNone;
  return {target, reads_input ? source : Plane{}, has_slot ? unrounded : Plane{}, epilogue};
}

}  // namespace

Blend Sink::blend() const {
  Blend result;
  for (int i = 0; i < kMaxChannels; ++i) {
    const bool kept = i % target.channels == epilogue.kept_channel;
    const bool plain = i % target.channels == epilogue.plain_channel;
    const float gain = plain ? 1 : epilogue.gain;
    result.scale[i] = kept ? 0 : gain * epilogue.weight;
    result.input_scale[i] = kept ? 1 : gain * epilogue.input_weight;
    result.offset[i] = kept || plain ? 0 : epilogue.offset;
  }
  return result;
}

bool Sink::is_plain() const {
  return input.data == nullptr && unrounded.data == nullptr &&
         epilogue.gain * epilogue.weight == 1 && epilogue.offset == 0;
}

Leased<std::vector<Round>> lay_out_passes(const SeparablePlan& plan, const Picture& source,
                                          const Picture& target, const Plane& unrounded,
                                          BlockPool& memory) {
  std::size_t bytes = 0;
  std::vector<Round> rounds;
  for (int i = 0; i < source.plane_count(); ++i) {
    rounds.resize(std::max(rounds.size(), plan[i].stages.size()));
    for (std::size_t k = 0; k + 1 < plan[i].stages.size(); ++k) {
      bytes += aligned_plane(plan[i].stages[k].out_size(), kFloatSample, source.planes[i].channels)
                   .bytes();
    }
  }
  for (Round& round : rounds) round.reserve(source.plane_count());
  const Lease<std::byte> between = memory.lease<std::byte>(bytes);
  std::byte* room = between.get();

  for (int i = 0; i < source.plane_count(); ++i) {
    const std::span<const Stage> stages = plan[i].stages;
    const Epilogue& epilogue = plan[i].epilogue;
    const std::optional<AlphaLayout>& weights = plan[i].weights;
    const int weight_channel = weights ? weights->channel.index : kNoChannel;
    Plane from = source.planes[i];
    for (std::size_t k = 0; k < stages.size(); ++k) {
      Sink sink;
      if (k + 1 == stages.size()) {
        sink = final_sink(epilogue, source.planes[i], target.planes[i], unrounded);
        sink.weight_channel = weight_channel;
      } else {
        sink.target = aligned_plane(stages[k].out_size(), kFloatSample, from.channels);
        sink.target.data = room;
        room += sink.target.bytes();
      }
      // The large stages at either end of a shallower pyramid join those of the deepest.
      rounds[2 * k < stages.size() ? k : k + rounds.size() - stages.size()].push_back(
          {.stage = stages[k],
           .source = from,
           .sink = sink,
           .bound = source.format->sample.max_level() * gain_of(stages.first(k)),
           .allowed_error = unrounded.data != nullptr ? 0 : allowed_error(plan[i], k),
           .weight_channel = k == 0 ? weight_channel : kNoChannel});
      from = sink.target;
    }
  }
  return {std::move(rounds), between};
}

}  // namespace cudafilters
