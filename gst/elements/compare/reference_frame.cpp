#include "gst/elements/compare/reference_frame.hpp"

#include <memory>
#include <utility>

#include "core/resize/operator.hpp"
#include "core/util/error.hpp"
#include "gst/memory/host_allocator.hpp"
#include "gst/memory/job.hpp"
#include "gst/util/caps.hpp"
#include "gst/util/colorimetry.hpp"

namespace cudafilters {
namespace {

GstVideoInfo info_of(GstSample* sample) {
  const GstCaps* caps = gst_sample_get_caps(sample);
  const bool raw = caps != nullptr && gst_caps_is_fixed(caps) != FALSE && is_raw_video(caps);
  const std::optional<GstVideoInfo> info = raw ? completed_video_info(caps) : std::nullopt;
  if (gst_sample_get_buffer(sample) == nullptr || !info || info->finfo->n_components == 0 ||
      GST_VIDEO_FORMAT_INFO_IS_TILED(info->finfo)) {
    throw Error(Error::Kind::Settings,
                "The reference-sample holds no raw picture. Give it a buffer, and video/x-raw caps "
                "with format, width and height.");
  }
  return *info;
}

bool has_plain_bytes(const GstVideoInfo& info) {
  return !GST_VIDEO_INFO_IS_YUV(&info) && info.finfo->bits == 8 &&
         info.colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235;
}

/// Between RGB and grey our own luma decides, which the converter would round differently.
/// The image keeps its range, because the converter changes that only along with the matrix.
GstVideoInfo converted_info(const GstVideoInfo& image, const GstVideoInfo& stream) {
  const bool keeps_levels = has_plain_bytes(image) && has_plain_bytes(stream);
  const GstVideoFormat own =
      GST_VIDEO_INFO_IS_GRAY(&image) ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_RGB;
  GstVideoInfo info{};
  gst_video_info_set_interlaced_format(&info, keeps_levels ? own : GST_VIDEO_INFO_FORMAT(&stream),
                                       image.interlace_mode, image.width, image.height);
  info.colorimetry = keeps_levels ? image.colorimetry : stream.colorimetry;
  info.colorimetry.range = image.colorimetry.range;
  info.fps_n = image.fps_n;
  info.fps_d = image.fps_d;
  return info;
}

/// In the range and at the depth of the stream, and rotated.
Frame laid_as(Frame frame, Orientation rotation, const VideoFormat& stream, GstElement* element) {
  VideoFormat format = frame.format.resized(rotation.rotate(frame.format.size()));
  if (format.format().name == stream.format().name) {
    format = format.with_depth(stream.format().sample.depth);
  }
  ResizeParams params{.from = frame.format.coding(),
                      .to = format.coding(),
                      .placement = {whole(frame.format.size()), rotation, whole(format.size())},
                      .resampling = {}};
  params.to.space.range = stream.color_space().range;
  if (params.changes_nothing()) return frame;

  BufferPtr result = allocate_buffer(host_allocator(), format.info().size);
  const std::unique_ptr<Engine> engine = create_cpu_engine();
  Job job(*engine, element);
  job.get<ResizeOperator>().resize(job.read(frame), job.write(result.get(), format),
                                   plan_resize(params, Field::Both));
  job.finish();
  return {std::move(result), format};
}

}  // namespace

Frame reference_frame(GstSample* sample, Orientation rotation, const VideoFormat& stream,
                      GstElement* element) {
  const GstVideoInfo from = info_of(sample);
  if (const Size size = rotation.rotate({from.width, from.height}); size != stream.size()) {
    throw Error(Error::Kind::Settings, "The reference is ", size.width, "x", size.height,
                rotation.transposed ? " when it is rotated as its tags say" : "",
                ", and the video is ", stream.size().width, "x", stream.size().height,
                ". Give a reference of the video's size, or put a cudaresize before this element.");
  }
  const BufferPtr source = whole_picture(share(gst_sample_get_buffer(sample)), from);
  const GstVideoInfo to = converted_info(from, stream.info());
  VideoFormat format(CapsPtr(gst_video_info_to_caps(&to)).get());
  // Deep grey is taken to come from the same camera, and so to use the same bits.
  if (GST_VIDEO_INFO_IS_GRAY(&from) && from.finfo->bits > 8 &&
      format.format().name == stream.format().name) {
    format = format.with_depth(stream.format().sample.depth);
  }
  BufferPtr target = allocate_buffer(host_allocator(), to.size);

  const std::unique_ptr<GstVideoConverter, decltype(&gst_video_converter_free)> converter(
      gst_video_converter_new(
          &from, &to,
          gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                            GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr)),
      gst_video_converter_free);
  if (!converter) {
    throw Error(Error::Kind::Settings, "The reference cannot be converted from ", from.finfo->name,
                " to ", to.finfo->name, ". Give it in the video's format.");
  }
  gst_video_converter_frame(converter.get(), VideoMap(source.get(), from, GST_MAP_READ).get(),
                            VideoMap(target.get(), to, GST_MAP_WRITE).get());
  return laid_as({std::move(target), format}, rotation, stream, element);
}

}  // namespace cudafilters
