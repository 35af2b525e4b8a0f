#pragma once

#include <cstdint>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace cudafilters {

/// Joins printable values, the same way in every locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// A failure that a user will read: the text names the cause and what to do about it.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Settings,
    Input,
    NoDevice,
    Device,
    NoMemory,
    ReadFile,
    OpenFile,
    WriteFile
  };

  template <class... Parts>
  explicit Error(Kind kind, const Parts&... parts)
      : std::runtime_error(concat(parts...)), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace cudafilters
