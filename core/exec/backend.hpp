#pragma once

#include <functional>
#include <map>
#include <memory>
#include <typeindex>
#include <utility>

#include "core/exec/operator.hpp"

namespace cudafilters {

/// The operators of one queue. Each is made when it is first asked for.
class Backend : Immovable {
 public:
  using Factories = std::map<std::type_index, std::function<std::unique_ptr<Operator>()>>;

  explicit Backend(Factories factories) : factories_(std::move(factories)) {}

  template <class Interface>
  Interface& get() {
    std::unique_ptr<Operator>& made = operators_[typeid(Interface)];
    if (!made) made = factories_.at(typeid(Interface))();
    return static_cast<Interface&>(*made);
  }

 private:
  Factories factories_;
  std::map<std::type_index, std::unique_ptr<Operator>> operators_;
};

}  // namespace cudafilters
