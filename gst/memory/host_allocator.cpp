#include "gst/memory/host_allocator.hpp"

#include <memory>

#include "gst/util/handles.hpp"

namespace cudafilters {
namespace {

constexpr gsize kCacheLineMask = 63;

GstMemory* allocate(GstAllocator* /*allocator*/, gsize size, GstAllocationParams* params) {
  const gsize mask = params->align | kCacheLineMask;
  const gsize whole = params->prefix + size + params->padding;
  gsize room = whole + mask;
  void* const block = g_try_malloc0(room);
  if (block == nullptr) return nullptr;
  void* start = block;
  std::align(mask + 1, whole, start, room);
  return gst_memory_new_wrapped(params->flags, start, whole, params->prefix, size, block, g_free);
}

}  // namespace

GstAllocator* host_allocator() {
  static GstAllocator* const kAllocator = [] {
    const GType type = g_type_register_static_simple(
        GST_TYPE_ALLOCATOR, "GstCudaFiltersHostAllocator", sizeof(GstAllocatorClass),
        [](gpointer klass, gpointer /*data*/) { GST_ALLOCATOR_CLASS(klass)->alloc = allocate; },
        sizeof(GstAllocator), nullptr, {});
    GstAllocator* allocator =
        hold(static_cast<GstAllocator*>(g_object_new(type, nullptr))).release();
    GST_OBJECT_FLAG_SET(allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    return allocator;
  }();
  return kAllocator;
}

}  // namespace cudafilters
