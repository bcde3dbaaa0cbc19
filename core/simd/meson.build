core_sources += files(
  'kernels.c',
  'simd.c',
)
