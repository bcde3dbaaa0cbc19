assets_test_deps = [assets_dep, cmocka_dep, jansson_dep, libm_dep]
libscratch = static_library(
  'scratch',
  files('own_files.c', 'scratch.c'),
  c_args: '-D_XOPEN_SOURCE=700',
  dependencies: assets_test_deps,
)

foreach name : [
  'bvh',
  'character',
  'clip',
  'damage',
  'frames',
  'gltf',
  'humanoid',
  'vrm',
  'whole_files',
] + (assimp_dep.found() ? ['fbx'] : [])
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    c_args: '-D_XOPEN_SOURCE=700',
    link_with: libscratch,
    dependencies: assets_test_deps,
  )
  test(name, program, suite: 'assets')
endforeach
