check_deps = [support_dep, gst_check_dep, dependency('gstreamer-controller-1.0', include_type: 'system')]
suites_lib = static_library(
  'suites',
  gst_analytics_dep.found() ? 'analytics.cpp' : 'analytics_disabled.cpp',
  'agreement.cpp',
  'compare.cpp',
  'conformance.cpp',
  'dct.cpp',
  'fixation.cpp',
  'geometry.cpp',
  'integral.cpp',
  'interop.cpp',
  'interp_motion.cpp',
  'interp_playback.cpp',
  'interp_time.cpp',
  'label.cpp',
  'label_batches.cpp',
  'main.cpp',
  'memory.cpp',
  'meta.cpp',
  'privacy.cpp',
  'properties.cpp',
  'results.cpp',
  'rig.cpp',
  'round_trip.cpp',
  dependencies: [check_deps, gst_analytics_dep],
)

counted_calls = ['cudaMemcpyAsync', 'cudaMemcpy2DAsync', 'cudaMalloc', 'cudaMallocHost']
check = executable(
  'check',
  have_cuda ? 'counted_runtime.cpp' : [],
  link_whole: suites_lib,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(counted_calls),
  link_language: 'cpp',
  dependencies: [check_deps, elements_dep, have_cuda ? cudart_dep : []],
)

# Its own objects take the place of those in the static libraries.
simulated_check = executable(
  'check-simulated',
  'simulated_device.cpp',
  '../../gst/memory/cuda_link_disabled.cpp',
  link_whole: suites_lib,
  link_language: 'cpp',
  dependencies: [check_deps, elements_dep],
)

on_any_backend = ['compare', 'conformance', 'dct', 'geometry', 'label', 'meta', 'motion', 'playback', 'privacy', 'properties', 'round-trip', 'time']
of_kernels = ['batches', 'integral', 'real-batches']
runs = {
  'cpu': [check, 'cpu', on_any_backend + of_kernels + ['analytics', 'fixation']],
  'cuda': [check, 'cuda', on_any_backend + of_kernels + ['agreement', 'interop', 'memory']],
  'simulated': [simulated_check, 'cuda', on_any_backend + ['memory']],
}
foreach name, run : runs
  foreach suite : run[2]
    test(f'@suite@-@name@', run[0], args: [suite, run[1]], suite: name, env: test_environment, timeout: 900)
  endforeach
endforeach
