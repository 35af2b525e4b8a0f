#include <list>

#include "cpu/runtime/backend.hpp"
#include "gst/memory/engine.hpp"
#include "gst/memory/host_allocator.hpp"
#include "gst/memory/pool.hpp"

namespace cudafilters {
namespace {

/// Works on whatever can be mapped.
class CpuEngine final : public Engine {
 public:
  [[nodiscard]] bool on_gpu() const override { return false; }
  [[nodiscard]] bool is_cuda_memory(GstBuffer* /*buffer*/) const override { return false; }

  void follow(GstBuffer* /*input*/) override {}

  PoolPtr create_pool(GstCaps* /*caps*/, PoolFor /*purpose*/) override {
    return create_frame_pool(host_allocator());
  }

  [[nodiscard]] bool has_left_stream_of(GstBufferPool* /*pool*/) const override { return false; }

  [[nodiscard]] bool suits_upstream(const VideoFormat& /*format*/) const override { return true; }

  [[nodiscard]] bool writes_into(GstBufferPool* /*pool*/,
                                 const VideoFormat& /*format*/) const override {
    return true;
  }

  [[nodiscard]] bool can_write(GstBuffer* buffer, const VideoFormat& format) const override {
    return format.stored_format().sample.bytes() == 1 ||
           samples_aligned(MappedFrame(buffer, format, GST_MAP_WRITE).picture());
  }

  void start_download(GstBuffer* /*buffer*/) override {}

 private:
  void begin(const char* /*name*/) override {}
  Backend& backend() override { return *backend_; }

  Picture read(Frame& frame) override {
    if (!frame.staged) {
      const Picture picture = map(frame.buffer.get(), frame.format, GST_MAP_READ);
      if (samples_aligned(picture)) return picture;
      frame.staged = repack(frame.buffer.get(), frame.format, host_allocator());
    }
    return map(frame.staged.get(), frame.format, GST_MAP_READ);
  }

  Picture write(GstBuffer* buffer, const VideoFormat& format) override {
    return map(buffer, format, GST_MAP_WRITE);
  }

  // System memory stays where it is, mapped or not.
  std::byte* write_new(BufferPtr& buffer, std::size_t bytes) override {
    buffer = allocate_buffer(host_allocator(), bytes);
    GstMapInfo info{};
    gst_buffer_map(buffer.get(), &info, GST_MAP_WRITE);
    auto* data = reinterpret_cast<std::byte*>(info.data);
    gst_buffer_unmap(buffer.get(), &info);
    return data;
  }

  void finish() override { mapped_.clear(); }
  void end() noexcept override { mapped_.clear(); }

  Picture map(GstBuffer* buffer, const VideoFormat& format, GstMapFlags flags) {
    return mapped_.emplace_back(buffer, format, flags).picture();
  }

  std::unique_ptr<Backend> backend_ = cpu::create_backend();
  std::list<MappedFrame> mapped_;
};

}  // namespace

std::unique_ptr<Engine> create_cpu_engine() { return std::make_unique<CpuEngine>(); }

}  // namespace cudafilters
