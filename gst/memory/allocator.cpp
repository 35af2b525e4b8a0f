#include "gst/memory/allocator.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <mutex>
#include <utility>

#include "gst/memory/host_allocator.hpp"
#include "gst/util/errors.hpp"

namespace cudafilters {
namespace {

constexpr const char* kMemoryType = "CudaFiltersMemory";

class MirrorStock {
 public:
  explicit MirrorStock(std::shared_ptr<Queues> queues) : queues_(std::move(queues)) {}

  [[nodiscard]] const Queues& queues() const { return *queues_; }

  /// The one that has been free for longest, and so is the least likely to be still in use.
  std::unique_ptr<Mirror> take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find(spare_, size, [](const Spare& spare) { return spare.mirror->size(); });
    if (found == spare_.end()) return std::make_unique<Mirror>(queues_, size);
    std::unique_ptr<Mirror> mirror = std::move(found->mirror);
    spare_.erase(found);
    return mirror;
  }

  void give_back(std::unique_ptr<Mirror> mirror) {
    mirror->discard();
    const std::scoped_lock lock(mutex_);
    if (!closed_) spare_.push_back({std::move(mirror), 0});
  }

  void age(int most_rounds) {
    const std::scoped_lock lock(mutex_);
    for (Spare& spare : spare_) ++spare.idle_rounds;
    std::erase_if(spare_, [&](const Spare& spare) { return spare.idle_rounds > most_rounds; });
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    spare_.clear();
  }

 private:
  struct Spare {
    std::unique_ptr<Mirror> mirror;
    int idle_rounds;
  };

  std::shared_ptr<Queues> queues_;
  std::mutex mutex_;
  std::list<Spare> spare_;
  bool closed_ = false;
};

struct Allocator {
  GstAllocator parent;
  MirrorStock* stock;
};

struct Memory {
  GstMemory parent;
  Mirror* mirror;  ///< Owned, unless the memory is a share of another.
};

MirrorStock& stock_of(void* allocator) { return *static_cast<Allocator*>(allocator)->stock; }
Mirror& mirror_of(GstMemory* memory) { return *reinterpret_cast<Memory*>(memory)->mirror; }

Access access_of(const GstMapInfo* info) {
  return (info->flags & GST_MAP_WRITE) != 0 ? Access::Write : Access::Read;
}

/// GstMemory's methods can only return null, so the cause goes to the log.
template <class Work>
auto null_on_failure(GstMemory* memory, const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    GST_ERROR_OBJECT(memory->allocator, "%s", error.what());
    return nullptr;
  }
}

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  // Such memory is staged like any other foreign memory.
  if (params->align >= kBlockAlignment ||
      (params->flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED)) != 0) {
    return gst_allocator_alloc(host_allocator(), size, params);
  }
  const gsize whole = params->prefix + size + params->padding;
  auto* memory = new Memory{{}, stock_of(allocator).take(std::max<gsize>(whole, 1)).release()};
  gst_memory_init(&memory->parent, params->flags, allocator, nullptr, whole, kBlockAlignment - 1,
                  params->prefix, size);
  return &memory->parent;
}

void free_memory(GstAllocator* allocator, GstMemory* memory) {
  const std::unique_ptr<Memory> ours(reinterpret_cast<Memory*>(memory));
  if (memory->parent == nullptr) {
    stock_of(allocator).give_back(std::unique_ptr<Mirror>(ours->mirror));
  }
}

gpointer map_memory(GstMemory* memory, GstMapInfo* info, gsize /*size*/) {
  return null_on_failure(memory, [&] { return mirror_of(memory).map(access_of(info)); });
}

void unmap_memory(GstMemory* memory, GstMapInfo* info) { mirror_of(memory).unmap(access_of(info)); }

gsize size_of_part(const GstMemory* memory, gssize offset, gssize size) {
  return size >= 0 ? size : std::max<gssize>(static_cast<gssize>(memory->size) - offset, 0);
}

GstMemory* share_memory(GstMemory* memory, gssize offset, gssize size) {
  GstMemory* root = memory->parent != nullptr ? memory->parent : memory;
  auto* part = new Memory{{}, &mirror_of(memory)};
  gst_memory_init(&part->parent, combine(GST_MEMORY_FLAG_READONLY, GST_MINI_OBJECT_FLAGS(root)),
                  memory->allocator, root, memory->maxsize, memory->align, memory->offset + offset,
                  size_of_part(memory, offset, size));
  return &part->parent;
}

/// The copy is made on the side that is current, so it crosses no bus.
GstMemory* copy_memory(GstMemory* memory, gssize offset, gssize size) {
  return null_on_failure(memory, [&] {
    const gsize bytes = size_of_part(memory, offset, size);
    const gsize start = memory->offset + offset;
    MiniObjectPtr<GstMemory> copy(gst_allocator_alloc(memory->allocator, bytes, nullptr));
    Mirror& source = mirror_of(memory);
    Mirror& target = mirror_of(copy.get());
    if (bytes > 0 && source.on_device()) {
      target.copy_from(source, start, stock_of(memory->allocator).queues());
    } else {
      const std::byte* from = source.map(Access::Read) + start;
      std::memcpy(target.map(Access::Write), from, bytes);
      target.unmap(Access::Write);
    }
    return copy.release();
  });
}

void init_class(gpointer klass, gpointer /*data*/) {
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
  GST_ALLOCATOR_CLASS(klass)->free = free_memory;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete &stock_of(object);
    G_OBJECT_CLASS(g_type_class_peek_static(GST_TYPE_ALLOCATOR))->finalize(object);
  };
}

}  // namespace

ObjectPtr<GstAllocator> create_mirror_allocator(std::shared_ptr<Queues> queues) {
  static const GType kType = g_type_register_static_simple(
      GST_TYPE_ALLOCATOR, "GstCudaFiltersAllocator", sizeof(GstAllocatorClass), init_class,
      sizeof(Allocator), nullptr, {});
  auto* self = static_cast<Allocator*>(g_object_new(kType, nullptr));
  self->stock = new MirrorStock(std::move(queues));
  GstAllocator* allocator = &self->parent;
  allocator->mem_type = kMemoryType;
  allocator->mem_map_full = map_memory;
  allocator->mem_unmap_full = unmap_memory;
  allocator->mem_share = share_memory;
  allocator->mem_copy = copy_memory;
  // Pinned memory is scarce: this keeps elements from taking it for their private buffers.
  GST_OBJECT_FLAG_SET(allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
  return hold(allocator);
}

void age_spare_mirrors(GstAllocator* allocator, int most_rounds) {
  stock_of(allocator).age(most_rounds);
}

void stop_keeping_spare_mirrors(GstAllocator* allocator) { stock_of(allocator).close(); }

Mirror* sole_mirror(GstBuffer* buffer) {
  if (gst_buffer_n_memory(buffer) != 1) return nullptr;
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return gst_memory_is_type(memory, kMemoryType) != FALSE ? &mirror_of(memory) : nullptr;
}

}  // namespace cudafilters
