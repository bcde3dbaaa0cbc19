# Helpers that each of our libraries and programs links privately: #include "support/text.h".
libsupport = static_library(
  'sinew-support',
  files(
    'id_map.c',
    'crc32.c',
    'memory.c',
    'sized.c',
    'text.c',
  ),
  include_directories: [core_public, core_private],
  gnu_symbol_visibility: 'hidden',
  implicit_include_directories: false,
  pic: true,
)
support_dep = declare_dependency(link_with: libsupport, include_directories: core_private)
