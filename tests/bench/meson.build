executable('hits', files('hits.c'), dependencies: [assets_dep, sinew_dep, libm_dep])
