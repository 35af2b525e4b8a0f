context:
  build_number: 0

recipe:
  name: gst-cuda-filters
  version: 0.1.0

source:
  path: ../..

build:
  number: ${{ build_number }}

outputs:
  - package:
      name: gst-cuda-filters

    build:
      string: cuda${{ cuda_compiler_version | replace('.', '') }}_h${{ hash }}_${{ build_number }}
      variant:
        # CUDA 13 wins where the driver allows both.
        down_prioritize_variant: ${{ 1 if match(cuda_compiler_version, '<13') else 0 }}
      script:
        # Meson would mix in the system's toolkit.
        - export CUDA_PATH="$PREFIX"
        # The CPU backend's loops need -O3. Meson puts these flags after its own, so they decide.
        - export CXXFLAGS="$CXXFLAGS -O3"
        - >-
          meson setup build/package $MESON_ARGS
          -Dcuda=enabled -Dcuda-memory=enabled -Danalytics=enabled
          -Dcuda-architectures=${{ env.get('CUDA_ARCHITECTURES', default='') }}
          -Dpython=disabled -Dtests=disabled -Dbenchmarks=disabled -Dexamples=disabled
        - meson compile -C build/package -j "$CPU_COUNT"
        - meson install -C build/package

    requirements:
      build:
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('cuda') }}
        - ${{ stdlib('c') }}
        - meson
        - ninja
        - pkg-config
      host:
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-dev
        - cuda-cudart-static
        - cuda-nvtx-dev
        - glib
        - gstreamer >=1.28.3,<1.29
        - gst-plugins-base 1.28.*
        - gst-plugins-bad 1.28.*
        - libhwy
        - tbb-devel
        # What GStreamer's pkg-config files require
        - expat
        - libegl-devel
        - libgl-devel
        - zlib
      # With an older driver the solver takes the build for CUDA 12.
      run_constraints:
        - if: match(cuda_compiler_version, '>=13')
          then: __cuda >=13
      # The CUDA runtime is linked in, so the package needs only a driver, and runs without one too.
      ignore_run_exports:
        from_package:
          - ${{ compiler('cuda') }}
          - cuda-cudart-dev
          - cuda-nvtx-dev
          - expat
          - libegl-devel
          - libgl-devel
          - zlib

    tests:
      - package_contents:
          files:
            - lib/gstreamer-1.0/libgstcudafilters.so
            - lib/pkgconfig/gstreamer-cudafilters-1.0.pc
            - include/gstreamer-1.0/gst/cudafilters/regions.h
      - script:
          - gst-launch-1.0 videotestsrc num-buffers=3 ! cudagauss ! cudalabel ! fakesink

  # Apart, so that the plugin is tied to no version of Python.
  - package:
      name: gst-cuda-filters-python

    build:
      noarch: python
      script: python -m pip install --no-deps --no-build-isolation .

    requirements:
      host:
        - pip
        - python
        - setuptools >=77
      run:
        - ${{ pin_subpackage('gst-cuda-filters', upper_bound='x.x.x') }}
        - numpy >=1.24
        - pygobject >=3.42
        - python >=3.10

    tests:
      - script:
          - python -c "import gst_cuda_filters as g; next(g.frames('videotestsrc ! cudatensor')).tensor()"

about:
  summary: GStreamer video filters for CUDA and the CPU
  license: MIT
  license_file: LICENSE
