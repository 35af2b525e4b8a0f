#include "core/memory/mirror.hpp"

#include <cstring>
#include <utility>

namespace cudafilters {
namespace {

void order(Queue& queue, const Fence& fence) {
  if (fence) queue.wait_for(*fence);
}

void block_until(const Fence& fence) {
  if (fence) fence->wait();
}

}  // namespace

std::byte* Mirror::map(Access access) {
  std::unique_lock lock(mutex_);
  std::byte* const host = host_side();
  start_download(*home_->download);
  const Fence download = downloaded_;
  const Fence upload = access == Access::Write ? uploaded_ : nullptr;

  // Readers on other threads may go on queueing device work meanwhile.
  lock.unlock();
  block_until(download);
  block_until(upload);
  lock.lock();

  if (access == Access::Write) {
    ++write_maps_;
    host_current_ = true;
    device_current_ = false;
  }
  return host;
}

void Mirror::unmap(Access access) {
  if (access == Access::Read) return;
  const std::scoped_lock lock(mutex_);
  --write_maps_;
  device_current_ = false;
}

bool Mirror::mapped_for_writing() const {
  const std::scoped_lock lock(mutex_);
  return write_maps_ > 0;
}

bool Mirror::on_device() const {
  const std::scoped_lock lock(mutex_);
  return device_current_ && write_maps_ == 0;
}

std::byte* Mirror::begin_use(Access access, const Queues& queues) {
  const std::scoped_lock lock(mutex_);
  if (access == Access::Write) {
    order_write(*queues.compute);
    return device_side(*queues.compute);
  }
  if (host_current_ && !device_current_) {
    order_write(*queues.upload);
    queues.upload->copy(device_side(*queues.upload), host_.get(), size_);
    written_ = uploaded_ = queues.upload->record();
    device_current_ = true;
  }
  order(*queues.compute, written_);
  return device_side(*queues.compute);
}

void Mirror::end_use(Access access, Fence done) {
  const std::scoped_lock lock(mutex_);
  if (access == Access::Read) {
    add_reader(std::move(done));
    return;
  }
  written_ = std::move(done);
  device_current_ = true;
  host_current_ = false;
}

void Mirror::prefetch(const Queues& queues) {
  const std::scoped_lock lock(mutex_);
  start_download(*queues.download);
}

void Mirror::copy_from(Mirror& source, std::size_t offset, const Queues& queues) {
  Fence upload;
  {
    const std::scoped_lock lock(mutex_, source.mutex_);
    const bool from_device = source.device_current_ && source.write_maps_ == 0;
    Queue& queue = from_device ? *queues.compute : *queues.upload;
    order_write(queue);
    if (from_device) {
      order(queue, source.written_);
      queue.copy(device_side(queue), source.device_.get() + offset, size_);
      written_ = queue.record();
      source.add_reader(written_);
    } else {
      queue.copy(device_side(queue), source.host_side() + offset, size_);
      written_ = upload = queue.record();
    }
    device_current_ = true;
    host_current_ = false;
  }
  // Whoever holds a write map may write again without asking us first.
  block_until(upload);
}

void Mirror::discard() {
  const std::scoped_lock lock(mutex_);
  host_current_ = false;
  device_current_ = false;
}

std::byte* Mirror::host_side() {
  if (!host_) {
    host_ = home_->device->allocate(Side::Host, size_);
    std::memset(host_.get(), 0, size_);
  }
  return host_.get();
}

std::byte* Mirror::device_side(Queue& queue) {
  if (!device_) {
    device_ = home_->device->allocate(Side::Device, size_);
    // Kernels skip row padding, which must not show what the memory held before.
    queue.clear(device_.get(), size_);
    written_ = queue.record();
  }
  return device_.get();
}

void Mirror::order_write(Queue& queue) {
  order(queue, written_);
  for (const Fence& reader : readers_) order(queue, reader);
}

void Mirror::add_reader(Fence done) {
  std::erase_if(readers_, [](const Fence& reader) { return reader->reached(); });
  readers_.push_back(std::move(done));
}

void Mirror::start_download(Queue& queue) {
  if (host_current_ || !device_current_) return;
  order(queue, written_);
  queue.copy(host_side(), device_.get(), size_);
  downloaded_ = queue.record();
  add_reader(downloaded_);
  host_current_ = true;
}

}  // namespace cudafilters
