#include "gst/memory/pool.hpp"

#include <gst/video/video.h>

#include "gst/memory/allocator.hpp"

namespace cudafilters {
namespace {

struct Pool {
  GstVideoBufferPool parent;
  GstAllocator* allocator;
};

GstAllocator*& allocator_of(void* pool) { return static_cast<Pool*>(pool)->allocator; }

GstBufferPoolClass* parent_class() {
  return GST_BUFFER_POOL_CLASS(g_type_class_peek_static(GST_TYPE_VIDEO_BUFFER_POOL));
}

gboolean set_config(GstBufferPool* pool, GstStructure* config) {
  GstAllocationParams params{};
  gst_buffer_pool_config_get_allocator(config, nullptr, &params);
  gst_buffer_pool_config_set_allocator(config, allocator_of(pool), &params);
  return parent_class()->set_config(pool, config);
}

// Not on release: the memory may then still be shared with a buffer that somebody will read.
GstFlowReturn acquire(GstBufferPool* pool, GstBuffer** buffer, GstBufferPoolAcquireParams* params) {
  const GstFlowReturn flow = parent_class()->acquire_buffer(pool, buffer, params);
  if (flow != GST_FLOW_OK) return flow;
  if (Mirror* mirror = sole_mirror(*buffer)) mirror->discard();
  return flow;
}

void init_class(gpointer klass, gpointer /*data*/) {
  GST_BUFFER_POOL_CLASS(klass)->set_config = set_config;
  GST_BUFFER_POOL_CLASS(klass)->acquire_buffer = acquire;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    gst_clear_object(&allocator_of(object));
    G_OBJECT_CLASS(parent_class())->finalize(object);
  };
}

}  // namespace

PoolPtr create_frame_pool(GstAllocator* allocator) {
  static const GType kType = g_type_register_static_simple(
      GST_TYPE_VIDEO_BUFFER_POOL, "GstCudaFiltersPool", sizeof(GstVideoBufferPoolClass), init_class,
      sizeof(Pool), nullptr, {});
  PoolPtr pool = hold(static_cast<GstBufferPool*>(g_object_new(kType, nullptr)));
  allocator_of(pool.get()) = hold(allocator).release();
  return pool;
}

}  // namespace cudafilters
