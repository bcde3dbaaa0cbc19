hello = executable('hello', 'hello.c', dependencies: [assets_dep, client_dep])
