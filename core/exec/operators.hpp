// The one list of operations. Each backend must implement all of them.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "core/background/operator.hpp"
#include "core/cadence/operator.hpp"
#include "core/color/operator.hpp"
#include "core/compare/operator.hpp"
#include "core/copy/operator.hpp"
#include "core/dct/operator.hpp"
#include "core/denoise/operator.hpp"
#include "core/distance/operator.hpp"
#include "core/exec/backend.hpp"
#include "core/flow/operator.hpp"
#include "core/integral/operator.hpp"
#include "core/interp/operator.hpp"
#include "core/label/operator.hpp"
#include "core/mask/operator.hpp"
#include "core/morph/operator.hpp"
#include "core/packing/operator.hpp"
#include "core/privacy/operator.hpp"
#include "core/resize/operator.hpp"
#include "core/separable/operator.hpp"
#include "core/tensor/operator.hpp"
#include "core/watershed/operator.hpp"

namespace cudafilters {

/// `create(std::type_identity<Interface>())` makes a device's operator for each interface.
template <class Create>
std::unique_ptr<Backend> backend_with(std::shared_ptr<BlockPool> memory, Create create) {
  const auto factories = [&]<class... Interface>() {
    return Backend::Factories{
        {typeid(Interface), [create] { return create(std::type_identity<Interface>()); }}...};
  };
  return std::make_unique<Backend>(
      std::move(memory),
      factories.template operator()<
          BackgroundOperator, CadenceOperator, ColorOperator, CompareOperator, CopyOperator,
          DctOperator, DenoiseOperator, DistanceOperator, FlowOperator, IntegralOperator,
          InterpOperator, LabelOperator, MaskOperator, MorphOperator, PackingOperator,
          ResizeOperator, RoiBlurOperator, SeparableOperator, TensorOperator, WatershedOperator>());
}

}  // namespace cudafilters
