#include "gst/memory/allocation.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "gst/base/errors.hpp"
#include "gst/memory/host_allocator.hpp"

namespace cudafilters {
namespace {

/// One frame each for the upload, the kernels and the download.
constexpr guint kPipelineDepth = 3;

/// Marks an answer from one of our elements. Its tag stops elements that touch pixels from
/// passing it upstream.
GType marker_api() {
  static const GType kApi = [] {
    std::array<const char*, 2> tags{GST_META_TAG_MEMORY_STR, nullptr};
    return gst_meta_api_type_register("GstCudaFiltersDeviceMetaAPI", tags.data());
  }();
  return kApi;
}

GstCaps* caps_of(GstQuery* query) {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  return caps;
}

struct PoolTerms {
  guint size = 0;
  guint least = 0;
  guint most = 0;
};

/// Updates `terms` to what the pool made of them.
bool configure(GstBufferPool* pool, GstCaps* caps, bool video_meta, PoolTerms& terms) {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, terms.size, terms.least, terms.most);
  if (video_meta) gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config(pool, config) == FALSE) return false;
  const StructurePtr accepted(gst_buffer_pool_get_config(pool));
  return gst_buffer_pool_config_get_params(accepted.get(), nullptr, &terms.size, &terms.least,
                                           &terms.most) != FALSE;
}

PoolPtr own_pool(Engine& engine, GstCaps* caps, bool video_meta, PoolTerms& terms) {
  const VideoFormat format(caps);
  terms.size = format.info().size;
  terms.most = 0;
  PoolPtr pool = engine.create_pool(caps);
  if (!configure(pool.get(), caps, video_meta, terms)) {
    throw Error(Error::Kind::NoMemory, "A pool of ", format.size().width, "x", format.size().height,
                " ", format.format().name, " frames cannot be set up. GST_DEBUG=2 shows why.");
  }
  return pool;
}

}  // namespace

void offer_allocation(GstQuery* query, Engine& engine, guint held_frames) {
  GstCaps* caps = caps_of(query);
  if (caps == nullptr) throw FlowStopped(GST_FLOW_NOT_NEGOTIATED);
  PoolTerms terms{.least = std::max(held_frames, engine.on_gpu() ? kPipelineDepth : 0)};
  const PoolPtr pool = own_pool(engine, caps, false, terms);
  gst_query_add_allocation_pool(query, pool.get(), terms.size, terms.least, terms.most);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  if (engine.on_gpu()) gst_query_add_allocation_meta(query, marker_api(), nullptr);
}

Downstream::Downstream(GstQuery* query, Engine& engine)
    : reads_video_meta_(gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr) !=
                        FALSE),
      is_ours_(gst_query_find_allocation_meta(query, marker_api(), nullptr) != FALSE) {
  GstCaps* caps = caps_of(query);
  const VideoFormat format(caps);
  PoolTerms terms;
  const bool offered = gst_query_get_n_allocation_pools(query) > 0;
  if (offered) {
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query, 0, &pool, &terms.size, &terms.least, &terms.most);
    pool_.reset(pool);
    held_frames_ = terms.least;
  }
  terms.size = std::max<guint>(terms.size, format.info().size);
  if (!pool_ || !engine.writes_into(pool_.get(), format) ||
      !configure(pool_.get(), caps, reads_video_meta_, terms)) {
    terms.least = std::max(terms.least, engine.on_gpu() ? kPipelineDepth : 0);
    pool_ = own_pool(engine, caps, reads_video_meta_, terms);
  } else if (!engine.on_gpu() && format.format().sample.bytes > 1) {
    format_to_align_ = format;
  }
  if (offered) {
    gst_query_set_nth_allocation_pool(query, 0, pool_.get(), terms.size, terms.least, terms.most);
  } else {
    gst_query_add_allocation_pool(query, pool_.get(), terms.size, terms.least, terms.most);
  }
}

BufferPtr Downstream::acquire() const {
  if (!pool_) throw FlowStopped(GST_FLOW_NOT_NEGOTIATED);
  GstBuffer* buffer = nullptr;
  const GstFlowReturn flow = gst_buffer_pool_set_active(pool_.get(), TRUE) != FALSE
                                 ? gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr)
                                 : GST_FLOW_ERROR;
  if (flow == GST_FLOW_ERROR) {
    throw Error(Error::Kind::NoMemory,
                "An output frame cannot be allocated. Free some memory, or use smaller frames.");
  }
  if (flow != GST_FLOW_OK) throw FlowStopped(flow);
  BufferPtr frame(buffer);
  if (format_to_align_ &&
      !samples_aligned(MappedFrame(buffer, *format_to_align_, GST_MAP_WRITE).picture())) {
    return allocate_buffer(host_allocator(), format_to_align_->info().size);
  }
  return frame;
}

}  // namespace cudafilters
