// Lets the backends, which know no GLib, tell which kernel they chose.
#pragma once

namespace cudafilters {

/// Set once, before any operator runs.
inline void (*kernel_logger)(const char* choice) = nullptr;

/// For an operator that has several ways to do its work.
inline void log_kernel(const char* choice) {
  if (kernel_logger != nullptr) kernel_logger(choice);
}

}  // namespace cudafilters
