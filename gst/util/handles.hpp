// Owning pointers to GStreamer's types. Each holds exactly one reference.
#pragma once

#include <gst/gst.h>

#include <memory>

namespace cudafilters {

struct UnrefMiniObject {
  void operator()(void* object) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
};

struct UnrefObject {
  void operator()(void* object) const { gst_object_unref(object); }
};

struct FreeStructure {
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
};

template <class T>
using MiniObjectPtr = std::unique_ptr<T, UnrefMiniObject>;

template <class T>
using ObjectPtr = std::unique_ptr<T, UnrefObject>;

using BufferPtr = MiniObjectPtr<GstBuffer>;
using CapsPtr = MiniObjectPtr<GstCaps>;
using EventPtr = MiniObjectPtr<GstEvent>;
using PoolPtr = ObjectPtr<GstBufferPool>;
using StructurePtr = std::unique_ptr<GstStructure, FreeStructure>;

/// Copies share one reference, so that settings can hold it.
using SharedSample = std::shared_ptr<GstSample>;

inline BufferPtr share(GstBuffer* buffer) {
  return BufferPtr(buffer != nullptr ? gst_buffer_ref(buffer) : nullptr);
}

/// Takes a reference to `object`, or its floating one.
template <class T>
ObjectPtr<T> hold(T* object) {
  return ObjectPtr<T>(static_cast<T*>(gst_object_ref_sink(object)));
}

/// GStreamer's flag enums, combined without becoming an int.
template <class Flags, class... More>
constexpr Flags combine(Flags first, More... more) {
  return static_cast<Flags>((static_cast<unsigned>(first) | ... | static_cast<unsigned>(more)));
}

}  // namespace cudafilters
