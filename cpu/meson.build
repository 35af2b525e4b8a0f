cpu_deps = [
  dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  dependency('tbb', version: '>= 2021.8', include_type: 'system'),
]

# Scalable vectors cannot be members of a struct.
disabled_targets = ['HWY_SVE', 'HWY_SVE2', 'HWY_SVE_256', 'HWY_SVE2_128', 'HWY_RVV']
# Every target is one more compilation. Those after AVX3_DL, which have the lower bits, add nothing
# that these loops use, and few processors end at SSSE3.
disabled_targets += ['(HWY_AVX3_DL-1)', 'HWY_SSSE3']
cpu_args = ['-DHWY_DISABLED_TARGETS=(@0@)'.format('|'.join(disabled_targets))]
# Otherwise loops that select among floats or take roots do not become vector code. No result changes.
cpu_args += ['-fno-trapping-math', '-fno-math-errno']
if host_machine.cpu_family() == 'aarch64'
  # Every such processor has NEON. The other targets add nothing that these loops use, and their
  # attributes would keep vectors out of std::array. Highway 1.0.3 drops those only for the second.
  cpu_args += ['-DHWY_COMPILE_ONLY_STATIC', '-DTOOLCHAIN_MISS_SYS_AUXV_H']
endif
if sanitized
  # Each instruction set takes long to instrument, and only this machine's would run.
  cpu_args += ['-march=native', '-DHWY_COMPILE_ONLY_STATIC']
  # Otherwise every vector of the inner loops stays in memory, which nearly doubles their time.
  cpu_args += ['-O2', '-fno-sanitize-address-use-after-scope', '--param=asan-use-after-return=0']
endif

cpu_lib = static_library(
  'cudafilters-cpu',
  'background/operator.cpp',
  'cadence/operator.cpp',
  'background/rows.cpp',
  'color/operator.cpp',
  'color/rows.cpp',
  'compare/comparer.cpp',
  'copy/operator.cpp',
  'dct/operator.cpp',
  'dct/strip.cpp',
  'dct/tile.cpp',
  'dct/transformer.cpp',
  'denoise/operator.cpp',
  'denoise/stacker.cpp',
  'distance/operator.cpp',
  'flow/operator.cpp',
  'integral/integrator.cpp',
  'interp/operator.cpp',
  'label/labeller.cpp',
  'label/measure.cpp',
  'label/operator.cpp',
  'label/runs.cpp',
  'label/shapes.cpp',
  'mask/operator.cpp',
  'morph/extremum.cpp',
  'morph/operator.cpp',
  'packing/operator.cpp',
  'privacy/operator.cpp',
  'resize/operator.cpp',
  'runtime/backend.cpp',
  'runtime/channel_row.cpp',
  'runtime/copy.cpp',
  'runtime/luma_row.cpp',
  'runtime/opaque.cpp',
  'runtime/parallel.cpp',
  'separable/horizontal.cpp',
  'separable/interleaved.cpp',
  'separable/rows.cpp',
  'separable/separable.cpp',
  'separable/smooth.cpp',
  'tensor/operator.cpp',
  'watershed/operator.cpp',
  cpp_args: cpu_args,
  cpp_pch: '../tools/pch/standard.hpp',
  dependencies: [core_dep, cpu_deps],
  gnu_symbol_visibility: 'hidden',
)
cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
