# A game that holds Sinew as a subproject. ./dev release adds the two examples and the wrap file.
project('game', 'c')

executable('in_process', 'in_process.c', dependencies: dependency('sinew'))

client = dependency('sinew-client')
assets = dependency('sinew-assets', required: false)
if assets.found()
  executable('hello', 'hello.c', dependencies: [client, assets])
endif
