#include "gst/base/filter.hpp"

#include <algorithm>
#include <utility>

#include "core/copy/operator.hpp"
#include "gst/meta/carry.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

/// Interlaced 4:2:0 has an even number of chroma rows, so that the last line of the bottom field
/// has one. Not every source fills the row that this adds, so it repeats the field's row before.
void fill_spare_chroma_rows(Job& job, const Picture& picture, const Layout& layout,
                            std::size_t size) {
  Picture from = picture;
  Picture to = picture;
  for (int i = 0; i < picture.plane_count(); ++i) {
    const Plane& plane = picture.planes[i];
    std::size_t end = size;
    for (const std::size_t offset : layout.offsets) {
      if (offset > layout.offsets[i]) end = std::min(end, offset);
    }
    const bool has_spare_row = picture.format->planes[i].subsampling.y == 2 &&
                               plane.height % 2 == 1 && plane.stride > 0 &&
                               layout.offsets[i] + plane.bytes() + plane.row_bytes() <= end;
    from.planes[i].data = plane.row<std::byte>(std::max(plane.height - 2, 0));
    to.planes[i].data = plane.row<std::byte>(plane.height);
    from.planes[i].height = to.planes[i].height = has_spare_row ? 1 : 0;
  }
  job.get<CopyOperator>().copy(from, to);
}

}  // namespace

void Filter::push_pending() {
  while (BufferPtr buffer = next_output()) {
    const GstFlowReturn flow = gst_pad_push(transform_->srcpad, buffer.release());
    if (flow != GST_FLOW_OK) throw FlowStopped(flow);
  }
}

BufferPtr Filter::render(Frame& frame, const Placement& placement, const Draw& draw) {
  BufferPtr result = new_output();
  Job job(engine(), element());
  const Picture source = job.read(frame);
  const Picture target = job.write(result.get(), output_);
  draw(job, source, target);
  if (GST_VIDEO_INFO_IS_INTERLACED(&output_.info())) {
    fill_spare_chroma_rows(job, target, layout_of(result.get(), output_),
                           gst_buffer_get_size(result.get()));
  }
  job.finish();
  carry_metadata(frame.buffer.get(), result.get(),
                 {frame.format.info(), output_.info(), placement});
  return result;
}

BufferPtr Filter::pass_on(Frame frame) {
  // The next of our elements then finds the frame uploaded.
  const bool use_staged = frame.staged && downstream_.is_ours();
  GstBuffer* pixels = use_staged ? frame.staged.get() : frame.buffer.get();

  const bool fits = output_.in_cuda_memory()
                        ? engine().is_cuda_memory(pixels)
                        : (use_staged || !frame.format.in_cuda_memory()) &&
                              (downstream_.reads_video_meta() ||
                               layout_of(pixels, output_) == output_.default_layout());
  GST_LOG_OBJECT(transform_, "passthrough: %s",
                 fits ? "the frame goes on uncopied"
                      : "copying, since downstream needs another memory or layout");
  if (!fits) {
    return render(frame, [](Job& job, const Picture& source, const Picture& target) {
      job.get<CopyOperator>().copy(source, target);
    });
  }
  if (!use_staged) return with_findings_recorded(std::move(frame.buffer));

  BufferPtr result = make_writable(std::move(frame.staged));
  carry_metadata(frame.buffer.get(), result.get(),
                 Geometry::unchanged(output_.info(), output_.info()));
  return result;
}

BufferPtr Filter::inspect(Frame frame, const std::function<void(Job&, const Picture&)>& read) {
  {
    Job job(engine(), element());
    read(job, job.read(frame));
    job.finish();
  }
  return make_writable(pass_on(std::move(frame)));
}

void Filter::post_result(GstClockTime time, GstClockTime duration, StructurePtr result) const {
  const bool timed = segment().format == GST_FORMAT_TIME;
  gst_structure_set(
      result.get(), "timestamp", G_TYPE_UINT64, time, "stream-time", G_TYPE_UINT64,
      timed ? gst_segment_to_stream_time(&segment(), GST_FORMAT_TIME, time) : GST_CLOCK_TIME_NONE,
      "running-time", G_TYPE_UINT64,
      timed ? gst_segment_to_running_time(&segment(), GST_FORMAT_TIME, time) : GST_CLOCK_TIME_NONE,
      "duration", G_TYPE_UINT64, duration, nullptr);
  gst_element_post_message(element(),
                           gst_message_new_element(GST_OBJECT(transform_), result.release()));
}

void Filter::set_latency(GstClockTime latency) {
  if (latency_.exchange(latency) == latency) return;
  make_room_in_branches();
  gst_element_post_message(element(), gst_message_new_latency(GST_OBJECT(transform_)));
}

void Filter::make_room_in_branches() {
  branch_room_ = std::make_unique<BranchRoom>(transform_->sinkpad, latency_);
}

void Filter::set_latency_of_held_frames() {
  const GstVideoInfo& info = input_.info();
  const GstClockTime held = held_frames() * GST_SECOND;
  set_latency(info.fps_n > 0 ? gst_util_uint64_scale_int_ceil(held, info.fps_d, info.fps_n)
                             : held / kAssumedFrameRate);
}

BufferPtr Filter::next_output() {
  BufferPtr buffer = produce();
  if (buffer && !downstream_.is_ours()) engine().start_download(buffer.get());
  return buffer;
}

}  // namespace cudafilters
