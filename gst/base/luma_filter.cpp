#include "gst/base/luma_filter.hpp"

#include <string>
#include <utility>

#include "gst/meta/results.hpp"
#include "gst/util/caps.hpp"

namespace cudafilters {

GType luma_output_type() {
  return enum_type<LumaOutput>("GstCudaFiltersLumaOutput",
                               {{LumaOutput::Result, "result", "The result, as a grey picture"},
                                {LumaOutput::Passthrough, "passthrough",
                                 "The input, uncopied, with the result as a plane"}});
}

CapsPtr LumaFilter::add_formats(GstPadDirection direction, CapsPtr caps) const {
  if (!shows_result()) return caps;
  return for_measurements(direction, std::move(caps), makes_mask() ? "GRAY8" : "GRAY8,GRAY16_LE");
}

CapsPtr LumaFilter::choose_formats(const GstCaps* from, CapsPtr candidates) const {
  if (!shows_result()) return candidates;
  return preferring(std::move(candidates),
                    std::string(result_format(VideoFormat(from).format()).name));
}

BufferPtr LumaFilter::show_or_attach(Frame frame, const char* plane_name, const Compute& compute) {
  if (shows_result()) {
    return render(frame, [&](Job& job, const Picture& source, const Picture& target) {
      compute(job, source, target.planes[0]);
    });
  }
  OwnedPlane plane;
  BufferPtr result = inspect(std::move(frame), [&](Job& job, const Picture& source) {
    plane = job.write_plane(source.size(), result_format(*source.format).sample);
    compute(job, source, plane.view);
  });
  attach_plane(result.get(), plane_name, plane);
  return result;
}

const Format& LumaFilter::result_format(const Format& from) const {
  if (makes_mask() || from.sample.bytes() == 1) return format_named("GRAY8");
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): formats are static.
  return from.model == ColorModel::Gray ? from : format_named("GRAY16_LE");
}

}  // namespace cudafilters
