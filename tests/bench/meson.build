executable('hits', files('hits.c'), dependencies: [assets_dep, sinew_dep, libm_dep])

foreach name : ['commands', 'costs']
  executable(
    name,
    files(name + '.c', 'recipe.c', '../core/mannequin.c'),
    include_directories: include_directories('../core'),
    dependencies: [sinew_dep, libm_dep],
  )
endforeach
executable('compact', files('compact.c'), dependencies: [assets_dep, sinew_dep, libm_dep])
