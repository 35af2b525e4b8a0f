name: gst-cuda-filters
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compilers and build tools
  - gxx_linux-64=14
  - meson=1.12
  - ninja=1.13
  - pkg-config=0.29
  - python=3.12
  # CUDA. The first line decides the version of all its packages, and `dev` fits it to the driver.
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-nvtx-dev
  # CPU backend
  - libhwy=1.4
  - tbb-devel=2023.1
  # GStreamer, and what its pkg-config files require. 1.28.0 to 1.28.2 lose detections on copy.
  # `dev` adds gst-libav, which decodes with FFmpeg.
  - gstreamer>=1.28.3,<1.29
  - gst-plugins-base=1.28
  - gst-plugins-good=1.28
  - gst-plugins-bad=1.28
  - ffmpeg=8
  - libgl-devel=1.7
  - libegl-devel=1.7
  - expat=2
  - zlib=1.3
  # For development only; `dev` leaves out the rest until a command needs it.
  # Reference tests and peers
  - gst-python=1.28
  - numpy=2.5
  - scipy=1.18
  - pillow=12
  - scikit-image=0.26
  - pytest=9
  - libnpp-dev
  # The test of registers and spills
  - cuda-cuobjdump
  # The Python examples
  - pandas=3.0
  - matplotlib-base=3.11
  - ray-core=2.54
  # Linters; clang-tidy needs clang's own headers, and for CUDA files one of cuRAND's
  - clang-tools=22.1.0
  - clang-22=22.1.0
  - libcurand-dev
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
