#include "gst/elements/interp/frame_pair.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/flow/depth.hpp"
#include "core/flow/operator.hpp"
#include "gst/memory/paired_alpha.hpp"
#include "gst/meta/carry.hpp"
#include "gst/meta/results.hpp"

namespace cudafilters {
namespace {

Effort effort_for(const PictureSettings& settings) {
  if (settings.flow_source == FlowSource::Meta) return kGivenFlow;
  constexpr std::array kEfforts{kFastEffort, kBalancedEffort, kBestEffort};
  Effort effort = kEfforts.at(static_cast<std::size_t>(settings.preset));
  if (settings.mode != InterpMode::Flow) effort.scales = 1;
  return effort;
}

/// Empty if the box lies outside.
Rect part_within(Rect box, Size frame) {
  const Rect part = Placement::stretching(frame, frame).forward_clipped(box).value_or(Rect{});
  return part.size().area() > 0 ? part : Rect{};
}

/// Covers all that the content of `box` passes on `share` of its way to `end`.
Rect swept(Rect box, const Corners& end, float share, Size frame) {
  // An estimate is never exactly zero, and a still box should keep its size.
  constexpr float kSlack = 0.25F;
  const auto growth = [&](float way) {
    return static_cast<int>(std::ceil(std::max(way * share - kSlack, 0.0F)));
  };
  const Vec2 before = point(box.x, box.y) - end.low;
  const Vec2 after = end.high - point(box.x + box.width, box.y + box.height);
  return part_within({box.x - growth(before.x), box.y - growth(before.y),
                      box.width + growth(before.x) + growth(after.x),
                      box.height + growth(before.y) + growth(after.y)},
                     frame);
}

}  // namespace

void attach_flow(GstBuffer* buffer, const FlowPlanes& planes) {
  for (int side = 0; side < 2; ++side) {
    attach_plane(buffer, kFlowPlanes[side], planes[side]);
  }
}

double FramePair::measure_scene_change() {
  Job job(engine_, element_);
  const Future<double> change =
      job.get<FlowOperator>().measure_scene_change(pyramids(job), coarse_flow(job), 0);
  // Few pairs are cuts, so the GPU goes on with this while the host waits for the score.
  if (settings_.follows_motion() && settings_.flow_source == FlowSource::Estimate) motion(job);
  job.finish();
  return change.get();
}

FlowPlanes FramePair::export_flow() {
  Job job(engine_, element_);
  const FlowField& flow = motion(job).front().flow;
  FlowPlanes planes;
  for (OwnedPlane& plane : planes) {
    plane = job.write_plane(frames_[0]->frame.format.size(), kFloatSample, 2);
  }
  job.get<FlowOperator>().export_flow(flow, {planes[0].view, planes[1].view});
  job.finish();
  return planes;
}

void FramePair::look_ahead(FramePair& next) {
  if (paths_) return;
  Job job(engine_, element_);
  const std::vector<Scale>& own = motion(job);
  const std::vector<Scale>& following = next.motion(job);
  for (std::size_t i = 0; next.ratio_to_past_ && i < own.size(); ++i) {
    job.get<InterpOperator>().look_ahead(own[i].layers, ratio_to_past_.has_value(),
                                         {following[i].layers, *next.ratio_to_past_});
  }
  job.finish();
}

void FramePair::draw(float phase, GstBuffer* result, const VideoFormat& format) {
  const Frame& earlier = frames_[0]->frame;
  const Frame& later = frames_[1]->frame;
  Job job(engine_, element_);
  if (!paths_) paths_ = {follow_boxes(job, 0), follow_boxes(job, 1)};
  const Pair<Paths>& paths = *paths_;

  auto& interpolator = job.get<InterpOperator>();
  const PairedAlpha paired(job, job.write(result, format), settings_.alpha);
  for (PairedFrame* input : frames_) {
    Leased<Picture>& ready = input->rearranged;
    if (ready.memory && ready.view.format == paired.target().format) continue;
    ready = job.keep(paired.read(job.read(input->frame)));
  }
  const Pair<Picture> pictures{frames_[0]->rearranged.view, frames_[1]->rearranged.view};
  const NewFrame target{paired.target(), phase, settings_.alpha};
  if (settings_.mode == InterpMode::Blend) {
    interpolator.blend(pictures, target);
  } else if (settings_.mode == InterpMode::Warp) {
    interpolator.push_forward(pictures[0], motion(job).front(), settings_.footprint, target);
  } else {
    interpolator.interpolate(pictures, motion(job), effort_for(settings_).synthesis, target);
  }
  paired.finish();
  job.finish();

  carry_metadata(
      earlier.buffer.get(), result, Geometry::unchanged(earlier.format.info(), format.info()),
      Findings::between(findings_at(0, paths[0], phase), findings_at(1, paths[1], phase)));
  remove_results(result);
  if (has_no_regions(later.buffer.get())) keep_no_regions(earlier.buffer.get(), result);
  GST_BUFFER_FLAG_UNSET(result, GST_BUFFER_FLAG_GAP);
}

// The depth never shrinks, so a fade does not end in a cut.
int FramePair::depth(Job& job) {
  for (PairedFrame* paired : frames_) {
    if (paired->depth > 0) continue;
    paired->depth = significant_depth(job.get<FlowOperator>(), job.read(paired->frame));
  }
  return frames_[1]->depth = std::max(frames_[0]->depth, frames_[1]->depth);
}

Pair<Pyramid> FramePair::pyramids(Job& job) {
  if (pyramids_[0].memory) return {pyramids_[0].view, pyramids_[1].view};
  const int bits = depth(job);
  for (PairedFrame* paired : frames_) {
    const Size size = paired->frame.format.size();
    const int shift = pyramid_shift(size, effort_for(settings_).finest);
    if (paired->pyramid.memory && paired->pyramid.view.shift == shift &&
        paired->pyramid.view.depth == bits) {
      continue;
    };
    Leased<Pyramid> pyramid = lease_pyramid(job.memory(), size, shift, bits);
    const Picture picture = job.read(paired->frame);
    job.get<FlowOperator>().build_pyramid(Luma(picture), Matte::of(picture, settings_.alpha),
                                          pyramid.view);
    paired->pyramid = std::move(pyramid);
  }
  pyramids_ = {frames_[0]->pyramid, frames_[1]->pyramid};
  return {pyramids_[0].view, pyramids_[1].view};
}

const CoarseFlow& FramePair::coarse_flow(Job& job) {
  if (!coarse_flow_.memory) {
    const Pair<Pyramid> both = pyramids(job);
    coarse_flow_ = lease_coarse_flow(job.memory(), both[0]);
    job.get<FlowOperator>().search_coarse(both, effort_for(settings_).search, coarse_flow_.view);
  }
  return coarse_flow_.view;
}

const std::vector<Scale>& FramePair::motion(Job& job) {
  if (!motion_.memory) {
    PairMotion motion = lease_motion(job.memory(), pyramids(job), effort_for(settings_).scales);
    if (settings_.flow_source == FlowSource::Estimate) {
      estimate_flow(job, motion.view);
      frames_[1]->arrival = motion;
      frames_[1]->arrival_interval = interval_;
    } else {
      import_flow(job, motion.view.front().flow);
      job.get<InterpOperator>().accept_flow(motion.view.front());
    }
    motion_ = std::move(motion);
  }
  return motion_.view;
}

void FramePair::estimate_flow(Job& job, const std::vector<Scale>& scales) {
  // A much shorter or longer interval says little about this one.
  constexpr double kMostRatio = 3;
  const PairMotion arrival = std::exchange(frames_[0]->arrival, {});
  const double last = frames_[0]->arrival_interval;
  PastMotion past;
  const auto size_of = [](const Scale& scale) { return scale.layers.size(); };
  if (interval_ < last * kMostRatio && last < interval_ * kMostRatio &&
      std::ranges::equal(arrival.view, scales, {}, size_of, size_of)) {
    past = {arrival.view, static_cast<float>(interval_ / last)};
    ratio_to_past_ = past.ratio;
  }
  estimate_motion(job.get<FlowOperator>(), job.get<InterpOperator>(), pyramids(job),
                  coarse_flow(job), effort_for(settings_).search, past, scales);
}

void FramePair::import_flow(Job& job, const FlowField& flow) {
  for (const char* name : kFlowPlanes) {
    given_flow_.push_back(
        plane_of(frames_[1]->frame, {name, kFloatSample, 2},
                 "Attach the flow to every frame but the first, or set flow-source=estimate."));
  }
  job.get<FlowOperator>().import_flow({given_flow_[0].read(job), given_flow_[1].read(job)}, flow);
}

FramePair::Paths FramePair::follow_boxes(Job& job, int side) {
  // A cross-fade moves nothing.
  const bool moves = settings_.mode != InterpMode::Blend;
  std::vector<Rect> parts;
  for (const Detection& found : findings_[side].boxes()) {
    parts.push_back(moves ? part_within(found.outline(), frames_[side]->frame.format.size())
                          : Rect{});
  }
  return {parts, moves ? job.get<InterpOperator>().follow_boxes(motion(job).front(), side, parts)
                       : Future(std::vector<Corners>(parts.size()))};
}

Findings FramePair::findings_at(int side, const Paths& paths, float phase) const {
  const float share = side == 0 ? phase : 1 - phase;
  const std::vector<Corners> ends = paths.ends.get();
  Findings findings = findings_[side];
  std::size_t next = 0;
  findings.change_boxes([&](const Detection& found) {
    const std::size_t i = next++;
    if (paths.followed[i] == Rect{}) return found;
    return found.placed_at(
        swept(paths.followed[i], ends[i], share, frames_[side]->frame.format.size()));
  });
  return findings;
}

}  // namespace cudafilters
