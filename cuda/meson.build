have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)
if have_cuda
  cudart_dep = dependency(
    'cuda',
    version: '>= 12',
    modules: ['cudart_static'],
    include_type: 'system',
    required: get_option('cuda'),
  )
  have_cuda = cudart_dep.found()
endif

if have_cuda and meson.version().version_compare('< 1.7')
  # These ask for the shared runtime too, and tell only nvcc where the libraries are.
  fs = import('fs')
  toolkit = fs.parent(fs.parent(find_program('nvcc').full_path()))
  cudart_dep = declare_dependency(
    compile_args: '-isystem' + toolkit / 'include',
    link_args: ['-L' + toolkit / 'lib64', '-lcudart_static', '-ldl', '-lpthread', '-lrt'],
  )
endif

if have_cuda
  architectures = get_option('cuda-architectures')
  if architectures.length() == 0
    # Code for x.0 runs on every x.y, except on Jetson Orin, which is 8.7. That for 8.0 would
    # spill on 8.6 and 8.9.
    architectures = ['75', '80', '86', '87', '90']
    if meson.get_compiler('cuda').version().version_compare('>= 12.8')
      architectures += ['100', '120']
    endif
  endif

  cuda_args = ['-std=c++20', '--expt-relaxed-constexpr', '--fmad=false', '--threads=0']
  # By default only PTX is compressed, and the machine code would be most of the plugin.
  # `--compress-mode` would save more, but needs driver 550.
  cuda_args += '-Xfatbin=--compress-all'
  if meson.get_compiler('cuda').version().version_compare('< 13')
    # It names anonymous namespaces and hides them, so GCC warns of lambdas that capture their types.
    cuda_args += '-Xcompiler=-Wno-attributes'
  endif
  if get_option('werror')
    cuda_args += '--Werror=all-warnings'
  endif
  foreach architecture : architectures
    cuda_args += f'-gencode=arch=compute_@architecture@,code=sm_@architecture@'
  endforeach
  # The newest PTX serves future GPUs, and the oldest any that lie between those above.
  foreach architecture : architectures
    if architecture in [architectures[0], architectures[-1]]
      cuda_args += f'-gencode=arch=compute_@architecture@,code=compute_@architecture@'
    endif
  endforeach

  cuda_lib = static_library(
    'cudafilters-cuda',
    'background/operator.cu',
    'cadence/operator.cu',
    'color/affine.cu',
    'color/light.cu',
    'color/operator.cpp',
    'color/regular.cu',
    'color/resampling.cu',
    'compare/comparer.cu',
    'compare/otsu.cu',
    'copy/operator.cpp',
    'dct/denoise.cu',
    'dct/operator.cu',
    'dct/quantize.cu',
    'denoise/operator.cu',
    'distance/operator.cu',
    'flow/operator.cu',
    'integral/integrator.cu',
    'integral/sliding.cu',
    'interp/operator.cu',
    'label/labeller.cu',
    'label/measure.cu',
    'label/shapes.cu',
    'label/sort.cu',
    'mask/operator.cu',
    'morph/disc.cu',
    'morph/masks.cu',
    'morph/operator.cu',
    'morph/square.cu',
    'packing/operator.cu',
    'privacy/operator.cu',
    'resize/operator.cu',
    'runtime/backend.cpp',
    'runtime/context.cpp',
    'runtime/copy.cu',
    'runtime/device.cpp',
    'runtime/error.cpp',
    'runtime/event_pool.cpp',
    'runtime/launch.cu',
    'runtime/launch_graph.cpp',
    'runtime/luma_packer.cu',
    'runtime/stream.cpp',
    'runtime/workspace.cpp',
    'separable/band.cpp',
    'separable/banded.cpp',
    'separable/banded_kernel.cpp',
    'separable/banded_ten_bits.cu',
    'separable/banded_unweighted.cu',
    'separable/banded_weighted.cu',
    'separable/decimation.cpp',
    'separable/decimator.cu',
    'separable/expander.cu',
    'separable/operator.cu',
    'separable/two_pass.cu',
    'tensor/operator.cu',
    'watershed/operator.cu',
    cuda_args: cuda_args,
    dependencies: [core_dep, cudart_dep],
    gnu_symbol_visibility: 'hidden',
  )
else
  cuda_lib = static_library('cudafilters-cuda', 'runtime/device_disabled.cpp', dependencies: core_dep)
endif
cuda_dep = declare_dependency(link_with: cuda_lib, dependencies: core_dep)
